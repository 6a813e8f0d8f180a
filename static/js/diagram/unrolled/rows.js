// Where the rows and steps of an unrolled network go, and how much of each there is room to show.

import * as d3 from "d3";
import { cellOf, isPlain, looksAhead } from "../../model/layer.js";
import { stepsOf } from "../../model/network.js";
import { clamp } from "../../model/numbers.js";
import { outputSeries, seriesOf } from "../series.js";
import { LEAST_GUTTER, placeGutter, WIDEST_GUTTER } from "./gutter.js";

/** @import { Network } from "../../model/types.js" */
/** @import { Viewport } from "../scene.js" */
/** @import { Series } from "../series.js" */

/** With less than this to a step, the steps run together into bands. */
export const APART = 48;
/** The height of a line of the numbers on a backward arrow. */
export const CARRIED = 16;
/** The width of a matrix's name beside a wire. */
export const NAME = 34;
export const LOSS = 26;
const SYMBOLS = 66;
const MARGIN = 14;
const FOOT = 26;
const EASY_GAP = 52;
/** For the back of a room, spare height goes to larger numbers: so many times their size. */
const LARGER = [1.4, 1.3, 1.2, 1.1];

/**
 * One name in a row: its values over their gradients.
 * @typedef {object} Lane
 * @property {Series} series
 * @property {boolean} state
 * @property {number} way Of a state in a box across the steps: 1 if it runs forward, −1 if backward. Otherwise 0.
 * @property {boolean} paired Whether it has gradients.
 * @property {number} columns How many units stand side by side. With 0 they are a picture.
 * @property {number} line The height of a line of units.
 * @property {number} block The height of the values, and of the gradients.
 * @property {number} w
 * @property {number} h
 * @property {number} top
 * @property {number} over The room above it, for the numbers that arrive from there.
 * @property {number} under The room below it, for those from the next step.
 */

/**
 * @typedef {object} Row
 * @property {number} layer −1 for the input; one past the last layer for the targets and losses.
 * @property {Lane[]} lanes The output, then any other states.
 * @property {number} pad The room between its lanes and the box of a layer that is more than one sum; otherwise 0.
 * @property {boolean} whole Whether the layer reads the whole sequence at once.
 * @property {number} w
 * @property {number} h
 * @property {number} top
 * @property {number} under
 * @property {number} gap The room between it and the row above.
 */

/**
 * One degree of detail.
 * @typedef {object} Degree
 * @property {number} most A row with more units than this is drawn in colours.
 * @property {boolean} carried Whether the backward arrows have their numbers.
 * @property {boolean} brief Whether a layer shows its output alone.
 */

/** From the most detail to the least. @type {Degree[]} */
const DEGREES = [16, 8, 6, 4, 3, 2, 1, 0].flatMap((most) => [
  ...(most ? [{ most, carried: true, brief: false }] : []),
  { most, carried: false, brief: false },
  { most, carried: false, brief: true },
]);

/** @param {Network} network */
function contentsOf(network) {
  return d3.range(-1, network.layers.length + 1).map((layer) => {
    const own = network.layers[layer];
    const { states = [], output = "", nodes } = own ? cellOf(own) : {};
    // A layer that looks ahead is not done step by step, so it is one box across them all.
    const whole = !!own && looksAhead(own);
    const read = whole ? [...(nodes?.values() ?? [])].flatMap(({ args }) => args.map(({ name }) => name)) : [];
    const wayOf = (/** @type {string} */ name) =>
      Number(read.includes(`${name}[t-1]`)) - Number(read.includes(`${name}[t+1]`));
    const others = states.filter((name) => name !== output).map((name) => seriesOf(network, { layer, name }));
    const lanes = [outputSeries(network, layer), ...others].map((series) => ({
      series,
      state: !whole && states.includes(series.place.name),
      way: wayOf(series.place.name),
      paired: !!own && !!network.targets,
    }));
    const units = Math.max(...lanes.map(({ series }) => series.units));
    return { layer, lanes, units, pad: own && !isPlain(own) ? 4 : 0, whole };
  });
}

/**
 * The widths that put the most units side by side, if a number fits at all.
 * @param {ReturnType<typeof contentsOf>} contents
 * @param {Degree} degree
 * @param {number} room
 * @param {number} steps
 * @param {Viewport} view
 */
function widthsFor(contents, { most, carried }, room, steps, { slot, width, large }) {
  const lanes = contents.filter(({ units }) => units <= most).flatMap((row) => row.lanes);
  const between = carried ? 30 : width < 600 ? 12 : 18;
  const fitted = (/** @type {number} */ start) => ({ start, type: 1, pitch: Math.min(250, (room - start) / steps) });
  if (!lanes.length) return { across: 0, cell: slot, ...fitted(SYMBOLS) };
  for (let across = Math.max(...lanes.map(({ series }) => series.units)); across > 0; across--) {
    const widest = (/** @type {typeof lanes} */ some) => d3.max(some, ({ series }) => columnsOf(series, across)) ?? 0;
    const [node, state] = [widest(lanes), widest(lanes.filter((lane) => lane.state))];
    const shared = (room - (steps + 0.5) * between) / (steps * node + state);
    // Spare width goes to the arrows first, and only then to wider numbers.
    const airy = Math.max(slot + (large ? 2 : -6), (room - (steps + 0.5) * 70) / (steps * node + state));
    const cell = Math.min(slot + 6, shared, airy, ((room - SYMBOLS) / steps - between) / node);
    if (cell < slot - (width < 600 ? 20 : 12)) continue;
    // The initial state is as far from the first step as the steps are from each other.
    const gap = Math.min(250 - node * cell, (room - (steps * node + state) * cell) / (steps + 0.5));
    return { across, cell, ...fitted(Math.max(SYMBOLS, state && state * cell + gap / 2)) };
  }
  return undefined;
}

/** Lines of equal length, none longer than `across`. @param {Series} series @param {number} across */
const columnsOf = ({ units }, across) => Math.ceil(units / Math.ceil(units / across));

/**
 * How the numbers that arrive from above stand beside their arrow.
 * @param {number} units
 * @param {{pitch: number, cell: number, type: number}} widths
 */
export function besideArrow(units, { pitch, cell, type }) {
  const apart = pitch < 130 ? 7 : 12;
  const room = pitch / 2 + MARGIN - apart - 6;
  const columns = units * Math.max(50, cell - 6) <= room ? units : Math.ceil(units / 4);
  const w = Math.min(cell, room / columns);
  // Where they reach the next step's name for its matrix, that stands higher.
  const crowded = 2 * apart + 8 + room + NAME > pitch;
  return { apart, room, columns, w, h: Math.ceil(units / columns) * CARRIED * type, crowded };
}

/**
 * @param {Network} network
 * @param {ReturnType<typeof contentsOf>} contents
 * @param {Degree} degree
 * @param {NonNullable<ReturnType<typeof widthsFor>>} widths
 * @returns {Row[]}
 */
function rowsFor(network, contents, { most, carried, brief }, widths) {
  const { across, cell, pitch, type } = widths;
  return contents.map(({ layer, lanes: all, units, pad, whole }) => {
    const lanes = all.slice(0, brief ? 1 : undefined).map((lane) => {
      const columns = units <= most ? columnsOf(lane.series, across) : 0;
      const lines = Math.ceil(lane.series.units / columns);
      const line = Math.round(type * (lines > 1 || layer === network.layers.length ? 22 : 25));
      const block = columns ? lines * line : lane.paired ? (brief ? 17 : 20) : 24;
      const sums = carried && columns > 0 && lane.state && lane.paired;
      const beside = besideArrow(lane.series.units, widths);
      const over = sums ? beside.h + 10 : 0;
      const w = columns ? columns * cell : Math.min(pitch * 0.6, 64);
      const h = lane.paired ? 2 * block + 2 : block;
      return { ...lane, columns, line, block, w, h, top: 0, over, under: sums ? lines * CARRIED * type + 1 : 0 };
    });
    const [first, last] = [lanes[0], lanes[lanes.length - 1]];
    const crowded = first.over > 0 && besideArrow(first.series.units, widths).crowded;
    const row = { layer, lanes, whole, pad: pitch < APART && !whole ? 0 : pad, top: 0, h: 0, under: last.under };
    const gap = Math.max(first.over + (crowded ? 18 : 0), carried ? 32 : pitch < APART ? 14 : 18);
    return stack(network, { ...row, gap, w: Math.max(...lanes.map(({ w }) => w)) + 2 * row.pad }, 0);
  });
}

/** Puts a row's lanes under each other, from `top` down. @param {Network} network @param {Row} row @param {number} top */
function stack(network, row, top) {
  let y = top + row.pad;
  row.lanes.forEach((lane, at) => {
    if (at) y += Math.max(lane.columns ? (lane.way ? 26 : 24) : 4, row.lanes[at - 1].under + lane.over);
    lane.top = y;
    y += lane.h;
  });
  const more = row.layer === network.layers.length ? LOSS + (row.lanes[0].columns ? 9 : 4) : row.whole ? 20 : 0;
  return Object.assign(row, { top, h: y + row.pad + more - top });
}

/** @param {Row[]} rows */
const heightOf = (rows, gap = 0) =>
  d3.sum(rows, (row, at) => row.h + row.under + (at < rows.length - 1 ? Math.max(gap, row.gap) : 0)) + FOOT + 6;

/** @param {Network} network @param {Viewport} view @param {number} shown How many steps stand side by side. */
export function placeRows(network, view, shown = stepsOf(network)) {
  const contents = contentsOf(network);
  const widest = d3.max(contents, ({ units }) => (units <= 16 ? Math.min(units, 4) : 1)) ?? 1;
  const easy = (shown + 1) * (widest * view.slot + 76);
  const controls = view.width < 600 ? 4 : clamp(view.width - easy, LEAST_GUTTER, WIDEST_GUTTER);
  const roomy = controls + easy + MARGIN;
  const width = clamp(view.width * view.zoom, view.width, Math.max(view.width, roomy));
  const room = width - controls - MARGIN;

  const possible = DEGREES.flatMap((degree) => {
    const widths = widthsFor(contents, degree, room, shown, view);
    return widths ? { ...widths, ...degree, rows: rowsFor(network, contents, degree, widths) } : [];
  });
  const plainest = possible[possible.length - 1];
  const chosen = possible.find(({ rows }) => heightOf(rows) <= view.height * view.zoom) ?? plainest;
  const larger = (view.large ? LARGER : []).map((type) => ({
    type,
    rows: rowsFor(network, contents, chosen, { ...chosen, type }),
  }));
  const { rows, type } = larger.find((one) => heightOf(one.rows, EASY_GAP) <= view.height) ?? chosen;
  const { pitch, start, cell } = chosen;
  const heights = {
    least: heightOf(plainest.rows),
    needed: heightOf(rows),
    easy: heightOf(rows, pitch < APART ? 24 : EASY_GAP),
  };
  const tallest = heightOf(possible[0].rows);
  const height = Math.max(view.height, heights.needed);

  // Pictures take up some of the spare height, and the wires between the rows the rest.
  const growing = rows.flatMap(({ lanes }) =>
    lanes.filter(({ columns, series }) => !columns && series.place.layer !== undefined),
  );
  const growth = Math.min(70, ((height - heights.needed) * 0.6) / growing.length);
  for (const lane of growing)
    Object.assign(lane, { h: lane.h + growth, block: lane.block + growth / (lane.paired ? 2 : 1) });
  for (const row of rows) stack(network, row, 0);
  const gap = d3.range(84, 0, -2).find((even) => heightOf(rows, even) <= height) ?? 0;
  let y = (height + heightOf(rows, gap)) / 2 - FOOT - view.top;
  const foot = y + 13;
  for (const row of rows) {
    row.gap = Math.max(gap, row.gap);
    stack(network, row, y - row.under - row.h);
    y = row.top - row.gap;
  }

  const blocks = controls < LEAST_GUTTER ? [] : placeGutter(network, rows, controls, height, view.top);
  const numeric = rows.flatMap(({ lanes }) => lanes.filter(({ columns }) => columns));
  const left = controls + start + Math.max(0, (room - start - pitch * shown) / 2);
  return {
    ...{ rows, blocks, pitch, cell, type, controls, start, foot, width, height, heights },
    gutter: controls + start,
    /** Where step 0's column begins. */
    left: left - view.left,
    top: rows[rows.length - 1].top - 5,
    mostZoom: Math.max(
      1,
      view.zoom === 1 && chosen.most === 16 && chosen.carried && cell >= view.slot - 7 ? 1 : roomy / view.width,
      tallest / view.height,
    ),
    detail:
      d3.sum(numeric, ({ series, columns }) => (columns < series.units ? 7 : 8)) +
      (chosen.brief ? 0 : 2) +
      (numeric.some(({ under }) => under) ? 4 : 0) +
      blocks.filter(({ grids }) => grids.length).length +
      Number(view.large || pitch - (d3.max(numeric, ({ w }) => w) ?? 0) >= 46) / 2 +
      Number(view.large || heights.easy <= height) -
      (height > view.height ? 99 : 0),
  };
}

/** @typedef {ReturnType<typeof placeRows>} Places */
