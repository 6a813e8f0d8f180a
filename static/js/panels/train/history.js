// The charts of a run: its loss, its accuracy, and the size of each layer's gradient.

import { signal } from "@preact/signals";
import * as d3 from "d3";
import { palette } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { isGraph, layersOf } from "../../model/structure.js";
import { choiceInLink } from "../../state/address-bar.js";
import { network } from "../../state/document.js";
import { run } from "../../state/runs.js";
import { running, seen } from "../../state/training.js";
import { t } from "../../state/words.js";
import { RunMenu } from "./run-menu.js";
import { TimeChart } from "./time-chart.js";

/** @import { Series } from "./time-chart.js" */

const logTime = signal(true);
choiceInLink("log_time", logTime, [true, false]);

const MOST_LAYER_LINES = 12;
const MOST_LAYER_LABELS = 4;

/** @param {"loss" | "accuracy"} what @returns {Series[]} */
function trainAndTest(what) {
  const { ink, value } = palette.value;
  /** @type {Series[]} */
  const both = [
    { label: t("train.on_training"), read: (report) => report[`train_${what}`], colour: value },
    { label: t("train.on_test"), read: (report) => report[`test_${what}`], colour: ink, dashed: true },
  ];
  return network.value.test ? both : both.slice(0, 1);
}

/** The first layer is the palest. A deep network shows evenly spaced layers. @returns {Series[]} */
function byLayer() {
  const count = layersOf(network.value).length;
  const { grad, ink } = palette.value;
  const shade = d3.piecewise(d3.interpolateLab, ["#f2b33d", grad, d3.interpolateLab(grad, ink)(0.7)]);
  const shown = Math.min(count, MOST_LAYER_LINES);
  return d3.range(shown).map((line) => {
    const along = shown > 1 ? line / (shown - 1) : 0.5;
    const at = Math.round(along * (count - 1));
    const named = !isGraph(network.value) && (count <= MOST_LAYER_LABELS || at === 0 || at === count - 1);
    return {
      label: named ? String(at + 1) : undefined,
      read: (report) => report.gradients?.[at],
      colour: shade(along),
    };
  });
}

export function History() {
  const logarithmic = logTime.value;
  const accuracy = typeof seen.value?.report.train_accuracy === "number";
  const rewindable = !running.value && (run.value?.moments.length ?? 0) > 1;
  return html`<div class="train-history">
    <${TimeChart} name="loss" title=${t("train.loss")} series=${trainAndTest("loss")} kind="size" logarithmic=${logarithmic} compare>
      <div class="history-tools">
        ${rewindable && html`<span class="note">${t("train.drag")}</span>`}
        <${RunMenu} />
        <label class="note" title=${t("train.log_time.about")}><input type="checkbox" checked=${logarithmic}
          onChange=${() => (logTime.value = !logarithmic)} />${t("train.log_time")}</label>
      </div>
    <//>
    ${accuracy && html`<${TimeChart} name="accuracy" title=${t("train.accuracy")} series=${trainAndTest("accuracy")} kind="share" logarithmic=${logarithmic} />`}
    <${TimeChart} name="gradient-size" title=${t(isGraph(network.value) ? "landscape.gradient" : "train.gradients")} series=${byLayer()} kind="size" logarithmic=${logarithmic} />
  </div>`;
}
