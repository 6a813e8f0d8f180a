// The layout of a recurrent network: its steps side by side, or folded into a loop.

import * as d3 from "d3";
import { cellOf, isPlain, parameterFor, stepsOf } from "../model/network.js";
import { largest, norm } from "../model/numbers.js";
import { keeps } from "../model/timeline.js";
import { numberAt, traced } from "../state/trace.js";
import { drawGutter, drawTime } from "./margins.js";
import { APART, LINE, placeRows } from "./rows.js";
import { across, clamp, Scene, straight, times } from "./scene.js";
import { addressOf, drawRow, overTime, unitY } from "./steps.js";

/** @import { Network } from "../model/types.js" */
/** @import { Places, Row } from "./rows.js" */
/** @import { Viewport } from "./scene.js" */
/** @import { Unrolling } from "./steps.js" */

/** @param {Unrolling} drawing @param {Parameters<typeof overTime>[0]} address @param {number} t */
function sizeAt(drawing, address, t) {
  const entries = overTime(address, drawing.sample)?.[t];
  return entries?.length === 1 ? entries[0] : entries && norm(entries);
}

/** @param {import("../model/types.js").Layer} layer @param {string} reads */
const matrices = (layer, reads) =>
  Object.keys(cellOf(layer).parameters).filter((name) => cellOf(layer).parameters[name] === reads);

/** The wire up into a row at one step. @param {Unrolling} drawing @param {Row} below @param {Row} row @param {number} t */
function wireUp(drawing, below, row, t) {
  const { scene, network, sample, xOf } = drawing;
  const layer = network.layers[row.layer];
  if (!layer && !network.targets?.[sample][t]) return;
  const otherLoss = !layer && drawing.followed !== undefined && drawing.followed !== t;
  const source = addressOf(drawing, below.layer, t, 0);
  const carries = layer && matrices(layer, "input");
  const one =
    layer && isPlain(layer) && row.units * below.units === 1
      ? { layer: row.layer, name: carries[0], index: [0, 0] }
      : undefined;
  const arriving = layer ? { ...addressOf(drawing, row.layer, t, 0), grad: true } : { ...source, grad: true };
  const sum = { layer: row.layer, name: layer && cellOf(layer).equations[0].name, grad: true };
  scene.wires.push({
    curve: straight(xOf(t), below.y - below.h / 2, xOf(t), row.y + row.h / 2),
    from: { layer: below.layer, t },
    to: { layer: row.layer, t },
    ...(one ? { weight: one } : { carries, style: "plain" }),
    opacity: drawing.opacityOf(t),
    forward: () => times(one ? numberAt(one) : 1, sizeAt(drawing, source, t)),
    backward: otherLoss
      ? undefined
      : () => (one ? times(numberAt(one), sizeAt(drawing, sum, t)) : sizeAt(drawing, arriving, t)),
  });
}

/**
 * The wires that bring a row's state into step t, unit to unit where each stands for one weight.
 * @param {Unrolling} drawing
 * @param {Row} row
 * @param {number} t
 * @param {(y1: number, y2: number, lane: number) => number[]} curve
 */
function wiresInto(drawing, row, t, curve) {
  const { scene, network, sample, followed } = drawing;
  const { layer, units } = row;
  const cell = cellOf(network.layers[layer]);
  const cut = t > 0 && !keeps(network, followed === undefined || t > followed ? t : followed, t - 1);
  const common = { opacity: drawing.opacityOf(t), style: cut ? "cut" : "" };
  const before = (/** @type {string} */ state, /** @type {number} */ unit) =>
    t
      ? overTime({ layer, name: state }, sample)?.[t - 1][unit]
      : numberAt({ layer, name: `${state}0`, index: [sample, unit] });

  if (isPlain(network.layers[layer]) && units <= (row.level === "bands" ? 1 : 4)) {
    const name = parameterFor(network.layers[layer], "units") ?? "";
    const sum = { layer, name: cell.equations[0].name, grad: true };
    for (const [i, j] of d3.cross(d3.range(units), d3.range(units))) {
      const weight = { layer, name, index: [i, j] };
      scene.wires.push({
        ...common,
        curve: curve(unitY(row, j), unitY(row, i), i * units + j),
        from: { layer, t: t - 1, unit: j },
        to: { layer, t, unit: i },
        weight,
        forward: () => times(numberAt(weight), before(cell.output, j)),
        backward: () => (cut ? undefined : times(numberAt(weight), overTime(sum, sample)?.[t][i])),
      });
    }
    return;
  }
  cell.states.forEach((state, at) => {
    const y = row.y - (at - (cell.states.length - 1) / 2) * 14;
    scene.wires.push({
      ...common,
      curve: curve(y, y, at),
      from: { layer, t: t - 1 },
      to: { layer, t },
      carries: at ? [] : matrices(network.layers[layer], "units"),
      style: `${common.style} ${at ? "memory" : "plain"}`,
      forward: () => norm(d3.range(units).map((unit) => before(state, unit) ?? 0)),
      backward: () => (cut || !t ? undefined : sizeAt(drawing, { layer, name: state, grad: true }, t - 1)),
    });
  });
}

/** The initial state, and the wires from each step to the next. @param {Unrolling} drawing @param {Row} row @param {Places} places */
function drawRecurrence(drawing, row, { start, pitch, gutter }) {
  const { scene, network, sample, first, end, xOf, slot, followed } = drawing;
  const { layer, units } = row;
  const cell = cellOf(network.layers[layer]);
  const half = pitch < APART ? 0 : row.w / 2;
  const startX = xOf(0) - pitch / 2 - start / 2;
  const showStart = start > 0 && first === 0 && row.level !== "bands" && startX - slot / 2 > gutter - 8;
  for (let unit = 0; showStart && unit < units; unit++) {
    const address = { layer, name: `${cell.output}0`, index: [sample, unit] };
    scene.marks.push({
      x: startX,
      y: unitY(row, unit),
      w: slot - 14,
      h: LINE - 1,
      address,
      style: "given",
      font: 12.5,
      opacity: drawing.opacityOf(0),
    });
  }
  if (showStart)
    scene.labels.push({
      x: startX,
      y: unitY(row, 0) - 23,
      style: "symbol",
      symbol: [cell.output, "_0"],
      opacity: drawing.opacityOf(0),
    });
  for (let t = first; t < Math.min(end + 1, stepsOf(network)); t++) {
    const from = t ? xOf(t - 1) + half : showStart ? startX + slot / 2 - 7 : xOf(0) - pitch / 2;
    wiresInto(drawing, row, t, (y1, y2) => across(Math.max(gutter, from), y1, xOf(t) - half, y2));
    if (t === Math.max(1, first + 1) && cell.states.length > 1 && pitch - row.w >= 30 && !network.truncation) {
      cell.states.forEach((state, at) => {
        scene.labels.push({
          x: xOf(t) - pitch / 2,
          y: row.y + (at ? -20 : 18),
          style: "symbol",
          symbol: [state],
          opacity: drawing.opacityOf(-1),
        });
      });
    }
    const scalar = units === 1 && isPlain(network.layers[layer]) && pitch - row.w >= 46;
    if (scalar && t > first && followed !== undefined && t <= followed && keeps(network, followed, t - 1)) {
      const weight = { layer, name: parameterFor(network.layers[layer], "units") ?? "", index: [0, 0] };
      const address = { ...addressOf(drawing, layer, t - 1, 0), grad: true };
      const read = () => times(numberAt(weight), traced.value?.trace.slopes?.[layer][cell.output]?.[0][t][0]);
      scene.marks.push({
        x: xOf(t) - pitch / 2,
        y: row.y - 15,
        w: pitch - row.w + 2,
        h: 16,
        address,
        read,
        style: "factor",
        prefix: "×",
        font: 12,
        choose() {},
      });
    }
  }
}

/** A folded row's state leaves at its right, and comes back in one step later. @param {Unrolling} drawing @param {Row} row */
function drawLoop(drawing, row) {
  const { scene, network, first } = drawing;
  const x = drawing.xOf(first) + row.w / 2 - 2;
  const [out, back] = [row.y - 8, row.y + 8];
  wiresInto(drawing, row, first, (_y1, _y2, lane) => [
    x,
    out,
    x + 95 + lane * 5,
    out - 62 - lane * 4,
    x + 95 + lane * 5,
    back + 62 + lane * 4,
    x,
    back,
  ]);
  scene.outlines.push({ d: `M${x},${back}l13,1l-6,10Z`, style: "loop-arrow" });
  const layer = network.layers[row.layer];
  const through = isPlain(layer) ? parameterFor(layer, "units") : cellOf(layer).states.join(", ");
  const beside = x + 250 < scene.width;
  scene.labels.push({
    x: x + (beside ? 172 : 66),
    y: row.y - (beside ? 0 : 42),
    style: "hint",
    words: { key: "diagram.loop", args: { through } },
  });
}

/**
 * @param {Network} network
 * @param {number} sample
 * @param {Viewport} viewport
 * @param {{followed?: number, at: number}} attention The followed loss's step, and the step to fold onto or to end a window at.
 */
export function layOutUnrolled(network, sample, viewport, { followed, at }) {
  const steps = stepsOf(network);
  // On a phone, narrower numbers are better than none.
  const squeezed = (viewport.width * viewport.zoom - 62) / steps - 17;
  const view =
    viewport.width < 600 && squeezed >= 34 ? { ...viewport, slot: Math.min(viewport.slot, squeezed) } : viewport;
  const folded = view.morph === 1;
  const places = placeRows(network, folded ? { ...view, zoom: 1 } : view, folded ? 1 : steps);
  const { rows, pitch, left, gutter, width, height, mostZoom, detail } = places;
  const scene = Object.assign(new Scene(), { width, height, mostZoom, detail });
  const centre = (gutter + view.width) / 2;
  const first = folded ? at : clamp(Math.ceil((gutter - left) / pitch - 0.1), 0, steps - 1);
  const end = folded ? at + 1 : clamp(Math.ceil((view.width - left) / pitch), first + 1, steps);
  /** @type {Unrolling} */
  const drawing = {
    ...{ scene, network, sample, followed, first, end, pitch, slot: view.slot },
    xOf: (t) => (left + (t + 0.5) * pitch) * (1 - view.morph) + centre * view.morph,
    opacityOf: (t) => (t === at ? 1 : 1 - view.morph),
  };

  rows.forEach((row, position) => {
    if (row.y + row.room < 0 || row.y - row.room > view.height) return;
    drawGutter(drawing, row, places);
    drawRow(drawing, row);
    const layer = network.layers[row.layer];
    for (let t = first; t < end && position > 0 && pitch >= APART; t++) {
      wireUp(drawing, rows[position - 1], row, t);
      if (layer && !isPlain(layer) && view.morph % 1 === 0) {
        scene.controls.push({
          kind: "cell",
          x: drawing.xOf(t) + row.w / 2 - 2,
          y: row.y - row.h / 2 - 2,
          layer: row.layer,
          t,
        });
      }
    }
    if (layer && !isPlain(layer) && pitch < APART && !view.morph) {
      scene.controls.push({
        kind: "cell",
        x: drawing.xOf(end - 1) + pitch / 2 - 4,
        y: row.y - row.h / 2 + 2,
        layer: row.layer,
        t: end - 1,
      });
    }
    if (layer && cellOf(layer).states.length) {
      if (folded) drawLoop(drawing, row);
      else drawRecurrence(drawing, row, places);
    }
  });
  // Between bands there is no room for wires, but the pulses still run along them.
  if (pitch < APART) for (const wire of scene.wires) wire.style = "unseen";
  drawTime(drawing, places, followed ?? at, view);

  scene.positionOf = ({ t }) => (t === undefined || folded ? undefined : left + view.left + (t + 0.5) * pitch);
  scene.strongest = (backward) =>
    Math.max(
      ...d3
        .range(-1, network.layers.length)
        .map((layer) => largest(overTime({ ...addressOf(drawing, layer, 0, 0), grad: backward }, sample), true)),
    );
  return scene;
}
