// The order in which playback goes through a graph, gate by gate, and the moment at which each number appears.

import { ARRIVED } from "./timeline.js";

/** @import { Beat } from "./timeline.js" */
/** @import { Address } from "./types.js" */

/** The line that an operation such as "f.2" or "f/1" is part of. @param {string} name */
export const lineOf = (name) => name.replace(/[./].*/, "");

/** A window with more places than this slides along a row in each beat, or along several. */
const MOST_PLACES = 64;

/** How many places one beat covers. @param {number[]} grid */
function spanOf([rows, columns]) {
  if (rows * columns <= MOST_PLACES) return 1;
  return rows > 1 && columns > 1 ? columns * Math.ceil(rows / MOST_PLACES) : Math.ceil((rows * columns) / MOST_PLACES);
}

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
    this.places = new Map(Object.entries(places));
    /** A gate is done with the last of its beats. @param {Beat["phase"]} phase @param {string} node @returns {Beat[]} */
    const through = (phase, node) => {
      const grid = this.places.get(node);
      if (!grid) return [{ phase, node }];
      const [count, most] = [grid[0] * grid[1], spanOf(grid)];
      const starts = Array.from({ length: Math.ceil(count / most) }, (_, at) => at * most);
      return starts.map((place) => ({ phase, node, place, span: Math.min(most, count - place) }));
    };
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

  /** How many beats a window has yet to go once it has made an entry. @param {string} name @param {number[]} index */
  beatsAfter(name, index) {
    const grid = this.places.get(name);
    if (!grid) return 0;
    const [[rows, columns], [row = 0, column = 0], span] = [grid, index.slice(-2), spanOf(grid)];
    return Math.ceil((rows * columns) / span) - 1 - Math.floor((row * columns + column) / span);
  }

  /** The playhead from which a number is known; 0 for one that is given. @param {Address} address */
  appearsAt({ layer, name, index, grad, updated }) {
    if (updated) return this.complete + ARRIVED;
    if (layer === undefined) return this.seeded + ARRIVED;
    const made = this.find({ phase: "forward", node: name });
    if (!grad) return made === undefined ? 0 : made - this.beatsAfter(name, index) + ARRIVED;
    const folded = made !== undefined && this.beats[made].node !== name;
    return folded ? this.passesAt(name) : (this.graded.get(name) ?? this.seeded) + ARRIVED;
  }
}
