// Symbols as the runs of text that a label is made of, with the letters and brackets of the notation in use.

import { cellOf } from "../model/layer.js";
import { isStepped, lossLetter, totalLetter } from "../model/network.js";
import { notation } from "../model/notation.js";
import { isTyped } from "../model/structure.js";
import { affixes, lettersOf } from "../model/symbols.js";

/** @import { Address, Network } from "../model/types.js" */

/** @param {"layer" | "sample"} kind @param {number} position */
const bracketed = (kind, position) => notation.value[kind].replace("#", String(position + 1));

/** A name's letter, and what stands below it: z_i is z over i, and w1 is w over 1. @param {string} name */
function partsOf(name) {
  const [, letter = name, digits, tag] = /^(_*[^_]+?)(\d*)(?:_(.+))?$/.exec(name) ?? [];
  return { letter, tag: [digits, tag].filter(Boolean).join(",") };
}

/**
 * @param {Network} network
 * @param {Pick<Address, "layer" | "name">} address
 * @param {{below?: string | number, sample?: number}} [marks] `below` is a step or an entry, as it is to be read.
 */
export function symbolOf(network, { layer, name }, { below = "", sample } = {}) {
  const { layers, inputs } = network;
  const own = layers[layer];
  const { output, targets } = lettersOf(network);
  const isOutput = own && own === layers.at(-1) && name === cellOf(own).output;
  const listed = own
    ? isOutput && output
    : { inputs: notation.value.inputs, targets, losses: lossLetter(network) }[name];
  const [written, star = ""] = listed ? listed.split(/(?=\*)/) : [name];
  const { letter, tag } = partsOf(written);
  const only = layers.length === 1 && (isStepped(network) || isTyped(layers[0]));
  const upper = [
    star.replace("*", "∗"),
    listed || only ? "" : bracketed("layer", layer),
    sample === undefined || inputs.length === 1 ? "" : bracketed("sample", sample),
  ].join("");
  const lower = [tag, below].filter((mark) => mark !== "").join(",");
  return [letter.length > 1 ? `=${letter}` : letter, ...(upper ? [`^${upper}`] : []), ...(lower ? [`_${lower}`] : [])];
}

/** One symbol for several matrices of a layer: U_i, U_f, … are U_∗. @param {Network} network @param {number} layer @param {string[]} names */
export function symbolOfAll(network, layer, names) {
  const letters = new Set(names.map((name) => partsOf(name).letter));
  const written = names.length > 1 && letters.size === 1 ? [`${[...letters][0]}_∗`] : names;
  return written.flatMap((name, at) => [...(at ? ["=, "] : []), ...symbolOf(network, { layer, name })]);
}

/**
 * @param {Network} network @param {string[]} symbol
 * @param {number} [step] That of one loss; otherwise the total is meant.
 * @param {boolean} [ofSum] Whether the symbol is that of a built-in layer's z.
 */
export function gradientOf(network, symbol, step, ofSum) {
  if (step !== undefined)
    return ["=∂", ...symbolOf(network, { name: "losses" }, { below: step + 1 }), "=/∂", ...symbol];
  if (ofSum && notation.value.error) return symbol.with(0, notation.value.error);
  const [before, after] = affixes() ?? [];
  if (before === undefined) return ["=∂", totalLetter(network), "=/∂", ...symbol];
  return [`=${before}`, ...symbol, `=${after}`].filter((run) => run !== "=");
}
