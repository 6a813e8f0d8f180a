// The choice of truncation, and its k.

import { Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { stepsOf } from "../../model/network.js";
import { edit, network } from "../../state/document.js";
import { t } from "../../state/words.js";
import { Slider } from "./slider.js";

/** @import { Truncation } from "../../model/types.js" */

export const MODES = /** @type {const} */ (["chunks", "window"]);
const LONGEST_AT_FIRST = 20;

/** Keeps k, or starts with one that cuts the sequence. @param {Truncation["mode"] | "none"} mode */
export function truncateBy(mode) {
  const { truncation, ...rest } = network.peek();
  const length = stepsOf(rest);
  const steps = truncation?.steps ?? Math.min(LONGEST_AT_FIRST, Math.ceil(length / (length > 8 ? 3 : 2)));
  edit(mode === "none" ? rest : { ...rest, truncation: { mode, steps } });
}

export function TruncationControl() {
  const { truncation } = network.value;
  const length = stepsOf(network.value);
  const options = ["none", ...MODES].map((value) => ({ value, label: t(`time.cut.${value}`) }));
  /** @param {number} steps @param {unknown} gesture */
  const setSteps = (steps, gesture) =>
    truncation && edit({ ...network.peek(), truncation: { ...truncation, steps } }, gesture);
  return html`<div class="truncation-control editing">
    <${Select} value=${truncation?.mode ?? "none"} options=${options} label=${t("time.view.truncation")} onChange=${truncateBy} />
    ${
      truncation &&
      html`<${Tex} tex="k" /><${Slider} value=${truncation.steps} min=${1} max=${length} limit=${Math.max(length, truncation.steps)}
        step=${1} label=${t("time.cut.steps")} onChange=${setSteps} />`
    }
  </div>`;
}
