// What the reader is looking at: the tab, the sample, the selection and what is lit.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { hasAddress, rowOf } from "../model/addressed.js";
import { isRecurrent, isStepped, samplesOf, stepsOf } from "../model/network.js";
import { hasEquations, lossText } from "../model/structure.js";
import { network, openings } from "./document.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address } from "../model/types.js" */

export const TABS = ["trace", "weights", "data", "train", "check"];
export const tab = signal("trace");

/** @type {Signal<"weights" | "gradients" | "shares">} */
export const edgeLabels = signal("weights");
/** Whether the diagram shows the backward pass as a network of its own. */
export const reversed = signal(false);
/** Whether a recurrent network is drawn as a loop. */
export const folded = signal(false);
/** Whether the panel on time is open under an unrolled network; null leaves that to the room there is. */
export const timePanel = signal(/** @type {boolean | null} */ (null));
export const presenting = signal(false);
/** Whether the page is in another's frame, without its header and editing controls. */
export const embedded = signal(false);

/** Whether the inspector stays open in presenter mode or an embedded page, where it otherwise waits for a selection. */
export const formulas = signal(false);

export const chosenSample = signal(0);
/** The sample that the diagram shows. */
export const sample = computed(() => Math.min(chosenSample.value, samplesOf(network.value) - 1));

/** @type {Signal<Address | null>} */
export const chosen = signal(null);
/** The selected number, while the network has it. */
export const selection = computed(() =>
  chosen.value && hasAddress(network.value, chosen.value) ? chosen.value : null,
);

/** Selects a number, and shows the sample that it belongs to. @param {Address | null} address */
export function select(address) {
  batch(() => {
    chosen.value = address;
    const own = address ? rowOf(network.peek(), address).sample : undefined;
    if (own !== undefined) chosenSample.value = own;
  });
}

/** Shows another sample. The selection moves to the same number of that sample. @param {number} next */
export function showSample(next) {
  const address = selection.peek();
  batch(() => {
    chosenSample.value = next;
    if (address && rowOf(network.peek(), address).sample !== undefined) {
      chosen.value = { ...address, index: address.index.with(0, next) };
    }
  });
}

/** The number under the pointer, wherever on the page that is. @type {Signal<Address | null>} */
export const hover = signal(null);

/** A number that the pictures point out without explaining it: that of the chosen box. @type {Signal<Address | null>} */
export const located = signal(null);
/** A picture is repainted for another network before the worksheet has let go of its box. */
const stillLocated = computed(() => (located.value && hasAddress(network.value, located.value) ? located.value : null));
/** The number that is lit. */
export const indicated = computed(() => hover.value ?? stillLocated.value);
/** The number that is kept in view. */
export const regarded = computed(() => selection.value ?? stillLocated.value);

/** Numbers that the diagram lights while it dims the rest, such as the weights along a path. @type {Signal<Address[]>} */
export const highlight = signal([]);

/** @type {Signal<{t: number, s?: number} | null>} */
export const chosenLoss = signal(null);
/** One loss to follow back through time, at step t, and perhaps the step s at which its path ends. */
export const followedLoss = computed(() => {
  const { value } = chosenLoss;
  const possible = value && network.value.targets && isRecurrent(network.value) && value.t < stepsOf(network.value);
  return possible ? value : null;
});

/** @type {Signal<{layer: number, t: number} | null>} */
export const chosenCell = signal(null);
/** The step of a gated or typed layer whose inside is shown. */
export const openCell = computed(() => {
  const { value } = chosenCell;
  if (value && value.layer === network.value.layers?.length)
    return lossText(network.value) === undefined ? null : value;
  const possible =
    value && network.value.layers?.[value.layer] && (isStepped(network.value) || hasEquations(network.value));
  return possible && value.t < stepsOf(network.value) ? value : null;
});

/**
 * While set, the computed numbers for which it is true show as "?" everywhere.
 * @type {Signal<((address: Address) => boolean) | null>}
 */
export const concealed = signal(null);

/** Runs `reset` whenever another network is opened. @param {() => void} reset */
export function onOpening(reset) {
  let seen = openings.peek();
  return effect(() => {
    if (openings.value === seen) return;
    seen = openings.value;
    untracked(() => batch(reset));
  });
}

onOpening(() => {
  chosen.value = hover.value = chosenLoss.value = chosenCell.value = null;
  highlight.value = [];
  chosenSample.value = 0;
  reversed.value = folded.value = false;
});
