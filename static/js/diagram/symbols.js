// Symbols as the runs of text that a label is made of, with the letters and brackets of the catalog's notation.

import { catalog } from "../boot.js";
import { cellOf, isRecurrent, isStepped, totalLetter } from "../model/network.js";
import { isTyped } from "../model/structure.js";

/** @import { Address, Network } from "../model/types.js" */

/** @param {"layer" | "sample"} kind @param {number} position */
const bracketed = (kind, position) => catalog.notation[kind].replace("#", String(position + 1));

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
  const isOutput = own && own === layers.at(-1) && !isTyped(own) && !cellOf(own).states.length;
  const listed = own ? isOutput && isRecurrent(network) && name === cellOf(own).output && "output" : name;
  const [written, star = ""] = listed ? catalog.notation[listed].split("^") : [name];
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

/** @param {Network} network @param {string[]} symbol @param {number} [step] That of one loss; otherwise the total is meant. */
export function gradientOf(network, symbol, step) {
  const loss = step === undefined ? [totalLetter(network)] : symbolOf(network, { name: "losses" }, { below: step + 1 });
  return ["=∂", ...loss, "=/∂", ...symbol];
}
