// The axes of every chart: where the ticks go, how they read, and how they are drawn.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { format } from "../model/numbers.js";

/** @typedef {{at: number, label: unknown}} Tick */
/** @typedef {d3.ScaleLinear<number, number>} Scale */
/** @typedef {{(value: number): number, range(): number[]}} Placing Gives a value's place in pixels. */

/** Ticks at these values, with enough digits to tell them apart. @param {number[]} values */
export function ticksAt(values) {
  const digits = d3.range(3, 16).find((n) => new Set(values.map((at) => format(at, n))).size === values.length);
  return values.map((at) => ({ at, label: format(at, (digits ?? 14) + 1) }));
}

/** @param {Scale} scale @param {number} count */
export const roundTicks = (scale, count) => ticksAt(scale.ticks(count));

/** @param {Scale} scale @param {number} count */
export const wholeTicks = (scale, count) => ticksAt(scale.ticks(count).filter(Number.isInteger));

/** It is put together from its parts, since 10 to the power may itself be out of range. @param {number} power */
function powerLabel(power) {
  const whole = Math.floor(power);
  return Math.abs(whole) <= 3 ? format(10 ** power) : `${Math.round(10 ** (power - whole))}e${whole}`.replace("-", "−");
}

/** The margin, in ems, that the labels of `powerTicks` need. @param {number[]} powers The least and the greatest. */
export const powerMargin = (powers) => (powers.some((power) => Math.abs(power) >= 100) ? 4.7 : 4);

/**
 * For a scale of logarithms: whole powers of ten, and on a short axis 2 and 5 between them.
 * @param {Scale} scale
 * @param {number} count
 */
export function powerTicks(scale, count) {
  const [least, most] = scale.domain();
  const powers =
    most - least > count / 2.2
      ? scale.ticks(Math.min(most - least, count)).filter(Number.isInteger)
      : d3.range(Math.floor(least), most + 1).flatMap((power) => [1, 2, 5].map((digit) => power + Math.log10(digit)));
  return powers.filter((at) => at >= least && at <= most).map((at) => ({ at, label: powerLabel(at) }));
}

/**
 * The steps of a run to put a label at, counted from 0, so that people see round numbers.
 * @param {number} start
 * @param {number} stop
 * @param {number} most
 */
export function stepTicks(start, stop, most) {
  if (stop - start <= most) return d3.range(start, stop);
  const every = Math.max(2, d3.tickStep(0, stop - start, Math.max(1, most / 1.5)));
  return d3.range(Math.ceil((start + 1) / every) * every - 1, stop, every);
}

/** @param {{x: Placing, y: Placing, across: Tick[], up: Tick[], title?: string, grid?: boolean}} props */
export function Axes({ x, y, across, up, title, grid = true }) {
  const [[left, right], [bottom]] = [x.range(), y.range()];
  return html`<g class="plot-axes">
    ${grid && html`<path d=${up.map(({ at }) => `M${left},${Math.round(y(at)) + 0.5}H${right}`).join("")} />`}
    ${up.map(({ at, label }) => html`<text x=${left} y=${y(at)} dx="-0.5em" dy="0.33em" text-anchor="end">${label}</text>`)}
    ${across.map(({ at, label }) => html`<text x=${x(at)} y=${bottom} dy="1.5em" text-anchor="middle">${label}</text>`)}
    ${title && html`<text x=${(left + right) / 2} y=${bottom} dy="2.7em" text-anchor="middle">${title}</text>`}
  </g>`;
}
