// Makes the shown sample's sequence: its length, its values and where its loss is.

import { signal } from "@preact/signals";
import { useId, useState } from "preact/hooks";
import { catalog } from "../../boot.js";
import { Counter, Segmented } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { withSteps } from "../../model/edits.js";
import { stringify } from "../../model/json.js";
import { stepsOf } from "../../model/network.js";
import { Unreadable } from "../../model/numerals.js";
import { parseMatrix } from "../../model/paste.js";
import { PATTERNS, scoredSteps, sequenceOf, withInputs, withLossAt, withTargets } from "../../model/through-time.js";
import { edit, network, startOf } from "../../state/document.js";
import { sample } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { Figure } from "./figure.js";

/** @import { Message, Network } from "../../model/types.js" */

/** Each press of a pattern's button draws other noise. */
const seed = signal(1);

/** @param {number[][]} rows */
const written = (rows) => (rows[0]?.length === 1 ? rows.join(", ") : rows.map((row) => row.join(", ")).join("\n"));

/** Throws `Unreadable`. @param {string} text */
function typedRows(text) {
  const pair = /^\s*([+−-]?\d+),(\d+)\s*$/.exec(text);
  if (pair) throw new Unreadable("time.sequence.comma", { first: pair[1], second: pair[2] });
  return parseMatrix(text);
}

/**
 * Numbers as text, taken over on Enter or on leaving the box.
 * @param {{label: string, rows: number[][], change: (network: Network, sample: number, typed: number[][]) => Network}} props
 */
function Values({ label, rows, change }) {
  const [draft, setDraft] = useState(/** @type {string | null} */ (null));
  const [problem, setProblem] = useState(/** @type {Message | null} */ (null));
  const id = useId();

  function commit() {
    try {
      if (draft !== null && draft !== written(rows)) edit(change(network.peek(), sample.peek(), typedRows(draft)));
      setDraft(null);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      setProblem(error.said);
    }
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Escape") {
      setDraft(null);
      setProblem(null);
    } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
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
  const own = stringify(document.inputs[shown]);
  const pattern = Object.keys(PATTERNS).find((name) => stringify(sequenceOf(document, name, seed.value)) === own);
  const scored = scoredSteps(document, shown);
  const where = scored.length === steps ? "every" : scored[0] === steps - 1 ? "last" : "";

  /** @param {Network} from @param {string} name */
  const patterned = (from, name) => withInputs(from, shown, sequenceOf(from, name, seed.peek()));
  /** A pattern is carried on over the new steps. @param {number} length @param {unknown} gesture */
  function resize(length, gesture) {
    const resized = withSteps(startOf(gesture), length);
    edit(pattern ? patterned(resized, pattern) : resized, gesture);
  }
  /** @param {string} name */
  function fill(name) {
    seed.value++;
    edit(patterned(document, name));
  }
  const choices = (/** @type {string[]} */ names) =>
    names.map((value) => ({ value, label: t(`time.sequence.${value}`) }));
  const title = document.inputs.length > 1 ? t("time.sequence.of", { number: shown + 1 }) : t("time.view.sequence");

  return html`<${Figure} name="sequence" title=${title}>
    <div class="sequence-form">
      <span class="label">${t("time.sequence.length")}</span>
      <div class="row">
        <${Counter} value=${steps} max=${catalog.limits.steps} label=${t("time.sequence.length")} onChange=${resize} />
        <${Segmented} value=${pattern} options=${choices(Object.keys(PATTERNS))} label=${t("time.sequence.pattern")} onChange=${fill} />
      </div>
      <${Values} key=${shown} label=${t("time.sequence.inputs")} rows=${document.inputs[shown]} change=${withInputs} />
      <span class="label">${t("time.sequence.loss")}</span>
      <div class="row">
        <${Segmented} value=${where} options=${choices(["every", "last"])} label=${t("time.sequence.loss")}
          onChange=${(/** @type {"every" | "last"} */ next) => edit(withLossAt(document, next))} />
      </div>
      <${Values} key=${-1 - shown} label=${t("time.sequence.targets")} rows=${scored.map((step) => document.targets?.[shown][step])} change=${withTargets} />
    </div>
  <//>`;
}
