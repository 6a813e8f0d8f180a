// What the inspector shows while nothing is selected: where to begin, and the gradients as a whole.

import { html } from "../../controls/html.js";
import { firstAt } from "../../model/addressed.js";
import { shapeOfArray, unravel } from "../../model/arrays.js";
import { cellOf } from "../../model/layer.js";
import { hasLoss, stepsOf } from "../../model/network.js";
import { isGraph, layersOf } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { resting } from "../../state/playback.js";
import { traced } from "../../state/trace.js";
import { concealed, sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { BothWays, readsAhead } from "./both-ways.js";
import { GradientCheck } from "./gradient-check.js";
import { LayerSizes } from "./layer-sizes.js";
import { isStepwise, OverTime } from "./over-time.js";
import { Symptoms } from "./symptoms.js";
import { follow } from "./trail.js";

/** @import { Address } from "../../model/types.js" */

/** A gradient of 0 shows little, so the first that is not stands in for it. @param {Address} usual @returns {Address} */
function firstLive(usual) {
  const layers = concealed.peek() || !usual.grad ? [] : (traced.peek()?.trace.layers ?? []);
  for (const [layer, { grads }] of layers.entries()) {
    for (const name of Object.keys(cellOf(layersOf(network.peek())[layer]).parameters)) {
      const position = [grads[name]].flat(Infinity).findIndex(Boolean);
      if (position >= 0) return { layer, name, index: unravel(position, shapeOfArray(grads[name])), grad: true };
    }
  }
  return usual;
}

export function Overview() {
  const document = network.value;
  const [layers, targets] = [layersOf(document), hasLoss(document)];
  const first = (/** @type {number} */ layer, /** @type {string} */ name) =>
    firstAt(document, { layer, name }, sample.value, stepsOf(document) - 1);
  const last = layers.length - 1;
  /** @type {[string, string, Address][]} */
  const starts = [["output", "value", first(last, cellOf(layers[last]).output)]];
  if (targets) {
    const [name = cellOf(layers[0]).output] = Object.keys(cellOf(layers[0]).parameters);
    starts.push(
      ["loss", "plain", { name: "loss", index: [] }],
      [isGraph(document) ? "given" : "gradient", "grad", { ...first(0, name), grad: true }],
    );
  }
  const open = targets && !concealed.value && resting.value;
  return html`<section class="overview">
      <h2>${t("inspector.welcome")}</h2>
      <p class="meaning">${t(isGraph(document) ? "inspector.welcome.graph" : "inspector.welcome.how")}</p>
      <div class="row">${starts.map(
        ([name, tone, address]) =>
          html`<button type="button" class="button small start ${tone}" onClick=${() => follow(firstLive(address))}>${t(`inspector.start.${name}`)}</button>`,
      )}</div>
      ${!targets && !isGraph(document) && html`<p class="remark">${t("error.no_targets")}</p>`}
    </section>
    ${open && html`<${Symptoms} />`}
    ${open && readsAhead(document) && html`<${BothWays} />`}
    ${open && (isStepwise(document) ? html`<${OverTime} />` : layers.length > 1 && html`<${LayerSizes} />`)}
    ${
      open &&
      html`<div class="trust">
        <h3 class="label">${t("inspector.check.title")}</h3>
        <p class="note">${t("inspector.check.how")}</p>
        <${GradientCheck} />
      </div>`
    }`;
}
