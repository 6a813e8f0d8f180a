// An array of any shape as a small picture: a vector as a column, a matrix as it is, and channels side by side.

import { useMemo } from "preact/hooks";
import { html } from "../controls/html.js";
import { sizeOf, unravel } from "../model/network.js";
import { largest } from "../model/numbers.js";
import { shapeOfArray } from "../model/structure.js";
import { show } from "../state/words.js";
import { HeatCanvas } from "./heat-canvas.js";
import { signedColour } from "./palette.js";

const MOST_PLANES = 16;
const LONGEST_COLUMN = 8;

/** `positionAt` gives a cell's place in the flattened array, or undefined between planes. @param {number[]} shape */
function mosaicOf(shape) {
  const size = sizeOf(shape);
  const wrapped = size > LONGEST_COLUMN ? Math.ceil(Math.sqrt(size)) : 1;
  const [tall, wide] = shape.length > 1 ? shape.slice(-2) : [Math.ceil(size / wrapped), wrapped];
  const planes = Math.min(MOST_PLANES, sizeOf(shape.slice(0, -2)));
  const across = Math.ceil(Math.sqrt(planes));
  /** @param {number} row @param {number} column */
  function positionAt(row, column) {
    const plane = Math.floor(row / (tall + 1)) * across + Math.floor(column / (wide + 1));
    const [y, x] = [row % (tall + 1), column % (wide + 1)];
    const position = (plane * tall + y) * wide + x;
    return y < tall && x < wide && plane < planes && position < size ? position : undefined;
  }
  return { rows: Math.ceil(planes / across) * (tall + 1) - 1, columns: across * (wide + 1) - 1, positionAt };
}

/** Each picture has its own scale, up to its largest entry. @param {{array: any, side: number, label: string, onPick: (index: number[]) => void}} props */
export function ArrayImage({ array, side, label, onPick }) {
  const colour = signedColour.value;
  const { shape, numbers, mosaic, box, grids } = useMemo(() => {
    const [shape, numbers] = [shapeOfArray(array), [array].flat(Infinity)];
    const [mosaic, scale] = [mosaicOf(shape), largest(numbers, true) || 1];
    const fitting = Math.min(side / Math.max(mosaic.rows, mosaic.columns), side / 3);
    const cell = fitting >= 3 ? Math.floor(fitting) : fitting;
    const box = { x: 0, y: 0, width: Math.ceil(mosaic.columns * cell), height: Math.ceil(mosaic.rows * cell) };
    /** @param {number} row @param {number} column */
    function colourAt(row, column) {
      const position = mosaic.positionAt(row, column);
      return position === undefined ? undefined : colour(numbers[position] / scale);
    }
    return { shape, numbers, mosaic, box, grids: [{ ...mosaic, box, colourAt }] };
  }, [array, side, colour]);

  /** @param {MouseEvent} event */
  function under(event) {
    const { x, y, width, height } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    const within = (/** @type {number} */ share, /** @type {number} */ count) =>
      Math.max(0, Math.min(count - 1, Math.floor(share * count)));
    // A key press has no place, and stands for the first entry.
    return mosaic.positionAt(
      within((event.y - y) / height, mosaic.rows),
      within((event.x - x) / width, mosaic.columns),
    );
  }
  /** @param {MouseEvent} event */
  function pick(event) {
    const position = under(event);
    if (position !== undefined) onPick(unravel(position, shape));
  }
  /** @param {MouseEvent} event */
  function tell(event) {
    const position = under(event);
    /** @type {HTMLElement} */ (event.currentTarget).title = position === undefined ? "" : show(numbers[position]);
  }
  return html`<button type="button" class="array-image" aria-label=${label} onClick=${pick} onPointerMove=${tell}>
    <${HeatCanvas} width=${box.width} height=${box.height} grids=${grids} />
  </button>`;
}
