// One column of a feed-forward network, drawn at its level of detail.

import { catalog } from "../boot.js";
import { cellOf, isPlain, parameterFor } from "../model/layer.js";
import { largest } from "../model/numbers.js";
import { numberAt, traced } from "../state/trace.js";
import { yOf } from "./columns.js";
import { rounded } from "./scene.js";
import { addressIn, findIn, numbersOf, outputSeries, seriesOf } from "./series.js";
import { drawCollector } from "./softmax.js";
import { gradientOf, symbolOf } from "./symbols.js";

/** @import { Address, Network } from "../model/types.js" */
/** @import { Column } from "./columns.js" */
/** @import { Box, Scene } from "./scene.js" */

/** @typedef {{scene: Scene, network: Network, sample: number, morph: number, slot: number, large: boolean}} Drawing */

/**
 * The addresses of a unit's weighted sum and output. An input is both, and so is what a typed layer gives.
 * @param {Drawing} drawing
 * @param {number} layer
 * @param {number} unit
 * @returns {{z: Address, a: Address}}
 */
export function addressesOf({ network, sample }, layer, unit) {
  const a = addressIn(outputSeries(network, layer), sample, 0, unit);
  const own = network.layers[layer];
  return { z: own && isPlain(own) ? { ...a, name: cellOf(own).equations[0].name } : a, a };
}

/** The symbol of an activation's slope, to be followed by its argument. @param {string} activation */
function slopeSymbol(activation) {
  const tex = catalog.functions[activation];
  return [tex.includes("sigma") ? "σ" : `=${/\{([^{}]+)\}/.exec(tex)?.[1] ?? tex.replace("\\", "")}`, "^′"];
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
  const { scene, network, morph, large } = drawing;
  const { a } = addressesOf(drawing, -1, unit);
  const box = { x: column.x, y: yOf(column, unit), w: column.w, h: Math.min(44, column.row - 5, column.w * 0.8) };
  if (morph < 1) scene.marks.push({ ...box, address: a, style: "given", font: large ? 15 : 14, opacity: 1 - morph });
  if (morph > 0)
    scene.marks.push({
      ...box,
      h: Math.min(box.h, 26),
      w: box.w,
      address: gradOf(a),
      style: "grad",
      font: large ? 15 : 13,
      opacity: morph,
    });
  if (column.row >= 88) {
    const own = symbolOf(network, a, { below: unit + 1 });
    const symbol = morph > 0.5 ? gradientOf(network, own) : own;
    scene.labels.push({ x: box.x, y: box.y - box.h / 2 - 14, style: "symbol", symbol });
  }
}

/** @param {Drawing} drawing @param {Column} column @param {number} unit */
function drawUnit(drawing, column, unit) {
  const { scene, network, large } = drawing;
  const { layer, level, x, w } = column;
  const { z, a } = addressesOf(drawing, layer, unit);
  const { activation } = network.layers[layer];
  const morph = z === a ? 0 : drawing.morph;
  const roomy = column.row >= 116 && level !== "output";
  const h = level === "full" && !large ? 48 : roomy ? 42 : column.row >= 70 ? 33 : 24;
  const font = large && h > 30 ? 15 : h > 30 ? 14 : 12.5;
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
  const collects = morph > 0 && activation === "softmax";
  if (collects) drawCollector(drawing, column, unit, { x, y, w, h }, (other) => addressesOf(drawing, layer, other));
  else
    scene.outlines.push({
      d: morph ? amplifier({ x, y, w, h }, morph) : rounded({ x, y, w, h }, h),
      style: morph > 0.5 ? "amplifier" : "unit",
    });
  if (morph > 0 && !collects) {
    const read = () => traced.value?.trace.slopes?.[layer][a.name]?.[0][unit];
    const inside = { x: x + w * 0.17, y, w: w * 0.62, h: Math.min(22, h - 6), opacity: morph };
    scene.marks.push({
      ...inside,
      address: gradOf(z),
      knownWith: a,
      read,
      style: "slope",
      prefix: w > 80 ? "×" : "",
      font: w > 80 ? (large ? 15 : 13) : 10,
    });
  }
  if (network.targets) {
    const below =
      h / 2 +
      (level === "full" && (morph || !large) ? 12 : roomy ? 6 : 2 + Math.min(4, column.row - 46) * morph) +
      pill.h / 2;
    const box = collects ? { ...pill, x: x - (w - Math.min(w, 74)) / 2, w: Math.min(w, 74) } : { ...pill, x };
    scene.marks.push({ ...box, y: y + below, address: gradOf(z), style: "grad", font: roomy ? font : 12 });
    if (z === a && column.row >= 110) {
      const symbol = gradientOf(network, symbolOf(network, a, { below: unit + 1 }));
      scene.labels.push({ x, y: y + below + 22, style: "symbol of-grad", symbol });
    }
  }

  if (column.units > 12 && level !== "output" && level !== "full") {
    scene.labels.push({
      x: x - pill.w / 2 - 13,
      y: y + h / 2 + 12,
      style: "hint",
      words: { key: "diagram.number", args: { number: unit + 1 } },
    });
  }
  /** @param {Address} address */
  const symbol = (address) => symbolOf(network, address, { below: unit + 1 });
  const over = y - h / 2 - (large ? 13 : 17);
  if (z === a && column.row >= 110) scene.labels.push({ x, y: over, style: "symbol", symbol: symbol(a) });
  else if (level === "full" && morph < 0.5) {
    scene.labels.push({ x: x - w / 4 + 2, y: over, style: "symbol", symbol: symbol(z), opacity });
    scene.labels.push({ x: x + w / 4 - 4, y: over, style: "symbol", symbol: symbol(a), opacity });
  } else if (level === "full" && !collects) {
    const slope = [...slopeSymbol(activation), "=(", ...symbol(z), "=)"];
    scene.labels.push({ x, y: over - 9, style: "symbol", symbol: slope, opacity: morph });
  }
  const bias = parameterFor(network.layers[layer], "nothing");
  if (bias && morph < 1 && (level === "full" || level === "bias")) {
    const box = { x, y: y - (level === "full" ? (large ? 60 : 72) : roomy ? 37 : 29), w: w - 4, h: roomy ? 22 : 19 };
    const share = () => numberAt(gradOf(z));
    const style = network.layers[layer].frozen?.includes(bias) ? "parameter frozen" : "parameter";
    scene.marks.push({
      ...box,
      address: { layer, name: bias, index: [unit] },
      style,
      prefix: `${bias} = `,
      font: large ? 15 : 12.5,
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
 * @param {Drawing} drawing
 * @param {Column} column
 * @param {Address} address Of any unit.
 * @param {number} x
 * @param {number} w
 */
export function drawStrip({ scene, network, sample }, column, { layer, name, grad }, x, w) {
  const { first, end, row } = column;
  const series = seriesOf(network, layer === undefined ? { name } : { layer, name });
  const h = (end - first) * row;
  const box = { x, y: column.top + first * row + h / 2, w, h };
  scene.strips.push({
    ...box,
    columns: 1,
    rows: end - first,
    tone: grad ? "grad" : "value",
    addressAt: (_, at) => ({ ...addressIn(series, sample, 0, first + at), ...(grad && { grad }) }),
    cellOf(other) {
      const found = !other.grad === !grad ? findIn(series, other) : undefined;
      return found && [0, found.unit - first];
    },
    numbers() {
      const all = numbersOf(series, sample, grad ? "grad" : "value")?.[0];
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
    if (layer < 0 || !drawing.network.targets) return drawStrip(drawing, column, a, x, w);
    drawStrip(drawing, column, a, x - w / 4 - 0.5, w / 2 - 1);
    return drawStrip(drawing, column, gradOf(z), x + w / 4 + 0.5, w / 2 - 1);
  }
  const draw = level === "dot" ? drawDot : layer < 0 ? drawInput : drawUnit;
  for (let unit = column.first; unit < column.end; unit++) draw(drawing, column, unit);
}
