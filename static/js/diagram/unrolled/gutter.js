// The left margin of an unrolled network: each layer's settings, with its parameters where they fit.

import * as d3 from "d3";
import { shapeOfArray } from "../../model/arrays.js";
import { arrayOf, cellOf } from "../../model/layer.js";
import { lossText } from "../../model/structure.js";
import { widthOf } from "../labels.js";
import { symbolOf } from "../symbols.js";

/** @import { Network } from "../../model/types.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Row } from "./rows.js" */

export const LEAST_GUTTER = 168;
export const WIDEST_GUTTER = 264;
const EDGE = 10;
const BUTTON = 28;
const [ENTRY, LINE] = [40, 22];
const MOST_LINES = 4;

/** @typedef {{name: string, shape: number[], columns: number, lines: number, x: number, y: number, named: number}} Grid */
/** @typedef {{layer: number, grids: Grid[], top: number, h: number, width: number}} Block */

/** A layer's parameters side by side, wrapped to a width; none unless all fit. @param {Network} network @param {number} layer @param {number} width */
function gridsOf(network, layer, width) {
  const own = network.layers[layer];
  /** @type {Grid[]} */
  const grids = [];
  let [x, y, bottom] = [EDGE, BUTTON, BUTTON];
  for (const name of own ? Object.keys(cellOf(own).parameters) : []) {
    const shape = shapeOfArray(arrayOf(own, name));
    const [columns = 1, lines = 1] = shape.toReversed();
    const named = Math.max(22, widthOf(symbolOf(network, { layer, name })) + 4);
    const w = named + columns * ENTRY;
    if (shape.length > 2 || lines > MOST_LINES || EDGE + w > width) return { grids: [], h: BUTTON };
    if (x + w > width || cellOf(own).parameters[name] === "input") [x, y] = [EDGE, bottom];
    grids.push({ name, shape, columns, lines, x, y, named });
    x += w + EDGE;
    bottom = Math.max(bottom, y + lines * LINE + 4);
  }
  return { grids, h: bottom };
}

/**
 * Each block stands beside its row, or as near as the others let it.
 * @param {Network} network
 * @param {Row[]} rows
 * @param {number} width
 * @param {number} height
 * @param {number} scrolled
 * @returns {Block[]}
 */
export function placeGutter(network, rows, width, height, scrolled) {
  const blocks = rows
    .toReversed()
    .map(({ layer, top, h }) => ({ layer, width, top: top + h / 2, ...gridsOf(network, layer, width) }));
  for (const block of d3.sort(blocks, ({ h }) => -h)) {
    if (d3.sum(blocks, ({ h }) => h + 2) > height) Object.assign(block, { grids: [], h: BUTTON });
  }
  let edge = 2 - scrolled;
  for (const block of blocks) {
    block.top = Math.max(edge, block.top - block.h / 2);
    edge = block.top + block.h + 2;
  }
  edge = height - scrolled;
  for (const block of blocks.toReversed()) {
    block.top = Math.min(block.top, edge - block.h);
    edge = block.top - 2;
  }
  return blocks;
}

/** @param {Network} network @param {number} layer */
function kindOf(network, layer) {
  const own = network.layers[layer];
  if (!own) return { key: lossText(network) === undefined ? `loss.${network.loss}` : "loss.equations" };
  const type = { key: `type.${own.type}` };
  return own.activation
    ? { key: "diagram.kind", args: { type, activation: { key: `function.${own.activation}` } } }
    : type;
}

/** @param {Scene} scene @param {Network} network @param {Block} block @param {number} font */
export function drawBlock(scene, network, { layer, grids, top, width }, font) {
  const y = top + BUTTON / 2 - 1;
  scene.controls.push({ kind: "row", x: EDGE + 2, y, layer, room: width - EDGE });
  // The layer's name lies under its button, for the pictures that have no buttons.
  if (layer >= 0) scene.labels.push({ x: EDGE + 10, y, style: "hint from-left", words: kindOf(network, layer) });
  for (const { name, shape, columns, lines, named, ...at } of grids) {
    const style = network.layers[layer].frozen?.includes(name) ? "parameter frozen" : "parameter";
    for (const [i, j] of d3.cross(d3.range(lines), d3.range(columns))) {
      const box = { x: at.x + named + (j + 0.5) * ENTRY, y: top + at.y + (i + 0.5) * LINE, w: ENTRY - 2, h: LINE - 2 };
      scene.marks.push({ ...box, address: { layer, name, index: [i, j].slice(2 - shape.length) }, style, font });
    }
    scene.labels.push({
      x: at.x + named / 2 - 1,
      y: top + at.y + (lines * LINE) / 2,
      style: "symbol",
      symbol: symbolOf(network, { layer, name }),
      matrices: { layer, names: [name] },
      names: scene.marks.at(-1),
    });
  }
}
