// The layout of a network over a sequence: its steps side by side, or folded into a loop.

import * as d3 from "d3";
import { stepsOf } from "../../model/network.js";
import { clamp, largest } from "../../model/numbers.js";
import { Scene } from "../scene.js";
import { numbersOf } from "../series.js";
import { drawBetween, drawLoop, drawRecurrence, drawWay, drawWithin } from "./arrows.js";
import { drawBlock } from "./gutter.js";
import { drawRow } from "./nodes.js";
import { APART, placeRows } from "./rows.js";
import { drawTime } from "./time-axis.js";

/** @import { Network } from "../../model/types.js" */
/** @import { Viewport } from "../scene.js" */

/**
 * @param {Network} network
 * @param {number} sample
 * @param {Viewport} view
 * @param {{followed?: number, at: number}} attention The followed loss's step, and the step to fold onto or to end a window at.
 */
export function layOutUnrolled(network, sample, view, { followed, at }) {
  const steps = stepsOf(network);
  const folded = view.morph === 1;
  const places = placeRows(network, folded ? { ...view, zoom: 1 } : view, folded ? 1 : steps);
  const { rows, pitch, left, gutter, width, height, mostZoom, detail, heights } = places;
  const scene = Object.assign(new Scene(), { width, height, mostZoom, detail, heights });
  if (view.measuring) return scene;
  const centre = (gutter + view.width) / 2;
  const first = folded ? at : clamp(Math.ceil((gutter - left) / pitch - 0.1), 0, steps - 1);
  const end = folded ? at + 1 : clamp(Math.ceil((view.width - left) / pitch), first + 1, steps);
  const initial =
    d3.max(rows, ({ lanes }) => d3.max(lanes, ({ state, columns, w }) => (state && columns ? w : 0))) ?? 0;
  /** @type {import("./nodes.js").Unrolling} */
  const drawing = {
    ...{ scene, network, places, view, sample, followed, first, end },
    xOf: (t) => (left + (t + 0.5) * pitch) * (1 - view.morph) + centre * view.morph,
    opacityOf: (t) => (t === at ? 1 : 1 - view.morph),
    startsAt: folded || left < gutter - 4 ? undefined : left - places.start + initial,
  };

  const inView = (/** @type {{top: number, h: number}} */ { top, h }) => top + h > -90 && top < view.height + 90;
  rows.forEach((row, position) => {
    const block = places.blocks.find(({ layer }) => layer === row.layer);
    if (block && inView(block)) drawBlock(scene, network, block, view.large ? Math.min(18, 15 * places.type) : 12.5);
    if (!inView(row)) return;
    drawRow(drawing, row);
    if (position > 0 && pitch >= APART) drawBetween(drawing, rows[position - 1], row);
    drawWithin(drawing, row);
    for (const lane of row.lanes.filter(({ state }) => state)) (folded ? drawLoop : drawRecurrence)(drawing, row, lane);
    for (const lane of row.lanes.filter(({ way }) => way)) drawWay(drawing, row, lane);
  });
  // Between bands there is no room for wires, but the pulses still run along them.
  if (pitch < APART) for (const wire of scene.wires) wire.style = "unseen";
  drawTime(drawing, followed ?? at);

  scene.positionOf = ({ t }) => (t === undefined || folded ? undefined : left + view.left + (t + 0.5) * pitch);
  scene.strongest = (backward) =>
    d3.max(rows.slice(0, -1), ({ lanes }) =>
      d3.max(lanes, ({ series }) => largest(numbersOf(series, sample, backward ? "grad" : "value"), true)),
    ) ?? 0;
  return scene;
}
