// The overview of a recurrent network that reads ahead, where a loss reaches later steps as well as earlier ones.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { cellOf, looksAhead, runsBackward } from "../../model/layer.js";
import { isRecurrent, samplesOf, scoresSteps, stepsOf } from "../../model/network.js";
import { norm } from "../../model/numbers.js";
import { hasState, scoredSteps, withOneLoss } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import { leanTraces, shape, tracePath } from "../../state/trace.js";
import { followedLoss, sample } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { canPlot, SizeCurves } from "./size-curves.js";

/** @param {import("../../model/types.js").Network} document */
export const readsAhead = (document) =>
  isRecurrent(document) && !!document.targets && stepsOf(document) > 1 && document.layers.some(looksAhead);

/** The step whose loss is followed, or else the one nearest the middle, which has the most on both sides. */
function stepOfLoss() {
  const middle = (stepsOf(network.value) - 1) / 2;
  return followedLoss.value?.t ?? d3.least(scoredSteps(network.value, sample.value), (at) => Math.abs(at - middle));
}

export function BothWays() {
  const reading = useMemo(leanTraces, []);
  const { data, query, error } = useLive(() => {
    if (!readsAhead(network.value)) return null;
    const step = scoresSteps(network.value) ? stepOfLoss() : undefined;
    const body = withOneLoss(network.value, step);
    return {
      path: tracePath(sample.value),
      body,
      step,
      reading: reading(),
      about: [step, sample.value, shape.value].join(),
    };
  });
  if (error) return html`<p class="note">${say(error.said)}</p>`;
  if (!data || !query) return null;
  const { body: asked, step } = /** @type {any} */ (query);
  const layer = asked.layers.findIndex(hasState);
  const ways = d3.group(cellOf(asked.layers[layer]).states, (name) => runsBackward(asked.layers[layer], name));
  const curves = d3
    .sort(ways, ([backward]) => backward)
    .map(([backward, [name]]) => ({
      tone: backward && ways.size > 1 ? "muted" : "grad",
      label: t("inspector.time.at", { name, layer: layer + 1 }),
      sizes: (data.layers[layer].grads[name]?.[0] ?? []).map((/** @type {any} */ row) => norm([row].flat(Infinity))),
    }));
  if (!canPlot(curves)) return null;
  const label = t(step === undefined ? "inspector.ahead.whole" : "inspector.ahead.one", { step: step + 1 });
  return html`<section class="over-time both-ways computed">
    <${SizeCurves} name="gradient-by-step" label=${label} axis=${t("inspector.ahead.step")} first=${1} curves=${curves} />
    <p class="note">
      ${t(ways.has(true) ? "inspector.ahead.backward" : "inspector.ahead.sequence")}
      ${samplesOf(asked) > 1 && ` ${t("inspector.ahead.sample", { number: sample.value + 1 })}`}
    </p>
  </section>`;
}
