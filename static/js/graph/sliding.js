// Where the window of a convolution or a pool is, for the playhead and the selection.

import { computed } from "@preact/signals";
import { cellAt, cellOfPlace } from "../model/drawn-cells.js";
import { ARRIVED } from "../model/timeline.js";
import { beat, progress } from "../state/playback.js";
import { selection } from "../state/view.js";

/** @import { Picture, SlidWindow } from "./types.js" */

/**
 * @typedef {object} Slid
 * @property {number} node
 * @property {SlidWindow} window
 * @property {number} place −1 for all the places where one pixel or weight is used.
 * @property {boolean} back
 */

/** How far a beat's window has got. It has passed all the beat's places when their numbers appear. */
const passed = computed(() => (beat.value?.span === 1 ? 0 : Math.min(1, progress.value / ARRIVED)));

/** Which of so many places, from `first` on, the window is at in this beat. @param {number} span */
export const placeAmong = (span, first = 0) => first + Math.min(span - 1, Math.floor(passed.value * span));

/** The window that playback is sliding. @param {Picture} picture @returns {Slid | undefined} */
export function slidTo({ nodes, alone, layer }) {
  const now = beat.value;
  if (!now || now.adds || (now.phase !== "forward" && now.phase !== "backward")) return undefined;
  // A layer of a recurrent network has one beat for all its lines.
  const whole = now.node === undefined && now.t !== undefined;
  const isPlayed = (/** @type {Picture["nodes"][number]} */ { name, line }) =>
    alone ? name === now.node : now.layer === layer && (whole || line === now.node);
  const node = nodes.findIndex((one) => one.window && isPlayed(one));
  const window = nodes[node]?.window;
  if (!window) return undefined;
  const place = now.span ? cellOfPlace(nodes[node], placeAmong(now.span, now.place)) : placeAmong(window.reads.length);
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
