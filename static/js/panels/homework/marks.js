// Marks the pile a few hand-ins at a time, and then has the gradebook made.

import { computed, effect, signal, untracked } from "@preact/signals";
import { fetchText, online, Refusal, waiting } from "../../state/api.js";
import { pile } from "../../state/homework.js";
import { language, say } from "../../state/words.js";

/** @import { Assignment, Handed, Skipped } from "./types.js" */

/** Each call is meant to take about this long, so that progress shows and nobody else waits. */
const CALL_MS = 400;
const RETRY_MS = 2000;

const assignment = computed(() => pile.value?.assignment);
const handIns = computed(() => pile.value?.handIns ?? []);
const unread = computed(() => pile.value?.skipped ?? []);
const followThrough = computed(() => pile.value?.followThrough);

/** How many hand-ins are marked, while some are not. */
export const progress = signal(/** @type {{done: number, count: number} | null} */ (null));
export const trouble = signal(/** @type {Refusal | null} */ (null));
/** The answer of `api/homework/mark` for the pile as it is now. */
export const book = signal(/** @type {any} */ (null));

/** The marks so far, which hold while hand-ins are only added. */
let marked = {
  under: /** @type {unknown} */ (null),
  done: /** @type {Set<Handed>} */ (new Set()),
  students: /** @type {unknown[]} */ ([]),
  skipped: /** @type {Skipped[]} */ ([]),
};

/** Names and typed answers may read "NaN", so the text is parsed as it is. @param {object} body @param {() => boolean} wanted */
async function send(body, wanted) {
  while (wanted()) {
    try {
      return JSON.parse(await fetchText("api/homework/mark", body, wanted));
    } catch (error) {
      if (!(error instanceof Refusal) || error.retries < Infinity) throw error;
      do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      while (wanted() && !online.peek());
    }
  }
  return null;
}

/** @param {Assignment} own @param {Handed[]} all @param {object} last What the last call takes. @param {() => boolean} wanted */
async function markAll(own, all, last, wanted) {
  const kept = new Set(all);
  if (marked.under !== own || [...marked.done].some((one) => !kept.has(one)))
    marked = { under: own, done: new Set(), students: [], skipped: [] };
  const left = all.filter((one) => !marked.done.has(one));
  for (let size = 2; left.length; ) {
    progress.value = { done: all.length - left.length, count: all.length };
    const [some, began] = [left.splice(0, size), performance.now()];
    const found = await send({ assignment: own, hand_ins: some }, wanted);
    if (!wanted()) return;
    for (const one of some) marked.done.add(one);
    marked.students.push(...found.students);
    marked.skipped.push(...found.skipped);
    size = Math.min(2 * size, 20, Math.ceil((size * CALL_MS) / (performance.now() - began + 1)));
  }
  const found = await send({ ...last, assignment: own, students: marked.students, skipped: marked.skipped }, wanted);
  if (wanted()) book.value = found;
}

/** Raised to try again after a failure. */
export const attempts = signal(0);

let runs = 0;
effect(() => {
  const [own, all, mine] = [assignment.value, handIns.value, ++runs];
  const last = { follow_through: followThrough.value, language: language.value };
  attempts.value;
  untracked(() => {
    book.value = progress.value = trouble.value = null;
    if (!own || !all.length) return;
    const wanted = () => mine === runs;
    waiting.value++;
    markAll(own, all, last, wanted)
      .catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        if (wanted()) trouble.value = error;
      })
      .finally(() => {
        if (wanted()) progress.value = null;
        waiting.value--;
      });
  });
});

/** Whatever was not marked, each with its reason in the reader's language. */
export const notMarked = computed(() =>
  [...unread.value, .../** @type {Skipped[]} */ (book.value?.skipped ?? [])].map((one) => ({
    ...one,
    text: one.said ? say(one.said) : one.reason[language.value],
  })),
);
