// A training run as the moments that were kept of it. However long it goes on, their number is bounded.

import { shapeOfArray, sizeOf } from "./arrays.js";
import { cellOf, declaredCell } from "./layer.js";
import { sizesOf } from "./network.js";
import { structureKey as equationsKey, hasBlocks, hasText, isShelved, layersOf } from "./structure.js";

/** @import { Layer, Message, Network } from "./types.js" */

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
 * @property {boolean} [edited] Whether its weights or samples were changed by hand from those of the moment before.
 * @property {Message} [diverged] Why the update after it could not be made.
 */

/**
 * @typedef {object} Run
 * @property {number} id
 * @property {number} number As the reader counts this network's runs.
 * @property {string} task
 * @property {string} [structure]
 * @property {Network} [document] As it was when training last set out.
 * @property {Moment[]} moments
 */

export const MOST_MOMENTS = 300;
const MOST_NUMBERS = 6_000_000;
const FEWEST_WEIGHTS = 4;

/** Runs with the same key measure the same thing, so that their curves can be compared. @param {Network} network */
export const taskKey = ({ data, loss, reduction, equations, upstream }) =>
  JSON.stringify(equations === undefined ? [data, loss, reduction] : [null, equations, upstream]);

/** Weights of documents with the same key can follow each other in one run. @param {Network} network */
export const structureKey = (network) =>
  hasBlocks(network) || layersOf(network).some(hasText)
    ? `${network.seed} ${equationsKey({ ...network, mode: undefined })}`
    : JSON.stringify([
        network.seed,
        sizesOf(network),
        network.layers.map((layer) => [layer.type, cellOf(layer).options, cellOf(layer).bias]),
      ]);

/** @param {Layer[]} layers @returns {any[][]} */
const parametersOf = (layers) =>
  layers.flatMap((layer) =>
    isShelved(layer)
      ? Object.values({ ...layer.parameters, ...layer.buffers })
      : Object.keys(declaredCell(layer).parameters).flatMap((name) =>
          [layer[name], layer[`${name}_rev`]].filter(Boolean),
        ),
  );

/** @param {any} one @param {any} other @returns {boolean} */
const equal = (one, other) =>
  one === other ||
  (Array.isArray(one) && one.length === other?.length && one.every((entry, at) => equal(entry, other[at])));

/** The last layers are compared first, since it is the first that may be frozen. @param {Layer[] | undefined} one @param {Layer[] | undefined} other */
export const sameWeights = (one, other) =>
  !!one && !!other && (one === other || equal(parametersOf(one).reverse(), parametersOf(other).reverse()));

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
export const withoutWeights = ({ layers: _, state: __, ...rest }) => rest;

/** Leaves weights with as many moments as fit in `room` numbers, but with `fewest` at least. @param {Moment[]} moments @param {number} room @param {number} fewest */
function fitted(moments, room, fewest) {
  const weighted = moments.filter(({ layers }) => layers);
  const { layers = [], state } = weighted.at(-1) ?? {};
  const parameters = parametersOf(layers).reduce((sum, array) => sum + sizeOf(shapeOfArray(array)), 0);
  const most = Math.max(fewest, room / (parameters * (1 + Object.keys(state?.memory ?? {}).length)));
  if (weighted.length <= most) return moments;
  while (weighted.length > most) weighted.splice(weighted.indexOf(leastMissed(weighted)), 1);
  return moments.map((moment) => (!moment.layers || weighted.includes(moment) ? moment : withoutWeights(moment)));
}

/** @param {Moment[]} moments @param {Moment} next With its weights. */
export function withMoment(moments, next) {
  const kept = [...moments, next];
  while (kept.length > MOST_MOMENTS) kept.splice(kept.indexOf(leastMissed(kept)), 1);
  return fitted(kept, MOST_NUMBERS, FEWEST_WEIGHTS);
}

/** Older runs have ever less room, but keep their first and last weights. @param {Run} run @param {number} age 1 for the run before the latest. @returns {Run} */
export const thinned = (run, age) => ({ ...run, moments: fitted(run.moments, MOST_NUMBERS / (age + 1) ** 2, 2) });

/** The settings that a state depends on. @param {Network} network */
export const settingsOf = ({ training, truncation }) => ({ training, truncation });

/**
 * A moment's state, less whatever other settings have made meaningless since.
 * @param {Moment | undefined} moment
 * @param {Network} network
 */
export function stateFor(moment, network) {
  if (!moment?.state) return moment && { step: moment.step };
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
