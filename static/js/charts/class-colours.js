// The colours of classes and of signed maps, as numbers to paint pixels with.

import { computed } from "@preact/signals";
import * as d3 from "d3";
import { dark } from "../state/preferences.js";
import { palette, signedColour } from "./palette.js";

/** @param {string} colour */
function channels(colour) {
  const { r, g, b } = d3.rgb(colour);
  return [r, g, b];
}

/** Two classes are the two ends of a signed map. Blue and orange are left to values and gradients. */
const FURTHER = ["#d9a514", "#d4568c", "#1fa3a8", "#8c6d4f", "#7f8b1e", "#66728a"];

/** The colour of a class where it fills an area. */
export const classColour = computed(() => {
  const colours = [palette.value.negative, palette.value.positive, ...FURTHER];
  return (/** @type {number} */ at) => colours[at % colours.length];
});

/** A colour made to stand out against an area of itself. */
export const strong = computed(() => {
  const by = dark.value ? 0.9 : -0.45;
  return (/** @type {string} */ colour) => d3.lab(colour).brighter(by).formatHex();
});

/** The channels of a class's colour, at a strength from 0 to 1. */
export const classChannels = computed(() => {
  const zero = channels(palette.value.zero);
  const full = d3.range(2 + FURTHER.length).map((at) => channels(classColour.value(at)));
  return (/** @type {number} */ at, /** @type {number} */ strength) =>
    zero.map(
      (base, channel) => base + (full[at % full.length][channel] - base) * Math.max(0, Math.min(1, strength || 0)),
    );
});

const LEVELS = 100;

/** The channels for a value from −1 to 1. */
export const signedChannels = computed(() => {
  const shades = d3.range(-LEVELS, LEVELS + 1).map((level) => channels(signedColour.value(level / LEVELS)));
  return (/** @type {number} */ value) => shades[Math.round(Math.max(-1, Math.min(1, value || 0)) * LEVELS) + LEVELS];
});
