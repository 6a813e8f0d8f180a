// The given numbers of a worksheet or a printed solution.

import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { say, t } from "../../state/words.js";

/** @import { Message } from "../../model/types.js" */

/** @param {{given: {title: Message, formulas: string[]}[], conditions?: Message[]}} props */
export function Givens({ given, conditions }) {
  return html`<h2>${t("sheet.given")}</h2>
    ${given.map(
      ({ title, formulas }) => html`<h3 class="label">${say(title)}</h3>
        <div class="given-formulas">${formulas.map((tex) => html`<${Tex} tex=${tex} />`)}</div>`,
    )}
    ${conditions && html`<p class="conditions">${conditions.map(say).join(" ")}</p>`}`;
}
