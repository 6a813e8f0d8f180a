// Says what went wrong in a run, and offers the ways on from before it.

import { html } from "../../controls/html.js";
import { optimizerIn } from "../../model/optimizers.js";
import { saferRate } from "../../model/trouble.js";
import { network } from "../../state/document.js";
import { travelTo } from "../../state/runs.js";
import { pause, position, running, setTraining, train, trouble } from "../../state/training.js";
import { language, say, show, t } from "../../state/words.js";
import { Overflow } from "../banners.js";

/** @import { Moment } from "../../model/run.js" */

/** Clipping to length 1 still allows steps of length η, so it is no help with a larger rate. */
const CLIP = 1;

/** @param {Moment} moment */
const updateOf = ({ step }) => step.toLocaleString(language.value);

/** @param {import("../../model/trouble.js").Trouble} found */
function account({ start, best, onset, risen, dead }) {
  const sentences = [];
  if (risen) {
    const [low, high] = [best, risen].map(({ report }) => show(report.train_loss));
    const from = t(best.step ? "trouble.at_update" : "trouble.at_start", { step: updateOf(best) });
    sentences.push(t("trouble.risen", { low, high, from, step: updateOf(risen) }));
  }
  if (dead) {
    const [first, last] = [start, dead.moment].map(({ report }) => show(report.gradients?.[dead.layer]));
    sentences.push(t("trouble.dead", { layer: dead.layer + 1, first, last, step: updateOf(dead.moment) }));
  }
  sentences.push(t(risen ? "trouble.overshot" : "trouble.saturated", { lr: optimizerIn(onset.settings?.training).lr }));
  return sentences.reduce((before, after) => t("trouble.sentences", { before, after }));
}

export function Trouble() {
  const found = trouble.value;
  if (!found) return !running.value && html`<${Overflow} />`;
  const { back } = found;
  const { training } = network.value;
  const { optimizer, lr: rate } = optimizerIn(training);
  const lr = Math.min(rate, saferRate(found));
  const diverged = position.value?.diverged;
  const step = updateOf(back);

  /** @param {Record<string, any>} [changes] To train on with. */
  function goBack(changes) {
    const gesture = {};
    pause();
    travelTo(back, gesture);
    if (!changes) return;
    setTraining(changes, gesture);
    train();
  }
  /** @param {string} key @param {Record<string, any>} [changes] */
  const way = (key, changes) =>
    html`<button type="button" class="button small" onClick=${() => goBack(changes)}>${t(`trouble.${key}${back.step ? "" : ".start"}`, { lr, step })}</button>`;

  return html`<div class="train-alert" role="alert">
    <p>${diverged ? say(diverged) : account(found)}</p>
    ${
      back.layers &&
      html`<div class="ways">
        ${back.step < Number(position.value?.step) && way("back")}
        ${way("lower", { optimizer: { ...optimizer, lr } })}
        ${!training?.clip_norm && rate <= CLIP && way("clipped", { clip_norm: CLIP })}
      </div>`
    }
  </div>`;
}
