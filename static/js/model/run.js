// A training run as the moments that were kept of it. However long it goes on, their number is bounded.

import { cellOf, sizesOf } from "./network.js";

/** @import { Layer, Network } from "./types.js" */

/**
 * @typedef {object} Report What /api/train measures after its last update.
 * @property {number} train_loss
 * @property {number | null} [test_loss]
 * @property {number | null} [train_accuracy]
 * @property {number | null} [test_accuracy]
 * @property {number[]} [gradients]
 * @property {boolean} [classifies]
 * @property {any} [picture]
 * @property {{prompt: string, text: string} | null} [generated]
 */

/**
 * @typedef {object} Moment
 * @property {number} step Updates so far.
 * @property {number} epoch
 * @property {Report} report Without its picture.
 * @property {Layer[]} [layers] The weights. In a large network only some moments keep theirs.
 * @property {any} [state] What /api/train goes on from.
 * @property {any} [settings] The document's `training` and `truncation` that the state belongs to.
 * @property {boolean} [stop] Whether the reader stopped here, so that undo may come back to it.
 */

/** @typedef {{data: string, structure: string, moments: Moment[]}} Run */

export const MOST_MOMENTS = 300;
const MOST_NUMBERS = 6_000_000;
const FEWEST_WEIGHTS = 4;

/** Runs with the same key measure the same thing, so that their curves can be compared. @param {Network} network */
export const dataKey = ({ title, data, loss, reduction }) => JSON.stringify([title, data, loss, reduction]);

/** Weights of documents with the same key can follow each other in one run. @param {Network} network */
export const structureKey = (network) =>
  JSON.stringify([
    network.seed,
    sizesOf(network),
    network.layers.map((layer) => [layer.type, cellOf(layer).options, cellOf(layer).bias]),
  ]);

/** @param {Layer[]} layers */
export function parametersIn(layers) {
  const arrays = layers.flatMap((layer) => Object.keys(cellOf(layer).parameters).map((name) => layer[name]));
  return arrays.reduce((sum, array) => sum + array.length * (array[0].length ?? 1), 0);
}

/**
 * The moment that would be missed least: the one closest to its neighbours. Early ones, where learning is fastest,
 * count for more, and the first and last are never chosen.
 * @param {Moment[]} moments
 */
function leastMissed(moments) {
  let [found, least] = [moments[1], Infinity];
  for (let at = 1; at < moments.length - 1; at++) {
    const { step, stop } = moments[at];
    const worth = ((moments[at + 1].step - moments[at - 1].step) / (step + 10) ** 0.8) * (stop ? 30 : 1);
    if (worth < least) [found, least] = [moments[at], worth];
  }
  return found;
}

/** @param {Moment} moment @returns {Moment} */
export const withoutWeights = ({ step, epoch, report }) => ({ step, epoch, report });

/** @param {Moment[]} moments @param {Moment} next With its weights. */
export function withMoment(moments, next) {
  let kept = [...moments, next];
  if (kept.length > MOST_MOMENTS) {
    const dropped = leastMissed(kept);
    kept = kept.filter((moment) => moment !== dropped);
  }
  const numbers = parametersIn(next.layers ?? []) * (1 + Object.keys(next.state?.memory ?? {}).length);
  const weighted = kept.filter((moment) => moment.layers);
  if (weighted.length <= Math.max(FEWEST_WEIGHTS, MOST_NUMBERS / numbers)) return kept;
  const emptied = leastMissed(weighted);
  return kept.map((moment) => (moment === emptied ? withoutWeights(moment) : moment));
}

/** The settings that a state depends on. @param {Network} network */
export const settingsOf = ({ training, truncation }) => ({ training, truncation });

/**
 * A moment's state, less whatever other settings have made meaningless since.
 * @param {Moment | undefined} moment
 * @param {Network} network
 */
export function stateFor(moment, network) {
  if (!moment?.state) return undefined;
  /** @param {(settings: any) => unknown[]} read */
  const same = (read) => JSON.stringify(read(moment.settings)) === JSON.stringify(read(network));
  const remembers = same(({ training }) => [training?.optimizer?.name ?? "sgd", !training?.optimizer?.momentum]);
  const carries = same(({ training, truncation }) => [training?.batch_size, training?.shuffle, truncation]);
  const { step, count, memory, carried } = moment.state;
  return {
    step,
    ...(remembers && { count, memory }),
    ...(carries && network.training?.update_each_chunk && { carried }),
  };
}
