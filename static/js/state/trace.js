// The live trace of the document, and the way to read any number of it.

import { computed, effect, signal } from "@preact/signals";
import { givenAt, isGiven, rowsAt } from "../model/addressed.js";
import { entryAt } from "../model/arrays.js";
import { shapeOf } from "../model/network.js";
import { Reading } from "../model/packed.js";
import { online } from "./api.js";
import { history, network, undo } from "./document.js";
import { lagging, live, unanswered } from "./live.js";
import { notifyError } from "./notices.js";
import { structured } from "./structure.js";
import { sample } from "./view.js";
import { work } from "./work.js";

/** @import { Address, Message, Network, Trace } from "../model/types.js" */

/** @param {number} shown */
export const tracePath = (shown) => `api/trace?echo=false&slopes=true&packed=true&sample=${shown}`;

/** Changes only when the document's structure does. */
export const shape = computed(() => shapeOf(network.value));

/**
 * Gives a query of traces its `reading`. The first trace of a structure is whole, and a large one after it has only the
 * arrays that the page has read. Reading another gives undefined, and has the query asked again.
 */
export function leanTraces() {
  const misses = signal(0);
  const reading = computed(() => {
    work.value;
    shape.value;
    // The array may be read while a signal is being computed.
    return new Reading(() => queueMicrotask(() => misses.value++));
  });
  return () => {
    misses.value;
    return reading.value;
  };
}

const reading = leanTraces();
const { answer } = live(
  () => ({
    path: tracePath(sample.value),
    body: network.value,
    sample: sample.value,
    work: work.value.id,
    about: "trace",
    reading: reading(),
  }),
  unanswered(),
  true,
);

/** @typedef {{trace: Trace, network: Network, sample: number, shape: string, work: string}} Traced */

/** @type {import("@preact/signals").Signal<Traced | null>} */
const newest = signal(null);

/** @type {import("@preact/signals").Signal<{said: Message, work: string} | null>} */
const lastRefusal = signal(null);

/** Why the document, as it was opened, has no trace. It stays until an edit mends it. */
export const refusal = computed(() => (lastRefusal.value?.work === work.value.id ? lastRefusal.value.said : null));

effect(() => {
  const { data, query, error, refused } = answer.value;
  if (query && data !== newest.peek()?.trace) {
    const { body, sample, work } = query;
    newest.value = { trace: data, network: body, sample, shape: shapeOf(body), work };
    lastRefusal.value = null;
  }
  if (!error || error.passing || refused?.body !== network.peek()) return;
  const [good, { past, future }] = [newest.peek(), history.peek()];
  const edited = good && good.work === refused.work && past.length && ![refused.body, ...future].includes(good.network);
  if (edited) {
    // One edit at a time is taken back, so that of several made while the server was away the good ones stay.
    undo();
    notifyError(error);
  } else {
    newest.value = null;
    lastRefusal.value = { said: error.said, work: refused.work };
  }
});

/**
 * The newest trace that fits the document's shape and the sample shown. Quantities hold that sample alone, as row 0;
 * `values` holds no parameters. During a drag it is a frame or so behind the document.
 */
export const traced = computed(() => {
  const found = structured.value ? newest.value : null;
  return found?.work === work.value.id && found.shape === shape.value && found.sample === sample.value ? found : null;
});

/** Whether the trace is that of the document as it is now. */
export const current = computed(() => traced.value?.network === network.value);

const OVERDUE_MS = 400;
const overdue = signal(false);
effect(() => {
  const arrived = newest.value;
  overdue.value = false;
  if (current.value) return undefined;
  const timer = setTimeout(() => {
    overdue.value = newest.peek() === arrived;
  }, OVERDUE_MS);
  return () => clearTimeout(timer);
});

/** Whether the numbers on the page have been out of date for long enough to be marked so. */
export const stale = computed(() => lagging.value || (!current.value && (overdue.value || !online.value)));

/**
 * The number at an address: undefined before its trace has come, or if it belongs to a sample that is not shown.
 * @param {Address} address
 * @param {Traced | null} from
 * @returns {number | undefined}
 */
export function numberAt(address, from = traced.value) {
  const document = network.value;
  if (isGiven(document, address)) return givenAt(document, address);
  if (!from || address.updated || address.term) return undefined;
  const { layer, name, index, grad } = address;
  const { trace } = from;
  if (layer === undefined && name === "loss") return grad ? 1 : (trace.loss ?? undefined);
  if (layer === undefined && name === "losses") return grad ? undefined : entryAt(trace.losses, index);
  const arrays = (layer === "loss" ? trace.loss_layer : trace.layers[layer])?.[grad ? "grads" : "values"] ?? {};
  const array = layer === undefined ? trace.input_grads : Object.hasOwn(arrays, name) ? arrays[name] : undefined;
  if (rowsAt(document, address) === "shared") return entryAt(array, index);
  return index[0] === from.sample ? entryAt(array, index.with(0, 0)) : undefined;
}
