// The order in which playback goes through a network, and the moment at which each number appears.

import { kindOf, rowOf } from "./addressed.js";
import { cellOf, looksAhead, unitsOf } from "./layer.js";
import { isRecurrent, stepsOf } from "./network.js";
import { isTyped, layersOf } from "./structure.js";

/** @import { Address, Network } from "./types.js" */

/**
 * One step of playback. It covers every layer, time step or unit that it does not name.
 * @typedef {object} Beat
 * @property {"forward" | "loss" | "backward" | "weights" | "update"} phase
 * @property {number} [layer]
 * @property {number} [t]
 * @property {number} [unit]
 * @property {string} [node] In a graph or an opened layer: the gate that it is at.
 * @property {number} [place] Where that gate's window is, as an entry of its result's matrix.
 * @property {number} [span] How many places it slides through from there.
 * @property {boolean} [adds] Whether it adds up the branches that come back to `node`.
 */

/** How far into a beat the pulses have arrived and been summed, and how far the sum has been activated or scaled. */
export const ARRIVED = 0.65;
export const SETTLED = 0.9;

/** Past these counts a beat covers more, so that stepping through stays bearable. */
const MOST_UNITS = 12;
const MOST_STEPS_BY_LAYER = 12;
const MOST_WEIGHT_BEATS = 4;

/** @param {number} length */
const upTo = (length) => Array.from({ length }, (_, at) => at);

export class Timeline {
  /**
   * @param {Network} network
   * @param {"layer" | "unit"} grain
   * @param {number | undefined} lossStep Play back only the loss at this step.
   */
  constructor(network, grain, lossStep) {
    this.network = network;
    const steps = stepsOf(network);
    const recurrent = isRecurrent(network);
    /** A layer that looks ahead must wait for all of its steps. */
    this.byStep = recurrent && !layersOf(network).some(looksAhead);
    /** @type {Omit<Beat, "phase">[]} */
    const parts = layersOf(network).flatMap((layer, at) =>
      grain === "unit" && !isTyped(layer) && unitsOf(layer) <= MOST_UNITS && layer.activation !== "softmax"
        ? upTo(unitsOf(layer)).map((unit) => ({ layer: at, unit }))
        : [{ layer: at }],
    );
    const within = steps > MOST_STEPS_BY_LAYER ? [{}] : parts;
    const order = this.byStep ? upTo(steps).flatMap((t) => within.map((part) => ({ ...part, t }))) : parts;
    /** @type {Beat[]} */
    this.beats = order.map((part) => ({ phase: "forward", ...part }));
    if (network.targets) {
      const back = /** @type {Omit<Beat, "phase">[]} */ (order)
        .filter(({ t = 0 }) => lossStep === undefined || keeps(network, lossStep, t))
        .sort((a, b) => (b.t ?? 0) - (a.t ?? 0) || (b.layer ?? 0) - (a.layer ?? 0));
      const byLayer = !recurrent && network.layers.length <= MOST_WEIGHT_BEATS;
      const weights = byLayer ? network.layers.map((_, layer) => ({ layer })).reverse() : [{}];
      this.beats.push(
        { phase: "loss" },
        ...back.map((part) => /** @type {Beat} */ ({ phase: "backward", ...part })),
        ...weights.map((part) => /** @type {Beat} */ ({ phase: "weights", ...part })),
        { phase: "update" },
      );
    }
    this.length = this.beats.length;
    /** The playhead at which every value and gradient has appeared, and no weight has moved. */
    this.complete = network.targets ? this.length - 1 : this.length;
    this.positions = new Map(this.beats.map(({ phase, layer, t, unit }, at) => [[phase, layer, t, unit].join(), at]));
  }

  /**
   * The position of the beat that covers a part of the network.
   * @param {Beat} beat
   */
  find({ phase, layer, t, unit }) {
    const at = (/** @type {(number | undefined)[]} */ ...rest) => this.positions.get([phase, ...rest].join());
    return at(layer, t, unit) ?? at(layer, t, undefined) ?? at(layer, t, 0) ?? at(undefined, t, undefined);
  }

  /**
   * The playhead from which a number is known; 0 for one that is given.
   * @param {Address} address
   */
  appearsAt(address) {
    const { network } = this;
    const { layer, name, grad } = address;
    const kind = kindOf(network, address);
    if (address.updated) return this.complete + ARRIVED;
    if (address.term)
      return (
        this.find({ phase: "backward", layer: this.network.layers.length - 1, t: address.term[1] }) ?? this.complete
      );
    if (kind === "loss") return (this.find({ phase: "loss" }) ?? 0) + ARRIVED;
    if (layer === "loss") return (this.find({ phase: "loss" }) ?? 0) + (grad ? SETTLED : ARRIVED);
    if (kind !== "quantity") {
      return grad ? (this.find({ phase: "weights", layer: layer ?? 0 }) ?? this.complete - 1) + ARRIVED : 0;
    }
    const part = { layer, t: this.byStep ? rowOf(network, address).step : undefined, unit: address.index.at(-1) };
    const at = this.find({ phase: grad ? "backward" : "forward", ...part }) ?? this.complete - 1;
    const isOutput = name === cellOf(network.layers[layer ?? 0]).output;
    return at + (isOutput === !grad ? SETTLED : ARRIVED);
  }
}

/**
 * Whether the loss at step t reaches back to step s, for drawing the cuts and leaving out idle beats.
 * @param {Network} network
 * @param {number} t
 * @param {number} s
 */
export function keeps({ truncation }, t, s) {
  if (s > t || !truncation) return s <= t;
  const k = truncation.steps;
  return truncation.mode === "chunks" ? Math.floor(t / k) === Math.floor(s / k) : t - s < k;
}
