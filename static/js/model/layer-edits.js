// Changes to a network's layers and loss. Each keeps every number that still has a place.

import * as d3 from "d3";
import { catalog } from "../boot.js";
import { listOf, reshaped, resized, shapeOfArray } from "./arrays.js";
import { eachRow, withLayer, withSamples } from "./edits.js";
import { cellOf, outputFunction, parameterFor, unitsOf } from "./layer.js";
import { featuresOf, isRecurrent, isStepped, scoresSteps, sizesOf, stepsOf } from "./network.js";
import { isShelved, isTyped } from "./structure.js";

/** @import { Layer, Network } from "./types.js" */

/**
 * Small weights with few digits, which are easy to follow by hand. They are never 0, so that a new unit takes part.
 * @param {number} inputs
 * @param {() => number} random
 */
function friendlyWeight(inputs, random) {
  const tenths = (1 + Math.floor(random() * 9)) * (random() < 0.5 ? -1 : 1);
  return inputs <= 6 ? tenths / 10 : Number(((tenths / 10) * Math.sqrt(3 / inputs)).toPrecision(2));
}

/**
 * Gives a layer exactly the arrays that its declaration calls for, in the right shapes.
 * @param {Layer} layer
 * @param {number} inputs
 * @param {number} units
 * @param {() => number} random
 * @returns {Layer}
 */
function fitLayer(layer, inputs, units, random) {
  const { type, options, bias, parameters, states } = cellOf(layer);
  /** @type {Layer} */
  const fitted = { type, ...options };
  for (const [name, reads] of Object.entries(parameters)) {
    const old = layer[name];
    const columns = reads === "input" ? inputs : units;
    if (old?.length === units && (reads === "nothing" || old[0].length === columns)) fitted[name] = old;
    else if (reads === "nothing") fitted[name] = resized(old, units);
    else fitted[name] = listOf(units, (row) => resized(old?.[row], columns, () => friendlyWeight(columns, random)));
  }
  for (const name of states.map((state) => `${state}0`)) {
    const old = layer[name];
    fitted[name] = Array.isArray(old?.[0])
      ? old.map((/** @type {number[]} */ row) => resized(row, units))
      : resized(old, units);
  }
  const frozen = layer.frozen?.filter((name) => name in parameters) ?? [];
  if (layer.torch_names) fitted.torch_names = layer.torch_names;
  return { ...fitted, ...(bias === true ? {} : { bias }), ...(frozen.length ? { frozen } : {}) };
}

/** An example's title describes its structure, so it does not outlast that. One that names a data set does. @param {Network} network @returns {Network} */
export function untitled(network) {
  const { title, source: _, ...rest } = network;
  return !network.data && catalog.examples.some((example) => example.title === title) ? rest : network;
}

/**
 * The softmax of one number is always 1, so that nothing passes through it. One unit tells two classes apart by a
 * sigmoid instead.
 * @param {Layer} layer
 */
const withoutLoneSoftmax = (layer) =>
  layer.activation === "softmax" && unitsOf(layer) === 1 ? { ...layer, activation: "sigmoid" } : layer;

/** The loss itself if it can follow this output layer, or else the nearest that can. @param {Network["loss"]} loss @param {Layer} last */
export function lossAfter(loss, last) {
  if (typeof loss !== "string") return loss;
  const candidates = loss === "cross_entropy" && unitsOf(last) === 1 ? [loss, "binary_cross_entropy"] : [loss];
  const fits = (/** @type {string} */ name) => [null, outputFunction(last)].includes(catalog.losses[name].after);
  return candidates.find(fits) ?? "half_squared_error";
}

/**
 * Makes the layers, the data and the loss agree with each other again after a change of structure. Typed layers are left
 * as they are, since their shapes are for the server to find.
 * @param {Network} before
 * @param {Layer[]} layers
 * @param {number[]} sizes The number of inputs, then of each layer's units.
 * @returns {Network}
 */
export function refit(before, layers, sizes) {
  const outline = (/** @type {Layer[]} */ of) => of.map(({ type, activation }) => [type, activation]).join();
  const network = outline(layers) + sizes === outline(before.layers) + sizesOf(before) ? before : untitled(before);
  const random = d3.randomLcg((network.seed ?? 0) + sizes.reduce((sum, size) => (sum * 31 + size) % 1e6, 7));
  random();
  const fitted = layers.map((layer, at) => {
    if (isTyped(layer)) return layer;
    const sized = fitLayer(layer, sizes[at], sizes[at + 1], random);
    return before.layers.includes(layer) && unitsOf(layer) === sizes[at + 1] ? sized : withoutLoneSoftmax(sized);
  });
  const stepped = {
    inputs: [isStepped(network), isStepped({ layers })],
    targets: [scoresSteps(network), scoresSteps({ layers })],
  };
  const outputs = sizes[sizes.length - 1];
  const sameOutputs = outputs === sizesOf(network).at(-1);
  const sameData =
    Object.values(stepped).every(([was, is]) => was === is) && sizes[0] === featuresOf(network) && sameOutputs;
  const truncation = isRecurrent({ layers }) ? network.truncation : undefined;
  const loss = lossAfter(network.loss, fitted[fitted.length - 1]);
  if (sameData) return { ...network, layers: fitted, loss, ...(network.truncation && { truncation }) };

  const { data: _, ...rest } = withSamples(network, (samples, name) => {
    if (name === "inputs" && network.input_shape) return samples;
    const [was, is] = stepped[name];
    let shaped = samples;
    if (is && !was) shaped = samples.map((row) => listOf(isStepped(network) ? stepsOf(network) : 3, () => row));
    if (was && !is) shaped = samples.map((steps) => (name === "inputs" ? steps[0] : (steps.find(Boolean) ?? null)));
    return eachRow(
      shaped,
      is,
      (row) =>
        row && (name === "inputs" ? resized(row, sizes[0], () => 1) : sameOutputs ? row : reshaped(row, [outputs])),
    );
  });
  return { ...rest, layers: fitted, loss, truncation };
}

/**
 * @param {Network} network
 * @param {number} at A layer, or −1 for the input.
 * @param {number} units
 */
export const withUnits = (network, at, units) =>
  units === sizesOf(network)[at + 1] ? network : refit(network, network.layers, sizesOf(network).with(at + 1, units));

/** Those of a typed layer's arrays that a built-in one has too, by name and number of axes. @param {Layer} typed @param {Layer} builtIn */
function sharedArrays(typed, builtIn) {
  const fits = (/** @type {[string, string]} */ [name, reads]) =>
    shapeOfArray(typed.parameters[name]).length === (reads === "nothing" ? 1 : 2);
  return Object.fromEntries(
    Object.entries(cellOf(builtIn).parameters)
      .filter(fits)
      .map(([name]) => [name, typed.parameters[name]]),
  );
}

/**
 * Changes a layer's type, options or bias. A new type keeps the matrices that play the same part in it.
 * @param {Network} network
 * @param {number} at
 * @param {Partial<Layer>} changes
 */
export function withLayerSettings(network, at, changes) {
  const old = network.layers[at];
  let layer = { ...old, ...changes };
  if (layer.type !== old.type) {
    layer = {
      type: layer.type,
      ...catalog.types[layer.type],
      bias: layer.type === "dense" && old.bias ? true : old.bias,
      h0: old.h0,
    };
    if (isTyped(old)) layer = { ...layer, ...sharedArrays(old, layer) };
    for (const reads of /** @type {const} */ (["input", "units", "nothing"])) {
      const [from, to] = [parameterFor(old, reads), parameterFor(layer, reads)];
      if (from && to) layer[to] = old[from];
    }
  }
  return refit(network, network.layers.with(at, layer), sizesOf(network));
}

/** Puts a new dense layer at position `at`. @param {Network} network @param {number} at */
export function withNewLayer(network, at) {
  const sizes = sizesOf(network);
  const like = network.layers[Math.max(0, at - 1)].activation;
  const activation = like && like !== "softmax" && like !== "linear" ? like : "sigmoid";
  const units = at === 0 ? Math.min(sizes[0], 16) : sizes[at];
  return refit(
    network,
    network.layers.toSpliced(at, 0, { type: "dense", activation }),
    sizes.toSpliced(at + 1, 0, units),
  );
}

/** @param {Network} network @param {number} at */
export const withoutLayer = (network, at) =>
  refit(network, network.layers.toSpliced(at, 1), sizesOf(network).toSpliced(at + 1, 1));

/**
 * A cross-entropy brings the activation that it needs.
 * @param {Network} network
 * @param {string} loss
 * @returns {Network}
 */
export function withLoss(network, loss) {
  const activation = catalog.losses[loss].after;
  if (!activation) return { ...network, loss };
  const at = network.layers.length - 1;
  if (isShelved(network.layers[at])) return { ...network, loss };
  const last = withoutLoneSoftmax({ ...network.layers[at], activation });
  return { ...withLayer(network, at, last), loss: lossAfter(loss, last) };
}

/** A small network to start from. @param {boolean} recurrent @returns {Network} */
export function newNetwork(recurrent) {
  const random = d3.randomLcg(2027);
  const first = recurrent ? { type: "rnn", activation: "tanh" } : { type: "dense", activation: "sigmoid" };
  const width = recurrent ? 1 : 2;
  const layers = [
    fitLayer(first, width, width, random),
    fitLayer({ type: "dense", activation: recurrent ? "linear" : "sigmoid" }, width, 1, random),
  ];
  const data = recurrent
    ? { inputs: [[[1], [0.5], [-0.5]]], targets: [[[0], [1], [0.5]]] }
    : { inputs: [[1, 0.5]], targets: [[1]] };
  return { version: 1, layers, ...data, loss: "half_squared_error", reduction: "sum" };
}
