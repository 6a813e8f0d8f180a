// Curves that are kept to compare with, each labelled by what sets it apart from the others.

import * as d3 from "d3";
import { arrayOf, cellOf, parameterFor, unitsOf } from "../../model/layer.js";
import { lossLetter, samplesOf, stepsOf } from "../../model/network.js";
import { norm } from "../../model/numbers.js";
import { lettersOf } from "../../model/symbols.js";
import { memoryGate } from "../../model/through-time.js";
import { pins } from "../../state/through-time.js";
import { show, t } from "../../state/words.js";

/** @import { Curve } from "../../charts/step-plot.js" */
/** @import { Network } from "../../model/types.js" */

/** @typedef {{network: Network, layer: number, sample?: number, t: number}} Asked What a curve is the answer to. */

const MOST_PINS = 4;
const MOST_FACTS = 2;

/** One number as it is, and more by their norm. @param {string} name @param {any} array */
function sized(name, array) {
  const numbers = [array].flat(Infinity).map(Number);
  return numbers.length === 1 ? `$${name}$ = ${show(numbers[0])}` : `$∥${name}∥$ = ${show(norm(numbers))}`;
}

/** All that may set a curve apart, the most telling first. @param {Asked} asked @returns {Record<string, string>} */
function factsOf({ network, layer: at, sample, t: last }) {
  const layer = network.layers[at];
  const cell = cellOf(layer);
  const decisive = memoryGate(cell)?.bias ?? parameterFor(layer, "units");
  const names = new Set([...(decisive ? [decisive] : []), ...Object.keys(cell.parameters)]);
  const [first, ...others] = [...names].map((name) => [`weights ${name}`, sized(name, arrayOf(layer, name))]);
  return Object.fromEntries([
    ...(first ? [first] : []),
    ["units", t("time.pin.units", { count: unitsOf(layer) })],
    ...(layer.activation ? [["activation", t(`function.${layer.activation}`)]] : []),
    ["layer", t("place.layer", { layer: at + 1 })],
    [
      "sample",
      sample === undefined || samplesOf(network) === 1 ? t("time.batch") : t("time.sample", { number: sample + 1 }),
    ],
    ["loss", `$${lossLetter(network)}_${last + 1}$`],
    ...others,
    ...(last + 1 === stepsOf(network) ? [] : [["steps", t("time.pin.steps", { count: stepsOf(network) })]]),
    ["inputs", sized("x", network.inputs)],
    ["targets", sized(lettersOf(network).targets, network.targets)],
  ]);
}

/** @param {Asked} asked @param {number[]} row The sizes at each step. */
export function pin(asked, row) {
  const layer = asked.network.layers[asked.layer];
  const { states, output } = cellOf(layer);
  const others = states.filter((state) => state !== output).join(", ");
  const label = t(`type.${layer.type}`) + (others && ` $${others}$`);
  const number = 1 + (d3.max(pins.value, (one) => one.number) ?? 0);
  const added = { label, number, facts: factsOf(asked), byDistance: row.slice(0, asked.t + 1).reverse() };
  pins.value = [...pins.value, added].slice(-MOST_PINS);
}

/** They are lined up with the curve on show by their distance from the loss. @param {Asked} asked @returns {Curve[]} */
export function pinnedCurves(asked) {
  const every = pins.value.length ? [factsOf(asked), ...pins.value.map(({ facts = {} }) => facts)] : [];
  return pins.value.map(({ label, number, facts = {}, byDistance }, at) => {
    const differing = Object.keys(facts).filter((key) =>
      every.some((other) => key in other && other[key] !== facts[key]),
    );
    const telling = differing.length ? differing.slice(0, MOST_FACTS) : Object.keys(facts).slice(0, 1);
    return {
      label: (number ? `#${number} ` : "") + [label, ...telling.map((key) => facts[key])].join(", "),
      class: `pinned pin-${(number ?? at + 1) % MOST_PINS}`,
      points: byDistance.map((size, distance) => [asked.t - distance, size]),
      bare: true,
    };
  });
}
