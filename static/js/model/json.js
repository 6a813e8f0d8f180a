// JSON to and from the API.

/** @type {WeakMap<object, string>} */
const written = new WeakMap();
/** Undo keeps many versions of a large matrix alive. They share their rows, but would not share their whole text. */
const LONGEST_KEPT = 200_000;

/**
 * `JSON.stringify` that remembers the text of each long list. A document is never changed in place, so after an edit
 * to a large one only the changed row is written again.
 * @param {any} value
 * @returns {string}
 */
export function stringify(value) {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (!Array.isArray(value)) {
    const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return `{${entries.map(([key, entry]) => `${JSON.stringify(key)}:${stringify(entry)}`).join(",")}}`;
  }
  const flat = typeof value[0] === "number";
  if (flat && value.length < 32) return JSON.stringify(value);
  const text = written.get(value) ?? (flat ? JSON.stringify(value) : `[${value.map(stringify).join(",")}]`);
  if (value.length >= 32 && text.length < LONGEST_KEPT) written.set(value, text);
  return text;
}

const NOT_FINITE = new Set(["Infinity", "-Infinity", "NaN"]);
/** Keys that hold users' text: a value may be called NaN. */
const TEXTS = new Set(["title", "name", "line", "output", "state", "tex"]);

/** Parses an answer, turning "Infinity", "-Infinity" and "NaN" back into numbers. @param {string} text */
export function parseNumbers(text) {
  if (!text.includes('Infinity"') && !text.includes('"NaN"')) return JSON.parse(text);
  return JSON.parse(text, (key, value) => (NOT_FINITE.has(value) && !TEXTS.has(key) ? Number(value) : value));
}
