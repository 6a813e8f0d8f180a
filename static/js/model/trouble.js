// Reads from a run's own numbers whether it has blown up, and from where it can be taken up again.

import { OPTIMIZERS, optimizerIn } from "./optimizers.js";

/** @import { Moment } from "./run.js" */

/** A loss has blown up when it is this many times its lowest, and higher than it began. */
const RISE = 5;
/** Below this, a loss goes up and down by rounding alone. */
const ROUNDING = 1e-12;
/** Shares of its first length, below which a layer's gradient has died, and above which it has come back. */
const [DEAD, ALIVE] = [1e-8, 1e-3];

/**
 * @typedef {object} Trouble
 * @property {Moment} start The first moment, or the last one edited by hand.
 * @property {Moment} best The one with the lowest loss before the trouble.
 * @property {Moment} back The best that has kept its weights.
 * @property {Moment} onset The first that shows any of the trouble.
 * @property {Moment} [risen] The first whose loss had blown up.
 * @property {{moment: Moment, layer: number}} [dead] The first at which a layer had stopped learning too soon.
 */

/** @param {Moment} moment */
const lossAt = ({ report }) => report.train_loss;

/** @param {Moment} moment @param {Moment} start @param {number} layer */
const gradientShare = (moment, start, layer) =>
  Number(moment.report.gradients?.[layer]) / Number(start.report.gradients?.[layer]);

/**
 * What is wrong at the last of `moments`. Trouble lasts until the run has clearly recovered, so that it does not come
 * and go with a loss that swings.
 * @param {Moment[]} moments
 * @returns {Trouble | null}
 */
export function troubleIn(moments) {
  const [start, ...later] = moments.slice(
    Math.max(
      0,
      moments.findLastIndex(({ edited }) => edited),
    ),
  );
  /** @type {Omit<Trouble, "onset">} */
  const found = { start, best: start, back: start };
  for (const moment of later) {
    const [loss, lowest, learned] = [lossAt(moment), lossAt(found.best), lossAt(start) / 2];
    if (!(loss <= Math.max(RISE * lowest, lossAt(start), ROUNDING))) found.risen ??= moment;
    else if (loss <= Math.max(lowest, learned)) found.risen = undefined;

    // A gradient also dies away at a minimum, and under a penalty that takes the weights to 0.
    const { l1, l2 } = moment.settings?.training ?? {};
    const stuck = found.risen || (!l1 && !l2 && loss > Math.max(1.01 * lowest, learned, ROUNDING));
    const layer = moment.report.gradients?.findIndex((_, at) => gradientShare(moment, start, at) < DEAD) ?? -1;
    if (stuck && layer >= 0) found.dead ??= { moment, layer };
    else if (found.dead && (loss <= learned || gradientShare(moment, start, found.dead.layer) > ALIVE)) {
      found.dead = undefined;
    }

    if (found.risen || found.dead) continue;
    if (loss < lowest) found.best = moment;
    if (moment.layers && (loss < lossAt(found.back) || !found.back.layers)) found.back = moment;
  }
  const last = later.at(-1) ?? start;
  const onset = moments.find((moment) => moment === found.risen || moment === found.dead?.moment);
  return onset || last?.diverged ? { ...found, onset: onset ?? last } : null;
}

/** A rate to try again with: one that served this run before, or a usual one, and a tenth of the failed one at most. @param {Trouble} trouble */
export function saferRate({ back, onset }) {
  const [before, failed] = [back, onset].map(({ settings }) => optimizerIn(settings?.training));
  const served = back.step > 0 && before.kind === failed.kind && before.lr < failed.lr;
  return Number(Math.min(failed.lr / 10, served ? before.lr : OPTIMIZERS[failed.kind].lr).toPrecision(3));
}
