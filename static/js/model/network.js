// Questions about a whole network's shape: its samples, steps, sizes and loss.

import { shapeOfArray, sizeOf } from "./arrays.js";
import { cellOf, endsSteps, passedOn, typedCell, unitsOf } from "./layer.js";
import { notation } from "./notation.js";
import { hasEquations, isGraph, layersOf, lossText, structureKey, structureOf } from "./structure.js";

/** @import { Network, Rows } from "./types.js" */

/** The cell of a layer, or of a typed loss whose structure has come. @param {Network} network @param {number | "loss"} place */
export function cellAt(network, place) {
  const described = structureOf(network)?.loss;
  if (place === "loss") return described ? typedCell(described) : undefined;
  const layer = layersOf(network)[place];
  return layer && cellOf(layer);
}

/** Whether some layer has a state. @param {Pick<Network, "layers">} network */
export const isRecurrent = (network) => layersOf(network).some((layer) => cellOf(layer).states.length > 0);

/** Whether the inputs have a step axis, for a state or for a layer that reads X. @param {Partial<Network>} network */
export const isStepped = (network) =>
  network.inputs
    ? shapeOfArray(network.inputs[0]).length > (network.input_shape?.length ?? 1)
    : layersOf(network).some((layer) => cellOf(layer).states.length > 0 || cellOf(layer).readsSequence);

/** Whether the targets have a step axis. @param {Partial<Network>} network */
export const scoresSteps = (network) => isStepped(network) && !layersOf(network).some(endsSteps);

/** A graph counts as one sample. @param {Network} network */
export const samplesOf = (network) => network.inputs?.length ?? 1;

/** @param {Network} network @returns {number} */
export const stepsOf = (network) => (isStepped(network) ? network.inputs[0].length : 1);

/** The shape of one input. @param {Network} network */
export const inputShape = (network) => network.input_shape ?? [shapeOfArray(network.inputs).at(-1) ?? 0];

/** How many numbers one input has. @param {Network} network */
export const featuresOf = (network) => sizeOf(inputShape(network));

/** The number of inputs, then of each layer's units. @param {Network} network */
export const sizesOf = (network) => [featuresOf(network), ...layersOf(network).map(unitsOf)];

/** Whether there is a backward pass. @param {Network} network */
export const hasLoss = (network) =>
  isGraph(network) ? network.upstream !== undefined || !!structureOf(network)?.has_loss : !!network.targets;

/** The output as the targets see it: what it has rows for, and the shape of one. @param {Network} network @returns {{rows: Rows, shape: number[]}} */
export const outputOf = (network) =>
  structureOf(network)?.output ?? {
    rows: scoresSteps(network) ? "step" : "sample",
    shape: passedOn(layersOf(network)[layersOf(network).length - 1]),
  };

/** The shape of one target. A typed loss may take targets that are not shaped like the output. @param {Network} network */
export function targetShape(network) {
  const { rows, shape } = outputOf(network);
  const given = shapeOfArray(network.targets).slice(rows === "step" ? 2 : 1);
  return lossText(network) !== undefined && given.length ? given : shape;
}

/** The letter of the only loss, or of the total over samples or steps; or a graph's output. @param {Network} network */
export function totalLetter(network) {
  if (isGraph(network))
    return network.upstream === undefined ? cellOf(layersOf(network)[0]).output : notation.value.loss;
  return notation.value[hasManyLosses(network) ? "loss" : "only_loss"];
}

/** @param {Network} network */
export const hasManyLosses = (network) =>
  !isGraph(network) && (network.inputs.length > 1 || (stepsOf(network) > 1 && outputOf(network).rows === "step"));

/** The letter of one sample's loss at one step. @param {Network} network */
export const lossLetter = (network) => notation.value[hasManyLosses(network) ? "losses" : "only_loss"];

/** Equal for two documents whose traces have the same arrays in the same shapes. @param {Network} network */
export function shapeOf(network) {
  if (hasEquations(network)) return structureKey(network) + samplesOf(network);
  const layers = network.layers.map((layer) => [
    cellOf(layer).equations.map(({ name }) => name),
    layer.type,
    layer.bias,
  ]);
  return JSON.stringify([layers, sizesOf(network), stepsOf(network), network.inputs.length, !network.targets]);
}
