// The table of every term of a gradient: what is asked for, and how the reader moves about in it.

import { useSignal } from "@preact/signals";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { ARROWS, pointerIn, useChartSize } from "../../charts/chart-space.js";
import { Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { NumberField } from "../../controls/number-field.js";
import { Tex } from "../../controls/tex.js";
import { rowShapeAt } from "../../model/addressed.js";
import { cellOf } from "../../model/layer.js";
import { stepsOf, totalLetter } from "../../model/network.js";
import { gradientTex } from "../../model/symbols.js";
import { scoredSteps } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import { playLoss, seek } from "../../state/playback.js";
import * as time from "../../state/through-time.js";
import { numberAt } from "../../state/trace.js";
import { followedLoss, onOpening } from "../../state/view.js";
import { t } from "../../state/words.js";
import { Figure, Toggle } from "./figure.js";
import { frameOf, TriangleChart } from "./triangle-chart.js";
import { fitted, showing, zoomed } from "./zoom.js";

/** @import { View, Wanted } from "./zoom.js" */

const RESOLUTION = 125;
const ALWAYS_WHOLE = 12;
const WHOLE = { t: 0, s: 0, size: Infinity };
/** How far a pointer may move, in pixels, and still click. */
const SLACK = 4;

/** Which parameter, and which entry of it or all of it. */
/** @param {{after: string}} props What follows the entry in its gradient's symbol. */
function EntryChoice({ after }) {
  const { layer, name, index } = time.entry.value;
  const own = network.value.layers[layer];
  const sizes = rowShapeAt(network.value, { layer, name });
  const options = Object.keys(cellOf(own).parameters).map((value) => ({ value, label: value }));
  const several = sizes.some((size) => size > 1);
  return html`<${Select} value=${name} options=${options} label=${t("time.parameter")}
      onChange=${(/** @type {string} */ next) => time.showEntry(time.firstEntry(layer, next))} />
    ${
      several &&
      !time.wholeMatrix.value &&
      sizes.map(
        (size, axis) => html`<${NumberField} whole class="entry-index" value=${index[axis] + 1} min=${1} max=${size}
          label=${sizes.length > 2 ? t("time.terms.axis", { number: axis + 1 }) : t(axis ? "time.terms.column" : "time.terms.row")}
          onChange=${(/** @type {number} */ at) => time.showEntry({ layer, name, index: index.with(axis, at - 1) })} />`,
      )
    }
    ${after && html`<${Tex} tex=${after} />`}
    ${(several || time.wholeMatrix.value) && html`<${Toggle} state=${time.wholeMatrix} label=${t("time.terms.norms_hint")}>${t("time.terms.norms")}<//>`}`;
}

/** A long table begins at its first loss. @param {import("../../model/types.js").Network} document @param {number} [sample] */
function extentOf(document, sample) {
  const steps = stepsOf(document);
  const scored = scoredSteps(document, sample);
  return { steps, scored, first: steps > ALWAYS_WHOLE ? (scored[0] ?? 0) : 0 };
}

/** @param {Wanted} wanted */
function tableQuery(wanted) {
  const document = network.value;
  const { t: row, s, size, rows } = fitted(wanted, extentOf(document, time.askedSample.value));
  const { layer, name, index } = time.entry.value;
  const asked = {
    layer,
    parameter: name,
    index: time.wholeMatrix.value ? undefined : index,
    sample: time.askedSample.value,
  };
  // Blocks of unequal length would show as stripes, since their terms are added up.
  const resolution = Math.ceil(size / Math.ceil(size / RESOLUTION));
  const part = { resolution, rows: [row, row + rows], columns: [s, s + size] };
  return document.targets && name ? time.askAboutTime("api/bptt", { ...asked, ...part }) : null;
}

export function Triangle() {
  const wanted = useSignal(/** @type {Wanted} */ (WHOLE));
  const { data, query, error } = useLive(() => tableQuery(wanted.value));
  const { ref, width, height, em } = useChartSize();
  const [pointed, setPointed] = useState(/** @type {{t: number, s: number} | undefined} */ (undefined));
  const drag = useRef(/** @type {{from: number[], view: View, moved: boolean} | null} */ (null));
  const extent = extentOf(query?.body.network ?? network.value, query?.body.sample);
  const { first, steps } = extent;
  const view = useMemo(() => fitted(wanted.value, extent), [wanted.value, first, steps]);
  const sums = data?.total !== undefined;
  const frame = useMemo(() => frameOf(view, width, height, em, sums), [view, width, height, em, sums]);

  /** @param {Wanted} next */
  function look(next) {
    const old = wanted.peek();
    if (next.size >= steps) wanted.value = WHOLE;
    else if (next.t !== old.t || next.s !== old.s || next.size !== old.size) wanted.value = next;
  }
  useEffect(() => onOpening(() => look(WHOLE)), []);

  /** @param {MouseEvent} event */
  function pointAt(event) {
    const [x, y] = pointerIn(event);
    return { t: frame.y.invert(y), s: frame.x.invert(x) };
  }
  /** The cell under the pointer; beside the table, s is undefined. @param {MouseEvent} event */
  function cellAt(event) {
    const point = pointAt(event);
    const [row, s] = [Math.floor(point.t), Math.floor(point.s)];
    if (row < view.t || row >= view.t + view.rows) return undefined;
    if (s < view.s || s >= view.s + view.size) return { t: row };
    return s <= row ? { t: row, s } : undefined;
  }
  /** Without a point, it closes in on the chosen cell, or on the diagonal's end. @param {number} factor @param {{t: number, s: number}} [about] */
  function zoom(factor, about) {
    const { t: row = view.t + view.rows, s = Math.min(row, view.s + view.size) } = followedLoss.peek() ?? {};
    look(zoomed(fitted(wanted.peek(), extent), factor, about ?? { t: row + 0.5, s: s + 0.5 }, extent));
  }
  /** @param {number} row @param {number} s */
  function choose(row, s) {
    seek(null);
    time.selectTerm(row, s);
  }

  const listeners = {
    /** @param {WheelEvent} event */
    onWheel(event) {
      if (!event.deltaY || (view.size === steps && (frame.numbered || event.deltaY > 0))) return;
      event.preventDefault();
      zoom(2 ** Math.max(-1, Math.min(1, event.deltaY / 250)), pointAt(event));
    },
    /** @param {PointerEvent} event */
    onPointerDown(event) {
      drag.current = { from: pointerIn(event), view, moved: false };
      if (view.size < steps) /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
    },
    /** @param {PointerEvent} event */
    onPointerMove(event) {
      const { t: row, s } = cellAt(event) ?? {};
      if (row !== pointed?.t || s !== pointed?.s)
        setPointed(row === undefined || s === undefined ? undefined : { t: row, s });
      const held = drag.current;
      if (!held || !event.buttons || view.size === steps) return;
      const [dx, dy] = pointerIn(event).map((at, axis) => at - held.from[axis]);
      held.moved ||= Math.hypot(dx, dy) > SLACK;
      const [down, across] = [(dy * view.rows) / frame.box.height, (dx * view.size) / frame.box.width];
      if (held.moved) look(fitted({ t: held.view.t - down, s: held.view.s - across, size: view.size }, extent));
    },
    onPointerLeave: () => setPointed(undefined),
    /** @param {MouseEvent} event */
    onClick(event) {
      const label = /** @type {Element} */ (event.target).closest("[data-row]")?.getAttribute("data-row");
      const cell = label ? { t: Number(label) } : cellAt(event);
      if (drag.current?.moved) return;
      if (!cell) return time.stopFollowing();
      const followed = followedLoss.peek();
      if (cell.s === undefined) playLoss(cell.t);
      else if (cell.t === followed?.t && cell.s === followed.s) time.stopFollowing();
      else choose(cell.t, cell.s);
    },
    /** @param {KeyboardEvent} event */
    onKeyDown(event) {
      const { t: row = steps - 1, s } = followedLoss.peek() ?? {};
      const move = ARROWS[event.key];
      if (move) {
        const next = Math.max(first, Math.min(steps - 1, s === undefined ? row : row + move[0]));
        const column = Math.max(0, Math.min(next, s === undefined ? row : s + move[1]));
        choose(next, column);
        look(showing(view, next, column));
      } else if (event.key === "Enter") playLoss(row);
      else if ("+=-".includes(event.key) && !event.ctrlKey && !event.metaKey) zoom(event.key === "-" ? 2 : 0.5);
      else return;
      event.preventDefault();
    },
  };

  /** @param {string} icon @param {string} key @param {() => void} run @param {boolean} disabled */
  const button = (
    icon,
    key,
    run,
    disabled,
  ) => html`<button type="button" class="button small square" aria-label=${t(key)}
    title=${t(key)} disabled=${disabled} onClick=${run}><${Icon} name=${icon} /></button>`;
  // The choice of the entry stands in the middle of its gradient's symbol.
  const [before, after] = gradientTex(totalLetter(network.value), "#").split("#");
  const controls = html`${time.entry.value.name && html`<${EntryChoice} after=${after} />`}
    <span class="time-controls">
      <${Toggle} state=${time.logColours} label=${t("time.terms.log_hint")}>${t("time.terms.log")}<//>
      ${
        data &&
        (!frame.numbered || view.size < steps) && [
          button("plus", "time.terms.zoom_in", () => zoom(0.4), frame.numbered),
          button("minus", "time.terms.zoom_out", () => zoom(2.5), view.size === steps),
        ]
      }
    </span>`;
  const share = time.askedSample.value;
  const words = share === undefined ? t("time.terms.title") : t("time.terms.share", { number: share + 1 });
  const title = html`${words} <${Tex} tex=${before} />`;
  const instead = network.value.targets ? !time.entry.value.name && t("time.no_parameters") : t("time.no_loss");
  // The terms take 0 · ∞ as 0 and ∞ − ∞ as ∞. The gradient that they stand for has lost its value to both.
  const lost = sums && query?.body.sample === undefined && Number.isNaN(numberAt({ ...time.entry.value, grad: true }));
  const table = useMemo(() => (lost ? { ...data, kept_total: NaN, total: NaN } : data), [data, lost]);

  return html`<${Figure} name="triangle" title=${title} controls=${controls} instead=${instead} error=${error}>
    <div class="time-chart computed scrolls ${view.size < steps ? "zoomed" : ""}" ref=${ref} data-figure="bptt-terms" tabindex="0"
      role="group" aria-label=${t("time.terms.label", { name: time.entry.value.name })} aria-description=${t("time.terms.keys")} ...${listeners}>
      ${
        data &&
        frame.box.height > 0 &&
        html`<${TriangleChart} table=${table} frame=${frame} view=${view} steps=${steps} scored=${extent.scored} pointed=${pointed}
          truncated=${!!query?.body.network.truncation} sample=${query?.body.sample} />`
      }
    </div>
    ${lost && html`<p class="time-warning" role="status">${t("time.terms.lost")}</p>`}
  <//>`;
}
