// The inside of one step of a cell, with its numbers, drawn from the trace and the playhead.

import * as d3 from "d3";
import { useLayoutEffect, useRef } from "preact/hooks";
import { mathsText } from "../../charts/maths-text.js";
import { html } from "../../controls/html.js";
import { rove } from "../../controls/roving.js";
import { addressKey, sameAddress } from "../../model/address.js";
import { firstAt } from "../../model/addressed.js";
import { cellOf } from "../../model/layer.js";
import { sizesOf } from "../../model/network.js";
import { formatWithin } from "../../model/numbers.js";
import { memoryGate, PREVIOUS } from "../../model/through-time.js";
import { SETTLED } from "../../model/timeline.js";
import { network } from "../../state/document.js";
import { shownGradients } from "../../state/followed.js";
import { nameOf } from "../../state/names.js";
import { beat, isHidden, progress } from "../../state/playback.js";
import { digits } from "../../state/preferences.js";
import { numberAt, traced } from "../../state/trace.js";
import { concealed, hover, sample, select, selection } from "../../state/view.js";
import { t } from "../../state/words.js";
import { BandMarks } from "./band.js";
import { BODY, SIZE } from "./drawings.js";
import { depthsOf } from "./equations.js";

/** @import { Address } from "../../model/types.js" */

/** @typedef {{layer: number, step: number, unit: number}} Place */

const PILL = { width: 108, height: 42, symbol: 30 };
/** @type {Record<string, string>} */
const SIGNS = { sigmoid: "σ", complement: "1 −" };

/**
 * The number that a name in a cell's equations stands for. Of a vector that is read whole, it is the unit's own entry.
 * @param {string} name
 * @param {Place} place
 * @returns {Address}
 */
export function addressIn(name, { layer, step, unit }) {
  const document = network.value;
  const feature = Math.min(unit, sizesOf(document)[layer] - 1);
  const reads = cellOf(document.layers[layer]).parameters[name];
  if (reads) return { layer, name, index: { input: [unit, feature], units: [unit, unit], nothing: [unit] }[reads] };
  if (name === "x") {
    const below = layer ? { layer: layer - 1, name: cellOf(document.layers[layer - 1]).output } : { name: "inputs" };
    const first = firstAt(document, below, sample.value, step);
    return first.index.length > 2 ? { ...first, index: first.index.with(-1, feature) } : first;
  }
  const own = name.replace(PREVIOUS, "");
  const at = own === name ? step : step - 1;
  return at < 0
    ? { layer, name: `${own}0`, index: [sample.value, unit] }
    : { layer, name: own, index: [sample.value, at, unit] };
}

/** A gradient is that of the loss which the diagram follows. @param {Address} address */
export function shownAt(address) {
  const [whole, trace] = [traced.value, shownGradients.value];
  return address.grad ? whole && trace && numberAt(address, { ...whole, trace }) : numberAt(address);
}

/** How far playback has got inside a cell, and so which of its numbers show. @param {Place} place */
export function passThrough({ layer, step, unit }) {
  const cell = cellOf(network.value.layers[layer]);
  const depths = depthsOf(cell);
  const deepest = depths[cell.output];
  const now = beat.value;
  const here = now?.t === step && (now.layer ?? layer) === layer && (now.unit ?? unit) === unit;
  const phase = here ? now.phase : undefined;
  /** How many equations deep the pass has got, counted from where it enters. */
  const reached = here ? (progress.value / SETTLED) * deepest : 0;

  /** What comes from outside has its value before the pass, and its gradient at the end. @param {string} name @param {Address} address */
  function hidden(name, address) {
    const depth = depths[name] ?? 0;
    if (phase !== (address.grad ? "backward" : "forward") || (!depth && !address.grad)) return isHidden(address);
    return !!concealed.value?.(address) || reached < (address.grad ? deepest - depth : depth);
  }
  return { depths, deepest, phase, reached, hidden };
}

/** The first part of a line through points. @param {number[][]} points @param {number} share */
function firstPart(points, share) {
  const legs = d3.pairs(points);
  const length = (/** @type {number[][]} */ [a, b]) => Math.hypot(b[0] - a[0], b[1] - a[1]);
  let left = share * d3.sum(legs, length);
  const part = [points[0]];
  for (const leg of legs) {
    if (left > 0) part.push(d3.interpolateArray(leg[0], leg[1])(Math.min(1, left / length(leg))));
    left -= length(leg);
  }
  return part;
}

/** @param {{address: Address, hidden: boolean, y: number}} props */
function CellNumber({ address, hidden, y }) {
  const text = hidden ? "?" : formatWithin(shownAt(address) ?? undefined, digits.value, 8);
  const lit = sameAddress(selection.value, address) ? "selected" : sameAddress(hover.value, address) ? "hovered" : "";
  const point = (/** @type {Address | null} */ at) => () => {
    hover.value = at;
  };
  const width = PILL.width - PILL.symbol;
  return html`<g class="cell-number ${address.grad ? "grad" : "value"} ${lit}" data-address=${addressKey(address)} role="button" tabindex="-1"
    aria-label="${nameOf(address)}: ${text}" transform="translate(${PILL.symbol - PILL.width / 2}, ${y})"
    onClick=${() => select(address)} onKeyDown=${(/** @type {KeyboardEvent} */ { key }) => key === "Enter" && select(address)}
    onPointerEnter=${point(address)} onPointerLeave=${point(null)}>
    <rect width=${width - 2} height=${PILL.height / 2 - 2} rx="6" /><text x=${width / 2 - 1} y=${PILL.height / 4 - 1} dy="0.35em">${text}</text>
  </g>`;
}

/** @param {{drawing: import("./drawings.js").Drawing, place: Place, parts?: import("./band.js").Parts}} props */
export function CellDiagram({ drawing, place, parts }) {
  const picture = useRef(/** @type {SVGSVGElement | null} */ (null));
  useLayoutEffect(() => rove(/** @type {SVGSVGElement} */ (picture.current), ".cell-number"), []);
  const { layer, step } = place;
  const { layers, targets, truncation } = network.value;
  const cell = cellOf(layers[layer]);
  const { depths, deepest, phase, reached, hidden } = passThrough(place);

  const wires = drawing.wires.map(([from, into, way]) => {
    const points = d3.range(0, way.length, 2).map((at) => way.slice(at, at + 2));
    const stage = depths[into] ?? deepest + 1;
    const share = Math.min(1, phase === "forward" ? reached - stage + 1 : reached - deepest + stage);
    const lit = phase && share > 0 ? firstPart(phase === "forward" ? points : points.toReversed(), share) : undefined;
    return { from, into, points, lit, moving: share < 1 };
  });
  const memory = memoryGate(cell)?.state;
  const highway = wires.find(({ from, into }) => into === memory && from === memory + PREVIOUS);
  const cut = truncation?.mode === "chunks" && step > 0 && step % truncation.steps === 0;

  /** @param {[string, number, number, string?]} operator */
  function drawOperator([name, x, y, sign]) {
    const applied = cell.equations.find((equation) => equation.name === name)?.function ?? "";
    const label = sign ?? SIGNS[applied] ?? t(`function.${applied}`);
    const width = sign ? 26 : Math.max(40, 9 * label.length + 14);
    return html`<g class="operator ${sign ? "sign" : ""}" transform="translate(${x}, ${y})">
      <rect x=${-width / 2} y="-13" width=${width} height="26" rx=${sign ? 13 : 6} /><text dy="0.33em">${label}</text>
    </g>`;
  }

  /** @param {[string, number[]]} entry */
  function drawNumber([name, [x, y]]) {
    const value = addressIn(name, place);
    const grad = { ...value, grad: true };
    const own = name.replace(PREVIOUS, "");
    const symbol = cell.states.includes(own) || name === "x" ? `${own}_${own === name ? step + 1 : step}` : name;
    return html`<g class="pill" key=${name} transform="translate(${x}, ${y})">
      <rect x=${-PILL.width / 2} y=${-PILL.height / 2} width=${PILL.width} height=${PILL.height} rx="9" />
      <text class="symbol" font-size=${symbol.length > 4 ? "0.75em" : undefined} x=${(PILL.symbol - PILL.width) / 2 + 2} dy="0.25em">${mathsText(`$${symbol}$`)}</text>
      <${CellNumber} address=${value} hidden=${hidden(name, value)} y=${targets ? 2 - PILL.height / 2 : 1 - PILL.height / 4} />
      ${targets && html`<${CellNumber} address=${grad} hidden=${hidden(name, grad)} y=${0} />`}
    </g>`;
  }

  return html`<svg class="cell-diagram computed" ref=${picture} viewBox="0 0 ${SIZE.width} ${SIZE.height}">
    <rect class="body" ...${BODY} rx="22" />
    ${highway && html`<polyline class="highway ${phase ?? ""}" points=${highway.points.join(" ")} />`}
    ${wires.map((wire) => html`<polyline class="wire" points=${wire.points.join(" ")} />`)}
    ${highway && html`<polyline class="wire main" points=${highway.points.join(" ")} />`}
    ${wires.map(({ into, points }) => !into && html`<path class="wire" d="M${points[1]}m-5,-5l5,5l-5,5" />`)}
    <g class="pulses ${phase ?? ""}">
      ${wires.map(({ lit }) => lit && html`<polyline points=${lit.join(" ")} />`)}
      ${wires.map(({ lit, moving }) => lit && moving && html`<circle cx=${lit.at(-1)?.[0]} cy=${lit.at(-1)?.[1]} r="6" />`)}
    </g>
    ${
      cut &&
      html`<path class="cut" d="M${BODY.x},${BODY.y + 14}v${BODY.height - 18}" />
      <text class="cut" x=${BODY.x - 8} y=${BODY.y + 220}>${t("time.cell.cut")}</text>`
    }
    ${drawing.operators.map(drawOperator)}
    ${Object.entries(drawing.numbers).map(drawNumber)}
    ${
      parts &&
      highway &&
      html`<${BandMarks} parts=${parts} from=${highway.points[0]} onBand=${drawing.onBand}
        hidden=${hidden(highway.from, { ...addressIn(highway.from, place), grad: true })} />`
    }
  </svg>`;
}
