// The words of a text of equations, for colouring and pointing. What the text means is for the server to say.

/** @import { Cell } from "./types.js" */

/** @typedef {{from: number, to: number, text: string, kind: "comment" | "number" | "function" | "defined" | "name"}} Word */

const LETTER = String.raw`(?!ᵀ)[\p{L}_]`;
const WORD = new RegExp(
  String.raw`(?<comment>[#＃].*)|(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|${LETTER}(?:${LETTER}|[\p{Nd}\p{Mn}₀-₉])*`,
  "gu",
);

/** @param {string} text @returns {Word[]} */
export function wordsIn(text) {
  return [...text.matchAll(WORD)].map(({ 0: word, index: from, groups }) => {
    const to = from + word.length;
    const [before, after] = [text.slice(Math.max(0, from - 40), from), text.slice(to, to + 40)];
    const called = /^ *[(（]/.test(after) || before.endsWith(".");
    const defined = /(^|[\n;；])\s*$/.test(before) && /^\s*(\[t\])?\s*[-+*/@]?[=＝](?!=)/.test(after);
    const kind = groups?.comment
      ? "comment"
      : groups?.number
        ? "number"
        : called
          ? "function"
          : defined
            ? "defined"
            : "name";
    return { from, to, text: word, kind };
  });
}

/** Python counts code points, and JavaScript halves of some. @param {string} text @returns {(position: number) => number} */
export function offsetsIn(text) {
  const letters = [...text];
  if (letters.length === text.length) return (position) => Math.min(position, text.length);
  let sum = 0;
  const starts = [0, ...letters.map(({ length }) => (sum += length))];
  return (position) => starts[position] ?? sum;
}

/** @typedef {{from: number, to: number, name: string, word: boolean}} Stretch A node's operation, or a `word` that names it. */

/** Where each node stands in its text. @param {Cell} cell @returns {Stretch[]} */
export function stretchesOf({ text, nodes = new Map() }) {
  const offset = offsetsIn(text);
  /** @type {Stretch[]} */
  const operations = [...nodes.values()].flatMap(({ name, span }) =>
    span && !name.includes("/") ? [{ from: offset(span[0]), to: offset(span[1]), name, word: false }] : [],
  );
  const lines = operations.filter(({ name }) => nodes.get(name)?.line === name);
  /** The node that each name stands for so far. */
  const latest = new Map();
  let next = 0;
  const words = wordsIn(text).flatMap(({ from, to, text: word, kind }) => {
    for (; lines[next]?.to <= from; next++) latest.set(lines[next].name.split("#")[0], lines[next].name);
    if (kind !== "name" && kind !== "defined") return [];
    const before = /^\s*\[\s*t\s*[-−]\s*1\s*\]/.exec(text.slice(to, to + 20));
    if (before) return [{ from, to: to + before[0].length, name: `${word}[t-1]`, word: true }];
    const name =
      lines[next]?.from === from
        ? lines[next].name
        : (latest.get(word) ?? (nodes.has(`${word}#1`) ? `${word}#1` : word));
    return word === "t" && !nodes.has(name) ? [] : [{ from, to, name, word: true }];
  });
  return [...words, ...operations];
}
