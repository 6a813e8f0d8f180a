// What a layout hands to the painters: shapes in the viewport's coordinates, which hold addresses and no numbers.

/** @import { Beat } from "../model/timeline.js" */
/** @import { Address, Message } from "../model/types.js" */

/** @typedef {{x: number, y: number, w: number, h: number}} Box Placed by its centre. */

/**
 * A number in a box.
 * @typedef {object} MarkParts
 * @property {Address} address
 * @property {string} style Its CSS class, which also picks its outline.
 * @property {number} [font] Its size in pixels. Without it the number shows as a shade alone.
 * @property {string} [prefix]
 * @property {boolean} [snug] Whether the box shrinks to the text.
 * @property {number} [opacity]
 * @property {() => number | undefined} [read] Its number, where that is not the trace's at `address`.
 * @property {Address} [knownWith] The number that it appears together with, if not its own.
 * @property {"above" | "later" | "factor" | "jacobian"} [part] What it is of the gradient at `address`, if not the whole.
 * @property {List} [list] Where it and its fellows close up into one line, if their numbers are short enough.
 * @property {() => number | undefined} [share] For a parameter: the shown sample's share of its gradient.
 * @property {() => void} [choose] What a click does, if not to select `address`.
 * @typedef {Box & MarkParts} Mark
 */

/** @typedef {{x: number, y: number, w: number, centred: boolean}} List A line from x, of a width up to w. */

/** @typedef {{d: string, style: string, opacity?: number}} Shape */

/**
 * Words, a user's text, or a symbol as runs of text: "z", "^1", "_2". A run that starts with "=" is upright.
 * @typedef {{x: number, y: number, style: string, words?: Message, text?: string, symbol?: string[], matrices?: Matrices, opacity?: number, names?: Mark}} Label
 * `names` is one of the marks that it stands beside, which may turn from weights into gradients.
 */

/** @typedef {{layer: number, names: string[]}} Matrices The parameters that a label names. */

/** @typedef {{layer: number, t?: number, unit?: number}} End Layer −1 is the input, and one past the last the loss. */

/**
 * @typedef {object} Wire
 * @property {number[]} curve The eight coordinates of a cubic Bézier curve.
 * @property {End} from
 * @property {End} to
 * @property {Address} [weight] The one weight that it stands for.
 * @property {string[]} [carries] Or the matrices of `to.layer` that it stands for.
 * @property {"forward" | "backward" | "neither"} [way] The pass that it belongs to, if not to both. An arrowhead shows it.
 * @property {string} [style]
 * @property {number} [opacity]
 * @property {() => number | undefined} [forward] What its pulse carries.
 * @property {() => number | undefined} [backward]
 * @property {() => number | undefined} [share] The shown sample's share of its weight's gradient.
 */

/**
 * Many numbers as a picture.
 * @typedef {object} StripParts
 * @property {number} columns
 * @property {number} rows
 * @property {"value" | "grad"} tone
 * @property {(column: number, row: number) => Address} addressAt
 * @property {(address: Address) => number[] | undefined} cellOf The column and row of an address, if it is in the strip.
 * @property {() => {at: (column: number, row: number) => number, most: number} | undefined} numbers
 * @property {boolean} [bars] Whether to draw its one row as bars rather than as colours.
 * @property {(address: Address) => void} [choose]
 * @typedef {Box & StripParts} Strip
 */

/** @typedef {{kind: string, x: number, y: number, layer?: number, t?: number, room?: number}} Control Where an HTML control goes. */

/**
 * The part of the diagram that is to be drawn, in pixels before scaling.
 * @typedef {object} Viewport
 * @property {number} width
 * @property {number} height
 * @property {number} left
 * @property {number} top
 * @property {number} zoom
 * @property {number} slot The width of one number.
 * @property {number} morph From 0 to 1: how far the network is reversed, or folded.
 * @property {boolean} large Whether it is for the back of a room, where larger numbers come before space around them.
 * @property {boolean} bare Whether there are no editing controls.
 * @property {boolean} measuring Whether only the scene's `detail` and `heights` are wanted.
 */

export class Scene {
  /** @type {Shape[]} */ backdrop = [];
  /** @type {Wire[]} */ wires = [];
  /** @type {Strip[]} */ strips = [];
  /** @type {Shape[]} */ grounds = [];
  /** @type {Mark[]} */ marks = [];
  /** @type {Shape[]} */ outlines = [];
  /** @type {Label[]} */ labels = [];
  /** @type {Control[]} */ controls = [];
  /** The size of the whole diagram, of which the viewport may show a part. */
  width = 0;
  height = 0;
  /** The heights at which every layer is in view, at which this much detail is, and at which that is not cramped. */
  heights = { least: 0, needed: 0, easy: 0 };
  /** How much is shown; of two layouts of one network, the higher has more numbers in it. */
  detail = 0;
  /** The zoom beyond which nothing more appears. */
  mostZoom = 1;
  /** Whether the wires run from the loss to the inputs. */
  reversed = false;
  /** How many wires there are too many of to draw. */
  omitted = 0;
  /** The wire of a weight, whether or not it is among `wires`. @type {(address: Address) => Wire | undefined} */
  wireOf = () => undefined;
  /** Where along the whole width a layer or step lies. @type {(part: {layer?: number, t?: number}) => number | undefined} */
  positionOf = () => undefined;
  /** The largest magnitude that any pulse of a pass carries. @type {(backward: boolean) => number} */
  strongest = () => 1;
}

/** A curve that leaves and arrives level. @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
export const across = (x1, y1, x2, y2) => [x1, y1, (x1 + x2) / 2, y1, (x1 + x2) / 2, y2, x2, y2];

/** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
export const straight = (x1, y1, x2, y2) =>
  [0, 1 / 3, 2 / 3, 1].flatMap((f) => [x1 + (x2 - x1) * f, y1 + (y2 - y1) * f]);

const HEAD = 8;

/** A wire that stops short at one end, where its arrowhead goes. @param {number[]} curve @param {"forward" | "backward"} way */
export function arrow(curve, way) {
  const [tip, near] = way === "forward" ? [6, 4] : [0, 2];
  const [dx, dy] = [0, 1].map((axis) => curve[near + axis] - curve[tip + axis]);
  const part = (HEAD + 1) / Math.hypot(dx, dy) || 0;
  const moved = curve.map((along, at) =>
    at - (at % 2) === tip || at - (at % 2) === near ? along + (at % 2 ? dy : dx) * part : along,
  );
  return { curve: moved, way };
}

/** @param {number[]} curve @param {number} f */
export function pointOn([x1, y1, x2, y2, x3, y3, x4, y4], f) {
  const g = 1 - f;
  const [a, b, c, d] = [g * g * g, 3 * g * g * f, 3 * g * f * f, f * f * f];
  return { x: a * x1 + b * x2 + c * x3 + d * x4, y: a * y1 + b * y2 + c * y3 + d * y4 };
}

/** A rectangle with its own radius at the left and at the right. @param {Box} box @param {number} left */
export function rounded({ x, y, w, h }, left, right = left) {
  const [l, r] = [left, right].map((radius) => Math.min(radius, h / 2, left && right ? w / 2 : w));
  const [x0, x1, y0, y1] = [x - w / 2, x + w / 2, y - h / 2, y + h / 2];
  return (
    `M${x0 + l},${y0}H${x1 - r}a${r},${r} 0 0 1 ${r},${r}V${y1 - r}a${r},${r} 0 0 1 ${-r},${r}` +
    `H${x0 + l}a${l},${l} 0 0 1 ${-l},${-l}V${y0 + l}a${l},${l} 0 0 1 ${l},${-l}Z`
  );
}

/** @param {Box} one @param {Box} other */
export const overlap = (one, other, gap = 0) =>
  Math.abs(one.x - other.x) < (one.w + other.w) / 2 + gap && Math.abs(one.y - other.y) < (one.h + other.h) / 2 + gap;

/** Whether a beat covers one end of a wire. @param {Beat} beat @param {End} end */
export const covers = (beat, end) =>
  (beat.layer ?? end.layer) === end.layer &&
  (beat.t ?? end.t) === end.t &&
  (beat.unit ?? end.unit) === (end.unit ?? beat.unit);

/** The product of two numbers that may not have come yet. @param {number | undefined} a @param {number | undefined} b */
export const times = (a, b) => (a === undefined || b === undefined ? undefined : a * b);
