// What the inspector shows while nothing is selected: where to begin, and the gradients as a whole.

import { html } from "../../controls/html.js";
import { cellOf, isRecurrent, parameterFor, stepsOf } from "../../model/network.js";
import { network } from "../../state/document.js";
import { resting } from "../../state/playback.js";
import { concealed, sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { GradientCheck } from "./gradient-check.js";
import { LayerSizes } from "./layer-sizes.js";
import { follow } from "./trail.js";

/** @import { Address } from "../../model/types.js" */

export function Overview() {
  const document = network.value;
  const { layers, targets } = document;
  const row = isRecurrent(document) ? [sample.value, stepsOf(document) - 1] : [sample.value];
  const last = layers.length - 1;
  /** @type {[string, string, Address][]} */
  const starts = [["output", "value", { layer: last, name: cellOf(layers[last]).output, index: [...row, 0] }]];
  if (targets) {
    const weight = { layer: 0, name: parameterFor(layers[0], "input") ?? "", index: [0, 0], grad: true };
    starts.push(["loss", "plain", { name: "loss", index: [] }], ["gradient", "grad", weight]);
  }
  const open = targets && !concealed.value && resting.value;
  return html`<section class="overview">
      <h2>${t("inspector.welcome")}</h2>
      <p class="meaning">${t("inspector.welcome.how")}</p>
      <div class="row">${starts.map(
        ([name, tone, address]) =>
          html`<button type="button" class="button small start ${tone}" onClick=${() => follow(address)}>${t(`inspector.start.${name}`)}</button>`,
      )}</div>
      ${!targets && html`<p class="remark">${t("error.no_targets")}</p>`}
    </section>
    ${open && layers.length > 1 && html`<${LayerSizes} />`}
    ${
      open &&
      html`<div class="trust">
        <h3 class="label">${t("inspector.check.title")}</h3>
        <p class="note">${t("inspector.check.how")}</p>
        <${GradientCheck} />
      </div>`
    }`;
}
