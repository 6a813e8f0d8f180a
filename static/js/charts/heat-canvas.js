// A canvas of coloured grids, to lie under a chart's SVG.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { Canvas } from "./canvas.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @typedef {object} Grid
 * @property {Box} box
 * @property {number} rows
 * @property {number} columns
 * @property {(row: number, column: number) => string | undefined} colourAt Undefined leaves a cell clear.
 * @property {(row: number, column: number) => boolean} [faded]
 * @property {Box} [clip]
 */

const FADED = 140;

/** @param {Grid} grid */
function bitmapOf({ rows, columns, colourAt, faded }) {
  const image = new ImageData(columns, rows);
  /** @type {Map<string, d3.RGBColor>} */
  const parsed = new Map();
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, at += 4) {
      const name = colourAt(row, column);
      if (!name) continue;
      const colour = parsed.get(name) ?? d3.rgb(name);
      parsed.set(name, colour);
      image.data[at] = colour.r;
      image.data[at + 1] = colour.g;
      image.data[at + 2] = colour.b;
      image.data[at + 3] = faded?.(row, column) ? FADED : 255;
    }
  }
  const bitmap = new OffscreenCanvas(columns, rows);
  bitmap.getContext("2d")?.putImageData(image, 0, 0);
  return bitmap;
}

/** It is painted again when `grids` is another list. @param {{width: number, height: number, grids: Grid[]}} props */
export function HeatCanvas({ width, height, grids }) {
  /** @param {CanvasRenderingContext2D} context */
  function draw(context) {
    for (const grid of grids) {
      const { box, clip = box } = grid;
      context.save();
      context.beginPath();
      context.rect(clip.x, clip.y, clip.width, clip.height);
      context.clip();
      // Cells smaller than a pixel are blended, so that none is skipped.
      context.imageSmoothingEnabled = grid.columns > box.width * devicePixelRatio;
      context.drawImage(bitmapOf(grid), box.x, box.y, box.width, box.height);
      context.restore();
    }
  }
  return html`<${Canvas} width=${width} height=${height} draw=${draw} inputs=${[grids]} />`;
}
