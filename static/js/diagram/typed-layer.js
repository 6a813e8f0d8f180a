// A typed layer among feed-forward ones: a box with its equations, into which every input goes and out of which every output comes.

import * as d3 from "d3";
import { cellOf } from "../model/layer.js";
import { clamp } from "../model/numbers.js";
import { numberAt } from "../state/trace.js";
import { yOf } from "./columns.js";
import { across, rounded } from "./scene.js";
import { addressesOf, gradOf } from "./units.js";

/** @import { Column } from "./columns.js" */
/** @import { Drawing } from "./units.js" */

const LINE = 17;
const LETTER = 6.7;
const MOST_LINES = 9;
const MOST_WIRES = 24;

/** A text's lines without their comments, broken between words and cut short where there is no more room. @param {string} text @param {number} letters */
function linesOf(text, letters) {
  const lines = text
    .split("\n")
    .flatMap((line) => line.split("#")[0].split(";"))
    .flatMap(
      (line) =>
        line.trim().match(new RegExp(`\\S.{0,${letters - 1}}(?:(?=[\\s(]|$)|(?<=_))|\\S{${letters}}`, "gu")) ?? [],
    );
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "…"] : lines;
}

/** @param {Drawing} drawing @param {Column} left @param {Column} right */
export function drawTypedLayer(drawing, left, right) {
  const { scene, network } = drawing;
  const { layer } = right;
  const [from, to] = [left.x + left.w / 2, right.x - right.w / 2];
  const w = Math.max((to - from) * 0.4, to - from - 48);
  const letters = Math.floor((w - 12) / LETTER);
  const lines = letters < 9 ? [] : linesOf(cellOf(network.layers[layer]).text, letters);
  const middle = (yOf(right, right.first) + yOf(right, right.end - 1)) / 2;
  const box = { x: (from + to) / 2, y: middle, w, h: Math.max(44, lines.length * LINE + 18) };
  scene.grounds.push({ d: rounded(box, 8), style: "box" });
  lines.forEach((text, at) => {
    const y = middle + (at - (lines.length - 1) / 2) * LINE;
    scene.labels.push({ x: box.x - w / 2 + 7, y, style: "code from-left", text });
  });
  if (!lines.length && w >= 14) scene.labels.push({ x: box.x, y: middle, style: "symbol", symbol: ["f"] });
  scene.controls.push({ kind: "cell", x: box.x + w / 2 - 2, y: middle - box.h / 2 - 2, layer, t: 0 });

  for (const column of [left, right]) {
    for (const unit of d3.range(column.first, column.end, Math.ceil((column.end - column.first) / MOST_WIRES))) {
      const y = yOf(column, unit);
      const port = middle + clamp((y - middle) / 6, 8 - box.h / 2, box.h / 2 - 8);
      const { a } = addressesOf(drawing, column.layer, unit);
      const ends =
        column === left
          ? { curve: across(from, y, box.x - w / 2, port), from: { layer: layer - 1, unit }, to: { layer } }
          : { curve: across(box.x + w / 2, port, to, y), from: { layer }, to: { layer, unit } };
      scene.wires.push({ ...ends, style: "plain", forward: () => numberAt(a), backward: () => numberAt(gradOf(a)) });
    }
  }
}
