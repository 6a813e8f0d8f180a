// The order in which playback goes through a graph, gate by gate, and the moment at which each number appears.

import { ARRIVED } from "./timeline.js";

/** @import { Beat } from "./timeline.js" */
/** @import { Address } from "./types.js" */

/** The line that an operation such as "f.2" or "f/1" is part of. @param {string} name */
export const lineOf = (name) => name.replace(/[./].*/, "");

/** A window with more places than this slides through them all in one beat. */
const MOST_PLACES = 64;

export class GraphTimeline {
  /** @type {Beat[]} */
  beats = [];
  /** The position of the beat that completes each gradient. @type {Map<string, number>} */
  graded = new Map();

  /**
   * @param {string[][]} gates Each gate's name, and then the names that it reads.
   * @param {boolean} backward
   * @param {Record<string, number[]>} places The rows and columns of each gate that slides a window.
   */
  constructor(gates, backward, places = {}) {
    const { beats, graded } = this;
    this.places = new Map(Object.entries(places).filter(([, [rows, columns]]) => rows * columns <= MOST_PLACES));
    /** A gate is done with the last of its beats. @param {Beat["phase"]} phase @param {string} node @returns {Beat[]} */
    const through = (phase, node) =>
      this.places.has(node)
        ? Array.from({ length: places[node][0] * places[node][1] }, (_, place) => ({ phase, node, place }))
        : [{ phase, node }];
    for (const [node] of gates) beats.push(...through("forward", node));
    this.seeded = beats.length;
    /** @type {Map<string, number>} */
    const branches = new Map();
    for (const name of gates.flatMap((gate) => gate.slice(1))) branches.set(name, (branches.get(name) ?? 0) + 1);
    if (backward) beats.push({ phase: "loss" });
    const awaited = new Map(branches);
    for (const [node, ...sources] of backward ? gates.toReversed() : []) {
      if (!sources.length) continue;
      const passed = beats.push(...through("backward", node)) - 1;
      for (const source of sources) {
        awaited.set(source, (awaited.get(source) ?? 0) - 1);
        if (awaited.get(source)) continue;
        const adds = branches.get(source) !== 1;
        graded.set(source, adds ? beats.push({ phase: "backward", node: source, adds }) - 1 : passed);
      }
    }
    if (backward) beats.push({ phase: "update" });
    this.length = beats.length;
    this.complete = backward ? this.length - 1 : this.length;
    this.positions = new Map(beats.map(({ phase, node, adds }, at) => [[phase, node, adds].join(), at]));
  }

  /** The position of a beat, or of the one that took its place when its line was folded. @param {Beat} beat @returns {number | undefined} */
  find({ phase, node, adds }) {
    const at = (/** @type {string | undefined} */ name) => this.positions.get([phase, name, adds].join());
    return at(node) ?? at(node && lineOf(node));
  }

  /** The playhead from which the gradients that a gate sends back are known. @param {string} node */
  passesAt = (node) => (this.find({ phase: "backward", node }) ?? this.seeded) + ARRIVED;

  /** How many places a window has yet to visit once it has made an entry. @param {string} name @param {number[]} index */
  placesAfter(name, index) {
    const [rows, columns] = this.places.get(name) ?? [];
    const [row = 0, column = 0] = index.slice(-2);
    return rows ? rows * columns - 1 - (row * columns + column) : 0;
  }

  /** The playhead from which a number is known; 0 for one that is given. @param {Address} address */
  appearsAt({ layer, name, index, grad, updated }) {
    if (updated) return this.complete + ARRIVED;
    if (layer === undefined) return this.seeded + ARRIVED;
    const made = this.find({ phase: "forward", node: name });
    if (!grad) return made === undefined ? 0 : made - this.placesAfter(name, index) + ARRIVED;
    const folded = made !== undefined && this.beats[made].node !== name;
    return folded ? this.passesAt(name) : (this.graded.get(name) ?? this.seeded) + ARRIVED;
  }
}
