// Changes the layers of a network that has blocks, or is about to.

import { unscored, withFittingTargets } from "../model/block-edits.js";
import { untitled } from "../model/layer-edits.js";
import { targetShape } from "../model/network.js";
import { Refusal } from "./api.js";
import { inTurn } from "./data-sets.js";
import { edit, network, startOf, undo } from "./document.js";
import { notify } from "./notices.js";
import { checked, rebuilt } from "./reshaping.js";

/** @import { Layer, Network } from "../model/types.js" */

/** The first list of layers that fits. If none does, throws why the first does not. @param {Network} from @param {Layer[][]} lists */
async function firstFitting(from, lists) {
  let refusal;
  for (const layers of lists) {
    try {
      return await rebuilt(from, layers);
    } catch (error) {
      if (!(error instanceof Refusal) || error.passing) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

/**
 * Takes the first list of layers that fits the targets, or else the first that fits the inputs and resizes the targets.
 * @param {(from: Network) => Layer[][]} candidates
 * @param {unknown} [gesture]
 */
export const changeLayers = (candidates, gesture) =>
  inTurn(async () => {
    const [now, from] = [network.peek(), untitled(startOf(gesture))];
    const lists = candidates(from);
    const next = await firstFitting(from, lists).catch(async (error) => {
      if (!(error instanceof Refusal) || error.passing) throw error;
      return checked(withFittingTargets(from, await firstFitting(unscored(from), lists)));
    });
    if (network.peek() !== now) return;
    edit(next, gesture);
    const action = { label: { key: "blocks.undo" }, run: undo };
    const losses = { from: { key: `loss.${from.loss}` }, to: { key: `loss.${next.loss}` } };
    const args = { shape: targetShape(next).join(" × "), ...losses };
    const resized = next.targets !== from.targets;
    if (next.loss !== from.loss)
      notify({ said: { key: resized ? "blocks.resized_and_loss" : "structure.loss_changed", args }, action });
    else if (resized) notify({ said: { key: "blocks.resized", args }, action });
  });

/** @param {number} at @param {Partial<Layer>} changes @param {unknown} [gesture] */
export const changeLayer = (at, changes, gesture) =>
  changeLayers(({ layers }) => [layers.with(at, { ...layers[at], ...changes })], gesture);

/** Puts a layer in, in the place of `replaced` others, and flattens what it gives if only that fits. @param {number} at @param {number} replaced @param {(from: Network) => Layer} make */
export const putLayer = (at, replaced, make) =>
  changeLayers((from) =>
    [[], [{ type: "flatten" }]].map((more) => from.layers.toSpliced(at, replaced, make(from), ...more)),
  );
