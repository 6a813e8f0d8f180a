// One row of an unrolled network: its numbers step by step, or its colours as bands over time.

import * as d3 from "d3";
import { isPlain } from "../../model/layer.js";
import { isRecurrent } from "../../model/network.js";
import { largest } from "../../model/numbers.js";
import { lossText } from "../../model/structure.js";
import { isSum } from "../../model/symbols.js";
import { chosenLoss } from "../../state/view.js";
import { widthOf } from "../labels.js";
import { rounded, straight } from "../scene.js";
import { addressIn, findIn, numbersOf, seriesOf } from "../series.js";
import { gradientOf, symbolOf } from "../symbols.js";
import { APART, besideArrow, LOSS } from "./rows.js";

/** @import { Network } from "../../model/types.js" */
/** @import { Scene, Viewport } from "../scene.js" */
/** @import { Series } from "../series.js" */
/** @import { Lane, Places, Row } from "./rows.js" */

/**
 * @typedef {object} Unrolling
 * @property {Scene} scene
 * @property {Network} network
 * @property {Places} places
 * @property {Viewport} view
 * @property {number} sample
 * @property {number | undefined} followed The step of the one loss whose gradients are shown.
 * @property {number} first The first step in view.
 * @property {number} end One past the last.
 * @property {(t: number) => number} xOf
 * @property {(t: number) => number} opacityOf
 * @property {number | undefined} startsAt Where the initial states end, while they are in view.
 */

/** The steps at which a series is drawn. One that has none stands once, in the middle. @param {Unrolling} drawing @param {Series} series */
export const stepsIn = ({ first, end }, { stepped }) => (stepped ? d3.range(first, end) : [0]);

/** @param {Unrolling} drawing @param {Series} series @param {number} t */
export const xIn = ({ first, end, xOf }, { stepped }, t) => xOf(stepped ? t : (first + end - 1) / 2);

/** The middle of a lane's values, or of its gradients. @param {Lane} lane @param {boolean} grad */
export const yIn = ({ top, block }, grad) => top + block / 2 + (grad ? block + 2 : 0);

/** The size at which most numbers fit a width. @param {number} w */
export const fontFor = (w) => Math.min(15, (w - 4) / 3.4);

/** Whether a step has a loss. @param {Unrolling} drawing @param {number} t */
export function isScored({ network, sample, places }, t) {
  const own = network.targets?.[sample];
  return (places.rows.at(-1)?.lanes[0].series.stepped ? own?.[t] : own) != null;
}

/** While one loss is followed, its gradients are no numbers of the trace; choosing one ends the path there. @param {Unrolling} drawing @param {number} s */
export const pathEnder = ({ followed }, s) =>
  followed === undefined
    ? undefined
    : () => {
        chosenLoss.value = { t: followed, s: Math.min(followed, s) };
      };

/** @param {Unrolling} drawing @param {Series} series @param {boolean} grad @param {{y: number, w: number, h: number}} size */
function drawBand(drawing, series, grad, { y, w, h }) {
  const { scene, sample, first, end, places } = drawing;
  const apart = places.pitch >= APART || !series.stepped;
  const spans = apart ? stepsIn(drawing, series).map((t) => [t, 1]) : [[first, end - first]];
  /** @type {{all: any[], most: number} | undefined} */
  let scale;
  for (const [from, columns] of spans) {
    const [x0, x1] = [xIn(drawing, series, from), xIn(drawing, series, from + columns - 1)];
    const box = { x: (x0 + x1) / 2, y, w: apart ? Math.max(w, 28) : x1 - x0 + places.pitch, h };
    const following = grad && drawing.followed !== undefined;
    scene.strips.push({
      ...box,
      columns,
      rows: series.units,
      bars: series.units === 1,
      tone: grad ? "grad" : "value",
      addressAt: (column, unit) => ({ ...addressIn(series, sample, from + column, unit), ...(grad && { grad }) }),
      cellOf(other) {
        const found = !other.grad === !grad ? findIn(series, other) : undefined;
        return found && [found.t - from, found.unit];
      },
      numbers() {
        const all = numbersOf(series, sample, grad ? "grad" : "value");
        if (!all) return undefined;
        if (scale?.all !== all) scale = { all, most: largest(all, true) };
        return { at: (column, unit) => all[from + column]?.[unit] ?? 0, most: scale.most };
      },
      choose: following ? (address) => pathEnder(drawing, findIn(series, address)?.t ?? 0)?.() : undefined,
    });
    scene.outlines.push({
      d: rounded(box, 2),
      style: grad ? "strip-grad" : "strip-value",
      opacity: drawing.opacityOf(from),
    });
  }
}

/** A lane's values over their gradients, at one step. @param {Unrolling} drawing @param {Lane} lane @param {Series} series @param {number} t @param {number} x @param {string} style */
function drawNode(drawing, lane, series, t, x, style) {
  const { scene, sample, followed } = drawing;
  const { columns, line, w } = lane;
  const cell = w / columns;
  const size = {
    w: cell - 2,
    h: line - 2,
    font: fontFor(cell) * drawing.places.type,
    opacity: drawing.opacityOf(series === lane.series ? t : -1),
  };
  for (const grad of lane.paired ? [false, true] : [false]) {
    for (let unit = 0; unit < series.units; unit++) {
      const address = addressIn(series, sample, t, unit);
      const y = yIn(lane, grad) - lane.block / 2 + (Math.floor(unit / columns) + 0.5) * line;
      const box = { ...size, x: x - w / 2 + ((unit % columns) + 0.5) * cell, y };
      if (!grad) scene.marks.push({ ...box, address, style });
      else
        scene.marks.push({
          ...box,
          address: { ...address, grad },
          style: followed !== undefined && t > followed ? "entry grad idle" : "entry grad",
          read: () => numbersOf(series, sample, "grad")?.[t][unit],
          choose: pathEnder(drawing, t),
        });
    }
  }
}

/** A lane's symbols at its left, or a state's initial value. @param {Unrolling} drawing @param {Lane} lane @param {Series} series */
function drawStart(drawing, lane, series = lane.series) {
  const { scene, network, followed, startsAt, places, first, view } = drawing;
  if (lane.state && lane.columns && startsAt !== undefined) {
    const { layer, name } = series.place;
    const x = startsAt - lane.w / 2;
    drawNode(drawing, lane, seriesOf(network, { layer, name: `${name}0` }), 0, x, "given");
    const symbol = symbolOf(network, series.place, { below: 0 });
    const opacity = drawing.opacityOf(-1);
    scene.labels.push({ x, y: lane.top - 12, style: "symbol", symbol, opacity });
    const grad = gradientOf(network, symbol, followed, isSum(network, series.place));
    const under = { x: Math.min(x, startsAt - widthOf(grad, 14) / 2), y: lane.top + lane.h + 8 };
    if (lane.under) scene.labels.push({ ...under, style: "symbol of-grad", symbol: grad, opacity });
    return;
  }
  const beside = xIn(drawing, series, first) - Math.max(places.pitch < APART ? places.pitch : 0, lane.w) / 2 - 12;
  const right = view.morph ? places.gutter - 4 : lane.state && places.pitch >= APART ? places.gutter - 2 : beside + 4;
  const symbol = symbolOf(network, series.place, { below: series.stepped ? "t" : "" });
  scene.labels.push({ x: right - widthOf(symbol) / 2, y: yIn(lane, false), style: "symbol", symbol });
  const grad = gradientOf(network, symbol, followed, isSum(network, series.place));
  const x = Math.max(right - widthOf(grad, 14) / 2, widthOf(grad, 14) / 2 + 1);
  if (lane.paired) scene.labels.push({ x, y: yIn(lane, true), style: "symbol of-grad", symbol: grad });
}

/** Each step's own symbol, over the corner of a state, where that is free. @param {Unrolling} drawing @param {Row} row @param {Lane} lane */
function nameSteps(drawing, row, lane) {
  const { scene, network, places, xOf } = drawing;
  const { apart, room, crowded } = besideArrow(lane.series.units, places);
  const corner = row.w / 2 + (row.pad ? 14 : 6);
  const free = places.pitch - corner - 14 > apart + 6 + room && places.pitch - row.w >= 76;
  if (!free || crowded || row.gap < 46 || drawing.view.morph) return;
  for (const t of stepsIn(drawing, lane.series)) {
    const symbol = symbolOf(network, lane.series.place, { below: t + 1 });
    scene.labels.push({ x: xOf(t) - corner, y: lane.top - row.pad - 12, style: "symbol", symbol });
  }
}

/** The box around a layer that is more than one sum, with the button that opens it. @param {Unrolling} drawing @param {Row} row */
function drawBoxes(drawing, row) {
  const { scene, first, end, xOf, places, view } = drawing;
  const { layer, top, h, whole } = row;
  const [{ series }] = row.lanes;
  const hint = { both: "both_ways", backward: "backward" }[String(drawing.network.layers[layer].direction)] ?? "whole";
  const together = whole || places.pitch < APART;
  // Folded, the box holds its states' loops, and must still hold its caption.
  const looped = Math.min(Math.max(row.w + 130, 270), 2 * (view.width - xOf(first)) - 28);
  const least = view.morph === 1 ? looped : 150 / (end - first);
  const w = together
    ? xOf(end - 1) - xOf(first) + (places.pitch < APART ? places.pitch : Math.max(row.w, least))
    : row.w;
  for (const t of together ? [end - 1] : stepsIn(drawing, series)) {
    const x = together ? xOf((first + end - 1) / 2) : xIn(drawing, series, t);
    const d = rounded({ x, y: top + h / 2, w, h }, 8);
    if (row.pad) scene.backdrop.push({ d, style: "box", opacity: drawing.opacityOf(t) });
    if (whole) scene.labels.push({ x, y: top + h - 12, style: "hint", words: { key: `diagram.${hint}` } });
    if (view.morph % 1 === 0)
      scene.controls.push({
        kind: "cell",
        x: together || (row.gap < 52 && !row.lanes[0].over && places.pitch - w >= 56) ? x + w / 2 - 2 : x - w / 2 + 12,
        y: top - 6,
        layer,
        t: whole ? 0 : t,
      });
  }
}

/** Each step's loss, under its targets. @param {Unrolling} drawing @param {Row} row */
function drawLosses(drawing, row) {
  const { scene, network, sample, followed, places, view } = drawing;
  const [lane] = row.lanes;
  const series = seriesOf(network, { name: "losses" });
  const y = row.top + row.h - LOSS / 2;
  const w = Math.min(places.pitch - 6, view.slot + 16);
  const numeric = w >= view.slot - 14 || !series.stepped;
  drawStart(drawing, { ...lane, series, top: y - lane.block / 2, w: numeric ? Math.max(w, lane.w) : lane.w });
  if (!numeric) return network.targets && drawBand(drawing, series, false, { y, w: lane.w, h: LOSS - 2 });
  for (const t of stepsIn(drawing, series).filter((step) => isScored(drawing, step))) {
    const [x, opacity] = [xIn(drawing, series, t), drawing.opacityOf(t)];
    const style = followed === undefined || followed === t ? "loss small" : "total";
    const box = { x, y, w: series.stepped ? w : view.slot + 16, h: LOSS };
    scene.marks.push({
      ...box,
      address: addressIn(series, sample, t, 0),
      style,
      font: fontFor(box.w) * places.type,
      opacity,
    });
    const ends = { from: { layer: row.layer, t }, to: { layer: row.layer, t } };
    scene.wires.push({ ...ends, curve: straight(x, lane.top + lane.h - 1, x, y - LOSS / 2), way: "neither", opacity });
    const spare = !view.morph && lane.columns > 0 && places.pitch >= lane.w + 26;
    if (spare && isRecurrent(network) && series.stepped)
      scene.controls.push({ kind: "drop-loss", x: x + lane.w / 2 + 10, y: yIn(lane, false), t });
    if (lossText(network) !== undefined && view.morph % 1 === 0)
      scene.controls.push({ kind: "cell", x: x + box.w / 2 + 4, y: y - 6, layer: row.layer, t });
  }
}

/** @param {Unrolling} drawing @param {Row} row */
export function drawRow(drawing, row) {
  const { network } = drawing;
  const own = network.layers[row.layer];
  const style = own ? "entry node" : row.layer < 0 ? "given" : "target";
  for (const lane of row.lanes) {
    const { series, w, block } = lane;
    drawStart(drawing, { ...lane, w: lane.state ? w : row.w });
    if (lane.columns) {
      for (const t of stepsIn(drawing, series)) drawNode(drawing, lane, series, t, xIn(drawing, series, t), style);
    } else if (row.layer < network.layers.length || network.targets) {
      for (const grad of lane.paired ? [false, true] : [false])
        drawBand(drawing, series, grad, { y: yIn(lane, grad), w, h: block - 1 });
    }
    if (lane.state && lane.columns && (lane.over || lane === row.lanes[0])) nameSteps(drawing, row, lane);
  }
  if (own && !isPlain(own)) drawBoxes(drawing, row);
  if (row.layer === network.layers.length) drawLosses(drawing, row);
}
