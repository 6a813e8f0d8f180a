// The document's samples as a table: the training ones to edit, and the held-out ones to look at.

import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { catalog } from "../../boot.js";
import { Counter, Segmented } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { NumberGrid } from "../../controls/number-grid.js";
import { rowOf } from "../../model/addressed.js";
import { entryAt, unravel } from "../../model/arrays.js";
import { withCopiedSample, withoutSample, withTarget } from "../../model/edits.js";
import { inputShape, isStepped, lossLetter, scoresSteps, stepsOf, targetShape } from "../../model/network.js";
import { largest } from "../../model/numbers.js";
import { parseMatrix } from "../../model/paste.js";
import { rowCount, withBlock } from "../../model/sample-rows.js";
import { inputNames, outputNames } from "../../model/samples.js";
import { edit, network } from "../../state/document.js";
import { setSteps, withSteps } from "../../state/sequences.js";
import { sample, selection, showSample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { traceSample } from "../train/points.js";
import { Gallery } from "./gallery.js";
import { PlainTable } from "./plain-table.js";

const showsTest = signal(false);
const scroll = signal({ left: 0, top: 0 });

/** @param {{part?: "inputs" | "targets"}} props Where a sequence has one target, that has a grid of its own. */
function Grid({ part }) {
  const document = network.value;
  const [inputs, outputs] = [
    part === "targets" ? [] : inputNames(document),
    part === "inputs" ? [] : outputNames(document),
  ];
  const recurrent = isStepped(document);
  const names = [
    ...inputs,
    ...outputs.map((name) => `→ ${name}`),
    ...(document.targets && outputs.length ? [t("data.loss", { letter: lossLetter(document) })] : []),
  ];
  const most = useMemo(() => largest([document.inputs, document.targets]), [document.inputs, document.targets]);
  /** @param {number} row @param {number} column */
  function addressAt(row, column) {
    const index = part === "targets" ? [sample.value] : recurrent ? [sample.value, row] : [row];
    if (column < inputs.length) return { name: "inputs", index: [...index, ...unravel(column, inputShape(document))] };
    const unit = column - inputs.length;
    return unit < outputs.length
      ? { name: "targets", index: [...index, ...unravel(unit, targetShape(document))] }
      : { name: "losses", index };
  }
  /** @param {string} text @param {number} row @param {number} column */
  function onPaste(text, row, column) {
    const block = parseMatrix(text, inputs.length + outputs.length - column);
    edit(
      withBlock(
        document,
        block,
        { sample: sample.value, row, column },
        catalog.limits[recurrent ? "steps" : "samples"],
        withSteps,
      ),
    );
  }
  return html`<${NumberGrid} rows=${part === "targets" ? 1 : rowCount(document)} columns=${names.length} label=${t("data.samples")} addressAt=${addressAt} most=${most} scroll=${part === "targets" ? undefined : scroll}
    rowName=${(/** @type {number} */ row) => (part === "targets" ? "" : String(row + 1))} columnName=${(/** @type {number} */ column) => names[column]} onPaste=${part === "targets" ? undefined : onPaste} />`;
}

/** What can be done to the sample that the diagram shows, which is the one last selected in the table. */
function Tools() {
  const document = network.value;
  const [at, count, recurrent] = [sample.value, document.inputs.length, isStepped(document)];
  const step = (selection.value && rowOf(document, selection.value).step) ?? stepsOf(document) - 1;
  const row = scoresSteps(document) ? [at, step] : [at];
  const scored = !!entryAt(document.targets, row);
  function add() {
    edit(withCopiedSample(document, at));
    showSample(count);
    if (!recurrent)
      scroll.value = { left: 0, top: window.document.querySelector(".samples .sheet")?.clientHeight ?? 0 };
  }
  return html`<div class="row sample-tools">
    <span class="note">${t("data.sample")}</span>
    <${Counter} label=${t("data.sample")} value=${at + 1} max=${count} onChange=${(/** @type {number} */ number) => showSample(number - 1)} />
    <button type="button" class="button small" onClick=${() => traceSample(at)}>${t("data.trace")}</button>
    <span class="row editing">
      <button type="button" class="button small" disabled=${count >= catalog.limits.samples} onClick=${add}><${Icon} name="plus" />${t("data.add")}</button>
      <button type="button" class="button small" disabled=${count < 2} onClick=${() => edit(withoutSample(document, at))}><${Icon} name="trash" />${t("data.remove")}</button>
      <button type="button" class="button small" onClick=${() => edit(withTarget(document, row, !scored))}>
        ${t(`data.${scored ? "drop" : "give"}_target${row.length > 1 ? "_at" : ""}`, { step: step + 1 })}</button>
      ${
        recurrent &&
        html`<span class="note">${t("data.steps")}</span>
        <${Counter} label=${t("data.steps")} value=${stepsOf(document)} max=${catalog.limits.steps} onChange=${setSteps} />`
      }
    </span>
  </div>`;
}

function HeldOut() {
  const document = network.value;
  const [inputs, outputs, recurrent] = [inputNames(document), outputNames(document), isStepped(document)];
  const { test } = document;
  const steps = recurrent ? test.inputs[0].length : 1;
  const place = (/** @type {number} */ row) => (recurrent ? [Math.floor(row / steps), row % steps] : [row]);
  const rowAt = (/** @type {number} */ row) => [
    ...[entryAt(test.inputs, place(row))].flat(Infinity),
    ...(entryAt(test.targets, place(row).slice(0, scoresSteps(document) ? 2 : 1))?.flat(Infinity) ??
      outputs.map(() => null)),
  ];
  return html`<${PlainTable} label=${t("data.test_set")} heads=${[...inputs, ...outputs.map((name) => `→ ${name}`)]} count=${test.inputs.length * steps}
    rowAt=${rowAt} rowName=${(/** @type {number} */ row) =>
      place(row)
        .map((at) => at + 1)
        .join(" · ")}
    columnClass=${(/** @type {number} */ column) => (column < inputs.length ? "input" : "target")} />`;
}

export function Samples() {
  const { inputs, test, data } = network.value;
  const heldOut = test && showsTest.value;
  const parts = test && [
    { value: false, label: t("data.training_count", { count: inputs.length }) },
    { value: true, label: t("data.test_count", { count: test.inputs.length }) },
  ];
  const about = heldOut ? "data.about_test" : isStepped(network.value) ? "data.about_steps" : "data.about_rows";
  return html`<section class="card samples" aria-label=${t("data.samples")}>
    <header><h2>${t("data.samples")}</h2>
      ${parts && html`<${Segmented} label=${t("data.samples")} value=${!!heldOut} options=${parts} onChange=${(/** @type {boolean} */ next) => (showsTest.value = next)} />`}
    </header>
    ${heldOut ? html`<${HeldOut} />` : html`<${Tools} />${inputShape(network.value).length > 1 && html`<${Gallery} />`}${isStepped(network.value) === scoresSteps(network.value) ? html`<${Grid} />` : html`<${Grid} part="inputs" /><${Grid} part="targets" />`}`}
    <p class="note">${t(about, { number: sample.value + 1 })} ${data?.scaling?.length > 0 && t("data.standardised")}</p>
  </section>`;
}
