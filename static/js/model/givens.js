// The numbers that go with a text as it is edited: new names get some, and the others keep theirs.

import * as d3 from "d3";
import { reshaped, shapeOfArray } from "./arrays.js";
import { cellOf, givenName, passedOn, unitsOf } from "./layer.js";
import { inputShape, isStepped, samplesOf, stepsOf } from "./network.js";
import { describe, isGraph, layersOf, TYPED } from "./structure.js";

/** @import { Described, Layer, Network } from "./types.js" */

/** @typedef {{shapes: Record<string, number[]>, layer: Described}} Shaped An answer of /api/shapes. */

/** @param {unknown} one @param {unknown} other */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const CONSTANTS = new Map([
  ["e", Math.E],
  ["pi", Math.PI],
  ["π", Math.PI],
]);

/** The names by which a text multiplies a logarithm, as a cross-entropy does by its target. @param {string} text */
const labelsIn = (text) =>
  [...text.matchAll(/\b(y|t|y_true|target|label)\s*[*@·×⊙]\s*(?:\w+\.)?(?:log|ln)/gi)].map(([, name]) => name);

/** A target of the first class. @param {number[]} shape @returns {any} */
const firstClass = ([length, ...rest]) =>
  length === undefined ? 1 : d3.range(length).map((at) => (rest.length ? firstClass(rest) : Number(at === 0)));

/**
 * Numbers that are easy to follow by hand, and always the same for one name and shape. Only matrices have negative
 * ones, since a logarithm may follow. What is named like a weight or a bias is small, so that no neuron starts saturated.
 * @param {string} name
 * @param {number[]} shape
 */
export function invented(name, shape, inGraph = true) {
  const code = d3.sum([...name], (letter) => letter.codePointAt(0));
  if (!shape.length && CONSTANTS.has(name)) return CONSTANTS.get(name);
  if (!shape.length && !inGraph) return 0.5;
  if (!shape.length) return /^([wθβ]|b(?!\p{L})|bias|theta|beta)/iu.test(name) ? (1 + (code % 5)) / 10 : 2 + (code % 4);
  const random = d3.randomLcg(shape.reduce((sum, size) => (sum * 31 + size) % 1e6, code));
  random();
  const scale = shape.length > 1 ? Math.min(1, Math.sqrt(6 / shape[shape.length - 1])) : 1;
  const entry = () => (1 + Math.floor(random() * 9)) * (shape.length > 1 && random() < 0.4 ? -0.1 : 0.1);
  /** @param {number[]} rest @returns {any} */
  const make = ([length, ...rest]) =>
    length === undefined ? Number((entry() * scale).toPrecision(2)) : Array.from({ length }, () => make(rest));
  return make(shape);
}

/** `fresh`, with the numbers of `old` wherever that has one. @param {any} old @param {any} fresh @returns {any} */
export const overlaid = (old, fresh) =>
  Array.isArray(fresh) ? fresh.map((entry, at) => overlaid(old?.[at], entry)) : (old ?? fresh);

/** @param {Record<string, any>} arrays */
const shapesOf = (arrays) =>
  Object.fromEntries(Object.entries(arrays).map(([name, array]) => [name, shapeOfArray(array)]));

/** @param {Record<string, any>} arrays @param {(name: string, array: any) => unknown} wanted */
export const only = (arrays, wanted) =>
  Object.fromEntries(Object.entries(arrays).filter(([name, array]) => wanted(name, array)));

/** The givens whose numbers are someone's own, and not as they were invented. @param {Layer} layer @param {boolean} inGraph */
export const chosenIn = ({ parameters }, inGraph) =>
  only(parameters, (name, array) => !same(array, invented(name, shapeOfArray(array), inGraph)));

/** The givens that no line reads. @param {Layer} layer */
export function unusedIn(layer) {
  const read = new Set(
    [...(cellOf(layer).nodes?.values() ?? [])].flatMap(({ args }) => args.map(({ name }) => name && givenName(name))),
  );
  return only(layer.parameters, (name) => !read.has(name));
}

/**
 * The body for /api/shapes.
 * @param {Network} network
 * @param {number} at
 * @param {string} equations
 * @param {{fixed?: Record<string, any>, loose?: Record<string, any>}} arrays
 */
export function shapesQuestion(network, at, equations, { fixed = {}, loose = {} }) {
  const before = layersOf(network)[at - 1];
  const layer = !isGraph(network) && {
    input: before ? passedOn(before) : inputShape(network),
    steps: isStepped(network) ? stepsOf(network) : 3,
    units: unitsOf(network.layers[at]),
  };
  const buffers = layer && network.layers[at].buffers;
  return {
    equations,
    fixed: shapesOf(fixed),
    loose: shapesOf(loose),
    ...(layer && { layer }),
    ...(buffers && { buffers: shapesOf(buffers) }),
  };
}

/**
 * A layer, or a graph's only one, with another text or other shapes.
 * @param {Network} network
 * @param {number} at
 * @param {Shaped} shaped
 * @param {Record<string, any>} arrays The numbers to keep, as far as they fit.
 * @returns {Layer}
 */
export function shapedLayer(network, at, { shapes, layer: described }, arrays) {
  const old = layersOf(network)[at];
  const [labels, earlier] = [described.text, old.equations ?? ""].map(labelsIn);
  const found = Object.entries(shapes).map(([name, shape]) => {
    const own = Object.hasOwn(arrays, name) ? arrays[name] : undefined;
    const madeUp = own === undefined || same(own, invented(name, shapeOfArray(own)));
    if (isGraph(network) && madeUp && labels.includes(name) && !earlier.includes(name))
      return [name, firstClass(shape)];
    if (own !== undefined && same(shapeOfArray(own), shape)) return [name, own];
    const fresh = invented(name, shape, isGraph(network));
    return [name, shapeOfArray(own).length === shape.length ? overlaid(own, fresh) : fresh];
  });
  const parameters = {
    ...Object.fromEntries(found),
    ...only(
      unusedIn(old),
      (name) => !Object.hasOwn(shapes, name) && !described.nodes.some((node) => node.name === name),
    ),
  };
  const initial = described.nodes
    .filter(({ role }) => role === "state")
    .map(({ name, shape }) => {
      const own = Object.hasOwn(old.initial ?? {}, name.slice(0, -1)) ? old.initial[name.slice(0, -1)] : 0;
      return [name.slice(0, -1), same(shapeOfArray(own), [samplesOf(network), ...shape]) ? own : reshaped(own, shape)];
    });
  const constants = [...CONSTANTS.keys()].filter(
    (name) => parameters[name] === CONSTANTS.get(name) && !Object.hasOwn(old.parameters ?? {}, name),
  );
  const frozen = [...new Set([...(old.frozen ?? []), ...constants])].filter((name) => Object.hasOwn(parameters, name));
  const layer = {
    ...{ type: TYPED, equations: described.text, parameters },
    ...(initial.length && { initial: Object.fromEntries(initial) }),
    ...(frozen.length && { frozen }),
    ...only(old, (key) => key === "buffers" || key === "torch_names"),
  };
  describe(layer, described);
  return layer;
}
