// What numbers and networks are called, in words and in plain symbols.

import { catalog } from "../boot.js";
import { kindOf, nodeAt, rowOf } from "../model/addressed.js";
import { isRecurrent, lossLetter, samplesOf, sizesOf, totalLetter } from "../model/network.js";
import { isGraph } from "../model/structure.js";
import { network } from "./document.js";
import { hasWords, say, t } from "./words.js";

/** @import { Address, Message, Network } from "../model/types.js" */

/** An example's title is translated; a user's is shown as typed. @param {{name: string, title: string}} example */
export const exampleTitle = ({ name, title }) => (hasWords(`example.${name}`) ? t(`example.${name}`) : title);

/** @param {Network} document @returns {Message} */
export function untitledName(document) {
  if (isGraph(document)) return { key: "title.graph" };
  const sizes = sizesOf(document);
  const args = { sizes: sizes.length > 6 ? `${sizes[0]}-…-${sizes.at(-1)}` : sizes.join("-") };
  return { key: isRecurrent(document) ? "title.recurrent" : "title.network", args };
}

/** @param {Network} document */
export function titleOf(document) {
  const example = catalog.examples.find(({ title }) => title === document.title);
  return example ? exampleTitle(example) : document.title || say(untitledName(document));
}

/** A number's accessible name: "gradient of z, layer 1, unit 2". @param {Address} address */
export function nameOf(address, document = network.value) {
  const { layer, name, index } = address;
  const kind = kindOf(document, address);
  const { sample, step } = rowOf(document, address);
  const own =
    layer === undefined && name === "loss"
      ? t("name.loss", { letter: totalLetter(document) })
      : layer === undefined
        ? t(`name.${name}`, { letter: lossLetter(document) })
        : name;
  const parts = [address.grad ? t("name.grad", { of: own }) : address.updated ? t("name.updated", { of: own }) : own];
  if (layer === "loss") parts.push(t("name.in_loss"));
  else if (layer !== undefined && !isGraph(document)) parts.push(t("name.layer", { number: layer + 1 }));
  const entry = index.slice([sample, step].filter((at) => at !== undefined).length).map((at) => at + 1);
  if (isGraph(document) || nodeAt(document, address)) {
    if (entry.length) parts.push(t("name.index", { index: entry }));
  } else if (kind === "parameter" && index.length === 2)
    parts.push(t("name.entry", { to: index[0] + 1, from: index[1] + 1 }));
  else if (kind !== "loss") parts.push(t("place.unit", { number: index[index.length - 1] + 1 }));
  if (step !== undefined) parts.push(t("place.step", { number: step + 1 }));
  if (sample !== undefined && samplesOf(document) > 1) parts.push(t("place.sample", { number: sample + 1 }));
  return parts.join(t("name.comma"));
}
