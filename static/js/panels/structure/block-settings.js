// The controls for blocks: choosing one, its options, a recurrent layer's direction, and training or evaluation.

import { catalog } from "../../boot.js";
import { Counter, Segmented, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { NumberField } from "../../controls/number-field.js";
import { hasModes, newLayer } from "../../model/block-edits.js";
import { cellOf, passedOn } from "../../model/layer.js";
import { isBlock } from "../../model/structure.js";
import { changeLayer, putLayer } from "../../state/block-edits.js";
import { edit, network } from "../../state/document.js";
import { t } from "../../state/words.js";

/** @param {{label: string, children: any}} props */
export const Setting = ({ label, children }) => html`<div class="setting"><span>${label}</span>${children}</div>`;

/** A list that acts, and then shows its prompt again. @param {{label: string, onChoose: (type: string) => void}} props */
function BlockList({ label, onChoose }) {
  /** @param {Event} event */
  function choose(event) {
    const list = /** @type {HTMLSelectElement} */ (event.target);
    onChoose(list.value);
    list.value = "";
    /** @type {HTMLElement | null} */ (list.closest("[popover]"))?.hidePopover();
  }
  return html`<${Setting} label=${label}><select class="select" aria-label=${label} onChange=${choose}>
    <option value="" disabled selected>${t("blocks.choose")}</option>
    ${Object.keys(catalog.blocks).map((type) => html`<option value=${type}>${t(`type.${type}`)}</option>`)}
  </select><//>`;
}

/** @param {{layer: number}} props */
export const AddBlock = ({ layer }) =>
  html`<${BlockList} label=${t("blocks.add")} onChoose=${(/** @type {string} */ type) => putLayer(layer, 0, (from) => newLayer(from, type))} />`;

/** @param {number} layer @param {string} type */
export const replaceLayer = (layer, type) => putLayer(layer, 1, (from) => newLayer(from, type, from.layers[layer]));

/** @param {{layer: number}} props */
export const BecomeBlock = ({ layer }) =>
  html`<${BlockList} label=${t("blocks.replace")} onChoose=${(/** @type {string} */ type) => replaceLayer(layer, type)} />`;

const SHARES = ["p", "dropout", "momentum"];
const SMALL = ["eps", "layer_norm_eps"];
/** The parameter whose first axis tells an option that was left to its default. @type {Record<string, string>} */
const TOLD_BY = { units: "W_1", dim_feedforward: "W_1" };

/** @param {{layer: number, option: string}} props */
function BlockOption({ layer, option }) {
  const own = network.value.layers[layer];
  const [label, value] = [t(`option.${option}`), own[option] ?? own.parameters?.[TOLD_BY[option]]?.length];
  /** @param {unknown} next @param {unknown} [gesture] */
  const change = (next, gesture) => changeLayer(layer, { [option]: next }, gesture);
  /** @param {any[]} values @param {(value: any) => string} name */
  const list = (values, name) =>
    html`<${Select} label=${label} value=${value} onChange=${change} options=${values.map((one) => ({ value: one, label: name(one) }))} />`;
  if (typeof value === "boolean")
    return html`<input type="checkbox" aria-label=${label} checked=${value} onClick=${(/** @type {Event} */ event) => {
      event.preventDefault();
      change(!value);
    }} />`;
  if (option === "activation")
    return list([...catalog.options.activation.filter((name) => name !== "softmax"), "gelu"], (name) =>
      t(`function.${name}`),
    );
  if (option === "normalized_shape") {
    const shape = passedOn(own);
    const options = shape.map((_, at) => ({ value: at + 1, label: shape.slice(-at - 1).join(" × ") }));
    return html`<${Select} label=${label} value=${value?.length ?? 1} options=${options}
      onChange=${(/** @type {number} */ axes) => change(axes > 1 ? shape.slice(-axes) : undefined)} />`;
  }
  if (option === "positions") return list(["none", "learned", "sinusoidal"], (name) => t(`positions.${name}`));
  if (option === "padding" && own.type.startsWith("conv"))
    return list([...new Set([0, 1, 2, 3, "same", value])], (one) => (one === "same" ? t("padding.same") : String(one)));
  if (option.endsWith("heads") || option === "nhead") {
    const width = own.parameters.W_q.length;
    return list(
      Array.from({ length: width }, (_, at) => at + 1).filter((heads) => width % heads === 0),
      String,
    );
  }
  if (SHARES.includes(option) || SMALL.includes(option))
    return html`<${NumberField} label=${label} value=${value} min=${0} max=${1} step=${SMALL.includes(option) ? 1e-5 : 0.1} onChange=${change} />`;
  const lengths = [value].flat();
  const counters = lengths.map(
    (
      length,
      axis,
    ) => html`<${Counter} label=${label} value=${length} min=${option === "padding" ? 0 : 1} max=${catalog.limits.units}
      onChange=${(/** @type {number} */ next, /** @type {unknown} */ drag) => change(Array.isArray(value) ? lengths.with(axis, next) : next, drag)} />`,
  );
  return html`<span class="row tight">${counters}</span>`;
}

/** @param {{layer: number}} props */
export function BlockOptions({ layer }) {
  const own = network.value.layers[layer];
  if (isBlock(own)) {
    const onImage = Array.isArray(own.parameters?.W_1?.[0][0]);
    const idle = (/** @type {string} */ option) =>
      (option === "normalized_shape" && passedOn(own).length < 2) ||
      (own.type === "residual" && option === "kernel_size" && !onImage);
    return Object.keys(catalog.blocks[own.type])
      .filter((option) => !idle(option))
      .map(
        (option) =>
          html`<${Setting} key=${option} label=${t(`option.${option}`)}><${BlockOption} layer=${layer} option=${option} /><//>`,
      );
  }
  if (!catalog.types[own.type] || !cellOf(own).states.length) return null;
  const options = ["forward", "backward", "both"].map((value) => ({ value, label: t(`direction.${value}`) }));
  return html`<${Setting} label=${t("option.direction")}>
    <${Segmented} label=${t("option.direction")} value=${own.direction ?? "forward"} options=${options}
      onChange=${(/** @type {string} */ direction) => changeLayer(layer, { direction })} />
  <//>`;
}

export function ModeChoice() {
  if (!hasModes(network.value)) return null;
  const options = ["train", "eval"].map((value) => ({ value, label: t(`blocks.mode.${value}`) }));
  return html`<span title=${t("blocks.mode.about")}><${Segmented} label=${t("blocks.mode")} value=${network.value.mode ?? "train"} options=${options}
    onChange=${(/** @type {"train" | "eval"} */ mode) => edit({ ...network.peek(), mode })} /></span>`;
}
