// The Train tab: the data, the network and what it has learned, above the run's history.

import { useEffect, useLayoutEffect } from "preact/hooks";
import { useLive, useSize } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { giveUpstream } from "../../editor/givens.js";
import { withTarget } from "../../model/edits.js";
import { hasLoss, scoresSteps } from "../../model/network.js";
import { isGraph } from "../../model/structure.js";
import { edit, network } from "../../state/document.js";
import { reportOptions, running, seen, TRAIN_PATH, toggleTraining } from "../../state/training.js";
import { concealed, selection, tab } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { SetPicker, SetSettings } from "../data/set-picker.js";
import { Confusion, Curve, Predictions } from "./fits.js";
import { History } from "./history.js";
import { Landscape } from "./landscape.js";
import { NetworkCard } from "./network-card.js";
import { hasShownTraining, RunBar, Scores } from "./run-bar.js";
import { SequencePager, Sequences, Writing } from "./sequences.js";
import { Surface } from "./surface.js";
import { Trouble } from "./trouble.js";

/** @type {Record<string, (props: import("./fits.js").Props) => any>} */
const PICTURES = {
  surface: Surface,
  curve: Curve,
  sequences: Sequences,
  confusion: Confusion,
  predictions: Predictions,
};

function forget() {
  seen.value = null;
}

/** Keeps `seen` in step with the document while no run does. */
function Measuring() {
  const { data, query, error } = useLive(() =>
    running.value || !hasLoss(network.value)
      ? null
      : { path: TRAIN_PATH, body: { network: network.value, steps: 0, report: reportOptions(network.value) } },
  );
  useLayoutEffect(() => {
    if (query) seen.value = { network: query.body.network, report: data.report };
    // While the server is away, the last pictures of these data stay, greyed.
    else if (error && !(error.passing && seen.peek()?.network.inputs === network.peek().inputs)) seen.value = null;
  }, [data, error]);
  useLayoutEffect(() => forget, []);
  return error ? html`<p class="train-alert" role="alert">${say(error.said)}</p>` : null;
}

function PictureCard() {
  const { ref, width, height } = useSize();
  const kind = seen.value?.report.picture?.kind;
  const title = kind
    ? t(`train.picture.${kind === "surface" && !seen.value?.report.classifies ? "output" : kind}`)
    : "";
  return html`<section class="card picture-card ${kind ?? ""}" aria-label=${title}>
    <header><h2>${title}</h2>${kind === "sequences" ? html`<${SequencePager} />` : kind && html`<span class="note">${t(kind === "confusion" ? "train.click_cell" : "train.click_point")}</span>`}</header>
    <${Scores} />
    <div class="plot computed" ref=${ref} role="figure" data-figure=${kind ?? "picture"} aria-label=${title}>
      ${kind && width > 0 && html`<${PICTURES[kind]} ...${seen.value} width=${width} height=${height} />`}
    </div>
    <${Writing} />
  </section>`;
}

const DataCard = () => html`<section class="card data-card" aria-label=${t("tab.data")}>
  <header><h2>${t("tab.data")}</h2>
    <button type="button" class="button quiet small editing" onClick=${() => (tab.value = "data")}>${t("train.own_data")}</button>
  </header>
  <${SetPicker} /><${SetSettings} />
</section>`;

/** Here the space bar runs and pauses training instead of the playback. @param {KeyboardEvent} event */
function onSpace(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (
    event.key !== " " ||
    target.matches("input, select, textarea, :is(button, a, summary):focus-visible") ||
    !hasLoss(network.peek())
  )
    return;
  event.preventDefault();
  target.blur();
  toggleTraining();
}

export function TrainTab() {
  useEffect(() => {
    hasShownTraining.value = true;
    addEventListener("keydown", onSpace, true);
    return () => removeEventListener("keydown", onSpace, true);
  }, []);
  const { targets, inputs } = network.value;
  if (concealed.value) return html`<p class="train-empty note">${t("train.concealed")}</p>`;
  const graph = isGraph(network.value);
  if (graph && !hasLoss(network.value)) {
    return html`<div class="train-empty"><p>${t("editor.no_upstream")}</p>
      <button type="button" class="button primary" onClick=${giveUpstream}>${t("editor.give_upstream")}</button></div>`;
  }
  if (!graph && !targets) {
    const row = scoresSteps(network.value) ? [0, inputs[0].length - 1] : [0];
    return html`<div class="train-empty"><p>${t("train.no_targets")}</p>
      <button type="button" class="button primary" onClick=${() => edit(withTarget(network.value, row, true))}>${t("train.add_target")}</button>
      <${SetPicker} /></div>`;
  }
  return html`<div class="training ${selection.value ? "" : "spacious"} ${running.value ? "going" : ""}">
    <${RunBar} /><${Measuring} /><${Trouble} />
    ${graph ? html`<div class="train-main of-graph"><${Landscape}><h2>${t("landscape.title")}</h2><${Scores} /><//></div>` : html`<div class="train-main"><${DataCard} /><${NetworkCard} /><${PictureCard} /></div>`}
    <${History} />
  </div>`;
}
