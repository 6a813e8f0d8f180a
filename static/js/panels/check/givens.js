// The given numbers of a worksheet or a printed solution.

import { useOnceSeen } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { say, t } from "../../state/words.js";

/** @import { Message } from "../../model/types.js" */

/** @param {{formulas: string[], lazy: boolean}} props */
function Formulas({ formulas, lazy }) {
  const { ref, seen, style } = useOnceSeen(lazy, 2.4 * formulas.length);
  return html`<div class="given-formulas" ref=${ref} style=${style}>${seen && formulas.map((tex) => html`<${Tex} tex=${tex} />`)}</div>`;
}

/** If `lazy`, each group is typeset when it is scrolled to. @param {{given: {title: Message, formulas: string[]}[], conditions?: Message[], lazy?: boolean}} props */
export function Givens({ given, conditions, lazy = false }) {
  return html`<h2>${t("sheet.given")}</h2>
    ${given.map(({ title, formulas }) => html`<h3 class="label">${say(title)}</h3><${Formulas} formulas=${formulas} lazy=${lazy} />`)}
    ${conditions && html`<p class="conditions">${conditions.map(say).join(" ")}</p>`}`;
}
