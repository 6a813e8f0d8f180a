// Calls to the server, with one policy for its troubles.

import { computed, signal } from "@preact/signals";
import { send } from "transport";
import { inNotation } from "../model/notation.js";
import { packBody, unpackAnswer } from "../model/packed.js";
import { loading, losesCalls } from "./engine.js";
import { notice, notify } from "./notices.js";
import { work } from "./work.js";

/** @import { Reading } from "../model/packed.js" */
/** @import { Message } from "../model/types.js" */

/** False from a call that could not reach the server until the server answers again. */
export const online = signal(true);

/** The way to cancel each overdue call. */
const overdueCalls = signal(/** @type {(() => void)[]} */ ([]));
/** Whether a call has gone unanswered for some seconds. */
export const slow = computed(() => overdueCalls.value.length > 0);

/** Each such call throws a `Refusal`, so an edit that takes too long to trace is taken back. */
export function cancelOverdue() {
  for (const cancel of overdueCalls.peek()) cancel();
}

/** How many queries and openings are waiting for an answer. */
export const waiting = signal(0);

/** @param {import("@preact/signals").Signal<number>} counter @param {number} by */
export function count(counter, by) {
  counter.value = counter.peek() + by;
}

export class Refusal extends Error {
  /**
   * @param {Message} said
   * @param {(string | number)[]} loc The path to what is wrong in the request.
   * @param {number} retries How often the same request is worth sending again: never, unless the trouble is the server's.
   */
  constructor(said, loc = [], retries = 0) {
    super(said.key);
    this.said = said;
    this.loc = loc;
    this.retries = retries;
    this.passing = retries > 0;
  }
}

export const UNREACHABLE = new Refusal({ key: "server.unreachable" }, [], Infinity);
/** What a query has in place of an answer while the server is away. */
export const WAITING = new Refusal({ key: "server.waiting" }, [], Infinity);

const CANCELLED = new Refusal({ key: "server.cancelled" });

const SECOND = 1000;
const OVERDUE_SECONDS = 3;
/** A call is sent again after this long, then after twice as long, and so on. */
const LOST_SECONDS = 10;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The wait before trying again. @param {number} failures */
export const pauseAfter = (failures) => Math.min(SECOND * 2 ** (failures - 1), 15 * SECOND);

async function waitForServer() {
  if (!online.peek()) return;
  online.value = false;
  while (!online.peek()) {
    await sleep(SECOND);
    const reply = await send("health", undefined, AbortSignal.timeout(OVERDUE_SECONDS * SECOND)).catch(() => null);
    online.value = reply?.status === 200;
  }
  if (notice.peek()?.said === UNREACHABLE.said) notice.value = null;
}

/**
 * Sends a call until it is answered. Null if the server cannot be reached; throws if it is overdue and not `needed`.
 * @param {string} path
 * @param {string | Blob | undefined} body
 * @param {() => boolean} needed
 */
async function deliver(path, body, needed) {
  let [seconds, lostAt, attempt] = [0, LOST_SECONDS, new AbortController()];
  const cancel = () => attempt.abort(CANCELLED);
  const clock = setInterval(() => {
    // The bar already shows that wait, however long the connection makes it.
    if (loading.peek() !== null && seconds < OVERDUE_SECONDS) return;
    if (++seconds === OVERDUE_SECONDS) overdueCalls.value = [...overdueCalls.peek(), cancel];
    if ((seconds >= lostAt && losesCalls.peek()) || (seconds >= OVERDUE_SECONDS && !needed())) attempt.abort();
  }, SECOND);
  try {
    for (; needed(); [lostAt, attempt] = [2 * seconds + LOST_SECONDS, new AbortController()]) {
      const reply = await send(path, body, attempt.signal).catch(() => null);
      if (reply || !attempt.signal.aborted) return reply;
      if (attempt.signal.reason === CANCELLED) throw CANCELLED;
    }
    throw WAITING;
  } finally {
    clearInterval(clock);
    if (seconds >= OVERDUE_SECONDS) overdueCalls.value = overdueCalls.peek().filter((other) => other !== cancel);
  }
}

/** Why a reply is no answer. @param {{status: number, text: string} | null} reply */
function refusalOf(reply) {
  const { status = 503, text = "" } = reply ?? {};
  const problem = text.startsWith('{"detail":[') ? JSON.parse(text).detail[0] : undefined;
  // A proxy answers 502 to 504 for a server that is down.
  if (problem ? problem.message.key === "error.stopping" : status >= 502 && status <= 504) return UNREACHABLE;
  const passing = status >= 500 || status === 408 || status === 429;
  // A failure that the server can name, such as a lack of memory, may be this very request's doing.
  if (problem) return new Refusal(problem.message, problem.loc, passing ? 2 : 0);
  return new Refusal({ key: "server.failed", args: { status } }, [], passing ? Infinity : 0);
}

/**
 * Throws a `Refusal`. The server keeps no state, so any call may safely be sent twice.
 * @param {string} path Relative, such as "api/trace".
 * @param {any} [body] JSON as a value or a string, or a file's bytes as a Blob. Without it, the call is a GET.
 * @param {() => boolean} needed Whether the answer is still of use.
 */
async function fetchReply(path, body, needed = () => true) {
  const content = body === undefined || typeof body === "string" || body instanceof Blob ? body : packBody(body);
  const address = content === undefined && !path.includes("?") ? path : inNotation(path);
  for (let tries = 1; ; tries++) {
    const reply = await deliver(address, content, needed);
    if (reply?.status === 200) return reply;
    const refusal = refusalOf(reply);
    if (refusal === UNREACHABLE) waitForServer();
    if (refusal === UNREACHABLE || refusal.retries < Infinity || tries === 2) throw refusal;
    await sleep(SECOND / 4);
  }
}

/** The text of an answer. @param {string} path @param {any} [body] @param {() => boolean} [needed] */
export const fetchText = async (path, body, needed) => (await fetchReply(path, body, needed)).text;

/** @type {{path: string, body: object, data: any} | undefined} */
let early;

/** Makes a call ahead, so that the same one is answered without a wait. @param {string} path @param {object} body */
export async function callEarly(path, body) {
  early = { path: inNotation(path), body, data: await call(path, body) };
}

/**
 * An answer made of numbers, with ∞ and NaN restored. For one that holds users' text, parse `fetchText` instead.
 * @param {string} path
 * @param {any} [body]
 * @param {() => boolean} [needed]
 * @param {Reading} [reading]
 */
export async function call(path, body, needed, reading) {
  if (early?.path === inNotation(path) && early.body === body) return early.data;
  return unpackAnswer(await fetchReply(path + (reading?.skip() ?? ""), body, needed), reading);
}

let openingsAsked = 0;

/**
 * Fetches something that the reader wants opened, however long the server's trouble lasts. Gives undefined if they
 * cancel, or turn to something else meanwhile.
 * @template T
 * @param {() => Promise<T>} load
 */
export async function fetchToOpen(load) {
  const [mine, from] = [++openingsAsked, work.peek()];
  const wanted = () => mine === openingsAsked && from === work.peek();
  const action = { label: { key: "server.cancel" }, run: () => openingsAsked++ };
  count(waiting, 1);
  try {
    for (let failures = 1; wanted(); failures++) {
      try {
        const found = await load();
        return wanted() ? found : undefined;
      } catch (error) {
        if (!(error instanceof Refusal && failures <= error.retries)) throw error;
        if (failures === 1) notify({ said: { key: "server.will_open" }, action });
        const until = performance.now() + (online.peek() ? pauseAfter(failures) : 0);
        do await sleep(SECOND / 10);
        while (wanted() && (!online.peek() || performance.now() < until));
      }
    }
    return undefined;
  } finally {
    count(waiting, -1);
    if (notice.peek()?.action === action) notice.value = null;
  }
}
