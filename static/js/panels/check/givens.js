// The given numbers of a worksheet or a printed solution.

import * as d3 from "d3";
import { useOnceSeen } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { say, t } from "../../state/words.js";

/** @import { Message } from "../../model/types.js" */

/** So many formulas are typeset at a time. */
const BATCH = 10;

/** @param {{formulas: string[], lazy: boolean}} props */
function Formulas({ formulas, lazy }) {
  const { ref, seen, style } = useOnceSeen(lazy, 2.4 * formulas.length);
  return html`<div class="given-formulas" ref=${ref} style=${style}>${seen && formulas.map((tex) => html`<${Tex} tex=${tex} />`)}</div>`;
}

/** If `lazy`, formulas are typeset as they are scrolled to. @param {{given: {title: Message, formulas: string[]}[], conditions?: Message[], lazy?: boolean}} props */
export function Givens({ given, conditions, lazy = false }) {
  const batches = (/** @type {string[]} */ all) =>
    lazy ? d3.range(0, all.length, BATCH).map((at) => all.slice(at, at + BATCH)) : [all];
  return html`<h2>${t("sheet.given")}</h2>
    ${given.map(
      ({ title, formulas }) => html`<h3 class="label">${say(title)}</h3>
      ${batches(formulas).map((some) => html`<${Formulas} formulas=${some} lazy=${lazy} />`)}`,
    )}
    ${conditions && html`<p class="conditions">${conditions.map(say).join(" ")}</p>`}`;
}
