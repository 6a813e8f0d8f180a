// How large one loss's gradient is at each earlier step, with curves to compare it with.

import { catalog } from "../../boot.js";
import { StepPlot } from "../../charts/step-plot.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { cellOf } from "../../model/layer.js";
import { lossLetter, samplesOf } from "../../model/network.js";
import { hasState } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import {
  askAboutTime,
  askedSample,
  compareCells,
  comparing,
  entry,
  pins,
  plottedLoss,
  selectTerm,
  withAttention,
} from "../../state/through-time.js";
import { followedLoss } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { Figure } from "./figure.js";
import { pin, pinnedCurves } from "./pins.js";
import { RivalNote, rivalCurves } from "./rivals.js";

/** @import { Curve } from "../../charts/step-plot.js" */
/** @import { Asked } from "./pins.js" */

const KINDS = [...new Set(catalog.cells.filter(({ states }) => states.length).map(({ type }) => type))];

/** @param {string} path */
function rowQuery(path, more = {}) {
  const body = { layer: entry.value.layer, sample: askedSample.value, t: plottedLoss.value, ...more };
  return body.t === undefined ? null : askAboutTime(path, body);
}

const comparable = () => hasState(network.value.layers[entry.value.layer]);

/** Under a mean, the gradients carry its 1/N. @param {import("../../model/types.js").Network} document */
function meanOver({ reduction, targets = [] }) {
  const count = reduction === "mean" ? targets.flat().filter(Boolean).length : 1;
  return count > 1 ? ` / ${count}` : "";
}

/** The layer's output, and its other states together. @param {any} row An answer of /api/bptt. @param {Asked} asked @returns {Curve[]} */
function ownCurves(row, { network: document, layer, t: last }) {
  const { output, states } = cellOf(document.layers[layer]);
  const others = states.filter((state) => state !== output);
  /** @param {string} name @param {number[]} sizes @param {string} colour @returns {Curve} */
  const curve = (name, sizes, colour) => ({
    label: `$∥∂${lossLetter(document)}_${last + 1}/∂${name}${name.includes("_") ? "," : "_"}s∥${meanOver(document)}$`,
    class: colour,
    points: sizes.slice(0, last + 1).map((size, step) => [step, size]),
    keptFrom: row.kept.indexOf(true),
  });
  const together = others.length > 1 ? `(${others.join(", ")})` : others[0];
  return [curve(output, row.flow, "own"), ...(row.cell_flow ? [curve(together, row.cell_flow, "second")] : [])];
}

export function Flow() {
  const { data, query, error } = useLive(() => rowQuery("api/bptt"));
  const rivals = useLive(() =>
    comparing.value && comparable() ? rowQuery("api/bptt/cells", withAttention.value ? { attention: true } : {}) : null,
  );
  /** @type {Asked} */
  const asked = query?.body;
  const last = asked?.t ?? 0;
  const compared = data && rivals.data?.t === last && rivals.data;
  const others = compared ? rivalCurves(compared) : [];
  // The layer's own curves and the pinned ones are of states, which are not to be compared with inputs.
  const atInputs = compared && rivals.query?.body.attention;
  const curves = atInputs ? others : data ? [...ownCurves(data, asked), ...others, ...pinnedCurves(asked)] : [];

  function unpin() {
    pins.value = [];
  }
  const kinds = KINDS.map((type) => t(`type.${type}`)).join(" · ");
  const controls = html`<span class="time-controls">
    <button type="button" class="button small" title=${t("time.flow.pin_hint")} disabled=${!data}
      onClick=${() => pin(asked, data.cell_flow ?? data.flow)}>${t("time.flow.pin")}</button>
    ${
      pins.value.length > 0 &&
      html`<button type="button" class="button small square" aria-label=${t("time.flow.unpin")} title=${t("time.flow.unpin")}
        onClick=${unpin}><${Icon} name="trash" /></button>`
    }
    ${
      comparable() &&
      html`<button type="button" class="button small" title=${t("time.flow.compare_hint")} aria-pressed=${comparing.value}
      onClick=${() => compareCells(!comparing.value)}>${kinds}</button>`
    }
    ${
      comparable() &&
      comparing.value &&
      html`<button type="button" class="button small" title=${t("blocks.rival.about")} aria-pressed=${withAttention.value}
      onClick=${() => (withAttention.value = !withAttention.value)}>${t("blocks.rival")}</button>`
    }
  </span>`;
  const silent = data && !compared && ![data.flow, data.cell_flow ?? []].flat().some(Boolean);
  const messages = [...(data?.overflow?.messages.slice(-1) ?? []), ...(rivals.error ? [rivals.error.said] : [])];
  const sample = askedSample.value;
  const whose = samplesOf(network.value) === 1 ? "title" : sample === undefined ? "title_all" : "title_of";
  const title = t(`time.flow.${whose}`, { t: (plottedLoss.value ?? 0) + 1, number: (sample ?? 0) + 1 });
  const instead =
    plottedLoss.value === undefined ? t("time.no_loss") : silent && t("time.flow.silent", { t: last + 1 });
  const stateless = !network.value.layers.slice(entry.value.layer).some(hasState);

  return html`<${Figure} name="flow" title=${title} controls=${controls} error=${error} instead=${instead}>
    <${StepPlot} name="gradient-flow" label=${title} curves=${curves} letter="s" origin=${last}
      chosen=${followedLoss.value?.s} onChoose=${(/** @type {number} */ s) => selectTerm(last, s)} />
    ${compared && html`<${RivalNote} answer=${compared} document=${rivals.query?.body.network} />`}
    ${stateless && html`<p class="note remark">${t("time.flow.stateless")}</p>`}
    ${messages.map((said) => html`<p class="time-warning" role="status">${say(said)}</p>`)}
  <//>`;
}
