// Help with the chosen box: a hint, then the answer, then the explanation.

import { batch } from "@preact/signals";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { addressKey, fromKey } from "../../model/address.js";
import { hasAddress } from "../../model/addressed.js";
import { network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { seek } from "../../state/playback.js";
import { narrow } from "../../state/preferences.js";
import { updateOptions } from "../../state/training.js";
import { select } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { askForHelp, HELP, isOpen, sheet } from "../../state/worksheet.js";
import { chosenBox, showAnswer, toneOf } from "./boxes.js";

/** @import { Address } from "../../model/types.js" */

/** The keys of all that a working is made of. @param {any[] | undefined} factors @returns {string[]} */
function keysIn(factors = []) {
  return factors.flatMap((factor) => [
    ...[factor.of ?? [], factor.arguments ?? []].flat().map(addressKey),
    ...keysIn(factor.terms?.flatMap((/** @type {any} */ term) => term.factors)),
  ]);
}

/** @param {{symbols: Map<string, string>}} props */
export function Help({ symbols }) {
  const key = chosenBox.value ?? "";
  const tex = symbols.get(key);
  return html`<section class="help" aria-label=${t("check.help")}>
    ${tex ? html`<${Steps} key=${key} address=${fromKey(key)} tex=${tex} />` : html`<span class="note">${t("check.choose")}</span>`}
  </section>`;
}

/** @param {{address: Address, tex: string}} props */
function Steps({ address, tex }) {
  const key = addressKey(address);
  const open = isOpen(key);
  const hinted = open || sheet.value.help[key] >= HELP.hint;
  const { data, pending, error } = useLive(() => {
    if (!hinted || !hasAddress(network.value, address)) return null;
    const update = address.updated ? updateOptions() : {};
    return { path: "api/explain", body: { ...update, network: network.value, of: address } };
  }, [hinted]);

  function explain() {
    batch(() => {
      askForHelp([key, ...keysIn([data, ...(data.steps ?? [])])], HELP.revealed);
      seek(null);
      select(address);
    });
    if (narrow.peek()) document.querySelector(".side")?.scrollIntoView();
  }

  const next = open ? "explain" : hinted ? "reveal" : "hint";
  const run = open ? explain : () => askForHelp([key], hinted ? HELP.revealed : HELP.hint);
  return html`<div class="asked" aria-live="polite">
      <div class="formula">
        <${Tex} class=${toneOf(address)} tex=${`\\displaystyle ${tex}`} />
        ${data?.rule && html`<${Tex} class="rule" tex=${`\\displaystyle {}=${data.rule}`} />`}
        ${open && data && !pending && html`<output class="computed ${toneOf(address)}">= ${showAnswer(data.value, address)}</output>`}
      </div>
      <span class="note">${error ? say(error.said) : data ? say(data.meaning) : nameOf(address)}</span>
    </div>
    <button type="button" class="button" data-help=${next} disabled=${open && !data} onClick=${run}>${t(`check.${next}`)}</button>`;
}
