// The overview of a recurrent network: a gradient as a double sum, and how it changes with the distance from its loss.

import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { cellOf, looksAhead } from "../../model/layer.js";
import { isRecurrent, lossLetter, samplesOf, stepsOf } from "../../model/network.js";
import { notation } from "../../model/notation.js";
import { layersOf } from "../../model/structure.js";
import { takenBy } from "../../model/symbols.js";
import { hasState, scoredSteps } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import { entry, timeView } from "../../state/through-time.js";
import { chosenCell, followedLoss, tab, timePanel } from "../../state/view.js";
import { say, show, t } from "../../state/words.js";
import { Rule } from "./formula.js";
import { SignedBars } from "./signed-bars.js";
import { canPlot, SizeCurves } from "./size-curves.js";

/** A longer sequence's terms are left to the panel on time, which asks for them only when it is open. */
const MOST_STEPS = 16;
const MOST_BARS = 4;

/** Whether a network's gradients can be taken apart step by step. @param {import("../../model/types.js").Network} document */
export const isStepwise = (document) =>
  isRecurrent(document) &&
  !!document.targets &&
  !document.layers.some((layer) => looksAhead(layer) || (layer.type === "batch_norm" && document.mode !== "eval"));

/** Another kind of network may come a moment before the overview is taken down. @param {string} path @param {object} body */
const ask = (path, body) => (isStepwise(network.value) ? { path, body: { network: network.value, ...body } } : null);

/** The terms of the chosen entry's gradient, added up by how far back each goes. */
function DoubleSum() {
  const symbol = useLive(() => (entry.value.name ? ask("api/explain", { of: { ...entry.value, grad: true } }) : null))
    .data?.tex;
  const { data } = useLive(() => {
    const { layer, name: parameter, index } = entry.value;
    return parameter && stepsOf(network.value) <= MOST_STEPS ? ask("api/bptt", { layer, parameter, index }) : null;
  });
  if (!symbol) return null;
  const document = network.value;
  const [many, mean] = [samplesOf(document) > 1, document.reduction === "mean"];
  const loss = `${lossLetter(document)}${many ? `^{${notation.value.sample.replace("#", "n")}}` : ""}_t`;
  const term = `\\frac{\\partial ${loss}}{\\partial ${takenBy(symbol)}}`;
  const rule = `${symbol}=${mean ? "\\frac1N" : ""}${many ? "\\sum_n" : ""}\\sum_t\\sum_{s\\le t}\\left.${term}\\right|_s`;
  /** @type {number[]} */
  const sums = [];
  for (const [loss, row] of data?.terms.entries() ?? []) {
    for (let s = loss; s >= 0 && data.kept[loss][s]; s--) {
      const bar = Math.min(loss - s, MOST_BARS - 1);
      sums[bar] = (sums[bar] ?? 0) + row[s];
    }
  }
  const further = (/** @type {number} */ at) => at === MOST_BARS - 1 && data.terms.length > MOST_BARS;
  const bars = sums.map((value, count) => ({
    label: t(`inspector.time.${further(count) ? "further" : count ? "back" : "own"}`, { count }),
    value,
  }));
  const truncated = !!document.truncation && document.truncation.steps < stepsOf(document);
  return html`<section class="over-time double-sum computed">
    <h3 class="label">${t(many ? "inspector.time.sum_each" : "inspector.time.sum")}</h3>
    <${Rule} tex=${rule} />
    <p class="note">${t("inspector.time.how")} ${truncated && t("inspector.time.truncated")}</p>
    ${bars.length > 0 && html`<${SignedBars} bars=${bars} total=${{ label: t("inspector.paths.gradient"), value: data.kept_total }} />`}
  </section>`;
}

function ByDistance() {
  const { data, query, error } = useLive(() => {
    const last = followedLoss.value?.t ?? scoredSteps(network.value, undefined).at(-1);
    const layers = layersOf(network.value);
    const layer = hasState(layers[entry.value.layer]) ? entry.value.layer : layers.findIndex(hasState);
    return last ? ask("api/bptt", { layer, t: last }) : null;
  });
  if (error) return html`<p class="note">${say(error.said)}</p>`;
  if (!data || !query) return null;
  const { t: last, layer, network: asked } = /** @type {any} */ (query.body);
  const { output, states } = cellOf(asked.layers[layer]);
  const curves = [
    { tone: "grad", name: output, row: data.flow },
    { tone: "muted", name: states.filter((name) => name !== output).join(", "), row: data.cell_flow },
  ]
    .filter(({ row }) => row)
    .map(({ tone, name, row }) => ({
      ...{ tone, name, label: t("inspector.time.at", { name, layer: layer + 1 }) },
      sizes: /** @type {number[]} */ (row.slice(0, last + 1).reverse()),
    }));
  if (!canPlot(curves)) return html`<p class="remark">${t("inspector.time.silent", { step: last + 1 })}</p>`;
  const { sizes, name } = curves[curves.length - 1];
  const ratio = sizes[last] / sizes[0];
  return html`<section class="over-time by-distance computed">
    <${SizeCurves} name="gradient-by-distance" label=${t("inspector.time.flow", { step: last + 1 })} axis=${t("inspector.time.distance")} first=${0} curves=${curves} />
    <p class="ratio">
      ${Number.isFinite(ratio) && t("inspector.time.ratio", { count: last, name, ratio: show(ratio) })}
      ${!data.kept[0] && ` ${t("inspector.time.cut", { count: last - data.kept.indexOf(true) })}`}
    </p>
    <div class="row"><button type="button" class="button small" onClick=${showTerms}>${t("inspector.time.terms")}</button></div>
  </section>`;
}

function showTerms() {
  [tab.value, chosenCell.value, timeView.value, timePanel.value] = ["trace", null, "terms", true];
}

export const OverTime = () => html`<${DoubleSum} /><${ByDistance} />`;
