// Layers without their numbers, for the server to draw anew.

import { shapeOfArray } from "./arrays.js";
import { isFrozen } from "./edits.js";
import { cellOf, ownUnits } from "./layer.js";
import { hasText, isBlock, isShelved, layersOf, withLayers } from "./structure.js";

/** @import { Layer, Network } from "./types.js" */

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
