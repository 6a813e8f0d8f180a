// Run, pause, step and reset, with how far training has got and how well it does.

import { signal } from "@preact/signals";
import { Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { here, run } from "../../state/runs.js";
import { pace, pause, position, reset, running, seen, toggleTraining, train, trouble } from "../../state/training.js";
import { embedded, tab } from "../../state/view.js";
import { language, show, t } from "../../state/words.js";
import { graph, Settings } from "./settings.js";

/** Sums of fractions of an epoch fall just short of whole ones. @param {number} count */
const whole = (count) => Math.floor(count + 1e-6).toLocaleString(language.value);

/** Rounded down, so that 100% means every sample. @param {number} share */
const percent = (share) => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

function Position() {
  const { step, epoch } = position.value ?? { step: 0, epoch: 0 };
  return html`<dl class="figures position">
    ${!graph.value && html`<div><dt>${t("train.epoch")}</dt><dd data-figure-of="epoch">${whole(epoch)}</dd></div>`}
    <div><dt>${t("train.updates")}</dt><dd data-figure-of="step">${whole(step)}</dd></div>
  </dl>`;
}

export function Scores() {
  const report = seen.value?.report;
  const keys = /** @type {const} */ (["train_loss", "test_loss", "train_accuracy", "test_accuracy"]);
  return html`<dl class="figures scores computed">
    ${keys.map((key) => {
      const value = report?.[key];
      return (
        typeof value === "number" &&
        html`<div><dt>${t(graph.value ? "train.loss" : `train.${key}`)}</dt><dd class=${key.startsWith("train") ? "value" : ""} data-figure-of=${key}>${key.endsWith("loss") ? show(value) : percent(value)}</dd></div>`
      );
    })}
  </dl>`;
}

function Buttons() {
  const going = running.value;
  const start = run.value?.moments[0];
  const label = t(going ? "train.pause" : "train.run");
  return html`<div class="run-buttons">
    <button type="button" class="button quiet square" aria-label=${t("train.reset")} title=${t("train.reset.about")}
      disabled=${!going && (!start?.layers || here.value?.step === 0)} onClick=${reset}><${Icon} name="reset" /></button>
    <button type="button" class="run" aria-label=${label} title=${label} onClick=${toggleTraining}><${Icon} name=${going ? "pause" : "play"} /></button>
    <button type="button" class="button" title=${t("train.step.about")} onClick=${() => train("step")}>${t("train.step")}</button>
    ${!graph.value && html`<button type="button" class="button" title=${t("train.one_epoch.about")} onClick=${() => train("epoch")}>${t("train.one_epoch")}</button>`}
  </div>`;
}

export function RunBar() {
  const paces = ["slow", "gradual", "full"].map((value) => ({ value, label: t(`train.pace.${value}`) }));
  return html`<div class="run-bar">
    <${Buttons} />
    <${Position} />
    <${Settings} />
    <div class="field"><span class="label">${t("train.pace")}</span>
      <${Select} label=${t("train.pace")} value=${pace.value} options=${paces} onChange=${(/** @type {any} */ next) => (pace.value = next)} />
    </div>
  </div>`;
}

export const hasShownTraining = signal(false);

/** An embedded page has no tabs, so after a click on a sample this is the way back. */
export function BackToTraining() {
  if (!embedded.value || tab.value === "train" || !(hasShownTraining.value || run.value)) return null;
  return html`<button type="button" class="button small primary" aria-label=${t("train.back_to_tab")} title=${t("train.back_to_tab")}
    onClick=${() => (tab.value = "train")}>← ${t("tab.train")}</button>`;
}

/** Shows on the other tabs that training goes on, and pauses it. */
export function TrainingBadge() {
  if (!running.value || tab.value === "train") return null;
  const state = trouble.value?.risen ? "blown" : trouble.value ? "stalled" : "going";
  return html`<button type="button" class="button primary training-badge ${state}" title=${t("train.pause")} onClick=${pause}>
    <${Icon} name="pause" />${t(`train.${state}`, { epoch: whole(position.value?.epoch ?? 0) })}
  </button>`;
}
