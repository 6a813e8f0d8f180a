// Questions about one layer, answered from its declaration.

import { catalog } from "../boot.js";
import { shapeOfArray, sizeOf } from "./arrays.js";
import { descriptionOf, isShelved, isTyped, TYPED } from "./structure.js";

/** @import { Cell, Described, Layer } from "./types.js" */

/** @type {WeakMap<Layer | Described, Cell>} */
const cells = new WeakMap();

/** @param {Described} described @returns {Cell} */
export function typedCell(described) {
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

/** What a layer reads of its states at other steps, such as "h[t-1]". @param {Layer} layer */
const statesRead = (layer) =>
  [...(cellOf(layer).nodes?.values() ?? [])].flatMap(({ args }) => args).filter(({ kind }) => kind === "previous");

/** @param {Layer} layer @param {string} state */
export const runsBackward = (layer, state) => statesRead(layer).some(({ name }) => name === `${state}[t+1]`);

/** Whether a layer's output at a step depends on later steps: it reads X, or a state runs backward. @param {Layer} layer */
export const looksAhead = (layer) =>
  !!cellOf(layer).readsSequence || statesRead(layer).some(({ name }) => name?.endsWith("[t+1]"));
