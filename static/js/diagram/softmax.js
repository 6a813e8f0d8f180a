// A softmax in the reversed network: each output depends on every sum, so each sum collects from every output.

import * as d3 from "d3";
import { notation } from "../model/notation.js";
import { traced } from "../state/trace.js";
import { yOf } from "./columns.js";
import { across, rounded } from "./scene.js";

/** @import { Address } from "../model/types.js" */
/** @import { Column } from "./columns.js" */
/** @import { Box } from "./scene.js" */
/** @import { Drawing } from "./units.js" */

const MOST_WIRED = 8;

/**
 * In place of one unit's amplifier: a wire from each output, and the entry of the Jacobian J that multiplies it.
 * @param {Drawing} drawing
 * @param {Column} column
 * @param {number} unit
 * @param {Box} place That of the unit.
 * @param {(unit: number) => {z: Address, a: Address}} addressesOf
 */
export function drawCollector({ scene, morph, large }, column, unit, place, addressesOf) {
  const { layer, units, row } = column;
  const line = large ? 18 : 17;
  const room = place.h + Math.max(0, row - 2 * place.h - 24) * 0.6;
  const listed = units * line + 4 <= room && place.w > 100;
  const [w, h] = listed ? [70, units * line + 4] : [Math.min(40, place.w * 0.6), place.h];
  const box = { x: place.x - place.w / 2 + w / 2, y: place.y + place.h / 2 - h / 2, w, h };
  const { z, a } = addressesOf(unit);
  scene.outlines.push({ d: rounded(box, 6), style: "amplifier", opacity: morph });
  if (!listed)
    scene.labels.push({ x: box.x, y: box.y, style: "symbol", symbol: ["=×", notation.value.jacobian], opacity: morph });
  else if (box.y - h / 2 - 22 > place.y - row + place.h / 2 + 40)
    scene.labels.push({
      x: box.x,
      y: box.y - h / 2 - 13,
      style: "symbol",
      symbol: [notation.value.jacobian, `_k${unit + 1}`],
      opacity: morph,
    });
  for (const k of units <= MOST_WIRED ? d3.range(column.first, column.end) : []) {
    const y = box.y + (k - (units - 1) / 2) * (listed ? line : (h - 8) / units);
    const curve = across(box.x + w / 2, y, place.x + place.w / 2, yOf(column, k));
    scene.wires.push({
      curve,
      from: { layer, unit },
      to: { layer, unit: k },
      way: "neither",
      style: "collected",
      opacity: morph,
    });
    if (!listed) continue;
    scene.marks.push({
      ...{ x: box.x, y, w: w - 2, h: line, opacity: morph },
      address: { ...z, grad: true },
      knownWith: { ...a, index: addressesOf(k).a.index },
      part: "jacobian",
      read: () => traced.value?.trace.jacobians?.[layer][a.name]?.[0][k][unit],
      style: "slope",
      prefix: "×",
      font: 13,
    });
  }
}
