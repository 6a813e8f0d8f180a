// Puts a data set into a document, and gives the network the ends that it needs for it.

import { catalog } from "../boot.js";
import { shapeOfArray } from "./arrays.js";
import { cellOf, endsSteps, isPerSample, outputFunction, ownUnits, unitsOf } from "./layer.js";
import { inputShape, isStepped, scoresSteps, sizesOf } from "./network.js";
import { hasText, isBlock, isTyped, lossText } from "./structure.js";
import { withoutArrays } from "./undrawn.js";

/** @import { Layer, Network } from "./types.js" */

/**
 * @typedef {object} Dataset An answer of /api/dataset or /api/table/dataset.
 * @property {any[]} inputs
 * @property {any[]} targets
 * @property {any} test
 * @property {any} data
 * @property {string} loss
 * @property {string} reduction
 * @property {Layer} last_layer
 * @property {true} [newest_first]
 * @property {boolean} recurrent
 * @property {number[] | null} [input_shape]
 */

/** A built-in layer's shape without its numbers, which the server draws. @param {Layer} layer @returns {Layer} */
export function outlineOf(layer) {
  if (hasText(layer)) return layer;
  if (isTyped(layer)) return withoutArrays(layer);
  const { type, options, bias } = cellOf(layer);
  return { type, ...options, bias, frozen: layer.frozen, units: unitsOf(layer) };
}

/** Initial states are not drawn, so they stay wherever they still fit. @param {Layer} outline @param {Layer | undefined} old */
export function withInitialStates(outline, old) {
  if (old?.type !== outline.type || !outline.units || isBlock(old) || ownUnits(old) !== outline.units) return outline;
  return { ...outline, ...Object.fromEntries(cellOf(old).states.map((state) => [`${state}0`, old[`${state}0`]])) };
}

/** @param {boolean} recurrent @returns {Layer[]} */
const usualHidden = (recurrent) =>
  recurrent ? [{ type: "gru", units: 8 }] : [8, 8].map((units) => ({ type: "dense", activation: "tanh", units }));

export const USUAL_TRAINING = { optimizer: { name: "adam", lr: 0.01 }, batch_size: 32 };

/** @param {Layer[]} layers @param {boolean} recurrent */
const suits = (layers, recurrent) => isStepped({ layers }) === recurrent && !layers.some(endsSteps);

/** Whether the layers can stay as they are, numbers and all. @param {Network} network @param {Dataset} dataset */
function fits(network, { inputs, recurrent, last_layer: last }) {
  const sizes = sizesOf(network);
  const perSample = network.layers.some((layer) => cellOf(layer).states.some((s) => isPerSample(layer, `${s}0`)));
  return (
    !perSample &&
    isStepped(network) === recurrent &&
    scoresSteps(network) === recurrent &&
    inputShape(network).join() === shapeOfArray(recurrent ? inputs[0][0] : inputs[0]).join() &&
    sizes.at(-1) === last.units
  );
}

/**
 * The document with other samples. Layers that do not fit them are left for the server to draw.
 * @param {Network} network
 * @param {Dataset} dataset
 * @param {"all" | "hidden" | "none"} keep What to keep of the layers, where that is possible.
 * @returns {Network}
 */
export function withDataset(network, dataset, keep) {
  const { last_layer: last, recurrent, test, input_shape: shape, newest_first: _, ...keys } = dataset;
  /** @type {Network} */
  const next = {
    ...network,
    ...keys,
    input_shape: shape ?? undefined,
    test: test ?? undefined,
    truncation: recurrent ? network.truncation : undefined,
  };
  if (!recurrent && next.training) next.training = { ...next.training, update_each_chunk: undefined };
  if (keep === "all" && fits(network, dataset))
    return { ...next, input_shape: network.input_shape, loss: network.loss, reduction: network.reduction };
  // Classes bring the loss that their last layer is made for. Other targets suit a typed loss as well as any.
  if (keep !== "none" && lossText(network) && !catalog.losses[dataset.loss].after) next.loss = network.loss;
  const kept = keep !== "none" && keptLayers(network, dataset);
  return { ...next, layers: kept || [...usualHidden(recurrent), last] };
}

/** The network's hidden layers, with the end that a data set needs. Undefined if they cannot take it. @param {Network} network @param {Dataset} dataset */
export function keptLayers(network, { last_layer: last, recurrent, loss, input_shape: shape }) {
  if (network.layers[0].type === "embedding" && !shape) return undefined;
  const own = network.layers.slice(0, -1);
  const end = network.layers[own.length];
  // Typed equations are the model that is to be fitted, so they stay, and give the output if they can.
  if (hasText(end) && suits([...own, end], recurrent)) {
    const needs = catalog.losses[loss].after;
    const whole = unitsOf(end) === last.units && (!needs || needs === outputFunction(end));
    return [...own.map(outlineOf), end, ...(whole ? [] : [last])];
  }
  // A last layer with a state is all the memory that such a network has.
  if (cellOf(end).states.length && outputFunction(end) !== "softmax") own.push(end);
  return inputShape(network).length === 1 && suits(own, recurrent) ? [...own.map(outlineOf), last] : undefined;
}

/**
 * The ways to keep a network's hidden layers for images or tokens, the least changed first.
 * @param {Layer[]} layers
 * @param {Layer[]} usual Those of the set's own network, which has the ends that it needs.
 * @returns {Layer[][]}
 */
export function stacksFor(layers, usual) {
  const [[first], last, flatten] = [usual, outlineOf(usual[usual.length - 1]), { type: "flatten" }];
  const hidden = layers.at(-1)?.type === "dense" ? layers.slice(0, -1) : layers;
  const embedded = hidden[0]?.type === "embedding";
  if (first.type !== "embedding") {
    if (embedded) return [];
    if (!hidden.some(({ type }) => /^conv|_pool$|^flatten$/.test(type))) return [[flatten, ...hidden, last]];
    return [
      [...hidden, last],
      [...hidden, flatten, last],
    ];
  }
  const table = embedded ? { ...hidden[0], num_embeddings: first.num_embeddings } : outlineOf(first);
  return [[table, ...hidden.slice(Number(embedded)), last]];
}
