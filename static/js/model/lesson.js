// A lesson file: its shape, and the formulas and live numbers in its text.

import { fromKey } from "./address.js";
import { Unreadable } from "./numerals.js";

/** @import { Timeline } from "./timeline.js" */
/** @import { Address, Network } from "./types.js" */

/** @typedef {string | Record<string, string>} Words One text, or one for each language. */

/**
 * How to set the page.
 * @typedef {object} Staging
 * @property {string} [view] The fields of a link, as the address bar shows them.
 * @property {string} [play] A phase to play, perhaps with a layer: "forward", "backward 2".
 * @property {string} [show] The section of the inspector to scroll to.
 * @property {string} [stop] A phase to wait before, which leaves its numbers hidden.
 */

/** @typedef {Staging & {question: Words, answer: Words, number?: string, choices?: Words[], right?: number}} Ask */
/** @typedef {Staging & {title: Words, text: Words, network?: string | object, ask?: Ask, holds?: string[]}} Step */
/** @typedef {{title: Words, steps: Step[]}} Lesson */

const PHASE = /^(forward|loss|backward|weights|update)( \S+)?$/;
const LIVE = /\{\{(slope )?([^{}]*)\}\}/g;
const CONDITION = /^\{\{(slope )?([^{}]*)\}\} *([<=>]) *(-?\d+(?:\.\d+)?(?:e-?\d+)?)$/;

/** Reads "{{slope 0:a:0,0}} < 0.05". @param {string} text */
export function conditionOf(text) {
  const [, slope, key = "", sign, bound] = CONDITION.exec(text) ?? [];
  const address = fromKey(key);
  const met = (/** @type {number} */ value) => Math.sign(value - Number(bound)) === "<=>".indexOf(sign) - 1;
  return address && { address, slope: !!slope, met };
}

/** @param {any} words */
export const textsOf = (words) => (typeof words === "string" ? [words] : Object.values(words ?? {}));

/** @param {any} words */
function isWords(words) {
  const texts = textsOf(words);
  const readable = (/** @type {any} */ text) =>
    typeof text === "string" && [...text.matchAll(LIVE)].every((found) => fromKey(found[2]));
  return texts.length > 0 && texts.every(readable);
}

/** The first key of a step that is missing or wrong. @param {any} step @param {number} at */
function faultOf(step, at) {
  const { ask, network, holds = [] } = step ?? {};
  const staging = (/** @type {any} */ part, prefix = "") => ({
    [`${prefix}view`]: typeof (part?.view ?? "") === "string",
    [`${prefix}show`]: [undefined, "paths", "efforts", "shares"].includes(part?.show),
    [`${prefix}play`]: PHASE.test(part?.play ?? "loss"),
    [`${prefix}stop`]: PHASE.test(part?.stop ?? "loss"),
  });
  const fine = {
    title: isWords(step?.title),
    text: isWords(step?.text),
    network: network ? typeof network === "object" || /^[\p{L}\p{N}_.-]+$/u.test(network) : at > 0,
    holds: Array.isArray(holds) && holds.every(conditionOf),
    ...staging(step),
    ...(ask && { "ask.question": isWords(ask.question), "ask.answer": isWords(ask.answer), ...staging(ask, "ask.") }),
    ...(ask && !ask.choices && { "ask.number": typeof ask.number === "string" && !!fromKey(ask.number) }),
    ...(ask?.choices && {
      "ask.choices": Array.isArray(ask.choices) && ask.choices.every(isWords),
      "ask.right": !!ask.choices[ask.right - 1],
    }),
  };
  return Object.entries(fine).find(([, good]) => !good)?.[0];
}

/** Whether a file is meant as a lesson, and not as a network. @param {string} json */
export function isLesson(json) {
  try {
    const { steps, layers, equations } = JSON.parse(json);
    return !!steps && !layers && !equations;
  } catch {
    return false;
  }
}

/** All of a document that its numbers depend on. @param {Network} network @param {boolean} numbers False for its settings alone. */
function substanceOf(
  { layers, inputs, targets, loss, reduction, truncation, mode, equations, values, upstream },
  numbers,
) {
  const all = [layers, inputs, targets, loss, reduction, truncation, mode, equations, values, upstream];
  return JSON.stringify(all, (_, value) => (numbers || typeof value !== "number" ? value : 0));
}

/** What the reader has changed of the network that a step was written for. @param {Network} network @param {Network | undefined} stock */
export function changeFrom(network, stock) {
  if (!stock || substanceOf(network, false) !== substanceOf(stock, false)) return "settings";
  return substanceOf(network, true) === substanceOf(stock, true) ? "nothing" : "numbers";
}

/** Throws `Unreadable`, naming the step and key that are wrong. @param {string} json @returns {Lesson} */
export function readLesson(json) {
  let lesson;
  try {
    lesson = JSON.parse(json);
  } catch (error) {
    throw new Unreadable("lesson.not_json", { cause: String(/** @type {Error} */ (error).message) });
  }
  if (!isWords(lesson?.title) || !Array.isArray(lesson.steps) || !lesson.steps.length)
    throw new Unreadable("lesson.not_one", {});
  for (const [at, step] of lesson.steps.entries()) {
    const key = faultOf(step, at);
    if (key) throw new Unreadable("lesson.fault", { step: at + 1, name: key });
  }
  return lesson;
}

/**
 * A text in pieces: words, `$TeX$`, and `{{address}}` or `{{slope address}}` for a number of the page.
 * @param {string} text
 * @returns {{words?: string, tex?: string, address?: Address, slope?: boolean}[]}
 */
export function piecesOf(text) {
  return text.split(/(\$[^$]+\$|\{\{[^{}]*\}\})/).map((piece, at) => {
    if (at % 2 === 0) return { words: piece };
    if (piece[0] === "$") return { tex: piece.slice(1, -1) };
    return {
      address: fromKey(piece.slice(2, -2).replace("slope ", "")) ?? undefined,
      slope: piece.startsWith("{{slope "),
    };
  });
}

/** Where "backward 2", or in a graph "backward q", begins and ends. @param {Pick<Timeline, "beats">} timeline @param {string} spec */
export function spanOf({ beats }, spec) {
  const [phase, layer] = spec.split(" ");
  const within = (/** @type {(typeof beats)[0]} */ beat) =>
    beat.phase === phase && (!layer || (beat.node ? beat.node === layer : beat.layer === Number(layer) - 1));
  return [Math.max(0, beats.findIndex(within)), beats.findLastIndex(within) + 1];
}
