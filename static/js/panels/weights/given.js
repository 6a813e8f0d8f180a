// One array that the document gives, beside its gradient: a parameter, an initial state or a graph's upstream gradient.

import { useSignal } from "@preact/signals";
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

/** @param {{array: any, what: string}} props */
const Copy = ({ array, what }) =>
  html`<button type="button" class="button small quiet" disabled=${!array} aria-label=${t("weights.copy_of", { what })}
    onClick=${() =>
      copy(
        asMatrix(array)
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

/** @param {{layer?: number, name: string}} props Without `layer`, the upstream gradient. */
export function Given({ layer, name }) {
  const scroll = useSignal({ left: 0, top: 0 });
  const document = network.value;
  const declared = layer === undefined ? undefined : layersOf(document)[layer];
  const kind = kindOf(document, { layer, name });
  if (!kind) return null;
  const whole = declared ? arrayOf(declared, name) : document.upstream;
  const ownState = declared && kind === "state" && isPerSample(declared, name);
  const given = ownState ? whole[sample.value] : whole;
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
    const array = nested(pastedInto(asMatrix(given), parseMatrix(text, columns, rows), row, column).flat(), shape);
    if (layer === undefined) edit({ ...document, upstream: array });
    else edit(withArray(document, layer, name, ownState ? whole.with(sample.value, array) : array));
  }
  const inTorch = declared?.torch_names?.[name];
  const frozen = !!declared && isFrozen(declared, name);
  const freeze = () => edit(withFrozen(document, layer ?? 0, name, !frozen));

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
        ${kind === "parameter" && html`<label class="label row tight"><input type="checkbox" checked=${frozen} onChange=${freeze} />${t("bias.frozen")}</label>`}
        ${isMatrix && html`<${Copy} array=${given} what=${what} />`}
      </div>
      <${NumberGrid} ...${grid} label=${what} addressAt=${addressAt} most=${depth(given)} onPaste=${onPaste} />
    </div>
    ${
      declared &&
      hasLoss(document) &&
      html`<div class="matrix">
      <div class="row tight">
        <${Tex} class="grad" tex=${gradientTex(totalSymbol(document), symbol)} />
        ${isMatrix && html`<${Copy} array=${grads} what=${gradWhat} />`}
      </div>
      <${NumberGrid} ...${grid} label=${gradWhat} most=${depth(grads, true)}
        addressAt=${(/** @type {number} */ row, /** @type {number} */ column) => ({ ...addressAt(row, column), grad: true })} />
    </div>`
    }
  </div>`;
}
