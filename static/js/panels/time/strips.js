// A layer's gates and states over the whole sequence, as heat strips.

import * as d3 from "d3";
import { useMemo, useState } from "preact/hooks";
import { stepTicks } from "../../charts/axes.js";
import { ARROWS, pointerIn, useChartSize } from "../../charts/chart-space.js";
import { HeatCanvas } from "../../charts/heat-canvas.js";
import { mathsText } from "../../charts/maths-text.js";
import { signedColour } from "../../charts/palette.js";
import { Segmented } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { rowShapeAt, rowsAt } from "../../model/addressed.js";
import { sizeOf } from "../../model/arrays.js";
import { cellOf } from "../../model/layer.js";
import { stepsOf } from "../../model/network.js";
import { format, formatWithin, largest } from "../../model/numbers.js";
import { isShelved, isTyped } from "../../model/structure.js";
import { gradientText } from "../../model/symbols.js";
import { hasState } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { beat, isHidden, resting, revealedUpTo } from "../../state/playback.js";
import { digits } from "../../state/preferences.js";
import { entry } from "../../state/through-time.js";
import { numberAt, traced } from "../../state/trace.js";
import { chosenCell, hover, sample, select, selection } from "../../state/view.js";
import { show, t } from "../../state/words.js";
import { Figure } from "./figure.js";

/** @import { Address, Layer } from "../../model/types.js" */

/** Of a built-in layer the activations of weighted sums, and the states; of a typed one, every line. @param {Layer} layer */
function gatesAndStates(layer) {
  const { equations, states, nodes } = cellOf(layer);
  // A cell that runs backward is known by its lines alone.
  if (nodes && !isShelved(layer))
    return equations.filter((line) => line.function || states.includes(line.name)).map(({ name }) => name);
  const weighted = equations.filter(({ terms }) => terms?.some(({ parameter }) => parameter)).map(({ name }) => name);
  return equations
    .filter(({ name, of = "" }) => nodes || weighted.includes(of) || states.includes(name))
    .map(({ name }) => name);
}

/** The index of the entry at a position of a flattened array. @param {number} position @param {number[]} shape */
const unflattened = (position, shape) =>
  shape.map((size, axis) => Math.floor(position / sizeOf(shape.slice(axis + 1))) % size);

export function Strips() {
  const [wantsGrads, setGrads] = useState(false);
  const { ref, width, height: room, em } = useChartSize();
  const [{ layer }, document] = [entry.value, network.value];
  const [own, steps] = [document.layers[layer], stepsOf(document)];
  const grad = wantsGrads && !!document.targets;
  const names = gatesAndStates(own).filter((name) => rowsAt(document, { layer, name }) === "step");
  const shapes = names.map((name) => rowShapeAt(document, { layer, name }));
  const sizes = shapes.map(sizeOf);
  const found = traced.value?.trace.layers[layer][grad ? "grads" : "values"];
  /** `[strip][step][unit]` @type {number[][][] | undefined} */
  const arrays = useMemo(() => {
    const own = names.map((name) => found?.[name]?.[0].map((/** @type {any} */ row) => [row].flat(Infinity)));
    return found && own.every(Boolean) ? own : undefined;
  }, [found]);

  const left = ((grad ? 3.6 : 1.4) + 0.6 * Math.max(...names.map((name) => name.length))) * em;
  const across = width - left - 5 * em;
  // Strips too thin for their names scroll instead.
  const height = Math.max(room, Math.floor((1.25 * names.length + 1.7) * em));
  const pitch = Math.min((height - 1.7 * em) / names.length, (1 + 3 * Math.max(...sizes)) * em);
  const wide = across / steps;
  const highOf = (/** @type {number} */ at) => (pitch - 3) / sizes[at];
  /** @type {(name: string, step: number, unit: number) => Address} */
  const addressOf = (name, step, unit) => {
    const index = [sample.value, step, ...unflattened(unit, shapes[names.indexOf(name)])];
    return { layer, name, index, grad };
  };
  /** @param {Address} address */
  const unitOf = ({ name, index }) =>
    shapes[names.indexOf(name)].reduce((unit, size, axis) => unit * size + index[2 + axis], 0);
  const scales = useMemo(() => names.map((_, at) => Math.max(largest(arrays?.[at], true), grad ? 0 : 1)), [arrays]);

  const colour = signedColour.value;
  const grids = useMemo(
    () =>
      (arrays && pitch > 3 ? names : []).map((name, at) => {
        const rows = arrays?.[at] ?? [];
        const hidden = rows.map((/** @type {unknown} */ _, /** @type {number} */ step) =>
          isHidden(addressOf(name, step, 0)),
        );
        /** @param {number} unit @param {number} step */
        const colourAt = (unit, step) =>
          colour(hidden[step] || rows[step][unit] === 0 ? 0 : (0.85 * rows[step][unit]) / scales[at]);
        return {
          box: { x: left, y: at * pitch, width: across, height: pitch - 3 },
          rows: sizes[at],
          columns: steps,
          colourAt,
        };
      }),
    [arrays, colour, across, pitch, resting.value || revealedUpTo.value],
  );

  /** @param {MouseEvent} event */
  function addressAt(event) {
    const [x, y] = pointerIn(event);
    const [at, step] = [Math.floor(y / pitch), Math.floor((x - left) / wide)];
    return names[at] && step >= 0 && step < steps
      ? addressOf(names[at], step, Math.min(sizes[at] - 1, Math.floor((y % pitch) / highOf(at))))
      : null;
  }
  /** @param {Address | null} address */
  const isOwn = (address) =>
    !!address && address.layer === layer && names.includes(address.name) && address.index[0] === sample.value;
  const selected = isOwn(selection.value) ? selection.value : null;
  const opens = hasState(own) || isTyped(own);
  const open = (/** @type {Address | null} */ address) => {
    if (opens) chosenCell.value = { layer, t: address?.index[1] ?? steps - 1 };
  };
  const listeners = {
    onClick: (/** @type {MouseEvent} */ event) => select(addressAt(event)),
    onDblClick: (/** @type {MouseEvent} */ event) => open(addressAt(event)),
    onPointerMove(/** @type {MouseEvent} */ event) {
      hover.value = addressAt(event);
    },
    onPointerLeave() {
      hover.value = null;
    },
    onKeyDown(/** @type {KeyboardEvent} */ event) {
      if (event.key === "Enter") open(selected);
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const [down, on] = selected ? ARROWS[event.key] : [0, 0];
      const lines = names.flatMap((name, at) => d3.range(sizes[at]).map((unit) => ({ name, unit })));
      const from = selected ? lines.findIndex(({ name }) => name === selected.name) + unitOf(selected) : 0;
      const { name, unit } = lines[Math.max(0, Math.min(lines.length - 1, from + down))];
      select(addressOf(name, Math.max(0, Math.min(steps - 1, (selected?.index[1] ?? 0) + on)), unit));
    },
  };

  /** @param {Address} address */
  const textOf = (address) =>
    isHidden(address) ? "?" : formatWithin(numberAt(address), digits.value, wide / (0.62 * em));
  const numbered = (/** @type {number} */ at) => wide > 3.4 * em && highOf(at) > 1.15 * em;
  const pointed = isOwn(hover.value) ? hover.value : selected;
  const options = [
    { value: false, label: t("time.strips.values") },
    { value: true, label: t("time.strips.grads"), disabled: !document.targets },
  ];
  const controls = html`<${Segmented} value=${grad} options=${options} label=${t("time.view.states")} onChange=${setGrads} />
    <span class="note readout computed">${pointed && `${nameOf(pointed)}: ${isHidden(pointed) ? "?" : show(numberAt(pointed))}`}</span>
    ${opens && html`<span class="time-controls"><button type="button" class="button small" onClick=${() => open(selected)}>${t("time.strips.open")}</button></span>`}`;
  const now = beat.value?.t;

  return html`<${Figure} name="strips" title=${t("time.strips.title")} controls=${controls} instead=${!names.length && t("time.strips.none")}>
    <div class="time-chart computed scrolls ${height > room ? "tall" : ""}" ref=${ref} data-figure="gates-and-states" tabindex="0" role="group"
      aria-label=${t("time.strips.title")} ...${listeners}>
      <${HeatCanvas} width=${width} height=${height} grids=${grids} />
      ${
        grids.length > 0 &&
        html`<svg width=${width} height=${height}>
        ${names.map(
          (name, at) => html`<g transform="translate(0, ${at * pitch})">
            <text class="strip-name ${grad ? "grad" : "value"}" x=${left - 0.5 * em} y=${pitch / 2} dy="0.2em" text-anchor="end">${mathsText(grad ? `$${gradientText(document, name)}$` : `$${name}$`)}</text>
            <text x=${left + across + 0.5 * em} y=${pitch / 2} dy="0.25em">±${format(scales[at], 2)}</text>
            ${
              numbered(at) &&
              arrays?.[at].map((/** @type {number[]} */ row, /** @type {number} */ step) =>
                row.map(
                  (
                    _,
                    unit,
                  ) => html`<rect class="seam" x=${left + step * wide} y=${unit * highOf(at)} width=${wide} height=${highOf(at)} />
                    <text class="number" x=${left + (step + 0.5) * wide} y=${(unit + 0.5) * highOf(at)} dy="0.35em">${textOf(addressOf(name, step, unit))}</text>`,
                ),
              )
            }
          </g>`,
        )}
        <text x=${left - 0.5 * em} y=${names.length * pitch + em} text-anchor="end">${mathsText("$t$")}</text>
        ${stepTicks(0, steps, across / (3 * em)).map(
          (step) =>
            html`<text x=${left + (step + 0.5) * wide} y=${names.length * pitch + em} text-anchor="middle">${step + 1}</text>`,
        )}
        ${now !== undefined && html`<rect class="row-mark" x=${left + now * wide} y="1" width=${wide} height=${names.length * pitch - 4} />`}
        ${
          selected &&
          html`<rect class="cell-mark" x=${left + selected.index[1] * wide} width=${Math.max(2, wide)} height=${Math.max(2, highOf(names.indexOf(selected.name)))}
            y=${names.indexOf(selected.name) * pitch + unitOf(selected) * highOf(names.indexOf(selected.name))} />`
        }
      </svg>`
      }
    </div>
  <//>`;
}
