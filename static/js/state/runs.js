// The record of training: the network's runs, and where in them the document's weights are.

import { batch, computed, effect } from "@preact/signals";
import { sameWeights, taskKey, withMoment } from "../model/run.js";
import { branched, carriedOver, endOf, placeOf, readRuns } from "../model/runs.js";
import { layersOf, withLayers } from "../model/structure.js";
import { edit, network } from "./document.js";
import { inRecent } from "./saving.js";
import { kept } from "./work.js";

/** @import { Moment, Run } from "../model/run.js" */
/** @import { Place } from "../model/runs.js" */
/** @import { Network } from "../model/types.js" */

const stored = kept("runs", /** @type {Run[]} */ ([]), (old) => carriedOver(readRuns(old)));
export const runs = computed(() => readRuns(stored.value));
inRecent(
  "runs",
  (all) => readRuns(all).some((one) => one.structure && endOf(one).step > 0) && { key: "recent.trained" },
);

const visited = kept("run_place", /** @type {Place | null} */ (null));
/** Where each document stood, for undo. Weights alone would not do, since runs share those before a branch. @type {WeakMap<Network, Place>} */
const places = new WeakMap();

const place = computed(() => placeOf(runs.value, network.value, places.get(network.value), visited.value));

/** @param {Network} document @param {Place} found */
function standAt(document, found) {
  places.set(document, found);
  visited.value = found;
}

effect(() => {
  if (place.value) standAt(network.value, place.value);
});

/** The run that the document belongs to. */
export const run = computed(() => runs.value.find(({ id }) => id === place.value?.id) ?? null);

/** The moment that training would go on from. */
export const departure = computed(() => place.value?.moment);

/** The same, unless its weights have been edited by hand. */
export const here = computed(() =>
  sameWeights(departure.value?.layers, layersOf(network.value)) ? departure.value : undefined,
);

/** Of the other runs on the same data, the one trained last. */
export const comparison = computed(() => {
  const task = runs.value.length && taskKey(network.value);
  return runs.value.findLast((other) => other !== run.value && other.task === task && endOf(other).step > 0) ?? null;
});

/** Gets the record ready for training from the document as it is. @param {Moment} moment With its weights. @returns {Moment} As it is recorded. */
export function branchAt(moment) {
  const next = branched(runs.peek(), place.peek(), moment, network.peek());
  const started = next[next.length - 1];
  batch(() => {
    stored.value = next;
    standAt(network.peek(), { id: started.id, moment: endOf(started) });
  });
  return endOf(started);
}

/** @param {(moments: Moment[]) => Moment[]} change To the run being trained. @returns {Moment} Its new end. */
function changeLatest(change) {
  const all = runs.peek();
  const latest = { ...all[all.length - 1], moments: change(all[all.length - 1].moments) };
  stored.value = all.with(-1, latest);
  return endOf(latest);
}

/** @param {Moment} moment */
export const record = (moment) => changeLatest((moments) => withMoment(moments, moment));

/** Adds to what is known of the moment recorded last. @param {Partial<Moment>} more */
export const amend = (more) => changeLatest((moments) => moments.with(-1, { ...moments[moments.length - 1], ...more }));

/** @param {Network} document @param {Place} to @param {unknown} [gesture] */
function go(document, to, gesture) {
  batch(() => {
    standAt(document, to);
    edit(document, gesture);
  });
}

/** Gives the document the weights of a moment of its run. @param {Moment} moment @param {unknown} [gesture] */
export function travelTo(moment, gesture) {
  const [now, id, { layers }] = [network.peek(), run.peek()?.id, moment];
  if (layers && id !== undefined) go(layers === layersOf(now) ? now : withLayers(now, layers), { id, moment }, gesture);
}

/** Brings back the end of a run, with the layers, data and settings that it had. @param {Run} other */
export function returnTo(other) {
  const [moment, { title }] = [endOf(other), network.peek()];
  if (other.document && moment.layers) {
    go(withLayers({ ...other.document, ...moment.settings, title }, moment.layers), { id: other.id, moment });
  }
}
