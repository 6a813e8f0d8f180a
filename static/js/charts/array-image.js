// An array of any shape as a small picture, with its numbers where they fit.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { html } from "../controls/html.js";
import { unravel } from "../model/arrays.js";
import { formatWithin, largest } from "../model/numbers.js";
import { digits } from "../state/preferences.js";
import { show } from "../state/words.js";
import { HeatCanvas } from "./heat-canvas.js";
import { signedColour } from "./palette.js";

/** @import { Mosaic } from "../model/mosaic.js" */

/** Under numbers the colours go only this far, so that one ink can be read on all of them. */
const PALE = 0.5;

/** @param {{mosaic: Mosaic, numbers: number[]}} props */
const Numbers = ({ mosaic, numbers }) =>
  d3.range(mosaic.count).map((position) => {
    const { x, y, width, height } = mosaic.cellOf(position);
    const text = formatWithin(numbers[position], digits.value, width / 7.5);
    const font = Math.min(18, Math.max(13, width / 4.4), height - 4, (width - 4) / (0.6 * text.length));
    return html`<rect class="border" x=${x} y=${y} width=${width} height=${height} /><text x=${x + width / 2} y=${y + height / 2} font-size=${font.toFixed(1)}>${text}</text>`;
  });

/**
 * Each picture has its own scale, up to its largest entry. `children` are drawn over it, in the mosaic's own lengths.
 * @param {{array: any, mosaic: Mosaic, zoom: number, label: string, onPick: (index: number[]) => void, children?: any}} props
 */
export function ArrayImage({ array, mosaic, zoom, label, onPick, children }) {
  const colour = signedColour.value;
  const { rows, columns, width, height } = mosaic;
  const { numbers, grids } = useMemo(() => {
    const numbers = [array ?? []].flat(Infinity);
    const scale = (largest(numbers, true) || 1) / (mosaic.numeric ? PALE : 1);
    const grids = d3.range(mosaic.planes).map((plane) => {
      const { x, y, width, height } = mosaic.boxOf(plane);
      /** @param {number} row @param {number} column */
      function colourAt(row, column) {
        const number = numbers[(plane * rows + row) * columns + column];
        return number === undefined ? undefined : colour(number / scale);
      }
      return { rows, columns, colourAt, box: { x: x * zoom, y: y * zoom, width: width * zoom, height: height * zoom } };
    });
    return { numbers, grids };
  }, [array, mosaic, colour, zoom]);

  /** A key press has no place, and stands for the first entry. @param {MouseEvent} event */
  function under(event) {
    const { x, y } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    return mosaic.positionAt((event.x - x) / zoom, (event.y - y) / zoom);
  }
  /** @param {MouseEvent} event */
  function pick(event) {
    const position = under(event);
    if (position !== undefined) onPick(unravel(position, mosaic.shape));
  }
  /** @param {MouseEvent} event */
  function tell(event) {
    /** @type {HTMLElement} */ (event.currentTarget).title = show(numbers[under(event) ?? -1]);
  }
  return html`<div class="array-image">
    <${HeatCanvas} width=${width * zoom} height=${height * zoom} grids=${grids} />
    <svg viewBox="0 0 ${width} ${height}" aria-hidden="true">
      ${array === undefined && html`${d3.range(mosaic.planes).map((plane) => html`<rect class="unknown" ...${mosaic.boxOf(plane)} />`)}<text class="unknown" x=${width / 2} y=${height / 2}>?</text>`}
      ${array !== undefined && mosaic.numeric && html`<${Numbers} mosaic=${mosaic} numbers=${numbers} />`}${children}
    </svg>
    <button type="button" aria-label=${label} onClick=${pick} onPointerMove=${tell}></button>
  </div>`;
}
