// Changes to layers whose shapes only the server can find: it draws them anew, and their old numbers are laid over that.

import { catalog } from "../boot.js";
import { reshaped, shapeOfArray } from "./arrays.js";
import { eachRow, withSamples } from "./edits.js";
import { only, overlaid } from "./givens.js";
import { declaredCell, ownUnits, passedOn } from "./layer.js";
import { lossAfter, untitled } from "./layer-edits.js";
import { inputShape, isStepped, outputOf, scoresSteps, stepsOf, targetShape } from "./network.js";
import { largest } from "./numbers.js";
import { hasBlocks, hasText, isBlock, isShelved, TYPED } from "./structure.js";
import { withoutArrays } from "./undrawn.js";

/** @import { Layer, Network } from "./types.js" */

/** A layer of a type, with small values for the options that have no default. @param {Network} network @param {string} type @param {Layer} [old] @returns {Layer} */
export function newLayer(network, type, old) {
  if (Object.hasOwn(catalog.types, type)) {
    const units = !old ? 4 : isShelved(old) ? passedOn(old).at(-1) : ownUnits(old);
    return { type, units, ...(type !== "dense" && old?.direction && { direction: old.direction }) };
  }
  if (type === "embedding") return { type, num_embeddings: Math.floor(largest(network.inputs)) + 1, embedding_dim: 4 };
  if (type.startsWith("conv")) return { type, out_channels: 2, kernel_size: 3, padding: "same", activation: "relu" };
  return { type };
}

/** The document in which the server is to draw these layers. It says what the inputs' axes mean, so that no new layer reads them otherwise. @param {Network} network @param {Layer[]} layers @returns {Network} */
export const outlined = (network, layers) => ({
  ...network,
  input_shape: inputShape(network),
  layers: layers.map((layer) => (hasText(layer) ? layer : { ...withoutArrays(layer), frozen: undefined })),
});

/** @param {Record<string, any>} fresh @param {Record<string, any>} [old] */
function keptArrays(fresh, old = {}) {
  const kept = Object.entries(fresh).map(([name, array]) => {
    if (!Array.isArray(array) || !Array.isArray(old[name])) return [name, array];
    const more = shapeOfArray(old[name]).length - shapeOfArray(array).length;
    // An initial state may have a row for each sample.
    if (more === 1 && name.endsWith("0")) return [name, old[name].map((row) => overlaid(row, array))];
    return [name, more ? array : overlaid(old[name], array)];
  });
  return Object.fromEntries(kept);
}

/** @param {Layer} fresh @param {Layer} old @returns {Layer} */
function withNumbersOf(fresh, old) {
  if (hasText(old)) return old;
  const frozen = old.frozen?.filter((name) => Object.hasOwn(fresh.parameters ?? fresh, name));
  const shelves = ["parameters", "buffers"].filter((shelf) => fresh[shelf]);
  const arrays = isBlock(fresh)
    ? Object.fromEntries(shelves.map((shelf) => [shelf, keptArrays(fresh[shelf], old[shelf])]))
    : keptArrays(fresh, old);
  return { ...fresh, ...arrays, ...(frozen?.length && { frozen }) };
}

/** The directions whose units a layer lays side by side. @param {Layer} layer */
const waysOf = ({ direction = "forward" }) => (direction === "both" ? ["forward", "backward"] : [direction]);

/**
 * A layer after a two-way one that changes: each weight moves with the unit that it reads, and new units leave gaps.
 * @param {Layer} layer
 * @param {Layer} [before] The layer that it read.
 * @param {Layer} [after] The one that it is to read.
 * @returns {Layer}
 */
function regrouped(layer, before, after) {
  if (!before || !after || [layer, before, after].some(isShelved)) return layer;
  if (before.direction !== "both" && after.direction !== "both") return layer;
  const [had, has] = [before, after].map(ownUnits);
  const columns = waysOf(after).flatMap((way) => {
    const half = waysOf(before).indexOf(way);
    return Array.from({ length: has }, (_, unit) => (half >= 0 && unit < had ? half * had + unit : -1));
  });
  const reads = declaredCell(layer).parameters;
  const moved = Object.entries(only(layer, (name) => reads[name.replace(/_rev$/, "")] === "input")).map(
    ([name, rows]) => [name, rows?.map((/** @type {number[]} */ row) => columns.map((column) => row[column]))],
  );
  return { ...layer, ...Object.fromEntries(moved) };
}

/**
 * @param {Network} network
 * @param {Layer[]} wanted
 * @param {Network} drawn The server's answer to `outlined(network, wanted)`.
 * @returns {Network}
 */
export function withDrawn(network, wanted, { version, input_shape: shape, layers: fresh }) {
  const stays = (/** @type {number} */ at) =>
    wanted.length === network.layers.length && wanted[at] === network.layers[at];
  const layers = fresh.map((layer, at) =>
    withNumbersOf(layer, stays(at) ? regrouped(wanted[at], network.layers[at - 1], fresh[at - 1]) : wanted[at]),
  );
  const implied = shape?.length === 1 && !hasBlocks({ layers }) && isStepped({ layers }) === isStepped(network);
  return { ...network, version, layers, input_shape: implied ? undefined : shape };
}

/** The document with nothing that its output would have to fit. @param {Network} network @returns {Network} */
export const unscored = (network) => ({
  ...network,
  ...{ targets: undefined, test: undefined, data: undefined, loss: "half_squared_error" },
});

/**
 * The document with other layers, and with the targets and the loss that their output calls for.
 * @param {Network} network
 * @param {Network} drawn `unscored(network)` with those layers, whose structure is known.
 * @returns {Network}
 */
export function withFittingTargets(network, drawn) {
  const [{ rows, shape }, was] = [outputOf(drawn), scoresSteps(network)];
  const [is, loss] = [rows === "step", lossAfter(network.loss, drawn.layers[drawn.layers.length - 1])];
  const next = { ...network, version: drawn.version, layers: drawn.layers, input_shape: drawn.input_shape, loss };
  if (was === is && String(shape) === String(targetShape(network))) return next;
  /** @param {any} own */
  const overSteps = (own) =>
    is ? Array.from({ length: stepsOf(network) }, () => own) : (own.findLast(Boolean) ?? null);
  const resized = withSamples(untitled(next), (samples, name) =>
    name === "inputs"
      ? samples
      : eachRow(was === is ? samples : samples.map(overSteps), is, (row) => row && reshaped(row, shape)),
  );
  // The samples are no longer a set's or a file's, but the inputs' names still hold.
  const names = only(network.data ?? {}, (key) => key === "vocabulary" || key === "input_names");
  return { ...resized, data: Object.keys(names).length ? names : undefined };
}

/** Whether training and evaluation differ. @param {Network} network */
export const hasModes = ({ layers }) =>
  layers.some(
    ({ type, dropout, equations = "" }) =>
      type === "dropout" || type === "batch_norm" || dropout > 0 || /\b(dropout(_mask)?\(|running ?=)/.test(equations),
  );

/** The places of the hidden dense layers. @param {Network} network */
const hiddenDense = ({ layers }) => layers.slice(0, -1).flatMap(({ type }, at) => (type === "dense" ? [at] : []));

/** The layers with a layer norm after each hidden dense one. Undefined if each has one. @param {Network} network */
export function withNormalisation(network) {
  const { layers } = network;
  const places = hiddenDense(network).filter(
    (at) => !layers[at + 1].type.endsWith("_norm") && ownUnits(layers[at]) > 2,
  );
  if (!places.length) return undefined;
  return layers.flatMap((layer, at) => (places.includes(at) ? [layer, { type: "layer_norm" }] : [layer]));
}

/** The layers with its input added to the output of each hidden dense one of the same width. Undefined if there is none. @param {Network} network */
export function withSkips(network) {
  const { layers } = network;
  const places = hiddenDense(network).filter((at) => layers[at].W.length === layers[at].W[0].length);
  if (!places.length) return undefined;
  return layers.map((layer, at) => {
    if (!places.includes(at)) return layer;
    const { W, b, activation, frozen } = layer;
    const equations = `z = W @ x${b ? " + b" : ""}\na = ${activation}(z)\ny = x + a`;
    return { type: TYPED, equations, parameters: { W, ...(b && { b }) }, ...(frozen && { frozen }) };
  });
}
