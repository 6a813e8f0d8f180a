// Bodies and answers whose large arrays travel as bytes. app/document/packed.py says how, and is the other end.

import { parseNumbers, stringify } from "./json.js";

/** @typedef {{status: number, text: string, numbers?: Float64Array}} Reply */

const MARK = 0x4b504293;
const KEY = "$numbers";
/** A document is packed if its arrays of `FEWEST` numbers or more come to `WORTHWHILE`. */
const [FEWEST, WORTHWHILE] = [256, 20_000];
/** Leaving out fewer numbers is not worth asking twice, and a longer query might be refused by a proxy. */
const [WORTH_SKIPPING, MOST_SKIPPED] = [50_000, 2000];
/** The parts of a document that hold arrays. */
const WITH_ARRAYS = ["layers", "inputs", "targets", "test", "values", "upstream"];

/** @param {any} list @returns {number[]} */
const firstLengths = (list) => (Array.isArray(list) ? [list.length, ...firstLengths(list[0])] : []);

/** @param {number[]} shape */
const countOf = (shape) => shape.reduce((product, length) => product * length, 1);

/** The numbers of nested lists. Null if they are ragged or hold anything else. @param {any[]} array @param {number[]} shape */
function flattened(array, shape) {
  const numbers = new Float64Array(countOf(shape));
  let filled = 0;
  /** @param {any} list @param {number} axis @returns {boolean} */
  function copy(list, axis) {
    if (!Array.isArray(list) || list.length !== shape[axis]) return false;
    if (axis < shape.length - 1) return list.every((row) => copy(row, axis + 1));
    for (let at = 0; at < list.length; at++) {
      if (!Number.isFinite(list[at])) return false;
      // As in JSON, −0 becomes 0.
      numbers[filled++] = list[at] + 0;
    }
    return true;
  }
  return copy(array, 0) ? numbers : null;
}

/** What to send for a value that is a document, has one as `network`, or neither. @param {any} value */
export function packBody(value) {
  /** @type {Float64Array<ArrayBuffer>[]} */
  const arrays = [];
  let count = 0;

  /** @param {any} part @returns {any} */
  function standIn(part) {
    if (typeof part !== "object" || part === null) return part;
    if (!Array.isArray(part)) return Object.fromEntries(Object.entries(part).map(([key, one]) => [key, standIn(one)]));
    if (part[0]?.constructor === Object) return part.map(standIn);
    const shape = firstLengths(part);
    const numbers = countOf(shape) >= FEWEST && flattened(part, shape);
    if (!numbers) return part;
    arrays.push(numbers);
    count += numbers.length;
    return { [KEY]: [count - numbers.length, ...shape] };
  }

  const document = { ...(value.network ?? value) };
  if (document.layers || document.equations) {
    for (const key of WITH_ARRAYS) if (key in document) document[key] = standIn(document[key]);
  }
  if (count < WORTHWHILE) return stringify(value);
  const text = new TextEncoder().encode(stringify(value.network ? { ...value, network: document } : document));
  const padding = " ".repeat(-text.length & 7);
  return new Blob([Uint32Array.of(MARK, text.length + padding.length), text, padding, ...arrays]);
}

/** An answer as a transport gives it. @param {number} status @param {ArrayBuffer} bytes @returns {Reply} */
export function replyOf(status, bytes) {
  const [mark, length] = bytes.byteLength < 8 ? [] : new Uint32Array(bytes, 0, 2);
  if (mark !== MARK) return { status, text: new TextDecoder().decode(bytes) };
  const text = new TextDecoder().decode(new Uint8Array(bytes, 8, length));
  return { status, text, numbers: new Float64Array(bytes, 8 + length) };
}

/** @param {Float64Array} numbers @param {number} start @param {number[]} shape @returns {any[]} */
function listed(numbers, start, [length, ...rest]) {
  const [list, stride] = [new Array(length), countOf(rest)];
  if (rest.length) for (let at = 0; at < length; at++) list[at] = listed(numbers, start + at * stride, rest);
  else for (let at = 0; at < length; at++) list[at] = numbers[start + at];
  return list;
}

/** Which large arrays of a query's answers the page reads, so that later answers can leave the others out. */
export class Reading {
  /** @type {{size: number, read: boolean}[]} */
  arrays = [];

  /** @param {() => void} askAgain For when an array is read that was left out. */
  constructor(askAgain) {
    this.askAgain = askAgain;
  }

  /** What to add to the query. */
  skip() {
    const known = Array.from(this.arrays.slice(0, MOST_SKIPPED), (array) => (array?.read ? 0 : (array?.size ?? 0)));
    const spared = known.reduce((sum, size) => sum + size, 0);
    return spared < WORTH_SKIPPING ? "" : `&skip=${known.map(Math.sign).join("")}`;
  }
}

/**
 * An answer's value. A packed array becomes nested lists when it is first read, and is undefined if it was left out.
 * @param {Reply} reply
 * @param {Reading} [reading]
 */
export function unpackAnswer({ text, numbers }, reading) {
  /** @param {Record<string, any>} standIn */
  function readerOf({ [KEY]: [start, ...shape], at }) {
    const array = reading?.arrays[at] ?? { size: countOf(shape), read: false };
    if (reading) reading.arrays[at] = array;
    /** @type {{list?: any[]} | undefined} */
    let found;
    return () => {
      array.read = true;
      if (!found && start === null) reading?.askAgain();
      found ??= numbers && start !== null ? { list: listed(numbers, start, shape) } : {};
      return found.list;
    };
  }

  /** @param {any} holder */
  function fill(holder) {
    for (const [key, part] of Object.entries(holder)) {
      if (typeof part !== "object" || part === null || typeof part[0] === "number") continue;
      if (Object.hasOwn(part, KEY)) Object.defineProperty(holder, key, { get: readerOf(part) });
      else fill(part);
    }
  }
  const value = parseNumbers(text);
  if (numbers) fill(value);
  return value;
}
