// Where the parts of each cell go in its diagram, after the pictures in Christopher Olah's "Understanding LSTM
// Networks". A drawing holds places only: what each part computes is read from the cell's declared equations.

/** @import { Cell } from "../../model/types.js" */

export const SIZE = { width: 900, height: 392 };
export const BODY = { x: 118, y: 14, width: 652, height: 330 };

/**
 * Points are flat lists: x, y, x, y, …
 * @typedef {object} Drawing
 * @property {Record<string, number[]>} numbers Where each quantity's value and gradient stand.
 * @property {[string, number, number, string?][]} operators The quantity, the place, and the sign unless it is a function.
 * @property {[string, string, number[]][]} wires The quantity carried, the one that it goes into, and the way there.
 *   A wire into "" leaves the cell.
 * @property {number} [onBand] Where along the band its part of the gradient stands, once it has passed the gate.
 */

const [TOP, GATE, FUNCTION, SUM, BUS, BELOW] = [52, 170, 220, 270, 320, 370];
const [IN, OUT, EDGE] = [56, 832, 898];

/**
 * A gate over the line that carries x and h₋.
 * @param {string} k
 * @param {number} x
 * @param {number[] | null} fromState The way from h₋ to that line, if the gate's sum reads it.
 * @returns {Drawing}
 */
const gate = (k, x, fromState) => ({
  numbers: { [`z_${k}`]: [x, SUM], [k]: [x, GATE] },
  operators: [[k, x, FUNCTION]],
  wires: [
    ["x", `z_${k}`, fromState ? [170, BELOW, 170, BUS, x, BUS, x, SUM] : [170, BELOW, x, BELOW, x, SUM]],
    [`z_${k}`, k, [x, SUM, x, GATE]],
    ...(fromState
      ? [/** @type {[string, string, number[]]} */ (["h₋", `z_${k}`, [...fromState, x, BUS, x, SUM]])]
      : []),
  ],
});

/** @param {Drawing[]} parts @returns {Drawing} */
const together = (...parts) => ({
  numbers: Object.assign({ x: [170, BELOW] }, ...parts.map(({ numbers }) => numbers)),
  operators: parts.flatMap(({ operators }) => operators),
  wires: parts.flatMap(({ wires }) => wires),
  onBand: parts.find(({ onBand }) => onBand)?.onBand,
});

const PLAIN = together({
  numbers: { "h₋": [IN, GATE], z: [340, GATE], h: [OUT, GATE] },
  operators: [["h", 560, GATE]],
  wires: [
    ["h₋", "z", [IN, GATE, 340, GATE]],
    ["x", "z", [170, BELOW, 340, BELOW, 340, GATE]],
    ["z", "h", [340, GATE, OUT, GATE]],
    ["h", "", [OUT, GATE, EDGE, GATE]],
  ],
});

const WITH_CELL_STATE = together(...["f", "i", "g", "o"].map((k, at) => gate(k, 211 + 120 * at, [IN, BUS])), {
  numbers: { "c₋": [IN, TOP], "h₋": [IN, BUS], c: [OUT, TOP], a_c: [705, 150], h: [OUT, BUS] },
  onBand: 158,
  operators: [
    ["c", 211, TOP, "×"],
    ["c", 451, 108, "×"],
    ["c", 451, TOP, "+"],
    ["a_c", 705, 98],
    ["h", 705, FUNCTION, "×"],
  ],
  wires: [
    ["c₋", "c", [IN, TOP, OUT, TOP]],
    ["f", "c", [211, GATE, 211, TOP]],
    ["i", "c", [331, GATE, 331, 108, 451, 108]],
    ["g", "c", [451, GATE, 451, TOP]],
    ["c", "a_c", [705, TOP, 705, 150]],
    ["o", "h", [571, GATE, 638, GATE, 638, FUNCTION, 705, FUNCTION]],
    ["a_c", "h", [705, 150, 705, BUS, OUT, BUS]],
    ["c", "", [OUT, TOP, EDGE, TOP]],
    ["h", "", [OUT, BUS, EDGE, BUS]],
  ],
});

const DOWN = [IN, TOP, 140, TOP, 140, BUS];
const BLENDING = together(gate("r", 215, DOWN), gate("u", 462, DOWN), gate("n", 702, null), {
  numbers: { "h₋": [IN, TOP], v: [616, 108], h: [OUT, TOP] },
  onBand: 402,
  operators: [
    ["z_n", 338, GATE, "×"],
    ["h", 462, TOP, "×"],
    ["v", 514, 108],
    ["h", 702, 108, "×"],
    ["h", 702, TOP, "+"],
  ],
  wires: [
    ["h₋", "h", [IN, TOP, OUT, TOP]],
    ["u", "h", [462, GATE, 462, TOP]],
    ["u", "v", [462, GATE, 462, 108, 616, 108]],
    ["v", "h", [616, 108, 702, 108]],
    ["n", "h", [702, GATE, 702, TOP]],
    ["h", "", [OUT, TOP, EDGE, TOP]],
  ],
});

const TO_CANDIDATE = [338, 303, 600, 303, 600, SUM, 702, SUM];
const RESET_AFTER = together(BLENDING, {
  numbers: { z_hn: [338, 108] },
  operators: [],
  wires: [
    ["h₋", "z_hn", [IN, TOP, 338, TOP, 338, 108]],
    ["r", "z_n", [215, GATE, 338, GATE]],
    ["z_hn", "z_n", [338, 108, ...TO_CANDIDATE]],
  ],
});
const RESET_BEFORE = together(BLENDING, {
  numbers: { h_r: [338, 235] },
  operators: [],
  wires: [
    ["h₋", "h_r", [IN, TOP, 338, TOP, 338, 235]],
    ["r", "h_r", [215, GATE, 338, GATE]],
    ["h_r", "z_n", [338, 235, ...TO_CANDIDATE]],
  ],
});

/** The drawing that has a place for every quantity of a built-in cell with a state. @param {Cell} cell */
export const drawingOf = ({ equations, nodes }) =>
  [PLAIN, WITH_CELL_STATE, RESET_AFTER, RESET_BEFORE].find(
    ({ numbers }) => !nodes && equations.every(({ name }) => name in numbers),
  );
