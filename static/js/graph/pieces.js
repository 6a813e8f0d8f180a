// The size and the parts of each node, around a wire that runs through it at y = 0: values above, gradients below.

import { emsOf } from "../charts/maths-text.js";
import { sizeOf } from "../model/arrays.js";
import { gridOf } from "../model/drawn-cells.js";
import { visible } from "../model/samples.js";
import { t } from "../state/words.js";
import { shortened, signOf, spelledShape, wrapped } from "./gates.js";

/** @import { Block, Body, FlowNode, FlowWire, Knob, Label, Picture } from "./types.js" */

/**
 * @typedef {object} Piece
 * @property {number} w
 * @property {number} half How far it reaches above or below the wire.
 * @property {number} out Where the wire leaves what is drawn.
 * @property {number} [indent] Where its box begins, after its name.
 * @property {Block[]} blocks
 * @property {Label[]} labels
 * @property {Body} [body]
 * @property {Knob} [knob]
 */

/**
 * @typedef {object} Detail
 * @property {number} digits
 * @property {boolean} tight Whether a given's name stands over its box, and its numbers are not repeated on its wire.
 * @property {boolean} compact In a graph: whether matrices that have no name are heatmaps. In a layer: whether its
 *   parameters are only named, in the gates that use them.
 */

export const GATE = 44;
export const STUB = 18;
const LINE = 22;
const MOST_BRANCHES = 5;
const [MOST_ROWS, MOST_COLUMNS] = [10, 8];
const NAME_SIZE = 19;

/** @param {FlowNode} node */
export const isArray = (node) => sizeOf(node.shape) > 1;

/** @param {FlowNode} node */
export function fitsAsNumbers(node) {
  const { rows, columns } = gridOf(node);
  return rows <= MOST_ROWS && columns <= MOST_COLUMNS;
}

/** A node's name as a label, and about how wide it is. @param {FlowNode} node */
export function nameOf({ symbol }, most = 14) {
  const [text, below] = symbol.map((part) => shortened(String(part), most));
  return { name: { text, below }, width: (widthOf(text) + 0.7 * widthOf(below)) * NAME_SIZE };
}

/** In ems, of text in which an underscore is shown as it is. @param {string} text */
const widthOf = (text) => emsOf(text.replaceAll("_", "-"));

/** An array's shape, and which of its matrices is drawn. @param {FlowNode} node */
export function noteOn({ shape, sheet = [] }) {
  if (shape.length < 2 && !sheet.length) return shape.length ? t("graph.vector", { length: shape[0] }) : "";
  const chosen = sizeOf(shape.slice(0, sheet.length)) > 1 ? `[${sheet.map((at) => at + 1).join(", ")}]` : "";
  return chosen ? t("graph.sheet_of", { chosen, shape: spelledShape(shape) }) : spelledShape(shape);
}

/** The tokens of an array's rows and columns. @param {FlowNode} node @param {{w: number, h: number}} cell */
export function tokensOf({ tokens = [], every }, { w, h }) {
  const [rows = [], columns = []] = tokens.map((words, axis) =>
    words.filter((_, at) => at % every[axis] === 0).map((word) => shortened(visible(word).replaceAll(" ", "␣"), 7)),
  );
  /** Where they would touch, only every second, third, … is written. @param {string[]} words @param {number} apart */
  const thinned = (words, apart) => words.map((word, at) => (at % Math.ceil(apart) ? "" : word));
  const widest = Math.max(0, ...columns.map(widthOf)) * 12;
  return { rows: thinned(rows, 12 / h), columns: thinned(columns, widest <= w ? 1 : (widest + 6) / w) };
}

/** @param {ReturnType<typeof tokensOf>} tokens @param {Block} block @returns {Label[]} */
export const tokenLabels = ({ rows, columns }, { x, y, w, h }) => [
  ...rows.map((text, at) => ({ text, x: x - 4, y: y + (at + 0.5) * h, style: "token before" })),
  ...columns.map((text, at) => ({ text, x: x + (at + 0.5) * w, y: y - 9, style: "token" })),
];

export class Pieces {
  /** @param {Picture} picture @param {Detail} detail */
  constructor(picture, { digits, tight, compact }) {
    this.picture = picture;
    this.tight = tight;
    this.compact = compact && picture.alone;
    this.namesParameters = compact && !picture.alone;
    this.slot = 50 + 9 * Math.min(Math.max(0, digits - 3), 8);
    /** @type {"derivative" | "grad" | undefined} */
    this.below = picture.by ? "derivative" : picture.backward ? "grad" : undefined;
    /** @type {FlowWire[][]} */
    this.leaving = picture.nodes.map(() => []);
    for (const wire of picture.wires) this.leaving[wire.from].push(wire);
  }

  /** @param {number} at */
  isWrittenIn = (at) => this.namesParameters && this.picture.nodes[at].kind === "given" && this.leaving[at].length > 0;

  /** Whether a node has so many wires that each starts afresh from its name, beside the gate that it enters. @param {number} at */
  isRepeated = (at) => this.leaving[at].length > MOST_BRANCHES;

  /** The start of such a wire. @param {number} at @returns {Piece} */
  repeat(at) {
    const { name, width } = nameOf(this.picture.nodes[this.picture.wires[at].from]);
    const { w = 0, half = 0, blocks = [] } = this.branch(at) ?? {};
    const labels = [{ ...name, x: width, y: 0, style: "name before" }];
    const moved = blocks.map((block) => ({ ...block, x: block.x + width + 6 }));
    return { w: width + 6 + w, half: Math.max(half, 14), out: width + 6, blocks: moved, labels };
  }

  /**
   * One number, by its left and its middle.
   * @param {Pick<Block, "node" | "side" | "style" | "echo" | "wire">} what
   * @param {number} x
   * @param {number} middle
   * @returns {Block}
   */
  single(what, x, middle, w = this.slot, h = LINE) {
    return { ...what, x, y: middle - h / 2, w, h, rows: 1, columns: 1 };
  }

  /** The two numbers on a stretch of wire. @param {number} node @param {number} x */
  onWire(node, x, echo = false) {
    const sides = this.sidesOf(node);
    return sides.map((side, at) => this.single({ node, side, style: "bare", echo }, x, at ? 14 : -14));
  }

  /** @param {number} node @returns {Block["side"][]} */
  sidesOf = (node) => (this.below && this.picture.nodes[node].kind !== "literal" ? ["value", this.below] : ["value"]);

  /** The cells of an array. @param {FlowNode} node @param {boolean} minor */
  cellsOf(node, minor) {
    const { rows, columns } = gridOf(node);
    if (fitsAsNumbers(node) && !(minor && this.compact && columns > 1))
      return { rows, columns, w: this.slot + 2, h: 24, style: /** @type {const} */ ("grid") };
    const side = Math.max(2, Math.min(14, Math.floor(112 / Math.max(rows, columns))));
    return {
      rows,
      columns,
      w: columns === 1 ? 14 : side,
      h: rows === 1 ? 14 : side,
      style: /** @type {const} */ ("heat"),
    };
  }

  /** @param {number} at @returns {Piece} */
  node(at) {
    const node = this.picture.nodes[at];
    if (node.kind !== "gate") return isArray(node) ? this.array(at, 0) : this.source(at);
    const lines = wrapped(signOf(node, this.writtenInto(at)));
    const font = node.op ? (lines.join("").length === 1 ? 21 : 15) : 13.5;
    const w = Math.max(GATE, Math.max(...lines.map(widthOf)) * font * (node.op ? 1 : 1.08) + 16);
    const body = { node: at, x: 0, y: 0, w, h: GATE, lines, font };
    const knob = node.folded === undefined ? undefined : { node: at, x: w / 2, y: GATE / 2 + 12 };
    if (isArray(node)) return { ...this.array(at, w + STUB), body, knob };
    const ends = this.picture.alone && node.name === this.picture.output;
    const { name } = nameOf(node, Math.floor((w + 30) / 10));
    const labels = node.named && !ends ? [{ ...name, x: w / 2, y: -GATE / 2 - 15, style: "name" }] : [];
    return { w: w + this.slot + 2, half: GATE + 2, out: w, blocks: this.onWire(at, w + 2), labels, body, knob };
  }

  /** For each wire of a gate: the name that is written in place of it, if one is. @param {number} at */
  writtenInto(at) {
    const { nodes, wires } = this.picture;
    return wires.filter(({ to }) => to === at).map(({ from }) => (this.isWrittenIn(from) ? nodes[from].name : ""));
  }

  /** A single number that is not computed here. @param {number} at @returns {Piece} */
  source(at) {
    const { name, width } = nameOf(this.picture.nodes[at]);
    const [w, alone] = [this.slot + 8, this.leaving[at].length === 1];
    const x = this.tight ? Math.max(1, (width - w) / 2) : width + 12;
    const [, below] = this.sidesOf(at);
    const blocks = [this.single({ node: at, side: "value", style: "box" }, x, 0, w, 38)];
    if (below) blocks.push(this.single({ node: at, side: below, style: "pill" }, x + 2, 35, w - 4, 24));
    const piece = { half: 46, indent: x, out: x + w, blocks };
    if (this.tight) {
      const labels = [{ ...name, x: x + w / 2, y: -34, style: "name" }];
      return { ...piece, w: x + w + Math.max(x, alone ? 0 : STUB), labels };
    }
    if (alone) blocks.push(...this.onWire(at, x + w + 4, true));
    const labels = [{ ...name, x: x - 10, y: 0, style: "name before" }];
    return { ...piece, w: x + w + (alone ? this.slot + 4 : STUB), labels };
  }

  /** @param {number} at @param {number} left @returns {Piece} */
  array(at, left) {
    const { picture } = this;
    const node = picture.nodes[at];
    const cells = this.cellsOf(node, !node.named);
    const [width, height] = [cells.columns * cells.w, cells.rows * cells.h];
    const own = node.named ? nameOf(node) : { name: { text: "" }, width: 0 };
    const note = noteOn(node);
    const [, below] = this.sidesOf(at);
    const isGiven = picture.upstream && below === "grad" && node.name === picture.output;
    const sampled = Math.max(...node.every) > 1 && t("graph.sampled", { count: node.every[0] * node.every[1] });
    const footing = (isGiven && t("graph.upstream_given")) || sampled || "";
    const overhang = Math.max(0, own.width + emsOf(note) * 11 + 6 - width, emsOf(footing) * 11 - width) / 2;
    const tokens = tokensOf(node, cells);
    // What a gate makes of a matrix mostly keeps its rows, and only a grid of token by token names them again.
    if (left && !tokens.columns.length && node.name !== picture.output) tokens.rows = [];
    const gutter = tokens.rows.length ? Math.max(...tokens.rows.map(widthOf)) * 12 + 8 : 0;
    const x = left ? left + gutter : Math.max(overhang, gutter);
    const header = tokens.columns.length ? 17 : 0;
    const top = below ? -height - 3 : -height / 2;
    const blocks = this.sidesOf(at).map((side, lower) => ({ ...cells, node: at, side, x, y: lower ? 3 : top }));
    // Over a flat array, the heading must still clear the gate beside it.
    const reach = Math.max(-top, left && overhang > STUB ? GATE / 2 : 0);
    /** @type {Label[]} */
    const labels = [{ ...own.name, x: x + width / 2, y: -reach - header - 15, note, style: "name" }];
    labels.push(...blocks.flatMap((block, lower) => tokenLabels(lower ? { ...tokens, columns: [] } : tokens, block)));
    if (footing) labels.push({ x: x + width / 2, y: reach + 14, text: footing, style: "note" });
    const w = x + width + Math.max(overhang, this.leaving[at].length > 1 ? 12 : 4);
    return { w, half: Math.max(reach + header + 26, left ? GATE : 0), out: x + width, blocks, labels };
  }

  /** Where a wire leaves the picture. @param {FlowWire} wire @returns {Piece | undefined} */
  exit({ from, exit, step = 0 }) {
    const { nodes, alone, last, layer } = this.picture;
    if (exit === "output" && alone) {
      if (isArray(nodes[from])) return undefined;
      const { name, width } = nameOf(nodes[from], 8);
      const w = Math.max(this.slot + 10, width + 16);
      const blocks = [this.single({ node: from, side: "value", style: "total", echo: true }, 0, 0, w, 54)];
      return { w, half: 30, out: w, blocks, labels: [{ ...name, x: w / 2, y: -13, style: "name on-total" }] };
    }
    const onward = layer === "loss" ? "total" : last ? "loss" : "layer";
    const text = t(`graph.exit.${exit === "output" ? onward : exit}`, { step: step + 1 });
    const w = emsOf(text) * 12 + 8;
    return { w, half: 14, out: w, blocks: [], labels: [{ x: 6, y: 0, text, style: "note after" }] };
  }

  /** What is written on one of several wires that leave a node. @param {number} at @returns {Piece | undefined} */
  branch(at) {
    const { from } = this.picture.wires[at];
    const node = this.picture.nodes[from];
    if (this.leaving[from].length < 2 || node.kind === "literal") return undefined;
    const share = /** @type {const} */ ({ node: from, wire: at, side: "share" });
    if (!isArray(node)) {
      const blocks = this.onWire(from, 0, true);
      if (this.below === "grad") blocks[1] = { ...blocks[1], ...share, echo: false };
      return { w: this.slot, half: 25, out: 0, blocks, labels: [] };
    }
    if (this.below !== "grad") return undefined;
    const cells = this.cellsOf(node, true);
    const height = cells.rows * cells.h;
    const blocks = [{ ...cells, ...share, x: 0, y: this.tight ? -height / 2 : 6 }];
    return { w: cells.columns * cells.w, half: this.tight ? height / 2 : height + 6, out: 0, blocks, labels: [] };
  }
}
