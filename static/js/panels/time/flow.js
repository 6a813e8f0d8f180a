// How large one loss's gradient is at each earlier step, with curves to compare it with.

import { boot } from "../../boot.js";
import { StepPlot } from "../../charts/step-plot.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { cellOf, parameterFor, unitsOf } from "../../model/network.js";
import { memoryGate, withOtherCell } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import {
  askAboutTime,
  askedSample,
  comparing,
  pins,
  plottedLoss,
  selectTerm,
  stateLayer,
} from "../../state/through-time.js";
import { followedLoss } from "../../state/view.js";
import { say, show, t } from "../../state/words.js";
import { Figure, Toggle } from "./figure.js";

/** @import { Curve } from "../../charts/step-plot.js" */
/** @import { Cell, Layer } from "../../model/types.js" */

const MOST_PINS = 4;
/** The bias of a compared cell's memory gate, which then lets 95% through. */
const OPENING = 3;

/** One cell of each recurrent type, with its default options. */
const RIVALS = boot.catalog.cells.filter(
  ({ type, bias, options, states }) =>
    bias && states.length && Object.entries(options).every(([key, value]) => boot.catalog.types[type][key] === value),
);

/** @param {unknown} document */
function rowQuery(document) {
  const body = { network: document, layer: stateLayer.value, sample: askedSample.value, t: plottedLoss.value };
  return body.t === undefined ? null : askAboutTime("api/bptt", body);
}

/** @param {Cell} cell */
function rivalQuery(cell) {
  if (!comparing.value || network.value.layers[stateLayer.value].type === cell.type) return null;
  return rowQuery(withOtherCell(network.value, stateLayer.value, cell, OPENING));
}

/** A row up to its loss, the nearest step first. @param {number[]} row @param {number} last */
const byDistance = (row, last) => row.slice(0, last + 1).reverse();

/** @param {number[]} sizes By distance. @param {number} last @returns {[number, number][]} */
const endingAt = (sizes, last) => sizes.map((size, distance) => [last - distance, size]);

/** What tells a pinned curve from the next: the cell and, where it is one number, its decisive weight. @param {Layer} layer */
function pinLabel(layer) {
  const cell = cellOf(layer);
  const name = memoryGate(cell)?.bias ?? parameterFor(layer, "units") ?? "";
  const kind = t(`type.${layer.type}`) + (cell.states[1] ? ` $${cell.states[1]}$` : "");
  return unitsOf(layer) === 1 ? `${kind}, $${name}$ = ${show([layer[name]].flat(2)[0])}` : kind;
}

/** Under a mean, the gradients carry its 1/N. @param {import("../../model/types.js").Network} document */
function meanOver({ reduction, targets = [] }) {
  const count = reduction === "mean" ? targets.flat().filter(Boolean).length : 1;
  return count > 1 ? ` / ${count}` : "";
}

export function Flow() {
  const { data, query, error } = useLive(() => rowQuery(network.value));
  const rivals = RIVALS.map((cell) => ({ cell, answer: useLive(() => rivalQuery(cell)) }));
  const last = query?.body.t ?? 0;
  const layer = query?.body.network.layers[query.body.layer];

  /** @type {Curve[]} */
  const curves = [];
  for (const [at, state] of (data ? cellOf(layer).states : []).entries()) {
    const points = endingAt(byDistance(at ? data.cell_flow : data.flow, last), last).reverse();
    const label = `$∥∂C_${last + 1}/∂${state}_s∥${meanOver(query?.body.network)}$`;
    curves.push({ label, class: at ? "second" : "own", points, keptFrom: data.kept.indexOf(true) });
  }
  for (const [at, { cell, answer }] of rivals.entries()) {
    if (!data || !answer.data) continue;
    const bias = memoryGate(cell)?.bias;
    const label = `${t(`type.${cell.type}`)} $${cell.states.at(-1)}$${bias ? `, $${bias}$ = ${OPENING}` : ""}`;
    const sizes = byDistance(answer.data.cell_flow ?? answer.data.flow, answer.query?.body.t);
    curves.push({ label, class: `rival-${at}`, points: endingAt(sizes, last), bare: true });
  }
  for (const [at, { label, byDistance: sizes }] of (data ? pins.value : []).entries()) {
    curves.push({ label, class: `pinned pin-${at}`, points: endingAt(sizes, last), bare: true });
  }

  function pin() {
    const added = { label: pinLabel(layer), byDistance: byDistance(data.cell_flow ?? data.flow, last) };
    pins.value = [...pins.value, added].slice(-MOST_PINS);
  }
  function unpin() {
    pins.value = [];
  }
  const kinds = RIVALS.map(({ type }) => t(`type.${type}`)).join(" · ");
  const controls = html`<span class="time-controls">
    <button type="button" class="button small" title=${t("time.flow.pin_hint")} disabled=${!data} onClick=${pin}>${t("time.flow.pin")}</button>
    ${
      pins.value.length > 0 &&
      html`<button type="button" class="button small square" aria-label=${t("time.flow.unpin")} title=${t("time.flow.unpin")}
        onClick=${unpin}><${Icon} name="trash" /></button>`
    }
    <${Toggle} state=${comparing} label=${t("time.flow.compare_hint", { bias: OPENING })}>${kinds}<//>
  </span>`;
  const silent = data && ![data.flow, data.cell_flow ?? []].flat().some(Boolean);
  const refused = rivals.find(({ answer }) => answer.error)?.answer.error;
  const messages = [...(data?.overflow?.messages.slice(-1) ?? []), ...(refused ? [refused.said] : [])];
  const title = t("time.flow.title", { t: (plottedLoss.value ?? 0) + 1 });
  const instead =
    plottedLoss.value === undefined ? t("time.no_loss") : silent && t("time.flow.silent", { t: last + 1 });

  return html`<${Figure} name="flow" title=${title} controls=${controls} error=${error} instead=${instead}>
    <${StepPlot} name="gradient-flow" label=${title} curves=${curves} letter="s" origin=${last}
      chosen=${followedLoss.value?.s} onChoose=${(/** @type {number} */ s) => selectTerm(last, s)} />
    ${messages.map((said) => html`<p class="time-warning" role="status">${say(said)}</p>`)}
  <//>`;
}
