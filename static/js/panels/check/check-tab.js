// The "Check my work" tab: the given numbers beside a worksheet whose answers are hidden.

import { computed } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { NumberField } from "../../controls/number-field.js";
import { addressKey, fromKey } from "../../model/address.js";
import { isGiven } from "../../model/addressed.js";
import { hasLoss } from "../../model/network.js";
import { notation } from "../../model/notation.js";
import { isGraph } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { notify, notifyError } from "../../state/notices.js";
import { preference } from "../../state/preferences.js";
import { shape } from "../../state/trace.js";
import { setTraining, updateOptions } from "../../state/training.js";
import { selection, tab } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { openings, show, work } from "../../state/work.js";
import {
  answers,
  arrayMarks,
  BLANK,
  checked,
  finished,
  hiding,
  isBegun,
  isRight,
  listed,
  marks,
  openExercise,
  setSheet,
  sheet,
} from "../../state/worksheet.js";
import { showSolution } from "../export/solution-page.js";
import { copyLinkTo } from "../files.js";
import { HomeworkMenu } from "../homework/entry.js";
import { goToBox, isLong, Part } from "./boxes.js";
import { Givens } from "./givens.js";
import { Help } from "./help.js";
import { goToArrays, PastedArrays } from "./pasted-arrays.js";

/** @import { PartOfSheet } from "./boxes.js" */

const KINDS = ["neuron", "relu", "sigmoid", "softmax", "rnn", "truncated", "lstm", "graph", "convolution", "attention"];
const kind = preference("exercise", "sigmoid", (value) => KINDS.includes(value));

/** The keys that need a box even where the worksheet is cut short. As text, it changes only when they do. */
const wanted = computed(() => {
  const selected = selection.value && !isGiven(network.value, selection.value) ? [selection.value] : [];
  return [...answers.value.map(({ of }) => of), ...selected].map(addressKey).sort().join(" ");
});

const copyExerciseLink = () => copyLinkTo({ exercise: "true", tab: "check", select: undefined, at: undefined });

function clear() {
  const [old, own] = [sheet.peek(), work.peek()];
  const run = () => {
    show(own);
    setSheet(old);
  };
  setSheet(BLANK);
  notify({ said: { key: "check.cleared" }, action: { label: { key: "edit.undo" }, run } });
}

function Toolbar() {
  const kinds = KINDS.map((value) => ({ value, label: t(`exercise.${value}`) }));
  return html`<div class="sheet-bar">
    <button type="button" class="button small primary editing" onClick=${() => openExercise(kind.peek()).catch(notifyError)}>${t("check.new")}</button>
    <${Select} class="editing" label=${t("check.kind")} options=${kinds} value=${kind.value} onChange=${(/** @type {string} */ next) => (kind.value = next)} />
    <${HomeworkMenu} />
    <label class="hide editing"><input type="checkbox" checked=${hiding.value} onChange=${() => (hiding.value = !hiding.peek())} /> ${t("check.hide")}</label>
    <button type="button" class="button small quiet editing" onClick=${copyExerciseLink}>${t("check.link")}</button>
    <button type="button" class="button small quiet" onClick=${() => showSolution(false)}>${t("check.print")}</button>
    <button type="button" class="button small quiet" disabled=${!isBegun.value} onClick=${clear}>${t("check.clear")}</button>
  </div>`;
}

/** @param {{keys: string[]}} props Those of the boxes. */
function Tally({ keys }) {
  useLayoutEffect(() => {
    listed.value = { shape: shape.peek(), keys };
  }, [shape.value, keys.join()]);
  if (checked.value.error) return html`<p class="tally" role="alert">${say(checked.value.error.said)}</p>`;
  const count = answers.value.length + arrayMarks.value.length;
  const right = [...marks.value.values(), ...arrayMarks.value].filter(({ verdict }) => verdict === "right").length;
  const boxes = keys.filter(isRight).length;
  const first = [...marks.value].find(([, mark]) => mark.first)?.[0];
  const toFirst = first ? () => goToBox(first) : arrayMarks.value.some((mark) => mark.first) && goToArrays;
  return html`<p class="tally" role="status">
    ${count ? html`<b>${t(boxes === keys.length && right === count ? "check.all_done" : "check.tally", { right, count })}</b>` : t("check.intro")}
    ${count > 0 && html`<progress max=${keys.length} value=${boxes} aria-hidden="true" />`}
    ${toFirst && html`<button type="button" class="button small to-first" onClick=${toFirst}>${t("check.first_wrong")}</button>`}
    ${finished.value && hasLoss(network.value) && html`<button type="button" class="button small primary editing" onClick=${() => (tab.value = "train")}>${t("check.train")}</button>`}
  </p>`;
}

/** @param {{rate: number}} props */
function Rate({ rate }) {
  /** @param {number} lr @param {unknown} gesture */
  const change = (lr, gesture) => setTraining({ optimizer: { ...network.peek().training?.optimizer, lr } }, gesture);
  return html`<span class="rate editing">${t("check.rate")} ${notation.value.rate} <${NumberField} value=${rate} min=${0} label=${t("check.rate")} onChange=${change} /></span>`;
}

export function CheckTab() {
  const { data, query, error } = useLive(() => ({
    path: "api/worksheet",
    body: { ...updateOptions(), network: network.value, also: wanted.value.split(" ").map(fromKey).filter(Boolean) },
    shape: shape.value,
    about: shape.value,
  }));
  if (error) return html`<${Toolbar} /><p class="tally" role="alert">${say(error.said)}</p>`;
  if (query?.shape !== shape.value) return html`<${Toolbar} />`;
  /** @type {PartOfSheet[]} */
  const parts = data.parts;
  const symbols = new Map(parts.flatMap(({ rows }) => rows.flat().map(({ of, tex }) => [addressKey(of), tex])));
  return html`<${Toolbar} />
    <div class="sheet">
      <section class="givens scrolls" tabindex="0" aria-label=${t("sheet.given")}>
        <${Givens} ...${data} lazy=${isLong(symbols)} />
        <p class="note conditions editing">${t(isGraph(network.value) ? "check.own_graph" : "check.own")}</p>
      </section>
      <div class="work">
        <${Tally} keys=${[...symbols.keys()]} />
        <div class="phases">
          <${PastedArrays} key=${openings.value} names=${[...new Set(parts.flatMap(({ phase, rows }) => (phase === "update" ? [] : rows.map(([{ array }]) => array))))]} />
          ${[...Map.groupBy(parts, ({ phase }) => phase)].map(
            ([phase, own]) => html`<section class="card" key=${phase} data-phase=${phase}>
              <header><h2>${t(`sheet.${phase}_phase`)}</h2>${phase === "update" && html`<${Rate} rate=${data.rate} />`}</header>
              ${own.map((part) => html`<${Part} part=${part} symbols=${symbols} />`)}
            </section>`,
          )}
          ${data.abridged.length > 0 && html`<p class="note">${data.abridged.map(say).join(" ")} ${t("check.more")}</p>`}
        </div>
        <${Help} symbols=${symbols} />
      </div>
    </div>`;
}
