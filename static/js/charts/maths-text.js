// Short symbols inside an SVG, where KaTeX cannot go.

import { html } from "../controls/html.js";

/**
 * The contents of a `<text>`. What stands between dollar signs is a symbol, in which "_" lowers the marks after it.
 * @param {string} text
 */
export const mathsText = (text) =>
  text.split("$").map((part, at) => (at % 2 ? html`<tspan class="maths">${symbol(part)}</tspan>` : part));

/** @param {string} text */
const symbol = (text) =>
  text
    .split(/_([\w,]*\w)/)
    .map((part, at) => (at % 2 ? html`<tspan class="lowered">${slanted(part)}</tspan>` : slanted(part)));

/** @param {string} text */
const slanted = (text) =>
  text.split(/([A-Za-zρσδŷ]+)/).map((part, at) => (at % 2 ? html`<tspan class="letter">${part}</tspan>` : part));

/** About how wide `mathsText` comes out, in ems. @param {string} text */
export const emsOf = (text) =>
  [...text.replace(/[$_]/g, "")].reduce((sum, letter) => sum + (letter > "⹿" ? 1 : 0.56), 0);
