// How many digits the factors of a printed sum need for it to come out.

import * as d3 from "d3";

const MOST_DIGITS = 15;

/**
 * With so many, the rounded factors give the sum to within one in the last of its own `digits`.
 * @param {number[][]} products The factors of each term.
 * @param {number} sum
 * @param {number} digits
 */
export function digitsToAddUp(products, sum, digits) {
  const lastPlace = 10 ** (Math.floor(Math.log10(Math.abs(sum))) + 1 - digits);
  /** @param {number} kept */
  const redone = (kept) =>
    d3.sum(products, (factors) => factors.reduce((all, one) => all * Number(one.toPrecision(kept)), 1));
  return d3.range(digits, MOST_DIGITS).find((kept) => Math.abs(redone(kept) - sum) <= lastPlace) ?? digits;
}
