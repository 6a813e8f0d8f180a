// The style sheet's colours, for canvases and colour scales.

import { computed } from "@preact/signals";
import * as d3 from "d3";
import { dark } from "../state/preferences.js";

const NAMES = /** @type {const} */ ([
  "value",
  "grad",
  "ink",
  "muted",
  "line",
  "wire",
  "paper",
  "surface",
  "positive",
  "negative",
  "zero",
]);

export const palette = computed(() => {
  dark.value;
  const style = getComputedStyle(document.documentElement);
  const entries = NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return /** @type {Record<(typeof NAMES)[number], string>} */ (Object.fromEntries(entries));
});

const SHADES = 64;

/** Purple at −1 to green at 1. Larger values are clipped, and NaN is grey. */
export const signedColour = computed(() => {
  const { negative, zero, positive, muted } = palette.value;
  const shades = d3.quantize(d3.piecewise(d3.interpolateLab, [negative, zero, positive]), 2 * SHADES + 1);
  return (/** @type {number} */ value) => shades[Math.round((Math.max(-1, Math.min(1, value)) + 1) * SHADES)] ?? muted;
});
