// The caption of the Update phase: the loss before, as predicted and after, and the button that makes the step.

import { html } from "../controls/html.js";
import { NumberField } from "../controls/number-field.js";
import { notation } from "../model/notation.js";
import { format } from "../model/numbers.js";
import { network } from "../state/document.js";
import { seek } from "../state/playback.js";
import { digits } from "../state/preferences.js";
import { applyUpdate, setTraining } from "../state/training.js";
import { update } from "../state/update.js";
import { concealed } from "../state/view.js";
import { say, t } from "../state/words.js";
import { caption } from "./caption.js";

/** @param {number} lr @param {unknown} gesture */
const setRate = (lr, gesture) =>
  setTraining({ optimizer: { name: "sgd", ...network.peek().training?.optimizer, lr } }, gesture);

export function UpdateSummary() {
  const { data, error, pending } = update.value;
  if (error) return say(error.said);
  if (!data || concealed.value) return caption.value;
  const losses = [data.loss_before, data.loss_predicted, data.loss_after];
  // A small step changes only the later digits, so show as many as it takes to tell the three apart.
  let shown = digits.value;
  while (shown < 9 && new Set(losses.map((loss) => format(loss, shown))).size < new Set(losses).size) shown++;
  const [before, predicted, after] = losses.map((loss) => format(loss, shown));
  const lr = network.value.training?.optimizer?.lr ?? data.optimizer.lr;
  function apply() {
    applyUpdate(data);
    seek(null);
  }
  return html`<span class="update-summary">
    <span class="computed">${t(data.optimizer.name === "sgd" && !data.optimizer.momentum && !data.optimizer.weight_decay ? "update.plain" : "update.optimizer")} ${t("update.losses", { before, predicted, after })}</span>
    <span class="row tight editing">
      ${notation.value.rate}<${NumberField} label=${t("update.rate")} value=${lr} min=${0} step=${10 ** Math.floor(Math.log10(lr || 0.1) - 0.5)} onChange=${setRate} />
      <button type="button" class="button small primary" disabled=${pending || !data.finite} onClick=${apply}>${t("update.apply")}</button>
    </span>
  </span>`;
}
