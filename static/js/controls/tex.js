// Formulas.

import katex from "katex";
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "./html.js";

/**
 * Of KaTeX's trusted commands only the two that tie a term to its address and colour are allowed, and
 * in a `foreign` formula none.
 * @param {string} tex
 * @param {HTMLElement} element
 */
export function renderTex(tex, element, foreign = false) {
  katex.render(tex, element, {
    throwOnError: false,
    strict: false,
    maxSize: 20,
    trust: ({ command }) => !foreign && (command === "\\htmlData" || command === "\\htmlClass"),
  });
}

/** A formula from someone's file must be marked `foreign`. @param {{tex: string, class?: string, foreign?: boolean}} props */
export function Tex({ tex, class: name = "", foreign }) {
  const ref = useRef(/** @type {HTMLSpanElement | null} */ (null));
  useLayoutEffect(() => {
    if (ref.current && tex) renderTex(tex, ref.current, foreign);
    else ref.current?.replaceChildren();
  }, [tex]);
  return html`<span class="tex ${name}" ref=${ref}></span>`;
}
