// Formulas.

import katex from "katex";
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "./html.js";

/**
 * Of KaTeX's trusted commands only the two that tie a term to its address and colour are allowed.
 * @param {string} tex
 * @param {HTMLElement} element
 */
export function renderTex(tex, element) {
  katex.render(tex, element, {
    throwOnError: false,
    strict: false,
    trust: ({ command }) => command === "\\htmlData" || command === "\\htmlClass",
  });
}

/** Never put a user's text into `tex`. @param {{tex: string, class?: string}} props */
export function Tex({ tex, class: name = "" }) {
  const ref = useRef(/** @type {HTMLSpanElement | null} */ (null));
  useLayoutEffect(() => {
    if (ref.current) renderTex(tex, ref.current);
  }, [tex]);
  return html`<span class="tex ${name}" ref=${ref}></span>`;
}
