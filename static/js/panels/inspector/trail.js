// Which number the inspector shows, the way back along the links that led to it, and the tool that is open.

import { batch, computed, effect, signal } from "@preact/signals";
import { sameAddress } from "../../model/address.js";
import { hasAddress } from "../../model/addressed.js";
import { choiceInLink } from "../../state/address-bar.js";
import { network } from "../../state/document.js";
import { beatAddress, beatIndex, spokenBeat } from "../../state/playback.js";
import { entry } from "../../state/through-time.js";
import { chosen, followedLoss, hover, onOpening, select, selection } from "../../state/view.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address } from "../../model/types.js" */

const LONGEST_TRAIL = 200;

/** @type {Signal<"none" | "nudge" | "paths">} */
export const tool = signal("none");
choiceInLink("tool", tool, ["none", "nudge", "paths"]);
onOpening(() => {
  tool.value = "none";
});

const walked = signal(/** @type {Address[]} */ ([]));
/** The selection that the inspector itself made last. Any other starts a new walk. @type {Address | null} */
let arrivedAt = null;
const chosenDuring = signal(-1);

effect(() => {
  if (chosen.value !== arrivedAt) walked.value = [];
  chosenDuring.value = beatIndex.peek();
});

// A selection holds the inspector for the beat in which it was made, and not again when playback comes round.
effect(() => {
  if (beatIndex.value !== chosenDuring.peek()) chosenDuring.value = -1;
});

/** Whether the inspector follows playback: nothing has been selected since the current beat began. */
export const following = computed(
  () => !!beatAddress.value && (!selection.value || chosenDuring.value !== beatIndex.value),
);

/** While one loss is played back the diagram shows its gradients alone, so the inspector shows its term, not the total. */
const played = computed(() => {
  const { phase, t: s } = spokenBeat.value ?? {};
  const t = followedLoss.value?.t;
  return phase === "backward" && t !== undefined && s !== undefined
    ? { ...entry.value, grad: true, term: [t, s] }
    : beatAddress.value;
});

/** @type {import("@preact/signals").ReadonlySignal<Address | null>} */
export const shown = computed(() => (following.value ? played.value : selection.value));

export const trail = computed(() => walked.value.filter((address) => hasAddress(network.value, address)));

/** @param {Address} address @param {Address[]} behind */
function go(address, behind) {
  arrivedAt = { ...address };
  batch(() => {
    walked.value = behind.slice(-LONGEST_TRAIL);
    hover.value = null;
    select(arrivedAt);
  });
}

/** Goes to a number's own explanation. @param {Address} address */
export function follow(address) {
  const from = shown.peek();
  go(address, from && !sameAddress(from, address) ? [...trail.peek(), from] : trail.peek());
}

export function back() {
  const last = trail.peek().at(-1);
  if (last) go(last, trail.peek().slice(0, -1));
}
