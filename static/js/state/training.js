// Runs training, a call at a time, and carries the optimizer's memory between it and the timeline's Update.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { withArrays } from "../model/edits.js";
import { featuresOf, sizesOf } from "../model/network.js";
import { PACES, Pacer } from "../model/pace.js";
import { settingsOf, stateFor } from "../model/run.js";
import { layersOf, withLayers } from "../model/structure.js";
import { troubleIn } from "../model/trouble.js";
import { choiceInLink } from "./address-bar.js";
import { call } from "./api.js";
import { edit, network } from "./document.js";
import { showsPath } from "./landscape.js";
import { notify, notifyError } from "./notices.js";
import { amend, branchAt, departure, here, record, run, travelTo } from "./runs.js";
import { onOpening, tab } from "./view.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Moment, Report } from "../model/run.js" */
/** @import { Layer, Network } from "../model/types.js" */

/** @type {Signal<(typeof PACES)[number]>} */
export const pace = signal("gradual");
choiceInLink("pace", pace, [...PACES]);

/** The newest report, with the document that it describes. @type {Signal<{network: Network, report: Report} | null>} */
export const seen = signal(null);

/** The first of the sequences in the picture, and how to generate text. */
export const firstSequence = signal(0);
export const writing = signal({ prompt: "", temperature: 0.5, seed: 0 });

/**
 * A stretch of training, which is also its gesture for undo. The document is a few calls behind `head`.
 * @typedef {{began: Network, given: Layer[], givenAt: number, head?: Moment}} Stretch
 */

/** @type {Signal<Stretch | null>} */
const stretch = signal(null);
export const running = computed(() => stretch.value !== null);

/** The moment on show: the newest while training runs. */
export const position = computed(() => (run.value && stretch.value?.head) ?? departure.value);

/** What has gone wrong in the run up to there. Weights edited by hand are no longer its doing. */
export const trouble = computed(() => {
  const now = position.value;
  if (!now || !(running.value || here.value)) return null;
  return troubleIn(now.edited ? [now] : [...(run.value?.moments ?? []).filter(({ step }) => step < now.step), now]);
});

/** The characters that the network reads and writes, if it does. @param {Network} document @returns {string[] | null} */
export function vocabularyOf(document) {
  const size = document.data?.vocabulary?.length;
  const fits = size === featuresOf(document) && size === sizesOf(document).at(-1);
  return fits ? document.data.vocabulary : null;
}

/** What to ask /api/train to measure. @param {Network} document */
export function reportOptions(document) {
  if (tab.value !== "train") return {};
  const vocabulary = vocabularyOf(document);
  const prompt = [...writing.value.prompt].filter((character) => vocabulary?.includes(character)).join("");
  return { picture: true, sample: firstSequence.value, generate: vocabulary && { ...writing.value, prompt } };
}

export const TRAIN_PATH = "api/train?echo=false";

/** @param {Report} report @returns {Report} */
const figuresOf = ({ picture: _, generated: __, ...figures }) => figures;

/** Every edit sends a trace, which on the Train tab nobody sees, and on large data takes time from training. */
const editInterval = (/** @type {number} */ overhead) =>
  (tab.peek() === "train" ? 400 : 0) + 10 * Math.max(0, overhead - 10);

/** @param {Stretch} mine */
function handOver(mine) {
  if (!mine.head?.layers) return;
  mine.given = mine.head.layers;
  mine.givenAt = performance.now();
  travelTo(mine.head, mine);
}

/** Stops at the weights on show. A call that is under way is dropped: going on repeats it exactly. */
export function pause() {
  const mine = stretch.peek();
  if (!mine) return;
  batch(() => {
    stretch.value = null;
    if (mine.head) mine.head = amend({ stop: true });
    handOver(mine);
  });
}

onOpening(() => {
  stretch.value = null;
});

// Any other change to the weights or the samples ends the stretch; a change of settings applies from the next call.
effect(() => {
  const [now, mine] = [network.value, stretch.peek()];
  const keys = /** @type {const} */ (["inputs", "targets", "test", "loss", "reduction", "upstream"]);
  if (mine && (layersOf(now) !== mine.given || keys.some((key) => now[key] !== mine.began[key]))) {
    untracked(() => (stretch.value = null));
  }
});

/**
 * @param {Stretch} mine
 * @param {Pick<Moment, "layers" | "state" | "settings" | "step" | "epoch"> & Partial<Moment>} from
 * @param {number} steps
 * @returns {Promise<{moment: Moment, answer: any, sent: Network, shown: boolean} | null>} Null if the stretch ended meanwhile.
 */
async function ask(mine, from, steps) {
  const sent = withLayers(network.peek(), from.layers ?? mine.given);
  const state = stateFor(/** @type {Moment} */ (from), sent);
  const body = { network: sent, steps, state, report: reportOptions(sent) };
  const answer = await call(TRAIN_PATH, body, () => stretch.peek() === mine);
  if (stretch.peek() !== mine) return null;
  const done = answer.losses.length;
  const moment = {
    step: from.step + done,
    epoch: from.epoch + done / answer.updates_per_epoch,
    report: figuresOf(answer.report),
    layers: done ? answer.network.layers : layersOf(sent),
    state: answer.state,
    settings: settingsOf(sent),
  };
  return { moment, answer, sent, shown: !!body.report.picture };
}

/** @param {Stretch} mine @param {"run" | "step" | "epoch"} extent */
async function advance(mine, extent) {
  const first = await ask(mine, { step: 0, epoch: 0, ...departure.peek(), layers: mine.given }, 0);
  if (!first) return;
  mine.head = branchAt({ ...first.moment, stop: true });
  let pacer = new Pacer();
  let most = first.answer.most_steps;
  for (let left = { run: Infinity, step: 1, epoch: first.answer.updates_per_epoch }[extent]; left > 0; ) {
    // Other settings, such as a larger batch, may make an update far dearer.
    if (
      network.peek().training !== mine.head.settings.training ||
      network.peek().truncation !== mine.head.settings.truncation
    )
      pacer = new Pacer();
    const [speed, began] = [extent === "run" ? pace.peek() : "full", performance.now()];
    const steps = Math.min(left, most, pacer.updates(speed, mine.head.step, showsPath.peek()));
    const next = await ask(mine, mine.head, steps);
    if (!next) return;
    const { moment, answer, sent, shown } = next;
    const wait = pacer.timed(speed, steps, performance.now() - began);
    left -= steps;
    most = answer.most_steps;
    batch(() => {
      if (answer.losses.length) mine.head = record(moment);
      if (shown) seen.value = { network: withLayers(sent, moment.layers ?? []), report: answer.report };
      if (performance.now() - mine.givenAt >= editInterval(pacer.overhead)) handOver(mine);
    });
    if (answer.diverged) {
      batch(() => {
        amend({ diverged: answer.diverged.message, settings: moment.settings });
        pause();
      });
      if (tab.peek() !== "train") notify({ said: answer.diverged.message, tone: "error" });
      return;
    }
    if (wait > 0 && left > 0) await new Promise((resolve) => setTimeout(resolve, wait));
    if (stretch.peek() !== mine) return;
  }
}

/** Trains without end, for one update, or for one epoch. @param {"run" | "step" | "epoch"} extent */
export async function train(extent = "run") {
  pause();
  const began = network.peek();
  const mine = { began, given: layersOf(began), givenAt: performance.now() };
  stretch.value = mine;
  try {
    await advance(mine, extent);
    if (stretch.peek() === mine) pause();
  } catch (error) {
    if (stretch.peek() !== mine) return;
    pause();
    notifyError(error);
  }
}

export const toggleTraining = () => (running.peek() ? pause() : train());

/** Goes back to the weights that the run began with. Its curve stays. */
export function reset() {
  pause();
  const first = run.peek()?.moments[0];
  if (first) travelTo(first);
}

/** @param {Record<string, any>} changes To the document's `training`; undefined removes a key. @param {unknown} [gesture] */
export function setTraining(changes, gesture) {
  const now = network.peek();
  edit({ ...now, training: { ...now.training, ...changes } }, gesture);
}

/** What a call needs beside the document to take its update with the optimizer's memory at these weights. */
export function updateOptions() {
  const { step, count, memory } = stateFor(departure.value, network.value) ?? {};
  return { state: memory && { step, count, memory } };
}

/** Applies an answer of /api/update to the document, as one more moment of the run. @param {any} answer */
export function applyUpdate(answer) {
  pause();
  const now = network.peek();
  const from = departure.peek();
  const { step = 0, epoch = 0 } = from ?? {};
  const layers = layersOf(now).map((layer, at) => {
    const { updated, buffers } = answer.layers[at];
    return { ...withArrays(layer, updated), ...(layer.buffers && { buffers }) };
  });
  const before = {
    step,
    epoch,
    ...from,
    report: { ...here.peek()?.report, train_loss: answer.loss_before },
    layers: layersOf(now),
  };
  const state = { ...answer.state, step: step + 1 };
  const report = { train_loss: answer.loss_after };
  batch(() => {
    branchAt({ ...before, stop: true });
    travelTo(
      record({ step: step + 1, epoch: epoch + 1, report, layers, state, settings: settingsOf(now), stop: true }),
    );
  });
}
