// Writes each work to the store as it changes, and brings works back from it.

import { effect, signal, untracked } from "@preact/signals";
import { boot } from "../boot.js";
import { untitledName } from "./names.js";
import { Copy, dropSpares, erase, read, summaries, workOf } from "./store.js";
import { finishTyping } from "./typing.js";
import { changed, markChanged, newId, newWork, setTrail, trail, work } from "./work.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Message } from "../model/types.js" */
/** @import { Summary } from "./store.js" */
/** @import { Work } from "./work.js" */

/** Between two writes the page rests so long, and three times as long as the last one took. */
const REST_MS = 50;
const LONGEST_REST_MS = 1000;
/** More numbers than this would be felt in a history entry, or refused. */
const MOST_IN_ENTRY = 300_000;
/** Works that are stored stay in memory too, for Back to find as they were left. */
const MOST_HELD = 20;

/**
 * The works in memory, each with the copy that it was read from and the copy that this page writes.
 * @type {Map<Work, {source?: Summary, copy?: Copy}>}
 */
const held = new Map();

/** Why the reader's work is not being stored. @type {Signal<"full" | "refused" | null>} */
export const unsaved = signal(null);
/** The works whose last write failed. @type {Set<Work>} */
const failed = new Set();

/** Counts the changes to what Recent lists, and to the keys that works are stored under. */
export const writes = signal(0);
export const copies = signal(0);

/** @type {Map<string, (value: any) => Message | false | null | undefined>} */
const describers = new Map();

/** Says in Recent what a kept piece holds. @param {string} name @param {(value: any) => Message | false | null | undefined} describe */
export const inRecent = (name, describe) => describers.set(name, describe);

/** What a work is stored under. @param {Work} own */
export const keyOf = (own) => held.get(own)?.copy?.key ?? held.get(own)?.source?.key ?? own.id;

/** @param {Work} own */
async function write(own) {
  const place = held.get(own) ?? {};
  const first = !place.copy;
  const copy = place.copy ?? new Copy(`${own.id}.${newId()}`);
  held.set(own, { ...place, copy });
  if (first) copies.value = copies.peek() + 1;
  const attempt = () => {
    const { documents, pieces } = own.contents;
    return copy.write(own.contents, {
      saved: Date.now(),
      listed: own.listed,
      title: documents.present.title,
      untitled: untitledName(documents.present),
      notes: [...describers].flatMap(([name, describe]) => (pieces[name] && describe(pieces[name])) || []),
      replaces: place.source && { key: place.source.key, saved: place.source.saved },
    });
  };
  const inUse = () => trail.peek().works.map(keyOf);
  const makeRoom = async (/** @type {Error} */ error) => {
    if (error.name === "QuotaExceededError") await dropSpares(inUse(), true);
  };
  try {
    if (!(await attempt().catch(makeRoom))) await attempt();
    failed.delete(own);
    if (![...failed].some(({ listed }) => listed)) unsaved.value = null;
    if (first) await dropSpares(inUse());
  } catch (error) {
    failed.add(own);
    if (own.listed) unsaved.value = /** @type {Error} */ (error).name === "QuotaExceededError" ? "full" : "refused";
  }
  writes.value = writes.peek() + 1;
}

/** Writes what has changed, and what could not be written before. */
function flush() {
  const due = new Set([...changed.peek(), ...failed]);
  changed.value = [];
  return Promise.all([...due].map(write));
}

let writing = false;

async function keepUp() {
  if (writing) return;
  writing = true;
  // The effects of one change all run before it is written.
  await Promise.resolve();
  while (changed.peek().length) {
    const began = performance.now();
    await flush();
    const rest = Math.min(LONGEST_REST_MS, REST_MS + 3 * (performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
  const idle = [...held.keys()].filter((own) => !trail.peek().works.includes(own) && !failed.has(own));
  for (const own of idle.slice(0, -MOST_HELD)) held.delete(own);
  writing = false;
}

export function startSaving() {
  effect(() => {
    for (const own of trail.value.works.filter((other) => !held.has(other))) {
      // From now on Back and Forward find it, even before its first write.
      held.set(own, {});
      markChanged(own);
    }
  });
  effect(() => void (changed.value.length && untracked(keepUp)));
  // A phone may end a page that is out of sight without a word.
  document.addEventListener("visibilitychange", () => document.hidden && flush());
  for (const leaving of ["beforeunload", "pagehide"]) {
    addEventListener(leaving, () => {
      finishTyping();
      flush();
    });
  }
}

/** The tab's works whose latest state is not known to be stored. A browser may drop a write when the page goes. */
const behind = () => trail.peek().works.filter((own) => held.get(own)?.copy && !isWritten(own));

/** @param {Work} own */
const isWritten = (own) => held.get(own)?.copy?.contents === own.contents;

/** @param {Work} own */
const fitsEntry = (own) => Number(held.get(own)?.copy?.sizeOf(own.contents)) <= MOST_IN_ENTRY;

/** Those that a history entry can hold meanwhile, by key. @returns {Record<string, Work>} */
export const unwritten = () =>
  Object.fromEntries(behind().flatMap((own) => (fitsEntry(own) ? [[keyOf(own), own]] : [])));

/** Whether leaving the page now could lose work. */
export const atRisk = () => !!unsaved.peek() || behind().some((own) => own.listed && !fitsEntry(own));

/**
 * The work that was stored under a key, if it still is.
 * @param {string} key
 * @param {Work} [newer] What `unwritten` gave for it.
 * @returns {Promise<Work | undefined>}
 */
export async function recall(key, newer) {
  const inMemory = () =>
    [...held].find(([own, { source, copy }]) => [own.id, source?.key, copy?.key].includes(key))?.[0];
  const found = inMemory() ? undefined : await read(key).catch(() => undefined);
  const own = newer ?? (found && { id: workOf(key), listed: found.summary.listed, contents: found.contents });
  if (!own || inMemory()) return inMemory();
  held.set(own, { source: found?.summary });
  if (newer) markChanged(own);
  return own;
}

/** What Recent lists, the newest first. */
export async function recent() {
  if (changed.peek().length) await flush();
  return (await summaries().catch(() => [])).filter(({ listed }) => listed);
}

/** The work of an entry in Recent. Another tab may have gone on with it since this one read it. @param {Summary} entry */
export function recallEntry({ key, saved }) {
  for (const [own, { source, copy }] of held) {
    if (source?.key !== key || (!copy && source.saved === saved)) continue;
    // What is in memory is no longer that copy, and must not be found by its key.
    held.set(own, { source: { ...source, key: `${key}.earlier` }, copy });
  }
  return recall(key);
}

/**
 * Erases an entry of Recent with its earlier copies, and closes it if it is open.
 * @param {Summary} entry
 * @returns {Promise<() => void>} What puts it back.
 */
export async function remove(entry) {
  const own = await recallEntry(entry);
  const { works, at } = trail.peek();
  const rest = works.filter((other) => other !== own);
  if (own !== work.peek()) setTrail(rest, rest.indexOf(works[at]));
  else setTrail(rest.length ? rest : [newWork(boot.network, false)], Math.max(0, at - 1));
  if (own) {
    changed.value = changed.peek().filter((other) => other !== own);
    held.delete(own);
    failed.delete(own);
  }
  const same = (await summaries()).filter(({ key }) => workOf(key) === workOf(entry.key));
  await erase(same.filter(({ key, listed }) => key === entry.key || !listed).map(({ key }) => key));
  if (!failed.size) unsaved.value = null;
  await flush();
  writes.value++;
  return () => own && write(own);
}
