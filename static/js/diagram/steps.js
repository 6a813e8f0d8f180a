// One row of an unrolled network, drawn step by step or as bands over time.

import { cellOf } from "../model/network.js";
import { largest } from "../model/numbers.js";
import { givenSamples } from "../state/document.js";
import { shownGradients } from "../state/followed.js";
import { traced } from "../state/trace.js";
import { chosenLoss } from "../state/view.js";
import { APART, bandsOf, LINE } from "./rows.js";
import { rounded } from "./scene.js";

/** @import { Address, Network } from "../model/types.js" */
/** @import { Row } from "./rows.js" */
/** @import { Scene } from "./scene.js" */

/**
 * @typedef {object} Unrolling
 * @property {Scene} scene
 * @property {Network} network
 * @property {number} sample
 * @property {number | undefined} followed The step of the one loss whose gradients are shown.
 * @property {number} first The first step in view.
 * @property {number} end One past the last.
 * @property {number} pitch
 * @property {number} slot
 * @property {(t: number) => number} xOf
 * @property {(t: number) => number} opacityOf
 */

/** @param {Unrolling} drawing @param {number} layer @param {number} t @param {number} unit @returns {Address} */
export function addressOf({ network, sample }, layer, t, unit) {
  const index = [sample, t, unit];
  if (layer < 0 || layer === network.layers.length) return { name: layer < 0 ? "inputs" : "targets", index };
  return { layer, name: cellOf(network.layers[layer]).output, index };
}

/**
 * A quantity of the shown sample over all steps, as `[step][unit]`.
 * @param {{layer?: number, name: string, grad?: boolean}} address
 * @param {number} sample
 * @returns {any[] | undefined}
 */
export function overTime({ layer, name, grad }, sample) {
  if (name === "losses") return traced.value?.trace.losses?.[sample].map((/** @type {number} */ loss) => [loss]);
  if (layer === undefined) return grad ? shownGradients.value?.input_grads?.[0] : givenSamples[name].value?.[sample];
  return (grad ? shownGradients.value?.layers[layer].grads : traced.value?.trace.layers[layer].values)?.[name]?.[0];
}

/** @param {Row} row @param {number} unit */
export const unitY = (row, unit) => (row.level === "numbers" ? row.y + (unit - (row.units - 1) / 2) * LINE : row.y);

/** While one loss is followed, its gradients are no numbers of the trace; choosing one ends the path there. @param {Unrolling} drawing */
const pathEnder = ({ followed }) =>
  followed === undefined
    ? undefined
    : (/** @type {Address} */ { index }) => {
        chosenLoss.value = { t: followed, s: Math.min(followed, index[1]) };
      };

/**
 * @param {Unrolling} drawing
 * @param {Address} address Of any step and unit.
 * @param {number} units
 * @param {number} y
 * @param {number} h
 * @param {number} nodeWidth
 */
function drawBand(drawing, address, units, y, h, nodeWidth) {
  const { scene, sample, first, end, pitch, xOf } = drawing;
  const { layer, name, grad } = address;
  const apart = pitch >= APART;
  const spans = apart ? Array.from({ length: end - first }, (_, at) => [first + at, 1]) : [[first, end - first]];
  /** @type {{all: any[], most: number} | undefined} */
  let scale;
  for (const [from, columns] of spans) {
    const [x0, x1] = [xOf(from), xOf(from + columns - 1)];
    const box = { x: (x0 + x1) / 2, y, w: apart ? nodeWidth : x1 - x0 + pitch, h };
    scene.strips.push({
      ...box,
      columns,
      rows: units,
      bars: units === 1,
      tone: grad ? "grad" : "value",
      addressAt: (column, unit) => ({
        ...address,
        index: name === "losses" ? [sample, from + column] : [sample, from + column, unit],
      }),
      cellOf: (other) =>
        other.layer === layer && other.name === name && !other.grad === !grad
          ? [other.index[1] - from, other.index[2] ?? 0]
          : undefined,
      numbers() {
        const all = overTime(address, sample);
        if (!all) return undefined;
        if (scale?.all !== all) scale = { all, most: largest(all, true) };
        return { at: (column, unit) => all[from + column]?.[unit] ?? 0, most: scale.most };
      },
      choose: grad ? pathEnder(drawing) : undefined,
    });
    scene.outlines.push({
      d: rounded(box, 2),
      style: grad ? "strip-grad" : "strip-value",
      opacity: drawing.opacityOf(from),
    });
  }
}

/** @param {Unrolling} drawing @param {Row} row @param {number} t */
function drawNode(drawing, row, t) {
  const { scene, network, sample, followed } = drawing;
  const { layer, units, w, h, y } = row;
  const x = drawing.xOf(t);
  const opacity = drawing.opacityOf(t);
  const paired = layer >= 0 && !!network.targets;
  if (layer >= 0)
    scene.outlines.push({ d: rounded({ x, y, w, h }, row.level === "single" ? h : 10), style: "unit", opacity });
  if (layer >= 0 && row.level !== "single")
    scene.grounds.push({ d: rounded({ x, y, w, h }, 10), style: "node-ground", opacity });
  for (let unit = 0; unit < units; unit++) {
    const address = addressOf(drawing, layer, t, unit);
    const grad = { ...address, grad: true };
    const end = pathEnder(drawing);
    const gradParts = {
      address: grad,
      style: followed !== undefined && t > followed ? "grad idle" : "grad",
      font: 12,
      opacity,
      read: () => overTime(grad, sample)?.[t][unit],
      choose: end && (() => end(grad)),
    };
    if (row.level === "single") {
      scene.marks.push({ x, y, w, h, address, style: "node", font: 14, opacity });
      if (paired) scene.marks.push({ x, y: y + h / 2 + 12, w: w + 2, h: 19, ...gradParts });
    } else {
      const cell = {
        y: unitY(row, unit),
        w: paired ? w / 2 - 4 : w - (layer < 0 ? 0 : 6),
        h: units === 1 ? 28 : LINE - 2,
      };
      scene.marks.push({
        ...cell,
        x: paired ? x - w / 4 + 1 : x,
        address,
        style: layer < 0 ? "given" : "entry",
        font: 12.5,
        opacity,
      });
      if (paired) scene.marks.push({ ...cell, x: x + w / 4 - 1, ...gradParts });
    }
  }
}

/** The top row: each step's loss over its targets. @param {Unrolling} drawing @param {Row} row */
function drawLosses(drawing, row) {
  const { scene, network, sample, first, end, pitch, slot, followed } = drawing;
  const top = row.y - row.h / 2;
  const targets = { y: top + 30 + (row.h - 30) / 2, h: row.h - 30 };
  const numeric = pitch >= slot + 6;
  if (network.targets && !numeric) drawBand(drawing, { name: "losses", index: [] }, 1, top + 12, 24, row.w);
  if (network.targets && row.level === "bands")
    drawBand(drawing, addressOf(drawing, row.layer, 0, 0), row.units, targets.y, targets.h, row.w);
  for (let t = first; t < end && numeric; t++) {
    const at = { x: drawing.xOf(t), opacity: drawing.opacityOf(t) };
    const scored = !!network.targets?.[sample][t];
    const style = followed === undefined || followed === t ? "loss small" : "total";
    if (scored)
      scene.marks.push({
        ...at,
        y: top + 13,
        w: Math.min(pitch - 6, slot + 12),
        h: 26,
        address: { name: "losses", index: [sample, t] },
        style,
        font: 13,
      });
    if (scored && pitch >= slot + 50)
      scene.controls.push({ kind: "drop-loss", x: at.x + slot / 2 + 16, y: top + 13, t });
    for (let unit = 0; unit < row.units && row.level !== "bands"; unit++) {
      const y = targets.y + (unit - (row.units - 1) / 2) * LINE;
      scene.marks.push({
        ...at,
        y,
        w: row.w,
        h: LINE - 1,
        address: addressOf(drawing, row.layer, t, unit),
        style: "target",
        font: 12.5,
      });
    }
  }
}

/** @param {Unrolling} drawing @param {Row} row */
export function drawRow(drawing, row) {
  const { network, first, end } = drawing;
  const { layer, units, y, h, w } = row;
  if (layer === network.layers.length) return drawLosses(drawing, row);
  if (row.level !== "bands") {
    for (let t = first; t < end; t++) drawNode(drawing, row, t);
    return;
  }
  const address = addressOf(drawing, layer, 0, 0);
  if (layer < 0) return drawBand(drawing, address, units, y, h, w);
  for (const band of bandsOf(network, row))
    drawBand(drawing, { ...address, name: band.name, grad: band.grad }, units, band.y, band.h, w);
}
