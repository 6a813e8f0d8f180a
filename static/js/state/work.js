// A work is one opened network with its undo history and whatever was done on it. A tab has a trail of them.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { boot } from "../boot.js";
import { stringify } from "../model/json.js";
import { finishTyping } from "./typing.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Network } from "../model/types.js" */

/** @typedef {{past: Network[], present: Network, future: Network[]}} History */
/** @typedef {{documents: History, pieces: Record<string, any>}} Contents */

/**
 * @typedef {object} Work
 * @property {string} id
 * @property {Contents} contents Replaced whole at every change.
 * @property {boolean} listed Whether it belongs in Recent: it holds something that cannot simply be opened again.
 */

/** How many networks undo can go back through. */
const LONGEST_TRAIL = 12;

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** @param {Network} present @param {boolean} listed @param {Contents["pieces"]} pieces @returns {Work} */
export const newWork = (present, listed, pieces = {}) => ({
  id: newId(),
  listed,
  contents: { documents: { past: [], present, future: [] }, pieces },
});

/** The works that undo and redo pass through, and which of them is open. */
export const trail = signal({ works: [newWork(boot.network, false)], at: 0 });
export const work = computed(() => trail.value.works[trail.value.at]);

/** The open work's documents. */
export const history = signal(work.peek().contents.documents);

/** Counts the times that the page turned to another work. */
export const openings = signal(0);

/** The works whose contents have changed since they were last taken to be stored. @type {Signal<Work[]>} */
export const changed = signal([]);

/** @param {Work} own */
export function markChanged(own) {
  if (!changed.peek().includes(own)) changed.value = [...changed.peek(), own];
}

/** @type {Signal<Map<string, {state: Signal<any>, start: any, carry?: (old: any) => any}>>} */
const pieces = signal(new Map());

/** @param {Work} from @param {string} name @param {unknown} start */
const pieceOf = ({ contents }, name, start) => (name in contents.pieces ? contents.pieces[name] : start);

/**
 * A signal that belongs to the open work: it is stored with it, and has another value when another work is open.
 * What it holds becomes part of the store's format.
 * @template T
 * @param {string} name
 * @param {T} start Plain data, never changed in place.
 * @param {(old: T) => T} [carry] What a newly opened network takes over from the one before. By default, nothing.
 * @returns {Signal<T>}
 */
export function kept(name, start, carry) {
  const state = signal(pieceOf(work.peek(), name, start));
  pieces.value = new Map(pieces.peek()).set(name, { state, start, carry });
  return state;
}

/** Puts what the signals hold into the open work. */
function gather() {
  const [own, documents] = [work.peek(), history.value];
  const fresh = [...pieces.value].filter(([name, { state, start }]) => state.value !== pieceOf(own, name, start));
  const edited = documents !== own.contents.documents;
  if (!edited && !fresh.length) return;
  own.listed ||= edited || fresh.some(([, { carry }]) => !carry);
  const values = Object.fromEntries(fresh.map(([name, { state }]) => [name, state.value]));
  own.contents = { documents, pieces: { ...own.contents.pieces, ...values } };
  markChanged(own);
}
effect(gather);

/** Whatever is still being typed belongs to the work that is being left. */
function leave() {
  finishTyping();
  untracked(gather);
}

/** @param {Work[]} works @param {number} at The one to open. */
export function setTrail(works, at) {
  leave();
  const [old, next] = [work.peek(), works[at]];
  batch(() => {
    trail.value = { works, at };
    if (next === old) return;
    history.value = next.contents.documents;
    for (const [name, { state, start }] of pieces.peek()) state.value = pieceOf(next, name, start);
    openings.value = openings.peek() + 1;
  });
}

/** Opens a work, with the one that was open behind it for undo to come back to. @param {Work} next */
export function show(next) {
  leave();
  if (next === work.peek()) return;
  const { works, at } = trail.peek();
  const behind = works.slice(0, at + 1).filter((other) => other !== next);
  const all = [...behind, next].slice(-LONGEST_TRAIL);
  batch(() => {
    // Redo must lead from there to here.
    if (history.peek().future.length) history.value = { ...history.peek(), future: [] };
    setTrail(all, all.length - 1);
  });
}

/**
 * Starts a work on a network. The very same network, opened again, gets back what was typed about it.
 * @param {Network} network
 * @param {boolean} listed
 */
export function begin(network, listed) {
  leave();
  const twin = trail.peek().works.findLast(({ contents: { documents } }) => {
    return documents.present.title === network.title && stringify(documents.present) === stringify(network);
  });
  const taken = [...pieces.peek()].map(([name, { state, start, carry }]) => [
    name,
    carry ? carry(state.peek()) : twin ? pieceOf(twin, name, start) : start,
  ]);
  show(newWork(network, listed, Object.fromEntries(taken)));
}
