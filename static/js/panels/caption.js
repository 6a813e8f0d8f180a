// The sentence that says what the current step of playback does.

import { computed } from "@preact/signals";
import { graphCaption } from "../graph/captions.js";
import { cellOf, isPlain } from "../model/layer.js";
import { hasManyLosses, isRecurrent, stepsOf, totalLetter } from "../model/network.js";
import { OpenedTimeline } from "../model/opened-timeline.js";
import { isBlock, isGraph, isTyped, lossText } from "../model/structure.js";
import { gradientWords } from "../model/symbols.js";
import { keeps } from "../model/timeline.js";
import { network } from "../state/document.js";
import { resting, spokenBeat, timeline } from "../state/playback.js";
import { followedLoss, reversed, sample } from "../state/view.js";
import { t } from "../state/words.js";

/** @import { Beat } from "../model/timeline.js" */
/** @import { Network } from "../model/types.js" */

/** @type {Record<string, string>} */
const SAID_AS = { conv1d: "conv", conv2d: "conv" };

/** @param {Network} document @param {Beat} now */
function feedForwardKey(document, { phase, layer = 0 }) {
  const last = layer === document.layers.length - 1;
  const { activation } = document.layers[layer];
  if (isTyped(document.layers[layer]) || cellOf(document.layers[layer]).states.length) return `caption.${phase}_lines`;
  if (phase === "forward") return activation === "linear" ? "caption.forward_linear" : "caption.forward";
  if (last && String(document.loss).endsWith("cross_entropy")) return "caption.backward_cross_entropy";
  if (activation === "softmax") return "caption.backward_softmax";
  return last ? "caption.backward_output" : "caption.backward";
}

/** @param {Network} document @param {Beat} now */
function recurrentKey(document, { phase, layer, t: step = 0 }) {
  const shown = layer === undefined ? undefined : document.layers[layer];
  const carries = !shown || cellOf(shown).states.length > 0;
  if (phase === "forward") {
    if (!carries) return "caption.step_dense";
    if (shown && isTyped(shown)) return "caption.step_lines";
    return shown && !isPlain(shown) ? "caption.step_gated" : "caption.step";
  }
  const followed = followedLoss.value?.t;
  if (!carries)
    return (followed ?? step) === step && document.targets?.[sample.value][step]
      ? "caption.back_dense"
      : "caption.back_dense_idle";
  if (followed !== undefined)
    return step > 0 && !keeps(document, followed, step - 1) ? "caption.back_one_cut" : "caption.back_one";
  if (step === stepsOf(document) - 1) return "caption.back_last";
  if (!keeps(document, step + 1, step)) return "caption.back_cut";
  return document.truncation?.mode === "window" ? "caption.back_window" : "caption.back";
}

export const caption = computed(() => {
  const document = network.value;
  const now = spokenBeat.value;
  if (isGraph(document)) return graphCaption(now);
  const inside = now?.node && graphCaption(now);
  if (inside) return inside;
  if (!now) {
    if (!resting.value) return t("caption.start");
    if (!document.targets) return t("caption.no_targets");
    return t(reversed.value && !isRecurrent(document) ? "caption.reversed" : "caption.rest");
  }
  const { phase, layer, unit } = now;
  const number = (layer ?? 0) + 1;
  const activation = document.layers[layer ?? 0].activation;
  const args = {
    letter: totalLetter(document),
    ...gradientWords(document),
    layer: number,
    next: number + 1,
    who: t(unit === undefined ? "caption.each_unit" : "caption.one_unit", { layer: number, unit: (unit ?? 0) + 1 }),
    function: activation && t(`function.${activation}`),
    loss: t(`loss.${lossText(document) !== undefined ? "equations" : document.loss}`),
    step: (now.t ?? 0) + 1,
    from: (followedLoss.value?.t ?? 0) + 1,
    count: document.inputs.length,
    k: document.truncation?.steps,
  };
  if (phase === "loss") return t(hasManyLosses(document) ? `caption.loss_${document.reduction}` : "caption.loss", args);
  if (phase === "update") return t("caption.update", args);
  if (phase === "weights") {
    return t(
      isRecurrent(document)
        ? "caption.weights_shared"
        : isTyped(document.layers[layer ?? 0])
          ? "caption.weights_lines"
          : document.inputs.length > 1
            ? "caption.weights_batch"
            : layer === undefined
              ? "caption.weights_all"
              : "caption.weights",
      args,
    );
  }
  if (!now.node && timeline.value instanceof OpenedTimeline && timeline.value.layer === layer)
    return t("blocks.caption.arrives", args);
  const { type } = document.layers[layer ?? 0];
  if (!now.node && now.t === undefined && isBlock({ type }))
    return t(`blocks.caption.${phase}.${SAID_AS[type] ?? type}`, args);
  return t(now.t === undefined ? feedForwardKey(document, now) : recurrentKey(document, now), args);
});
