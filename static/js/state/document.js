// The one document that the page shows, and its undo history.

import { batch, computed } from "@preact/signals";
import { catalog } from "../boot.js";
import { givenAt } from "../model/addressed.js";
import { withOutputFunction } from "../model/as-equations.js";
import { withNumber } from "../model/edits.js";
import { fetchText } from "./api.js";
import { notice, notifyError } from "./notices.js";
import { begin, history, setTrail, trail } from "./work.js";

export { history, openings } from "./work.js";

/** @import { Address, Network } from "../model/types.js" */

const MOST_UNDOS = 200;

export const network = computed(() => history.value.present);

/** The samples alone, for what need not be redone when a weight changes. @type {Record<string, import("@preact/signals").ReadonlySignal<any[] | undefined>>} */
export const givenSamples = {
  inputs: computed(() => network.value.inputs),
  targets: computed(() => network.value.targets),
};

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
  // A drag that comes back to where it began leaves nothing to undo.
  const returned = continues && next === past.at(-1);
  lastGesture = returned ? undefined : gesture;
  const before = returned ? past.slice(0, -1) : continues ? past : [...past, present].slice(-MOST_UNDOS);
  batch(() => {
    notice.value = null;
    history.value = { past: before, present: next, future: [] };
    const { works, at } = trail.peek();
    if (at < works.length - 1) trail.value = { works: works.slice(0, at + 1), at };
  });
}

/**
 * @param {Address} address
 * @param {number} value
 * @param {unknown} [gesture]
 */
export function editNumber(address, value, gesture) {
  const { past, present } = history.peek();
  if (givenAt(present, address) === value) return;
  const start = gesture !== undefined && gesture === lastGesture ? past.at(-1) : undefined;
  edit(start && givenAt(start, address) === value ? start : withNumber(present, address, value), gesture);
}

/** Before a work's first edit comes the work that was open before it, and after its last the one opened next. */
export const canUndo = computed(() => history.value.past.length > 0 || trail.value.at > 0);
export const canRedo = computed(() => history.value.future.length > 0 || trail.value.at < trail.value.works.length - 1);

export function undo() {
  const [{ past, present, future }, { works, at }] = [history.peek(), trail.peek()];
  lastGesture = undefined;
  if (past.length)
    history.value = { past: past.slice(0, -1), present: past[past.length - 1], future: [present, ...future] };
  else if (canUndo.peek()) setTrail(works, at - 1);
}

export function redo() {
  const [{ past, present, future }, { works, at }] = [history.peek(), trail.peek()];
  lastGesture = undefined;
  if (future.length) history.value = { past: [...past, present], present: future[0], future: future.slice(1) };
  else if (canRedo.peek()) setTrail(works, at + 1);
}

/**
 * Shows another network, which must be written out in full. Undo brings the old one back.
 * @param {Network} next
 * @param {boolean} listed Whether Recent lists it before it has been worked on.
 */
export function open(next, listed = !catalog.examples.some(({ title }) => title === next.title)) {
  batch(() => {
    begin(next, listed);
    lastGesture = undefined;
    notice.value = null;
  });
}

/**
 * Has the server check a document and write it out in full. Throws a `Refusal`.
 * @param {unknown} given A value, JSON text or a file.
 * @returns {Promise<Network>}
 */
export const complete = async (given) =>
  JSON.parse(await fetchText("api/network", given).catch((error) => Promise.reject(withOffer(error, given))));

/** A last layer of logits is refused before a cross-entropy, with an offer to add what is missing. @param {any} error @param {any} given */
function withOffer(error, given) {
  if (error.said?.key !== "error.loss_after_logits") return error;
  async function mended() {
    const own = typeof given === "string" || given instanceof Blob ? await new Response(given).json() : given;
    open(await complete(withOutputFunction(own, error.said.args.needs)), true);
  }
  return Object.assign(error, {
    action: { label: { key: "editor.add_function", args: error.said.args }, run: () => mended().catch(notifyError) },
  });
}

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
