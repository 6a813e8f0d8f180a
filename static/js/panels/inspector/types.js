// The shapes of the answers that the inspector shows; see docs/api.md.

/** @import { Address, Message } from "../../model/types.js" */

/**
 * @typedef {object} Factor
 * @property {number} value
 * @property {string} tex
 * @property {Address} [of]
 * @property {Address[]} arguments
 * @property {string} [form] TeX in which #0, #1, … stand for the operands.
 * @property {Factor[]} [operands]
 * @property {Term[]} [terms] The sum that it stands for.
 */

/** @typedef {{value: number, factors: Factor[], folded?: number}} Term */
/** @typedef {{value: number, tex: string, rule: string, terms: Term[]}} Working */
/** @typedef {{function: string, z: number[], a: number[], at: Factor, value: number, slope: number}} Curve */
/** @typedef {{value: number, sample?: number, of?: Address, folded?: number}} Share */

/**
 * @typedef {object} Details
 * @property {Address} of
 * @property {Message} meaning
 * @property {Factor[]} users
 * @property {boolean} more_users
 * @property {(Message & {about?: Factor})[]} notes
 * @property {Curve} [curve]
 * @property {Share[]} [shares]
 * @property {Working[]} [steps]
 * @property {Working[]} [slopes]
 * @property {{rule: string, shapes: string}} [matrix]
 */

/** @typedef {Working & Details} Explanation */

/** @typedef {{log10: number, exact?: number}} Count */
/** @typedef {{depth: number, recursion: Count, sweeps: Count, backpropagation: Count}} Effort */
/** @typedef {{value: number, factors: Factor[], through: Address[], route: string[]}} Path */

export {};
