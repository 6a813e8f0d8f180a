// A network as a row of folded blocks: each with its shape, what it gives, the gradient of that, and their sizes.

import { computed, signal } from "@preact/signals";
import * as d3 from "d3";
import { useEffect, useRef } from "preact/hooks";
import { ArrayImage } from "../charts/array-image.js";
import { Menu } from "../controls/choices.js";
import { useSize } from "../controls/hooks.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { clamp } from "../diagram/scene.js";
import {
  cellOf,
  firstAt,
  inputShape,
  isRecurrent,
  rowShapeAt,
  rowsAt,
  stepsOf,
  totalLetter,
} from "../model/network.js";
import { notation } from "../model/notation.js";
import { norm } from "../model/numbers.js";
import { visible } from "../model/samples.js";
import { hasBlocks, hasEquations, isDescribed } from "../model/structure.js";
import { gradientText, lettersOf } from "../model/symbols.js";
import { network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { beat, isHidden } from "../state/playback.js";
import { numberAt, traced } from "../state/trace.js";
import { chosenCell, onOpening, openCell, sample, select } from "../state/view.js";
import { show, t } from "../state/words.js";
import { Settings, typeName } from "./structure/settings.js";
import { settingsLabel } from "./structure/structure-controls.js";

/** @import { Address, Network } from "../model/types.js" */

const FEW_LAYERS = 4;
/** The bars span so many powers of ten below the largest gradient. */
const POWERS = 8;

/** Whether the reader has chosen the row or the units. @type {import("@preact/signals").Signal<boolean | null>} */
export const chosenRow = signal(null);
onOpening(() => {
  chosenRow.value = null;
});

export const offersRow = computed(
  () =>
    !!network.value.layers &&
    hasEquations(network.value) &&
    !isRecurrent(network.value) &&
    (hasBlocks(network.value) || network.value.layers.length > FEW_LAYERS),
);

/** Unless the reader has said, a network of a few vectors is drawn unit by unit. */
export const showsRow = computed(() => {
  if (!offersRow.value) return false;
  const document = network.value;
  const wide = document.layers.some(
    (layer) => Number(cellOf(layer).nodes?.get(cellOf(layer).output)?.shape.length) > 1,
  );
  return (
    chosenRow.value ??
    (wide || inputShape(document).length !== 1 || (hasBlocks(document) && document.layers.length > FEW_LAYERS))
  );
});

/** @param {Network} document @param {number} layer −1 is the input. */
const placeOf = (document, layer) =>
  layer < 0 ? { name: "inputs" } : { layer, name: cellOf(document.layers[layer]).output };

/** The shown sample's array, or its gradient, unless that is still hidden. @param {number} layer @param {boolean} grad */
function arrayAt(layer, grad) {
  const [document, trace] = [network.value, traced.value?.trace];
  const place = placeOf(document, layer);
  if (isHidden({ ...firstAt(document, place, sample.value), grad })) return undefined;
  if (layer < 0) return grad ? trace?.input_grads?.[0] : document.inputs[sample.value];
  const array = trace?.layers[layer]?.[grad ? "grads" : "values"][place.name];
  return rowsAt(document, place) === "shared" ? array : array?.[0];
}

/** The norm of the gradients of all a layer's parameters, unless that is still hidden. @param {number} layer */
export function weightsGradient(layer) {
  const [document, grads] = [network.value, traced.value?.trace.layers[layer]?.grads];
  const names = Object.keys(cellOf(document.layers[layer]).parameters);
  const hidden = (/** @type {string} */ name) =>
    grads?.[name] === undefined || isHidden({ ...firstAt(document, { layer, name }), grad: true });
  return !names.length || names.some(hidden) ? undefined : norm(names.map((name) => grads?.[name]).flat(Infinity));
}

/** @param {{layer: number, grad: boolean, side: number}} props */
export function Picture({ layer, grad, side }) {
  const [array, place] = [arrayAt(layer, grad), placeOf(network.value, layer)];
  const row = rowsAt(network.value, place) === "shared" ? [] : [sample.value];
  const first = { ...firstAt(network.value, place, sample.value), ...(grad && { grad }) };
  const letter =
    layer < 0
      ? notation.value.inputs
      : (layer === network.value.layers.length - 1 && lettersOf(network.value).output) || place.name;
  const size = array === undefined ? "?" : show(norm([array].flat(Infinity)));
  return html`<figure class="array-picture ${grad ? "grad" : "value"}">
    <div style=${{ height: `${side}px`, minWidth: `${side}px` }}>${array === undefined ? "?" : html`<${ArrayImage} array=${array} side=${side} label=${nameOf(first)} onPick=${(/** @type {number[]} */ index) => select({ ...first, index: [...row, ...index] })} />`}</div>
    <figcaption>${grad ? html`‖${gradientText(network.value, letter)}‖ <b>${size}</b>` : letter}</figcaption>
  </figure>`;
}

/** Token ids are names, and have no gradient. */
function Tokens() {
  const { inputs, data } = network.value;
  const ids = [inputs[sample.value]].flat(Infinity);
  return html`<p class="tokens">${ids.map((id) => html`<span>${visible(data?.vocabulary?.[id] ?? String(id))}</span>`)}</p>`;
}

/** @param {{layer: number, name: string, children?: any}} props */
export const Head = ({ layer, name, children }) =>
  html`<${Menu} class="small quiet" label=${`${settingsLabel(layer)}: ${name}`} button=${html`<span>${name}</span>${children}<${Icon} name="down" />`}><${Settings} layer=${layer} /><//>`;

/** With the steps, if it has them. @param {number} layer */
export function shapeAt(layer) {
  const [document, place] = [network.value, placeOf(network.value, layer)];
  return [...(rowsAt(document, place) === "step" ? [stepsOf(document)] : []), ...rowShapeAt(document, place)];
}

/** The length of a gradient's bar. @param {number | undefined} size @param {number} most */
export const barOf = (size, most) => `${size ? 100 * clamp(1 + Math.log10(size / most) / POWERS, 0.02, 1) : 0}%`;

/** @param {{layer: number, side: number, size?: number, most: number}} props */
function Block({ layer, side, size, most }) {
  const document = network.value;
  const [own, place] = [document.layers[layer], placeOf(document, layer)];
  const shape = [...(rowsAt(document, place) === "step" ? [stepsOf(document)] : []), ...rowShapeAt(document, place)];
  const [isOpen, phase] = [openCell.value?.layer === layer, beat.value?.layer === layer ? beat.value.phase : ""];
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (isOpen || phase) ref.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isOpen, phase]);
  const learns = own && document.targets && Object.keys(cellOf(own).parameters).length > 0;
  const share = size ? clamp(1 + Math.log10(size / most) / POWERS, 0.02, 1) : 0;
  return html`<li ref=${ref} class="block ${phase} ${isOpen ? "open" : ""}" data-block=${layer}>
    <${Head} layer=${layer} name=${own ? `${layer + 1} ${typeName(own)}` : t("diagram.input")} />
    <span class="shape">${shape.join(" × ") || 1}</span>
    ${
      !own && document.layers[0].type === "embedding"
        ? html`<${Tokens} />`
        : html`<div class="pictures computed"><${Picture} layer=${layer} grad=${false} side=${side} />${document.targets && html`<${Picture} layer=${layer} grad=${true} side=${side} />`}</div>`
    }
    <div class="weights grad computed" title=${learns ? t("blocks.weights.about") : undefined}>
      ${learns && html`<span>‖${gradientText(document, "θ")}‖ <b>${size === undefined ? "?" : show(size)}</b></span><i style=${{ width: `${100 * share}%` }}></i>`}
    </div>
    ${
      own &&
      html`<button type="button" class="button small" aria-pressed=${isOpen} aria-label=${t("blocks.open_layer", { number: layer + 1 })}
      onClick=${() => (chosenCell.value = isOpen ? null : { layer, t: 0 })}><${Icon} name="fit" />${t("blocks.open")}</button>`
    }
  </li>`;
}

function Loss() {
  const document = network.value;
  /** @type {Address} */
  const address = { name: "loss", index: [] };
  return html`<li class="block loss">
    <${Head} layer=${document.layers.length} name=${t("diagram.loss")} />
    ${
      document.targets &&
      html`<button type="button" class="button total computed" data-address=":loss:" onClick=${() => select(address)}>
      ${totalLetter(document)} = ${isHidden(address) ? "?" : show(numberAt(address))}</button>`
    }
  </li>`;
}

export function BlockRow() {
  const { ref, width, height } = useSize();
  const document = network.value;
  const ready = document.layers && isDescribed(document) && width > 0;
  const sizes = ready ? document.layers.map((_, layer) => weightsGradient(layer)) : [];
  const beside = height < 330;
  const side = Math.floor(
    clamp(
      beside ? height - 150 : Math.min((height - 200) / 2, (width - 130) / (sizes.length + 1) - 40),
      beside ? 36 : 72,
      beside ? 72 : 180,
    ),
  );
  return html`<div class="block-row ${beside ? "beside" : ""}" ref=${ref}>
    <ol class="scrolls" aria-label=${t("blocks.row")}>
      ${ready && d3.range(-1, sizes.length).map((layer) => html`<${Block} key=${layer} layer=${layer} side=${side} size=${sizes[layer]} most=${d3.max(sizes, (size) => size) ?? 1} />`)}
      ${ready && html`<${Loss} />`}
    </ol>
  </div>`;
}
