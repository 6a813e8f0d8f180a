// What a document's samples mean: their names and classes.

import { sizeOf, unravel } from "./arrays.js";
import { unitsOf } from "./layer.js";
import { featuresOf, inputShape, targetShape } from "./network.js";
import { lettersOf } from "./symbols.js";

/** @import { Network } from "./types.js" */

/** @type {Record<string, string>} */
export const FEATURE_NAMES = {
  x1_squared: "x₁²",
  x2_squared: "x₂²",
  product: "x₁x₂",
  sin_x1: "sin πx₁",
  sin_x2: "sin πx₂",
};

/** @param {number} number */
export const subscript = (number) => [...String(number)].map((digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]).join("");

/** A character that can be seen, also when it is a space or a line's end. @param {string} character */
export const visible = (character) => ({ " ": "␣", "\n": "↵", "\t": "⇥" })[character] ?? character;

/** @param {string[] | undefined} names @param {number} count @param {string} letter @returns {string[]} */
const namesOr = (names, count, letter) =>
  names?.length === count
    ? names
    : Array.from({ length: count }, (_, at) => (count > 1 ? letter + subscript(at + 1) : letter));

/** @param {Network} network */
export function inputNames(network) {
  const { input_names: given, vocabulary, features } = network.data ?? {};
  const shape = inputShape(network);
  if (shape.length !== 1 && !given)
    return Array.from(
      { length: sizeOf(shape) },
      (_, at) =>
        `x${unravel(at, shape)
          .map((place) => subscript(place + 1))
          .join(",")}`,
    );
  const extended = features && ["x₁", "x₂", ...features.map((/** @type {string} */ name) => FEATURE_NAMES[name])];
  return namesOr(given ?? vocabulary?.map(visible) ?? extended, featuresOf(network), "x");
}

/** @param {Network} network */
export function outputNames(network) {
  const { output_names: given, vocabulary } = network.data ?? {};
  return namesOr(given ?? vocabulary?.map(visible), sizeOf(targetShape(network)), lettersOf(network).targets);
}

/** One output unit stands for two classes. Unnamed ones count from 0, as class indices do. @param {Network} network @returns {string[]} */
export function classNames(network) {
  const units = unitsOf(network.layers[network.layers.length - 1]);
  const { classes, vocabulary, output_names: outputs } = network.data ?? {};
  const [given, length] = [classes ?? vocabulary?.map(visible) ?? outputs, Math.max(2, units)];
  return given?.length === length ? given : Array.from({ length }, (_, at) => String(at));
}

/** The largest entry's place, or for a single entry whether it is above ½. @param {number[]} row */
export const classOf = (row) => (row.length === 1 ? Number(row[0] > 0.5) : Math.max(0, row.indexOf(Math.max(...row))));

/**
 * Moves a held-out sample to the end of the training samples.
 * @param {Network} network
 * @param {number} at
 * @returns {Network}
 */
export function withTestSampleMoved(network, at) {
  const { inputs, targets } = network.test;
  return {
    ...network,
    inputs: [...network.inputs, inputs[at]],
    targets: [...(network.targets ?? []), targets[at]],
    test: inputs.length > 1 ? { inputs: inputs.toSpliced(at, 1), targets: targets.toSpliced(at, 1) } : undefined,
  };
}
