// What the server has told of typed equations, and the layers of any document: a graph counts as one typed layer.

import { signal } from "@preact/signals";
import { catalog } from "../boot.js";
import { shapeOfArray } from "./arrays.js";

/** @import { Described, Layer, Network, Structure } from "./types.js" */

export const TYPED = "equations";

/** Whether a document is a graph, which has no `layers`, `inputs` or `targets`. @param {Partial<Network>} network */
export const isGraph = (network) => !network.layers;

const arrivals = signal(0);

/** Whether a layer's text is the reader's own. @param {Layer} layer */
export const hasText = (layer) => layer.type === TYPED;

/** @param {Layer} layer */
export const isBlock = (layer) => Object.hasOwn(catalog.blocks, layer.type);

/** Whether a layer keeps its numbers under `parameters`, and not beside its options. @param {Layer} layer */
export const isShelved = (layer) => hasText(layer) || isBlock(layer);

/** Dense layers that work along the last axis of a larger array. @type {WeakSet<Layer>} */
const spread = new WeakSet();

/** Whether a layer is known by the server's description of its text, and not from the catalog. @param {Layer} layer */
export function isTyped(layer) {
  if (layer.type !== "dense") return isShelved(layer) || !!layer.direction;
  arrivals.value;
  return spread.has(layer);
}

/** Whether it takes the server to find the layers' shapes. @param {Partial<Network>} network */
export const hasBlocks = (network) =>
  !!network.input_shape || layersOf(network).some((layer) => isBlock(layer) || layer.direction);

/** The values of a block's options. @param {Layer} layer */
const blockOptions = (layer) => Object.keys(catalog.blocks[layer.type]).map((option) => layer[option]);

/** The text of a typed loss. @param {Network} network @returns {string | undefined} */
export const lossText = (network) => /** @type {any} */ (network.loss)?.equations;

/** Whether any of a document is typed, so that its structure must be asked for. @param {Network} network */
export const hasEquations = (network) =>
  hasBlocks(network) || layersOf(network).some(hasText) || lossText(network) !== undefined;

/** By the givens. @type {WeakMap<object, Layer[]>} */
const graphLayers = new WeakMap();

/** The same list for as long as the equations and numbers stay the same. @param {Partial<Network>} network @returns {Layer[]} */
export function layersOf({ layers, equations, values = {}, frozen }) {
  if (layers) return layers;
  const old = graphLayers.get(values);
  if (old && old[0].equations === equations && old[0].frozen === frozen) return old;
  const made = [{ type: TYPED, equations, parameters: values, frozen }];
  graphLayers.set(values, made);
  return made;
}

/** @param {Network} network @param {Layer[]} layers @returns {Network} */
export function withLayers(network, layers) {
  if (!isGraph(network)) return { ...network, layers };
  const [{ equations, parameters: values, frozen }] = layers;
  graphLayers.set(values, layers);
  const fits = (/** @type {[string, string[]]} */ [name, words]) =>
    Object.hasOwn(values, name) && shapeOfArray(values[name]).slice(-2)[0] === words.length;
  const tokens = network.tokens && Object.fromEntries(Object.entries(network.tokens).filter(fits));
  return { ...network, equations, values, frozen, ...(tokens && { tokens }) };
}

/** @template {object} T @param {(of: T) => string} make @returns {(of: T) => string} */
function remembered(make) {
  const made = new WeakMap();
  return (of) => made.get(of) ?? made.set(of, make(of)).get(of);
}

/** A layer with shapes in place of its numbers. */
const layerKey = remembered((/** @type {Layer} */ layer) => {
  const { frozen: _, initial = {}, ...rest } = layer;
  return JSON.stringify(isBlock(layer) ? [layer.type, blockOptions(layer)] : outline({ ...rest, initial }));
});

/** @param {any} value @returns {unknown} */
function outline(value) {
  if (Array.isArray(value) || typeof value === "number") return shapeOfArray(value).join();
  return typeof value === "object"
    ? Object.keys(value)
        .sort()
        .map((name) => [name, outline(value[name])])
    : value;
}

/** Equal for two documents that have the same structure. */
export const structureKey = remembered((/** @type {Network} */ network) => {
  const rows = [network.inputs, network.targets].map((samples) => samples && shapeOfArray(samples).slice(1));
  const rest = [network.loss, rows, network.upstream !== undefined, network.input_shape, network.mode];
  return layersOf(network).map(layerKey).join() + JSON.stringify(rest);
});

/** Undo goes back through many structures, and a long text has a large one. */
const MOST_NODES = 100_000;

/** The oldest first. @type {Map<string, Structure>} */
const structures = new Map();
/** @type {Map<string, Described>} */
const byLayerKey = new Map();
/** Two layers with one key differ where their inputs do. @type {WeakMap<Layer, Described>} */
const byLayer = new WeakMap();
/** The last document seen that has no equations. @type {Network | undefined} */
let plain;

/** @param {Network} network @param {Structure} structure Its answer from /api/graph. */
export function learn(network, structure) {
  const key = structureKey(network);
  structures.delete(key);
  structures.set(key, structure);
  let room = MOST_NODES;
  for (const [old, { layers }] of [...structures].reverse()) {
    if (room < 0) structures.delete(old);
    for (const { nodes } of layers) room -= nodes.length;
  }
  if (room < 0) byLayerKey.clear();
  structureOf(network);
  arrivals.value = arrivals.peek() + 1;
}

/**
 * The structure of a document with equations, if it has come. Whatever asks is run again when one does.
 * @param {Network} network
 */
export function structureOf(network) {
  if (network === plain) return undefined;
  plain = hasEquations(network) ? undefined : network;
  if (plain) {
    for (const layer of network.layers) spread.delete(layer);
    return undefined;
  }
  arrivals.value;
  const found = structures.get(structureKey(network));
  for (const [at, described] of found?.layers.entries() ?? []) describe(layersOf(network)[at], described);
  return found;
}

/** @param {Layer} layer @param {Described} described */
export function describe(layer, described) {
  if (layer.type === "dense" && Number(described.nodes.at(-1)?.shape.length) > 1) spread.add(layer);
  else spread.delete(layer);
  byLayer.set(layer, described);
  byLayerKey.set(layerKey(layer), described);
}

/** A typed layer's part of the newest structure that had it. @param {Layer} layer */
export function descriptionOf(layer) {
  arrivals.value;
  return byLayer.get(layer) ?? byLayerKey.get(layerKey(layer));
}

/** Whether enough is known of a document to draw it. @param {Network} network */
export const isDescribed = (network) =>
  !!structureOf(network) ||
  (!hasBlocks(network) && layersOf(network).every((layer) => !isTyped(layer) || descriptionOf(layer)));
