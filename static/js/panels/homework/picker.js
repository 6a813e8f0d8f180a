// The Check tab while an assignment is set: every number of the worksheet, to click.

import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { addressKey } from "../../model/address.js";
import { nameOf } from "../../state/names.js";
import { say, t } from "../../state/words.js";
import { showAnswer, toneOf } from "../check/boxes.js";
import { ask, askedKeys, choices, choicesError } from "./drafting.js";
import { Phases } from "./phases.js";

/** @import { Entry } from "../check/boxes.js" */

/** @param {Entry & {value: number}} props */
function Pick({ of, tex, value }) {
  const key = addressKey(of);
  const on = askedKeys.value.has(key);
  return html`<button type="button" class="pick ${toneOf(of)}" data-key=${key} aria-pressed=${on} title=${nameOf(of)} onClick=${() => ask([of], !on)}>
    <span class="unseen">${nameOf(of)}</span><${Tex} tex=${`\\displaystyle ${tex}`} /><span class="computed">${showAnswer(value, of)}</span>
  </button>`;
}

/** @param {Entry[]} entries */
function wholePhase(entries) {
  const addresses = entries.map(({ of }) => of);
  const all = addresses.every((of) => askedKeys.value.has(addressKey(of)));
  return html`<button type="button" class="button small quiet" onClick=${() => ask(addresses, !all)}>${t(all ? "homework.ask_none" : "homework.ask_all")}</button>`;
}

export function Picker() {
  const [data, error] = [choices.value, choicesError.value];
  return html`<p class="tally" role=${error && "alert"}>${error ? say(error.said) : t("homework.pick")}</p>
    ${
      data &&
      html`<div class="phases picker">
        <${Phases} parts=${data.parts} Box=${Pick} beside=${wholePhase} />
        ${data.abridged.length > 0 && html`<p class="note">${data.abridged.map(say).join(" ")} ${t("homework.pick_more")}</p>`}
      </div>`
    }`;
}
