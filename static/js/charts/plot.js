// The frame of a small chart, which is where a new one starts, and what is often drawn in it. axes.js has its axes.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { useChartSize } from "./chart-space.js";

/** @import { Scale } from "./axes.js" */

/** @typedef {{x: Scale, y: Scale, em: number}} Frame `em` is the size of the chart's text, in pixels. */

/**
 * @typedef {object} Props
 * @property {string} name The figure's file name.
 * @property {string} label
 * @property {number} height In the chart's text size, like the margins.
 * @property {number[]} margins Top, right, bottom, left.
 * @property {number[]} across
 * @property {number[]} up The least and the greatest value on each axis.
 * @property {(frame: Frame) => unknown} draw
 */

/** @param {Props} props */
export function Plot({ name, label, height, margins, across, up, draw }) {
  const { ref, width, em } = useChartSize();
  const [top, right, bottom, left] = margins.map((margin) => margin * em);
  const x = d3.scaleLinear(across, [left, width - right]);
  const y = d3.scaleLinear(up, [height * em - bottom, top]);
  return html`<div class="small-plot" ref=${ref} data-figure=${name} role="img" aria-label=${label} style=${{ height: `${height}em` }}>
    ${width > 0 && html`<svg width=${width} height=${height * em}>${draw({ x, y, em })}</svg>`}
  </div>`;
}

/** A line that breaks where a value is not finite. @param {Frame} frame @param {number[]} xs @param {number[]} ys */
export const lineThrough = ({ x, y }, xs, ys) =>
  d3.line().defined(([, up]) => Number.isFinite(up))(xs.map((at, k) => [x(at), y(ys[k])]));

/** The least and greatest finite value, moved apart if they are the same. @param {number[]} values */
export function rangeOf(values) {
  const [least = 0, most = 0] = d3.extent(values.filter((value) => Math.abs(value) < 1e300));
  const room = most - least > 1e-12 * Math.abs(most) ? 0 : Math.abs(most) / 2 || 1;
  return [least - room, most + room];
}

/**
 * A straight line through a point, cut off where it leaves the frame.
 * @param {Frame} frame
 * @param {number[]} point
 * @param {number} slope
 * @param {number} reach How far it goes to either side.
 */
export function tangent({ x, y }, [at, value], slope, reach) {
  if (!Number.isFinite(slope) || !Number.isFinite(value)) return null;
  const limits = slope ? y.domain().map((edge) => at + (edge - value) / slope) : x.domain();
  const from = Math.max(at - reach, x.domain()[0], Math.min(...limits));
  const to = Math.min(at + reach, x.domain()[1], Math.max(...limits));
  return `M${x(from)},${y(value + slope * (from - at))}L${x(to)},${y(value + slope * (to - at))}`;
}

/** A row of keys along the top of a chart. @param {{frame: Frame, keys: {tone: string, label: string}[]}} props */
export function Legend({ frame: { x, em }, keys }) {
  return html`<text x=${x.range()[0]} y=${em}>${keys.map(
    ({ tone, label }, at) => html`<tspan class="key ${tone}" dx=${at ? em : 0}>● ${label}</tspan>`,
  )}</text>`;
}
