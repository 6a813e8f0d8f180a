// What the through-time panel is looking at, kept in step with the selection and with the loss that is followed.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { addressKey, fromKey } from "../model/address.js";
import { cellOf, hasAddress, isRecurrent, kindOf } from "../model/network.js";
import { hasState, scoredSteps } from "../model/through-time.js";
import { choiceInLink, inLink } from "./address-bar.js";
import { network } from "./document.js";
import { chosenLoss, followedLoss, onOpening, sample, select, selection } from "./view.js";
import { kept } from "./work.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address } from "../model/types.js" */

export const TIME_VIEWS = ["terms", "jacobians", "truncation", "states", "sequence"];
export const timeView = signal("terms");
/** Whether the triangle shows the norms of a whole parameter's terms rather than one entry's. */
export const wholeMatrix = signal(false);
export const wholeBatch = signal(false);
export const logColours = signal(false);
/** Whether the flow of every other kind of cell is drawn beside this one's. */
export const comparing = signal(false);
export const enlarged = signal(false);

/** @typedef {{label: string, byDistance: number[]}} Pin */
export const pins = kept("pins", /** @type {Pin[]} */ ([]), (old) => old);

/** @type {Signal<Address | null>} */
export const chosenEntry = signal(null);

/** The first entry of a parameter, or of a layer's first parameter. @param {number} layer @param {string} [name] */
export function firstEntry(layer, name) {
  const { parameters } = cellOf(network.value.layers[layer]);
  const parameter = name ?? Object.keys(parameters)[0];
  return { layer, name: parameter, index: parameters[parameter] === "nothing" ? [0] : [0, 0] };
}

const entryKey = computed(() => {
  const [document, wanted] = [network.value, chosenEntry.value];
  const possible = wanted && kindOf(document, wanted) === "parameter" && hasAddress(document, wanted);
  return addressKey(possible ? wanted : firstEntry(Math.max(0, document.layers.findIndex(hasState))));
});

/** The parameter's entry whose gradient is taken apart. */
export const entry = computed(() => /** @type {Address & {layer: number}} */ (fromKey(entryKey.value)));

/** The layer whose states are plotted: the entry's, or for a layer without a state the nearest one that has one. */
export const stateLayer = computed(() => {
  const { layers } = network.value;
  const above = layers.findIndex((layer, at) => at >= entry.value.layer && hasState(layer));
  return above < 0 ? Math.max(0, layers.findLastIndex(hasState)) : above;
});

/** The sample that the tables are about; undefined for the whole batch. */
export const askedSample = computed(() => (wholeBatch.value ? undefined : sample.value));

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
export const selectTerm = (t, s) => select({ ...entry.peek(), grad: true, term: [t, s] });

/** Turns to another entry, and takes a selected term along. @param {Address} next */
export function showEntry(next) {
  const term = selection.peek()?.term;
  batch(() => {
    chosenEntry.value = next;
    if (term) select({ ...next, grad: true, term });
  });
}

choiceInLink("time", timeView, TIME_VIEWS);
choiceInLink("norms", wholeMatrix, [false, true]);
choiceInLink("batch", wholeBatch, [false, true]);
choiceInLink("log", logColours, [false, true]);
choiceInLink("compare", comparing, [false, true]);
inLink("entry", {
  write: () => (chosenEntry.value ? entryKey.value : undefined),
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
    else if (followed?.s !== undefined) selectTerm(followed.t, followed.s);
    else if (t !== undefined) select(null);
  });
});

onOpening(() => {
  chosenEntry.value = null;
  comparing.value = wholeMatrix.value = false;
});
