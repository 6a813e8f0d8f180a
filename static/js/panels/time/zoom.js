// The part of the triangle that is in view, in whole steps.

/** @typedef {{t: number, s: number, size: number}} Wanted The first row and column, and the number of columns. */
/** @typedef {Wanted & {rows: number}} View As many rows as columns, if the table has that many. */
/** @typedef {{first: number, steps: number}} Extent The table's first row, and the length of the sequence. */

const FEWEST = 4;

/** The nearest view that lies within the table. @param {Wanted} view @param {Extent} extent @returns {View} */
export function fitted(view, { first, steps }) {
  const size = Math.min(steps, Math.max(FEWEST, Math.round(view.size)));
  const rows = Math.min(size, steps - first);
  const t = Math.max(first, Math.min(steps - rows, Math.round(view.t)));
  // A view that lay wholly above the diagonal would be empty.
  return { t, s: Math.max(0, Math.min(steps - size, t + rows - 1, Math.round(view.s))), size, rows };
}

/**
 * Zooms by a factor, and by one step at least, so that the point (t, s) stays where it is.
 * @param {View} view
 * @param {number} factor Below 1 zooms in.
 * @param {{t: number, s: number}} about
 * @param {Extent} extent
 */
export function zoomed(view, factor, about, extent) {
  const wanted = factor < 1 ? Math.floor(view.size * factor) : Math.ceil(view.size * factor);
  const { size, rows } = fitted({ ...view, size: wanted }, extent);
  const t = about.t - ((about.t - view.t) * rows) / view.rows;
  return fitted({ t, s: about.s - ((about.s - view.s) * size) / view.size, size }, extent);
}

/** Moves as little as it takes to show a cell. @param {View} view @param {number} t @param {number} s @returns {Wanted} */
export const showing = (view, t, s) => ({
  t: Math.max(t - view.rows + 1, Math.min(view.t, t)),
  s: Math.max(s - view.size + 1, Math.min(view.s, s)),
  size: view.size,
});
