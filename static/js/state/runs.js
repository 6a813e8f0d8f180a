// The record of training: this run, the one before it, and where in the run the document's weights are.

import { computed, effect } from "@preact/signals";
import { dataKey, structureKey, withMoment, withoutWeights } from "../model/run.js";
import { edit, network } from "./document.js";
import { kept } from "./work.js";

/** @import { Moment, Run } from "../model/run.js" */

/** @typedef {{latest: Run | null, earlier: Run | null}} Runs */

const runs = kept("runs", /** @type {Runs} */ ({ latest: null, earlier: null }), ({ latest, earlier }) => ({
  latest: null,
  earlier: retired(latest) ?? earlier,
}));

const data = computed(() => dataKey(network.value));
const structure = computed(() => structureKey(network.value));

/** The run that the document belongs to. */
export const run = computed(() => {
  const { latest } = runs.value;
  return latest?.data === data.value && latest.structure === structure.value ? latest : null;
});

/** The last run before it on the same data. */
export const comparison = computed(() => {
  const { latest, earlier } = runs.value;
  return [latest, earlier].find((found) => found && found !== run.value && found.data === data.value) ?? null;
});

/** The moment whose weights the document has; none after they were edited by hand. */
export const here = computed(() => run.value?.moments.findLast(({ layers }) => layers === network.value.layers));

/** @type {Moment | undefined} */
let visited;
effect(() => {
  visited = here.value ?? visited;
});

/** The moment that training would go on from. Weights edited by hand take the place of those visited last. */
export const departure = computed(() => {
  const moments = run.value?.moments;
  return here.value ?? (visited && moments?.includes(visited) ? visited : moments?.at(-1));
});

/** @param {Run | null} old @returns {Run | null} */
const retired = (old) => (old && old.moments.length > 1 ? { ...old, moments: old.moments.map(withoutWeights) } : null);

/**
 * Makes `moment` the end of the run. If that cuts anything off, the old run is kept for comparison.
 * @param {Moment} moment
 */
export function branchAt(moment) {
  const { latest, earlier } = runs.peek();
  const old = run.peek()?.moments ?? [];
  const moments = [...old.filter(({ step }) => step < moment.step), moment];
  const whole = old.length > 0 && old[old.length - 1].step === moment.step;
  runs.value = {
    latest: { data: data.peek(), structure: structure.peek(), moments },
    earlier: whole ? earlier : (retired(latest) ?? earlier),
  };
}

/** @param {Moment} moment */
export function record(moment) {
  const { latest, earlier } = runs.peek();
  if (latest) runs.value = { latest: { ...latest, moments: withMoment(latest.moments, moment) }, earlier };
}

/** Gives the document a moment's weights. @param {Moment} moment @param {unknown} [gesture] */
export function travelTo({ layers }, gesture) {
  if (layers && layers !== network.peek().layers) edit({ ...network.peek(), layers }, gesture);
}
