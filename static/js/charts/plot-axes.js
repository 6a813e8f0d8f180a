// The ticks and grid of a small plot, and the canvas under it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../controls/html.js";
import { format } from "../model/numbers.js";
import { rem as remSize } from "../state/preferences.js";

/** @typedef {{(value: number): number, range(): number[]}} Scale */

/** One rem in pixels, by which plots size their margins. */
export const rem = () => remSize.value;

/** @param {number} value */
export const tickText = (value) => format(value, 4);

/**
 * @param {{x: Scale, y: Scale, xTicks: number[], yTicks: number[], grid?: boolean, yText?: (value: number) => string}} props
 */
export function Axes({ x, y, xTicks, yTicks, grid = true, yText = tickText }) {
  const [[left, right], [bottom]] = [x.range(), y.range()];
  return html`<g class="plot-axes">
    ${grid && html`<path d=${`${yTicks.map((tick) => `M${left},${Math.round(y(tick)) + 0.5}H${right}`).join("")}`} />`}
    ${yTicks.map((tick) => html`<text x=${left - 6} y=${y(tick)} dy="0.33em" text-anchor="end">${yText(tick)}</text>`)}
    ${xTicks.map((tick) => html`<text x=${x(tick)} y=${bottom} dy="1.5em" text-anchor="middle">${tickText(tick)}</text>`)}
  </g>`;
}

/**
 * A canvas that is as sharp as the screen, and is drawn again when one of `inputs` changes.
 * @param {{width: number, height: number, draw: (context: CanvasRenderingContext2D) => void, inputs: unknown[]}} props
 */
export function Canvas({ width, height, draw, inputs }) {
  const ref = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const ratio = devicePixelRatio;
  useLayoutEffect(() => {
    const context = ref.current?.getContext("2d");
    if (!context) return;
    context.reset();
    context.scale(ratio, ratio);
    draw(context);
  }, [width, height, ratio, ...inputs]);
  return html`<canvas ref=${ref} width=${Math.round(width * ratio)} height=${Math.round(height * ratio)}
    style=${{ width: `${width}px`, height: `${height}px` }} />`;
}

const scratch = document.createElement("canvas");

/**
 * Stretches a small image smoothly over a box, with the centres of its outer pixels on the box's edges.
 * @param {CanvasRenderingContext2D} context
 * @param {{columns: number, rows: number, colourAt: (cell: number) => ArrayLike<number>, cells?: boolean}} image A grid's first row is at the bottom; with `cells`, it is at the top and nothing is smoothed.
 * @param {number[]} box x, y, width and height
 */
export function paintGrid(context, { columns, rows, colourAt, cells = false }, [x, y, width, height]) {
  const image = new ImageData(columns, rows);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const colour = colourAt(row * columns + column);
      const at = 4 * ((cells ? row : rows - 1 - row) * columns + column);
      image.data[at] = colour[0];
      image.data[at + 1] = colour[1];
      image.data[at + 2] = colour[2];
      image.data[at + 3] = 255;
    }
  }
  if (scratch.width !== columns || scratch.height !== rows) Object.assign(scratch, { width: columns, height: rows });
  scratch.getContext("2d")?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = !cells;
  const inset = cells ? 0 : 0.5;
  context.drawImage(scratch, inset, inset, columns - 2 * inset, rows - 2 * inset, x, y, width, height);
}
