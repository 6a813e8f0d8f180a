// The edits of the open document's sequences, and what they have set aside.

import { computed } from "@preact/signals";
import { catalog } from "../boot.js";
import { reshaped } from "../model/arrays.js";
import { featuresOf, stepsOf, targetShape } from "../model/network.js";
import { inputsOf, scoredAt, sequencesOf, typedInputs, withSequences } from "../model/sequences.js";
import { edit, network, startOf } from "./document.js";
import { kept } from "./work.js";

/** @import { Sequence, Sequences } from "../model/sequences.js" */
/** @import { Network } from "../model/types.js" */

const aside = kept("sequences", /** @type {Sequences | null} */ (null));

/** Read it only while the network has steps. */
export const sequences = computed(() => sequencesOf(network.value, aside.value));

/**
 * A document with another number of steps, and perhaps a change to each training sample.
 * @param {Network} from
 * @param {number} steps
 * @param {(sequence: Sequence, sample: number) => Sequence} change
 */
export function withSteps(from, steps, change = (sequence) => sequence) {
  const known = sequencesOf(from, aside.peek());
  const next = { ...known, training: known.training.map(change) };
  aside.value = next;
  return withSequences(from, next, steps);
}

/** @param {number} steps @param {unknown} [gesture] */
export function setSteps(steps, gesture) {
  const from = startOf(gesture);
  edit(steps === stepsOf(from) ? from : withSteps(from, steps), gesture);
}

/** @param {number} sample @param {number} steps @param {(old: Sequence) => Partial<Sequence>} change */
const editSample = (sample, steps, change) =>
  edit(withSteps(network.peek(), steps, (old, at) => (at === sample ? { ...old, ...change(old) } : old)));

/** Sets one sample's inputs, and every sample's length with them. Throws `Unreadable`. @param {number} sample @param {number[][]} typed */
export function setInputs(sample, typed) {
  const rows = typedInputs(network.peek(), typed, catalog.limits.steps);
  editSample(sample, rows.length, ({ inputs }) => ({ inputs: [...rows, ...inputs.slice(rows.length)] }));
}

/** Each filling draws other noise. @param {number} sample @param {string} name */
export function fillInputs(sample, name) {
  const seed = 1 + sequences.peek().training.reduce((most, { pattern }) => Math.max(most, pattern?.seed ?? 0), 1);
  const [pattern, steps] = [{ name, seed }, stepsOf(network.peek())];
  editSample(sample, steps, () => ({ pattern, inputs: inputsOf(pattern, steps, featuresOf(network.peek())) }));
}

/** @param {"every" | "last"} where */
export function setLossAt(where) {
  const from = network.peek();
  const [steps, zeros] = [stepsOf(from), reshaped(0, targetShape(from))];
  edit(withSteps(from, steps, (sequence) => scoredAt(sequence, where, steps, zeros)));
}
