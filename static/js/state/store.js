// The browser's database of works. A page writes only copies that it made itself, so that no tab overwrites another.

import { openDB } from "idb";
import { Cutter, join } from "../model/blocks.js";

/** @import { IDBPDatabase, IDBPTransaction } from "idb" */
/** @import { Message } from "../model/types.js" */
/** @import { Contents } from "./work.js" */

/** A change of what is stored raises this, and `upgrade` rewrites what the versions before it left. */
const VERSION = 1;
const TABLES = ["summaries", "outlines", "blocks"];

/** Copies that are not listed are there for reloads and undo. The oldest go beyond these. */
const MOST_SPARES = 60;
const MOST_SPARE_NUMBERS = 20_000_000;

/**
 * @typedef {object} Summary
 * @property {string} key The work's id, a dot, and the copy's.
 * @property {number} saved When, in milliseconds since 1970.
 * @property {boolean} listed
 * @property {string | undefined} title The document's own.
 * @property {Message} untitled What it is called without one.
 * @property {Message[]} notes What it holds.
 * @property {number} size The numbers in its blocks.
 * @property {{key: string, saved: number}} [replaces] The copy that it went on from, as that was then.
 */

/** @type {Promise<IDBPDatabase> | undefined} */
let connection;

async function database() {
  const forget = () => {
    connection = undefined;
  };
  connection ??= openDB("backpath", VERSION, {
    upgrade(db) {
      db.createObjectStore("summaries", { keyPath: "key" });
      db.createObjectStore("outlines");
      db.createObjectStore("blocks");
    },
    blocking(_, __, event) {
      /** @type {IDBDatabase} */ (event.target).close();
      forget();
    },
    terminated: forget,
  });
  connection.catch(forget);
  return connection;
}

/**
 * Makes changes, all of them or none. They must not wait for each other, so that they are done even if the page is
 * closed straight afterwards.
 * @param {(tx: IDBPTransaction<unknown, string[], "readwrite">) => Promise<unknown>[]} requests
 */
async function change(requests) {
  const tx = (await database()).transaction(TABLES, "readwrite");
  const made = Promise.all(requests(tx));
  tx.commit();
  // The transaction's error names the cause; those of its requests only say that it was given up.
  made.catch(() => {});
  await tx.done.catch((error) => Promise.reject(tx.error ?? error));
  return made;
}

/** @param {string} key */
const blocksOf = (key) => IDBKeyRange.bound([key, 0], [key, Infinity]);

/** @param {string} key */
export const workOf = (key) => key.split(".")[0];

/** One page's copy of a work, which knows what of it has been written. */
export class Copy {
  cutter = new Cutter();
  /** The ids of its blocks. @type {Set<number>} */
  written = new Set();
  /** What the database is known to hold. @type {Contents | undefined} */
  contents;

  /** @param {string} key */
  constructor(key) {
    this.key = key;
  }

  /** The numbers in the matrices of some contents. @param {Contents} contents */
  sizeOf = (contents) => this.cutter.cut(contents).blocks.reduce((sum, block) => sum + block.size, 0);

  /**
   * False if another tab had removed the copy, so that it must be written once more.
   * @param {Contents} contents
   * @param {Omit<Summary, "key" | "size">} about
   */
  async write(contents, about) {
    const { key, written } = this;
    const { outline, blocks } = this.cutter.cut(contents);
    const needed = new Set(blocks.map(({ id }) => id));
    this.written = needed;
    try {
      const results = await change((tx) => {
        const table = tx.objectStore("blocks");
        return [
          ...[...written].filter((id) => !needed.has(id)).map((id) => table.delete([key, id])),
          ...blocks.filter(({ id }) => !written.has(id)).map(({ id, rows }) => table.put(rows, [key, id])),
          tx.objectStore("outlines").put({ outline, blocks: [...needed] }, key),
          tx.objectStore("summaries").put({ ...about, key, size: this.sizeOf(contents) }),
          table.count(blocksOf(key)),
        ];
      });
      const whole = Number(results.at(-1)) >= needed.size;
      if (whole) this.contents = contents;
      else this.written = new Set();
      return whole;
    } catch (error) {
      this.written = new Set();
      throw error;
    }
  }
}

/**
 * A copy or, if it is gone, the newest copy of the same work.
 * @param {string} wanted
 * @returns {Promise<{summary: Summary, contents: Contents} | undefined>}
 */
export async function read(wanted) {
  const tx = (await database()).transaction(TABLES);
  const id = workOf(wanted);
  /** @type {Summary[]} */
  const copies = await tx.objectStore("summaries").getAll(IDBKeyRange.bound(`${id}.`, `${id}/`));
  const summary = copies.find(({ key }) => key === wanted) ?? copies.sort(newestFirst)[0];
  if (!summary) return undefined;
  const [table, range] = [tx.objectStore("blocks"), blocksOf(summary.key)];
  const [stored, keys, rows] = await Promise.all([
    tx.objectStore("outlines").get(summary.key),
    table.getAllKeys(range),
    table.getAll(range),
  ]);
  const blocks = new Map(keys.map((key, at) => [/** @type {[string, number]} */ (key)[1], rows[at]]));
  if (!stored.blocks.every((/** @type {number} */ block) => blocks.has(block))) return undefined;
  return { summary, contents: join(stored.outline, blocks) };
}

/** @param {Summary} a @param {Summary} b */
const newestFirst = (a, b) => b.saved - a.saved;

/** Every copy, the newest first. One that was gone on from, and has not changed since, is no longer listed. */
export async function summaries() {
  const table = (await database()).transaction("summaries", "readwrite").store;
  /** @type {Summary[]} */
  const all = await table.getAll();
  const replaced = new Set(all.map(({ replaces }) => `${replaces?.key} ${replaces?.saved}`));
  const outdone = all.filter(({ key, saved, listed }) => listed && replaced.has(`${key} ${saved}`));
  for (const summary of outdone) summary.listed = false;
  // A full disk refuses even this, and the list is needed most then.
  await Promise.allSettled([...outdone.map((summary) => table.put(summary)), table.transaction.done]);
  return all.sort(newestFirst);
}

/** @param {string[]} keys */
export const erase = (keys) =>
  change((tx) =>
    keys.flatMap((key) => [
      tx.objectStore("summaries").delete(key),
      tx.objectStore("outlines").delete(key),
      tx.objectStore("blocks").delete(blocksOf(key)),
    ]),
  );

/** Erases the oldest copies that are not listed. @param {string[]} inUse @param {boolean} all For when room is short. */
export async function dropSpares(inUse, all = false) {
  let size = 0;
  const spares = (await summaries()).filter(({ key, listed }) => !listed && !inUse.includes(key));
  const old = spares.filter((spare, at) => {
    size += spare.size;
    return all || at >= MOST_SPARES || size > MOST_SPARE_NUMBERS;
  });
  if (old.length) await erase(old.map(({ key }) => key));
}
