// The controls above the network's columns: how many layers and units, and of what kind.

import { catalog } from "../../boot.js";
import { Counter, Menu, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { cellOf, unitsOf } from "../../model/layer.js";
import { isStepped } from "../../model/network.js";
import { hasBlocks, isTyped } from "../../model/structure.js";
import { reshape } from "../../state/data-sets.js";
import { network } from "../../state/document.js";
import { t } from "../../state/words.js";
import { editAsEquations, Settings, typeName } from "../structure/settings.js";

/** @import { Layer } from "../../model/types.js" */

/** @param {number} at @param {(layer: Layer) => Layer} change @param {unknown} [gesture] */
const reshapeLayer = (at, change, gesture) => reshape((layers) => layers.with(at, change(layers[at])), { gesture });

/** A layer with a state is chosen by its type, and one without by its activation. @param {{at: number, folded: boolean}} props */
export function LayerHead({ at, folded }) {
  const { layers } = network.value;
  const layer = layers?.[at];
  if (!layer) return null;
  if (hasBlocks(network.value)) {
    return html`<${Menu} class="small" label=${t("structure.layer_settings", { number: at + 1 })} button=${folded ? at + 1 : typeName(layer)}><${Settings} layer=${at} /><//>`;
  }
  if (isTyped(layer)) {
    return html`<b>${at === layers.length - 1 ? t("train.output") : unitsOf(layer)}</b>
      <button type="button" class="button small" title=${t("editor.open_typed")} onClick=${() => editAsEquations(at)}>${folded ? "=" : t("type.equations")}</button>`;
  }
  if (at === layers.length - 1) {
    return html`<b>${t("train.output")}</b><span class="note">${layer.activation && !cellOf(layer).states.length ? t(`function.${layer.activation}`) : t(`type.${layer.type}`)}</span>`;
  }
  const name = t("place.layer", { layer: at + 1 });
  const stateful = [...new Set(catalog.cells.filter(({ states }) => states.length).map(({ type }) => type))];
  const kind = cellOf(layer).states.length
    ? html`<${Select} label=${t("train.layer_type", { layer: name })} value=${layer.type}
        options=${stateful.map((value) => ({ value, label: t(`type.${value}`) }))}
        onChange=${(/** @type {string} */ type) => reshapeLayer(at, ({ units, bias }) => ({ type, units, bias }))} />`
    : html`<${Select} label=${t("train.layer_activation", { layer: name })} value=${layer.activation}
        options=${catalog.options.activation.map((value) => ({ value, label: t(`function.${value}`) }))}
        onChange=${(/** @type {string} */ activation) => reshapeLayer(at, (old) => ({ ...old, activation }))} />`;
  const controls = html`<${Counter} value=${unitsOf(layer)} max=${catalog.limits.units} label=${t("train.layer_units", { layer: name })}
      onChange=${(/** @type {number} */ units, /** @type {unknown} */ drag) => reshapeLayer(at, (old) => ({ ...old, units }), drag)} />
    ${kind}`;
  if (!folded) return controls;
  return html`<${Menu} class="small" label=${`${t("train.layer_units", { layer: name })} ${unitsOf(layer)}`} button=${unitsOf(layer)}><h2>${name}</h2><div class="setting">${controls}</div><//>`;
}

export function NetworkTools() {
  const { layers } = network.value;
  const hidden = layers.length - 1;
  /** @param {number} count @param {unknown} drag */
  const setHidden = (count, drag) =>
    reshape(
      (old) => {
        const like = old.at(-2) ?? { type: "dense", activation: "tanh", units: 4 };
        return [...Array.from({ length: count }, (_, at) => (at < old.length - 1 ? old[at] : like)), ...old.slice(-1)];
      },
      { gesture: drag },
    );
  const keepsState = isStepped({ layers: [layers[hidden]] })
    ? 0
    : layers.findIndex((layer) => isStepped({ layers: [layer] })) + 1;
  return html`<div class="row editing">
    ${
      !hasBlocks(network.value) &&
      html`<span class="note">${t("train.hidden")}</span>
      <${Counter} value=${hidden} min=${keepsState} max=${catalog.limits.layers - 1} label=${t("train.hidden")} onChange=${setHidden} />`
    }
    <button type="button" class="button small" title=${t("train.redraw.about")} onClick=${() => reshape((old) => old, { reseed: true })}>
      <${Icon} name="redo" />${t("train.redraw")}
    </button>
  </div>`;
}
