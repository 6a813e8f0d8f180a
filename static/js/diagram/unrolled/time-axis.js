// Time in an unrolled network: the steps' numbers along the bottom, and the chunks or the window of a truncation.

import * as d3 from "d3";
import { stepsOf } from "../../model/network.js";
import { rounded } from "../scene.js";
import { isCut } from "./arrows.js";
import { yIn } from "./nodes.js";
import { APART } from "./rows.js";

/** @import { Unrolling } from "./nodes.js" */

/** @param {Unrolling} drawing @param {number} at The step at which a window ends. */
export function drawTime(drawing, at) {
  const { scene, network, first, end, xOf, opacityOf, view } = drawing;
  const { pitch, top, foot, rows } = drawing.places;
  const { truncation } = network;
  const steps = stepsOf(network);
  const right = view.width - 26;
  /** @param {number} from @param {number} to */
  function shade(from, to) {
    const [x0, x1] = [xOf(Math.max(from, first)) - pitch / 2, xOf(Math.min(to, end - 1)) + pitch / 2];
    const inset = Math.min(4, (x1 - x0) * 0.08);
    if (x1 > x0)
      scene.backdrop.unshift({
        d: rounded(
          { x: (x0 + x1) / 2, y: (top + foot - 9) / 2, w: x1 - x0 - 2 * inset, h: foot - 9 - top },
          Math.min(12, pitch),
        ),
        style: "chunk",
      });
  }
  /** @param {number} t */
  function cutBefore(t) {
    if (t <= first || t >= end) return;
    // A window cuts off the one loss at its end, while the gradients of earlier losses go on.
    const stops = isCut(drawing, t) || pitch < APART;
    const x = xOf(t) - pitch / 2;
    for (const lane of stops ? rows.flatMap(({ lanes }) => lanes.filter(({ state }) => state)) : []) {
      const [y, h] = pitch < APART ? [lane.top + lane.h / 2, lane.h + 6] : [yIn(lane, true), lane.block];
      const style = pitch * (truncation?.steps ?? 1) < 20 ? "cut thin" : "cut";
      scene.outlines.push({ d: `M${x},${y - h / 2}v${h}`, style });
      if (lane.under) scene.labels.push({ x, y: y + h / 2 + 10, style: "hint", words: { key: "diagram.cut" } });
    }
  }
  if (truncation && truncation.steps < steps && !view.morph) {
    const k = truncation.steps;
    const starts =
      truncation.mode === "window" ? [at - k + 1] : pitch * k < 4 ? [] : d3.range(first - (first % k), end, k);
    for (const from of starts) {
      shade(from, from + k - 1);
      cutBefore(from);
    }
    if (truncation.mode === "window" && k === 1) for (const t of d3.range(first, at)) cutBefore(t);
  }
  const every = pitch >= 30 ? 1 : d3.tickStep(0, 70 / pitch, 1);
  for (let t = first; t < end; t++) {
    const window = truncation?.mode === "window" && truncation.steps < steps && t === at && pitch >= 84 && !view.morph;
    const key = window ? "diagram.window" : pitch * every >= 52 ? "diagram.step" : "diagram.number";
    const words = { key, args: { number: t + 1 } };
    if ((t + 1) % every === 0 && xOf(t) < right)
      scene.labels.push({ x: xOf(t), y: foot + 3, style: "hint", words, opacity: opacityOf(t) });
  }
}
