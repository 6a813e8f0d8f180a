// The gradients that the unrolled diagram shows: those of the total, or of the one loss that is being followed.

import { computed } from "@preact/signals";
import { withOneLoss } from "../model/through-time.js";
import { network } from "./document.js";
import { live } from "./live.js";
import { leanTraces, shape, traced, tracePath } from "./trace.js";
import { followedLoss, sample } from "./view.js";

const step = computed(() => followedLoss.value?.t);

const reading = leanTraces();
const { answer } = live(() => {
  const t = step.value;
  if (t === undefined) return null;
  const body = withOneLoss(network.value, t);
  return { path: tracePath(sample.value), body, reading: reading(), about: [t, sample.value, shape.value].join() };
});

/** @type {import("@preact/signals").ReadonlySignal<import("../model/types.js").Trace | undefined>} */
export const shownGradients = computed(() => {
  if (step.value === undefined) return traced.value?.trace;
  const { data, query } = answer.value;
  return query?.about === [step.value, sample.value, shape.value].join() ? data : undefined;
});
