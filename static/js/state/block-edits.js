// Changes the layers of a network that has blocks, or is about to.

import { unscored, withFittingTargets } from "../model/block-edits.js";
import { untitled } from "../model/layer-edits.js";
import { targetShape } from "../model/network.js";
import { Refusal } from "./api.js";
import { inTurn } from "./data-sets.js";
import { edit, network, startOf, undo } from "./document.js";
import { notify } from "./notices.js";
import { checked, firstFitting, unlessRefused } from "./reshaping.js";

/** @import { Layer, Network } from "../model/types.js" */

/** For targets that were cut or filled up, the document that still had them whole. @type {WeakMap<object, Network>} */
const uncut = new WeakMap();

/** With the targets that an earlier change cut, if the samples are the same and these layers fit them again. @param {Network} from @param {Layer[][]} lists */
function withUncutTargets(from, lists) {
  const { inputs, targets, test, data, loss } = uncut.get(from.targets ?? from) ?? {};
  if (inputs !== from.inputs || !loss) return undefined;
  return firstFitting({ ...from, targets, test, data, loss }, lists).catch(unlessRefused);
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
    const restored = await withUncutTargets(from, lists);
    const next =
      restored ??
      (await firstFitting(from, lists).catch(unlessRefused)) ??
      (await checked(withFittingTargets(from, await firstFitting(unscored(from), lists))));
    if (network.peek() !== now) return;
    edit(next, gesture);
    const action = { label: { key: "blocks.undo" }, run: undo };
    const losses = { from: { key: `loss.${from.loss}` }, to: { key: `loss.${next.loss}` } };
    const args = { shape: targetShape(next).join(" × "), ...losses };
    const resized = next.targets !== from.targets;
    if (resized && !restored && next.targets) uncut.set(next.targets, uncut.get(from.targets ?? from) ?? from);
    if (restored) notify({ said: { key: "blocks.restored" } });
    else if (next.loss !== from.loss)
      notify({ said: { key: resized ? "blocks.resized_and_loss" : "structure.loss_changed", args }, action });
    else if (resized) notify({ said: { key: "blocks.resized", args }, action });
  });

/** @param {number} at @param {Partial<Layer>} changes @param {unknown} [gesture] */
export const changeLayer = (at, changes, gesture) =>
  changeLayers(({ layers }) => [layers.with(at, { ...layers[at], ...changes })], gesture);

/** Puts a layer in, in the place of `replaced` others, and flattens what it gives if only that fits. @param {number} at @param {number} replaced @param {(from: Network) => Layer} make */
export const putLayer = (at, replaced, make) =>
  changeLayers((from) => {
    const layer = make(from);
    const areIds = () => from.inputs.flat(Infinity).every((id) => Number.isInteger(id) && id >= 0);
    if (layer.type === "embedding" && (at > 0 || !areIds())) throw new Refusal({ key: "blocks.needs_ids" });
    return [[], [{ type: "flatten" }]].map((more) => from.layers.toSpliced(at, replaced, layer, ...more));
  });
