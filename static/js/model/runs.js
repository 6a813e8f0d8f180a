// The runs of one network: how a new one branches off, which are kept, and which one a document's weights are from.

import { sameWeights, structureKey, taskKey, thinned, withoutWeights } from "./run.js";
import { layersOf } from "./structure.js";

/** @import { Moment, Run } from "./run.js" */
/** @import { Network } from "./types.js" */

/** @typedef {{id: number, moment: Moment}} Place A moment of the run with this id. */

const MOST_RUNS = 20;

/** @param {Run} run */
export const endOf = ({ moments }) => moments[moments.length - 1];

/** A run as a curve to compare with, which no document can belong to. @param {Run} run @returns {Run} */
const curveOf = ({ id, task, moments }) => ({ id, number: 0, task, moments: moments.map(withoutWeights) });

/**
 * The runs, the one trained last at the end. Format 1 kept `{latest, earlier}`, with the title in their `data` key.
 * @param {any} kept
 * @returns {Run[]}
 */
export function readRuns(kept) {
  if (Array.isArray(kept)) return kept;
  return [kept.earlier, kept.latest].flatMap((old, at) => {
    if (!old) return [];
    const task = JSON.stringify(JSON.parse(old.data).slice(1));
    const run = { id: at, number: 1, task, structure: old.structure, moments: old.moments };
    return at ? run : curveOf(run);
  });
}

/** What the next network gets: the last curve on a named data set, in case it learns the same. @param {Run[]} runs */
export const carriedOver = (runs) =>
  runs
    .filter((run) => endOf(run).step > 0 && JSON.parse(run.task)[0])
    .slice(-1)
    .map(curveOf);

/**
 * Where a document stands. Weights that no run has seen were edited by hand, and stand where the reader last was.
 * @param {Run[]} runs
 * @param {Network} network
 * @param {Place | undefined} known Where this very document stood before.
 * @param {Place | null} visited
 * @returns {Place | undefined}
 */
export function placeOf(runs, network, known, visited) {
  if (!runs.length) return undefined;
  const [task, structure] = [taskKey(network), structureKey(network)];
  const fitting = runs.filter((run) => run.task === task && run.structure === structure).reverse();
  if (fitting.some(({ id }) => id === known?.id)) return known;
  const last = fitting.find(({ id }) => id === visited?.id);
  if (last && visited && sameWeights(visited.moment.layers, layersOf(network))) return visited;
  for (const { id, moments } of last ? [last, ...fitting] : fitting) {
    const moment = moments.findLast(({ layers }) => sameWeights(layers, layersOf(network)));
    if (moment) return { id, moment };
  }
  return last && visited ? visited : fitting[0] && { id: fitting[0].id, moment: endOf(fitting[0]) };
}

/**
 * The runs when training sets out from `moment`, with the run that it goes into last. From anywhere but the end of a
 * run that is a new one, so nothing is ever cut off.
 * @param {Run[]} runs
 * @param {Place | undefined} from
 * @param {Moment} moment Has the document's weights.
 * @param {Network} document
 */
export function branched(runs, from, moment, document) {
  const old = runs.find(({ id }) => id === from?.id);
  const left = from?.moment;
  const resampled =
    old?.document && (old.document.inputs !== document.inputs || old.document.targets !== document.targets);
  const changed = !!resampled || (!!left?.layers && !sameWeights(left.layers, layersOf(document)));
  const end = old && endOf(old);
  const atEnd = end && (end === left || (end.step === left?.step && sameWeights(end.layers, left.layers)));
  const before = (old?.moments ?? []).filter(
    ({ step, edited }) => step < moment.step || (step === moment.step && left?.edited && !edited),
  );
  const moments = [...before, ...(changed && left?.step ? [left] : []), { ...moment, edited: changed || left?.edited }];
  const [id, number] =
    old && atEnd ? [old.id, old.number] : [Math.random(), 1 + Math.max(0, ...runs.map((run) => run.number))];
  const others = runs.filter((run) => run.id !== id && endOf(run).step > 0);
  const run = { id, number, task: taskKey(document), structure: structureKey(document), document, moments };
  return [...fewer(others).map((other, at, all) => thinned(other, all.length - at)), run];
}

/** Past the limit, the shortest of the older half goes, so that a few single steps never push out a long run. @param {Run[]} runs */
function fewer(runs) {
  if (runs.length < MOST_RUNS) return runs;
  const [shortest] = runs.slice(0, MOST_RUNS / 2).sort((one, other) => endOf(one).step - endOf(other).step);
  return runs.filter((run) => run !== shortest);
}
