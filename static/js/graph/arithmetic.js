// The parts of a line of arithmetic under a graph.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { format } from "../model/numbers.js";
import { digits } from "../state/preferences.js";

/**
 * The factors of a sum of products, with as many digits as it takes for them to give the result as it is printed.
 * @param {number[][]} terms
 * @param {number} result
 */
export function printed(terms, result) {
  const rounded = (/** @type {number} */ count) =>
    d3.sum(terms, (factors) => factors.reduce((product, factor) => product * Number(factor.toPrecision(count)), 1));
  const counts = d3.range(digits.value, Math.min(digits.value + 5, 17));
  const enough = counts.find((count) => format(rounded(count), digits.value) === format(result, digits.value));
  return terms.map((factors) => factors.map((factor) => format(factor, enough ?? digits.value)));
}

/** A number with what it is written over it. @param {string} tone @param {string} heading @param {string} number */
export const part = (tone, heading, number) =>
  html`<span class="part ${tone}"><small>${heading}</small><b>${number}</b></span>`;

/** @param {any[]} terms */
export const summed = (terms) => terms.map((term, at) => html`${at > 0 && html`<i>+</i>`}${term}`);
