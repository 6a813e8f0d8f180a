// Changes to a document. Each returns a new one, and keeps every number that still has a place.

import * as d3 from "d3";
import { catalog } from "../boot.js";
import {
  arrayOf,
  cellOf,
  featuresOf,
  givenName,
  isPerSample,
  isRecurrent,
  isStepped,
  outputFunction,
  ownUnits,
  parameterFor,
  scoresSteps,
  shelfOf,
  sizesOf,
  stepsOf,
  targetShape,
  unitsOf,
} from "./network.js";
import { hasText, isBlock, isShelved, isTyped, layersOf, shapeOfArray, withLayers } from "./structure.js";

/** @import { Address, Layer, Network } from "./types.js" */

/** @template T @param {number} length @param {(at: number) => T} make */
const listOf = (length, make) => Array.from({ length }, (_, at) => make(at));

/** @param {number[] | undefined} list @param {number} length @param {() => number} fresh */
const resized = (list, length, fresh = () => 0) => listOf(length, (at) => list?.[at] ?? fresh());

/** An array of another shape, with every number that still has a place. @param {any} array @param {number[]} shape @returns {any} */
export function reshaped(array, [length, ...rest], fresh = 0) {
  if (length === undefined) return Array.isArray(array) ? reshaped(array[0], [], fresh) : (array ?? fresh);
  const rows = shapeOfArray(array).length > rest.length ? array : [array];
  return listOf(length, (at) => reshaped(rows[at], rest, fresh));
}

/**
 * @param {any} array
 * @param {number[]} index
 * @param {any} value
 * @returns {any}
 */
export function withEntry(array, [at, ...rest], value) {
  return at === undefined ? value : array.with(at, withEntry(array[at], rest, value));
}

/** @param {Network} network @param {number} at @param {Partial<Layer>} changes @returns {Network} */
export const withLayer = (network, at, changes) =>
  withLayers(network, layersOf(network).with(at, { ...layersOf(network)[at], ...changes }));

/** @param {Layer} layer @param {Record<string, any>} arrays Parameters and initial states, by their names in the trace. @returns {Layer} */
export function withArrays(layer, arrays) {
  if (!isShelved(layer)) return { ...layer, ...arrays };
  const placed = Object.entries(arrays).map(([name, array]) => [...shelfOf(layer, name), array]);
  const shelves = d3
    .groups(placed, ([shelf]) => shelf)
    .map(([shelf, own]) => [shelf, { ...layer[shelf], ...Object.fromEntries(own.map((entry) => entry.slice(1))) }]);
  return { ...layer, ...Object.fromEntries(shelves) };
}

/** @param {Network} network @param {number} at @param {string} name @param {any} array */
export const withArray = (network, at, name, array) =>
  withLayer(network, at, withArrays(layersOf(network)[at], { [name]: array }));

/** @param {Layer} layer @param {string} name */
export const isFrozen = (layer, name) => !!layer.frozen?.includes(givenName(name));

/** @param {Network} network @param {number} at @param {string} name @param {boolean} wanted */
export function withFrozen(network, at, name, wanted) {
  const others = layersOf(network)[at].frozen?.filter((other) => other !== givenName(name)) ?? [];
  const frozen = wanted ? [...others, givenName(name)] : others;
  return withLayer(network, at, { frozen: frozen.length ? frozen : undefined });
}

/**
 * An initial state that all samples share stays shared.
 * @param {Network} network
 * @param {Address} address
 * @param {number} value
 * @returns {Network}
 */
export function withNumber(network, { layer, name, index }, value) {
  if (layer !== undefined) {
    const array = arrayOf(layersOf(network)[layer], name);
    return withArray(
      network,
      layer,
      name,
      withEntry(array, index.slice(index.length - shapeOfArray(array).length), value),
    );
  }
  /** @type {any} */
  const from = name === "targets" ? withTarget(network, index.slice(0, scoresSteps(network) ? 2 : 1), true) : network;
  return { ...network, [name]: withEntry(from[name], index, value) };
}

/**
 * Puts a loss at one sample and step, or takes it away.
 * @param {Network} network
 * @param {number[]} row `[sample]` or `[sample, step]`
 * @param {boolean} wanted
 * @returns {Network}
 */
export function withTarget(network, row, wanted) {
  const targets = network.targets ?? eachRow(network.inputs, scoresSteps(network), () => null);
  const present = row.reduce((entry, at) => entry[at], targets);
  return {
    ...network,
    targets: withEntry(targets, row, wanted ? (present ?? reshaped(0, targetShape(network))) : null),
  };
}

/** @param {any[]} samples @param {boolean} recurrent @param {(row: any) => any} change */
export const eachRow = (samples, recurrent, change) =>
  samples.map((sample) => (recurrent ? sample.map(change) : change(sample)));

/**
 * Applies a change to the training samples and to the held-out ones alike.
 * @param {Network} network
 * @param {(samples: any[], name: "inputs" | "targets") => any[]} change
 * @returns {Network}
 */
export function withSamples(network, change) {
  /** @param {{inputs: any[], targets?: any[]}} set */
  const changed = (set) => ({
    ...set,
    inputs: change(set.inputs, "inputs"),
    ...(set.targets && { targets: change(set.targets, "targets") }),
  });
  return { ...network, ...changed(network), ...(network.test && { test: changed(network.test) }) };
}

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

/**
 * @param {Network} network
 * @param {(samples: any[]) => any[]} change Applied to everything that has a row for each sample.
 * @returns {Network}
 */
function withSampleList(network, change) {
  const layers = network.layers.map((layer) => {
    const own = cellOf(layer)
      .states.map((state) => `${state}0`)
      .filter((name) => isPerSample(layer, name));
    return own.length
      ? withArrays(layer, Object.fromEntries(own.map((name) => [name, change(arrayOf(layer, name))])))
      : layer;
  });
  return { ...network, layers, inputs: change(network.inputs), targets: network.targets && change(network.targets) };
}

/** Adds a copy of a sample at the end. @param {Network} network @param {number} sample */
export const withCopiedSample = (network, sample) =>
  withSampleList(network, (samples) => [...samples, samples[sample]]);

/** @param {Network} network @param {number} sample */
export const withoutSample = (network, sample) => withSampleList(network, (samples) => samples.toSpliced(sample, 1));

/** A block or a built-in layer with its options alone. @param {Layer} layer @returns {Layer} */
export function withoutArrays(layer) {
  const { parameters: _, buffers: __, ...options } = layer;
  if (isBlock(layer)) return options;
  const kept = Object.entries(layer).filter(([name, value]) => name === "frozen" || !Array.isArray(value));
  return { ...Object.fromEntries(kept), type: layer.type, units: ownUnits(layer) };
}

/**
 * A typed layer with shapes in place of its numbers. Frozen ones are data, and stay. Nothing tells a bias from a weight
 * here, and a weight of 0 may never learn, so all the others are drawn alike.
 * @param {Layer} layer
 * @returns {Layer}
 */
export function undrawn(layer, init = "xavier") {
  if (!hasText(layer)) return { ...withoutArrays(layer), init };
  const drawn = Object.entries(layer.parameters).map(([name, array]) => [
    name,
    isFrozen(layer, name) ? array : { shape: shapeOfArray(array), init },
  ]);
  return { ...layer, parameters: Object.fromEntries(drawn) };
}

/**
 * A document in which the server is to draw these layers' weights anew.
 * @param {Network} network
 * @param {number[]} which
 * @param {string} init
 * @param {number} seed
 * @returns {Network}
 */
export function withoutWeights(network, which, init, seed) {
  const layers = layersOf(network).map((layer, at) => {
    if (!which.includes(at)) return layer;
    if (isShelved(layer)) return undrawn(layer, init);
    const kept = Object.entries(layer).filter(([name]) => !(name in cellOf(layer).parameters));
    return { ...Object.fromEntries(kept), type: layer.type, units: ownUnits(layer), init };
  });
  return { ...withLayers(network, layers), seed };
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
