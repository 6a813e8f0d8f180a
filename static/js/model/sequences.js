// Changes to a document's sequences. Steps and targets that a change takes out are set aside, and come back with it undone.

import * as d3 from "d3";
import { reshaped } from "./arrays.js";
import { cellOf } from "./layer.js";
import { untitled } from "./layer-edits.js";
import { featuresOf, scoresSteps, stepsOf, targetShape } from "./network.js";
import { Unreadable } from "./numerals.js";

/** @import { Layer, Network } from "./types.js" */

/**
 * All that is known of one sample, which may be more than the document holds.
 * @typedef {object} Sequence
 * @property {number[][]} inputs
 * @property {any[]} targets Each step's own, or null.
 * @property {any} [last] Its target while only the last step is scored, whichever step that is.
 * @property {Pattern} [pattern] What its inputs were last filled with.
 */

/** @typedef {{name: string, seed: number}} Pattern */
/** @typedef {{data?: string, training: Sequence[], test: Sequence[]}} Sequences `data` tells one data set from another. */

const SINE_PERIOD = 12;

/** @type {Record<string, (t: number, feature: number, noise: () => number) => number>} */
export const PATTERNS = {
  impulse: (t) => (t === 0 ? 1 : 0),
  sine: (t, feature) => Math.sin((2 * Math.PI * t) / SINE_PERIOD + feature),
  noise: (_, __, noise) => noise(),
  constant: () => 1,
};

/** A longer sequence from the same seed begins with the shorter one. @param {Pattern} pattern @param {number} steps @param {number} features */
export function inputsOf({ name, seed }, steps, features) {
  const noise = d3.randomNormal.source(d3.randomLcg(seed))();
  return d3
    .range(steps)
    .map((t) => d3.range(features).map((at) => Number(PATTERNS[name](t, at, noise).toFixed(2)) || 0));
}

/** The pattern that a sequence follows. A single step follows only the one that it was filled with. @param {Sequence} sequence */
export function patternOf({ inputs, pattern }) {
  const fixed = inputs.length > 1 ? ["impulse", "sine", "constant"].map((name) => ({ name, seed: 0 })) : [];
  return [pattern, ...fixed].find((one) => one && `${inputsOf(one, inputs.length, inputs[0].length)}` === `${inputs}`);
}

/**
 * What was known of each sample, found by its inputs, since samples come and go. One whose inputs have been edited is
 * found by its place.
 * @param {number[][][]} samples
 * @param {Sequence[]} known
 */
function matched(samples, known) {
  const steps = Math.min(samples[0].length, d3.min(known, ({ inputs }) => inputs.length) ?? 0);
  const keyOf = (/** @type {number[][]} */ inputs) => `${inputs.slice(0, steps)}`;
  const byInputs = d3.group(known, ({ inputs }) => keyOf(inputs));
  const found = samples.map((inputs, at) => {
    const alike = byInputs.get(keyOf(inputs));
    return alike?.includes(known[at]) ? known[at] : alike?.[0];
  });
  const taken = new Set(found);
  return found.map((own, at) => own ?? (taken.has(known[at]) ? undefined : known[at]));
}

/** A sample as the document has it, over what was known of it. @param {number[][]} inputs @param {any[]} targets @param {Sequence | undefined} old @returns {Sequence} */
function merged(inputs, targets, old) {
  const end = inputs.length - 1;
  const tail = old?.inputs.slice(end + 1).map((row) => reshaped(row, [inputs[0].length])) ?? [];
  const own = old?.targets ?? [];
  const sequence = { inputs: [...inputs, ...tail], pattern: old?.pattern };
  // Cutting a sequence short can leave a target at its end alone, which does not make it a last-step loss.
  const cutShort = end === 0 || targets.every((row, t) => !row === !own[t]);
  if (targets.findIndex(Boolean) !== end || (cutShort && !old?.last))
    return { ...sequence, targets: [...targets, ...own.slice(targets.length)] };
  const retyped = own[end] && `${targets[end]}` !== `${old?.last}`;
  return { ...sequence, targets: retyped ? own.with(end, targets[end]) : own, last: targets[end] };
}

/** Held-out sequences of another length than the training ones keep it. @param {Network} network */
const testSetOf = (network) => (network.test?.inputs[0]?.length === stepsOf(network) ? network.test : undefined);

/** @param {Network} network @param {Sequences | null} aside What was known at the last change. @returns {Sequences} */
export function sequencesOf(network, aside) {
  const data = JSON.stringify(network.data);
  const known = aside?.data === data ? aside : null;
  /** @param {{inputs: any[], targets?: any[]} | undefined} set @param {Sequence[]} before */
  function read(set, before = []) {
    if (!set) return [];
    const targets = scoresSteps(network) ? set.targets : undefined;
    return matched(set.inputs, before).map((old, at) => merged(set.inputs[at], targets?.[at] ?? [], old));
  }
  return { data, training: read(network, known?.training), test: read(testSetOf(network), known?.test) };
}

/** Past what is known, a pattern goes on, and anything else repeats its last step. @param {Sequence} sequence @param {number} steps */
function inputsOver(sequence, steps) {
  const { inputs } = sequence;
  const pattern = steps > inputs.length && patternOf(sequence);
  if (pattern) return inputsOf(pattern, steps, inputs[0].length);
  return d3.range(steps).map((t) => inputs[Math.min(t, inputs.length - 1)]);
}

/** @param {Sequence} sequence @param {number} steps */
const targetsOver = ({ targets, last }, steps) =>
  d3.range(steps).map((t) => (last ? (t === steps - 1 ? last : null) : targets[Math.min(t, targets.length - 1)]));

/** Learned positions have a row for each step. New ones are drawn as the first were. @param {Layer} layer @param {number} steps @returns {Layer} */
function withPositions(layer, steps) {
  if (layer.positions !== "learned" || !cellOf(layer).readsSequence) return layer;
  const [old, random] = [layer.parameters.P, d3.randomUniform.source(d3.randomLcg(steps))(-0.5, 0.5)];
  const P = d3.range(steps).map((t) => old[t] ?? old[0].map(() => Number(random().toFixed(3))));
  return { ...layer, parameters: { ...layer.parameters, P } };
}

/** The document with so many steps of these sequences. @param {Network} network @param {Sequences} sequences @param {number} steps @returns {Network} */
export function withSequences(network, { training, test }, steps) {
  const shape = targetShape(network);
  /** @param {{targets?: any[]}} set @param {Sequence[]} all */
  const written = (set, all) => ({
    inputs: all.map((sequence) => inputsOver(sequence, steps)),
    ...(scoresSteps(network) &&
      (set.targets || all.some(({ last, targets }) => last || targets.some(Boolean))) && {
        targets: all.map((sequence) => targetsOver(sequence, steps).map((row) => (row ? reshaped(row, shape) : null))),
      }),
  });
  return {
    ...(steps === stepsOf(network) ? network : untitled(network)),
    ...(steps !== stepsOf(network) && { layers: network.layers.map((layer) => withPositions(layer, steps)) }),
    ...written(network, training),
    ...(test.length > 0 && { test: { ...network.test, ...written(network.test, test) } }),
  };
}

/**
 * Scores every step or the last alone. A step that has never had a target gets the sample's last, or `zeros`.
 * @param {Sequence} sequence
 * @param {"every" | "last"} where
 * @param {number} steps
 * @param {any} zeros
 * @returns {Sequence}
 */
export function scoredAt(sequence, where, steps, zeros) {
  const last = targetsOver(sequence, steps).findLast(Boolean) ?? zeros;
  if (where === "last") return { ...sequence, last };
  const targets = d3.range(Math.max(steps, sequence.targets.length)).map((t) => sequence.targets[t] ?? last);
  return { ...sequence, targets, last: undefined };
}

/**
 * Typed numbers as one row for each step. A single line is dealt out to the steps in order. Throws `Unreadable`.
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

/** Throws `Unreadable`. @param {Network} network @param {number[][]} typed @param {number} most */
export function typedInputs(network, typed, most) {
  const rows = stepsFrom(typed, featuresOf(network));
  if (rows.length > most) throw new Unreadable("sequence.too_long", { found: rows.length, most });
  return rows;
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
  const rows = stepsFrom(typed, targetShape(network)[0]);
  const all = d3.range(stepsOf(network));
  const had = all.filter((t) => network.targets?.[sample][t]);
  const scored = rows.length === all.length ? all : had.length ? had : all.slice(-1);
  if (rows.length !== scored.length && rows.length !== 1) {
    throw new Unreadable("time.sequence.count", { found: rows.length, steps: all.length });
  }
  const given = new Map(scored.map((t, at) => [t, rows[at] ?? rows[0]]));
  const targets = network.targets ?? network.inputs.map(() => all.map(() => null));
  const own = all.map((t) => given.get(t) ?? null);
  return { ...network, targets: targets.with(sample, own) };
}
