// Where the rows and steps of an unrolled network go, and how much of each there is room to show.

import { cellOf, isPlain, sizesOf, stepsOf } from "../model/network.js";
import { clamp } from "./scene.js";

/** @import { Network } from "../model/types.js" */
/** @import { Viewport } from "./scene.js" */

/** With less than this to a step, the steps run together into bands. */
export const APART = 48;
export const LINE = 21;
export const PARAMETER_WIDTH = 43;
export const NAME_WIDTH = 24;

/**
 * @typedef {object} Row
 * @property {number} layer −1 for the input; one past the last layer for the targets and losses.
 * @property {number} units
 * @property {"single" | "numbers" | "bands"} level One value over its gradient; a list of both; or pictures.
 * @property {boolean} parameters Whether the layer's parameters are written out beside it.
 * @property {boolean} brief Whether its bands are those of the output alone.
 * @property {number} y
 * @property {number} h The height of a node.
 * @property {number} w
 * @property {number} room The height that the row takes up.
 */

/** The columns of each of a layer's parameters. @param {import("../model/types.js").Layer} layer @returns {number[]} */
export const parameterColumns = (layer) =>
  Object.keys(cellOf(layer).parameters).map((name) => layer[name][0].length ?? 1);

/** The bands of a layer's row from the top: each state, or else the output, over its gradient. @param {Network} network @param {Pick<Row, "layer" | "y" | "h" | "brief">} row */
export function bandsOf(network, { layer, y, h, brief }) {
  const { states, output } = cellOf(network.layers[layer]);
  const bands = (states.length && !brief ? states : [output]).flatMap((name) =>
    (network.targets ? [false, true] : [false]).map((grad) => ({ name, grad })),
  );
  const pitch = (h + 3) / bands.length;
  return bands.map((band, at) => ({ ...band, y: y - h / 2 + (at + 0.5) * pitch - 1.5, h: pitch - 3 }));
}

/** @param {Network} network @param {Viewport} view @param {number} shown How many steps stand side by side. */
export function placeRows(network, view, shown = stepsOf(network)) {
  const { slot } = view;
  const sizes = sizesOf(network);
  const small = view.width < 600;
  const widthOf = (/** @type {number[]} */ columns) =>
    columns.reduce((sum, n) => sum + NAME_WIDTH + n * PARAMETER_WIDTH + 4, 0);
  const written = network.layers.map((layer, at) => {
    const fits = isPlain(layer) && sizes[at + 1] <= 3 && widthOf(parameterColumns(layer)) <= view.width * 0.29;
    return fits && !small ? widthOf(parameterColumns(layer)) : 0;
  });
  const controls = small ? 0 : Math.max(150, ...written) + 12;
  const gutter = controls + (small ? 50 : 66);
  const widest = Math.max(...sizes.slice(1).map((units) => (units > 1 && units <= 16 ? 2 * slot : slot + 8)));
  const roomy = gutter + slot + shown * (widest + 56);
  const width = clamp(view.width * view.zoom, view.width, Math.max(view.width, roomy));
  const start = (width - gutter - slot - 14) / shown >= slot + 14 ? slot + 2 : 0;
  const pitch = Math.min(230, (width - gutter - start - 12) / shown);

  /** @param {number} mostUnits @returns {Row[]} */
  const rowsWith = (mostUnits, brief = false) =>
    [...sizes, sizes[sizes.length - 1]].map((units, at) => {
      const given = at === 0 || at === sizes.length;
      const paired = !given && units > 1 && !!network.targets;
      const w = paired ? 2 * slot : given ? slot - 2 : slot + 8;
      const level =
        pitch < w + (paired ? 22 : 8) || units > mostUnits ? "bands" : units === 1 && !given ? "single" : "numbers";
      const parameters = !!written[at - 1];
      let h = {
        single: 34,
        numbers: units * LINE + 6,
        bands: given
          ? 24
          : brief
            ? 36
            : 8 + 20 * Math.max(2, bandsOf(network, { layer: at - 1, y: 0, h: 0, brief }).length),
      }[level];
      if (at === sizes.length) h += pitch < slot + 6 ? 26 : 30;
      const room = Math.max(level === "single" ? h + 22 : h, parameters ? units * LINE + 30 : 0);
      return {
        layer: at - 1,
        units,
        level,
        parameters,
        brief,
        y: 0,
        h,
        w: level === "bands" ? Math.min(pitch * 0.6, 64) : w,
        room,
      };
    });
  const LEAST_GAP = 14;
  const FOOT = 26;
  const needs = (/** @type {Row[]} */ rows) => rows.reduce((sum, { room }) => sum + room + LEAST_GAP, FOOT);
  const rows =
    [16, 8, 4, 2].map((most) => rowsWith(most)).find((tried) => needs(tried) <= view.height * view.zoom) ??
    rowsWith(1, true);
  const height = Math.max(view.height, needs(rows));

  // Pictures take up some of the spare height, and the wires between the rows the rest.
  const growing = rows.filter(({ level, layer }) => level === "bands" && layer >= 0 && layer < network.layers.length);
  const growth = Math.min(90, ((height - needs(rows)) * 0.6) / growing.length);
  for (const row of growing) {
    row.h += growth;
    row.room = Math.max(row.room, row.h);
  }
  const gap = LEAST_GAP + Math.min(60, (height - needs(rows)) / rows.length);
  const used = rows.reduce((sum, { room }) => sum + room + gap, -gap);
  let y = (height - FOOT + used) / 2 + 3 - view.top;
  const foot = y + 15;
  for (const row of rows) {
    row.y = y - row.room / 2 - (row.level === "single" && row.room <= row.h + 30 ? 9 : 0);
    y -= row.room + gap;
  }
  const left = gutter + start + Math.max(0, (width - gutter - start - 12 - pitch * shown) / 2);
  return {
    rows,
    pitch,
    controls,
    gutter,
    start,
    /** Where step 0's column begins. */
    left: left - view.left,
    top: y + gap - 8,
    foot,
    width,
    height,
    mostZoom: Math.max(1, roomy / view.width, needs(rowsWith(16)) / view.height),
    detail:
      rows.filter(({ level }) => level !== "bands").length +
      rows.filter(({ parameters }) => parameters).length -
      (height > view.height ? 9 : 0) +
      Number(pitch - widest >= 46),
  };
}

/** @typedef {ReturnType<typeof placeRows>} Places */
