// Makes the shown sample's sequence: its length, its values and where its loss is.

import { useId, useLayoutEffect, useState } from "preact/hooks";
import { catalog } from "../../boot.js";
import { Counter, Segmented } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { stepsOf } from "../../model/network.js";
import { Unreadable } from "../../model/numerals.js";
import { parseMatrix } from "../../model/paste.js";
import { inOneTable } from "../../model/sample-rows.js";
import { PATTERNS, patternOf, withTargets } from "../../model/sequences.js";
import { edit, network, openings } from "../../state/document.js";
import { fillInputs, sequences, setInputs, setLossAt, setSteps } from "../../state/sequences.js";
import { sample } from "../../state/view.js";
import { hasWords, say, t } from "../../state/words.js";
import { Figure } from "./figure.js";

/** @import { Message } from "../../model/types.js" */

/** @param {number[][]} rows */
const written = (rows) => (rows[0]?.length === 1 ? rows.join(", ") : rows.map((row) => row.join(", ")).join("\n"));

/** Throws `Unreadable`. @param {string} text */
function typedRows(text) {
  const pair = /^\s*([+−-]?\d+),(\d+)\s*$/.exec(text);
  if (pair) throw new Unreadable("time.sequence.comma", { first: pair[1], second: pair[2] });
  return parseMatrix(text);
}

/** The reader of pasted blocks speaks of pasting, which is not what happened here. @param {Message} said */
function aboutTyping(said) {
  const key = said.key.replace(/^paste\./, "sequence.");
  return hasWords(key) ? { ...said, key } : said;
}

/**
 * Numbers as text, taken over on Enter or on leaving the box. A draft lasts as long as the numbers that it started from.
 * @param {{label: string, rows: number[][], change: (typed: number[][]) => void}} props
 */
function Values({ label, rows, change }) {
  const [draft, setDraft] = useState(/** @type {string | null} */ (null));
  const [problem, setProblem] = useState(/** @type {Message | null} */ (null));
  const id = useId();
  function drop() {
    setDraft(null);
    setProblem(null);
  }
  useLayoutEffect(drop, [openings.value, sample.value, written(rows)]);

  function commit() {
    try {
      if (draft !== null && draft !== written(rows)) change(typedRows(draft));
      setDraft(null);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      setProblem(aboutTyping(error.said));
    }
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Escape") drop();
    else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      commit();
    }
  }
  /** @param {Event} event */
  function onInput(event) {
    setDraft(/** @type {HTMLTextAreaElement} */ (event.target).value);
    setProblem(null);
  }
  return html`<label class="label" for=${id}>${label}</label>
    <div class="values">
      <textarea id=${id} class="text" rows="2" spellcheck=${false} value=${draft ?? written(rows)} title=${t("time.sequence.hint")}
        aria-invalid=${!!problem} onInput=${onInput} onKeyDown=${onKeyDown} onBlur=${commit}></textarea>
      ${problem && html`<p class="refusal" role="alert">${say(problem)}</p>`}
    </div>`;
}

export function Sequence() {
  const [document, shown] = [network.value, sample.value];
  const steps = stepsOf(document);
  const { training } = sequences.value;
  const own = training[shown];
  const pattern = patternOf({ ...own, inputs: document.inputs[shown] })?.name;
  const targets = inOneTable(document) && (document.targets?.[shown].filter(Boolean) ?? []);
  const where = own.last ? "last" : targets?.length === steps ? "every" : "";
  const cut = training.some(({ inputs }) => inputs.length > steps);
  const choices = (/** @type {string[]} */ names) =>
    names.map((value) => ({ value, label: t(`time.sequence.${value}`) }));
  const title = document.inputs.length > 1 ? t("time.sequence.of", { number: shown + 1 }) : t("time.view.sequence");

  return html`<${Figure} name="sequence" title=${title}>
    <div class="sequence-form">
      <span class="label">${t("time.sequence.length")}</span>
      <div class="row">
        <${Counter} value=${steps} max=${catalog.limits.steps} label=${t("time.sequence.length")} onChange=${setSteps} />
        <${Segmented} value=${pattern} options=${choices(Object.keys(PATTERNS))} label=${t("time.sequence.pattern")}
          onChange=${(/** @type {string} */ name) => fillInputs(shown, name)} />
        ${cut && training.length > 1 && html`<span class="note" role="status">${t("sequence.cut", { steps })}</span>`}
      </div>
      <${Values} label=${t("time.sequence.inputs")} rows=${document.inputs[shown]} change=${(/** @type {number[][]} */ typed) => setInputs(shown, typed)} />
      ${
        targets &&
        html`<span class="label">${t("time.sequence.loss")}</span>
        <div class="row">
          <${Segmented} value=${where} options=${choices(["every", "last"])} label=${t("time.sequence.loss")} onChange=${setLossAt} />
        </div>
        <${Values} label=${t("time.sequence.targets")} rows=${targets}
          change=${(/** @type {number[][]} */ typed) => edit(withTargets(network.peek(), shown, typed))} />`
      }
    </div>
  <//>`;
}
