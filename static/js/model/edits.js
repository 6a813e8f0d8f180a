// Changes to a document's numbers and samples. Each returns a new one, which shares the rest.

import * as d3 from "d3";
import { reshaped, shapeOfArray, withEntry } from "./arrays.js";
import { arrayOf, cellOf, givenName, isPerSample, shelfOf } from "./layer.js";
import { scoresSteps, targetShape } from "./network.js";
import { isShelved, layersOf, withLayers } from "./structure.js";

/** @import { Address, Layer, Network } from "./types.js" */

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
