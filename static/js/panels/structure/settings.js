// The controls that change a network's structure, wherever they are shown.

import { signal } from "@preact/signals";
import { catalog } from "../../boot.js";
import { Counter, Segmented, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import * as edits from "../../model/edits.js";
import { cellOf, outputFunction, sizesOf } from "../../model/network.js";
import { layersOf } from "../../model/structure.js";
import { complete, edit, network, startOf } from "../../state/document.js";
import { notify, notifyError } from "../../state/notices.js";
import { tab } from "../../state/view.js";
import { t } from "../../state/words.js";

/** @import { Network } from "../../model/types.js" */

/**
 * Says so when a change could not be made as asked, or takes the loss along with it.
 * @param {Network} next
 * @param {{asked?: string, softmax?: boolean, gesture?: unknown}} [change] The loss that was wanted, and whether a
 *   softmax had to give way.
 */
function restructure(next, { gesture, asked = startOf(gesture).loss, softmax } = {}) {
  edit(next, gesture);
  const args = { from: { key: `loss.${asked}` }, to: { key: `loss.${next.loss}` } };
  const binary = next.loss !== asked && next.loss === "binary_cross_entropy";
  if (binary) notify({ said: { key: "structure.one_output", args } });
  else if (next.loss !== asked) notify({ said: { key: "structure.loss_changed", args } });
  else if (softmax) notify({ said: { key: "structure.one_unit" } });
}

/** @param {{layer: number}} props −1 is the input. */
export function Units({ layer }) {
  const label = layer < 0 ? t("structure.inputs") : t("structure.units_of", { number: layer + 1 });
  /** @param {number} units @param {unknown} gesture */
  function resize(units, gesture) {
    const from = startOf(gesture);
    const next = edits.withUnits(from, layer, units);
    restructure(next, { gesture, softmax: from.layers[layer]?.activation !== next.layers[layer]?.activation });
  }
  return html`<${Counter} label=${label} value=${sizesOf(network.value)[layer + 1]} max=${catalog.limits.units} onChange=${resize} />`;
}

/** @param {{layer: number, option: string}} props */
export function LayerOption({ layer, option }) {
  const options = catalog.options[option].map((value) => ({
    value,
    label: t(option === "activation" ? `function.${value}` : `${option}.${value}`),
  }));
  /** @param {string} value */
  function choose(value) {
    const next = edits.withLayerSettings(network.peek(), layer, { [option]: value });
    restructure(next, { softmax: next.layers[layer][option] !== value });
  }
  return html`<${Select} label=${t("structure.option_of", { option: { key: `structure.${option}` }, number: layer + 1 })}
    value=${network.value.layers[layer][option]} options=${options} onChange=${choose} />`;
}

/** @param {Network["loss"]} loss */
export const lossName = (loss) => (typeof loss === "string" ? loss : "equations");

export function LossChoice() {
  const { layers, loss } = network.value;
  const fixed = !outputFunction(layers[layers.length - 1]);
  const options = Object.entries(catalog.losses).map(([value, { after }]) => ({
    value,
    label: t(`loss.${value}`),
    disabled: fixed && !!after,
  }));
  return html`<${Select} label=${t("structure.loss")} value=${loss} options=${options}
    onChange=${(/** @type {string} */ next) => restructure(edits.withLoss(network.peek(), next), { asked: next })} />`;
}

/** @param {{label: string, children: any}} props */
const Setting = ({ label, children }) => html`<div class="setting"><span>${label}</span>${children}</div>`;

/** @param {{onClick: () => unknown, disabled?: boolean, children: any}} props */
const Item = ({ children, ...rest }) => html`<button type="button" class="item" ...${rest}>${children}</button>`;

/** @param {{layer: number, children: any}} props */
const Insert = ({ layer, children }) =>
  html`<${Item} disabled=${network.value.layers.length >= catalog.limits.layers} onClick=${() => insertLayer(layer)}>${children}<//>`;

/** @param {number} at */
export const insertLayer = (at) => restructure(edits.withNewLayer(network.peek(), at));

const init = signal("xavier");
const seed = signal(1);

/** @param {number[]} layers */
async function draw(layers) {
  const before = network.peek();
  const drawn = await complete(edits.withoutWeights(before, layers, init.peek(), seed.peek())).catch(notifyError);
  if (drawn && network.peek() === before) edit(drawn);
}

/** @param {{layer?: number}} props Without `layer`, only all layers at once are offered. */
export function Initialisation({ layer }) {
  const all = layersOf(network.value).map((_, at) => at);
  return html`<h2>${t("structure.draw")}</h2>
    <${Setting} label=${t("structure.init")}>
      <${Select} label=${t("structure.init")} value=${init.value} onChange=${(/** @type {string} */ next) => (init.value = next)}
        options=${catalog.initialisations.map((value) => ({ value, label: t(`init.${value}`) }))} />
    <//>
    <${Setting} label=${t("structure.seed")}>
      <${Counter} label=${t("structure.seed")} value=${seed.value} min=${0} max=${999_999} onChange=${(/** @type {number} */ next) => (seed.value = next)} />
    <//>
    <div class="setting row">
      ${layer !== undefined && html`<button type="button" class="button small" onClick=${() => draw([layer])}>${t("structure.draw_layer")}</button>`}
      <button type="button" class="button small" onClick=${() => draw(all)}>${t("structure.draw_all")}</button>
    </div>`;
}

/** @param {{layer: number}} props */
function Bias({ layer }) {
  const declared = network.value.layers[layer];
  const biasesOf = (/** @type {typeof declared} */ of) =>
    Object.keys(cellOf(of).parameters).filter((name) => cellOf(of).parameters[name] === "nothing");
  const frozen = declared.frozen ?? [];
  const value =
    declared.bias === false ? "off" : biasesOf(declared).every((name) => frozen.includes(name)) ? "frozen" : "on";
  /** @param {string} next */
  function change(next) {
    const biases = biasesOf({ ...declared, bias: true });
    const kept = frozen.filter((name) => !biases.includes(name));
    edit(
      edits.withLayerSettings(network.peek(), layer, {
        bias: next !== "off",
        frozen: next === "frozen" ? [...kept, ...biases] : kept,
      }),
    );
  }
  return html`<${Segmented} label=${t("structure.bias")} value=${value} onChange=${change}
    options=${["on", "frozen", "off"].map((choice) => ({ value: choice, label: t(`bias.${choice}`) }))} />`;
}

/** @param {{layer: number}} props */
function LayerSettings({ layer }) {
  const { layers } = network.value;
  const { type } = layers[layer];
  return html`<${Setting} label=${t("structure.type")}>
      <${Segmented} label=${t("structure.type")} value=${type} options=${Object.keys(catalog.types).map((value) => ({ value, label: t(`type.${value}`) }))}
        onChange=${(/** @type {string} */ next) => next !== type && restructure(edits.withLayerSettings(network.peek(), layer, { type: next }))} />
    <//>
    <${Setting} label=${t("structure.units")}><${Units} layer=${layer} /><//>
    ${Object.keys(catalog.types[type] ?? {}).map((option) => html`<${Setting} label=${t(`structure.${option}`)}><${LayerOption} layer=${layer} option=${option} /><//>`)}
    <${Setting} label=${t("structure.bias")}><${Bias} layer=${layer} /><//>
    <hr />
    <${Initialisation} layer=${layer} />
    <hr />
    ${tab.value !== "weights" && html`<${Item} onClick=${() => (tab.value = "weights")}>${t("structure.show_weights")}<//>`}
    <${Insert} layer=${layer + 1}>${t("structure.insert_after")}<//>
    <${Item} disabled=${layers.length < 2} onClick=${() => restructure(edits.withoutLayer(network.peek(), layer))}>${t("structure.remove")}<//>`;
}

/** The settings of the input (−1), a layer, or the loss (one past the last layer). @param {{layer: number}} props */
export function Settings({ layer }) {
  const { layers, reduction } = network.value;
  if (layer < 0) {
    return html`<${Setting} label=${t("structure.inputs")}><${Units} layer=${-1} /><//><${Insert} layer=${0}>${t("structure.insert_after")}<//>`;
  }
  if (layer < layers.length) return html`<${LayerSettings} layer=${layer} />`;
  return html`<${Setting} label=${t("structure.loss")}><${LossChoice} /><//>
    <${Setting} label=${t("structure.reduction")}>
      <${Segmented} label=${t("structure.reduction")} value=${reduction} options=${["sum", "mean"].map((value) => ({ value, label: t(`reduction.${value}`) }))}
        onChange=${(/** @type {string} */ next) => edit({ ...network.peek(), reduction: next })} />
    <//>
    <${Item} onClick=${() => (tab.value = "data")}>${t("structure.show_data")}<//>`;
}

/** A few words on the input, a layer or the loss, for the button that opens its settings. @param {number} layer */
export function summaryOf(layer) {
  const { layers, loss } = network.value;
  const units = sizesOf(network.value)[layer + 1];
  if (layer < 0) return t("structure.input_count", { units });
  if (layer === layers.length) return t(`loss.${lossName(loss)}`);
  const { type, activation } = layers[layer];
  return [t(`type.${type}`), units, ...(activation ? [t(`function.${activation}`)] : [])].join(" · ");
}
