// The size of the gradient in each layer on a log scale, beside what another activation would give.

import { useState } from "preact/hooks";
import { Axes, powerMargin, powerTicks, wholeTicks } from "../../charts/axes.js";
import { Legend, lineThrough, Plot } from "../../charts/plot.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { withNormalisation, withSkips } from "../../model/block-edits.js";
import { cellOf } from "../../model/layer.js";
import { untitled } from "../../model/layer-edits.js";
import { isRecurrent } from "../../model/network.js";
import { hasText, layersOf } from "../../model/structure.js";
import { changeLayers } from "../../state/block-edits.js";
import { edit, network } from "../../state/document.js";
import { say, show, t } from "../../state/words.js";

/** @import { Network } from "../../model/types.js" */

/** From this many layers on, the comparison with ReLU is shown unasked. */
const DEEP = 5;

/** @param {Network} document */
const hiddenActivations = (document) => [
  ...new Set(
    layersOf(document)
      .slice(0, -1)
      .flatMap((layer) => layer.activation ?? []),
  ),
];

/** The activation worth comparing with, if the hidden layers have any. @param {Network} document */
function rivalOf(document) {
  const used = hiddenActivations(document);
  // An activation inside a typed text would stay as it is.
  if (!used.length || layersOf(document).slice(0, -1).some(hasText)) return undefined;
  return used.every((name) => name === "relu") ? "sigmoid" : "relu";
}

/** @param {string} activation */
function switchTo(activation) {
  const now = network.peek();
  const last = now.layers.length - 1;
  const layers = now.layers.map((layer, at) => (layer.activation && at < last ? { ...layer, activation } : layer));
  edit({ ...untitled(now), layers });
}

/** What else lets a gradient through a deep network. */
function Remedies() {
  const document = network.value;
  if (layersOf(document).length < DEEP || isRecurrent(document)) return null;
  const offered = Object.entries({ skips: withSkips, norms: withNormalisation }).filter(([, change]) =>
    change(document),
  );
  return html`<div class="row editing">${offered.map(
    ([name, change]) =>
      html`<button type="button" class="button small" onClick=${() => changeLayers((from) => [change(from) ?? from.layers])}>${t(`blocks.add_${name}`)}</button>`,
  )}</div>`;
}

export function LayerSizes() {
  const [asked, setAsked] = useState(/** @type {boolean | null} */ (null));
  const { data, query, error } = useLive(() => {
    const rival = rivalOf(network.value);
    const compare = rival && (asked ?? (rival === "relu" && layersOf(network.value).length >= DEEP)) ? [rival] : [];
    return network.value.targets && { path: "api/layer-sizes", body: { network: network.value, compare } };
  }, [asked]);
  if (error) return html`<p class="note">${say(error.said)}</p>`;
  if (!data || !query) return null;

  const used = hiddenActivations(query.body.network);
  const rival = rivalOf(query.body.network);
  const comparing = query.body.compare.length > 0;
  const name = t(`function.${rival ?? "relu"}`);
  /** @type {{tone: string, label: string, sizes: number[]}[]} */
  const series = [
    { tone: "grad", label: t(used.length === 1 ? `function.${used[0]}` : "inspector.sizes.own"), sizes: data.sizes },
  ];
  if (rival && comparing) series.push({ tone: "muted", label: name, sizes: data.compared[rival] });
  const all = layersOf(query.body.network);
  // A layer without parameters has no gradient to measure.
  const layers = all.flatMap((layer, at) => (Object.keys(cellOf(layer).parameters).length ? [at + 1] : []));
  if (!layers.length) return null;
  for (const one of series) one.sizes = layers.map((number) => one.sizes[number - 1]);
  const powers = series.flatMap(({ sizes }) => sizes.map(Math.log10)).filter(Number.isFinite);
  const top = powers.length ? Math.ceil(Math.max(...powers)) : 0;
  const bottom = Math.min(top - 2, Math.floor(Math.min(...powers)));

  /** @param {import("../../charts/plot.js").Frame} frame */
  function draw(frame) {
    const { x, y, em } = frame;
    return html`<${Axes} ...${frame} across=${wholeTicks(x, layers.length > 12 ? 6 : 10)} up=${powerTicks(y, 5)} title=${t("inspector.sizes.layer")} />
      <${Legend} frame=${frame} keys=${series} />
      ${series.toReversed().map(({ tone, sizes }) => {
        const logs = sizes.map(Math.log10);
        // A log scale has no place for 0 or ∞, so they are written at its edges.
        const dots = logs.map((log, at) =>
          Number.isFinite(log)
            ? html`<circle class="dot ${tone}" cx=${x(layers[at])} cy=${y(log)} r=${(layers.length > 25 ? 0.15 : 0.28) * em}><title>${show(sizes[at])}</title></circle>`
            : html`<text class="key ${tone}" x=${x(layers[at])} y=${log < 0 ? y(bottom) - em / 4 : y(top) + em} text-anchor="middle">${show(sizes[at])}</text>`,
        );
        return html`<path class="line ${tone}" d=${lineThrough(frame, layers, logs)} />${dots}`;
      })}`;
  }

  /** @param {string} activation */
  function switchAndCompare(activation) {
    setAsked(true);
    switchTo(activation);
  }

  /** @param {number[]} sizes */
  function verdict(sizes) {
    const ratio = sizes[0] / sizes[sizes.length - 1];
    if (sizes[0] === 0) return t("inspector.sizes.zero");
    return ratio > 0 && Number.isFinite(ratio)
      ? t("inspector.sizes.ratio", { ratio: show(ratio) })
      : t("inspector.sizes.no_ratio");
  }

  return html`<section class="layer-sizes computed">
    <h3 class="label">${t("inspector.sizes")}</h3>
    <${Plot} name="gradient-by-layer" label=${t("inspector.sizes")} height=${15} margins=${[2.2, 0.5, 3.1, powerMargin([bottom, top])]}
      across=${[0.6, all.length + 0.4]} up=${[bottom, top]} draw=${draw} />
    ${series.map(
      ({ tone, label, sizes }) =>
        html`<p class="ratio">${comparing && html`<b class=${tone}>${t("inspector.sizes.with", { name: label })} </b>`}${verdict(sizes)}</p>`,
    )}
    ${
      rival &&
      html`<div class="row">
        <button type="button" class="button small" aria-pressed=${comparing} onClick=${() => setAsked(!comparing)}>${t("inspector.sizes.compare", { name })}</button>
        ${comparing && html`<button type="button" class="button small editing" onClick=${() => switchAndCompare(rival)}>${t("inspector.sizes.switch", { name })}</button>`}
      </div>`
    }
    <${Remedies} />
  </section>`;
}
