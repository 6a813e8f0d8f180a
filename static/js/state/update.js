// One step of the optimizer, asked for while playback is at or near its Update phase.

import { computed } from "@preact/signals";
import { entryAt } from "../model/arrays.js";
import { hasLoss } from "../model/network.js";
import { network } from "./document.js";
import { live } from "./live.js";
import { beatIndex, timeline } from "./playback.js";
import { shape } from "./trace.js";
import { updateOptions } from "./training.js";

const near = computed(() => hasLoss(network.value) && beatIndex.value >= timeline.value.complete - 1);

export const { answer: update } = live(() =>
  near.value ? { path: "api/update", body: { network: network.value, ...updateOptions() }, shape: shape.value } : null,
);

/**
 * A parameter after the step, or its change.
 * @param {import("../model/types.js").Address} address
 * @param {"updated" | "change"} which
 * @returns {number | undefined}
 */
export function afterUpdate({ layer = 0, name, index }, which = "updated") {
  const { data, query } = update.value;
  return query?.shape === shape.value ? entryAt(data.layers[layer][which][name], index) : undefined;
}
