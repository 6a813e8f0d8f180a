// Where an array's entries go in a small picture, and how large the pictures of a row of blocks can be.

import * as d3 from "d3";
import { sizeOf } from "./arrays.js";

export const MOST_PLANES = 64;
const LONGEST_COLUMN = 10;
/** In pixels: a cell with less has no room for its number. */
const LEAST = { w: 46, h: 17 };
/** Cells are at most so wide. A narrower limit leaves more of a line to the other blocks. */
const WIDEST = [92, 64, 50];

/** @typedef {{w: number, h: number}} Room */

/** A vector is a column, or if it is long is wrapped like text. A matrix is as it is, and channels stand side by side. */
export class Mosaic {
  /** @param {number[]} shape @param {Room} room */
  constructor(shape, room, widest = WIDEST[0]) {
    const size = sizeOf(shape);
    const planes = Math.min(MOST_PLANES, sizeOf(shape.slice(0, -2)));
    const gap = planes > 16 ? 2 : 5;
    const wraps = size > LONGEST_COLUMN ? d3.range(1, Math.min(size, 3 * Math.sqrt(size))) : [1];
    const ways =
      shape.length > 1
        ? d3.range(1, planes + 1).map((across) => [across, ...shape.slice(-2)])
        : wraps.map((columns) => [1, Math.ceil(size / columns), columns]);
    const tried = ways.map(([across, rows, columns]) => {
      const down = Math.ceil(planes / across);
      const w = Math.min(widest, (room.w - gap * (across - 1)) / (across * columns));
      const h = Math.min(Math.min(widest, 68), (room.h - gap * (down - 1)) / (down * rows));
      const numeric = w >= LEAST.w && h >= LEAST.h && (shape.length > 1 || size <= 2 * LONGEST_COLUMN);
      const side = Math.max(0.05, Math.min(w, h));
      // A single row or column stays thick enough to be seen.
      const stretched = (/** @type {number} */ count, /** @type {number} */ most) =>
        count > 1 ? side : Math.max(side, Math.min(most, 24));
      const cell = numeric ? { w, h: Math.min(h, w) } : { w: stretched(columns, w), h: stretched(rows, h) };
      return { across, down, rows, columns, numeric, side, cell };
    });
    const { across, down, rows, columns, numeric, cell } =
      d3.greatest(tried, (one) => one.side + 100 * Number(one.numeric)) ?? tried[0];
    const [w, h] = [cell.w, cell.h].map((length) => (length >= 6 ? Math.floor(length) : length));
    this.shape = shape;
    this.planes = planes;
    this.across = across;
    this.gap = gap;
    this.numeric = numeric;
    this.rows = rows;
    this.columns = columns;
    this.w = w;
    this.h = h;
    /** How many entries are drawn. */
    this.count = Math.min(size, planes * rows * columns);
    this.width = Math.ceil(across * (columns * w + gap) - gap);
    this.height = Math.ceil(down * (rows * h + gap) - gap);
  }

  /** The box of some rows and columns of one plane, each from its first to before its last. @param {number} plane */
  boxOf(plane, down = [0, this.rows], along = [0, this.columns]) {
    const [[top, bottom], [left, right]] = [down, along];
    const { across, gap, rows, columns, w, h } = this;
    const [x, y] = [(plane % across) * (columns * w + gap), Math.floor(plane / across) * (rows * h + gap)];
    return { x: x + left * w, y: y + top * h, width: (right - left) * w, height: (bottom - top) * h };
  }

  /** @param {number} position In the flattened array. */
  cellOf(position) {
    const { rows, columns } = this;
    const [row, column] = [Math.floor(position / columns) % rows, position % columns];
    return this.boxOf(Math.floor(position / (rows * columns)), [row, row + 1], [column, column + 1]);
  }

  /** The position of the entry nearest to a point; undefined past the last. @param {number} x @param {number} y */
  positionAt(x, y) {
    const { across, gap, rows, columns, w, h } = this;
    /** @param {number} along @param {number} count @param {number} side */
    const split = (along, count, side) => [
      Math.floor(along / (count * side + gap)),
      Math.min(count - 1, Math.floor((along % (count * side + gap)) / side)),
    ];
    const [[right, column], [down, row]] = [split(Math.max(0, x), columns, w), split(Math.max(0, y), rows, h)];
    const position = ((down * across + right) * rows + row) * columns + column;
    return position < this.count ? position : undefined;
  }
}

/** In pixels: between two blocks, and what a block has beside its pictures and over and under them. */
export const CARD = { gap: 18, w: 12, h: 146 };
const MOST_LINES = 3;

/**
 * The largest pictures with which all blocks are in view, on up to three lines. Failing that, one line that scrolls.
 * @param {{shape?: number[], least: number}[]} blocks Each with the width that its words need.
 * @param {Room} room
 * @param {number} stacked How many pictures a block has.
 */
export function fittedRow(blocks, room, stacked) {
  /** @param {Room} each @param {number} lines @param {number} [widest] */
  function laidOut(each, lines, widest) {
    const mosaics = blocks.map(({ shape }) => shape && new Mosaic(shape, each, widest));
    const widths = blocks.map(({ least }, at) => Math.ceil(Math.max(least, mosaics[at]?.width ?? 0)) + CARD.w);
    let [needed, x] = [1, 0];
    for (const width of widths) {
      if (x && x + width > room.w) [needed, x] = [needed + 1, 0];
      x += width + CARD.gap;
    }
    const detail = d3.mean(mosaics, (one) => one && Math.log(one.w * one.h) + 4 * Number(one.numeric)) ?? 0;
    const height = d3.max(mosaics, (one) => one?.height) ?? 0;
    return { mosaics, widths, height, wraps: lines > 1, fits: needed <= lines, worth: detail - lines };
  }
  const heightOn = (/** @type {number} */ lines) => (room.h / lines - CARD.h - (lines > 1 ? 8 : 0)) / stacked;
  const widths = d3.range(620, 70, -10);
  const found = d3.cross(d3.range(1, MOST_LINES + 1), WIDEST).flatMap(([lines, widest]) => {
    const h = heightOn(lines);
    const first = d3
      .bisector((/** @type {number} */ w) => (laidOut({ w, h }, lines, widest).fits ? 1 : -1))
      .left(widths, 0);
    return h >= 48 && first < widths.length ? [laidOut({ w: widths[first], h }, lines, widest)] : [];
  });
  return d3.greatest(found, ({ worth }) => worth) ?? laidOut({ w: 112, h: Math.max(36, heightOn(1)) }, 1);
}
