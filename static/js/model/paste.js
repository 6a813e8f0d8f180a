// A block of numbers as it is pasted from a spreadsheet, or from what NumPy, PyTorch or MATLAB print.

import { parse, Unreadable } from "./numbers.js";

/** The rows between the brackets of a printed array. @param {string} text */
function printedRows(text) {
  const body = text
    .slice(text.indexOf("["), text.lastIndexOf("]") + 1)
    .replace(/\b(?:np|numpy)\.\w+\(([^()]*)\)/g, "$1");
  if (/\.\.\.|…/.test(body)) throw new Unreadable("paste.shortened", {});
  const inner = body.match(/\[[^[\]]*\]/g) ?? [];
  const balanced = body.split("[").length === body.split("]").length;
  if (
    !inner.length ||
    !balanced ||
    /[^\s,[\]]/.test(body.replace(/\[[^[\]]*\]/g, "")) ||
    /\]\s*\]\s*,?\s*\[/.test(body)
  ) {
    throw new Unreadable("paste.brackets", {});
  }
  return inner.flatMap((row) => row.slice(1, -1).split(";")).map((row) => row.split(/[\s,]+/).filter(Boolean));
}

/** @param {string} cell */
function isNumber(cell) {
  try {
    parse(cell);
    return true;
  } catch {
    return false;
  }
}

/**
 * The cells of lines of text.
 * @param {string} text
 * @param {number | undefined} columns
 */
function tableRows(text, columns) {
  const lines = text.split(/\r\n|[\r\n]/).filter((line) => /[^\s;,]/.test(line));
  const separator = ["\t", ";"].find((character) => text.includes(character));
  if (separator) return lines.map((line) => line.split(separator).map((cell) => cell.trim()));
  const numeric = lines.filter((line) => /^[^\p{L}]*(\de[^\p{L}]*)*$/iu.test(line));
  // "1,2" is a decimal comma where one column is wanted, and could be either where there are more.
  if (
    numeric.length &&
    numeric.every((line) => /^\s*[+−-]?\d+(,\d+)?\s*$/.test(line)) &&
    numeric.some((line) => line.includes(","))
  ) {
    if (columns === 1 || numeric.length === 1 || numeric.some((line) => !line.includes(",")))
      return lines.map((line) => [line.trim()]);
    throw new Unreadable("paste.comma", { text: numeric[0].trim() });
  }
  const spaced = (numeric.length ? numeric : lines).every((line) =>
    line
      .trim()
      .split(/\s+/)
      .every((cell) => !cell.includes(",") || /^[+−-]?\d+,\d+(e[+−-]?\d+)?$/i.test(cell)),
  );
  return lines.map((line) =>
    line
      .trim()
      .split(spaced ? /\s+/ : ",")
      .map((cell) => cell.trim()),
  );
}

/** Leaves out a title, a header, a column of row names, and empty columns. @param {string[][]} rows */
function withoutMargins(rows) {
  const isData = (/** @type {string[]} */ [head, ...rest]) =>
    isNumber(head) || (rest.some(isNumber) && rest.every((cell) => !cell || isNumber(cell)));
  const first = rows.findIndex(isData);
  if (first < 0) return rows;
  // A spreadsheet's header of numbers shows by its empty corner, above the row names.
  const named =
    rows.length > first + 1 && rows[first][0] === "" && rows.slice(first + 1).every((row) => /^\p{L}/u.test(row[0]));
  const body = rows.slice(first + Number(named));
  const names = body.every((row) => /^\p{L}/u.test(row[0]) && !/^(nan|inf)/i.test(row[0]));
  return body.map((row) => row.filter((_, at) => !(at === 0 && names) && body.some((other) => other[at])));
}

/**
 * Throws `Unreadable`, naming the row and column of a cell that is no number.
 * @param {string} text
 * @param {number} [columns] How many columns there are to paste into.
 * @returns {number[][]}
 */
export function parseMatrix(text, columns) {
  const rows = /\[\s*[[\d.+−-]/.test(text) ? printedRows(text) : withoutMargins(tableRows(text, columns));
  if (!rows.length || !rows[0].length) throw new Unreadable("paste.nothing", {});
  return rows.map((cells, row) => {
    if (cells.length !== rows[0].length)
      throw new Unreadable("paste.ragged", { row: row + 1, found: cells.length, expected: rows[0].length });
    return cells.map((cell, column) => {
      try {
        return parse(cell);
      } catch (error) {
        throw new Unreadable("paste.cell", {
          row: row + 1,
          column: column + 1,
          cause: /** @type {Unreadable} */ (error).said,
        });
      }
    });
  });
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
