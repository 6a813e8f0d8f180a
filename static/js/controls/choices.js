// Small controls for choosing: a drop-down, a row of buttons, a counter and a pop-up menu.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../state/words.js";
import { html } from "./html.js";
import { NumberField } from "./number-field.js";

/** @import { ComponentChildren } from "preact" */

/**
 * @template T
 * @typedef {object} ChoiceProps
 * @property {T} value
 * @property {{value: T, label: any, disabled?: boolean}[]} options
 * @property {(value: T) => void} onChange
 * @property {string} label The accessible name.
 * @property {string} [class]
 */

/** @template T @param {ChoiceProps<T>} props */
export function Select({ value, options, onChange, label, class: name = "" }) {
  const pick = (/** @type {Event} */ event) =>
    onChange(options[/** @type {HTMLSelectElement} */ (event.target).selectedIndex].value);
  return html`<select class="select ${name}" aria-label=${label} title=${label} value=${String(value)} onChange=${pick}>
    ${options.map((option) => html`<option value=${String(option.value)} disabled=${option.disabled}>${option.label}</option>`)}
  </select>`;
}

/** @template T @param {ChoiceProps<T>} props */
export function Segmented({ value, options, onChange, label, class: name = "" }) {
  return html`<div class="segmented ${name}" role="group" aria-label=${label}>
    ${options.map(
      (option) => html`<button type="button" aria-pressed=${option.value === value} disabled=${option.disabled}
        onClick=${() => onChange(option.value)}>${option.label}</button>`,
    )}
  </div>`;
}

/** "− 2 +" @param {{value: number, min?: number, max: number, label: string, onChange: (value: number, gesture?: unknown) => void}} props */
export function Counter({ value, min = 1, max, label, onChange }) {
  return html`<div class="counter" role="group" aria-label=${label} title=${label}>
    <button type="button" aria-label=${t("counter.fewer", { what: label })} disabled=${value <= min} onClick=${() => onChange(value - 1)}>−</button>
    <${NumberField} whole value=${value} min=${min} max=${max} label=${label} onChange=${onChange}
      attributes=${{ style: { width: `${String(value).length + 1}ch` } }} />
    <button type="button" aria-label=${t("counter.more", { what: label })} disabled=${value >= max} onClick=${() => onChange(value + 1)}>+</button>
  </div>`;
}

/**
 * A button that opens a panel beside itself. A click on an element of class "item" in the panel closes it.
 * @param {{button: ComponentChildren, label?: string, class?: string, panelClass?: string, children: ComponentChildren}} props
 */
export function Menu({ button, label, class: name = "", panelClass = "", children }) {
  const id = useId();
  const opener = useRef(/** @type {HTMLElement | null} */ (null));
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open || !opener.current || !panel.current) return;
    const from = opener.current.getBoundingClientRect();
    const { offsetWidth, scrollHeight, style } = panel.current;
    const below = innerHeight - from.bottom - 14;
    const upward = scrollHeight > below && from.top > below;
    style.left = `${Math.max(8, Math.min(from.left, innerWidth - offsetWidth - 8))}px`;
    style.top = upward ? "auto" : `${from.bottom + 6}px`;
    style.bottom = upward ? `${innerHeight - from.top + 6}px` : "auto";
    style.maxHeight = `calc(${upward ? from.top - 14 : below}px - var(--left-free, 0px))`;
  });

  /** @param {MouseEvent} event */
  function onClick(event) {
    if (/** @type {Element} */ (event.target).closest(".item")) panel.current?.hidePopover();
  }

  return html`<button type="button" class="button ${name}" ref=${opener} popovertarget=${id} aria-label=${label} title=${label}>${button}</button>
    <div class="menu ${panelClass}" popover="auto" id=${id} ref=${panel} onClick=${onClick}
      onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>${open && children}</div>`;
}

/** A command in a menu. @param {{onClick: () => unknown, children: ComponentChildren}} props */
export const Item = ({ onClick, children }) =>
  html`<button type="button" class="item" onClick=${onClick}>${children}</button>`;
