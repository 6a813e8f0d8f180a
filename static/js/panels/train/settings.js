// The optimizer and the other settings of a run, which live in the document's `training`.

import { computed } from "@preact/signals";
import { Menu, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { NumberField } from "../../controls/number-field.js";
import { isRecurrent, samplesOf } from "../../model/network.js";
import { LEFT_OUT, OPTIMIZERS, optimizerIn } from "../../model/optimizers.js";
import { isGraph } from "../../model/structure.js";
import { edit, network } from "../../state/document.js";
import { setTraining } from "../../state/training.js";
import { t } from "../../state/words.js";
import { TruncationControl } from "../time/truncation-control.js";

const RATES = [0.00001, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10];
const BATCHES = [1, 2, 5, 10, 20, 32, 64, 128, 256];
const BELOW_ONE = 0.999999;

const training = computed(() => network.value.training);

/** A tenth of the number's size, so that dragging it is as fine for 0.001 as for 1. @param {number | undefined} value */
const stepFor = (value, otherwise = 0.001) => (value ? 10 ** Math.floor(Math.log10(value)) : otherwise);

/** @param {{label: string, about?: string, children: any}} props */
const Setting = ({ label, about, children }) =>
  html`<div class="setting" title=${about}><span>${label}</span>${children}</div>`;

/** @param {{optimizer: any}} props */
function OptimizerSettings({ optimizer }) {
  const { name, momentum, alpha = LEFT_OUT.alpha, betas = LEFT_OUT.betas } = optimizer;
  /** @param {string} label @param {number} value @param {(value: number) => object} change */
  const decay = (label, value, change) => html`<${Setting} label=${label}>
    <${NumberField} label=${label} value=${value} min=${0} max=${BELOW_ONE} step=${0.01}
      onChange=${(/** @type {number} */ next, /** @type {unknown} */ drag) => setTraining({ optimizer: { ...optimizer, ...change(next) } }, drag)} />
  <//>`;
  if (name === "rmsprop") return decay(t("train.alpha"), alpha, (next) => ({ alpha: next }));
  if (!name?.startsWith("adam")) return decay(t("train.momentum"), momentum ?? 0, (next) => ({ momentum: next }));
  return [0, 1].map((at) => decay(t(`train.beta${at + 1}`), betas[at], (next) => ({ betas: betas.with(at, next) })));
}

/** @param {any} optimizer @returns {number} */
const decayOf = ({ name, weight_decay: decay }) => decay ?? (name === "adamw" ? LEFT_OUT.adamwDecay : 0);

/** @param {{optimizer: any}} props */
function WeightDecay({ optimizer }) {
  const value = decayOf(optimizer);
  const set = (/** @type {number} */ next, /** @type {unknown} */ drag) =>
    setTraining({ optimizer: { ...optimizer, weight_decay: next } }, drag);
  return html`<${Setting} label=${t("train.weight_decay")} about=${t("train.weight_decay.about")}>
    <${NumberField} label=${t("train.weight_decay")} value=${value || undefined} min=${0} step=${stepFor(value)}
      onChange=${set} onClear=${() => set(0, undefined)} attributes=${{ placeholder: t("train.off") }} />
  <//>`;
}

/** A setting that is off at 0 or when empty. @param {{name: string}} props */
function Optional({ name }) {
  const value = training.value?.[name];
  const set = (/** @type {number} */ next, /** @type {unknown} */ drag) =>
    setTraining({ [name]: next || undefined }, drag);
  return html`<${Setting} label=${t(`train.${name}`)} about=${t(`train.${name}.about`)}>
    <${NumberField} label=${t(`train.${name}`)} value=${value || undefined} min=${0} step=${stepFor(value, name === "clip_norm" ? 1 : 0.001)}
      onChange=${set} onClear=${() => set(0, undefined)} attributes=${{ placeholder: t("train.off") }} />
  <//>`;
}

function ThroughTime() {
  const { truncation } = network.value;
  const on = !!training.value?.update_each_chunk && truncation?.mode === "chunks";
  function toggle() {
    const chunks = { mode: /** @type {const} */ ("chunks"), steps: truncation?.steps ?? 4 };
    edit({
      ...network.value,
      truncation: on ? truncation : chunks,
      training: { ...training.value, update_each_chunk: !on },
    });
  }
  return html`<label class="setting" title=${t("train.each_chunk.about")}><span>${t("train.each_chunk")}</span>
    <input type="checkbox" checked=${on} onChange=${toggle} /></label>`;
}

const samples = computed(() => samplesOf(network.value));
export const graph = computed(() => isGraph(network.value));
const recurrent = computed(() => isRecurrent(network.value));

export function Settings() {
  const { batch_size: batch, shuffle = true, l1, l2, clip_norm: clip } = training.value ?? {};
  const { optimizer, kind, lr } = optimizerIn(training.value);
  const setRate = (/** @type {number} */ next, /** @type {unknown} */ drag) =>
    setTraining({ optimizer: { ...optimizer, lr: next } }, drag);
  const [lower, higher] = [RATES.findLast((rate) => rate < lr), RATES.find((rate) => rate > lr)];
  const part = batch < samples.value ? batch : 0;
  const sizes = [...new Set([...BATCHES, part])].filter((size) => size && size < samples.value).sort((a, b) => a - b);
  const extras = [l1 && "L1", l2 && "L2", decayOf(optimizer) && t("train.decayed"), clip && t("train.clipped")].filter(
    Boolean,
  );
  const chosen = extras.join(" · ") || t("train.more.none");
  return html`<div class="run-settings">
    <div class="field"><span class="label">${t("train.optimizer")}</span>
      <${Select} label=${t("train.optimizer")} value=${kind}
        options=${Object.keys(OPTIMIZERS).map((value) => ({ value, label: t(`train.optimizer.${value}`) }))}
        onChange=${(/** @type {keyof typeof OPTIMIZERS} */ next) => setTraining({ optimizer: OPTIMIZERS[next] })} />
    </div>
    <div class="field"><span class="label">${t("train.rate")}</span>
      <div class="counter rate">
        <button type="button" aria-label=${t("train.rate.lower")} disabled=${!lower} onClick=${() => lower && setRate(lower, undefined)}>−</button>
        <${NumberField} label=${t("train.rate")} value=${lr} min=${0} step=${stepFor(lr)} onChange=${setRate} />
        <button type="button" aria-label=${t("train.rate.higher")} disabled=${!higher} onClick=${() => higher && setRate(higher, undefined)}>+</button>
      </div>
    </div>
    ${
      !graph.value &&
      html`<div class="field"><span class="label">${t("train.batch")}</span>
      <${Select} label=${t("train.batch")} value=${part}
        options=${[...sizes.map((value) => ({ value, label: value })), { value: 0, label: t("train.batch.all", { count: samples.value }) }]}
        onChange=${(/** @type {number} */ next) => setTraining({ batch_size: next || undefined })} />
    </div>`
    }
    <div class="field editing"><span class="label">${t("train.more")}</span>
      <${Menu} class="small" label=${`${t("train.more")} ${chosen}`} panelClass="train-menu"
        button=${html`<${Icon} name="sliders" />${chosen}`}>
        <${Optional} name="l1" /><${Optional} name="l2" /><${Optional} name="clip_norm" />
        <hr />
        <${OptimizerSettings} optimizer=${optimizer} />
        <${WeightDecay} optimizer=${optimizer} />
        ${
          !graph.value &&
          html`<label class="setting"><span>${t("train.shuffle")}</span>
          <input type="checkbox" checked=${shuffle} onChange=${() => setTraining({ shuffle: !shuffle })} /></label>`
        }
        ${recurrent.value && html`<${ThroughTime} />`}
      <//>
    </div>
    ${recurrent.value && html`<${TruncationControl} />`}
  </div>`;
}
