// Reads dropped files and links, and opens the student's view or the marker's on what they hold.

import { batch, signal } from "@preact/signals";
import { boot, catalog } from "../../boot.js";
import { addressKey } from "../../model/address.js";
import { stringify } from "../../model/json.js";
import { pack } from "../../model/link.js";
import { fetchText, fetchToOpen, Refusal } from "../../state/api.js";
import { doing, pile } from "../../state/homework.js";
import { notice, notify } from "../../state/notices.js";
import { recallEntry, recent } from "../../state/saving.js";
import { read } from "../../state/store.js";
import { language, t } from "../../state/words.js";
import { history, newWork, show } from "../../state/work.js";

/** @import { Summary } from "../../state/store.js" */
/** @import { Answers, Found, Handed, Opened, Pile, Skipped } from "./types.js" */

/** @typedef {{name: string, content: Blob}} Named */

const MOST_FILES = 5000;
const MEGABYTE = 2 ** 20;
const HIDDEN = /(^|\/)(\.|__MACOSX\/|Thumbs\.db$)/;
const TOO_MANY = new Refusal({ key: "homework.too_many_files", args: { most: MOST_FILES.toLocaleString("en") } });

/** @type {Pile} */
const NO_PILE = { version: 1, assignment: null, handIns: [], skipped: [], followThrough: 1 };

/** How many of the dropped files have been read. */
export const reading = signal(/** @type {{done: number, count: number} | null} */ (null));

/** @param {string} source @param {string} kind @param {string} key @param {Record<string, any>} args @returns {Skipped} */
const skipping = (source, kind, key, args = {}) => ({ source, kind, reason: {}, said: { key, args } });

/** @param {Named} file @returns {Promise<Found>} */
async function readOne({ name, content }) {
  const none = (/** @type {Skipped} */ skipped) => ({ assignments: [], hand_ins: [], skipped: [skipped] });
  const most = catalog.limits.body;
  if (content.size > most) return none(skipping(name, "damaged", "homework.too_large", { most: most / MEGABYTE }));
  // A file that has been moved since it was dropped must not look like a server that is down.
  const bytes = await content.arrayBuffer().catch((/** @type {Error} */ error) => error.name);
  if (typeof bytes === "string") return none(skipping(name, "damaged", "homework.unreadable", { cause: bytes }));
  const query = new URLSearchParams({ name: name.slice(-1000) });
  return JSON.parse(await fetchText(`api/homework/read?${query}`, new Blob([bytes])));
}

/** Undefined if the reader turns to something else meanwhile. @param {Named[]} files */
export async function readAll(files) {
  /** @type {Found} */
  const found = { assignments: [], hand_ins: [], skipped: [] };
  try {
    for (const [done, file] of files.entries()) {
      reading.value = { done, count: files.length };
      const own = await fetchToOpen(() => readOne(file));
      if (!own) return undefined;
      found.assignments.push(...own.assignments);
      found.hand_ins.push(...own.hand_ins);
      found.skipped.push(...own.skipped);
      if (found.hand_ins.length + found.skipped.length > MOST_FILES) throw TOO_MANY;
    }
    return found;
  } finally {
    reading.value = null;
  }
}

/** Shows the newest stored work of a kind on this assignment, if there is one, and gives the others. @param {string} key @param {string} fingerprint */
async function resume(key, fingerprint) {
  const fits = (/** @type {import("../../model/types.js").Message} */ note) =>
    note.key === key && note.args?.fingerprint === fingerprint;
  const [entry, ...older] = (await recent()).filter(({ notes }) => notes.some(fits));
  const stored = entry && (await recallEntry(entry));
  if (stored) show(stored);
  return older;
}

/** Each tab keeps a copy of its own. What the newest lacks is taken from the others. @param {Summary[]} older */
async function gatherAnswers(older) {
  for (const found of await Promise.all(older.map(({ key }) => read(key).catch(() => undefined)))) {
    const [own, theirs] = [
      doing.peek(),
      /** @type {Answers | undefined} */ (found?.contents.pieces["homework-answers"]),
    ];
    if (!own || own.fingerprint !== theirs?.fingerprint) continue;
    const both = Object.entries(theirs.typed).map(([id, typed]) => [id, { ...typed, ...own.typed[id] }]);
    doing.value = { ...own, typed: { ...own.typed, ...Object.fromEntries(both) } };
  }
}

/** The assignment's words may have been corrected since it was last opened. @param {Omit<Opened, "source">} opened */
export async function startDoing({ content: assignment, fingerprint, network }) {
  const link = await pack(stringify(assignment));
  if (doing.peek()?.fingerprint !== fingerprint)
    await gatherAnswers(await resume("homework.recent.answers", fingerprint));
  const before = doing.peek()?.fingerprint === fingerprint ? doing.peek() : null;
  batch(() => {
    notice.value = null;
    if (!before) show(newWork({ ...network, title: assignment.title || undefined }, true, { hiding: true }));
    doing.value = { version: 1, student: "", typed: {}, ...before, assignment, fingerprint, link };
  });
}

export function startPile() {
  notice.value = null;
  show(newWork({ ...boot.network, title: t("homework.marking") }, false, { "homework-pile": NO_PILE }));
}

/**
 * The one to mark by. What lies in a zip or a folder may come from a student, so it yields to a file of its own, and
 * is not guessed at.
 * @param {Opened[]} assignments
 */
function choose(assignments) {
  const own = assignments.filter(({ source }) => !source.includes("/"));
  const candidates = own.length ? own : assignments;
  return new Set(candidates.map(({ content }) => stringify(content))).size === 1 ? candidates[0] : undefined;
}

/** @param {Found} found */
function addToPile({ assignments, hand_ins, skipped }) {
  const old = pile.peek() ?? NO_PILE;
  const alone = !hand_ins.length && !assignments.some(({ source }) => source.includes("/"));
  const chosen = !old.assignment || alone ? choose(assignments) : undefined;
  const fingerprint = chosen?.fingerprint ?? (old.assignment ? old.fingerprint : undefined);
  const others = assignments.filter((one) => fingerprint && one.fingerprint !== fingerprint);
  const listed = [...skipped, ...others.map(({ source }) => skipping(source, "foreign", "homework.other_assignment"))];
  // The very same file or link, dropped again, is no second hand-in.
  const known = new Set(old.handIns.map(stringify));
  const handIns = [...old.handIns, ...hand_ins.filter((one) => !known.has(stringify(one)))];
  const sources = new Set([...listed, ...hand_ins, ...assignments].map(({ source }) => source));
  const all = [...old.skipped.filter(({ source }) => !sources.has(source)), ...listed];
  if (handIns.length + all.length > MOST_FILES) throw TOO_MANY;
  batch(() => {
    const taken = chosen && { assignment: chosen.content, source: chosen.source };
    pile.value = {
      ...old,
      ...taken,
      fingerprint: fingerprint ?? handIns[0]?.content.assignment,
      handIns,
      skipped: all,
    };
    const title = pile.peek()?.assignment?.title || handIns[0]?.content.title || t("homework.marking");
    history.value = { past: [], present: { ...history.peek().present, title }, future: [] };
    if (!fingerprint && assignments.length) notify({ said: { key: "homework.which_assignment" }, tone: "error" });
  });
}

/** The marker's view, on the assignment that is open for a student if the files answer it and hold no other. @param {Found} found */
async function markFound(found) {
  const [own, network] = [doing.peek(), history.peek().present];
  const answered = found.hand_ins.some(({ content }) => content.assignment === own?.fingerprint);
  const given = own && answered && !found.assignments.length;
  const assignments = given
    ? [{ source: "", content: own.assignment, fingerprint: own.fingerprint, network }]
    : found.assignments;
  if (!pile.peek() && !assignments.length && found.hand_ins.length)
    await resume("homework.recent.pile", found.hand_ins[0].content.assignment);
  if (!pile.peek()) startPile();
  addToPile({ ...found, assignments });
}

/** A hand-in that a student has opened to go on with. Its answers are taken once the task for its name has come. */
export const returned = signal(
  /** @type {{handIn: Handed["content"], typed: Record<string, string>, mark?: () => void} | null} */ (null),
);

/** @param {Named[]} files */
async function openNamed(files) {
  if (files.length > MOST_FILES) throw TOO_MANY;
  const found = await readAll(files);
  if (!found) return;
  const { assignments, hand_ins, skipped } = found;
  const [single, own] = [assignments.length + hand_ins.length + skipped.length === 1 && !pile.peek(), doing.peek()];
  if (single && assignments.length) return startDoing(assignments[0]);
  if (single && skipped.length) {
    const { source, said, reason } = skipped[0];
    throw new Refusal({ key: "file.refused", args: { name: source, cause: said ?? reason[language.peek()] } });
  }
  const handIn = hand_ins[0]?.content;
  if (!single || !own || handIn.assignment !== own.fingerprint) return markFound(found);
  const typed = Object.fromEntries(
    handIn.answers.map(({ of, value }) => [addressKey({ ...of, index: of.index ?? [] }), String(value)]),
  );
  batch(() => {
    // Someone who has not given a name may have come to mark.
    returned.value = { handIn, typed, mark: own.student ? undefined : () => markFound(found) };
    doing.value = { ...own, student: handIn.student };
  });
}

/** @param {File[]} files */
export const openFiles = (files) =>
  openNamed(
    files
      .map((file) => ({ name: file.webkitRelativePath || file.name, content: file }))
      .filter(({ name }) => !HIDDEN.test(name)),
  );

/** @param {string} text It may hold several links. */
export const openLink = (text) => openNamed([{ name: t("homework.link"), content: new Blob([text]) }]);

/** @param {FileSystemEntry} entry @param {Named[]} files Is added to. */
async function gather(entry, files) {
  const name = entry.fullPath.slice(1);
  if (HIDDEN.test(`${name}${entry.isFile ? "" : "/"}`)) return;
  if (files.length > MOST_FILES) throw TOO_MANY;
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    files.push({ name, content: await new Promise((resolve) => file.file(resolve, () => resolve(new Blob([])))) });
    return;
  }
  // A folder gives its entries a hundred at a time.
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @returns {Promise<FileSystemEntry[]>} */
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await next(); some.length; some = await next()) for (const inner of some) await gather(inner, files);
}

/** @param {FileSystemEntry[]} entries Files and folders. */
export async function openEntries(entries) {
  /** @type {Named[]} */
  const files = [];
  for (const entry of entries) await gather(entry, files);
  return openNamed(files);
}
