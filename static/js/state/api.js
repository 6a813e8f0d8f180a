// Calls to the server, and queries that follow the page's state without ever showing an older answer over a newer.

import { batch, effect, signal, untracked } from "@preact/signals";
import { parseNumbers, stringify } from "../model/json.js";

/** @import { Message } from "../model/types.js" */

/** False from a call that could not reach the server until the server answers again. */
export const online = signal(true);

export class Refusal extends Error {
  /**
   * @param {Message} said
   * @param {(string | number)[]} loc The path to what is wrong in the request.
   */
  constructor(said, loc = []) {
    super(said.key);
    this.said = said;
    this.loc = loc;
    /** Whether the server was out of reach, so that the request itself may be fine. */
    this.offline = said.key === "server.unreachable";
  }
}

const RETRY_MS = 1000;

async function waitForServer() {
  if (!online.peek()) return;
  online.value = false;
  while (!online.peek()) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    online.value = await fetch("health", { cache: "no-store" }).then(
      (reply) => reply.ok,
      () => false,
    );
  }
}

/**
 * The text of an answer. Throws a `Refusal`.
 * @param {string} path Relative, such as "api/trace".
 * @param {any} [body] JSON as a value or a string, or a file's bytes as a Blob. Without it, the call is a GET.
 */
export async function fetchText(path, body) {
  const raw = typeof body === "string" || body instanceof Blob;
  const headers = { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" };
  const content = raw ? body : stringify(body);
  // The browser takes a long body from a Blob without holding up the page.
  const request =
    body === undefined
      ? {}
      : {
          method: "POST",
          headers,
          body: typeof content === "string" && content.length > 1e5 ? new Blob([content]) : content,
        };
  let status = 503;
  let text = "";
  try {
    const reply = await fetch(path, request);
    text = await reply.text();
    status = reply.status;
  } catch {}
  if (status === 200) return text;
  // A proxy answers 502 to 504 for a server that is down.
  if (status >= 502 && status <= 504) {
    waitForServer();
    throw new Refusal({ key: "server.unreachable" });
  }
  const problem = text.startsWith('{"detail":[') ? JSON.parse(text).detail[0] : undefined;
  throw new Refusal(problem?.message ?? { key: "server.failed", args: { status } }, problem?.loc);
}

/**
 * An answer made of numbers, with ∞ and NaN restored. For one that holds users' text, parse `fetchText` instead.
 * @param {string} path
 * @param {any} [body]
 */
export const call = async (path, body) => parseNumbers(await fetchText(path, body));

/** @typedef {{path: string, body?: any, [more: string]: any}} Query */

/**
 * @template [T=any]
 * @typedef {object} Answer
 * @property {T | undefined} data The newest answer. While `pending`, it belongs to an earlier query.
 * @property {Query | undefined} query The query that `data` answers.
 * @property {Refusal | undefined} error Why the newest query was refused. There is no `data` then.
 * @property {Query | undefined} refused That query.
 * @property {boolean} pending Whether a newer query is waiting for its answer.
 */

/** @type {Answer} */
const NO_ANSWER = { data: undefined, query: undefined, error: undefined, refused: undefined, pending: false };

/** The request of the query that goes first, until it has been answered. @type {Promise<unknown> | undefined} */
let leading;

/** How many live queries are waiting for an answer. */
export const waiting = signal(0);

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
  let busy = false;

  async function catchUp() {
    busy = true;
    waiting.value = waiting.peek() + 1;
    /** @type {Query | null | undefined} */
    let sent;
    while (wanted && wanted !== sent && online.peek()) {
      if (!leads) await Promise.resolve().then(() => leading);
      sent = wanted;
      if (!sent) break;
      try {
        const reply = call(sent.path, sent.body);
        if (leads) leading = reply.catch(() => {});
        const data = await reply;
        if (wanted) answer.value = { ...NO_ANSWER, data, query: sent, pending: wanted !== sent };
      } catch (error) {
        if (!(error instanceof Refusal)) reportError(error);
        else if (!error.offline && wanted === sent) answer.value = { ...NO_ANSWER, error, refused: sent };
      }
    }
    busy = false;
    waiting.value = waiting.peek() - 1;
  }

  const dispose = effect(() => {
    wanted = ask();
    const reachable = online.value;
    untracked(() =>
      batch(() => {
        if (!wanted) answer.value = NO_ANSWER;
        else if (!answer.value.pending) answer.value = { ...answer.value, pending: true };
        if (wanted && reachable && !busy) catchUp();
      }),
    );
  });

  function stop() {
    wanted = null;
    dispose();
  }
  return { answer, stop };
}

/** @returns {import("@preact/signals").Signal<Answer>} */
export const unanswered = () => signal(NO_ANSWER);
