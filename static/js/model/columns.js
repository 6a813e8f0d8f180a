// A first guess at how to learn from a table, which the reader then corrects.

/** @typedef {{columns: string[], rows: (number | string | null)[][], row_numbers: number[], header: boolean, skipped: string[]}} Table */

/**
 * @typedef {object} Choice The options of /api/table/dataset.
 * @property {string[]} inputs
 * @property {string[]} targets
 * @property {boolean} classes
 * @property {boolean} standardise
 * @property {number} test_share
 * @property {number} [steps]
 * @property {number} ahead
 * @property {boolean} skip_incomplete
 */

const FEW_LABELS = 12;

/** @param {Table} table @param {string} name */
export function describeColumn({ columns, rows }, name) {
  const at = columns.indexOf(name);
  const cells = rows.map((row) => row[at]).filter((cell) => cell !== null);
  const numbers = cells.filter((cell) => typeof cell === "number");
  const distinct = new Set(cells).size;
  const numeric = numbers.length > 0 && 2 * numbers.length >= cells.length;
  const few = distinct > 1 && distinct <= FEW_LABELS;
  const counts = numbers.length > FEW_LABELS && numbers.every((value, row) => value === numbers[0] + row);
  const labels = numeric ? few && 2 * distinct <= cells.length && numbers.every(Number.isInteger) : few;
  // Row numbers, names and dates tell the samples apart, and nothing more.
  return { numeric, distinct, labels, useful: numeric ? !counts : few };
}

/** The length of the sequences that a series is first cut into. @param {Table} table */
export const usualSteps = ({ rows }) => Math.max(1, Math.min(16, Math.floor(rows.length / 5)));

/** The last useful column is the target. If it is the only one, it is a series to go on with. @param {Table} table @returns {Choice} */
export function guessChoice(table) {
  const found = table.columns.filter((name) => describeColumn(table, name).useful);
  const counted = table.columns.length === 2 && table.columns.every((name) => describeColumn(table, name).numeric);
  const useful = found.length && !counted ? found : table.columns;
  const target = useful[useful.length - 1];
  const series = useful.length === 1;
  return {
    inputs: series ? useful : useful.slice(0, -1),
    targets: [target],
    classes: describeColumn(table, target).labels,
    standardise: true,
    test_share: table.rows.length < 10 ? 0 : 0.2,
    steps: series ? usualSteps(table) : undefined,
    ahead: 1,
    skip_incomplete: false,
  };
}
