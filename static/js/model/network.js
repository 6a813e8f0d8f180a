// Questions about a document's shape, answered from the layers' declarations.

import { catalog } from "../boot.js";
import { notation } from "./notation.js";
import {
  descriptionOf,
  hasEquations,
  isGraph,
  isShelved,
  isTyped,
  layersOf,
  lossText,
  shapeOfArray,
  structureKey,
  structureOf,
  TYPED,
} from "./structure.js";

/** @import { Address, Cell, Described, GraphNode, Layer, Network, Rows } from "./types.js" */

/** @type {WeakMap<Layer | Described, Cell>} */
const cells = new WeakMap();

/** @param {Described} described @returns {Cell} */
function typedCell(described) {
  if (cells.has(described)) return /** @type {Cell} */ (cells.get(described));
  const { text, nodes, output, states, reads_sequence: readsSequence } = described;
  const lines = nodes.filter(({ line, name }) => line === name);
  const parameters = nodes.filter(({ role }) => role === "parameter");
  /** @type {Cell} */
  const cell = {
    ...{ type: TYPED, bias: true, options: {}, text, output, states: states.map(String), readsSequence },
    nodes: new Map(nodes.map((node) => [node.name, node])),
    equations: lines.map(({ name, op }) => ({ name, function: op && op in catalog.functions ? op : undefined })),
    parameters: Object.fromEntries(parameters.map(({ name }) => [name, /** @type {const} */ ("nothing")])),
  };
  cells.set(described, cell);
  return cell;
}

/** What a typed layer's own keys tell, until its structure has come. @param {Layer} layer @returns {Cell} */
function provisionalCell(layer) {
  const { equations: text = "", parameters = {}, initial = {} } = layer;
  const own = isShelved(layer)
    ? { states: Object.keys(initial), names: Object.keys(parameters) }
    : { states: declaredCell(layer).states, names: Object.keys(declaredCell(layer).parameters) };
  return {
    ...{ type: TYPED, bias: true, options: {}, text, output: "", nodes: new Map(), equations: [] },
    states: own.states,
    parameters: Object.fromEntries(own.names.map((name) => [name, /** @type {const} */ ("nothing")])),
  };
}

/** @param {Layer} layer @returns {Cell} */
export function cellOf(layer) {
  if (isTyped(layer)) {
    const described = descriptionOf(layer);
    return described ? typedCell(described) : provisionalCell(layer);
  }
  return declaredCell(layer);
}

/** A built-in layer's cell in the catalog, whichever way it runs and whatever it is given. @param {Layer} layer @returns {Cell} */
export function declaredCell(layer) {
  const cell =
    cells.get(layer) ??
    catalog.cells.find(
      ({ type, bias, options }) =>
        type === layer.type &&
        bias === (layer.bias ?? true) &&
        Object.entries(options).every(([option, value]) => layer[option] === value),
    );
  if (!cell) throw new Error(`No declaration fits a layer of type ${layer.type}.`);
  cells.set(layer, cell);
  return cell;
}

/** The cell of a layer, or of a typed loss whose structure has come. @param {Network} network @param {number | "loss"} place */
export function cellAt(network, place) {
  const described = structureOf(network)?.loss;
  if (place === "loss") return described ? typedCell(described) : undefined;
  const layer = layersOf(network)[place];
  return layer && cellOf(layer);
}

/** The node of an address in a typed layer, a typed loss or a graph. @param {Network} network @param {Pick<Address, "layer" | "name">} address */
export const nodeAt = (network, { layer, name }) => cellAt(network, layer ?? -1)?.nodes?.get(name);

/** Whether a layer is one sum and one activation, so that it can be drawn unit by unit. @param {Layer} layer */
export const isPlain = (layer) => !isTyped(layer) && cellOf(layer).equations.length === 2;

/** The function that gives a layer's output, if the output is an activation. @param {Layer} layer */
export const outputFunction = (layer) => cellOf(layer).equations.at(-1)?.function;

/**
 * The name of a built-in layer's first parameter that multiplies `reads`.
 * @param {Layer} layer
 * @param {"input" | "units" | "nothing"} reads
 */
export const parameterFor = (layer, reads) =>
  Object.entries(cellOf(layer).parameters).find(([, r]) => r === reads)?.[0];

/** @param {number[]} shape */
export const sizeOf = (shape) => shape.reduce((product, size) => product * size, 1);

/** The index of the entry at a position, counted along the last axis first. @param {number} position @param {number[]} shape */
export const unravel = (position, shape) =>
  shape.map((size, axis) => Math.floor(position / sizeOf(shape.slice(axis + 1))) % size);

/** A flat list as an array of a shape. @param {number[]} numbers @param {number[]} shape @returns {any} */
export const nested = (numbers, [length, ...rest]) =>
  length === undefined
    ? numbers[0]
    : Array.from({ length }, (_, at) => nested(numbers.slice(at * sizeOf(rest), (at + 1) * sizeOf(rest)), rest));

/** A vector stands as a column, and the matrices of a deeper array one below the other. @param {any} array @returns {number[][]} */
export function asMatrix(array) {
  const axes = shapeOfArray(array).length;
  return axes < 2 ? [array].flat().map((value) => [value]) : array.flat(axes - 2);
}

/** How many numbers a layer gives for one sample at one step. @param {Layer} layer @returns {number} */
export function unitsOf(layer) {
  return isTyped(layer) ? sizeOf(passedOn(layer)) : ownUnits(layer);
}

/** The `units` of a built-in layer, which gives more numbers if it runs both ways or along a last axis. @param {Layer} layer @returns {number} */
export const ownUnits = (layer) => layer.units ?? layer[Object.keys(declaredCell(layer).parameters)[0]].length;

/** The shape that the next layer reads. @param {Layer} layer @returns {number[]} */
export function passedOn(layer) {
  const { nodes, output, readsSequence } = cellOf(layer);
  if (!nodes) return [unitsOf(layer)];
  const shape = nodes.get(output)?.shape ?? [];
  return readsSequence && shape.length > 1 ? shape.slice(1) : shape.length ? shape : [1];
}

/** Whether a layer gives one output for a whole sequence, after which there are no more steps. @param {Layer} layer */
export function endsSteps(layer) {
  const { nodes, output, readsSequence } = cellOf(layer);
  return !!readsSequence && Number(nodes?.get(output)?.shape.length) < 2;
}

/** The name under which a document lists a given: one that a line assigns again is traced as "a#1". @param {string} name */
export const givenName = (name) => name.replace(/#1$/, "");

/**
 * Where a typed layer keeps the numbers of a parameter or of an initial state ("h0").
 * @param {Layer} layer
 * @param {string} name
 */
export const shelfOf = (layer, name) =>
  Object.hasOwn(layer.parameters ?? {}, givenName(name))
    ? ["parameters", givenName(name)]
    : ["initial", name.slice(0, -1)];

/** A parameter or an initial state, by its name in the trace. @param {Layer} layer @param {string} name @returns {any} */
export function arrayOf(layer, name) {
  if (!isShelved(layer)) return layer[name];
  const [shelf, key] = shelfOf(layer, name);
  return layer[shelf]?.[key];
}

/** Whether each sample has an initial state of its own. @param {Layer} layer @param {string} name Such as "h0". */
export const isPerSample = (layer, name) =>
  shapeOfArray(arrayOf(layer, name)).length > (cellOf(layer).nodes?.get(name)?.shape.length ?? 1);

/** Whether a layer's output at a step depends on later steps: it reads X, or a state runs backward. @param {Layer} layer */
export function looksAhead(layer) {
  const { readsSequence, nodes } = cellOf(layer);
  const reads = [...(nodes?.values() ?? [])].flatMap(({ args }) => args);
  return !!readsSequence || reads.some(({ kind, name }) => kind === "previous" && !!name?.endsWith("[t+1]"));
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
 * @param {any} array Nested lists.
 * @param {number[]} index
 */
export const entryAt = (array, index) => index.reduce((entry, at) => entry?.[at], array) ?? undefined;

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
