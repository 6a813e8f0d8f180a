// The choice of a table's columns, from the server's guess on.

/**
 * @typedef {object} Table An answer of /api/table.
 * @property {string[]} columns
 * @property {(number | string | null)[][]} rows
 * @property {number[]} row_numbers
 * @property {boolean} header
 * @property {string[]} skipped
 * @property {("number" | "code" | "label" | "id" | "date" | "text" | "sparse")[]} kinds
 * @property {Pick<Choice, "inputs" | "targets" | "classes" | "steps">} guess
 * @property {string | null} sheet
 * @property {string[]} sheets
 */

/**
 * @typedef {object} Choice The options of /api/table/dataset.
 * @property {string[]} inputs
 * @property {string[]} targets
 * @property {boolean} classes
 * @property {string[]} labels
 * @property {boolean} standardise
 * @property {number} test_share
 * @property {number | null} steps
 * @property {number} ahead
 * @property {boolean} skip_incomplete
 * @property {number | null} sample
 * @property {number} seed
 */

/** @param {Table} table @param {string} name */
export const kindOf = ({ columns, kinds }, name) => kinds[columns.indexOf(name)];

/** The length of the sequences that a series is first cut into. @param {Table} table */
export const usualSteps = ({ rows }) => Math.max(1, Math.min(16, Math.floor(rows.length / 5)));

/** @param {Table} table @returns {Choice} */
export const firstChoice = (table) => ({
  ...table.guess,
  labels: [],
  standardise: true,
  test_share: table.rows.length < 10 ? 0 : 0.2,
  ahead: 1,
  skip_incomplete: false,
  sample: null,
  seed: 0,
});

/**
 * Gives a column a role, or takes it away. Outside a series a column is an input or a target, not both.
 * @param {Table} table @param {Choice} choice @param {"inputs" | "targets"} role @param {string} name
 * @returns {Choice}
 */
export function toggled(table, choice, role, name) {
  const other = role === "inputs" ? "targets" : "inputs";
  const had = new Set(choice[role]);
  const next = { ...choice, [role]: table.columns.filter((column) => (column === name) !== had.has(column)) };
  if (!choice.steps && !had.has(name)) next[other] = choice[other].filter((column) => column !== name);
  if (next.targets.join() !== choice.targets.join())
    next.classes = next.targets.length === 1 && kindOf(table, next.targets[0]) === "code";
  return next;
}

/** Every column that could be learnt from. @param {Table} table @param {Choice} choice */
export const allInputs = ({ columns, kinds }, { targets, steps }) =>
  columns.filter((name, at) => ["number", "code", "label"].includes(kinds[at]) && (steps || !targets.includes(name)));
