// Paints the strips of a scene, and finds the numbers in them.

import * as d3 from "d3";
import { palette, signedPixel } from "../charts/palette.js";
import { isHidden } from "../state/playback.js";

/** @import { Address } from "../model/types.js" */
/** @import { Box, Scene, Strip } from "./scene.js" */

const stencil = new OffscreenCanvas(1, 1);

/**
 * A strip's numbers at no more than one to a pixel. Each pixel keeps its largest, so that a lone spike stays in sight.
 * @param {Strip} strip
 * @param {(column: number, row: number) => number} at
 */
function pooled(strip, at) {
  const [columns, rows] = [Math.min(strip.columns, Math.ceil(strip.w)), Math.min(strip.rows, Math.ceil(strip.h))];
  const cells = new Float64Array(columns * rows);
  for (let column = 0; column < strip.columns; column++) {
    for (let row = 0; row < strip.rows; row++) {
      const cell = Math.floor((row * rows) / strip.rows) * columns + Math.floor((column * columns) / strip.columns);
      const value = at(column, row);
      if (!(Math.abs(value) <= Math.abs(cells[cell]))) cells[cell] = value;
    }
  }
  return { columns, rows, cells };
}

/** @param {CanvasRenderingContext2D} context @param {Scene} scene */
export function paintStrips(context, scene) {
  const pixelOf = signedPixel.value;
  for (const strip of scene.strips) {
    const [left, top] = [strip.x - strip.w / 2, strip.y - strip.h / 2];
    context.fillStyle = palette.value.surface;
    context.fillRect(left, top, strip.w, strip.h);
    const numbers = strip.numbers();
    if (!numbers) continue;
    const { columns, rows, cells } = pooled(strip, numbers.at);
    const most = numbers.most || 1;
    if (strip.bars) {
      const signed = strip.columns === 1 || cells.some((value) => value < 0);
      const [zero, reach] = signed ? [strip.y, strip.h / 2 - 1] : [top + strip.h, strip.h - 2];
      const width = strip.w / columns;
      context.fillStyle = d3.interpolateRgb(palette.value[strip.tone], palette.value.surface)(0.25);
      context.beginPath();
      cells.forEach((value, at) => {
        const size = value ? Math.max(0.6, Math.min(1, Math.abs(value) / most) * reach) : 0;
        context.rect(
          left + Math.min(at * width + (width > 5 ? 1 : 0), strip.w - 2),
          zero,
          width > 5 ? width - 2 : Math.max(2, width),
          -Math.sign(value) * size,
        );
      });
      context.fill();
      markOverflow(context, strip, cells, columns);
      continue;
    }
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    for (let at = 0; at < cells.length; at++) pixels[at] = pixelOf(cells[at] / most);
    // Putting pixels ignores the transform, so they go by way of a second canvas.
    if (stencil.width < columns || stencil.height < rows)
      Object.assign(stencil, { width: Math.max(stencil.width, columns), height: Math.max(stencil.height, rows) });
    stencil.getContext("2d")?.putImageData(image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(stencil, 0, 0, columns, rows, left, top, strip.w, strip.h);
    if (columns > 1) markOverflow(context, strip, cells, columns);
  }
}

/** Steps that have overflowed would pass for merely large ones. @param {CanvasRenderingContext2D} context @param {Strip} strip @param {Float64Array} cells @param {number} columns */
function markOverflow(context, { x, y, w, h }, cells, columns) {
  const width = w / columns;
  const found = new Set();
  for (let at = 0; at < cells.length; at++) if (!Number.isFinite(cells[at])) found.add(at % columns);
  const overflowed = [...found];
  context.fillStyle = palette.value.muted;
  for (const at of overflowed) context.fillRect(x - w / 2 + at * width, y - h / 2, width + 0.5, h);
  if (overflowed.length * width < 14) return;
  Object.assign(context, {
    fillStyle: palette.value.surface,
    font: "14px sans-serif",
    textAlign: "center",
    textBaseline: "middle",
  });
  context.fillText("∞", x - w / 2 + ((d3.median(overflowed) ?? 0) + 0.5) * width, y);
}

/**
 * The parts of the strips that playback has not reached. Covering them is cheaper than painting the strips again.
 * @param {Scene} scene
 * @returns {Box[]}
 */
export function hiddenParts(scene) {
  return scene.strips.flatMap((strip) => {
    const hidden = (/** @type {number} */ column) => isHidden(strip.addressAt(column, 0));
    const [atStart, atEnd] = [hidden(0), hidden(strip.columns - 1)];
    if (atStart === atEnd) return atStart ? [strip] : [];
    let [low, high] = [0, strip.columns - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (hidden(middle) === atStart) low = middle;
      else high = middle;
    }
    const w = (strip.w * (atStart ? high : strip.columns - high)) / strip.columns;
    return [{ ...strip, w, x: strip.x + ((atStart ? -1 : 1) * (strip.w - w)) / 2 }];
  });
}

/** @param {Scene} scene @param {number} x @param {number} y */
export function stripAt(scene, x, y) {
  const strip = scene.strips.find((box) => Math.abs(x - box.x) < box.w / 2 && Math.abs(y - box.y) < box.h / 2);
  if (!strip) return undefined;
  const column = Math.floor(((x - strip.x) / strip.w + 0.5) * strip.columns);
  const row = Math.floor(((y - strip.y) / strip.h + 0.5) * strip.rows);
  return { strip, address: strip.addressAt(column, row), value: strip.numbers()?.at(column, row) };
}

/** Where a number lies in a strip, grown to a size that can be seen. @param {Scene} scene @param {Address} address @returns {Box[]} */
export function cellsOf(scene, address) {
  return scene.strips.flatMap((strip) => {
    const [column = -1, row = -1] = strip.cellOf(address) ?? [];
    if (column < 0 || column >= strip.columns || row < 0 || row >= strip.rows) return [];
    const [w, h] = [strip.w / strip.columns, strip.h / strip.rows];
    return [
      {
        x: strip.x - strip.w / 2 + (column + 0.5) * w,
        y: strip.y - strip.h / 2 + (row + 0.5) * h,
        w: Math.max(w, 4) + 2,
        h: Math.max(h, 4) + 2,
      },
    ];
  });
}
