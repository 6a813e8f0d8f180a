// The layout of a feed-forward network: its columns, the wires between them, and the loss.

import * as d3 from "d3";
import { isPlain, parameterFor } from "../model/layer.js";
import { totalLetter } from "../model/network.js";
import { largest } from "../model/numbers.js";
import { lossText } from "../model/structure.js";
import { network as live } from "../state/document.js";
import { numberAt, traced } from "../state/trace.js";
import { placeColumns, yOf } from "./columns.js";
import { across, overlap, pointOn, Scene, straight, times } from "./scene.js";
import { addressIn, numbersOf, outputSeries } from "./series.js";
import { gradientOf, symbolOf } from "./symbols.js";
import { drawTypedLayer } from "./typed-layer.js";
import { addressesOf, drawColumn, drawStrip, gradOf } from "./units.js";

/** @import { Network } from "../model/types.js" */
/** @import { Column } from "./columns.js" */
/** @import { Box, Mark, Viewport, Wire } from "./scene.js" */
/** @import { Drawing } from "./units.js" */

const MOST_WIRES = 6000;
/** Between two wide layers more wires than this make a solid block, so only the strongest are drawn. */
const MOST_IN_GAP = 2600;
const STRONGEST_IN_GAP = 500;
const MOST_LABELLED = 20;

/** @param {Drawing} drawing @param {Column} left @param {Column} right @param {number} j @param {number} i @returns {Wire} */
function wire(drawing, left, right, j, i) {
  const { layer } = right;
  const weight = { layer, name: parameterFor(drawing.network.layers[layer], "input") ?? "", index: [i, j] };
  const curve = left.units * right.units > 150 || right.x - left.x - (left.w + right.w) / 2 < 60 ? straight : across;
  return {
    curve: curve(left.x + left.w / 2, yOf(left, j), right.x - right.w / 2, yOf(right, i)),
    from: { layer: layer - 1, unit: j },
    to: { layer, unit: i },
    weight,
    forward: () => times(numberAt(weight), numberAt(addressesOf(drawing, layer - 1, j).a)),
    backward: () => times(numberAt(weight), numberAt(gradOf(addressesOf(drawing, layer, i).z))),
    share: () =>
      times(numberAt(addressesOf(drawing, layer - 1, j).a), numberAt(gradOf(addressesOf(drawing, layer, i).z))),
  };
}

/** How many wires join the units in view of two columns. @param {Column} left @param {Column} right */
const wiresIn = (left, right) => (left.end - left.first) * (right.end - right.first);

/** @param {Drawing} drawing @param {Column} left @param {Column} right @param {number} most */
function wiresBetween(drawing, left, right, most) {
  const layer = drawing.network.layers[right.layer];
  const matrix = layer[parameterFor(layer, "input") ?? ""];
  const count = wiresIn(left, right);
  const wanted = count > Math.min(most, MOST_IN_GAP) ? Math.min(most, STRONGEST_IN_GAP) : count;
  let least = 0;
  if (wanted < count) {
    const sizes = new Float64Array(count);
    let at = 0;
    for (let i = right.first; i < right.end; i++)
      for (let j = left.first; j < left.end; j++) sizes[at++] = Math.abs(matrix[i][j]);
    least = d3.quickselect(sizes, count - wanted)[count - wanted];
  }
  const wires = [];
  for (let i = right.first; i < right.end; i++) {
    for (let j = left.first; j < left.end && wires.length < wanted; j++) {
      if (Math.abs(matrix[i][j]) >= least) wires.push(wire(drawing, left, right, j, i));
    }
  }
  drawing.scene.omitted += count - wires.length;
  return wires;
}

/**
 * A label on every wire of a gap, each where it touches nothing else, or none at all if that cannot be done.
 * @param {Drawing} drawing
 * @param {Wire[]} wires
 * @param {Box[]} obstacles
 * @returns {Mark[]}
 */
function labelWires(drawing, wires, obstacles) {
  const rise = (/** @type {Wire} */ { curve }) => Math.abs(curve[7] - curve[1]);
  /** @type {Mark[]} */
  const placed = [];
  const samples = new Map(
    wires.map((one) => [one, d3.range(0, 1, 1 / 40).map((f) => ({ ...pointOn(one.curve, f), w: 0, h: 0 }))]),
  );
  for (const one of d3.sort(wires, rise)) {
    const spots = (
      rise(one) < 1
        ? [0.5, 0.4, 0.6, 0.3, 0.7]
        : [0.3, 0.34, 0.26, 0.38, 0.7, 0.66, 0.74, 0.62, 0.22, 0.78, 0.43, 0.57, 0.5]
    )
      .map((f) => ({ ...pointOn(one.curve, f), w: drawing.slot + (drawing.large ? 22 : 4), h: 20 }))
      .filter((box) => ![...obstacles, ...placed].some((other) => overlap(box, other, 1.5)));
    // A label that another wire runs through could be taken for that wire's.
    const crossings = (/** @type {Box} */ box) =>
      wires.filter((other) => other !== one && samples.get(other)?.some((point) => overlap({ ...box, w: 26 }, point)))
        .length;
    const spot = d3.least(spots, crossings);
    if (!spot || !one.weight) return [];
    placed.push({
      ...spot,
      address: one.weight,
      style: "parameter",
      font: drawing.large ? 15 : 12.5,
      snug: true,
      share: one.share,
    });
  }
  return d3.sort(placed, ({ address }) => address.index[0] * 1e3 + address.index[1]);
}

/** @param {Drawing} drawing @param {ReturnType<typeof placeColumns>} places */
function drawLoss(drawing, { columns, loss, targetX }) {
  const { scene, network, sample, morph, slot, large } = drawing;
  const output = columns[columns.length - 1];
  const { layer, row } = output;
  const many = network.inputs.length > 1;
  if (network.targets) {
    scene.marks.push({
      ...loss,
      address: many ? { name: "losses", index: [sample] } : { name: "loss", index: [] },
      style: "loss",
      font: 17,
    });
    scene.labels.push({
      x: loss.x,
      y: loss.y - loss.h * 0.2,
      style: "symbol on-loss",
      symbol: symbolOf(network, { name: "losses" }, { sample }),
    });
    if (many)
      scene.marks.push({
        ...loss,
        y: loss.y + 50,
        h: 26,
        address: { name: "loss", index: [] },
        style: "total",
        w: loss.w + (large ? 16 : 0),
        prefix: `${totalLetter(network)} = `,
        font: 13,
      });
  }
  if (network.targets && lossText(network) !== undefined)
    scene.controls.push({
      kind: "cell",
      x: loss.x + loss.w / 2 - 2,
      y: loss.y - loss.h / 2 - 2,
      layer: layer + 1,
      t: 0,
    });
  // A typed loss may take another number of targets than there are outputs.
  const series = outputSeries(network, layer + 1);
  const paired = series.units === output.units;
  const spread = { units: series.units, first: 0, end: series.units, top: loss.y - 70, row: 140 / series.units };
  const targets = paired ? output : { ...output, ...spread };
  const beside = paired && targetX !== undefined ? targetX + slot / 2 - 2 : undefined;
  const font = large ? 15 : 13;
  for (let unit = output.first; unit < output.end && network.targets; unit += Math.ceil(6 / row)) {
    const y = yOf(output, unit);
    const { a } = addressesOf(drawing, layer, unit);
    const start = output.x + output.w / 2;
    const curve = across(beside ?? start, y, loss.x - loss.w / 2, loss.y);
    const ends = { from: { layer, unit }, to: { layer: layer + 1 }, style: "plain" };
    scene.wires.push({ ...ends, curve, forward: () => numberAt(a), backward: () => numberAt(gradOf(a)) });
    if (beside !== undefined) scene.wires.push({ ...ends, curve: straight(start, y, beside, y) });
  }
  if (targetX === undefined) return;
  if (targets.row < 22)
    return network.targets && drawStrip(drawing, targets, addressIn(series, sample, 0, 0), targetX, 16);
  const turned = paired ? morph : 0;
  for (let unit = targets.first; unit < targets.end; unit++) {
    const box = { x: targetX, y: yOf(targets, unit), w: slot - 4, h: Math.min(26, targets.row - 3), font };
    const address = addressIn(series, sample, 0, unit);
    const { a } = addressesOf(drawing, layer, unit);
    if (turned < 1) scene.marks.push({ ...box, address, style: "target", opacity: 1 - turned });
    if (turned > 0) scene.marks.push({ ...box, address: gradOf(a), style: "grad", opacity: turned });
    const own = symbolOf(network, turned > 0.5 ? a : address, { below: unit + 1 });
    const [symbol, style] = turned > 0.5 ? [gradientOf(network, own), "symbol of-grad"] : [own, "symbol"];
    if (targets.row >= 64) scene.labels.push({ x: targetX, y: box.y - 28, style, symbol });
  }
}

/** @param {Drawing} drawing @param {ReturnType<typeof placeColumns>} places @param {Viewport} view */
function drawHeadings({ scene, network }, { columns, gap, loss, header }, view) {
  const every = Math.ceil(26 / (gap + columns[1].w));
  for (const { layer, x, w, units } of columns) {
    const room = gap + w;
    if (x < -room || x > view.width + room || (every > 1 && (layer < 0 || (layer + 1) % every))) continue;
    const last = layer === network.layers.length - 1;
    const key =
      layer < 0
        ? room < 50 || x + view.left < 20
          ? "diagram.x"
          : "diagram.input"
        : room < 66
          ? "diagram.number"
          : last
            ? "diagram.output"
            : "diagram.layer";
    scene.labels.push({ x, y: header > 80 ? 28 : 18, style: "heading", words: { key, args: { number: layer + 1 } } });
    if (header > 80 || view.large ? layer >= 0 : room >= 66 || layer < 0) {
      const own = network.layers[layer];
      const activation = own ? { key: isPlain(own) ? `function.${own.activation}` : `type.${own.type}` } : "";
      const words = {
        key: layer < 0 ? "diagram.count" : units > 8 && room > 100 ? "diagram.counted" : "diagram.function",
        args: { units, activation },
      };
      scene.labels.push({ x, y: header > 80 ? 60 : view.large ? 34 : 37, style: "hint", words });
    }
    scene.controls.push({ kind: header > 80 ? "column" : "heading", x, y: 0, layer, room: room * every });
    if (room >= 110 && !last)
      scene.controls.push({ kind: "insert", x: x + w / 2 + gap / 2, y: header > 80 ? 28 : 18, layer: layer + 1 });
  }
  const { x, w } = columns[columns.length - 1];
  if (loss.x - x > 130)
    scene.controls.push({
      kind: "insert",
      x: (x + w / 2 + loss.x - loss.w / 2) / 2,
      y: header > 80 ? 28 : 18,
      layer: network.layers.length,
    });
  scene.labels.push({ x: loss.x, y: header > 80 ? 28 : 18, style: "heading", words: { key: "diagram.loss" } });
  scene.controls.push({ kind: header > 80 ? "loss" : "loss-heading", x: loss.x, y: 0, room: loss.w });
}

/**
 * @param {Network} network
 * @param {number} sample
 * @param {Viewport} view
 */
export function layOutFeedForward(network, sample, view) {
  const places = placeColumns(network, view);
  const { columns, gap, width, height, mostZoom, detail } = places;
  const scene = Object.assign(new Scene(), { width, height, mostZoom, detail, reversed: view.morph > 0.5 });
  const drawing = { scene, network, sample, morph: view.morph, slot: view.slot, large: view.large };
  const shown = columns.filter(({ x, w }) => x + w + gap > 0 && x - w - gap < view.width);

  /** Whether the wires into a column are too many, or too short, for labels. @param {Column} column @param {number} at */
  const crowded = (column, at) =>
    at > 0 &&
    isPlain(network.layers[column.layer]) &&
    (gap < view.slot + 12 || wiresIn(shown[at - 1], column) > MOST_LABELLED);
  if (view.measuring && shown.some(crowded)) return scene;

  let allLabelled = true;
  shown.forEach((column, at) => {
    const firstMark = scene.marks.length;
    drawColumn(drawing, column);
    if (at === 0) return;
    if (!isPlain(network.layers[column.layer])) {
      drawTypedLayer(drawing, shown[at - 1], column);
      return;
    }
    const wires = wiresBetween(
      drawing,
      shown[at - 1],
      column,
      Math.floor(MOST_WIRES / (shown.length - 1)) * (shown.length > 5 ? 1 : 2),
    );
    scene.wires.push(...wires);
    const labels = crowded(column, at) ? [] : labelWires(drawing, wires, scene.marks);
    allLabelled &&= labels.length > 0;
    // Tab goes through the marks in order: the inputs, then each layer's weights before its biases.
    scene.marks.splice(firstMark, 0, ...labels);
  });
  if (allLabelled) scene.detail += 2 * network.layers.length;
  drawLoss(drawing, places);
  drawHeadings(drawing, places, view);

  scene.wireOf = ({ layer = -1, name, index: [i, j] }) =>
    network.layers[layer] && name === parameterFor(network.layers[layer], "input")
      ? wire(drawing, columns[layer], columns[layer + 1], j, i)
      : undefined;
  scene.positionOf = ({ layer }) =>
    layer === undefined ? undefined : (columns[layer + 1]?.x ?? places.loss.x) + view.left;
  scene.strongest = (backward) => {
    const { layers } = live.value;
    const found = traced.value?.trace.layers ?? [];
    const sizes = found.map((_, at) => {
      const { z } = addressesOf(drawing, at, 0);
      const carried = backward ? found[at].grads[z.name] : numbersOf(outputSeries(network, at - 1), sample, "value");
      return largest(carried, true) * (largest(layers[at][parameterFor(layers[at], "input") ?? ""]) || 1);
    });
    return Math.max(0, ...sizes);
  };
  return scene;
}
