// The canvas under a chart, for what is too numerous for SVG.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../controls/html.js";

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
