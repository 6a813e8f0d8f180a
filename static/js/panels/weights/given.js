// One array that the document gives, beside its gradient: a parameter, an initial state or a graph's upstream gradient.

import { computed, useSignal } from "@preact/signals";
import { copy } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { NumberGrid } from "../../controls/number-grid.js";
import { Tex } from "../../controls/tex.js";
import { ShapeButton } from "../../editor/givens.js";
import { kindOf, nodeAt } from "../../model/addressed.js";
import { asMatrix, nested, shapeOfArray, sizeOf, unravel } from "../../model/arrays.js";
import { isFrozen, withArray, withFrozen } from "../../model/edits.js";
import { arrayOf, cellOf, isPerSample } from "../../model/layer.js";
import { hasLoss, totalLetter } from "../../model/network.js";
import { notation } from "../../model/notation.js";
import { largest } from "../../model/numbers.js";
import { parseMatrix, pastedInto } from "../../model/paste.js";
import { hasText, isGraph, isTyped, layersOf } from "../../model/structure.js";
import { gradientTex } from "../../model/symbols.js";
import { edit, network } from "../../state/document.js";
import { isHidden } from "../../state/playback.js";
import { traced } from "../../state/trace.js";
import { sample } from "../../state/view.js";
import { t } from "../../state/words.js";

/** @import { Network } from "../../model/types.js" */

/** All but the cells, which read their own numbers, is rendered for each trace and not for each edit of a drag too. */
const framed = computed(() => traced.value?.network ?? network.value);

/** @param {{read?: () => any, what: string}} props */
const Copy = ({ read, what }) =>
  html`<button type="button" class="button small quiet" disabled=${!read} aria-label=${t("weights.copy_of", { what })}
    onClick=${() =>
      copy(
        asMatrix(read?.())
          .map((row) => row.join("\t"))
          .join("\n"),
      )}>${t("weights.copy")}</button>`;

/** @param {Network} document @param {number} layer @param {string} name */
function symbolOf(document, layer, name) {
  const mark = layersOf(document).length > 1 ? `^{${notation.value.layer.replace("#", String(layer + 1))}}` : "";
  const typed = nodeAt(document, { layer, name })?.tex;
  if (typed) return typed.includes("_{") ? typed.replace("_{", `${mark}_{`) : typed + mark;
  const tag = name.slice(1).replace("_", "");
  return `${name[0]}${mark}${tag ? `_{${tag}}` : ""}`;
}

/** The TeX of what the gradients are taken of. @param {Network} document */
export function totalSymbol(document) {
  const letter = totalLetter(document);
  return isGraph(document) && document.upstream === undefined ? symbolOf(document, 0, letter) : letter;
}

/** @param {{layer: number, name: string}} props */
function Frozen({ layer, name }) {
  const declared = layersOf(network.value)[layer];
  const frozen = !!declared && isFrozen(declared, name);
  const toggle = () => edit(withFrozen(network.peek(), layer, name, !frozen));
  return html`<label class="label row tight"><input type="checkbox" checked=${frozen} onChange=${toggle} />${t("bias.frozen")}</label>`;
}

/** The array, or the shown sample's part of it, and how to put another in its place. @param {Network} document @param {number | undefined} layer @param {string} name */
function givenIn(document, layer, name) {
  if (layer === undefined)
    return { array: document.upstream, replace: (/** @type {any} */ upstream) => edit({ ...document, upstream }) };
  const declared = layersOf(document)[layer];
  const whole = arrayOf(declared, name);
  const own = kindOf(document, { layer, name }) === "state" && isPerSample(declared, name);
  return {
    array: own ? whole[sample.value] : whole,
    replace: (/** @type {any} */ next) =>
      edit(withArray(document, layer, name, own ? whole.with(sample.value, next) : next)),
  };
}

/** @param {{layer?: number, name: string}} props Without `layer`, the upstream gradient. */
export function Given({ layer, name }) {
  const scroll = useSignal({ left: 0, top: 0 });
  const document = framed.value;
  const declared = layer === undefined ? undefined : layersOf(document)[layer];
  const kind = kindOf(document, { layer, name });
  if (!kind) return null;
  const given = givenIn(document, layer, name).array;
  const latest = () => givenIn(network.peek(), layer, name);
  const shape = shapeOfArray(given);
  const isMatrix = shape.length > 1;
  const columns = isMatrix ? shape[shape.length - 1] : 1;
  const rows = sizeOf(shape) / columns;
  const addressAt = (/** @type {number} */ row, /** @type {number} */ column) => ({
    layer,
    name,
    index: [...(kind === "state" ? [sample.value] : []), ...unravel(row * columns + column, shape)],
  });
  const traces = traced.value?.trace.layers[layer ?? -1]?.grads[name];
  const grads = isHidden({ ...addressAt(0, 0), grad: true }) ? undefined : kind === "state" ? traces?.[0] : traces;

  /** @param {string} text @param {number} row @param {number} column */
  function onPaste(text, row, column) {
    const { array, replace } = latest();
    replace(nested(pastedInto(asMatrix(array), parseMatrix(text, columns, rows), row, column).flat(), shape));
  }
  const inTorch = declared?.torch_names?.[name];

  const symbol =
    layer === undefined
      ? gradientTex(totalSymbol(document), symbolOf(document, 0, cellOf(layersOf(document)[0]).output))
      : symbolOf(document, layer, name);
  const rowName = (/** @type {number} */ row) =>
    unravel(row, isMatrix ? shape.slice(0, -1) : shape)
      .map((at) => at + 1)
      .join(",");
  const grid = {
    rows,
    columns,
    scroll,
    rowName,
    columnName: (/** @type {number} */ at) => (isMatrix ? String(at + 1) : ""),
  };
  const what =
    layer === undefined
      ? t("name.upstream")
      : isGraph(document)
        ? name
        : t("weights.of_layer", { name, number: layer + 1 });
  const gradWhat = t("name.grad", { of: what });
  const depth = (/** @type {any} */ array, finite = false) =>
    declared && isTyped(declared) && !shape.length ? undefined : largest([array ?? []], finite);
  return html`<div class="pair ${columns > 5 && columns <= 11 ? "whole" : ""}">
    <div class="matrix">
      <div class="row tight">
        <${Tex} tex=${symbol} />${kind === "parameter" && declared && hasText(declared) && html`<${ShapeButton} layer=${layer} name=${name} />`}
        ${inTorch && html`<code class="label torch-name" title=${inTorch}>${inTorch}</code>`}
        ${kind === "parameter" && html`<${Frozen} layer=${layer} name=${name} />`}
        ${isMatrix && html`<${Copy} read=${() => latest().array} what=${what} />`}
      </div>
      <${NumberGrid} ...${grid} label=${what} addressAt=${addressAt} most=${depth(given)} onPaste=${onPaste} />
    </div>
    ${
      declared &&
      hasLoss(document) &&
      html`<div class="matrix">
      <div class="row tight">
        <${Tex} class="grad" tex=${gradientTex(totalSymbol(document), symbol)} />
        ${isMatrix && html`<${Copy} read=${grads && (() => grads)} what=${gradWhat} />`}
      </div>
      <${NumberGrid} ...${grid} label=${gradWhat} most=${depth(grads, true)}
        addressAt=${(/** @type {number} */ row, /** @type {number} */ column) => ({ ...addressAt(row, column), grad: true })} />
    </div>`
    }
  </div>`;
}
