// The overview of a recurrent network: a gradient as a double sum, and how it changes with the distance from its loss.

import * as d3 from "d3";
import { Axes, powerMargin, powerTicks, wholeTicks } from "../../charts/axes.js";
import { Legend, lineThrough, Plot } from "../../charts/plot.js";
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
  const series = [
    { tone: "grad", label: output, row: data.flow },
    { tone: "muted", label: states.filter((name) => name !== output).join(", "), row: data.cell_flow },
  ].flatMap(({ row, ...key }) =>
    row ? { ...key, sizes: /** @type {number[]} */ (row.slice(0, last + 1).reverse()) } : [],
  );
  const powers = series.flatMap(({ sizes }) => sizes.map(Math.log10)).filter(Number.isFinite);
  if (!powers.length) return html`<p class="remark">${t("inspector.time.silent", { step: last + 1 })}</p>`;
  const top = Math.ceil(Math.max(...powers));
  const bottom = Math.min(top - 1, Math.floor(Math.min(...powers)));
  const title = t("inspector.time.flow", { step: last + 1 });

  /** @param {import("../../charts/plot.js").Frame} frame */
  const draw = (frame) =>
    html`<${Axes} ...${frame} across=${wholeTicks(frame.x, 6)} up=${powerTicks(frame.y, 4)} title=${t("inspector.time.distance")} />
      <${Legend} frame=${frame} keys=${series.map(({ tone, label }) => ({ tone, label: t("inspector.time.at", { name: label, layer: layer + 1 }) }))} />
      ${series.map(({ tone, sizes }) => {
        const logs = sizes.map(Math.log10);
        const dot = (/** @type {number} */ log, /** @type {number} */ at) =>
          Number.isFinite(log) &&
          html`<circle class="dot ${tone}" cx=${frame.x(at)} cy=${frame.y(log)} r=${0.25 * frame.em} />`;
        return html`<path class="line ${tone}" d=${lineThrough(frame, d3.range(last + 1), logs)} />${last < 25 && logs.map(dot)}`;
      })}`;

  const { sizes, label: name } = series[series.length - 1];
  const ratio = sizes[last] / sizes[0];
  return html`<section class="over-time by-distance computed">
    <h3 class="label">${title}</h3>
    <${Plot} name="gradient-by-distance" label=${title} height=${12} margins=${[2.2, 0.8, 3.1, powerMargin([bottom, top])]} across=${[0, last]} up=${[bottom, top]} draw=${draw} />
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
