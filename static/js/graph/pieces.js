// The size and the parts of each node, around a wire that runs through it at y = 0: values above, gradients below.

import { emsOf } from "../charts/maths-text.js";
import { sizeOf } from "../model/network.js";
import { t } from "../state/words.js";
import { shortened, signOf, spelledShape } from "./gates.js";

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

/** @typedef {{digits: number, compact: boolean}} Detail With `compact`, arrays that have no name are heatmaps. */

export const GATE = 44;
export const STUB = 18;
const LINE = 22;
const [MOST_ROWS, MOST_COLUMNS] = [10, 8];
const NAME_SIZE = 19;

/** The rows and columns that are drawn. A vector is a column. @param {FlowNode} node */
export function gridOf({ shape, every }) {
  const columns = shape.length > 1 ? shape[shape.length - 1] : 1;
  return { rows: Math.ceil(sizeOf(shape) / columns / every[0]), columns: Math.ceil(columns / every[1]) };
}

/** @param {FlowNode} node */
export const isArray = (node) => node.shape.length > 0;

/** @param {FlowNode} node */
export function fitsAsNumbers(node) {
  const { rows, columns } = gridOf(node);
  return rows <= MOST_ROWS && columns <= MOST_COLUMNS;
}

export class Pieces {
  /** @param {Picture} picture @param {Detail} detail */
  constructor(picture, { digits, compact }) {
    this.picture = picture;
    this.compact = compact;
    this.slot = 50 + 9 * Math.min(Math.max(0, digits - 3), 8);
    /** @type {"derivative" | "grad" | undefined} */
    this.below = picture.by ? "derivative" : picture.backward ? "grad" : undefined;
    /** @type {FlowWire[][]} */
    this.leaving = picture.nodes.map(() => []);
    for (const wire of picture.wires) this.leaving[wire.from].push(wire);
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
    if (fitsAsNumbers(node) && !(minor && this.compact))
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
    const text = signOf(node);
    const font = text.length === 1 ? 21 : node.op ? 15 : 14;
    const w = Math.max(GATE, emsOf(text) * font * (node.op ? 1 : 1.08) + 16);
    const body = { node: at, x: 0, y: 0, w, h: node.op ? GATE : 36, text, font };
    const knob = node.folded === undefined ? undefined : { node: at, x: w / 2, y: body.h / 2 + 12 };
    if (isArray(node)) return { ...this.array(at, w + STUB), body, knob };
    const name = shortened(node.name, Math.floor((w + 20) / 10));
    const ends = this.picture.alone && node.name === this.picture.output;
    const labels = node.named && !ends ? [{ node: at, x: w / 2, y: -body.h / 2 - 14, text: name, style: "name" }] : [];
    return { w: w + this.slot + 2, half: GATE, out: w, blocks: this.onWire(at, w + 2), labels, body, knob };
  }

  /** A single number that is not computed here. @param {number} at @returns {Piece} */
  source(at) {
    const text = shortened(this.picture.nodes[at].name, 14);
    const [x, w] = [emsOf(text) * NAME_SIZE + 12, this.slot + 8];
    const [, below] = this.sidesOf(at);
    const blocks = [this.single({ node: at, side: "value", style: "box" }, x, 0, w, 38)];
    if (below) blocks.push(this.single({ node: at, side: below, style: "pill" }, x + 2, 35, w - 4, 24));
    const tail = this.leaving[at].length === 1 ? this.onWire(at, x + w + 4, true) : [];
    const labels = [{ node: at, x: x - 10, y: 0, text, style: "name before" }];
    return {
      w: x + w + (tail.length ? this.slot + 4 : STUB),
      half: 46,
      indent: x,
      out: x + w,
      blocks: [...blocks, ...tail],
      labels,
    };
  }

  /** @param {number} at @param {number} left @returns {Piece} */
  array(at, left) {
    const { picture } = this;
    const node = picture.nodes[at];
    const cells = this.cellsOf(node, !node.named);
    const [width, height] = [cells.columns * cells.w, cells.rows * cells.h];
    const [text, note] = [node.named ? shortened(node.name, 14) : "", spelledShape(node.shape)];
    const heading = emsOf(text) * NAME_SIZE + note.length * 6 + 6;
    const [, below] = this.sidesOf(at);
    const isGiven = picture.upstream && below === "grad" && node.name === picture.output;
    const sampled = Math.max(...node.every) > 1 && t("graph.sampled", { count: node.every[0] * node.every[1] });
    const footing = (isGiven && t("graph.upstream_given")) || sampled || "";
    const w = Math.max(width, left ? 0 : heading, emsOf(footing) * 11);
    const x = left || (w - width) / 2;
    const top = below ? -height - 3 : -height / 2;
    const blocks = this.sidesOf(at).map((side, lower) => ({ ...cells, node: at, side, x, y: lower ? 3 : top }));
    /** @type {Label[]} */
    const labels = [{ node: at, x: x + width / 2, y: top - 14, text, note, style: "name" }];
    if (footing) labels.push({ x: x + width / 2, y: 14 - top, text: footing, style: "note" });
    const overhang = left ? Math.max(0, heading - width, w - width) / 2 : (w - width) / 2;
    return { w: x + width + overhang + 4, half: 26 - top, out: x + width, blocks, labels };
  }

  /** Where a wire leaves the picture. @param {FlowWire} wire @returns {Piece | undefined} */
  exit({ from, exit }) {
    const { nodes, alone, last, layer, step } = this.picture;
    if (exit === "output" && alone) {
      if (isArray(nodes[from])) return undefined;
      const text = shortened(nodes[from].name, 8);
      const w = Math.max(this.slot + 10, emsOf(text) * NAME_SIZE + 16);
      const blocks = [this.single({ node: from, side: "value", style: "total", echo: true }, 0, 0, w, 54)];
      return { w, half: 30, out: w, blocks, labels: [{ node: from, x: w / 2, y: -12, text, style: "name on-total" }] };
    }
    const onward = layer === "loss" ? "total" : last ? "loss" : "layer";
    const text = t(`graph.exit.${exit === "output" ? onward : exit}`, { step: step + 2 });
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
    const blocks = [{ ...cells, ...share, x: 0, y: 6 }];
    return { w: cells.columns * cells.w, half: cells.rows * cells.h + 6, out: 0, blocks, labels: [] };
  }
}
