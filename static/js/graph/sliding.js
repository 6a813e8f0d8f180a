// Where the window of a convolution or a pool is, for the playhead and the selection.

import { computed } from "@preact/signals";
import { ARRIVED } from "../model/timeline.js";
import { beat, progress } from "../state/playback.js";
import { selection } from "../state/view.js";
import { cellAt } from "./cells.js";

/** @import { Picture, SlidWindow } from "./types.js" */

/**
 * @typedef {object} Slid
 * @property {number} node
 * @property {SlidWindow} window
 * @property {number} place −1 for all the places where one pixel or weight is used.
 * @property {boolean} back
 */

/** Where one beat covers every place, the window has passed them all when the beat's numbers appear. */
const passed = computed(() => (beat.value?.place === undefined ? Math.min(1, progress.value / ARRIVED) : 0));

/** The window that playback is sliding. @param {Picture} picture @returns {Slid | undefined} */
export function slidTo({ nodes, alone, layer, by }) {
  const now = beat.value;
  if (!now || now.adds || now.phase === "update" || now.phase === "loss" || (by && now.place === undefined))
    return undefined;
  const node = nodes.findIndex((one) => one.window && (alone ? one.name === now.node : now.layer === layer));
  const window = nodes[node]?.window;
  if (!window) return undefined;
  const count = window.reads.length;
  const place = Math.min(count - 1, now.place ?? Math.floor(passed.value * count));
  return { node, window, place, back: now.phase !== "forward" };
}

/** That, or else the one that makes the selected number. @param {Picture} picture @returns {Slid | undefined} */
export function windowShown(picture) {
  const [slid, address] = [slidTo(picture), selection.value];
  if (beat.value || !address) return slid;
  for (const [node, gate] of picture.nodes.entries()) {
    const { window } = gate;
    if (!window) continue;
    const place = address.grad ? undefined : cellAt(gate, address);
    if (place !== undefined) return { node, window, place, back: false };
    if (address.grad && window.of && cellAt(picture.nodes[window.of.node], address) === window.of.cell)
      return { node, window, place: -1, back: true };
  }
  return undefined;
}
