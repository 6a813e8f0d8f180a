// Questions about a recurrent network, and the changes that the through-time panel makes to one.

import * as d3 from "d3";
import { withArray, withSteps } from "./edits.js";
import { cellOf, featuresOf, stepsOf, unitsOf } from "./network.js";
import { Unreadable } from "./numerals.js";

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

/** The targets that each set of last-step targets was made from. @type {WeakMap<any[], any[]>} */
const thinned = new WeakMap();

/**
 * Puts every sample's loss at all steps or at the last alone. Going back to all steps brings the targets back; a new
 * one repeats the sample's last.
 * @param {Network} network
 * @param {"every" | "last"} where
 * @returns {Network}
 */
export function withLossAt(network, where) {
  const steps = stepsOf(network);
  const zeros = Array(unitsOf(network.layers[network.layers.length - 1])).fill(0);
  const earlier = network.targets && thinned.get(network.targets);
  const targets = network.inputs.map((_, sample) => {
    const rows = network.targets?.[sample] ?? [];
    const last = rows.findLast(Boolean) ?? zeros;
    return d3
      .range(steps)
      .map((t) => (where === "every" || t === steps - 1 ? (rows[t] ?? earlier?.[sample][t] ?? last) : null));
  });
  if (where === "last" && network.targets) thinned.set(targets, earlier ?? network.targets);
  return { ...network, targets };
}

const SINE_PERIOD = 12;

/** @type {Record<string, (t: number, feature: number, noise: () => number) => number>} */
export const PATTERNS = {
  impulse: (t) => (t === 0 ? 1 : 0),
  sine: (t, feature) => Math.sin((2 * Math.PI * t) / SINE_PERIOD + feature),
  noise: (_, __, noise) => noise(),
  constant: () => 1,
};

/**
 * One sample's inputs. A longer sequence from the same seed begins with the shorter one.
 * @param {Network} network
 * @param {string} pattern
 * @param {number} seed
 */
export function sequenceOf(network, pattern, seed) {
  const noise = d3.randomNormal.source(d3.randomLcg(seed))();
  const features = d3.range(featuresOf(network));
  return d3
    .range(stepsOf(network))
    .map((t) => features.map((feature) => Number(PATTERNS[pattern](t, feature, noise).toFixed(2)) || 0));
}

/**
 * Typed numbers as one row for each step. A single line is dealt out to the steps in order.
 * @param {number[][]} typed
 * @param {number} width
 */
function stepsFrom(typed, width) {
  if (typed.every((row) => row.length === width)) return typed;
  const [line] = typed;
  if (typed.length === 1 && line.length % width === 0) {
    return d3.range(0, line.length, width).map((at) => line.slice(at, at + width));
  }
  throw new Unreadable("time.sequence.width", { width, found: line.length });
}

/**
 * Sets one sample's inputs, and the length of every sequence with them. Throws `Unreadable`.
 * @param {Network} network
 * @param {number} sample
 * @param {number[][]} typed
 * @returns {Network}
 */
export function withInputs(network, sample, typed) {
  const rows = stepsFrom(typed, featuresOf(network));
  const resized = rows.length === stepsOf(network) ? network : withSteps(network, rows.length);
  return { ...resized, inputs: resized.inputs.with(sample, rows) };
}

/**
 * Sets one sample's targets: one for every step, one for each step that has a loss, or the same for all of those.
 * Throws `Unreadable`.
 * @param {Network} network
 * @param {number} sample
 * @param {number[][]} typed
 * @returns {Network}
 */
export function withTargets(network, sample, typed) {
  const rows = stepsFrom(typed, unitsOf(network.layers[network.layers.length - 1]));
  const all = d3.range(stepsOf(network));
  const had = scoredSteps(network, sample);
  const scored = rows.length === all.length ? all : had.length ? had : all.slice(-1);
  if (rows.length !== scored.length && rows.length !== 1) {
    throw new Unreadable("time.sequence.count", { found: rows.length, steps: all.length });
  }
  const given = new Map(scored.map((t, at) => [t, rows[at] ?? rows[0]]));
  const targets = network.targets ?? network.inputs.map(() => all.map(() => null));
  const own = all.map((t) => given.get(t) ?? null);
  return { ...network, targets: targets.with(sample, own) };
}
