// Choosing and tuning a built-in data set, and reshaping the network that learns it.

import { computed, signal } from "@preact/signals";
import { catalog } from "../boot.js";
import { keptLayers, outlineOf, stacksFor, withDataset, withInitialStates } from "../model/fitting.js";
import { hasBlocks, hasEquations, hasText, isBlock } from "../model/structure.js";
import { undrawn } from "../model/undrawn.js";
import { fetchText, waiting } from "./api.js";
import { complete, edit, fetchExample, network, open, startOf, undo } from "./document.js";
import { notify, notifyError } from "./notices.js";
import { checked, firstFitting, fittedLayers, rebuilt, unlessRefused } from "./reshaping.js";
import { run } from "./runs.js";
import { firstSequence, pause, running, train } from "./training.js";
import { onOpening } from "./view.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Layer, Network } from "../model/types.js" */

/** @typedef {{name: string, defaults: Record<string, any>, features: string[], preview: {inputs: number[][], targets: number[][]} | null}} KnownSet */

/** For answers that hold users' text. @param {string} path @param {any} [body] */
export const fetchJson = async (path, body) => JSON.parse(await fetchText(path, body));

/** @type {Signal<KnownSet[]>} */
export const knownSets = signal([]);

export async function loadSets() {
  if (!knownSets.peek().length) knownSets.value = await fetchJson("api/datasets").catch(() => []);
}

/** @type {Signal<boolean | null>} */
export const chosenKeeping = signal(null);
/** Whether new data keeps the hidden layers. Unless the reader has said, those of an example are given up, but typed ones stay. */
export const keepsLayers = computed(
  () =>
    chosenKeeping.value ??
    ((hasEquations(network.value) && !hasBlocks(network.value)) ||
      !catalog.examples.some(({ title }) => title === network.value.title)),
);

onOpening(() => {
  firstSequence.value = 0;
});

/** @type {(() => Promise<void>)[]} */
const queue = [];

/**
 * Makes changes that need the server one after another, each on the result of the last. A run that was going goes on.
 * @param {() => Promise<void>} change
 */
export async function inTurn(change) {
  if (queue.push(change) > 1) return;
  const resume = running.peek();
  pause();
  waiting.value++;
  while (queue.length) {
    await queue[0]().catch((error) => (error?.said ? notifyError(error) : reportError(error)));
    queue.shift();
  }
  waiting.value--;
  if (resume) train();
}

/** @param {Network} document */
export async function drawn(document) {
  const layers = await fittedLayers(document);
  return checked(
    layers.some((layer) => layer.units || isBlock(layer))
      ? await complete({ ...document, layers })
      : { ...document, layers },
  );
}

export const sayLayersWent = () =>
  notify({ said: { key: "data.not_kept" }, action: { label: { key: "edit.undo" }, run: undo } });

/** @param {string} name */
export const chooseSet = (name) =>
  inTurn(async () => {
    if (!keepsLayers.peek()) return open(await fetchExample(`learn_${name}`));
    const [dataset, example] = await Promise.all([
      fetchJson("api/dataset", { set: name }),
      fetchExample(`learn_${name}`),
    ]);
    const now = network.peek();
    const borrowed = catalog.examples.some(({ title }) => title === now.title) || now.title === now.data?.file;
    const own = {
      ...now,
      training: now.training ?? example.training,
      ...(borrowed && { title: undefined, source: undefined }),
    };
    const next = withDataset(own, dataset, "hidden");
    if (!dataset.input_shape) {
      open(await drawn(next));
      return keptLayers(now, dataset) ? undefined : sayLayersWent();
    }
    const stacks = stacksFor(now.layers, example.layers);
    const kept = stacks.length ? await firstFitting(next, stacks).catch(unlessRefused) : undefined;
    open(kept ?? example);
    if (!kept) sayLayersWent();
  });

/** Settings that have been asked for and not yet drawn, which the controls show meanwhile. */
export const pendingRecipe = signal(/** @type {Record<string, any>} */ ({}));

const RECIPE = ["set", "size", "noise", "test_share", "seed", "features", "steps", "delay", "text"];

/** Draws the set again, and goes back to the run's first weights. @param {Record<string, any>} changes @param {unknown} [gesture] */
export function tuneSet(changes, gesture) {
  const wanted = { ...pendingRecipe.peek(), ...changes };
  pendingRecipe.value = wanted;
  inTurn(async () => {
    if (pendingRecipe.peek() !== wanted) return;
    try {
      const recipe = Object.fromEntries(RECIPE.map((key) => [key, network.peek().data?.[key]]));
      const dataset = await fetchJson("api/dataset", { ...recipe, ...wanted });
      const now = network.peek();
      if (now.data?.set !== recipe.set) return;
      const start = { ...now, layers: run.peek()?.moments[0].layers ?? now.layers };
      const next = withDataset(start, dataset, "all");
      edit(await (hasBlocks(next) ? rebuilt(next, next.layers) : drawn(next)), gesture);
    } finally {
      if (pendingRecipe.peek() === wanted) pendingRecipe.value = {};
    }
  });
}

/**
 * Changes the layers' outlines and draws all weights anew, so that runs of different networks start on equal terms.
 * @param {(layers: Layer[]) => Layer[]} change
 * @param {{gesture?: unknown, reseed?: boolean}} options
 */
export const reshape = (change, { gesture, reseed = false } = {}) =>
  inTurn(async () => {
    const now = network.peek();
    const seed = reseed ? ((now.seed ?? 0) + 1) % 2 ** 31 : now.seed;
    const start = startOf(gesture);
    const before = start.layers.map(outlineOf);
    const after = change(before);
    // A dragged count that is back where it began brings the weights back too.
    if (gesture && JSON.stringify(after) === JSON.stringify(before)) return edit(start, gesture);
    const outlines = after.map((outline, at) => withInitialStates(outline, start.layers[at]));
    const fitted = await fittedLayers({ ...now, layers: outlines });
    const { layers } = await checked(
      await complete({ ...now, seed, layers: fitted.map((layer) => (hasText(layer) ? undrawn(layer) : layer)) }),
    );
    if (network.peek().layers !== now.layers) return;
    if (!reseed) chosenKeeping.value ??= true;
    edit({ ...network.peek(), seed, layers }, gesture);
  });
