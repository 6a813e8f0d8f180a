// What an address names in a network: its kind, its shape and, if the document gives it, its number.

import { entryAt, shapeOfArray } from "./arrays.js";
import { arrayOf, unitsOf } from "./layer.js";
import {
  cellAt,
  hasLoss,
  inputShape,
  isRecurrent,
  isStepped,
  outputOf,
  samplesOf,
  stepsOf,
  targetShape,
} from "./network.js";
import { isGraph, layersOf, structureOf } from "./structure.js";

/** @import { Address, Network, Rows } from "./types.js" */

/** The node of an address in a typed layer, a typed loss or a graph. @param {Network} network @param {Pick<Address, "layer" | "name">} address */
export const nodeAt = (network, { layer, name }) => cellAt(network, layer ?? -1)?.nodes?.get(name);

/**
 * @param {Network} network
 * @param {Pick<Address, "layer" | "name">} address
 * @returns {"data" | "loss" | "parameter" | "state" | "quantity" | undefined}
 */
export function kindOf(network, { layer, name }) {
  if (layer === undefined) {
    if (name === "loss" || (name === "losses" && !isGraph(network))) return "loss";
    const data = isGraph(network) ? (network.upstream === undefined ? [] : ["upstream"]) : ["inputs", "targets"];
    return data.includes(name) ? "data" : undefined;
  }
  const cell = cellAt(network, layer);
  if (!cell) return undefined;
  if (Object.hasOwn(cell.parameters, name)) return "parameter";
  if (cell.states.some((state) => `${state}0` === name)) return "state";
  return (cell.nodes?.has(name) ?? cell.equations.some((equation) => equation.name === name)) ? "quantity" : undefined;
}

/**
 * Whether an address names a number that the document gives, and so one that can be edited.
 * @param {Network} network
 * @param {Address} address
 */
export function isGiven(network, address) {
  const kind = kindOf(network, address);
  return !address.grad && !address.updated && (kind === "data" || kind === "parameter" || kind === "state");
}

/**
 * The number that the document gives at an address; undefined for a step without a target.
 * @param {Network} network
 * @param {Address} address
 * @returns {number | undefined}
 */
export function givenAt(network, { layer, name, index }) {
  if (layer === undefined) return entryAt(/** @type {any} */ (network)[name], index);
  const array = arrayOf(layersOf(network)[layer], name);
  // An initial state that all samples share has no sample axis.
  return entryAt(array, index.slice(index.length - shapeOfArray(array).length));
}

/**
 * What the array of a name has rows for: its index starts with nothing, `[sample]` or `[sample, step]`.
 * @param {Network} network
 * @param {Pick<Address, "layer" | "name">} address
 * @returns {Rows}
 */
export function rowsAt(network, address) {
  const [{ layer, name }, kind] = [address, kindOf(network, address)];
  if (isGraph(network) || kind === "parameter" || (layer === undefined && name === "loss")) return "shared";
  if (kind === "state") return "sample";
  if (layer === undefined && name !== "inputs") return outputOf(network).rows;
  const node = nodeAt(network, address) ?? structureOf(network)?.layers[layer]?.nodes.at(-1);
  return node?.rows ?? (isStepped(network) ? "step" : "sample");
}

/** The shape of one row of a name that the network has. @param {Network} network @param {Pick<Address, "layer" | "name">} address @returns {number[]} */
export function rowShapeAt(network, address) {
  const [{ layer, name }, kind] = [address, kindOf(network, address)];
  if (kind === "loss") return [];
  if (kind === "data" && name === "upstream") return shapeOfArray(network.upstream);
  if (kind === "data") return name === "inputs" ? inputShape(network) : targetShape(network);
  const own = layersOf(network)[layer];
  return nodeAt(network, address)?.shape ?? (kind === "parameter" ? shapeOfArray(arrayOf(own, name)) : [unitsOf(own)]);
}

/**
 * The address of a name's first entry, in a sample and at a step if it has them.
 * @param {Network} network
 * @param {Pick<Address, "layer" | "name">} address
 * @returns {Address}
 */
export function firstAt(network, address, sample = 0, step = 0) {
  const row = { shared: [], sample: [sample], step: [sample, step] }[rowsAt(network, address)];
  return { ...address, index: [...row, ...rowShapeAt(network, address).map(() => 0)] };
}

/**
 * Whether a network has the number that an address names.
 * @param {Network} network
 * @param {Address} address
 */
export function hasAddress(network, address) {
  const { index, grad, updated, term } = address;
  const kind = kindOf(network, address);
  const isTarget = kind === "data" && address.name !== "inputs";
  if (!kind || !Array.isArray(index) || (grad && isTarget)) return false;
  if ((updated && (kind !== "parameter" || grad)) || (term && !grad)) return false;
  if (!hasLoss(network) && (grad || updated || kind === "loss" || isTarget)) return false;
  if (term && !(isRecurrent(network) && kind === "parameter" && term.every((step) => step < stepsOf(network))))
    return false;
  const axes = { shared: 0, sample: 1, step: 2 }[rowsAt(network, address)];
  const shape = [...[samplesOf(network), stepsOf(network)].slice(0, axes), ...rowShapeAt(network, address)];
  return index.length === shape.length && index.every((i, axis) => Number.isInteger(i) && i >= 0 && i < shape[axis]);
}

/**
 * The sample and step that an address belongs to, where it has them.
 * @param {Network} network
 * @param {Address} address
 * @returns {{sample?: number, step?: number}}
 */
export function rowOf(network, address) {
  const rows = rowsAt(network, address);
  return rows === "shared" ? {} : { sample: address.index[0], step: rows === "step" ? address.index[1] : undefined };
}
