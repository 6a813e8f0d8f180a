// What the through-time panel is looking at, kept in step with the selection and with the loss that is followed.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { addressKey, fromKey } from "../model/address.js";
import { firstAt, hasAddress, kindOf } from "../model/addressed.js";
import { cellOf } from "../model/layer.js";
import { isRecurrent, samplesOf } from "../model/network.js";
import { layersOf } from "../model/structure.js";
import { hasState, placeAfter, scoredSteps } from "../model/through-time.js";
import { choiceInLink, inLink } from "./address-bar.js";
import { network, openings } from "./document.js";
import { chosenCell, chosenLoss, followedLoss, onOpening, sample, select, selection } from "./view.js";
import { kept } from "./work.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address } from "../model/types.js" */

export const TIME_VIEWS = ["terms", "jacobians", "truncation", "states", "sequence"];
export const timeView = signal("terms");
/** Whether the triangle shows the norms of a whole parameter's terms rather than one entry's. */
export const wholeMatrix = signal(false);
export const wholeBatch = signal(true);
export const logColours = signal(false);
/** Whether the flow of every other kind of cell is drawn beside this one's. */
export const comparing = signal(false);
/** Whether attention is among them, so that all are measured at the inputs. */
export const withAttention = signal(false);
export const enlarged = signal(false);

/** @typedef {{label: string, byDistance: number[], number?: number, facts?: Record<string, string>}} Pin */
export const pins = kept("pins", /** @type {Pin[]} */ ([]), (old) => old);

/** @type {Signal<Address | null>} */
export const chosenEntry = signal(null);

/**
 * The first entry of a parameter, or of a layer's first parameter. A layer that has none gives the name "".
 * @param {number} layer
 * @param {string} [name]
 * @returns {Address}
 */
export function firstEntry(layer, name = Object.keys(cellOf(layersOf(network.value)[layer]).parameters)[0]) {
  return name ? firstAt(network.value, { layer, name }) : { layer, name: "", index: [] };
}

const entryText = computed(() => {
  const [document, wanted, layers] = [network.value, chosenEntry.value, layersOf(network.value)];
  if (wanted && kindOf(document, wanted) === "parameter" && hasAddress(document, wanted)) return JSON.stringify(wanted);
  const layer = wanted && layers[wanted.layer] ? wanted.layer : Math.max(0, layers.findIndex(hasState));
  return JSON.stringify(firstEntry(layer));
});

/** The layer that every figure is about, and the entry of its parameter whose gradient is taken apart. */
export const entry = computed(() => /** @type {Address & {layer: number}} */ (JSON.parse(entryText.value)));

/** The sample whose share the figures show; undefined for the whole gradient. */
export const askedSample = computed(() =>
  wholeBatch.value || samplesOf(network.value) === 1 ? undefined : sample.value,
);

/** The step of the loss whose flow is plotted: the one that is followed, or else the last. */
export const plottedLoss = computed(
  () => followedLoss.value?.t ?? scoredSteps(network.value, askedSample.value).at(-1),
);

/**
 * A call about the document, or none once it is no longer recurrent and the panel is about to close.
 * @param {string} path
 * @param {Record<string, any>} body
 */
export const askAboutTime = (path, body) =>
  isRecurrent(network.value) ? { path, body: { network: network.value, ...body } } : null;

/** Opens one cell of the triangle in the inspector. @param {number} t @param {number} s */
export function selectTerm(t, s) {
  if (entry.peek().name) select({ ...entry.peek(), grad: true, term: [t, s] });
  else chosenLoss.value = { t, s };
}

/** Five curves and their note need more height than the panel usually has. @param {boolean} wanted */
export function compareCells(wanted) {
  comparing.value = enlarged.value = wanted;
}

/** Back to the gradient of the total loss. */
export function stopFollowing() {
  chosenLoss.value = null;
}

/** Turns to another entry, and takes a selected term along. @param {Address} next */
export function showEntry(next) {
  const term = selection.peek()?.term;
  batch(() => {
    chosenEntry.value = next;
    if (term) select(next.name ? { ...next, grad: true, term } : null);
  });
}

choiceInLink("time", timeView, TIME_VIEWS);
choiceInLink("norms", wholeMatrix, [false, true]);
choiceInLink("batch", wholeBatch, [true, false]);
choiceInLink("log", logColours, [false, true]);
choiceInLink("compare", comparing, [false, true]);
choiceInLink("attention", withAttention, [false, true]);
inLink("entry", {
  write: () => (chosenEntry.value && entry.value.name ? addressKey(entry.value) : undefined),
  read: (text) => {
    const found = fromKey(text ?? "");
    chosenEntry.value = found && { layer: found.layer, name: found.name, index: found.index };
  },
});

// A selected term and the lit path are one thing. Whichever of the two was just changed leads.
let before = { selected: selection.peek(), followed: followedLoss.peek() };
effect(() => {
  const [selected, followed] = [selection.value, followedLoss.value];
  const [reselected, refollowed] = [selected !== before.selected, followed !== before.followed];
  before = { selected, followed };
  untracked(() => {
    const [t, s] = selected?.term ?? [];
    if (reselected && selected && kindOf(network.value, selected) === "parameter") {
      chosenEntry.value = { layer: selected.layer, name: selected.name, index: selected.index };
    }
    if (t === followed?.t && s === followed?.s) return;
    if (reselected && t !== undefined) chosenLoss.value = { t, s };
    else if (reselected || !refollowed) return;
    else if (followed?.s !== undefined && entry.peek().name) selectTerm(followed.t, followed.s);
    else if (t !== undefined) select(null);
  });
});

// An opened cell belongs to its layer, and not to that layer's place in the list.
let last = { layers: layersOf(network.peek()), opening: openings.peek() };
effect(() => {
  const [layers, old, cell] = [layersOf(network.value), last, chosenCell.peek()];
  last = { layers, opening: openings.peek() };
  if (!cell || layers === old.layers || last.opening !== old.opening) return;
  const layer = placeAfter(old.layers, layers, cell.layer);
  if (layer !== cell.layer) chosenCell.value = layer === undefined ? null : { ...cell, layer };
});

onOpening(() => {
  chosenEntry.value = null;
  if (comparing.value) compareCells(false);
  withAttention.value = false;
  wholeMatrix.value = false;
  wholeBatch.value = true;
});
