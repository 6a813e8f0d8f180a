// Sizes against the step on a log axis, from 1e-300 to ∞.

import * as d3 from "d3";
import { useState } from "preact/hooks";
import { html } from "../controls/html.js";
import { beat } from "../state/playback.js";
import { show, t } from "../state/words.js";
import { Axes, powerTicks, stepTicks } from "./axes.js";
import { pointerIn, useChartSize } from "./chart-space.js";
import { emsOf, mathsText } from "./maths-text.js";

/**
 * @typedef {object} Curve
 * @property {string} label In the notation of `mathsText`.
 * @property {string} class Gives the colour.
 * @property {[number, number][]} points The step, counted from 0, and the size.
 * @property {number} [keptFrom] The steps before this are dropped by the truncation.
 * @property {number[][]} [spread] For each point, the two sizes between which a band is shaded.
 * @property {boolean} [bare] Whether to leave out the dots.
 */

/**
 * @typedef {object} Props
 * @property {string} name The name of the exported file.
 * @property {string} label
 * @property {Curve[]} curves The first is drawn on top.
 * @property {string} letter What the steps are called.
 * @property {number} [origin] The step from which distances are counted, along the top.
 * @property {number} [chosen]
 * @property {(step: number) => void} [onChoose]
 * @property {boolean} [aroundOne] Whether 1 is always in view, and marked.
 */

const MOST_DOTS = 60;

/** The powers of ten that lie around every size that is neither 0 nor ∞. @param {Curve[]} curves @param {boolean} withOne */
function powersFor(curves, withOne) {
  const sizes = curves.flatMap(({ points }) => points.map(([, size]) => Math.log10(size))).filter(Number.isFinite);
  const [least = 0, most = 0] = d3.extent(withOne ? [...sizes, 0] : sizes);
  const margin = Math.max(0.04 * (most - least), (0.8 - (most - least)) / 2);
  return [least - margin, most + margin];
}

/** Lays the legend out in lines. @param {Curve[]} curves @param {number} width @param {number} em */
function legendOf(curves, width, em) {
  let [x, line] = [0, 0];
  return curves.map((curve) => {
    const room = (emsOf(curve.label) + 2.8) * em;
    if (x && x + room > width) [x, line] = [0, line + 1];
    x += room;
    return { curve, x: x - room, line };
  });
}

/** @param {Props} props */
export function StepPlot({ name, label, curves, letter, origin, chosen, onChoose, aroundOne = false }) {
  const { ref, width, height, em } = useChartSize();
  const [pointed, setPointed] = useState(/** @type {number | undefined} */ (undefined));
  const legend = legendOf(curves, width - em, em);
  const lines = 1 + (legend.at(-1)?.line ?? 0);
  const [left, right] = [4.2 * em, width - 1.4 * em];
  const [top, bottom] = [(origin === undefined ? 0.9 : 2) * em, height - (2.3 + 1.45 * lines) * em];

  const [first = 0, last = 0] = d3.extent(curves.flatMap(({ points }) => points.map(([step]) => step)));
  const x = d3.scaleLinear([first, last], [left + em, right]);
  const [least, most] = powersFor(curves, aroundOne);
  const power = d3.scaleLinear([least, most], [bottom, top]).clamp(true);
  const y = (/** @type {number} */ size) => power(Math.log10(size));
  const powers = powerTicks(power, (bottom - top) / (2.2 * em));
  const room = Math.max(2, (right - left) / (3.6 * em));
  const path = d3
    .line(
      (/** @type {[number, number]} */ [step]) => x(step),
      ([, size]) => y(size),
    )
    .defined(([, size]) => size > 0)
    .digits(1);

  /** A band may run off the axis, which is chosen for the curves. @param {Curve} curve */
  const shaded = ({ points, spread = [], class: colour }) =>
    html`<path class="spread ${colour}" d=${d3
      .area(
        (_, at) => x(points[at][0]),
        ([low]) => y(low),
        ([, high]) => y(high),
      )
      .digits(1)(/** @type {[number, number][]} */ (spread))} />`;

  const own = curves[0]?.points ?? [];
  const nearest = (/** @type {MouseEvent} */ event) =>
    d3.least(own, ([step]) => Math.abs(x(step) - pointerIn(event)[0]))?.[0];
  const marked = [pointed, beat.value?.t, chosen].find((step) => step !== undefined && own.some(([at]) => at === step));
  const [since, until] = d3.extent(own.filter(([, size]) => size === Infinity).map(([step]) => x(step)));
  const dropped = (curves[0]?.keptFrom ?? 0) > (own[0]?.[0] ?? 0) ? x((curves[0].keptFrom ?? 0) - 0.5) : undefined;

  /** @param {Curve} curve */
  function drawn({ points, class: colour, keptFrom = -Infinity, bare }) {
    const dotted = !bare && last - first < MOST_DOTS;
    const radius = Math.min(0.33 * em, (right - left) / (last - first + 1) / 3.5);
    return html`<g class="curve ${colour}">
      <path class="dropped" d=${path(points.filter(([step]) => step <= keptFrom))} />
      <path d=${path(points.filter(([step]) => step >= keptFrom))} />
      ${points.map(
        ([step, size]) =>
          (dotted || step === marked) &&
          html`<circle class="${step < keptFrom ? "dropped" : ""} ${size ? "" : "zero"}" cx=${x(step)} cy=${y(size)}
            r=${step === marked ? 0.42 * em : radius} />`,
      )}
    </g>`;
  }

  /** @param {number} step */
  function readout(step) {
    const values = curves.flatMap((curve) =>
      curve.points.filter(([at]) => at === step).map(([, size]) => ({ curve, size })),
    );
    const side = x(step) > (left + right) / 2 ? -1 : 1;
    let floor = top - em;
    const rows = d3
      .sort(values, ({ size }) => y(size))
      .map((row) => {
        floor = Math.max(floor + 1.15 * em, y(row.size) - 0.7 * em, top + em);
        return { ...row, at: floor };
      });
    const lift = Math.max(0, floor - bottom + 0.3 * em);
    return rows.map(
      ({ curve, size, at }) => html`<text class="readout ${curve.class}" x=${x(step) + side * 0.7 * em} y=${at - lift}
        text-anchor=${side < 0 ? "end" : "start"}>${show(size)}</text>`,
    );
  }

  return html`<div class="time-chart computed" ref=${ref} data-figure=${name} role="img" aria-label=${label}>
    ${
      bottom > top &&
      own.length > 0 &&
      html`<svg class="step-plot ${onChoose ? "choosable" : ""}" width=${width} height=${height}
        onPointerMove=${(/** @type {PointerEvent} */ event) => setPointed(nearest(event))}
        onPointerLeave=${() => setPointed(undefined)}
        onClick=${(/** @type {MouseEvent} */ event) => onChoose?.(nearest(event) ?? 0)}>
      ${
        dropped &&
        html`<rect class="cut-off" x=${left} y=${top} width=${dropped - left} height=${bottom - top} />
        ${dropped - left > emsOf(t("time.flow.dropped")) * em && html`<text x=${left + 0.5 * em} y=${top + 1.2 * em}>${t("time.flow.dropped")}</text>`}`
      }
      ${
        since !== undefined &&
        html`<rect class="beyond" x=${since - 2} y=${top} width=${(until ?? since) - since + 4} height=${bottom - top} />
        <text class="infinity" x=${(since + (until ?? since)) / 2} y=${top + 1.6 * em} text-anchor="middle">∞</text>`
      }
      <${Axes} x=${Object.assign((/** @type {number} */ step) => x(step), { range: () => [left, right] })} y=${power} up=${powers}
        across=${stepTicks(Math.max(0, first), last + 1, room).map((at) => ({ at, label: at + 1 }))} />
      ${aroundOne && html`<line class="unit" x1=${left} x2=${right} y1=${power(0)} y2=${power(0)} />`}
      <text x=${left - 0.5 * em} y=${bottom + 1.5 * em} text-anchor="end">${mathsText(`$${letter}$`)}</text>
      ${
        origin !== undefined &&
        html`<text x=${left - 0.5 * em} y=${em} text-anchor="end">${mathsText(`$t − ${letter}$`)}</text>
        ${[0, ...stepTicks(0, origin - first, room - 1).map((at) => at + 1)].map(
          (distance) => html`<text x=${x(origin - distance)} y=${em} text-anchor="middle">${distance}</text>`,
        )}`
      }
      ${marked !== undefined && html`<line class="marker" x1=${x(marked)} x2=${x(marked)} y1=${top} y2=${bottom} />`}
      ${curves.filter(({ spread }) => spread).map(shaded)}
      ${curves.toReversed().map(drawn)}
      ${marked !== undefined && readout(marked)}
      ${legend.map(
        ({ curve, x: at, line }) => html`<g class="curve key ${curve.class}"
          transform="translate(${at + em}, ${height - (1.45 * (lines - 1 - line) + 0.6) * em})">
          <path d="M0,${-0.35 * em}h${1.2 * em}" /><text x=${1.55 * em}>${mathsText(curve.label)}</text>
        </g>`,
      )}
    </svg>`
    }
  </div>`;
}
