// Queries that follow the page's state: each keeps a signal holding its newest answer.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { stringify } from "../model/json.js";
import { notationName } from "../model/notation.js";
import { call, count, online, pauseAfter, Refusal, slow, UNREACHABLE, WAITING, waiting } from "./api.js";
import { work } from "./work.js";

/** @import { Reading } from "../model/packed.js" */

/**
 * Two queries ask the same question if they differ only in `body.network`, or have the same `about`.
 * @typedef {{path: string, body?: any, about?: string, reading?: Reading, [more: string]: any}} Query
 */

/** @param {Query} query */
const questionOf = (query) => query.about ?? stringify({ ...query, body: { ...query.body, network: undefined } });

/**
 * @template [T=any]
 * @typedef {object} Answer
 * @property {T | undefined} data The newest answer. While `pending`, it belongs to an earlier query.
 * @property {Query | undefined} query The query that `data` answers.
 * @property {Refusal | undefined} error Why the newest query has no answer. There is no `data` then.
 * @property {Query | undefined} refused That query, if it was sent.
 * @property {boolean} pending Whether a newer query is waiting for its answer.
 */

/** @type {Answer} */
const NO_ANSWER = { data: undefined, query: undefined, error: undefined, refused: undefined, pending: false };

/** The answer to another question stays this long, so that panels do not flash. */
const LINGER_MS = 600;

/** The queries that are held up: each has failed, or still has its answer from before an edit. */
const troubles = signal(/** @type {Map<unknown, Refusal | "lags">} */ (new Map()));

/** Whether the server's trouble leaves some panel with its answer from before an edit. */
export const lagging = computed(() => [...troubles.value.values()].includes("lags") && (slow.value || !online.value));

/** The server's failure to answer some query, until it does. */
export const failure = computed(() => [...troubles.value.values()].find((trouble) => trouble !== "lags"));

/** The work that each query was about. @type {WeakMap<Query, unknown>} */
const subjects = new WeakMap();

/** The request of the query that goes first, until it has been answered. @type {Promise<unknown> | undefined} */
let leading;

/** While the leader cannot keep up with a drag, another query rests this many times as long as it took, up to a limit. */
const [REST, LONGEST_REST_MS] = [5, 500];

/** Waits for the leader's answer, and for its further ones until a time. @param {number} until */
async function giveWay(until) {
  await undefined;
  for (let awaited; awaited !== leading; ) {
    awaited = leading;
    await awaited;
    if (performance.now() >= until) break;
  }
}

/**
 * Keeps a signal holding the answer to whatever `ask` returns; `ask` runs again when a signal that it read changes.
 * One request is under way at a time, so answers cannot overtake each other and a drag cannot flood the server.
 * @param {() => Query | null | undefined} ask
 * @param {import("@preact/signals").Signal<Answer>} answer
 * @param {boolean} leads Whether the others wait for this one, so that the diagram is never behind a panel's work.
 */
export function live(ask, answer = unanswered(), leads = false) {
  /** @type {Query | null | undefined} */
  let wanted;
  /** The work that `wanted` is about. */
  let subject = work.peek();
  let [busy, failures, restsUntil] = [false, 0, 0];
  /** @type {Record<string, ReturnType<typeof setTimeout> | undefined>} */
  const timers = {};

  /** @param {Refusal | "lags"} [trouble] */
  function report(trouble) {
    if (troubles.peek().get(answer) === trouble) return;
    const others = [...troubles.peek()].filter(([query]) => query !== answer);
    troubles.value = new Map(trouble ? [...others, [answer, trouble]] : others);
  }

  /** Takes away what does not answer the question that is now asked. */
  function withdraw() {
    timers.linger = undefined;
    const { query, error, pending } = answer.peek();
    if (!wanted || !pending) return;
    const fits = !!query && subjects.get(query) === subject && questionOf(query) === questionOf(wanted);
    const failed = error?.passing && error !== WAITING ? error : undefined;
    report(fits ? "lags" : failed);
    if (!fits) answer.value = { ...NO_ANSWER, pending, error: online.peek() ? failed : WAITING };
  }

  /** @param {Partial<Answer>} next */
  function give(next) {
    clearTimeout(timers.linger);
    timers.linger = next.pending ? setTimeout(withdraw, LINGER_MS) : undefined;
    report(next.error?.passing ? next.error : undefined);
    answer.value = { ...NO_ANSWER, ...next };
  }

  async function catchUp() {
    if (busy || !wanted || !online.peek()) return;
    busy = true;
    count(waiting, 1);
    clearTimeout(timers.retry);
    /** @type {Query | null | undefined} */
    let sent;
    while (wanted && wanted !== sent && online.peek()) {
      if (!leads) await giveWay(restsUntil);
      sent = wanted;
      if (!sent) break;
      try {
        /** @type {[Query, number]} */
        const [query, started] = [sent, performance.now()];
        const reply = call(query.path, query.body, () => wanted === query, query.reading);
        if (leads) leading = reply.catch(() => {});
        const data = await reply;
        failures = 0;
        restsUntil = performance.now() + Math.min(REST * (performance.now() - started), LONGEST_REST_MS);
        const show = () => wanted && give({ data, query, pending: wanted !== query });
        // In a drag the next request leaves first, so that the server works while the page paints.
        if (leads && wanted !== query) queueMicrotask(show);
        else show();
      } catch (error) {
        if (!(error instanceof Refusal)) reportError(error);
        else if (error !== UNREACHABLE && wanted === sent) {
          give({ error, refused: sent });
          if (++failures <= error.retries) timers.retry = setTimeout(catchUp, pauseAfter(failures));
        }
      }
    }
    busy = false;
    count(waiting, -1);
  }

  function proceed() {
    if (online.peek()) timers.linger ??= setTimeout(withdraw, LINGER_MS);
    else withdraw();
    catchUp();
  }

  const effects = [
    effect(() => {
      subject = work.value;
      notationName.value;
      wanted = ask();
      if (wanted) subjects.set(wanted, subject);
      untracked(() =>
        batch(() => {
          if (!wanted) return give({});
          if (!answer.value.pending) answer.value = { ...answer.value, pending: true };
          proceed();
        }),
      );
    }),
    effect(() => {
      online.value;
      const { pending, error } = answer.peek();
      if (pending || error?.passing) untracked(proceed);
    }),
  ];

  function stop() {
    wanted = null;
    report();
    for (const dispose of effects) dispose();
  }
  return { answer, stop };
}

/** @returns {import("@preact/signals").Signal<Answer>} */
export const unanswered = () => signal(NO_ANSWER);
