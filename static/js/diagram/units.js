// One column of a feed-forward network, drawn at its level of detail.

import { cellOf, parameterFor } from "../model/network.js";
import { largest } from "../model/numbers.js";
import { givenSamples } from "../state/document.js";
import { numberAt, traced } from "../state/trace.js";
import { yOf } from "./columns.js";
import { rounded } from "./scene.js";

/** @import { Address, Network } from "../model/types.js" */
/** @import { Column } from "./columns.js" */
/** @import { Box, Scene } from "./scene.js" */

/** @typedef {{scene: Scene, network: Network, sample: number, morph: number, slot: number}} Drawing */

/**
 * The addresses of a unit's weighted sum and output. An input is both.
 * @param {Drawing} drawing
 * @param {number} layer
 * @param {number} unit
 * @returns {{z: Address, a: Address}}
 */
export function addressesOf({ network, sample }, layer, unit) {
  const index = [sample, unit];
  if (layer < 0) return { z: { name: "inputs", index }, a: { name: "inputs", index } };
  const cell = cellOf(network.layers[layer]);
  return { z: { layer, name: cell.equations[0].name, index }, a: { layer, name: cell.output, index } };
}

/** @param {Address} address @returns {Address} */
export const gradOf = (address) => ({ ...address, grad: true });

/** A capsule at 0 that becomes a triangle pointing left at 1. @param {Box} box @param {number} morph */
function amplifier({ x, y, w, h }, morph) {
  const r = h / 2;
  const tall = r + Math.min(9, r * 0.38);
  const points = Array.from({ length: 26 }, (_, at) => {
    const right = at < 13;
    const angle = ((right ? at : at - 1) / 12 - 0.5) * Math.PI;
    const from = [x + (right ? 1 : -1) * (w / 2 - r) + r * Math.cos(angle), y + r * Math.sin(angle)];
    const to = right ? [x + w / 2, y + tall * (at / 6 - 1)] : [x - w / 2, y];
    return from.map((start, axis) => start + (to[axis] - start) * morph);
  });
  return `M${points.join("L")}Z`;
}

/** @param {Drawing} drawing @param {Column} column @param {number} unit */
function drawInput(drawing, column, unit) {
  const { scene, morph } = drawing;
  const { a } = addressesOf(drawing, -1, unit);
  const box = { x: column.x, y: yOf(column, unit), w: column.w, h: Math.min(44, column.row - 5, column.w * 0.8) };
  if (morph < 1) scene.marks.push({ ...box, address: a, style: "given", font: 14, opacity: 1 - morph });
  if (morph > 0)
    scene.marks.push({
      ...box,
      h: Math.min(box.h, 26),
      w: box.w,
      address: gradOf(a),
      style: "grad",
      font: 13,
      opacity: morph,
    });
  if (column.row >= 88) {
    const symbol = morph > 0.5 ? ["=∂", drawing.network.inputs.length > 1 ? "L" : "C", "=/∂", "x"] : ["x"];
    scene.labels.push({ x: box.x, y: box.y - box.h / 2 - 14, style: "symbol", symbol: [...symbol, `_${unit + 1}`] });
  }
}

/** @param {Drawing} drawing @param {Column} column @param {number} unit */
function drawUnit(drawing, column, unit) {
  const { scene, network, morph } = drawing;
  const { layer, level, x, w } = column;
  const { z, a } = addressesOf(drawing, layer, unit);
  const roomy = column.row >= 116 && level !== "output";
  const h = level === "full" ? 48 : roomy ? 42 : column.row >= 70 ? 33 : 24;
  const font = h > 30 ? 14 : 12.5;
  const y = yOf(column, unit);
  const pill = { w: Math.min(w + 4, drawing.slot + 32), h: roomy ? 25 : 19 };
  const opacity = 1 - morph;

  if (morph < 1) {
    if (level === "output") scene.marks.push({ x, y, w, h, address: a, style: "node", font, opacity });
    else {
      scene.marks.push({ x: x - w / 4, y, w: w / 2, h, address: z, style: "sum", font, opacity });
      scene.marks.push({ x: x + w / 4, y, w: w / 2, h, address: a, style: "output", font, opacity });
    }
  }
  scene.outlines.push({
    d: morph ? amplifier({ x, y, w, h }, morph) : rounded({ x, y, w, h }, h),
    style: morph > 0.5 ? "amplifier" : "unit",
  });
  if (morph > 0) {
    const read = () => traced.value?.trace.slopes?.[layer][a.name]?.[0][unit];
    const inside = { x: x + w * 0.17, y, w: w * 0.62, h: Math.min(22, h - 6), opacity: morph };
    if (network.layers[layer].activation === "softmax")
      scene.labels.push({ ...inside, style: "symbol", symbol: ["=× ", "J"] });
    else
      scene.marks.push({
        ...inside,
        address: gradOf(z),
        knownWith: a,
        read,
        style: "slope",
        prefix: w > 80 ? "×" : "",
        font: w > 80 ? 13 : 10,
      });
  }
  if (network.targets) {
    const below = h / 2 + (level === "full" ? 12 : roomy ? 6 : 2 + Math.min(4, column.row - 46) * morph) + pill.h / 2;
    scene.marks.push({ ...pill, x, y: y + below, address: gradOf(z), style: "grad", font: roomy ? 14 : 12 });
  }

  if (column.units > 12 && level !== "output" && level !== "full") {
    scene.labels.push({
      x: x - pill.w / 2 - 13,
      y: y + h / 2 + 12,
      style: "hint",
      words: { key: "diagram.number", args: { number: unit + 1 } },
    });
  }
  const scripts = [`^${layer + 1}`, `_${unit + 1}`];
  if (level === "full" && morph < 0.5) {
    scene.labels.push({ x: x - w / 4 + 2, y: y - 41, style: "symbol", symbol: [z.name, ...scripts], opacity });
    scene.labels.push({ x: x + w / 4 - 4, y: y - 41, style: "symbol", symbol: [a.name, ...scripts], opacity });
  } else if (level === "full") {
    scene.labels.push({
      x,
      y: y - 48,
      style: "symbol",
      symbol: ["σ", "^′", "=(", z.name, ...scripts, "=)"],
      opacity: morph,
    });
  }
  const bias = parameterFor(network.layers[layer], "nothing");
  if (bias && morph < 1 && (level === "full" || level === "bias")) {
    const box = { x, y: y - (level === "full" ? 72 : roomy ? 37 : 29), w: w - 4, h: roomy ? 22 : 19 };
    const share = () => numberAt(gradOf(z));
    const style = network.layers[layer].frozen?.includes(bias) ? "parameter frozen" : "parameter";
    scene.marks.push({
      ...box,
      address: { layer, name: bias, index: [unit] },
      style,
      prefix: `${bias} = `,
      font: 12.5,
      snug: true,
      share,
      opacity,
    });
  }
}

/** @param {Drawing} drawing @param {Column} column @param {number} unit */
function drawDot(drawing, column, unit) {
  const { scene, network, morph } = drawing;
  const { x, w, layer } = column;
  const { z, a } = addressesOf(drawing, layer, unit);
  const y = yOf(column, unit);
  const h = Math.max(w, Math.min(18, column.row - 3));
  if (layer < 0 || !network.targets) scene.marks.push({ x, y, w, h, address: a, style: "node" });
  else {
    scene.marks.push({ x: x - w / 4, y, w: w / 2, h, address: a, style: "dot-value", opacity: 1 - morph });
    scene.marks.push({ x: x + w / 4, y, w: w / 2, h, address: gradOf(z), style: "dot-grad" });
  }
  const reversed = morph > 0 && layer >= 0;
  scene.outlines.push({ d: reversed ? amplifier({ x, y, w, h }, morph) : rounded({ x, y, w, h }, h), style: "unit" });
}

/**
 * The units in view as a strip of colours.
 * @param {Scene} scene
 * @param {Column} column
 * @param {Address} address Of any unit.
 * @param {number} x
 * @param {number} w
 */
export function drawStrip(scene, column, address, x, w) {
  const { first, end, row } = column;
  const [sample] = address.index;
  const { layer, name, grad } = address;
  const h = (end - first) * row;
  const box = { x, y: column.top + first * row + h / 2, w, h };
  scene.strips.push({
    ...box,
    columns: 1,
    rows: end - first,
    tone: grad ? "grad" : "value",
    addressAt: (_, at) => ({ ...address, index: [sample, first + at] }),
    cellOf: (other) =>
      other.layer === layer && other.name === name && !other.grad === !grad ? [0, other.index[1] - first] : undefined,
    numbers() {
      const all =
        layer === undefined
          ? givenSamples[name].value?.[sample]
          : traced.value?.trace.layers[layer][grad ? "grads" : "values"][name]?.[0];
      return all && { at: (_, at) => all[first + at], most: largest(all, true) };
    },
  });
  scene.outlines.push({ d: rounded(box, 2), style: grad ? "strip-grad" : "strip-value" });
}

/** @param {Drawing} drawing @param {Column} column */
export function drawColumn(drawing, column) {
  const { x, w, layer, level } = column;
  if (level === "strip") {
    const { z, a } = addressesOf(drawing, layer, 0);
    if (layer < 0 || !drawing.network.targets) return drawStrip(drawing.scene, column, a, x, w);
    drawStrip(drawing.scene, column, a, x - w / 4 - 0.5, w / 2 - 1);
    return drawStrip(drawing.scene, column, gradOf(z), x + w / 4 + 0.5, w / 2 - 1);
  }
  const draw = level === "dot" ? drawDot : layer < 0 ? drawInput : drawUnit;
  for (let unit = column.first; unit < column.end; unit++) draw(drawing, column, unit);
}
