// The arrows of an unrolled network: values up and on in time, and gradients back, each with what it brings to a state.

import * as d3 from "d3";
import { cellOf, isPlain } from "../../model/layer.js";
import { stepsOf } from "../../model/network.js";
import { norm } from "../../model/numbers.js";
import { keeps } from "../../model/timeline.js";
import { numberAt, traced } from "../../state/trace.js";
import { widthOf } from "../labels.js";
import { arrow, straight, times } from "../scene.js";
import { addressIn, numbersOf, seriesOf } from "../series.js";
import { symbolOfAll } from "../symbols.js";
import { matricesOn } from "./matrices.js";
import { isScored, pathEnder, stepsIn, xIn, yIn } from "./nodes.js";
import { APART, besideArrow, CARRIED, NAME } from "./rows.js";

/** @import { Series } from "../series.js" */
/** @import { Unrolling } from "./nodes.js" */
/** @import { Lane, Row } from "./rows.js" */

/** @param {Unrolling} drawing @param {Series} series @param {Parameters<typeof numbersOf>[2]} side @param {number} t */
function sizeAt({ sample }, series, side, t) {
  const entries = numbersOf(series, sample, side)?.[series.stepped ? t : 0];
  return entries?.length === 1 ? entries[0] : entries && norm(entries);
}

/**
 * What a forward wire into a layer stands for: one weight, or matrices.
 * @param {Unrolling} drawing
 * @param {Row} row
 * @param {Series} source
 * @param {string} [state]
 */
function passage({ network }, { layer, lanes }, source, state) {
  const own = network.layers[layer];
  const { names, more } = own ? matricesOn(own, state) : { names: [], more: false };
  const single = own && isPlain(own) && lanes[0].series.units * source.units === 1;
  const weight = single ? { layer, name: names[0], index: [0, 0] } : undefined;
  const symbol = names.length ? [...symbolOfAll(network, layer, names), ...(more ? ["=,…"] : [])] : undefined;
  return {
    weight,
    wire: weight ? { weight } : { carries: names, style: "plain" },
    label: symbol && { style: "symbol", symbol, matrices: { layer, names } },
    width: symbol ? widthOf(symbol) : 0,
  };
}

/**
 * The numbers on a backward arrow: one of the two parts of a state's gradient at step t.
 * @param {Unrolling} drawing
 * @param {Lane} lane
 * @param {"above" | "later"} part
 * @param {number} t −1 for the initial state, whose whole gradient comes from later.
 * @param {{left: number, top: number, columns: number, w: number, room: number}} grid
 */
function carry(drawing, lane, part, t, { left, top, columns, w, room }) {
  const { scene, network, sample, view } = drawing;
  const { layer, name } = lane.series.place;
  const series = t < 0 ? seriesOf(network, { layer, name: `${name}0` }) : lane.series;
  const step = Math.max(0, t);
  const [centred, line] = [part === "later", CARRIED * drawing.places.type];
  const list = {
    x: left - (centred ? (room - columns * w) / 2 : 0),
    y: top + (centred ? 0.5 : Math.ceil(series.units / columns) / 2) * line,
    w: room,
    centred,
  };
  for (let unit = 0; unit < series.units; unit++) {
    scene.marks.push({
      list,
      x: left + ((unit % columns) + 0.5) * w,
      y: top + (Math.floor(unit / columns) + 0.5) * line,
      w,
      h: line,
      address: { ...addressIn(series, sample, step, unit), grad: true },
      part,
      style: "carried",
      font: view.large ? 15 * drawing.places.type : 13.5,
      opacity: drawing.opacityOf(t),
      read: () => numbersOf(series, sample, t < 0 ? "grad" : part)?.[step][unit],
      choose: pathEnder(drawing, step),
    });
  }
}

/** The arrow down into a lane, between two heights. @param {Unrolling} drawing @param {Row} row @param {Lane} lane @param {number} t @param {number[]} curve @param {number} middle Of its numbers. */
function arrive(drawing, row, lane, t, curve, middle) {
  const { series, state } = lane;
  const inside = lane !== row.lanes[0];
  drawing.scene.wires.push({
    ...arrow(curve, "backward"),
    from: { layer: row.layer, t },
    to: { layer: row.layer + (inside ? 0 : 1), t },
    opacity: drawing.opacityOf(t),
    backward: () => sizeAt(drawing, series, state ? "above" : "grad", t),
  });
  if (!lane.over) return;
  const { columns, w, h, room } = besideArrow(series.units, drawing.places);
  carry(drawing, lane, "above", t, { left: curve[0] + 5, top: middle - h / 2, columns, w, room });
}

/** The arrows between a row and the one below it. @param {Unrolling} drawing @param {Row} below @param {Row} row */
export function drawBetween(drawing, below, row) {
  const { scene, network, places, followed } = drawing;
  const [lower] = below.lanes;
  const [source, target] = [lower.series, row.lanes[0].series];
  const toLoss = row.layer === network.layers.length;
  const { weight, wire, label, width } = passage(drawing, row, source);
  const beside = besideArrow(source.units, places);
  const apart = lower.paired ? beside.apart : 0;
  const [y1, y2] = [below.top, row.top + row.h];
  const middle = y1 - below.gap / 2;
  const crowded = lower.over > 0 && (beside.crowded || width > NAME);
  const named = below.gap >= (crowded ? lower.over + 18 : below.pad ? 34 : 24) && width + 2 * apart + 8 < places.pitch;

  for (const t of stepsIn(drawing, source.stepped ? source : target)) {
    if (toLoss && !isScored(drawing, t)) continue;
    const [x1, x2] = [xIn(drawing, source, t), row.whole ? drawing.xOf(t) : xIn(drawing, target, t)];
    const opacity = drawing.opacityOf(t);
    scene.wires.push({
      ...arrow(straight(x1 - apart, y1, x2 - apart, y2), "forward"),
      ...wire,
      from: { layer: below.layer, t },
      to: { layer: row.layer, t },
      opacity,
      forward: () => times(weight ? numberAt(weight) : 1, sizeAt(drawing, source, "value", t)),
      backward: () => (toLoss ? undefined : sizeAt(drawing, target, "grad", t)),
    });
    const y = crowded || (below.pad && below.gap < 52) ? y1 - below.gap + 11 : middle;
    if (label && named) scene.labels.push({ ...label, x: x1 - apart - 5 - width / 2, y, opacity });
    if (lower.paired && !(toLoss && followed !== undefined && followed !== t))
      arrive(drawing, below, lower, t, straight(x1 + apart, y1, x2 + apart, y2), crowded ? middle + 9 : middle);
  }
}

/** Within a cell, the arrow to each further state from the rest of its own step. @param {Unrolling} drawing @param {Row} row */
export function drawWithin(drawing, row) {
  row.lanes.forEach((lane, at) => {
    for (const t of at && lane.over ? stepsIn(drawing, lane.series) : []) {
      const x = drawing.xOf(t) + besideArrow(1, drawing.places).apart;
      arrive(drawing, row, lane, t, straight(x, lane.top, x, lane.top - lane.over - 4), lane.top - lane.over / 2);
    }
  });
}

/** Whether no gradient goes from step t to the one before. @param {Unrolling} drawing @param {number} t */
export function isCut(drawing, t) {
  const { network, followed, places } = drawing;
  // Of all windows, that of the nearest loss reaches back furthest.
  const windowed = network.truncation?.mode === "window" && places.pitch >= APART;
  const nearest = (windowed ? d3.range(t, stepsOf(network)).find((step) => isScored(drawing, step)) : t) ?? t;
  return t > 0 && !keeps(network, followed === undefined || t > followed ? nearest : followed, t - 1);
}

/** The wire that brings a state into step t. @param {Unrolling} drawing @param {Row} row @param {Lane} lane @param {number} t @param {number[]} curve */
function bringState(drawing, row, lane, t, curve) {
  const { network, scene } = drawing;
  const { layer, name } = lane.series.place;
  const found = passage(drawing, row, lane.series, name);
  const before = t ? lane.series : seriesOf(network, { layer, name: `${name}0` });
  scene.wires.push({
    ...arrow(curve, "forward"),
    ...found.wire,
    from: { layer, t: t - 1 },
    to: { layer, t },
    opacity: drawing.opacityOf(t),
    forward: () => times(found.weight ? numberAt(found.weight) : 1, sizeAt(drawing, before, "value", t - 1)),
    backward: () => sizeAt(drawing, lane.series, "grad", t),
  });
  return found;
}

/** The arrow from step t back to the state before, which ends at x1. @param {Unrolling} drawing @param {Row} row @param {Lane} lane @param {number} t @param {number} x1 @param {number} x2 */
function sendBack(drawing, row, lane, t, x1, x2, labelled = true) {
  const { scene, places, view } = drawing;
  const { series, columns } = lane;
  const { layer } = series.place;
  const y = yIn(lane, true);
  scene.wires.push({
    ...arrow(straight(x1, y, x2, y), "backward"),
    from: { layer, t: t - 1 },
    to: { layer, t },
    opacity: drawing.opacityOf(view.morph === 1 ? t - 1 : -1),
    backward: () => (t ? sizeAt(drawing, series, "later", t - 1) : undefined),
  });
  if (!lane.under || !labelled) return;
  const free = places.pitch - 2 * besideArrow(1, places).apart - 10;
  const w = Math.min(places.cell - 4, free / columns);
  const fits = columns * w + 6 < x2 - x1;
  // All of the initial state's gradient comes along this arrow, so that where room is short it is not said twice.
  if (!t && !fits) return;
  const top = fits ? y + 5 : lane.top + lane.h + (lane === row.lanes.at(-1) ? row.pad : 0) + 1;
  const room = fits ? x2 - x1 : free;
  carry(drawing, lane, "later", t - 1, { left: (x1 + x2 - columns * w) / 2, top, columns, w, room });
}

/** The arrows from each step to the next and back. @param {Unrolling} drawing @param {Row} row @param {Lane} lane */
export function drawRecurrence(drawing, row, lane) {
  const { scene, network, sample, first, end, xOf, followed, startsAt, places } = drawing;
  const half = places.pitch < APART ? 0 : row.w / 2;
  const y = yIn(lane, false);
  for (let t = first; t < Math.min(end + 1, stepsOf(network)); t++) {
    const started = t === 0 && lane.columns > 0 && startsAt !== undefined;
    const x1 = started ? startsAt : Math.max(places.gutter, t ? xOf(t - 1) + half : 0);
    const x2 = Math.max(x1 + 1, xOf(t) - half);
    const { weight, label, width } = bringState(drawing, row, lane, t, straight(x1, y, x2, y));
    const [x, opacity] = [(x1 + x2) / 2, drawing.opacityOf(-1)];
    const inView = t < end && (t > first || started);
    // The row tells the layer, so in a narrow gap the name does without its mark.
    const name =
      label &&
      (x2 - x1 >= width + (lane.over && width > NAME ? 40 : 4)
        ? label.symbol
        : label.symbol.filter((run) => run[0] !== "^"));
    if (name && inView && half && x2 - x1 >= widthOf(name) - 6) {
      // A presenter's numbers beside the arrow from above are large enough to reach down to the name.
      const { apart, room } = besideArrow(lane.series.units, places);
      const clear = t && lane.over && drawing.view.large ? xOf(t - 1) + apart + 5 + room + widthOf(name) / 2 : 0;
      const at = Math.max(x - 1, Math.min(clear, x2 - widthOf(name) / 2 - 10));
      scene.labels.push({ ...label, symbol: name, x: at, y: y - 14, opacity });
    }
    if (!lane.paired || isCut(drawing, t) || (!t && !started)) continue;
    sendBack(drawing, row, lane, t, x1, x2, inView);
    // Under another state, a factor gives the next gradient only together with what comes from above.
    const addsUp = lane.over || !network.layers.slice(row.layer + 1).some((above) => cellOf(above).states.length);
    const onPath = followed !== undefined && t <= followed && t > first && t < end;
    if (weight && addsUp && onPath && x2 - x1 >= 44 && lane.columns) {
      const { output } = cellOf(network.layers[row.layer]);
      scene.marks.push({
        ...{ x, y: y + 15, w: x2 - x1, h: 15, opacity },
        address: { ...addressIn(lane.series, sample, t - 1, 0), grad: true },
        part: "factor",
        read: () => times(numberAt(weight), traced.value?.trace.slopes?.[row.layer][output]?.[0][t][0]),
        style: "factor",
        prefix: "×",
        font: drawing.view.large ? 15 : 12,
        choose: pathEnder(drawing, t - 1),
      });
    }
  }
}

/** Within a box across the steps: a state's arrows the way it runs, and its gradient's against that. @param {Unrolling} drawing @param {Row} row @param {Lane} lane */
export function drawWay(drawing, row, lane) {
  const { scene, first, end, xOf, places } = drawing;
  const { series, way, columns } = lane;
  const [{ layer }, opacity] = [row, drawing.opacityOf(-1)];
  const { wire, label, width } = passage(drawing, row, series, series.place.name);
  const [y, lower, gap] = [yIn(lane, false), yIn(lane, true), places.pitch - lane.w];
  if (drawing.view.morph === 1) {
    // The loop is on the side that the state comes from.
    const [edge, far] = [0, 70].map((out) => xOf(first) - way * (lane.w / 2 + out));
    const ends = { from: { layer, t: first - way }, to: { layer, t: first } };
    scene.wires.push({ ...arrow([edge, y + 7, far, y + 36, far, y - 36, edge, y - 7], "forward"), ...wire, ...ends });
    if (label) scene.labels.push({ ...label, x: edge - way * (60 + width / 2), y });
  }
  for (const step of d3.range(first + 1, end)) {
    const [before, t] = way > 0 ? [step - 1, step] : [step, step - 1];
    const [x1, x2] = [xOf(before) + (way * lane.w) / 2, xOf(t) - (way * lane.w) / 2];
    const [ends, x] = [{ from: { layer, t: before }, to: { layer, t }, opacity }, (x1 + x2) / 2];
    const forward = () => sizeAt(drawing, series, "value", before);
    scene.wires.push({ ...arrow(straight(x1, y, x2, y), "forward"), ...wire, ...ends, forward });
    if (label && columns && gap >= width + 4) scene.labels.push({ ...label, x, y: y - 14, opacity });
    if (!lane.paired) continue;
    const backward = () => sizeAt(drawing, series, "later", before);
    scene.wires.push({ ...arrow(straight(x1, lower, x2, lower), "backward"), ...ends, backward });
    const w = places.cell - 4;
    if (columns === series.units && columns * w + 6 < gap && !drawing.view.morph)
      carry(drawing, lane, "later", before, { left: x - (columns * w) / 2, top: lower + 3, columns, w, room: gap });
  }
}

/** A folded state leaves at its left and comes back one step later; the next step's gradient arrives at its right. @param {Unrolling} drawing @param {Row} row @param {Lane} lane */
export function drawLoop(drawing, row, lane) {
  const { scene, network, first } = drawing;
  const [x, y] = [drawing.xOf(first) - row.w / 2, yIn(lane, false)];
  const { label, width } = bringState(drawing, row, lane, first, [x, y + 7, x - 70, y + 36, x - 70, y - 36, x, y - 7]);
  if (label && x - 60 - width > drawing.places.gutter) scene.labels.push({ ...label, x: x - 60 - width / 2, y: y - 8 });
  if (x - 90 > drawing.places.gutter)
    scene.labels.push({ x: x - 48, y: y + 26, style: "hint", words: { key: "diagram.loop" } });
  if (!lane.paired || first + 1 === stepsOf(network) || isCut(drawing, first + 1)) return;
  sendBack(drawing, row, lane, first + 1, x + row.w, Math.min(scene.width - 4, x + row.w + lane.w + 30));
}
