// Equations as text, beside the graph that they make.

import { computed, useComputed } from "@preact/signals";
import * as d3 from "d3";
import { useMemo, useState } from "preact/hooks";
import { Counter, Menu } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { GraphView } from "../graph/graph-view.js";
import { rowOf } from "../model/addressed.js";
import { withLastLine } from "../model/as-equations.js";
import { cellAt, hasLoss, isStepped, samplesOf, stepsOf } from "../model/network.js";
import { isGraph } from "../model/structure.js";
import { online, slow } from "../state/api.js";
import { inTurn } from "../state/data-sets.js";
import { network } from "../state/document.js";
import { accept, discardDraft, draft, editedPlace, problem, text, type } from "../state/editing.js";
import { seek, spokenBeat } from "../state/playback.js";
import { settled } from "../state/reshaping.js";
import { presenting, sample, select, selection, showSample } from "../state/view.js";
import { say, t } from "../state/words.js";
import { Givens } from "./givens.js";
import { box, functions, mistake, TextBox } from "./text-box.js";

/** @import { Place } from "../state/editing.js" */
/** @import { Network } from "../model/types.js" */

/** A longer line than this is better read across the top. */
const LONGEST_BESIDE = 36;
/** More lines than this would leave the graph too little height there. */
const MOST_ON_TOP = 4;

/** @param {{kind: string}} props */
const Names = ({ kind }) =>
  html`<div class="names">${functions.value
    .filter((known) => known.kind === kind)
    .map(
      ({ name, usage }) =>
        html`<button type="button" class="item" title=${usage} onClick=${() => requestAnimationFrame(() => box.peek()?.call(name))}>${name}</button>`,
    )}</div>`;

const Functions = () => html`<p class="note">${t("editor.operators")} <code>+ - * / ^ @ .T a[i]</code></p>
  ${["activation", "entry", "axes"].map((kind) => html`<h2>${t(`editor.kind.${kind}`)}</h2><${Names} kind=${kind} />`)}
  <details><summary class="note">${t("editor.kind.other")}</summary><${Names} kind="other" /></details>`;

/** @param {() => Network} fitted */
const fit = (fitted) =>
  inTurn(async () => {
    const [now, next] = [network.peek(), await settled(fitted())];
    if (network.peek() === now) accept(next);
  });

/** What is wrong with the text, or else how it is read. @param {{place: Place}} props */
function Status({ place }) {
  const { said, fitted } = problem.value ?? {};
  const graph = isGraph(network.value);
  if (said) {
    return html`<p class="mistake" onClick=${() => mistake.peek() && box.peek()?.focus(mistake.peek()?.to)}>${say(said)}</p>
      <div class="row tight">
        ${fitted && html`<button type="button" class="button small primary" onClick=${() => fit(fitted)}>${t("editor.fit_network")}</button>`}
        ${
          said.key === "error.loss_after_logits" &&
          html`<button type="button" class="button small primary" onClick=${() => type(withLastLine(text.peek(), said.args?.needs))}>${t("editor.add_function", said.args)}</button>`
        }
        <button type="button" class="button small quiet" onClick=${discardDraft}>${t("editor.discard")}</button>
      </div>`;
  }
  return html`<p class="note editing">${t(`editor.hint.${graph ? "graph" : place === "loss" ? "loss" : "layer"}`)}</p>`;
}

/** @param {{place: Place, step: number, onStep: (step: number) => void}} props */
function Bar({ place, step, onStep }) {
  const document = network.value;
  return html`<div class="editor-bar">
    <button type="button" class="button small" onClick=${() => (editedPlace.value = null)}><${Icon} name="left" />${t("editor.back")}</button>
    <h2>${place === "loss" ? t("editor.of_loss") : t("editor.of_layer", { number: place + 1 })}</h2>
    ${
      samplesOf(document) > 1 &&
      html`<span class="row tight"><span class="label">${t("sample.one")}</span>
      <${Counter} label=${t("sample.shown")} value=${sample.value + 1} max=${samplesOf(document)} onChange=${(/** @type {number} */ next) => showSample(next - 1)} /></span>`
    }
    ${
      isStepped(document) &&
      html`<span class="row tight"><span class="label">${t("editor.step")}</span>
      <${Counter} label=${t("editor.step")} value=${step + 1} max=${stepsOf(document)} onChange=${(/** @type {number} */ next) => onStep(next - 1)} /></span>`
    }
  </div>`;
}

/** The step that playback or the selection is at. */
const attendedStep = computed(
  () => spokenBeat.value?.t ?? (selection.value && rowOf(network.value, selection.value).step),
);

/** @param {string} typed */
const longestLine = (typed) => d3.max(typed.split("\n"), (line) => line.length) ?? 0;

/** The box widens in strides, so that typing seldom moves the graph. A presenter's graph needs all the room. */
const lettersWide = () =>
  presenting.value ? longestLine(text.value) + 1 : Math.ceil(longestLine(text.value) / 10) * 10;

const linesOfText = () => text.peek().trim().split("\n").length;

/** @param {Place} place */
const hasMatrices = (place) =>
  [...(cellAt(network.peek(), place)?.nodes?.values() ?? [])].some(({ shape }) => shape.length > 1);

/** Arrays and long lines need the width. But a presenter's large type would take the arrays' height. @param {Place} place */
const suitsTop = (place) =>
  longestLine(text.peek()) > LONGEST_BESIDE || (hasMatrices(place) && !(presenting.peek() && linesOfText() > 2));

/** @param {{place: Place}} props */
export function Editor({ place }) {
  // By itself the text moves once at most, to the top, so that it does not jump to and fro while the reader types.
  const suited = useMemo(() => suitsTop(place), [presenting.value]);
  const [widened, setWidened] = useState(false);
  const [asked, setOnTop] = useState(/** @type {boolean | undefined} */ (undefined));
  const onTop = asked ?? (suited || widened);
  const widen = () =>
    !onTop && linesOfText() <= MOST_ON_TOP && !(presenting.peek() && hasMatrices(place)) && setWidened(true);
  const [chosenStep, setStep] = useState(0);
  const graph = useComputed(() => isGraph(network.value)).value;
  const step = Math.min(attendedStep.value ?? chosenStep, useComputed(() => stepsOf(network.value)).value - 1);
  /** The selection moves to the same number at that step. @param {number} next */
  function showStep(next) {
    const address = selection.peek();
    seek(null);
    setStep(next);
    if (address && rowOf(network.peek(), address).step !== undefined)
      select({ ...address, index: address.index.with(1, next) });
  }
  const dimmed = useComputed(() => !!problem.value || (!!draft.value && (slow.value || !online.value))).value;
  const letters = useComputed(lettersWide).value;
  const drawn = useComputed(() => place !== "loss" || hasLoss(network.value)).value;
  const move = t(onTop ? "editor.beside" : "editor.on_top");
  return html`${!graph && html`<${Bar} place=${place} step=${step} onStep=${showStep} />`}
    <div class="equations ${onTop ? "on-top" : ""}">
      <section class="editor" aria-label=${t("editor.label")} style=${{ "--letters": letters }}>
        <${TextBox} />
        <div class="editor-foot">
          <div class="status" role="status"><${Status} place=${place} /></div>
          <div class="row tight editing">
            <${Menu} class="small" panelClass="functions-menu" button=${html`${t("editor.functions")}<${Icon} name="down" />`}><${Functions} /><//>
            ${
              place !== "loss" &&
              html`<${Menu} class="small" panelClass="givens-menu" button=${html`${t(graph ? "typed.inputs" : "editor.parameters")}<${Icon} name="down" />`}><${Givens} layer=${place} /><//>`
            }
            <button type="button" class="button small quiet square move" aria-label=${move} title=${move} onClick=${() => setOnTop(!onTop)}><${Icon} name=${onTop ? "left" : "up"} /></button>
          </div>
        </div>
      </section>
      <div class="drawing">
        ${drawn ? html`<${GraphView} layer=${place} sample=${sample.value} step=${step} dimmed=${dimmed} onTooWide=${widen} />` : html`<p class="note">${t("error.no_targets")}</p>`}
      </div>
    </div>`;
}
