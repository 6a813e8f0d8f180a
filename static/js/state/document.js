// The one document that the page shows, and its undo history.

import { batch, computed, signal } from "@preact/signals";
import { boot } from "../boot.js";
import { withNumber } from "../model/edits.js";
import { givenAt } from "../model/network.js";
import { fetchText } from "./api.js";
import { notice } from "./notices.js";

/** @import { Address, Network } from "../model/types.js" */

const MOST_UNDOS = 200;

export const history = signal({
  past: /** @type {Network[]} */ ([]),
  present: boot.network,
  future: /** @type {Network[]} */ ([]),
});

export const network = computed(() => history.value.present);

/** The samples alone, for what need not be redone when a weight changes. @type {Record<string, import("@preact/signals").ReadonlySignal<any[] | undefined>>} */
export const givenSamples = {
  inputs: computed(() => network.value.inputs),
  targets: computed(() => network.value.targets),
};

/** Counts the times that another network was opened, as opposed to this one being edited. */
export const openings = signal(0);

/** @type {unknown} */
let lastGesture;

/**
 * Makes `next` the document. Edits in a row with the same `gesture`, such as those of one drag, undo as one.
 * @param {Network} next
 * @param {unknown} [gesture]
 */
export function edit(next, gesture) {
  const { past, present } = history.peek();
  if (next === present) return;
  const continues = gesture !== undefined && gesture === lastGesture;
  lastGesture = gesture;
  batch(() => {
    notice.value = null;
    history.value = { past: continues ? past : [...past, present].slice(-MOST_UNDOS), present: next, future: [] };
  });
}

/**
 * @param {Address} address
 * @param {number} value
 * @param {unknown} [gesture]
 */
export function editNumber(address, value, gesture) {
  if (givenAt(network.peek(), address) !== value) edit(withNumber(network.peek(), address, value), gesture);
}

export function undo() {
  const { past, present, future } = history.peek();
  lastGesture = undefined;
  if (past.length)
    history.value = { past: past.slice(0, -1), present: past[past.length - 1], future: [present, ...future] };
}

export function redo() {
  const { past, present, future } = history.peek();
  lastGesture = undefined;
  if (future.length) history.value = { past: [...past, present], present: future[0], future: future.slice(1) };
}

/** Shows another network, which must be written out in full. Undo brings the old one back. @param {Network} next */
export function open(next) {
  batch(() => {
    edit(next);
    openings.value++;
  });
}

/**
 * Has the server check a document and write it out in full. Throws a `Refusal`.
 * @param {unknown} given A value, JSON text or a file.
 * @returns {Promise<Network>}
 */
export const complete = async (given) => JSON.parse(await fetchText("api/network", given));

/** @param {string} name @returns {Promise<Network>} */
export const fetchExample = async (name) => JSON.parse(await fetchText(`api/examples/${name}`));

/** @type {WeakMap<object, Network>} */
const beforeDrag = new WeakMap();

/**
 * The document that a change starts from: during a drag the one from before it, so that dragging a count down and up
 * again loses nothing.
 * @param {any} gesture
 */
export function startOf(gesture) {
  if (gesture && !beforeDrag.has(gesture)) beforeDrag.set(gesture, network.peek());
  return beforeDrag.get(gesture) ?? network.peek();
}
