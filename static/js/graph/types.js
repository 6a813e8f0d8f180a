// The shapes of a graph's picture: as the server sends it, and as it is laid out. See docs/api.md.

/** @import { Address } from "../model/types.js" */

/**
 * An array comes as the entries that are drawn, row by row.
 * @typedef {object} FlowNode
 * @property {string} name
 * @property {"given" | "constant" | "literal" | "gate" | "earlier" | "input" | "previous" | "target"} kind
 * @property {string[]} symbol Its letter, and what stands below it.
 * @property {boolean} named
 * @property {number[]} shape
 * @property {number[]} every Only every so many rows, and so many columns, are drawn.
 * @property {number[]} [sheet] Of an array with several matrices: the indexes of the one that is drawn.
 * @property {number[]} [stacks] The stack that each of those indexes is chosen along.
 * @property {string[][]} [tokens] The names of its rows, and of its columns.
 * @property {SlidWindow} [window]
 * @property {Address} [address] Of its first entry.
 * @property {number[]} value
 * @property {number[]} [grad]
 * @property {boolean} [whole] Whether `grad` is the traced gradient, and not one sample's or step's share of it.
 * @property {number[]} [derivative] In forward mode.
 * @property {string} [op] Of a gate that is one operation.
 * @property {(number | "")[]} [operands] The numbers typed into it; empty where a wire enters.
 * @property {string} [text]
 * @property {string} [line]
 * @property {boolean} [folded] Of the last gate of a line that has several operations.
 * @property {number[]} [before] The cells that the selected entry is computed from.
 * @property {number[]} [after] The cells that are computed from it.
 */

/**
 * Of a convolution or a pool. A place is a cell of its result, and a cell that is not drawn is −1.
 * @typedef {object} SlidWindow
 * @property {string} kind "conv", or the fold of a pool.
 * @property {number} image
 * @property {number} [kernel]
 * @property {number} [rows_stack] Of a signal, whose channels are the result's rows: the stack of their kernels.
 * @property {number[][]} reads For each place, the cells of the image.
 * @property {number[][]} [slopes] The local slope by each of those, unless the image is too large.
 * @property {number[]} [gives] What each place gives, where a folded line does more to it than add.
 * @property {{node: number, cell: number}} [of] The pixel or weight that `uses` is about.
 * @property {{place: number, met: number, upstream: number, slope: number, share: number}[]} [uses]
 */

/**
 * @typedef {object} FlowWire
 * @property {number} from
 * @property {number} [to]
 * @property {"output" | "next" | "rows" | "elsewhere"} [exit] Where it goes, if to no gate of the picture.
 * @property {number} [step] The step that reads a state next.
 * @property {number[]} [share] What comes back along it.
 * @property {number} [slope]
 */

/**
 * @typedef {object} Flow
 * @property {FlowNode[]} nodes
 * @property {FlowWire[]} wires
 * @property {string[][]} gates Those of every part: each one's name, and then the names that it reads.
 * @property {{kind: string, of: string, length: number, at: number}[]} stacks The channels or heads to choose among.
 * @property {Record<string, number[]>} places The rows and columns of each gate that slides a window.
 * @property {number} gates_in_part
 * @property {number} part
 * @property {string} output
 * @property {boolean} folded
 * @property {boolean} backward
 * @property {{forward: number, reverse: number}} sweeps
 */

/**
 * @typedef {object} Context
 * @property {number | "loss"} layer
 * @property {boolean} alone Whether the graph is the whole document.
 * @property {boolean} upstream Whether its output's gradient is given.
 * @property {boolean} last Whether its output goes to the loss.
 * @property {string} shape Of the document that it was made for.
 * @property {Address} [by] What forward mode differentiates by.
 * @property {Address} [of] The entry that `before` and `after` belong to.
 */

/** @typedef {Flow & Context} Picture */

/**
 * A number, or a grid of them.
 * @typedef {object} Block
 * @property {number} node
 * @property {number} [wire] Of a share.
 * @property {"value" | "grad" | "derivative" | "share"} side
 * @property {"box" | "pill" | "bare" | "grid" | "heat" | "total"} style
 * @property {boolean} [echo] Whether it repeats another block further along the same wire.
 * @property {number} x Its left.
 * @property {number} y Its top.
 * @property {number} rows
 * @property {number} columns
 * @property {number} w Of one cell.
 * @property {number} h
 */

/** @typedef {{x: number, y: number, text: string, style: string, below?: string, note?: string}} Label */
/** @typedef {{node: number, x: number, y: number, w: number, h: number, lines: string[], font: number}} Body */
/** @typedef {{node: number, x: number, y: number}} Knob The button that folds or opens a line. */
/** @typedef {{x: number, y: number}} Point */

/**
 * @typedef {object} Route
 * @property {number} wire
 * @property {string} d
 * @property {boolean} [back] Where values and gradients have an arrow each: whether it is the gradients'.
 * @property {Point & {angle: number}} head
 * @property {Point} tag Where its local slope is written.
 */

/**
 * Where everything is. It holds no numbers, so a drag does not lay it out again.
 * @typedef {object} Scene
 * @property {number} width
 * @property {number} height
 * @property {Block[]} blocks
 * @property {Body[]} bodies
 * @property {Label[]} labels
 * @property {Knob[]} knobs
 * @property {Route[]} routes
 * @property {(Point & {node: number})[]} forks
 * @property {(Point & {node: number, w: number})[]} stubs The short arrows from a gate to its array.
 * @property {(Point & {w: number, h: number})[]} places The left, middle and size of each node that is drawn.
 */

/** @typedef {{block: Block, cell: number, knob?: undefined} | {knob: Knob, block?: undefined, cell?: undefined}} Spot */

export {};
