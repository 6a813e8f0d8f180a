// Writes a sum of products as TeX with its numbers put in. No DOM: the page and "Copy LaTeX" both use it.

import { notation } from "../../model/notation.js";
import { formatTex } from "../../model/numbers.js";
import { digitsToAddUp } from "../../model/rounding.js";

/** @import { Address } from "../../model/types.js" */
/** @import { Factor, Term, Working } from "./types.js" */

/** A sum of more terms than this shows only its largest. */
export const SHORT_SUM = 6;
const SHORT_FORM = 24;
/** With more terms than this, the line of factors' values is more to read than it is worth. */
const FEW_TERMS = 3;

/** @param {number} value */
const sizeOf = (value) => (Number.isNaN(value) ? Number.POSITIVE_INFINITY : Math.abs(value));

/**
 * The `most` largest in size, in their own order, and what the others come to.
 * @template {{value: number, folded?: number}} T
 * @param {T[]} parts
 * @param {number} most
 */
export function largestOf(parts, most) {
  const whole = parts.filter((part) => !part.folded);
  const top = new Set(whole.toSorted((one, other) => sizeOf(other.value) - sizeOf(one.value)).slice(0, most));
  const others = parts.filter((part) => !top.has(part));
  return {
    kept: whole.filter((part) => top.has(part)),
    rest: others.reduce((sum, part) => sum + part.value, 0),
    folded: others.reduce((count, part) => count + (part.folded ?? 1), 0),
  };
}

/** The most terms that any sum in a working has, and whether all of them were sent. @param {Term[]} terms */
export function longestSum(terms) {
  const sums = [terms, ...terms.flatMap(({ factors }) => factors.map((factor) => factor.terms ?? []))];
  const longest = sums.reduce((one, other) => (other.length > one.length ? other : one));
  return { length: longest.length, complete: !longest.at(-1)?.folded };
}

/**
 * An update is often too small to show at the usual precision. Gives enough digits for it to show.
 * @param {Working & {of?: Address}} working
 * @param {number} digits
 */
export function digitsFor({ of, terms, value }, digits) {
  const change = of?.updated && terms[1]?.value;
  const needed = change ? Math.ceil(Math.log10(Math.abs(value / change))) + 2 : 0;
  return needed > digits && needed <= 15 ? needed : digits;
}

/** The digits that a sum's numbers need for it to come out as it is printed. @param {{value: number, factors?: Factor[]}[]} terms @param {number} digits */
export function digitsOfSum(terms, digits) {
  const sum = terms.reduce((total, { value }) => total + value, 0);
  const products = terms.map(({ value, factors }) => (factors?.length ? factors.map((one) => one.value) : [value]));
  return Math.max(...[products, terms.map(({ value }) => [value])].map((parts) => digitsToAddUp(parts, sum, digits)));
}

/** The same for a formula with a difference in it: of two of its operands, or of one and a 1. @param {Factor} factor @param {number} digits */
function digitsOfForm({ form = "", operands = [] }, digits) {
  if (!/[^({[\s]\s*-/.test(form)) return digits;
  const sizes = [...operands.map(({ value }) => Math.abs(value)), ...(/(?<![#\d])1 ?-|- ?1/.test(form) ? [1] : [])];
  const pairs = sizes.flatMap((one, at) => sizes.slice(at + 1).map((other) => [{ value: one }, { value: -other }]));
  return Math.max(digits, ...pairs.map((pair) => digitsOfSum(pair, digits)));
}

/**
 * @typedef {object} Style
 * @property {number} digits
 * @property {boolean} [unfolded]
 * @property {(count: number) => string} more The words under the folded terms.
 * @property {(address: Address) => boolean} isHidden
 * @property {boolean} [withheld] Whether what is worked out on the way to the result is not to be shown.
 * @property {(tex: string, address: Address) => string} [link] Marks a number that has an explanation.
 */

export class Speller {
  /** @param {Style} style */
  constructor(style) {
    this.style = style;
  }

  /** @param {number} digits */
  withDigits(digits) {
    return new Speller({ ...this.style, digits });
  }

  /** @param {number} value @param {boolean} bare Whether it may stand without brackets even if it is negative. */
  digits(value, bare) {
    const tex = formatTex(value, this.style.digits);
    if (!bare && (value < 0 || tex.includes("\\times"))) return `(${tex})`;
    return `{${tex}}`;
  }

  /** @param {Factor} factor @param {boolean} bare */
  number({ value, tex, of, arguments: from }, bare) {
    const { isHidden, withheld, link } = this.style;
    if (tex === "\\cdots") return `\\underbrace{${this.digits(value, bare)}}_{\\cdots}`;
    const hidden = of ? isHidden(of) : withheld && (from.length > 0 || tex.includes("\\partial"));
    const written = hidden ? "{?}" : /^\\frac\{1\}\{\d+\}$/.test(tex) ? `\\t${tex.slice(1)}` : this.digits(value, bare);
    return of && link ? link(written, of) : written;
  }

  /** σ′(4), where `number` gives 0.0177. @param {Factor} factor @param {boolean} bare */
  formed(factor, bare) {
    const { form, operands = [] } = factor;
    if (!form) return this.number(factor, bare);
    const filled = form.replace(/#(\d)/g, (slot, at, place) => {
      const opens = /(\(|\{|\\lvert )$/.test(form.slice(0, place));
      const raised = /^\}?\^/.test(form.slice(place + slot.length));
      return this.withDigits(digitsOfForm(factor, this.style.digits)).number(operands[at], opens && !raised);
    });
    // Braces keep a short formula on one line.
    return form.length <= SHORT_FORM ? `{${filled}}` : filled;
  }

  /**
   * The pieces of a sum, between which a line may break.
   * @param {Term[]} terms
   * @param {0 | 1 | 2} stage 0 writes out every formula and inner sum, 1 gives each factor's value, 2 each term's.
   * @returns {string[]}
   */
  sum(terms, stage) {
    return this.withDigits(digitsOfSum(terms, this.style.digits)).spelled(terms, stage);
  }

  /** @param {Term[]} terms @param {0 | 1 | 2} stage @returns {string[]} */
  spelled(terms, stage) {
    const short = this.style.unfolded || terms.length <= SHORT_SUM + 1;
    const { kept, rest, folded } = largestOf(terms, short ? terms.length : SHORT_SUM);
    const pieces = kept.flatMap((term, at) => {
      if (stage === 2) return at ? this.added(term.value) : this.digits(term.value, true);
      const [first, ...others] = term.factors;
      const minus = at > 0 && first.tex.startsWith("-");
      const factors = minus ? [{ ...first, value: -first.value }, ...others] : term.factors;
      const [head, ...tail] = this.product(factors, stage, at === 0);
      return [at ? `{}${minus ? "-" : "+"}${head}` : head, ...tail];
    });
    if (!folded) return pieces.length ? pieces : ["0"];
    if (stage === 2) return [...pieces, this.added(rest)];
    const value = this.style.withheld ? "{?}" : this.digits(rest, false);
    return [...pieces, `{}+\\underbrace{${value}}_{\\text{${this.style.more(folded)}}}`];
  }

  /** @param {number} value */
  added(value) {
    return `{}${value < 0 ? "-" : "+"}${this.digits(Math.abs(value), true)}`;
  }

  /** @param {Factor[]} factors @param {0 | 1} stage @param {boolean} leads @returns {string[]} */
  product(factors, stage, leads) {
    const pieces = [""];
    factors.forEach((factor, at) => {
      const bare = leads && factors.length === 1;
      const inner = stage === 0 && factor.terms ? this.sum(factor.terms, 0) : undefined;
      const bracket = inner && inner.length > 1 && factors.length > 1;
      if (at) pieces[pieces.length - 1] += bracket ? "\\," : "\\cdot ";
      if (bracket) inner[inner.length - 1] += "\\,\\bigr]";
      const [head, ...tail] = inner ?? [stage === 0 ? this.formed(factor, bare) : this.number(factor, bare)];
      pieces[pieces.length - 1] += bracket ? `\\bigl[\\,${head}` : head;
      pieces.push(...tail);
    });
    return pieces;
  }

  /** The lines of a working, each simpler than the one before, without the result. @param {Term[]} terms */
  lines(terms) {
    const lines = [this.sum(terms, 0)];
    if (this.style.withheld) return lines;
    const factors = terms.flatMap((term) => term.factors);
    const multiplies = terms.some((term) => term.factors.length > 1);
    const worked = factors.some((factor) => factor.form || factor.terms);
    if (worked && (multiplies ? terms.length <= FEW_TERMS : terms.length > 1 || factors[0].of))
      lines.push(this.sum(terms, 1));
    if (multiplies && terms.length > 1) lines.push(this.sum(terms, 2));
    return lines;
  }
}

/**
 * An `aligned` block for amsmath, with a few terms to a line.
 * @param {Working[]} workings
 * @param {Style} style
 */
export function latexOf(workings, style) {
  const wrapped = (/** @type {string[]} */ pieces) =>
    pieces.map((piece, at) => (at && at % 3 === 0 ? ` \\\\\n  &\\quad ${piece}` : piece)).join("");
  const rows = workings.map((working) => {
    const { tex, rule, terms, value } = working;
    const digits = digitsFor(working, style.digits);
    const speller = new Speller({ ...style, digits });
    const sides = [...(rule ? [rule, ...speller.lines(terms).map(wrapped)] : []), formatTex(value, digits)];
    return `${tex} &= ${sides.join(" \\\\\n  &= ")}`;
  });
  return `\\begin{aligned}\n${rows.join(" \\\\\n")}\n\\end{aligned}`;
}

/** Marks each gradient in a rule as one. @param {string} rule @param {string} gradient The symbol of one, where the loss is a graph's output. */
export function withGradientsMarked(rule, gradient = "") {
  const group = String.raw`\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\})*\}`;
  const fraction = new RegExp(String.raw`\\frac(${group})${group}`, "g");
  const [own] = gradient.matchAll(fraction);
  const { loss, losses } = notation.value;
  const ofLoss = new RegExp(String.raw`^\{\\partial (${loss}|${losses})[_^}]`);
  const marked = (/** @type {string} */ whole) => `\\htmlClass{grad}{${whole}}`;
  return rule
    .replace(fraction, (whole, over) => (over === own?.[1] || ofLoss.test(over) ? marked(whole) : whole))
    .replace(new RegExp(String.raw`\\mathord${group}`, "g"), marked);
}
