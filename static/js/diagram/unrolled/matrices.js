// Which of a layer's matrices a wire into it passes through.

import { cellOf } from "../../model/layer.js";

/** @import { Layer } from "../../model/types.js" */

/**
 * The parameters that multiply a layer's input or its state of the step before, and whether that is also used otherwise.
 * @param {Layer} layer
 * @param {string} [state] Without it, the input.
 * @returns {{names: string[], more: boolean}}
 */
export function matricesOn(layer, state) {
  if (layer.direction) {
    const { names, more } = matricesOn({ ...layer, direction: undefined }, state?.replace(/_rev$/, ""));
    const endings = state ? [state.endsWith("_rev") ? "_rev" : ""] : layer.direction === "both" ? ["", "_rev"] : [""];
    return { names: endings.flatMap((ending) => names.map((name) => name + ending)), more };
  }
  const { nodes, equations, parameters } = cellOf(layer);
  const source = state ? `${state}₋` : "x";
  const uses = nodes
    ? [...nodes.values()]
        .filter(({ args }) => args.some((arg) => (state ? arg.state === state : arg.kind === "input")))
        .map(
          ({ op, args }) =>
            op === "matmul" &&
            args.find(({ kind, name = "" }) => kind === "node" && Object.hasOwn(parameters, name))?.name,
        )
    : equations
        .flatMap(({ terms = [] }) => terms)
        .filter(({ of, left, right }) => [of, left, right].includes(source))
        .map(({ parameter }) => parameter);
  const names = /** @type {string[]} */ ([...new Set(uses.filter(Boolean))]);
  return { names, more: !uses.every(Boolean) };
}
