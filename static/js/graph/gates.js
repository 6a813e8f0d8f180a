// What is written in a gate.

import * as d3 from "d3";
import { format } from "../model/numbers.js";

/** @import { FlowNode } from "./types.js" */

/** The signs that stand between two operands. @type {Record<string, string>} */
const INFIX = {
  ...{ add: "+", subtract: "−", multiply: "×", divide: "÷", power: "^", matmul: "@" },
  ...{ greater: ">", less: "<", greater_equal: "≥", less_equal: "≤", equal: "=", not_equal: "≠" },
};

/** Any other operation goes by its name. @type {Record<string, string>} */
const SIGNS = {
  ...{ negative: "× −1", square: "( )²", linear: "=", sigmoid: "σ", log: "ln", relu: "ReLU" },
  ...{ maximum: "max", minimum: "min", first_max: "max", transpose: "( )ᵀ", sum: "Σ" },
};

const SYMMETRIC = ["add", "multiply", "maximum", "minimum", "equal", "not_equal"];
const LONGEST = 52;
const LONGEST_LINE = 16;

/** @param {string} text */
export function shortened(text, most = LONGEST) {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

/** "× 2", "1 ÷", "max 0", "W @", or the text of a folded line. @param {FlowNode} node @param {string[]} names Those to write for its wires. */
export function signOf({ op, operands = [], text = "" }, names) {
  if (!op) return shortened(String(text));
  if (op === "index" && names.some(Boolean)) return shortened(String(text));
  if (op === "index") return shortened(/\[[^[\]]*\]$/.exec(text)?.[0] ?? "[ ]", 12);
  const waiting = names.toReversed();
  const numbers = operands.map((operand) => (operand === "" ? (waiting.pop() ?? "") : format(operand, 4)));
  const sign = INFIX[op] ?? SIGNS[op] ?? op;
  if (!numbers.some(Boolean)) return sign;
  if (!(op in INFIX))
    return shortened(`${op === "negative" ? "−" : sign}(${numbers.map((one) => one || "·").join(", ")})`);
  const [left, right] = SYMMETRIC.includes(op) && !numbers[1] ? numbers.toReversed() : numbers;
  return `${left} ${sign} ${right}`.trim();
}

/** A long text is broken at the space nearest its middle, and rather before a term than within one. @param {string} text */
export function wrapped(text) {
  const spaces = [...text.matchAll(/ /g)].map(({ index }) => index);
  const at = d3.least(spaces, (index) => Math.abs(index - text.length / 2) - ("+-−".includes(text[index + 1]) ? 5 : 0));
  return at && text.length > LONGEST_LINE ? [text.slice(0, at), text.slice(at + 1)] : [text];
}

/** Whether it matters which wire is a gate's first operand. @param {FlowNode} node */
export const isOrdered = ({ op }) => !!op && !SYMMETRIC.includes(op);

/** @param {number[]} shape */
export const spelledShape = (shape) => shape.join(" × ");
