// What homework is made of. `Draft`, `Answers` and `Pile` are stored in the browser, so each has a version.

/** @import { Address, Message, Network } from "../../model/types.js" */

/** @typedef {{layer?: number, name: string, index?: number[], low: number, high: number, step: number}} Range */

/**
 * @typedef {object} Assignment
 * @property {string} title
 * @property {string} task
 * @property {Address[]} ask
 * @property {number} digits
 * @property {boolean} hints
 * @property {Range[]} vary
 * @property {string} [notation]
 */

/** @typedef {{assignment: string, title?: string, student: string, answers: {of: Address, value: string}[]}} HandIn */
/** @typedef {{source: string, content: HandIn}} Handed */
/** @typedef {{source: string, kind: string, reason: Record<string, string>, said?: Message}} Skipped */
/** @typedef {{source: string, content: Assignment, fingerprint: string, network: Network}} Opened */
/** @typedef {{assignments: Opened[], hand_ins: Handed[], skipped: Skipped[]}} Found */

/**
 * @typedef {object} Draft An assignment that is being set.
 * @property {1} version
 * @property {boolean} open Whether its panel is shown.
 * @property {string} title
 * @property {string} task
 * @property {string[]} ask Address keys.
 * @property {number} digits
 * @property {boolean} hints
 * @property {Record<string, Range & {on: boolean}>} vary By layer, name and index, in the order that decides the
 * students' numbers. One that is switched off keeps its range.
 * @property {string} [fingerprint] Of the assignment as it was last saved or opened.
 */

/**
 * @typedef {object} Answers A student's work on an assignment.
 * @property {1} version
 * @property {Assignment} assignment
 * @property {string} fingerprint
 * @property {string | null} link The assignment as a link holds it.
 * @property {string} student
 * @property {Record<string, Record<string, string>>} typed By the student's folded name, and then by address key.
 */

/**
 * @typedef {object} Pile What a marker has gathered. The marks are found again from it.
 * @property {1} version
 * @property {Assignment | null} assignment
 * @property {string} [source] The assignment's file.
 * @property {string} [fingerprint]
 * @property {Handed[]} handIns
 * @property {Skipped[]} skipped
 * @property {number} followThrough
 */

export {};
