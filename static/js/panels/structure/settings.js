// The controls that change a network's structure, wherever they are shown.

import { batch, signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { catalog } from "../../boot.js";
import { Counter, Segmented, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { invited } from "../../editor/text-box.js";
import { asEquations, withOutputFunction } from "../../model/as-equations.js";
import { declaredCell, outputFunction, ownUnits, passedOn } from "../../model/layer.js";
import { withLayerSettings, withLoss, withNewLayer, withoutLayer, withUnits } from "../../model/layer-edits.js";
import { inputShape, sizesOf } from "../../model/network.js";
import { hasBlocks, hasEquations, hasText, isBlock, isShelved, layersOf, TYPED } from "../../model/structure.js";
import { withoutWeights } from "../../model/undrawn.js";
import { changeLayer, changeLayers, putLayer } from "../../state/block-edits.js";
import { inTurn } from "../../state/data-sets.js";
import { complete, edit, network, startOf } from "../../state/document.js";
import { editedPlace } from "../../state/editing.js";
import { notify, notifyError } from "../../state/notices.js";
import { checked, rebuilt, settled } from "../../state/reshaping.js";
import { tab } from "../../state/view.js";
import { t } from "../../state/words.js";
import { AddBlock, BecomeBlock, BlockOptions, replaceLayer, Setting } from "./block-settings.js";

/** @import { Network } from "../../model/types.js" */

/**
 * Says so when a change could not be made as asked, or takes the loss along with it.
 * @param {Network} next
 * @param {{asked?: string, softmax?: boolean, gesture?: unknown}} [change] The loss that was wanted, and whether a
 *   softmax had to give way.
 */
function restructure(next, { gesture, asked = startOf(gesture).loss, softmax } = {}) {
  if (hasEquations(next)) {
    const now = network.peek();
    inTurn(async () => {
      const fitted = await (hasBlocks(next) ? rebuilt(next, next.layers) : settled(next));
      if (gesture || network.peek() === now) edit(next === startOf(gesture) ? next : fitted, gesture);
    });
  } else edit(next, gesture);
  const args = { from: { key: `loss.${lossName(asked)}` }, to: { key: `loss.${lossName(next.loss)}` } };
  const binary = next.loss !== asked && next.loss === "binary_cross_entropy";
  if (binary) notify({ said: { key: "structure.one_output", args } });
  else if (next.loss !== asked) notify({ said: { key: "structure.loss_changed", args } });
  else if (softmax) notify({ said: { key: "structure.one_unit" } });
}

/** Opens a layer or the loss in the editor. A built-in one becomes its own text first. @param {number | "loss"} place */
export const editAsEquations = (place) =>
  inTurn(async () => {
    const now = network.peek();
    const typed = place === "loss" ? lossName(now.loss) === TYPED : hasText(now.layers[place]);
    const next = typed ? now : await checked(asEquations(now, place));
    if (network.peek() !== now) return;
    batch(() => {
      edit(next);
      invited.value = true;
      editedPlace.value = place;
      tab.value = "trace";
    });
  });

/** The shape of what a layer gives, or of the input (−1). @param {number} layer */
const shapeText = (layer) =>
  (layer < 0 ? inputShape(network.value) : passedOn(network.value.layers[layer])).join(" × ") || "1";

/** @param {import("../../model/types.js").Layer} layer */
export const typeName = ({ type, direction }) =>
  direction
    ? t("blocks.directed", { type: t(`type.${type}`), direction: t(`direction.${direction}`) })
    : t(`type.${type}`);

/** @param {{layer: number}} props −1 is the input. */
export function Units({ layer }) {
  const label = layer < 0 ? t("structure.inputs") : t("structure.units_of", { number: layer + 1 });
  /** @param {number} units @param {unknown} gesture */
  function resize(units, gesture) {
    if (hasBlocks(network.peek())) return changeLayer(layer, { units }, gesture);
    const from = startOf(gesture);
    const next = withUnits(from, layer, units);
    return restructure(next, { gesture, softmax: from.layers[layer]?.activation !== next.layers[layer]?.activation });
  }
  const own = network.value.layers[layer];
  if (own ? isShelved(own) : hasBlocks(network.value))
    return html`<span class="note">${sizesOf(network.value)[layer + 1]}</span>`;
  return html`<${Counter} label=${label} value=${own ? ownUnits(own) : sizesOf(network.value)[0]} max=${catalog.limits.units} onChange=${resize} />`;
}

/** @param {{layer: number, option: string}} props */
export function LayerOption({ layer, option }) {
  if (isBlock(network.value.layers[layer]))
    return html`<span class="note">${typeName(network.value.layers[layer])}</span>`;
  if (hasText(network.value.layers[layer]))
    return html`<button type="button" class="button small" onClick=${() => editAsEquations(layer)}>${t("type.equations")}</button>`;
  const options = catalog.options[option].map((value) => ({
    value,
    label: t(option === "activation" ? `function.${value}` : `${option}.${value}`),
  }));
  /** @param {string} value */
  function choose(value) {
    if (hasBlocks(network.peek())) return changeLayer(layer, { [option]: value });
    const next = withLayerSettings(network.peek(), layer, { [option]: value });
    return restructure(next, { softmax: next.layers[layer][option] !== value });
  }
  return html`<${Select} label=${t("structure.option_of", { option: { key: `structure.${option}` }, number: layer + 1 })}
    value=${network.value.layers[layer][option]} options=${options} onChange=${choose} />`;
}

/** @param {Network["loss"]} loss */
export const lossName = (loss) => (typeof loss === "string" ? loss : TYPED);

export function LossChoice() {
  const [, redraw] = useState({});
  const { layers, loss } = network.value;
  const last = layers[layers.length - 1];
  const fixed = isBlock(last) || (!hasText(last) && !outputFunction(last) && last.type !== "dense");
  const options = Object.entries(catalog.losses).map(([value, { after }]) => ({
    value,
    label: t(`loss.${value}`),
    disabled: fixed && !!after,
  }));
  /** @param {string} next */
  function choose(next) {
    if (next === TYPED) return editAsEquations("loss");
    const needs = catalog.losses[next].after;
    if (!needs || !hasText(last) || outputFunction(last) === needs)
      return restructure(withLoss(network.peek(), next), { asked: next });
    // The text is the reader's own, so a line is added to it only when they say so.
    const args = { loss: { key: `loss.${next}` }, needs, layer: layers.length };
    const run = () =>
      inTurn(async () => edit(await checked(withOutputFunction({ ...network.peek(), loss: next }, needs))));
    notify({
      said: { key: "error.loss_after_logits", args },
      action: { label: { key: "editor.add_function", args }, run },
    });
    return redraw({});
  }
  return html`<${Select} label=${t("structure.loss")} value=${lossName(loss)} options=${[...options, { value: TYPED, label: t("loss.equations") }]} onChange=${choose} />`;
}

/** @param {{onClick: () => unknown, disabled?: boolean, children: any}} props */
const Item = ({ children, ...rest }) => html`<button type="button" class="item" ...${rest}>${children}</button>`;

/** @param {{layer: number, children: any}} props */
const Insert = ({ layer, children }) =>
  html`<${Item} disabled=${network.value.layers.length >= catalog.limits.layers} onClick=${() => insertLayer(layer)}>${children}<//>`;

/** @param {number} at */
export function insertLayer(at) {
  if (!hasBlocks(network.peek())) return restructure(withNewLayer(network.peek(), at));
  return putLayer(at, 0, (from) => ({
    type: "dense",
    activation: "tanh",
    units: (at ? passedOn(from.layers[at - 1]) : inputShape(from)).at(-1) ?? 1,
  }));
}

/** @param {number} at */
const removeLayer = (at) =>
  hasBlocks(network.peek())
    ? changeLayers(({ layers }) => [layers.toSpliced(at, 1)])
    : restructure(withoutLayer(network.peek(), at));

/** @param {number} at @param {string} type */
const changeType = (at, type) =>
  hasBlocks(network.peek()) ? replaceLayer(at, type) : restructure(withLayerSettings(network.peek(), at, { type }));

const init = signal("xavier");
const seed = signal(1);

/** @param {number[]} layers */
async function draw(layers) {
  const before = network.peek();
  const drawn = await complete(withoutWeights(before, layers, init.peek(), seed.peek())).catch(notifyError);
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
    Object.entries(declaredCell(of).parameters)
      .filter(([, reads]) => reads === "nothing")
      .flatMap(([name]) => (of.direction === "both" ? [name, `${name}_rev`] : [name]));
  const frozen = declared.frozen ?? [];
  const value =
    declared.bias === false ? "off" : biasesOf(declared).every((name) => frozen.includes(name)) ? "frozen" : "on";
  /** @param {string} next */
  function change(next) {
    const bias = declared.bias || true;
    const biases = biasesOf({ ...declared, bias });
    const kept = frozen.filter((name) => !biases.includes(name));
    const changes = { bias: next !== "off" && bias, frozen: next === "frozen" ? [...kept, ...biases] : kept };
    if (hasBlocks(network.peek())) changeLayer(layer, changes);
    else edit(withLayerSettings(network.peek(), layer, changes));
  }
  return html`<${Segmented} label=${t("structure.bias")} value=${value} onChange=${change}
    options=${["on", "frozen", "off"].map((choice) => ({ value: choice, label: t(`bias.${choice}`) }))} />`;
}

/** @param {{layer: number}} props */
function LayerSettings({ layer }) {
  const { layers } = network.value;
  const { type } = layers[layer];
  return html`${isBlock(layers[layer]) && html`<h2>${typeName(layers[layer])}</h2><${BlockOptions} layer=${layer} /><hr />`}
    <${Setting} label=${t("structure.type")}>
      <${Segmented} label=${t("structure.type")} value=${type} options=${Object.keys(catalog.types).map((value) => ({ value, label: t(`type.${value}`) }))}
        onChange=${(/** @type {string} */ next) => next !== type && changeType(layer, next)} />
    <//>
    ${!isBlock(layers[layer]) && html`<${Setting} label=${t("structure.units")}><${Units} layer=${layer} /><//>`}
    ${Object.keys(catalog.types[type] ?? {}).map((option) => html`<${Setting} label=${t(`structure.${option}`)}><${LayerOption} layer=${layer} option=${option} /><//>`)}
    ${!isShelved(layers[layer]) && html`<${Setting} label=${t("structure.bias")}><${Bias} layer=${layer} /><//><${BlockOptions} layer=${layer} />`}
    <${BecomeBlock} layer=${layer} />
    <${Item} onClick=${() => editAsEquations(layer)}>${t(type === TYPED ? "editor.open_typed" : "editor.open")}<//>
    <hr />
    <${Initialisation} layer=${layer} />
    <hr />
    ${tab.value !== "weights" && html`<${Item} onClick=${() => (tab.value = "weights")}>${t("structure.show_weights")}<//>`}
    <${Insert} layer=${layer + 1}>${t("structure.insert_after")}<//><${AddBlock} layer=${layer + 1} />
    <${Item} disabled=${layers.length < 2} onClick=${() => removeLayer(layer)}>${t("structure.remove")}<//>`;
}

/** The settings of the input (−1), a layer, or the loss (one past the last layer). @param {{layer: number}} props */
export function Settings({ layer }) {
  const { layers, reduction } = network.value;
  if (layer < 0) {
    return html`<${Setting} label=${t("structure.inputs")}><${Units} layer=${-1} /><//><${Insert} layer=${0}>${t("structure.insert_after")}<//><${AddBlock} layer=${0} />`;
  }
  if (layer < layers.length) return html`<${LayerSettings} layer=${layer} />`;
  return html`<${Setting} label=${t("structure.loss")}><${LossChoice} /><//>
    <${Setting} label=${t("structure.reduction")}>
      <${Segmented} label=${t("structure.reduction")} value=${reduction} options=${["sum", "mean"].map((value) => ({ value, label: t(`reduction.${value}`) }))}
        onChange=${(/** @type {string} */ next) => edit({ ...network.peek(), reduction: next })} />
    <//>
    <${Item} onClick=${() => editAsEquations("loss")}>${t(lossName(network.value.loss) === TYPED ? "editor.open_typed" : "editor.open")}<//>
    <${Item} onClick=${() => (tab.value = "data")}>${t("structure.show_data")}<//>`;
}

/** A few words on the input, a layer or the loss, for the button that opens its settings. @param {number} layer */
export function summaryOf(layer) {
  const { layers, loss } = network.value;
  const units = sizesOf(network.value)[layer + 1];
  if (layer < 0) return t("structure.input_count", { units });
  if (layer === layers.length) return t(`loss.${lossName(loss)}`);
  const { activation } = layers[layer];
  return [
    typeName(layers[layer]),
    shapeText(layer),
    ...(activation && !isBlock(layers[layer]) ? [t(`function.${activation}`)] : []),
  ].join(" · ");
}
