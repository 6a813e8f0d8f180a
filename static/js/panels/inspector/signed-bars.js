// Parts of a sum as bars to either side of zero, above their total.

import { html } from "../../controls/html.js";
import { format } from "../../model/numbers.js";
import { digits } from "../../state/preferences.js";
import { digitsOfSum } from "./spelling.js";

/**
 * @typedef {object} Bar
 * @property {unknown} label
 * @property {number} value
 * @property {boolean} [current]
 * @property {() => void} [onChoose]
 * @property {(inside: boolean) => void} [onPoint]
 */

/** @param {{bars: Bar[], total: Bar}} props */
export function SignedBars({ bars, total }) {
  const values = [...bars, total].map(({ value }) => value).filter(Number.isFinite);
  const least = Math.min(0, ...values);
  const span = Math.max(0, ...values) - least || 1;
  const needed = digitsOfSum(bars, digits.value);
  const percent = (/** @type {number} */ length) => `${(100 * length) / span}%`;

  /** @param {Bar} bar */
  function cells(bar) {
    const { label, value } = bar;
    const drawn = Number.isFinite(value) ? value : 0;
    return html`<span class="name">${label}</span>
      <span class="track">
        <span class="zero" style=${{ left: percent(-least) }}></span>
        <span class="fill ${value < 0 ? "negative" : ""}" style=${{ left: percent(Math.min(0, drawn) - least), width: percent(Math.abs(drawn)) }}></span>
      </span>
      <span class="amount">${format(value, bar === total ? digits.value : needed)}</span>`;
  }

  /** @param {Bar} bar */
  function row(bar) {
    const { onChoose, onPoint, current } = bar;
    if (!onChoose) return html`<div class="bar part">${cells(bar)}</div>`;
    return html`<button type="button" class="bar part" aria-pressed=${!!current} onClick=${onChoose}
      onPointerEnter=${() => onPoint?.(true)} onPointerLeave=${() => onPoint?.(false)}
      onFocus=${() => onPoint?.(true)} onBlur=${() => onPoint?.(false)}>${cells(bar)}</button>`;
  }

  return html`<div class="signed-bars">${bars.map(row)}<div class="bar total">${cells(total)}</div></div>`;
}
