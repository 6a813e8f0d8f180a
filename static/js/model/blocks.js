// Cuts the matrices out of a value in blocks of rows, so that storing it again after a change writes only what is new.

/** A smaller matrix stays where it is. */
const FEWEST_NUMBERS = 64;
const BLOCK_NUMBERS = 4096;

/** `{"#": [3, 4]}` stands for the rows of blocks 3 and 4. No name in a document can be "#". */
const MARK = "#";

/** @typedef {{id: number, rows: unknown[], size: number}} Block */

/** The numbers in nested lists, judged by their first entries; 0 for anything else. @param {unknown} value @returns {number} */
const numbersIn = (value) =>
  Array.isArray(value)
    ? value.length * numbersIn(value.find((entry) => entry !== null))
    : Number(typeof value === "number");

/** @param {any} value @param {(entry: any) => unknown} change */
const mapEntries = (value, change) =>
  Array.isArray(value)
    ? value.map(change)
    : Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, change(entry)]));

/** Values are never changed in place, so rows that are the same objects as before are the same block as before. */
export class Cutter {
  count = 0;
  /** By their first row. @type {WeakMap<object, Block>} */
  blocks = new WeakMap();
  /** @type {WeakMap<object, {outline: unknown, blocks: Block[]}>} */
  done = new WeakMap();

  /**
   * The value with marks in place of its matrices, and the blocks that the marks name. What was one object in two
   * places is one in the outline too.
   * @param {any} value Plain data.
   * @returns {{outline: unknown, blocks: Block[]}}
   */
  cut(value) {
    if (typeof value !== "object" || value === null) return { outline: value, blocks: [] };
    const found = this.done.get(value) ?? this.cutAnew(value);
    this.done.set(value, found);
    return found;
  }

  /** @param {any} value */
  cutAnew(value) {
    const size = numbersIn(value);
    if (size >= FEWEST_NUMBERS && Array.isArray(value[0])) {
      const blocks = this.blocksOf(value, size / value.length);
      return { outline: { [MARK]: blocks.map(({ id }) => id) }, blocks };
    }
    if (size) return { outline: value, blocks: [] };
    /** @type {Set<Block>} */
    const blocks = new Set();
    const outline = mapEntries(value, (entry) => {
      const inner = this.cut(entry);
      for (const block of inner.blocks) blocks.add(block);
      return inner.outline;
    });
    return { outline, blocks: [...blocks] };
  }

  /** @param {any[]} matrix @param {number} width */
  blocksOf(matrix, width) {
    const height = Math.ceil(BLOCK_NUMBERS / width);
    return Array.from({ length: Math.ceil(matrix.length / height) }, (_, at) => {
      const rows = matrix.slice(at * height, (at + 1) * height);
      const key = Array.isArray(rows[0]) ? rows[0] : rows;
      const old = this.blocks.get(key);
      if (old?.rows.length === rows.length && old.rows.every((row, place) => row === rows[place])) return old;
      const block = { id: this.count++, rows, size: rows.length * width };
      this.blocks.set(key, block);
      return block;
    });
  }
}

/** The value that was cut. @param {unknown} outline @param {Map<number, unknown[]>} blocks Their rows, by id. */
export function join(outline, blocks) {
  const done = new Map();
  /** @param {any} part @returns {any} */
  function whole(part) {
    if (typeof part !== "object" || part === null) return part;
    if (!done.has(part))
      done.set(part, part[MARK]?.flatMap((/** @type {number} */ id) => blocks.get(id)) ?? mapEntries(part, whole));
    return done.get(part);
  }
  return whole(outline);
}
