// One part of the worksheet: its boxes, and what is said about the answers in them.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useOnceSeen } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { addressKey, fromKey } from "../../model/address.js";
import { rowOf } from "../../model/addressed.js";
import { samplesOf } from "../../model/network.js";
import { format } from "../../model/numbers.js";
import { network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { digits } from "../../state/preferences.js";
import { select, selection } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import {
  askForHelp,
  checked,
  finishAnswer,
  HELP,
  isInRightArray,
  marks,
  pasteArray,
  sheet,
  typeAnswer,
} from "../../state/worksheet.js";

/** @import { Address, Message } from "../../model/types.js" */
/** @import { Mark } from "../../state/worksheet.js" */

/** @typedef {{of: Address, tex: string, array: string}} Entry */
/** @typedef {{phase: string, place: Message | null, rows: Entry[][]}} PartOfSheet */

/** The key of the box that the student is at. @type {import("@preact/signals").Signal<string | null>} */
export const chosenBox = signal(null);

export const SIGNS = {
  right: "✓",
  wrong: "✕",
  follows: "↳",
  rounding: "≈",
  more_digits: "…",
  unreadable: "?",
  blank: "",
};

const IN_ARRAY = /** @type {Mark} */ ({ verdict: "right", message: { key: "check.arrays.right" } });

/** @param {Address} address */
export const toneOf = ({ grad, updated }) => (updated ? "update" : grad ? "grad" : "value");

/** An update is small beside its weight, and takes more digits to show. @param {number | undefined} value @param {Address} address */
export const showAnswer = (value, address) => format(value, Math.max(digits.value, address.updated ? 6 : 4));

/** @param {string} key */
export function goToBox(key) {
  const input = /** @type {HTMLElement | null} */ (document.querySelector(`.box[data-key="${key}"] input`));
  input?.focus();
  input?.scrollIntoView({ block: "center" });
}

/** The explanation of another number gives way to the diagram. @param {string} key */
function choose(key) {
  const selected = selection.peek();
  if (key !== chosenBox.peek() && selected && addressKey(selected) !== key) select(null);
  chosenBox.value = key;
}

/** Several numbers at once: in brackets, or in rows or cells. */
const ARRAY = /\[.*\d|\d.*[\t\n].*\d|\.\d+(?:e[-+]?\d+)?[,; ]+[-−]?\d*\.\d/s;

/** What is pasted into a box may be all of the array that the box is in, or one sample's row of it. @param {ClipboardEvent} event @param {Entry} entry */
function onPaste(event, { of, array }) {
  const text = event.clipboardData?.getData("text/plain").trim() ?? "";
  if (!ARRAY.test(text.slice(0, 2000))) return;
  event.preventDefault();
  const { sample, step } = rowOf(network.peek(), of);
  const index =
    step !== undefined ? [sample, step] : sample !== undefined && samplesOf(network.peek()) > 1 ? [sample] : [];
  // What names itself, as `dW = […]` does, needs no name.
  pasteArray(/^(?!ans =)[^\s[(]+\s*[=:]/.test(text) ? "" : array + (index.length ? `[${index.join(", ")}]` : ""), text);
  requestAnimationFrame(() => document.querySelector(".arrays")?.scrollIntoView({ block: "start" }));
}

/** @param {string} key */
function hintAt(key) {
  chosenBox.value = key;
  if (!sheet.peek().help[key]) askForHelp([key], HELP.hint);
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  const input = /** @type {HTMLInputElement} */ (event.target);
  const inputs = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(".box input")]);
  finishAnswer();
  inputs[inputs.indexOf(input) + (event.shiftKey ? -1 : 1)]?.focus();
}

/** @param {Entry & {typeset: boolean}} entry */
function Box(entry) {
  const { of, tex, typeset } = entry;
  const key = addressKey(of);
  const found = marks.value.get(key);
  const text = sheet.value.typed[key] ?? "";
  const mark = !text && isInRightArray(key) ? IN_ARRAY : found?.verdict === "blank" ? undefined : found;
  const ref = useRef(/** @type {HTMLInputElement | null} */ (null));
  // The sheet holds the text without the spaces around it, which must stay while it is being typed.
  useLayoutEffect(() => {
    if (ref.current && ref.current.value.trim() !== text) ref.current.value = text;
  }, [text]);
  // A box that goes while it has the focus is not blurred.
  useLayoutEffect(() => () => void (document.activeElement === ref.current && finishAnswer()), []);
  const revealed = sheet.value.help[key] >= HELP.revealed;
  return html`<label class="box" data-key=${key} data-verdict=${mark?.verdict} data-first=${mark?.first || undefined}
      data-chosen=${chosenBox.value === key || undefined} data-revealed=${revealed || undefined} title=${mark && say(mark.message)}>
    <${Tex} class=${toneOf(of)} tex=${typeset ? `\\displaystyle ${tex}` : ""} />
    <span class="field">
      <input ref=${ref} maxlength="100" autocomplete="off" autocapitalize="off" spellcheck=${false} enterkeyhint="next"
        placeholder=${revealed ? showAnswer(found?.expected, of) : ""} aria-label=${nameOf(of)} aria-invalid=${mark?.verdict === "wrong"} onKeyDown=${onKeyDown}
        onPaste=${(/** @type {ClipboardEvent} */ event) => onPaste(event, entry)} onFocus=${() => choose(key)} onInput=${() => typeAnswer(key, ref.current?.value ?? "")} onBlur=${finishAnswer} />
      ${mark && html`<span class="sign" role="img" aria-label=${say(mark.message)}>${SIGNS[mark.verdict]}</span>`}
    </span>
  </label>`;
}

/** Beside a certain slip, the others that fit the one number are left out. @param {{slips: Mark["slips"]}} props */
export function Slips({ slips }) {
  return slips.slice(0, slips[0].certain ? 1 : 3).map(({ certain, message }, at) => {
    const label = certain ? "check.certain" : at ? "check.or" : "check.possible";
    return html`<span class="slip" data-certain=${certain}><b>${t(label)}</b> ${say(certain ? message : message.args?.slip)} </span>`;
  });
}

/** @param {{mark: Mark, symbols: Map<string, string>, updated: boolean}} props */
function Verdict({ mark, symbols, updated }) {
  const { verdict, slips, source, first } = mark;
  if (verdict === "follows" && source) {
    const of = /** @type {Address} */ (fromKey(source));
    return html`${say(mark.message)} ${t("check.follows")}${" "}
      <button type="button" class="source" aria-label=${nameOf(of)} onClick=${() => goToBox(source)}><${Tex} tex=${symbols.get(source) ?? ""} /></button>`;
  }
  if (verdict !== "wrong") return say(mark.message);
  const unexplained = !checked.value.data?.complete
    ? "check.incomplete"
    : updated
      ? "check.other_rate"
      : "check.no_slip";
  return html`${first && html`<strong class="first">${t("check.first_wrong")}</strong>`}
    ${mark.message.key === "verdict.several" && say(mark.message)} ${slips.length ? html`<${Slips} slips=${slips} />` : t(unexplained)}`;
}

/** Answers with the same thing to say share one line. @param {{part: PartOfSheet, symbols: Map<string, string>}} props */
function Remarks({ part, symbols }) {
  const marked = part.rows.flat().flatMap((entry) => {
    const mark = marks.value.get(addressKey(entry.of));
    return mark && !["right", "blank"].includes(mark.verdict) ? [{ ...entry, mark }] : [];
  });
  const alike = Map.groupBy(marked, ({ mark }) =>
    JSON.stringify([mark.message, mark.source ?? mark.slips.map((slip) => slip.message), mark.first]),
  );
  return [...alike.values()].map(
    (group) => html`<p class="said" data-verdict=${group[0].mark.verdict}>
      <${Tex} tex=${
        group
          .slice(0, 3)
          .map(({ tex }) => tex)
          .join(",\\ ") + (group.length > 3 ? ",\\ldots" : "")
      } />
      <span><${Verdict} mark=${group[0].mark} symbols=${symbols} updated=${!!group[0].of.updated} /></span>
      ${group[0].mark.verdict === "wrong" && html`<button type="button" class="button small" onClick=${() => hintAt(addressKey(group[0].of))}>${t("check.hint")}</button>`}
    </p>`,
  );
}

/**
 * Single numbers that follow each other share a line, and each row of a wide matrix starts its own.
 * Pairs stand side by side as columns, except among a graph's scalars, where that would hide the order.
 * @param {Entry[][]} rows
 */
export function linesOf(rows) {
  const mixed = rows.some(([{ of }]) => of.layer !== undefined && !of.index.length);
  /** @type {Entry[][]} */
  const lines = [];
  for (const [at, row] of rows.entries()) {
    const byRow = [...Map.groupBy(row, ({ of }) => `${of.layer}:${of.name}:${of.index.slice(0, -1)}`).values()];
    if (row.length === 1 && rows[at - 1]?.length === 1) lines[lines.length - 1].push(...row);
    else lines.push(...(byRow.every((own) => own.length > (mixed ? 1 : 2)) ? byRow : [[...row]]));
  }
  return lines.map((row) => ({ row, long: mixed || row.length > 2 }));
}

/** A sheet of many boxes is typeset as it is scrolled to. @param {Map<string, string>} symbols */
export const isLong = (symbols) => symbols.size > 80;

/** @param {{part: PartOfSheet, symbols: Map<string, string>}} props */
export function Part({ part, symbols }) {
  const lines = linesOf(part.rows);
  const { ref, seen, style } = useOnceSeen(isLong(symbols), 2.4 * lines.length);
  return html`<div class="part" ref=${ref} style=${style}>
    ${part.place && html`<h3 class="label">${say(part.place)}</h3>`}
    ${lines.map(({ row, long }) => html`<div class="boxes ${long ? "long" : ""}">${row.map((entry) => html`<${Box} key=${addressKey(entry.of)} ...${entry} typeset=${seen} />`)}</div>`)}
    <${Remarks} part=${part} symbols=${symbols} />
  </div>`;
}
