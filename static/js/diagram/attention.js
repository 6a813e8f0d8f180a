// Which wires are lit, and in which colour, for the selection, the pointer and the playhead.

import { kindOf, rowOf } from "../model/network.js";
import { keeps } from "../model/timeline.js";
import { covers } from "./scene.js";

/** @import { Beat } from "../model/timeline.js" */
/** @import { Address, Network } from "../model/types.js" */
/** @import { Wire } from "./scene.js" */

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
  return (wire) => covers(part, grad || name === "inputs" || kind === "state" ? wire.from : wire.to);
}

/** The part of the network that a number lies in, if it is no parameter. @param {Network} network @param {Address} address */
function partOf(network, address) {
  const kind = kindOf(network, address);
  const layer = address.layer ?? (address.name === "inputs" ? -1 : network.layers.length);
  const t = kind === "state" ? -1 : rowOf(network, address).step;
  return /** @type {Beat} */ ({
    layer,
    t,
    unit: kind === "loss" || address.name === "targets" ? undefined : address.index.at(-1),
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
  return ({ from, to }) => parts.some((part) => covers(part, from)) && parts.some((part) => covers(part, to));
}

/**
 * Whether a beat sends a pulse along a wire, and which way.
 * @param {Network} network
 * @param {Beat} beat
 * @param {Wire} wire
 * @returns {"forward" | "backward" | "both" | undefined}
 */
export function pulseOn(network, beat, wire) {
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
  return ({ from, to }) => {
    const step = from.t ?? 0;
    if (step < (s ?? 0) || (to.t ?? 0) > t || (s === undefined && !keeps(network, t, step))) return false;
    return step !== to.t || (from.layer < 0 ? step === s : step === t);
  };
}
