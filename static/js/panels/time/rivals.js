// The other kinds of cell in a layer's place: their curves over many draws, how they were drawn, and the way into one.

import * as d3 from "d3";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { complete, open } from "../../state/document.js";
import { titleOf } from "../../state/names.js";
import { notifyError } from "../../state/notices.js";
import { firstEntry, showEntry } from "../../state/through-time.js";
import { timePanel } from "../../state/view.js";
import { t } from "../../state/words.js";

/** @import { Curve } from "../../charts/step-plot.js" */
/** @import { Layer, Network } from "../../model/types.js" */

/**
 * @typedef {object} Rival
 * @property {string} type
 * @property {string[]} state
 * @property {Record<string, number>} biases
 * @property {number[]} low
 * @property {number[]} median
 * @property {number[]} high
 * @property {Layer[]} layers
 */

/** @typedef {{layer: number, draws: number, init: string, rivals: Rival[]}} Rivals An answer of /api/bptt/cells. */

/** @param {Rivals} answer @returns {Curve[]} */
export const rivalCurves = ({ rivals }) =>
  rivals.map(({ type, state, low, median, high }, at) => ({
    label: `${t(`type.${type}`)} $${state.join(", ")}$`,
    class: `rival-${at}`,
    points: median.map((size, step) => [step, size]),
    spread: d3.zip(low, high),
    bare: true,
  }));

/** @param {Network} document @param {number} at @param {Rival} rival */
async function openRival(document, at, { type, layers }) {
  const { training: _, description: __, source: ___, ...rest } = /** @type {any} */ (document);
  const title = t("time.rivals.opened", { title: titleOf(document), type: t(`type.${type}`) });
  const attends = type === "attention" && { truncation: undefined };
  open(await complete({ ...rest, ...attends, title, layers: document.layers.toSpliced(at, 1, ...layers) }));
  if (attends) return;
  showEntry(firstEntry(at));
  timePanel.value = true;
}

/** @param {{answer: Rivals, document: Network}} props */
export function RivalNote({ answer: { layer, draws, init, rivals }, document }) {
  const biases = rivals.flatMap((rival) => Object.entries(rival.biases));
  const tex = biases.map(([name, value]) => `{${name} = ${value}}`).join(",\\allowbreak\\ ");
  return html`<p class="rival-note note">
    <span title=${t("time.rivals.hint")}>${t("time.rivals.drawn", { draws, init: t(`init.${init}`) })} <${Tex} tex=${tex} /></span>
    <span class="ways-in editing">${t("time.rivals.open")}${rivals.map(
      (rival, at) => html`<button type="button" class="rival-${at}" title=${t("time.rivals.open_hint")}
        onClick=${() => openRival(document, layer, rival).catch(notifyError)}>${t(`type.${rival.type}`)}</button>`,
    )}</span>
  </p>`;
}
