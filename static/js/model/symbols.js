// The symbols that the page writes by itself, as plain text or as TeX, in the notation in use.

import { catalog } from "../boot.js";
import { cellOf } from "./layer.js";
import { isRecurrent, totalLetter } from "./network.js";
import { notation, USUAL } from "./notation.js";
import { isGraph, isTyped, layersOf, lossText, structureOf } from "./structure.js";

/** @import { Address, Network } from "./types.js" */

/** The letters of the output and the target. The usual ones stay where a typed text has another use for the course's. @param {Network} network */
export function lettersOf(network) {
  const [first, second] = structureOf(network)?.layers ?? [];
  const taken = !second && first?.nodes.some(({ name }) => name === notation.value.targets);
  const table = taken || lossText(network) !== undefined ? catalog.notations[USUAL] : notation.value;
  const last = layersOf(network).at(-1);
  const plain = last && !isTyped(last) && !cellOf(last).states.length;
  return { output: plain ? table[isRecurrent(network) ? "recurrent_output" : "output"] : "", targets: table.targets };
}

/** Whether it is the z of a built-in layer, whose gradient may have a letter of its own. @param {Network} network @param {Pick<Address, "layer" | "name">} place */
export const isSum = (network, { layer, name }) =>
  /^z(_|$)/.test(name) && !isGraph(network) && !!network.layers[layer] && !isTyped(network.layers[layer]);

/**
 * What stands before a symbol and after it, to make it that of its gradient. Undefined for a fraction of ∂.
 * @returns {string[] | undefined}
 */
export const affixes = () => (notation.value.gradient ? notation.value.gradient.split("#") : undefined);

/** "∂C/∂w", "dw" or "w.grad". @param {Network} network @param {string} symbol @param {boolean} ofSum See `isSum`. */
export function gradientText(network, symbol, ofSum = false) {
  if (ofSum && notation.value.error) return symbol.replace("z", notation.value.error);
  return affixes()?.join(symbol) ?? `∂${totalLetter(network)}/∂${symbol}`;
}

/** The same as TeX, on one line. @param {string} total @param {string} tex */
export function gradientTex(total, tex, ofSum = false) {
  if (ofSum && notation.value.error) return tex.replace("z", notation.value.error);
  const [before, after] = affixes() ?? [];
  if (before === undefined) return `\\partial ${total}/\\partial ${tex}`;
  return `${before && `\\mathrm{${before}}`}${tex}${after && `\\mathtt{${after}}`}`;
}

/** The parameter in the TeX that the server gives for its gradient. @param {string} gradient */
export const takenBy = (gradient) =>
  gradient.replace(/^\\frac\{.*?\}\{\\partial |^\\mathord\{(\\mathrm\{\w\})?|(\\mathtt\{[^{}]*\})?\}$/g, "");

/** For sentences: the gradients of the output, of a dense layer's sum and of a weight. @param {Network} network */
export const gradientWords = (network) => ({
  da: gradientText(network, lettersOf(network).output || "a"),
  dz: gradientText(network, "z", true),
  dw: gradientText(network, "w"),
});

/** A lesson's TeX, with `\grad{…}`, `\loss`, `\losses`, `\output`, `\target` and `\rate` written out. @param {Network} network @param {string} tex */
export function withSymbols(network, tex) {
  const total = totalLetter(network);
  const [{ losses, rate }, { output, targets }] = [notation.value, lettersOf(network)];
  /** @type {Record<string, string>} */
  const letters = { loss: total, losses, rate, output: output || "a", target: targets.replace("*", "^*") };
  return tex
    .replace(/\\grad\{((?:[^{}]|\{[^{}]*\})*)\}/g, (_, of) => {
      const ofSum = /^z(?![A-Za-z])/.test(of) && isSum(network, { layer: 0, name: "z" });
      return `{${gradientTex(total, of, ofSum)}}`;
    })
    .replace(/\\(losses|loss|rate|output|target)(?![A-Za-z])/g, (_, name) => `{${letters[name]}}`);
}
