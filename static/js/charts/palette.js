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

/** From purple to green, and last the grey of NaN. */
const shades = computed(() => {
  const { negative, zero, positive, muted } = palette.value;
  return [...d3.quantize(d3.piecewise(d3.interpolateLab, [negative, zero, positive]), 2 * SHADES + 1), muted];
});

/** @param {number} value */
const shadeOf = (value) =>
  Number.isNaN(value) ? 2 * SHADES + 1 : Math.round((Math.max(-1, Math.min(1, value)) + 1) * SHADES);

/** Purple at −1 to green at 1. Larger values are clipped, and NaN is grey. */
export const signedColour = computed(() => {
  const colours = shades.value;
  return (/** @type {number} */ value) => colours[shadeOf(value)];
});

/** The same colour as the four bytes of a pixel in an `ImageData`. */
export const signedPixel = computed(() => {
  const bytes = shades.value.map((colour) => d3.rgb(colour)).flatMap(({ r, g, b }) => [r, g, b, 255]);
  const pixels = new Uint32Array(Uint8ClampedArray.from(bytes).buffer);
  return (/** @type {number} */ value) => pixels[shadeOf(value)];
});
