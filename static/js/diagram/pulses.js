// The pulses that run along the wires during a beat.

import * as d3 from "d3";
import { palette } from "../charts/palette.js";
import { clamp, format } from "../model/numbers.js";
import { ARRIVED, SETTLED } from "../model/timeline.js";
import { network } from "../state/document.js";
import { concealed } from "../state/view.js";
import { pulseOn } from "./attention.js";
import { overlap, pointOn } from "./scene.js";

/** @import { Beat } from "../model/timeline.js" */
/** @import { Box, Scene } from "./scene.js" */

/** @typedef {{curve: number[], backward: boolean, meets: boolean, radius: number, text: string}} Pulse */

/** In a crowd only the largest pulses can be told apart, and the rest would cost frames. */
const MOST_PULSES = 700;
const MOST_LABELLED = 6;

/**
 * A pulse's radius follows the fourth root of what it carries, so that one a thousand times weaker is a speck and
 * still there to see.
 * @param {Scene} scene
 * @param {Beat} beat
 * @returns {Pulse[]}
 */
export function pulsesOf(scene, beat) {
  const document = network.value;
  const carried = scene.wires.flatMap((wire) => {
    const way = pulseOn(document, beat, wire);
    const ways = way === "both" ? /** @type {const} */ (["forward", "backward"]) : way ? [way] : [];
    return ways.flatMap((one) => {
      const value = wire[one]?.();
      // Along a wire for many weights a pulse has only a size, and a backward arrow has its numbers beside it.
      const mute = !wire.weight && (!!wire.way || !!wire.carries);
      return value ? [{ curve: wire.curve, backward: one === "backward", meets: way === "both", value, mute }] : [];
    });
  });
  const shown =
    carried.length > MOST_PULSES ? d3.sort(carried, ({ value }) => -Math.abs(value)).slice(0, MOST_PULSES) : carried;
  const strongest = [false, true].map((backward) =>
    shown.some((pulse) => pulse.backward === backward) ? scene.strongest(backward) : 0,
  );
  const largest = scene.wires.length > 400 ? 4 : scene.wires.length > 100 ? 6.5 : 9;
  const labelled = shown.length <= MOST_LABELLED && beat.phase !== "weights" && !concealed.value;
  return shown.map(({ value, mute, ...pulse }) => ({
    ...pulse,
    radius: 1 + largest * Math.min(1, Math.abs(value) / strongest[Number(pulse.backward)]) ** 0.25,
    text:
      labelled && !mute && Math.hypot(pulse.curve[6] - pulse.curve[0], pulse.curve[7] - pulse.curve[1]) > 70
        ? format(value)
        : "",
  }));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Pulse[]} pulses
 * @param {number} progress Through the beat, from 0 to 1.
 * @param {Box[]} taken Where a pulse's number must not be written.
 */
export function paintPulses(context, pulses, progress, taken) {
  if (progress >= SETTLED) return;

  const size = Math.min(1, progress / 0.08, (SETTLED - progress) / (SETTLED - ARRIVED));
  const placed = pulses.map((pulse, at) => {
    // A crowd sets off a little apart, or it would cross as one solid bar.
    const late = pulses.length > 30 ? ((at * 0.618) % 1) * 0.45 : 0;
    const way = d3.easeSinInOut(clamp((progress / ARRIVED - late) / (1 - late), 0, 1));
    const along = pulse.meets ? way / 2 : way;
    return { ...pulse, ...pointOn(pulse.curve, pulse.backward ? 1 - along : along) };
  });
  for (const backward of [false, true]) {
    context.fillStyle = backward ? palette.value.grad : palette.value.value;
    for (const [grow, alpha] of pulses.length > 100
      ? [[1, 0.85]]
      : [
          [1.8, 0.16],
          [1, 1],
        ]) {
      context.globalAlpha = alpha;
      for (const { x, y, radius, backward: own } of placed) {
        if (own !== backward) continue;
        context.beginPath();
        context.arc(x, y, radius * size * grow, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
  context.globalAlpha = 1;
  context.font = "600 12.5px Inter, sans-serif";
  context.textAlign = "center";
  context.textBaseline = "middle";

  const written = [
    ...taken,
    ...(pulses[0]?.text ? placed.map(({ x, y, radius }) => ({ x, y, w: 2 * radius, h: 2 * radius })) : []),
  ];
  for (const { x, y, radius, text, backward } of placed.filter((pulse) => pulse.text)) {
    const w = text.length * 7.5;
    const spots = [1, 2].flatMap((far) =>
      [-1, 1].flatMap((up) =>
        [0, -0.5, 0.5].map((aside) => ({ x: x + aside * w, y: y + up * (radius + 15 * far), w, h: 14 })),
      ),
    );
    const spot = spots.find((box) => !written.some((other) => overlap(box, other)));
    if (!spot) continue;
    written.push(spot);
    context.fillStyle = palette.value.paper;
    context.fillRect(spot.x - w / 2, spot.y - 7, w, 14);
    context.fillStyle = backward ? palette.value.grad : palette.value.value;
    context.fillText(text, spot.x, spot.y);
  }
}
