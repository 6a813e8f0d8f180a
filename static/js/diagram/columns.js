// Where the columns of a feed-forward network go, and how much of each unit there is room to show.

import { isPlain } from "../model/layer.js";
import { sizesOf } from "../model/network.js";
import { clamp } from "../model/numbers.js";

/** @import { Network } from "../model/types.js" */
/** @import { Viewport } from "./scene.js" */

/**
 * From least to most: a heat strip; a dot; a and ∂C/∂z; z as well; the bias as well; the symbols as well.
 * Each is listed with the height that one unit needs.
 */
export const ROOM = { strip: 0, dot: 11, output: 46, both: 54, bias: 88, full: 166 };
/** @typedef {keyof typeof ROOM} Level */
const LEVELS = /** @type {Level[]} */ (Object.keys(ROOM));

const GIVEN_ROW = 28;
const WIDEST_ROW = 220;
const WIDEST_GAP = 250;

/**
 * @typedef {object} Column
 * @property {number} layer −1 for the input.
 * @property {number} units
 * @property {Level} level
 * @property {number} x
 * @property {number} w
 * @property {number} row The height of one unit.
 * @property {number} top
 * @property {number} first The first unit in view.
 * @property {number} end One past the last.
 */

/** @param {Column} column @param {number} unit */
export const yOf = ({ top, row }, unit) => top + (unit + 0.5) * row;

/** @param {Network} network @param {Viewport} view */
export function placeColumns(network, view) {
  const { slot, large } = view;
  const sizes = sizesOf(network);
  const layers = sizes.length - 1;
  const small = view.width < 600;
  const margin = small ? 6 : large ? 10 : 20;
  const lossWidth = small ? slot : slot + (large ? 8 : 28);

  /** The widths of an input, a unit and the run from the output to the loss, and the least gap, at each level. */
  const plans = [
    {
      most: /** @type {Level} */ ("full"),
      input: large && !view.morph ? slot - 8 : slot,
      unit: 2 * slot,
      tail: slot + (large ? 24 : 46),
      gap: 44,
    },
    {
      most: /** @type {Level} */ ("output"),
      input: slot - 12,
      unit: slot - 2,
      tail: small ? 8 : slot + 16,
      gap: small ? 16 : 18,
    },
    { most: /** @type {Level} */ ("dot"), input: 18, unit: 18, tail: small ? 8 : slot + 16, gap: 14 },
    { most: /** @type {Level} */ ("dot"), input: 8, unit: 8, tail: small ? 8 : slot + 16, gap: 5 },
  ];
  const needs = (/** @type {(typeof plans)[0]} */ plan, gap = plan.gap) =>
    2 * margin + plan.input + layers * (plan.unit + gap) + plan.tail + lossWidth;
  const roomy = needs(plans[0], 84);
  const width = clamp(view.width * view.zoom, needs(plans[3]), Math.max(view.width, roomy));
  const plan = plans.find((candidate) => needs(candidate) <= width) ?? plans[3];

  const header = large ? 46 : view.bare ? 58 : plan === plans[0] && !small ? 88 : 52;
  const height = Math.max(60, view.height - header - (large ? 0 : 12));
  const tallest = (/** @type {number} */ units) =>
    clamp(height * view.zoom, height, Math.max(height, units * ROOM.bias));
  const overhang = tallest(Math.max(...sizes)) - height;

  const columns = sizes.map((units, at) => {
    const row = Math.min(tallest(units) / units, plan === plans[0] ? WIDEST_ROW : plan === plans[1] ? 100 : 56);
    const fits =
      LEVELS.findLast(
        (level, rank) => ROOM[level] - (large && level === "full" ? 34 : 0) <= row && rank <= LEVELS.indexOf(plan.most),
      ) ?? "strip";
    const numeric = LEVELS.indexOf(plan.most) > 1;
    // A typed layer has no weighted sum and no bias to show beside its output.
    const typed = at > 0 && !isPlain(network.layers[at - 1]) && ROOM[fits] > ROOM.output;
    const level = typed || (at === 0 && numeric && fits === "dot" && row >= GIVEN_ROW) ? "output" : fits;
    const wide = at === 0 ? plan.input : level === "output" ? Math.min(plan.unit, slot + 6) : plan.unit;
    const w =
      level === "strip" ? Math.min(plan.unit, at ? 44 : 24) : level === "dot" ? Math.min(plan.unit, row - 3, 22) : wide;
    // Each column scrolls at its own pace, so that a short one stays in view beside a long one.
    const spare = height - row * units;
    const top = header + (large ? 7 : 0) + (spare > -1 ? spare / 2 : spare * clamp(view.top / overhang, 0, 1));
    const first = clamp(Math.ceil((header - top) / row - 0.01), 0, units - 1);
    const end = clamp(Math.floor((view.height + (large ? 7 : 0) - top) / row + 0.01), first + 1, units);
    return { layer: at - 1, units, level, x: 0, w, row, top, first, end };
  });

  const taken = columns.reduce((sum, { w }) => sum + w, plan.tail + lossWidth);
  const gap = Math.min(WIDEST_GAP, (width - 2 * margin - taken) / layers);
  let x = (width - taken - gap * layers) / 2 - view.left;
  for (const column of columns) {
    column.x = x + column.w / 2;
    x += column.w + gap;
  }
  x -= gap;
  return {
    columns: /** @type {Column[]} */ (columns),
    gap,
    header,
    small,
    targetX: plan.tail > slot ? x + (plan.tail - 10) / 2 + (plan === plans[0] ? -4 : 4) : undefined,
    loss: {
      x: x + plan.tail + lossWidth / 2,
      y: header + (large ? 7 : 0) + height / 2,
      w: lossWidth,
      h: small ? 50 : 60,
    },
    width,
    height: view.height + overhang,
    mostZoom: Math.max(1, roomy / view.width, (Math.max(...sizes) * ROOM.bias) / height),
    detail: columns.reduce((sum, { level }) => sum + LEVELS.indexOf(level), 0),
  };
}
