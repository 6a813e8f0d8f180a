// What is drawn over the grids of a convolution or a pool: the window, what a weight meets, and where a maximum came from.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { concealed } from "../state/view.js";
import { cornerOf } from "./blocks.js";
import { Reading } from "./readings.js";
import { windowShown } from "./sliding.js";

/** @import { Block, Picture, Scene } from "./types.js" */

/** A rectangle around some cells. @param {Block | undefined} block @param {number[]} cells @param {string} style */
function frame(block, cells, style) {
  if (!block || !cells.length || cells[0] < 0) return null;
  const corners = cells.map((cell) => cornerOf(block, cell));
  const [[left = 0, right = 0], [top = 0, bottom = 0]] = [
    d3.extent(corners, ({ x }) => x),
    d3.extent(corners, ({ y }) => y),
  ];
  const [width, height] = [right - left + block.w, bottom - top + block.h];
  // A dilated window has gaps.
  if (Math.round((width * height) / block.w / block.h) > cells.length)
    return cells.map(/** @returns {any} */ (cell) => frame(block, [cell], style));
  return html`<rect class="window ${style} of-${block.side}" x=${left} y=${top} width=${width} height=${height} rx=${block.style === "heat" ? 1 : 5} />`;
}

/** @param {{picture: Picture, scene: Scene}} props */
export function WindowMarks({ picture, scene }) {
  /** @param {number | undefined} node @param {string} side */
  const blockOf = (node, side) => scene.blocks.find((one) => one.node === node && one.side === side && !one.echo);
  const shown = windowShown(picture);
  const marks = [];
  for (const [node, { window }] of picture.nodes.entries()) {
    const result = window?.kind === "first_max" && !concealed.value && blockOf(node, "value");
    if (!window || !result || result.style === "heat" || !window.slopes) continue;
    const reading = new Reading(picture, result);
    for (const [place, cells] of window.reads.entries()) {
      const chosen = reading.isHiddenAt(place) ? [] : cells.filter((_, at) => window.slopes?.[place][at]);
      for (const block of ["value", "grad"].map((side) => blockOf(window.image, side)))
        marks.push(frame(block, cells, "tile"), frame(block, chosen, "chosen"));
    }
  }
  if (shown) {
    const { node, window, place, back } = shown;
    if (place >= 0) {
      marks.push(frame(blockOf(window.image, "value"), window.reads[place], "now"));
      marks.push(frame(blockOf(node, back ? "grad" : "value"), [place], "now"));
      if (back) marks.push(frame(blockOf(window.image, "grad"), window.reads[place], "now"));
    }
    const other = blockOf(window.of?.node === window.image ? window.kernel : window.image, "value");
    const uses = back ? (window.uses ?? []).filter((use) => place < 0 || use.place === place) : [];
    marks.push(...[...new Set(uses.map(({ met }) => met))].map((cell) => frame(other, [cell], "met")));
    if (place >= 0 && uses.length && window.of)
      marks.push(frame(blockOf(window.of.node, "grad"), [window.of.cell], "met"));
  }
  return html`<g>${marks}</g>`;
}
