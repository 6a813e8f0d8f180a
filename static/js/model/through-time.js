// Questions about a recurrent network, and the changes that the through-time panel makes to one.

import * as d3 from "d3";
import { withArray } from "./edits.js";
import { cellOf } from "./layer.js";
import { stepsOf } from "./network.js";

/** @import { Cell, Layer, Network } from "./types.js" */

export const PREVIOUS = "₋";

/** @param {Layer} layer */
export const hasState = (layer) => cellOf(layer).states.length > 0;

/**
 * Where a layer stands after an edit, or undefined if it has gone or has no inside any more. The place after the last
 * layer is the loss's.
 * @param {Layer[]} before
 * @param {Layer[]} after
 * @param {number} at
 */
export function placeAfter(before, after, at) {
  const added = after.length - before.length;
  if (at === before.length) return after.length;
  const same = (/** @type {Layer} */ layer, /** @type {number} */ k) =>
    JSON.stringify(layer) === JSON.stringify(after[k]);
  const changed = added ? before.findIndex((layer, k) => !same(layer, k)) : -1;
  if (changed >= 0 && at >= changed && at < changed - added) return undefined;
  const place = changed >= 0 && at >= changed ? at + added : at;
  return after[place] && (after[place].type !== "dense" || before[at]?.type === "dense") ? place : undefined;
}

/**
 * The gate that decides how much of a state survives a step, as f does in c = f ⊙ c₋ + …, and that gate's bias.
 * @param {Cell} cell
 */
export function memoryGate({ equations, states, parameters }) {
  const termsOf = (/** @type {string | undefined} */ name) => equations.find((found) => found.name === name)?.terms;
  for (const state of states) {
    const gate = termsOf(state)?.find(({ right }) => right === state + PREVIOUS)?.left;
    const sum = termsOf(equations.find(({ name }) => name === gate)?.of);
    const bias = sum?.find(({ parameter = "" }) => parameters[parameter] === "nothing")?.parameter;
    if (gate) return { state, gate, bias };
  }
  return undefined;
}

/**
 * @param {Network} network
 * @param {number} at
 * @param {string} name
 * @param {number[][]} matrix
 * @param {number} factor
 */
export const withScaledMatrix = (network, at, name, matrix, factor) =>
  withArray(
    network,
    at,
    name,
    matrix.map((row) => row.map((w) => Number((w * factor).toPrecision(12)))),
  );

/**
 * The steps at which a sample, or any sample, has a loss.
 * @param {Network} network
 * @param {number} [sample]
 */
export function scoredSteps(network, sample) {
  const samples = (sample === undefined ? network.targets : network.targets?.slice(sample, sample + 1)) ?? [];
  return d3.range(stepsOf(network)).filter((t) => samples.some((rows) => rows[t]));
}

/**
 * The network whose gradients, in each sample's rows, are those of that sample's loss alone.
 * @param {Network} network
 * @param {number} [t] The one step that is scored.
 */
export function withOneLoss({ targets = [], test: _, ...rest }, t) {
  const alone = (/** @type {(number[] | null)[]} */ rows) => rows.map((row, at) => (at === t ? row : null));
  return { ...rest, targets: t === undefined ? targets : targets.map(alone), reduction: "sum" };
}
