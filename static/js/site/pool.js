// Shares calls out among workers. One is always free of long calls, so that no edit waits behind training or a check.

import { signal } from "@preact/signals";
import { replyOf } from "../model/packed.js";

/** @import { Reply } from "../model/packed.js" */

/**
 * @typedef {object} Job
 * @property {string} path
 * @property {string | Blob | undefined} body
 * @property {boolean} long
 * @property {number} deaths Of workers that were at it.
 * @property {(reply: Reply) => void} resolve
 * @property {(why: unknown) => void} reject
 */

/** @typedef {{worker: Worker, ready: boolean, job?: Job}} Hand */

/** The status with which a worker turns down a call that is not quick. */
const TOO_LONG = 0;
/** Merely reading a longer body takes more than a frame. */
const QUICK_BODY = 300_000;
/** Long calls at once. A trace may be one more, since the diagram waits for it. */
const MOST_LONG = 2;
/** Each worker holds a Python of its own, so those beyond the kept ones end when they have been idle this long. */
const IDLE_MS = 60_000;
/** After a worker has failed to start, the next is not tried at once. */
const PAUSE_MS = 3000;

const CRASHED = { status: 422, text: JSON.stringify({ detail: [{ loc: [], message: { key: "error.server_full" } }] }) };

/** @param {Job} job */
const isTrace = ({ path }) => path.startsWith("api/trace?");

export class Pool {
  /** How far the worker that calls are waiting for has loaded. */
  progress = signal(/** @type {number | null} */ (null));
  /** Whether any worker has started. */
  live = signal(false);
  /** @type {Hand[]} */
  hands = [];
  /** @type {Job[]} */
  queue = [];
  kept = 0;
  paused = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  trimming;

  /** @param {string} script The worker's address. @param {string} engine That of the list from which it starts. */
  constructor(script, engine) {
    this.script = script;
    this.engine = engine;
  }

  /** Has so many workers at hand from now on. @param {number} count */
  keep(count) {
    this.kept = Math.max(this.kept, count);
    this.assign();
  }

  /**
   * Rejects if Python cannot be started. Python cannot be interrupted, so aborting a call ends its worker.
   * @param {string} path
   * @param {string | Blob | undefined} body
   * @param {AbortSignal} aborted
   * @returns {Promise<Reply>}
   */
  call(path, body, aborted) {
    return new Promise((resolve, reject) => {
      const long = (body instanceof Blob ? body.size : (body?.length ?? 0)) > QUICK_BODY;
      const job = { path, body, long, deaths: 0, resolve, reject };
      aborted.addEventListener("abort", () => {
        this.queue = this.queue.filter((other) => other !== job);
        const hand = this.hands.find((other) => other.job === job);
        if (hand) this.end(hand);
        reject(aborted.reason);
        this.assign();
      });
      this.queue.push(job);
      this.keep(1);
    });
  }

  /** Hands out what can be handed out, and starts a worker if one is lacking. */
  assign() {
    let lacking = this.hands.length < this.kept;
    for (const job of [...this.queue.filter(isTrace), ...this.queue.filter((other) => !isTrace(other))]) {
      const free = this.hands.filter((hand) => hand.ready && !hand.job?.long);
      const rivals = this.hands.filter((hand) => hand.job?.long && isTrace(hand.job) === isTrace(job));
      if (job.long && rivals.length >= (isTrace(job) ? 1 : MOST_LONG)) continue;
      // Quick calls stay with one worker, which has their networks compiled.
      const hand = job.long ? free.slice(1).find((other) => !other.job) : free.find((other) => !other.job);
      lacking ||= free.length < (job.long ? 2 : 1);
      if (!hand) continue;
      hand.job = job;
      this.queue.splice(this.queue.indexOf(job), 1);
      hand.worker.postMessage({ path: job.path, body: job.body, quick: !job.long });
    }
    if (lacking && !this.paused && this.hands.every((hand) => hand.ready)) this.begin();
    this.live.value = this.hands.some((hand) => hand.ready);
    const starting = this.hands.some((hand) => !hand.ready);
    const awaited = starting && (!this.live.peek() || this.queue.some((job) => job.long));
    this.progress.value = awaited ? (this.progress.peek() ?? 0) : null;
    clearTimeout(this.trimming);
    this.trimming = setTimeout(() => this.trim(), IDLE_MS);
  }

  trim() {
    for (const hand of this.hands.filter((other) => other.ready && !other.job).slice(2)) this.end(hand);
  }

  begin() {
    /** @type {Hand} */
    const hand = { worker: new Worker(this.script, { type: "module" }), ready: false };
    this.hands.push(hand);
    hand.worker.addEventListener("error", () => this.bury(hand));
    hand.worker.addEventListener("message", ({ data }) => this.hands.includes(hand) && this.hear(hand, data));
    hand.worker.postMessage({ engine: this.engine });
  }

  /**
   * @param {Hand} hand
   * @param {{lock?: string, progress?: number, ready?: true, died?: true, reply?: {status: number, bytes: ArrayBuffer}}} news
   */
  hear(hand, { lock, progress, ready, died, reply }) {
    // Nothing tells a page that a worker has been stopped, except that its lock comes free.
    if (lock) navigator.locks.request(lock, () => this.bury(hand));
    if (progress && this.progress.peek() !== null) this.progress.value = progress;
    if (died) this.bury(hand);
    if (ready) hand.ready = true;
    if (reply && hand.job) {
      const { job } = hand;
      hand.job = undefined;
      if (reply.status === TOO_LONG) this.queue.push(Object.assign(job, { long: true }));
      else job.resolve(replyOf(reply.status, reply.bytes));
    }
    if (ready || reply) this.assign();
  }

  /** @param {Hand} hand */
  end(hand) {
    this.hands = this.hands.filter((other) => other !== hand);
    hand.worker.terminate();
  }

  /** A dead worker's call goes to another, unless it seems to be the cause. @param {Hand} hand */
  bury(hand) {
    if (!this.hands.includes(hand)) return;
    this.end(hand);
    if (hand.job && ++hand.job.deaths < 2) this.queue.unshift(hand.job);
    else hand.job?.resolve(CRASHED);
    if (!hand.ready) this.makeDo();
    this.assign();
  }

  /** A worker could not start, for lack of a connection or of memory. */
  makeDo() {
    this.paused = true;
    this.kept = this.hands.length;
    setTimeout(() => {
      this.paused = false;
      this.assign();
    }, PAUSE_MS);
    for (const job of this.queue.filter((other) => other.long || !this.hands.length)) {
      this.queue.splice(this.queue.indexOf(job), 1);
      job.reject(new Error("Python could not be started."));
    }
  }
}
