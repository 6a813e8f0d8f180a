// The panel under the unrolled diagram.

import { Segmented, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { network } from "../../state/document.js";
import { enlarged, entry, firstEntry, showEntry, TIME_VIEWS, timeView, wholeBatch } from "../../state/through-time.js";
import { concealed, sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { Comparison } from "./comparison.js";
import { Flow } from "./flow.js";
import { Jacobians } from "./jacobians.js";
import { Sequence } from "./sequence.js";
import { Strips } from "./strips.js";
import { Triangle } from "./triangle.js";

/** Each view pairs what can be changed with what that changes. @type {Record<string, (() => any)[]>} */
const FIGURES = {
  terms: [Triangle, Flow],
  jacobians: [Jacobians, Flow],
  truncation: [Triangle, Comparison],
  states: [Strips],
  sequence: [Sequence, Flow],
};

/** @template T @param {import("@preact/signals").Signal<T>} state */
const setting = (state) => (/** @type {T} */ value) => {
  state.value = value;
};

export function ThroughTime() {
  const { layers, inputs } = network.value;
  const views = TIME_VIEWS.map((value) => ({ value, label: t(`time.view.${value}`) }));
  const ofLayers = layers.map(({ type }, value) => ({
    value,
    label: `${t("place.layer", { layer: value + 1 })} · ${t(`type.${type}`)}`,
  }));
  const ofSamples = [
    { value: true, label: t("time.batch") },
    { value: false, label: t("time.sample", { number: sample.value + 1 }) },
  ];
  const resize = t("time.enlarge");
  return html`<section class="through-time ${enlarged.value ? "enlarged" : ""}" aria-label=${t("time.title")}>
    <header>
      <${Segmented} class="time-views" value=${timeView.value} options=${views} label=${t("time.title")} onChange=${setting(timeView)} />
      <span class="time-controls">
        ${
          layers.length > 1 &&
          html`<${Select} value=${entry.value.layer} options=${ofLayers} label=${t("time.layer")}
            onChange=${(/** @type {number} */ layer) => showEntry(firstEntry(layer))} />`
        }
        ${inputs.length > 1 && timeView.value !== "states" && html`<${Segmented} value=${wholeBatch.value} options=${ofSamples} label=${t("time.samples")} onChange=${setting(wholeBatch)} />`}
        <button type="button" class="button small square quiet resize" aria-pressed=${enlarged.value} aria-label=${resize} title=${resize}
          onClick=${() => setting(enlarged)(!enlarged.value)}><${Icon} name="fit" /></button>
      </span>
    </header>
    <div class="time-figures">
      ${concealed.value ? html`<p class="time-empty note">${t("time.concealed")}</p>` : FIGURES[timeView.value].map((Shown) => html`<${Shown} key=${Shown.name} />`)}
    </div>
  </section>`;
}
