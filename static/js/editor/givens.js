// The inputs of typed equations: their values, their shapes, and a graph's upstream gradient.

import { catalog } from "../boot.js";
import { Counter, Menu, Segmented } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { NumberField } from "../controls/number-field.js";
import { reshaped, shapeOfArray, sizeOf } from "../model/arrays.js";
import { withLayer } from "../model/edits.js";
import { invented, only, overlaid, unusedIn } from "../model/givens.js";
import { arrayOf, cellOf, givenName, unitsOf } from "../model/layer.js";
import { refit } from "../model/layer-edits.js";
import { outputOf, sizesOf } from "../model/network.js";
import { isGraph, layersOf } from "../model/structure.js";
import { inTurn } from "../state/data-sets.js";
import { edit, editNumber, network, startOf } from "../state/document.js";
import { dropUpstream, withGraphLayer } from "../state/editing.js";
import { notify } from "../state/notices.js";
import { checked, fittedLayer, settled } from "../state/reshaping.js";
import { tab } from "../state/view.js";
import { t } from "../state/words.js";

const MOST_LISTED = 40;

/** The other givens follow, as far as the equations make them. @param {number} at @param {string} name @param {number[]} shape @param {unknown} [gesture] */
const setShape = (at, name, shape, gesture) =>
  inTurn(async () => {
    if (sizeOf(shape) > catalog.limits.parameters)
      return notify({ said: { key: "editor.too_many", args: { most: catalog.limits.parameters } }, tone: "error" });
    const [now, from] = [network.peek(), startOf(gesture)];
    const own = arrayOf(layersOf(from)[at], name);
    const array =
      shapeOfArray(own).length === shape.length ? overlaid(own, invented(name, shape)) : reshaped(own, shape, 1);
    const layer = await fittedLayer(from, at, { [givenName(name)]: array });
    const next = isGraph(from)
      ? await checked(withGraphLayer(from, layer))
      : await settled(refit(from, from.layers.with(at, layer), sizesOf(from).with(at + 1, unitsOf(layer))));
    if (network.peek() === now) edit(next, gesture);
  });

/** @param {{layer: number, name: string}} props */
export function ShapeButton({ layer, name }) {
  const shape = shapeOfArray(arrayOf(layersOf(network.value)[layer], name));
  const spelled =
    shape.length === 1 ? t("editor.of_length", { length: shape[0] }) : shape.join(" × ") || t("editor.axes.0");
  const options = [0, 1, 2, 3, 4].map((value) => ({
    value,
    label: value < 3 ? t(`editor.axes.${value}`) : t("editor.axes.more", { count: value }),
  }));
  const label = t("editor.shape_of", { name: givenName(name) });
  return html`<${Menu} class="small quiet shape-button editing" label=${`${label}: ${spelled}`} button=${html`${spelled}<${Icon} name="down" />`}>
    <h2>${label}</h2>
    <div class="setting"><${Segmented} label=${label} value=${shape.length} options=${options}
      onChange=${(/** @type {number} */ axes) => axes !== shape.length && setShape(layer, name, [2, 2, 2, 2, ...shape].slice(4 + shape.length - axes))} /></div>
    ${shape.map((size, axis) => {
      const what =
        shape.length === 1
          ? t("editor.length")
          : shape.length === 2
            ? t(axis ? "editor.columns" : "editor.rows")
            : t("editor.axis", { axis });
      return html`<div class="setting"><span>${what}</span><${Counter} label=${what} value=${size} max=${catalog.limits.units}
        onChange=${(/** @type {number} */ next, /** @type {unknown} */ drag) => setShape(layer, name, shape.with(axis, next), drag)} /></div>`;
    })}
  <//>`;
}

/** @param {number} at @param {string} name */
function remove(at, name) {
  const { parameters, frozen } = layersOf(network.peek())[at];
  edit(
    withLayer(network.peek(), at, {
      parameters: only(parameters, (other) => other !== name),
      frozen: frozen?.filter((other) => other !== name),
    }),
  );
}

export function giveUpstream() {
  const { shape } = outputOf(network.peek());
  edit({ ...network.peek(), upstream: shape.length ? invented("upstream", shape) : 1 });
}

/** @param {{layer: number}} props */
export function Givens({ layer }) {
  const own = layersOf(network.value)[layer];
  const [names, unused] = [Object.keys(cellOf(own).parameters), unusedIn(own)];
  return html`${names.slice(0, MOST_LISTED).map((name) => {
    const [array, label] = [arrayOf(own, name), t("editor.remove", { name })];
    return html`<div class="given" key=${name}>
      <code>${givenName(name)}</code>
      ${
        !Array.isArray(array) &&
        html`<${NumberField} label=${givenName(name)} value=${array}
        onChange=${(/** @type {number} */ next, /** @type {unknown} */ drag) => editNumber({ layer, name, index: [] }, next, drag)} />`
      }
      ${
        Object.hasOwn(unused, name)
          ? html`<button type="button" class="button small quiet" aria-label=${label} title=${label} onClick=${() => remove(layer, name)}>${t("editor.unused")}<${Icon} name="trash" /></button>`
          : html`<${ShapeButton} layer=${layer} name=${name} />`
      }
    </div>`;
  })}
    ${!names.length && html`<p class="note">${t("typed.no_parameters")}</p>`}
    <hr />
    <button type="button" class="item" onClick=${() => (tab.value = "weights")}>${t("editor.all_numbers")}</button>
    ${
      isGraph(network.value) &&
      html`${
        network.value.upstream === undefined
          ? html`<button type="button" class="item" onClick=${giveUpstream}>${t("editor.give_upstream")}</button>`
          : html`<button type="button" class="item" onClick=${dropUpstream}>${t("editor.drop_upstream")}</button>`
      }
      <button type="button" class="item" onClick=${() => (tab.value = "data")}>${t("editor.fit")}</button>`
    }`;
}
