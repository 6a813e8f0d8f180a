// Turns a built-in layer or loss into typed equations, and a graph into a layer. The numbers stay the same.

import { catalog } from "../boot.js";
import { reshaped, shapeOfArray, sizeOf } from "./arrays.js";
import { only } from "./givens.js";
import { arrayOf, cellOf, givenName, passedOn } from "./layer.js";
import { layersOf, TYPED } from "./structure.js";
import { wordsIn } from "./words-in-text.js";

/** @import { Layer, Network } from "./types.js" */

/** A graph to start from. @returns {Network} */
export const newGraph = () => /** @type {any} */ ({ version: 2, equations: "f = x * y", values: { x: 2, y: 3 } });

/** A batch norm's text is that of the present mode. Typed, it must say how it follows its buffers in both. @param {Layer} layer @param {string} text */
function withRunningStatistics(layer, text) {
  const axes = ["", "axis=1, ", "axis=(1, 2), "][passedOn(layer).length - 1];
  const call = (/** @type {string} */ name) =>
    `batch_${name}(x, ${axes}running=running_${name}, momentum=${layer.momentum})`;
  const rest = text.slice(text.search(/^n = /m)).replace("running_mean", "mu").replace("running_var", "v");
  return `mu = ${call("mean")}\nv = ${call("var")}\n${rest}`;
}

/** @param {Network} network @param {number | "loss"} place @returns {Network} */
export function asEquations(network, place) {
  if (place === "loss") return { ...network, version: 2, loss: { equations: catalog.losses[network.loss].text } };
  const old = network.layers[place];
  const { text, parameters, states } = cellOf(old);
  const layer = {
    type: TYPED,
    equations: old.type === "batch_norm" ? withRunningStatistics(old, text) : text,
    parameters: Object.fromEntries(Object.keys(parameters).map((name) => [name, arrayOf(old, name)])),
    ...(states.length && { initial: Object.fromEntries(states.map((state) => [state, old[`${state}0`]])) }),
    ...(old.frozen?.length && { frozen: old.frozen }),
    ...only(old, (key) => key === "buffers" || key === "torch_names"),
  };
  return { ...network, version: 2, layers: network.layers.with(place, layer) };
}

/** A document as someone wrote it, with the function that its loss needs after its last layer. @param {any} given @param {string} needs */
export function withOutputFunction(given, needs) {
  const last = given.layers.at(-1);
  if (typeof last.equations !== "string")
    return { ...given, layers: given.layers.with(-1, { ...last, activation: needs }) };
  return { ...given, layers: given.layers.with(-1, { ...last, equations: withLastLine(last.equations, needs) }) };
}

/** A text with one more line, which applies a function to its output. @param {string} text @param {string} needs */
export function withLastLine(text, needs) {
  const words = wordsIn(text);
  return `${text.trimEnd()}\n${freeName("p", words)} = ${needs}(${words.findLast(({ kind }) => kind === "defined")?.text})`;
}

/** @param {string} wanted @param {{text: string}[]} words @returns {string} */
const freeName = (wanted, words) =>
  words.some(({ text }) => text === wanted) ? freeName(`${wanted}_`, words) : wanted;

/** The givens that each line's result depends on, by the line's name. @param {Network} graph */
export function dependencies(graph) {
  /** @type {Map<string, Set<string>>} */
  const found = new Map();
  const { nodes = new Map(), equations } = cellOf(layersOf(graph)[0]);
  for (const { name, role, args } of nodes.values()) {
    const before = args.flatMap((/** @type {{name: string}} */ arg) => [...(found.get(arg.name) ?? [])]);
    found.set(name, new Set(role === "parameter" ? [givenName(name)] : before));
  }
  return new Map(equations.map(({ name }) => [name, found.get(name) ?? new Set()]));
}

/** The likeliest inputs and output: x, and the last line before other frozen data, such as a target, comes in. @param {Network} graph */
export function likelyEnds(graph) {
  const [names, frozen, lines] = [Object.keys(graph.values ?? {}), graph.frozen ?? [], [...dependencies(graph)]];
  const inputs = [names.find((name) => name === "x" || name === "X") ?? frozen[0] ?? names[0]];
  const plain = (/** @type {Set<string>} */ needs) =>
    needs.has(inputs[0]) && frozen.every((name) => inputs.includes(name) || !needs.has(name));
  return { inputs, output: (lines.findLast(([, needs]) => plain(needs)) ?? lines[lines.length - 1])[0] };
}

/**
 * A network of one layer, whose only sample is the graph's present inputs.
 * @param {Network} graph
 * @param {{inputs: string[], output: string}} ends The lines after `output` are left out.
 * @returns {Network}
 */
export function graphAsLayer(graph, { inputs, output }) {
  const { equations = "", values = {}, frozen = [], seed, training } = graph;
  const last = cellOf(layersOf(graph)[0]).nodes?.get(output);
  const rest = [...equations].slice(last?.span?.[1]).join("");
  let text = equations.slice(0, equations.length - rest.replace(/^[^\n;]*/, "").length);
  // In a layer, x is the input and [t] the present step.
  const words = wordsIn(text);
  const taken = [...(inputs.includes("x") ? [] : ["x"]), ...(/\[\s*t\b/.test(text) ? ["t"] : [])];
  const renamed = (/** @type {string} */ name) => (taken.includes(name) ? freeName(name, words) : name);
  for (const { from, to, text: name } of words.toReversed())
    text = text.slice(0, from) + renamed(name) + text.slice(to);

  let start = 0;
  const reads = inputs.map((name) => {
    const [shape, from] = [shapeOfArray(values[name]), start];
    start += sizeOf(shape);
    const part = inputs.length === 1 ? "x" : shape.length ? `x[${from}:${start}]` : `x[${from}]`;
    return `${renamed(name)} = ${shape.length > 1 ? `reshape(${part}, ${shape.join(", ")})` : part}`;
  });
  // A line that defines x anew must be the last to read it.
  const opening = [
    ...reads.filter((line) => !line.startsWith("x =")),
    ...reads.filter((line) => line.startsWith("x =") && line !== "x = x"),
  ];
  const used = only(values, (name) => !inputs.includes(name) && words.some((word) => word.text === name));
  const shape = last?.shape.length ? last.shape : [1];
  const target = frozen.find(
    (name) =>
      !inputs.includes(name) && !Object.hasOwn(used, name) && sizeOf(shapeOfArray(values[name])) === sizeOf(shape),
  );
  const layer = {
    type: TYPED,
    equations: [...opening, text].join("\n"),
    parameters: Object.fromEntries(Object.entries(used).map(([name, array]) => [renamed(name), array])),
    frozen: frozen.filter((name) => Object.hasOwn(used, name)).map(renamed),
  };
  return {
    ...{ version: 2, seed, training, layers: [layer], loss: "squared_error", reduction: "mean" },
    inputs: [inputs.map((name) => values[name]).flat(Infinity)],
    targets: [reshaped(target ? values[target] : 0, shape)],
  };
}
