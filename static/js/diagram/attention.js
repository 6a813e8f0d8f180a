// Which wires are lit, and in which colour, for the selection, the pointer and the playhead.

import { computed, effect, signal } from "@preact/signals";
import { kindOf, rowOf } from "../model/addressed.js";
import { isStepped } from "../model/network.js";
import { keeps } from "../model/timeline.js";
import { network as live } from "../state/document.js";
import { beatIndex } from "../state/playback.js";
import { edgeLabels } from "../state/view.js";
import { covers } from "./scene.js";

/** @import { Beat } from "../model/timeline.js" */
/** @import { Address, Network } from "../model/types.js" */
/** @import { Matrices, Wire } from "./scene.js" */

/** Whether a weight's label can show one sample's share of its gradient: there are several, and no steps to add up. */
export const hasShares = computed(() => live.value.inputs?.length > 1 && !isStepped(live.value));
export const labelsAtRest = computed(() =>
  edgeLabels.value === "shares" && !hasShares.value ? "gradients" : edgeLabels.value,
);

/**
 * What the parameters' labels have been asked to show during this beat. Otherwise playback turns them as it goes.
 * @type {import("@preact/signals").Signal<typeof edgeLabels.value | null>}
 */
export const labelsAsked = signal(null);
effect(() => {
  beatIndex.value;
  labelsAsked.value = null;
});

/** The matrices whose name is under the pointer. @type {import("@preact/signals").Signal<Matrices | null>} */
export const pointedAt = signal(null);

/** @param {Matrices | null | undefined} matrices @param {Pick<Address, "layer" | "name">} address */
export const isAmong = (matrices, { layer, name }) =>
  !!matrices && matrices.layer === layer && matrices.names.includes(name);

/** A test for the copies of whole matrices. @param {Matrices} matrices @returns {(wire: Wire) => boolean} */
export const copiesOf =
  (matrices) =>
  ({ weight, carries = [], to }) =>
    (weight ? [weight.name] : carries).some((name) => isAmong(matrices, { layer: to.layer, name }));

/**
 * A test for the wires that a number is made of: those that lead in for a value, those that lead on for a gradient,
 * and every copy of a weight.
 * @param {Network} network
 * @param {Address} address
 * @returns {(wire: Wire) => boolean}
 */
export function wiresOf(network, address) {
  const { name, index, grad } = address;
  const kind = kindOf(network, address);
  if (kind === "parameter") {
    return ({ weight, carries, to }) =>
      to.layer === address.layer &&
      (weight
        ? weight.name === name && weight.index[0] === index[0] && weight.index[1] === index[1]
        : !!carries?.includes(name));
  }
  const part = partOf(network, address);
  const way = grad && name !== "inputs" ? "backward" : "forward";
  return (wire) =>
    (wire.way ?? way) === way && covers(part, grad || name === "inputs" || kind === "state" ? wire.from : wire.to);
}

/** The part of the network that a number lies in, if it is no parameter. @param {Network} network @param {Address} address */
function partOf(network, address) {
  const kind = kindOf(network, address);
  const layer = network.layers[address.layer] ? address.layer : address.name === "inputs" ? -1 : network.layers.length;
  const t = kind === "state" ? -1 : rowOf(network, address).step;
  return /** @type {Beat} */ ({
    layer,
    t,
    unit: layer === network.layers.length ? undefined : address.index.at(-1),
  });
}

/**
 * A test for the wires that join two of the numbers, as those along a path do.
 * @param {Network} network
 * @param {Address[]} addresses
 * @returns {(wire: Wire) => boolean}
 */
export function wiresAmong(network, addresses) {
  const parts = addresses
    .filter((address) => kindOf(network, address) !== "parameter")
    .map((address) => partOf(network, address));
  return ({ from, to, way = "forward" }) =>
    way === "forward" && parts.some((part) => covers(part, from)) && parts.some((part) => covers(part, to));
}

/**
 * Whether a beat sends a pulse along a wire, and which way.
 * @param {Network} network
 * @param {Beat} beat
 * @param {Wire} wire
 * @returns {"forward" | "backward" | "both" | undefined}
 */
export function pulseOn(network, beat, wire) {
  if (wire.way && wire.way !== (beat.phase === "backward" ? "backward" : "forward")) return undefined;
  const toLoss = wire.to.layer === network.layers.length;
  if (beat.phase === "loss") return toLoss ? "forward" : undefined;
  if (beat.phase === "forward") return !toLoss && covers(beat, wire.to) ? "forward" : undefined;
  if (beat.phase === "backward")
    return wire.from.layer >= 0 && (wire.backward || !wire.forward) && covers(beat, wire.from) ? "backward" : undefined;
  return beat.phase === "weights" && !toLoss && (beat.layer ?? wire.to.layer) === wire.to.layer ? "both" : undefined;
}

/**
 * A test for the wires along which the loss at step t reaches step s, or as far back as the truncation lets it.
 * @param {Network} network
 * @param {{t: number, s?: number}} followed
 * @returns {(wire: Wire) => boolean}
 */
export function pathOf(network, { t, s }) {
  return ({ from, to, way }) => {
    if (way !== (from.layer < 0 ? "forward" : "backward")) return false;
    const step = from.t ?? 0;
    if (step < (s ?? 0) || (to.t ?? 0) > t || (s === undefined && !keeps(network, t, step))) return false;
    return step !== to.t || (from.layer < 0 ? step === s : step === t);
  };
}
