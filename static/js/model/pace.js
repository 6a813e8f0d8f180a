// How many updates to ask for in each call of a run.

/** Milliseconds from the start of one call to the start of the next, at least. */
const INTERVAL = { slow: 125, gradual: 33, full: 0 };
export const PACES = /** @type {const} */ (["gradual", "slow", "full"]);

/** A gradual run makes this many updates a second, plus this share of those so far, so that its start can be watched. */
const FIRST_RATE = 25;
const GROWTH = 1;
const SINGLE_UPDATES = 100;
const SHORTEST_MS = 80;
const LONGEST_MS = 600;
/** Training gets this many times as long as the rest of a call takes. */
const TRAINING_TO_OVERHEAD = 4;

/** Sizes calls by how long they take, so that a run goes as fast as the server can and still reports often. */
export class Pacer {
  affordable = 1;
  /** The shortest call so far stands for what a call costs besides its updates. */
  overhead = Infinity;
  lastMs = 0;

  /** @param {(typeof PACES)[number]} pace @param {number} step @param {boolean} drawn Whether each update is drawn, as part of a path. */
  updates(pace, step, drawn) {
    if (drawn && pace === "gradual" && step < SINGLE_UPDATES) return 1;
    const seconds = Math.max(INTERVAL[pace], this.lastMs) / 1000;
    const wanted = { slow: 1, gradual: (FIRST_RATE + GROWTH * step) * seconds, full: Infinity }[pace];
    return Math.max(1, Math.round(Math.min(wanted, this.affordable)));
  }

  /**
   * Takes note of a call, and says how long to wait before the next.
   * @param {(typeof PACES)[number]} pace
   * @param {number} updates
   * @param {number} ms
   */
  timed(pace, updates, ms) {
    this.lastMs = ms;
    this.overhead = Math.min(this.overhead, ms);
    const budget = Math.min(LONGEST_MS, Math.max(SHORTEST_MS, TRAINING_TO_OVERHEAD * this.overhead));
    const factor = budget / Math.max(1, ms - this.overhead);
    this.affordable = Math.max(1, updates * Math.max(0.5, Math.min(updates < 64 ? 4 : 2, factor)));
    return Math.max(0, INTERVAL[pace] - ms);
  }
}
