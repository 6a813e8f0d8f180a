// Changes the layers of a network that has blocks, or is about to.

import { untitled } from "../model/edits.js";
import { inTurn } from "./data-sets.js";
import { edit, network, startOf } from "./document.js";
import { rebuilt } from "./reshaping.js";

/** @import { Layer, Network } from "../model/types.js" */

/**
 * Takes the first list of layers that fits. If none does, the reader is told why the first does not.
 * @param {(from: Network) => Layer[][]} candidates
 * @param {unknown} [gesture]
 */
export const changeLayers = (candidates, gesture) =>
  inTurn(async () => {
    const [now, from] = [network.peek(), untitled(startOf(gesture))];
    let refusal;
    for (const layers of candidates(from)) {
      try {
        const next = await rebuilt(from, layers);
        return network.peek() === now ? edit(next, gesture) : undefined;
      } catch (error) {
        refusal ??= error;
      }
    }
    throw refusal;
  });

/** @param {number} at @param {Partial<Layer>} changes @param {unknown} [gesture] */
export const changeLayer = (at, changes, gesture) =>
  changeLayers(({ layers }) => [layers.with(at, { ...layers[at], ...changes })], gesture);

/** Puts a layer in, in the place of `replaced` others, and flattens what it gives if only that fits. @param {number} at @param {number} replaced @param {(from: Network) => Layer} make */
export const putLayer = (at, replaced, make) =>
  changeLayers((from) =>
    [[], [{ type: "flatten" }]].map((more) => from.layers.toSpliced(at, replaced, make(from), ...more)),
  );
