// A grid of losses as filled contours, some with their level.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { palette } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { format } from "../../model/numbers.js";
import { rem } from "../../state/preferences.js";

/** @typedef {{across: number[], up: number[], losses: number[][]}} Grid */

/** The share of the plane under each level. They are closest near the bottom, and the last two outline a narrow peak. */
const SHARES = [...d3.range(1, 15).map((at) => (at / 14.7) ** 1.8), 0.965, 0.99];

/** The levels are rounded so that they can be printed. @param {Grid} grid */
function contoursOf({ across, up, losses }) {
  const values = losses.flat();
  const sorted = d3.sort(values.filter(Number.isFinite));
  const raw = SHARES.map((share) => d3.quantileSorted(sorted, share) ?? 0);
  const levels = raw.map((level, at) => {
    const round = 10 ** Math.floor(Math.log10((raw[at + 1] ?? sorted.at(-1)) - level));
    return round > 0 && Number.isFinite(round) ? Math.round(level / round) * round : level;
  });
  const tracer = d3.contours().size([across.length, up.length]);
  // Each shape holds what lies below its level, so that an undefined loss is in none.
  const below = values.map((value) => (Number.isNaN(value) ? -Number.MAX_VALUE : -Math.min(value, Number.MAX_VALUE)));
  const wanted = sorted.length ? d3.sort(new Set([...levels, sorted[sorted.length - 1]])).reverse() : [];
  return wanted.map((level) => ({ level, shape: tracer.contour(below, -level) }));
}

/** @param {{grid: Grid, x: d3.ScaleLinear<number, number>, y: d3.ScaleLinear<number, number>, taken: number[][]}} props No label lies on a `taken` place. */
export function Contours({ grid, x, y, taken }) {
  const { surface, value } = palette.value;
  const found = useMemo(() => contoursOf(grid), [grid]);
  // The tracer puts the point i at i + ½.
  const [toX, toY] = [grid.across, grid.up].map((side, at) =>
    d3.scaleLinear([0.5, side.length - 0.5], [side[0], side[side.length - 1]].map(at ? y : x)),
  );
  const placed = found.map(({ level, shape }) => ({
    level,
    rings: shape.coordinates
      .flat()
      .map((ring) => ring.map(([i, j]) => /** @type {[number, number]} */ ([toX(i), toY(j)]))),
  }));
  const [[left, right], [bottom, top], unit] = [x.range(), y.range(), rem.value];
  /** How many contours pass through the cells that a label would touch. @param {number[]} place */
  function crowding([u, v]) {
    const between = (/** @type {number[]} */ [from, to]) => [Math.max(0, Math.floor(from - 0.5)), Math.ceil(to + 0.5)];
    const columns = between([u - 1.3 * unit, u + 1.3 * unit].map(toX.invert));
    const rows = between([v + 0.5 * unit, v - 0.5 * unit].map(toY.invert));
    const around = grid.losses.slice(...rows).flatMap((row) => row.slice(...columns));
    const [least = 0, most = 0] = d3.extent(around);
    return found.filter(({ level }) => level >= least && level <= most).length;
  }
  /** @type {{level: number, at: number[]}[]} */
  const labels = [];
  for (const { level, rings } of placed.slice(1).filter((_, at) => at % 2 === 0)) {
    const inside = rings
      .flat()
      .filter(([u, v]) => u > left + 2 * unit && u < right - 2 * unit && v > top + 2 * unit && v < bottom - 2 * unit);
    const free = inside.filter(([u, v]) =>
      [...labels.map(({ at }) => at), ...taken].every(
        (at) => Math.abs(at[0] - u) > 2.6 * unit || Math.abs(at[1] - v) > unit,
      ),
    );
    // Where it is steep the contours run together, and a label could belong to any of them.
    const fewest = d3.min(free, crowding);
    const clear = free.filter((place) => crowding(place) === fewest);
    const at = d3.least(clear, ([u, v]) => Math.abs(u - (0.35 * left + 0.65 * right)) + 0.01 * v);
    if (at) labels.push({ level, at });
  }
  return html`${placed.map(
    ({ rings }, at) =>
      html`<path class="contour" fill=${d3.interpolateLab(surface, value)(0.03 + (0.36 * at) / SHARES.length)} d=${rings.map((ring) => `${d3.line().digits(1)(ring)}Z`).join("")} />`,
  )}
    ${labels.map(({ level, at }) => html`<text class="level" x=${at[0]} y=${at[1]} dy="0.33em" text-anchor="middle">${format(level, 4)}</text>`)}`;
}
