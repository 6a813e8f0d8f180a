// Sizes of a gradient along time, on a log scale.

import * as d3 from "d3";
import { Axes, powerMargin, powerTicks, wholeTicks } from "../../charts/axes.js";
import { Legend, lineThrough, Plot } from "../../charts/plot.js";
import { html } from "../../controls/html.js";

/** @typedef {{tone: string, label: string, sizes: number[]}} Curve */

const MOST_DOTS = 25;

/** @param {Curve[]} curves */
const powersIn = (curves) => curves.flatMap(({ sizes }) => sizes.map(Math.log10)).filter(Number.isFinite);

/** Whether a log scale has a place for any of the sizes. @param {Curve[]} curves */
export const canPlot = (curves) => powersIn(curves).length > 0;

/** @param {{name: string, label: string, axis: string, first: number, curves: Curve[]}} props The sizes are at `first`, `first` + 1, … */
export function SizeCurves({ name, label, axis, first, curves }) {
  const places = d3.range(first, first + curves[0].sizes.length);
  const [least = 0, most = 0] = d3.extent(powersIn(curves));
  const up = [Math.min(Math.ceil(most) - 1, Math.floor(least)), Math.ceil(most)];

  /** @param {import("../../charts/plot.js").Frame} frame */
  const draw = (frame) =>
    html`<${Axes} ...${frame} across=${wholeTicks(frame.x, 6)} up=${powerTicks(frame.y, 4)} title=${axis} />
      <${Legend} frame=${frame} keys=${curves} />
      ${curves.map(({ tone, sizes }) => {
        const logs = sizes.map(Math.log10);
        const dot = (/** @type {number} */ log, /** @type {number} */ at) =>
          Number.isFinite(log) &&
          html`<circle class="dot ${tone}" cx=${frame.x(places[at])} cy=${frame.y(log)} r=${0.25 * frame.em} />`;
        return html`<path class="line ${tone}" d=${lineThrough(frame, places, logs)} />${places.length <= MOST_DOTS && logs.map(dot)}`;
      })}`;

  return html`<h3 class="label">${label}</h3>
    <${Plot} name=${name} label=${label} height=${12} margins=${[2.2, 0.8, 3.1, powerMargin(up)]} across=${d3.extent(places)} up=${up} draw=${draw} />`;
}
