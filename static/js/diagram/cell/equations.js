// A cell's declared equations as formulas, and the order in which they can be worked out.

import { catalog } from "../../boot.js";
import { PREVIOUS } from "../../model/through-time.js";

/** @import { Cell, Equation } from "../../model/types.js" */

/** @param {Equation} equation */
const readsOf = ({ of, terms = [] }) =>
  [of, ...terms.flatMap((term) => [term.of, term.left, term.right])].filter((name) => name !== undefined);

/** How many equations lie on the longest way to each quantity. What comes from outside has none. @param {Cell} cell */
export function depthsOf({ equations }) {
  /** @type {Record<string, number>} */
  const depths = {};
  for (const equation of equations) {
    depths[equation.name] = 1 + Math.max(0, ...readsOf(equation).map((name) => depths[name] ?? 0));
  }
  return depths;
}

/** @param {string} name */
function symbolOf(name) {
  const [letter, tag] = name.replace(PREVIOUS, "").split("_");
  return name.endsWith(PREVIOUS) ? `${letter}_{t-1}` : tag ? `${letter}_{${tag}}` : letter;
}

/**
 * Each name is tagged with itself, so that a click on it can be told.
 * @param {Equation} equation
 */
export function texOf({ name, function: applied, of = "", terms = [] }) {
  const tagged = (/** @type {string} */ part) => `\\htmlData{name=${part.replace(PREVIOUS, "-")}}{${symbolOf(part)}}`;
  const sum = terms.map(({ parameter, of: read, left = "", right = "" }) =>
    parameter ? tagged(parameter) + (read ? tagged(read) : "") : `${tagged(left)} \\odot ${tagged(right)}`,
  );
  const written = applied && catalog.functions[applied];
  const call = written?.endsWith("-") ? written + tagged(of) : `${written}(${tagged(of)})`;
  return `${tagged(name)} = ${written ? call : sum.join(" + ")}`;
}
