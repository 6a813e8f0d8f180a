// Where the keyboard's focus goes: the skip links, and its next place when the control that had it is gone.

import { t } from "../state/words.js";
import { html } from "./html.js";

/** Each part of the page, as the places to try in turn. */
const PARTS = {
  stage: ['.stage .cell-diagram [tabindex="0"]', '.stage .figure [tabindex="0"]', ".stage .graph-figure", ".stage"],
  transport: [".transport button"],
  lesson: [".lesson"],
  inspector: [".inspector"],
};

/** @param {Element | null} element */
function takesFocus(element) {
  /** @type {HTMLElement | null} */ (element)?.focus();
  return !!element && document.activeElement === element;
}

/** @param {keyof typeof PARTS} part */
export const focusOn = (part) => PARTS[part].some((selector) => takesFocus(document.querySelector(selector)));

/** A button, since the address after # holds the page's state. It shows only while it has the focus. @param {{to: keyof typeof PARTS}} props */
export const SkipLink = ({ to }) =>
  html`<button type="button" class="button skip-link to-${to}" onClick=${() => focusOn(to)}>${t(`skip.${to}`)}</button>`;

export const SkipLinks = () =>
  html`<nav class="skip-links" aria-label=${t("skip.label")}>${Object.keys(PARTS).map((to) => html`<${SkipLink} to=${to} />`)}</nav>`;

/** When a key removes or disables the focused control, the focus goes to the nearest part that held it. */
export function keepFocus() {
  /** The focused element, and all that it lay in. @type {Element[]} */
  let path = [];
  let byKey = false;
  /** @param {Event} event */
  function noteMeans({ type }) {
    byKey = type === "keydown";
  }
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, noteMeans, true);
  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((target) => target instanceof Element);
  });
  new MutationObserver(() => {
    const [last, ...around] = path;
    if (!byKey || !last || (last.isConnected && !last.matches(":disabled"))) return;
    path = [];
    if (![document.body, last].includes(document.activeElement ?? last)) return;
    if (!around.some((part) => part.matches("[tabindex]:not(.stage)") && takesFocus(part))) focusOn("stage");
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
}
