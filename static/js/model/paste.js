// A block of numbers as it is pasted from a spreadsheet, or from what NumPy, PyTorch or MATLAB print.

import { markShownBy, parse, Unreadable } from "./numerals.js";
import { bracketedRows, fromConsole, isBracketed } from "./printed.js";

/** What spreadsheets and programs write where a number is missing. Such a cell has a place, and names nothing. */
const MISSING = /^(n\.?\/?a\.?|nan|nat|null|nil|none|missing|inf|infinity|true|false|err(or)?(:.*)?|无|空|缺失)$/i;

/** A number that has spaces within it: "− 2", "1 / 3", "5 %", "3 × 10^-4". */
const ONE_NUMBER = /^ *[-+−]? ?[\d.]+( ?[x×*·] ?10[^\s,;]+| ?\/ ?[\d.]+| %)?[ \n]*$/;

/** "1,200, 1,350": some commas part numbers, and the others may too, or group digits, or be decimal marks. */
const MIXED_COMMAS = /^(?=.*, )(?:.*, +)?([-+−]?\d+(?:,\d+|(?:,\d{3})+(?:\.\d+)?))(?:, |,?$)/;

/** @param {string} cell */
const isName = (cell) => /^(["'→ ]*[\p{L}_∂]|# |[#=:]$)/u.test(cell) && !MISSING.test(cell);

/** Whether cells count up from 0 or from 1. @param {string[]} cells */
const counts = (cells) => [0, 1].some((first) => cells.every((cell, at) => cell === String(first + at)));

/** Whether the reader's own numbers have a decimal comma. */
const writesCommas = () => (0.5).toLocaleString(navigator.language).includes(",");

/**
 * Whether lines such as "1,2" hold one number each or two. Throws `Unreadable` if nothing tells.
 * @param {string[]} lines
 * @param {Target} target
 */
function hasDecimalCommas(lines, { columns, fills }) {
  const paired = lines.filter((line) => line.includes(","));
  if (!paired.length || !lines.every((line) => /^[+−-]?\d+(,\d+)?$/.test(line))) return false;
  if (paired.length < lines.length || paired.some((line) => /,0\d/.test(line))) return true;
  if (lines.length === 1 && fills([["", ""]])) {
    if (!writesCommas() && !/^[+−-]?0,|,\d{3}$/.test(lines[0])) return false;
  } else if (columns === 1 || (lines.length === 1 && writesCommas())) return true;
  throw new Unreadable("paste.comma", { text: paired[0] });
}

/**
 * The cells of lines of text, the empty ones among them.
 * @param {string} text
 * @param {Target} target
 */
function tableRows(text, target) {
  const lines = text.split("\n");
  const split = (/** @type {string | RegExp} */ by, from = lines) =>
    from.map((line) => line.split(by).map((cell) => cell.trim()));
  if (text.includes("\t")) return split("\t");
  if (text.includes(";")) return split(";");
  const trimmed = lines.map((line) => line.trim());
  const numeric = trimmed.filter((line) => /\d/.test(line) && !/\p{L}/u.test(line.replace(/\de/gi, "")));
  if (hasDecimalCommas(numeric, target)) return trimmed.map((line) => [line]);
  for (const [, doubtful] of numeric.map((line) => MIXED_COMMAS.exec(line) ?? [])) {
    if (doubtful) throw new Unreadable("paste.comma", { text: doubtful });
  }
  // A comma parts the cells unless spaces do, and it stands within a number.
  const spaced = (numeric.length ? numeric : trimmed).every(
    (line) =>
      !line.includes(",") || (/\s/.test(line) && !/(?<!\d),|,(?!\d)/.test(line)) || /^[^,]*,\d+e[^,]*$/i.test(line),
  );
  // A no-break space before three digits groups them.
  return split(spaced ? /(?![\u00a0\u202f]\d{3}(?!\d))\s+/ : ",", trimmed);
}

/** Leaves out empty rows at the end and empty cells on the right, which moves no other. @param {string[][]} rows */
function trimmedBlock(rows) {
  const width = rows.reduce((most, row) => Math.max(most, row.findLastIndex(Boolean) + 1), 0);
  return rows.slice(0, rows.findLastIndex((row) => row.some(Boolean)) + 1).map((row) => row.slice(0, width));
}

/**
 * Leaves out titles, a header, and a column of row names or numbers.
 * @param {string[][]} rows
 * @param {boolean} whole Whether the rest is known to be all that is wanted, so that doubtful rows can go too.
 */
function withoutMargins(rows, whole) {
  const width = rows[rows.length - 1].length;
  /** @param {string[]} row */
  const isHeading = (row) =>
    row.every((cell) => !cell || isName(cell)) ||
    (isName(row[0]) && row.length !== width && row.filter(isName).length > 1);
  const first = rows.findIndex((row) => !isHeading(row));
  const headings = rows.slice(0, first).filter((row) => row.some(Boolean));
  if (first < 0 || (first > 0 && !headings.length && !whole)) return rows;
  let body = rows.slice(first).filter((row) => !whole || row.some(Boolean));

  /** A header above an index has no corner, or an empty one. @param {string[]} row */
  const besideCorner = (row) => (row.length === width - 1 ? row : row.length === width && !row[0] ? row.slice(1) : []);
  const [numbers, index] = [besideCorner(body[0]), body.slice(1).map(([cell]) => cell)];
  const numbered = numbers.length > 0 && index.length > 0 && counts(numbers) && (counts(index) || index.every(isName));
  if (numbered) body = body.slice(1);
  const header = headings.at(-1) ?? [];
  const names = body.map(([cell]) => cell);
  const indexed = numbered || (besideCorner(header).filter(Boolean).length > (header[0] ? 1 : 0) && counts(names));
  const named = width > 1 && names.every(isName) && new Set(names).size === names.length;
  // Just above named rows, a name with empty cells beside it may be one of them.
  if (named && !numbered && !whole && header.length === width && !header.slice(1).some(Boolean)) return rows;
  return indexed || named ? body.map((row) => row.slice(1)) : body;
}

/** @typedef {{columns?: number, fills: (cells: string[][]) => boolean}} Target */

/** @param {string} text @param {Target} target */
function cellsOf(text, target) {
  if (isBracketed(text)) return bracketedRows(text);
  if (ONE_NUMBER.test(text)) return [[text.trim()]];
  const rows = trimmedBlock(tableRows(text, target));
  if (!rows.length) return rows;
  const readings = [rows, withoutMargins(rows, true)];
  return readings.find(target.fills) ?? withoutMargins(rows, false);
}

/**
 * Every cell stays where it stood in the block. Throws `Unreadable`, naming the place of one that is no number.
 * @param {string} pasted
 * @param {number} [columns] How many columns there are to paste into.
 * @param {number} [rows] How many rows, where that is fixed.
 * @returns {number[][]}
 */
export function parseMatrix(pasted, columns, rows) {
  const { text, power } = fromConsole(pasted.replace(/[，、]/g, ", ").replaceAll("；", ";"));
  /** @param {string[][]} block */
  const fills = (block) =>
    (block.length === rows && block.every((row) => row.length === columns)) ||
    (columns === 1 && block.length === 1 && block[0].length === rows);
  const block = cellsOf(text, { columns, fills });
  if (!block.flat().some(Boolean)) throw new Unreadable("paste.nothing", {});
  const mark = markShownBy(block.flat());
  const numbers = block.map((cells, row) => {
    if (!cells.some(Boolean)) throw new Unreadable("paste.empty_row", { row: row + 1 });
    return cells.map((cell, column) => {
      const place = { row: row + 1, column: column + 1 };
      if (!cell) throw new Unreadable("paste.empty_cell", place);
      try {
        // Outside a spreadsheet's cell, a space between digits is no way to group them.
        if (/\d \d/.test(cell) && !text.includes("\t")) throw new Unreadable("number.unreadable", { text: cell });
        const value = parse(cell, mark);
        return power ? Number((value * 10 ** power).toPrecision(15)) : value;
      } catch (error) {
        throw new Unreadable("paste.cell", { ...place, cause: /** @type {Unreadable} */ (error).said });
      }
    });
  });
  const row = numbers.findIndex((cells) => cells.length !== numbers[0].length);
  if (row < 0) return numbers;
  throw new Unreadable("paste.ragged", { row: row + 1, found: numbers[row].length, expected: numbers[0].length });
}

/**
 * A matrix with a block pasted into it. A block of the matrix's own shape replaces it, wherever the cursor is.
 * @param {number[][]} matrix
 * @param {number[][]} block
 * @param {number} row
 * @param {number} column
 */
export function pastedInto(matrix, block, row, column) {
  const [rows, columns] = [matrix.length, matrix[0].length];
  const turned = columns === 1 && block.length === 1 ? block[0].map((value) => [value]) : block;
  const [height, width] = [turned.length, turned[0].length];
  if (height === rows && width === columns) return turned;
  const sizes = {
    found: `${block.length}×${block[0].length}`,
    expected: `${rows}×${columns}`,
    row: row + 1,
    column: column + 1,
  };
  if (height === columns && width === rows) throw new Unreadable("paste.transposed", sizes);
  if (row + height > rows || column + width > columns) throw new Unreadable("paste.too_large", sizes);
  return matrix.map((old, at) => (turned[at - row] ? old.toSpliced(column, width, ...turned[at - row]) : old));
}
