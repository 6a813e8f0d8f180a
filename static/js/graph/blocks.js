// Draws one block: a number, a grid of numbers, or a heatmap.

import * as d3 from "d3";
import { signedColour } from "../charts/palette.js";
import { html } from "../controls/html.js";
import { addressKey, placeKey } from "../model/address.js";
import { formatWithin, largest } from "../model/numbers.js";
import { digits } from "../state/preferences.js";
import { Reading } from "./readings.js";

/** @import { Block, Picture } from "./types.js" */

/** The average width of a character of a number, in ems. */
const CHARACTER = 0.6;
const SMALLEST_FONT = 11;
const FONTS = { box: 17, pill: 15, bare: 17, grid: 14, heat: 0, total: 17 };
const CORNERS = { box: 7, pill: 12, bare: 6, grid: 4, heat: 1, total: 9 };

/** A cell's left and top. @param {Block} block @param {number} cell */
export const cornerOf = ({ x, y, w, h, columns }, cell) => ({
  x: x + (cell % columns) * w,
  y: y + Math.floor(cell / columns) * h,
});

/** The attributes of a rectangle around a cell. @param {Block} block @param {number} cell @param {number} outset */
export function rectOf(block, cell, outset) {
  const { x, y } = cornerOf(block, cell);
  const [width, height] = [block.w + 2 * outset, block.h + 2 * outset];
  return { x: x - outset, y: y - outset, width, height, rx: CORNERS[block.style] + outset };
}

/** @param {Reading} reading @param {number} cell */
function numberIn(reading, cell) {
  const { block, picture, isShare, updated } = reading;
  const { x, y } = cornerOf(block, cell);
  const [hidden, address] = [reading.isHiddenAt(cell), reading.addressAt(cell)];
  const text = hidden
    ? "?"
    : formatWithin(reading.numberAt(cell), digits.value + (updated ? 1 : 0), block.w / (SMALLEST_FONT * CHARACTER));
  const font = Math.min(
    FONTS[block.style],
    block.style === "grid" ? block.h - 5 : Infinity,
    (block.w - (block.style === "bare" ? 0 : block.style === "grid" ? 4 : 6)) / (text.length * CHARACTER),
  );
  const kind = block.echo ? "echo" : isShare ? "share" : block.side === "derivative" ? "derivative" : "address";
  const { to, exit } = picture.wires[block.wire ?? -1] ?? {};
  const key = address && (kind === "derivative" ? placeKey(address) : addressKey(address));
  return html`<g class="cell ${hidden ? "hidden" : ""}" ...${{ [`data-${kind}`]: key }} data-through=${picture.nodes[to ?? -1]?.name ?? exit}>
    <rect ...${rectOf(block, cell, block.style === "grid" ? -1 : 0)} />
    <text x=${x + block.w / 2} y=${y + block.h / 2 + (block.style === "total" ? 12 : 0)} font-size=${font.toFixed(1)}>${text}</text>
  </g>`;
}

/** One path for each shade, so that thousands of cells are few elements. @param {Reading} reading */
function heatmap(reading) {
  const { block, numbers } = reading;
  const shown = d3.range(numbers.length).filter((cell) => !reading.isHiddenAt(cell));
  const most =
    largest(
      shown.map((cell) => numbers[cell]),
      true,
    ) || 1;
  const square = (/** @type {number} */ cell) => {
    const { x, y } = cornerOf(block, cell);
    return `M${x} ${y}h${block.w}v${block.h}h${-block.w}z`;
  };
  const shades = d3.groups(shown, (cell) => signedColour.value(numbers[cell] / most));
  return html`${shades.map(([colour, cells]) => html`<path d=${cells.map(square).join("")} fill=${colour} />`)}
    <rect class="frame ${shown.length ? "" : "hidden"}" x=${block.x} y=${block.y} width=${block.columns * block.w} height=${block.rows * block.h} />`;
}

/** @param {{picture: Picture, block: Block}} props */
export function BlockView({ picture, block }) {
  const reading = new Reading(picture, block);
  const { editable, isShare, updated, numbers } = reading;
  const classes = [
    `as-${block.style}`,
    `of-${block.side}`,
    editable ? "editable" : "computed",
    isShare && "partial",
    updated && "updated",
  ];
  return html`<g class="block ${classes.filter(Boolean).join(" ")}">
    ${block.style === "heat" ? heatmap(reading) : numbers.map((_, cell) => numberIn(reading, cell))}
  </g>`;
}
