// A slider with its number beside it. One drag is one step to undo.

import { useRef } from "preact/hooks";
import { html } from "../../controls/html.js";
import { NumberField } from "../../controls/number-field.js";

/**
 * @typedef {object} Props
 * @property {number} value
 * @property {number} min
 * @property {number} max Of the slider.
 * @property {number} limit Of a typed number.
 * @property {number} step
 * @property {string} label
 * @property {(value: number, gesture?: unknown) => void} onChange
 */

/** @param {Props} props */
export function Slider({ value, min, max, limit, step, label, onChange }) {
  const gesture = useRef({});
  /** @param {Event} event */
  const slide = (event) => onChange(/** @type {HTMLInputElement} */ (event.target).valueAsNumber, gesture.current);
  const release = () => {
    gesture.current = {};
  };
  return html`<span class="time-slider" title=${label}>
    <${NumberField} value=${value} min=${min} max=${limit} whole=${step === 1} label=${label} onChange=${onChange} />
    <input type="range" min=${min} max=${max} step=${step} value=${value} aria-label=${label} onInput=${slide} onChange=${release} />
  </span>`;
}
