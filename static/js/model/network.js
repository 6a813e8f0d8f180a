// Questions about a document's shape, answered from the layers' declarations.

import { catalog } from "../boot.js";

/** @import { Address, Cell, Layer, Network } from "./types.js" */

/** @type {WeakMap<Layer, Cell>} */
const cells = new WeakMap();

/** @param {Layer} layer */
export function cellOf(layer) {
  const cell =
    cells.get(layer) ??
    catalog.cells.find(
      ({ type, bias, options }) =>
        type === layer.type &&
        bias === (layer.bias !== false) &&
        Object.entries(options).every(([option, value]) => layer[option] === value),
    );
  if (!cell) throw new Error(`No declaration fits a layer of type ${layer.type}.`);
  cells.set(layer, cell);
  return cell;
}

/** Whether a layer is one sum and one activation, so that it can be drawn unit by unit. @param {Layer} layer */
export const isPlain = (layer) => cellOf(layer).equations.length === 2;

/** The function that gives a layer's output, if the output is an activation. @param {Layer} layer */
export const outputFunction = (layer) => cellOf(layer).equations.at(-1)?.function;

/**
 * The name of a layer's first parameter that multiplies `reads`.
 * @param {Layer} layer
 * @param {"input" | "units" | "nothing"} reads
 */
export const parameterFor = (layer, reads) =>
  Object.entries(cellOf(layer).parameters).find(([, r]) => r === reads)?.[0];

/** @param {Layer} layer @returns {number} */
export const unitsOf = (layer) => layer[Object.keys(cellOf(layer).parameters)[0]].length;

/** @param {Pick<Network, "layers">} network */
export const isRecurrent = (network) => network.layers.some((layer) => cellOf(layer).states.length > 0);

/** @param {Network} network @returns {number} */
export const stepsOf = (network) => (isRecurrent(network) ? network.inputs[0].length : 1);

/** @param {Network} network @returns {number} */
export const featuresOf = (network) => (isRecurrent(network) ? network.inputs[0][0] : network.inputs[0]).length;

/** The number of inputs, then of each layer's units. @param {Network} network */
export const sizesOf = (network) => [featuresOf(network), ...network.layers.map(unitsOf)];

/** "C" when there is one loss, "L" when the total is a sum over samples or steps. @param {Network} network */
export const totalLetter = (network) => (network.inputs.length > 1 || stepsOf(network) > 1 ? "L" : "C");

/** Equal for two documents whose traces have the same arrays in the same shapes. @param {Network} network */
export function shapeOf(network) {
  const layers = network.layers.map((layer) => [
    cellOf(layer).equations.map(({ name }) => name),
    layer.type,
    layer.bias,
  ]);
  return JSON.stringify([layers, sizesOf(network), stepsOf(network), network.inputs.length, !network.targets]);
}

/**
 * @param {Network} network
 * @param {Address} address
 * @returns {"data" | "loss" | "parameter" | "state" | "quantity" | undefined}
 */
export function kindOf(network, { layer, name }) {
  if (name === "inputs" || name === "targets") return "data";
  if (name === "losses" || name === "loss") return "loss";
  const found = network.layers[layer ?? -1];
  if (!found) return undefined;
  const cell = cellOf(found);
  if (Object.hasOwn(cell.parameters, name)) return "parameter";
  if (cell.states.some((state) => `${state}0` === name)) return "state";
  return cell.equations.some((equation) => equation.name === name) ? "quantity" : undefined;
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
  const array = layer === undefined ? network[name === "inputs" ? "inputs" : "targets"] : network.layers[layer][name];
  const shared = layer !== undefined && index.length === 2 && !Array.isArray(array[0]);
  return entryAt(array, shared ? index.slice(1) : index);
}

/**
 * @param {any} array Nested lists.
 * @param {number[]} index
 */
export const entryAt = (array, index) => index.reduce((entry, at) => entry?.[at], array) ?? undefined;

/**
 * Whether a network has the number that an address names.
 * @param {Network} network
 * @param {Address} address
 */
export function hasAddress(network, address) {
  const { name, index, grad, updated, term } = address;
  const kind = kindOf(network, address);
  if (!kind || !Array.isArray(index)) return false;
  if ((kind === "data" || kind === "loss") !== (address.layer === undefined) || (grad && name === "targets"))
    return false;
  if ((updated && (kind !== "parameter" || grad)) || (term && !grad)) return false;
  if (!network.targets && (grad || updated || kind === "loss" || name === "targets")) return false;
  if (term && !(isRecurrent(network) && kind === "parameter" && term.every((step) => step < stepsOf(network))))
    return false;
  const rows = isRecurrent(network) ? [network.inputs.length, stepsOf(network)] : [network.inputs.length];
  const sizes = sizesOf(network);
  const at = address.layer ?? (name === "inputs" ? -1 : network.layers.length - 1);
  const units = sizes[at + 1];
  let shape = [...rows, units];
  if (kind === "loss") shape = name === "loss" ? [] : rows;
  if (kind === "state") shape = [rows[0], units];
  if (kind === "parameter") {
    shape = { input: [units, sizes[at]], units: [units, units], nothing: [units] }[
      cellOf(network.layers[at]).parameters[name]
    ];
  }
  return index.length === shape.length && index.every((i, axis) => Number.isInteger(i) && i >= 0 && i < shape[axis]);
}

/**
 * The sample and step that an address belongs to, where it has them.
 * @param {Network} network
 * @param {Address} address
 * @returns {{sample?: number, step?: number}}
 */
export function rowOf(network, address) {
  const kind = kindOf(network, address);
  if (kind === "parameter" || address.name === "loss") return {};
  return { sample: address.index[0], step: kind !== "state" && isRecurrent(network) ? address.index[1] : undefined };
}
