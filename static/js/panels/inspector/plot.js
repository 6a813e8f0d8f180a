// The frame and the axes that the inspector's small charts share.

import * as d3 from "d3";
import { useChartSize } from "../../charts/chart-space.js";
import { html } from "../../controls/html.js";
import { format } from "../../model/numbers.js";

/** @typedef {d3.ScaleLinear<number, number>} Scale */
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
  return html`<div class="inspector-plot" ref=${ref} data-figure=${name} role="img" aria-label=${label} style=${{ height: `${height}em` }}>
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

/** @param {number} power */
export const powerOfTen = (power) =>
  power === 0 ? "1" : html`10<tspan dy="-0.45em" font-size="0.8em">${String(power).replace("-", "−")}</tspan>`;

/** Round values on an axis, with enough digits to tell them apart. @param {Scale} scale @param {number} count */
export function roundTicks(scale, count) {
  const ticks = scale.ticks(count);
  const digits = d3.range(2, 16).find((n) => new Set(ticks.map((tick) => format(tick, n))).size === ticks.length);
  return ticks.map((at) => ({ at, label: format(at, (digits ?? 14) + 1) }));
}

/** @param {Scale} scale @param {number} count @param {(at: number) => unknown} label */
export const wholeTicks = (scale, count, label = String) =>
  scale
    .ticks(count)
    .filter(Number.isInteger)
    .map((at) => ({ at, label: label(at) }));

/** @typedef {{at: number, label: unknown}} Tick */

/** @param {{frame: Frame, across: Tick[], up: Tick[], title?: string}} props */
export function Axes({ frame: { x, y, em }, across, up, title }) {
  const [left, right] = x.range();
  const [bottom] = y.range();
  return html`<g class="axes">
    ${up.map(
      ({ at, label }) => html`<line x1=${left} x2=${right} y1=${y(at)} y2=${y(at)} />
        <text x=${left - em / 2} y=${y(at) + em / 3} text-anchor="end">${label}</text>`,
    )}
    ${across.map(({ at, label }) => html`<text x=${x(at)} y=${bottom + 1.4 * em} text-anchor="middle">${label}</text>`)}
    ${title && html`<text x=${(left + right) / 2} y=${bottom + 2.7 * em} text-anchor="middle">${title}</text>`}
  </g>`;
}

/** A row of keys along the top of a chart. @param {{frame: Frame, keys: {tone: string, label: string}[]}} props */
export function Legend({ frame: { x, em }, keys }) {
  return html`<text x=${x.range()[0]} y=${em}>${keys.map(
    ({ tone, label }, at) => html`<tspan class="key ${tone}" dx=${at ? em : 0}>● ${label}</tspan>`,
  )}</text>`;
}
