// The network as heatmaps of its matrices, for when its units cannot be drawn over a plane.

import * as d3 from "d3";
import { Canvas, paintGrid } from "../../charts/canvas.js";
import { signedChannels } from "../../charts/class-colours.js";
import { html } from "../../controls/html.js";
import { asMatrix, shapeOfArray, sizeOf, unravel } from "../../model/arrays.js";
import { arrayOf, cellOf } from "../../model/layer.js";
import { Mosaic } from "../../model/mosaic.js";
import { largest } from "../../model/numbers.js";
import { isTyped } from "../../model/structure.js";
import { rem } from "../../state/preferences.js";
import { show } from "../../state/words.js";
import { inspect } from "./unit-maps.js";

/** @import { Network } from "../../model/types.js" */

const GREEK = new Map(Object.entries({ gamma: "γ", beta: "β" }));
const MOST_PIXELS = 160;
/** So few rows are drawn at full height, however narrow the columns. */
const FEW_ROWS = 8;
/** A typed layer's parameters stand so many above each other, and so many in all. */
const MOST_STACKED = 5;
const MOST_TYPED = 20;

/**
 * A convolution's kernels as tiles in the height of their matrix, each with the position of its `first` weight.
 * @template {{box: number[], matrix: number[][], first: number, labelled: number}} T
 * @param {T} whole
 * @param {number[]} shape
 * @param {number} width
 * @returns {T[]}
 */
function asKernels(whole, shape, width) {
  if (shape.length < 4) return [whole];
  const [left, top, wide, h] = whole.box;
  const mosaic = new Mosaic(shape, { w: width, h }, 20);
  const { rows, columns, planes } = mosaic;
  if (mosaic.count < sizeOf(shape)) return [whole];
  return d3.range(planes).map((plane) => {
    const { x, y, width, height } = mosaic.boxOf(plane);
    const box = [left + (wide - mosaic.width) / 2 + x, top + h - mosaic.height + y, width, height].map(Math.round);
    const matrix = whole.matrix.slice(plane * rows, (plane + 1) * rows);
    return { ...whole, box, matrix, first: plane * rows * columns, labelled: mosaic.width };
  });
}

/**
 * A layer's matrices in rows of two: the input's on the left and the state's on the right.
 * @param {Network} network
 * @param {number} at
 * @param {{centre: number, width: number, height: number, unit: number}} room
 */
function arrange(network, at, { centre, width, height, unit }) {
  const layer = network.layers[at];
  const entries = Object.entries(cellOf(layer).parameters);
  const matrixOf = (/** @type {string} */ name) => asMatrix(arrayOf(layer, name));
  const own = entries.slice(0, MOST_TYPED).map(([name]) => name);
  const tallSide = Math.ceil(own.length / Math.ceil(own.length / MOST_STACKED));
  const sides = isTyped(layer)
    ? d3.range(0, own.length, tallSide || 1).map((from) => own.slice(from, from + tallSide))
    : ["input", "units"]
        .map((kind) => entries.filter(([, reads]) => reads === kind).map(([name]) => name))
        .filter((names) => names.length);
  if (!sides.length) return [];
  const rows = d3.max(sides.flat(), (name) => matrixOf(name).length) ?? 1;
  const columns = sides.map((names) => d3.max(names, (name) => matrixOf(name)[0].length) ?? 1);
  const [gap, label] = [0.5 * unit, 1.15 * unit];
  const tallest = height / sides[0].length - label - 2;
  const across = Math.min((width - gap * (sides.length + 2)) / d3.sum(columns), 1.9 * unit);
  const tall = Math.min(tallest, rows * Math.max(across, rows > FEW_ROWS ? 4 : 1.9 * unit));
  const widths = columns.map((count) => Math.max((isTyped(layer) ? 1.6 : 0.6) * unit, count * across));
  const [left, top] = [
    centre - (d3.sum(widths) + gap * (sides.length - 1)) / 2,
    (height - sides[0].length * (tall + label)) / 2,
  ];
  return sides.flatMap((names, side) =>
    names.flatMap((name, row) => {
      const matrix = matrixOf(name);
      const size = [(widths[side] * matrix[0].length) / columns[side], (tall * matrix.length) / rows].map((length) =>
        Math.max(3, length),
      );
      const box = [left + d3.sum(widths.slice(0, side)) + side * gap, top + row * (tall + label) + label, ...size].map(
        Math.round,
      );
      const whole = { at, name, box, matrix, scale: largest(matrix), first: 0, labelled: box[2] };
      return sides.length > 1 ? [whole] : asKernels(whole, shapeOfArray(arrayOf(layer, name)), width - gap);
    }),
  );
}

/** @param {{network: Network, xs: number[], pitch: number, width: number, height: number}} props */
export function WeightMaps({ network, xs, pitch, width, height }) {
  const unit = rem.value;
  const blocks = network.layers.flatMap((_, at) =>
    arrange(network, at, { centre: xs[at], width: pitch, height, unit }),
  );

  /** @param {CanvasRenderingContext2D} context */
  function draw(context) {
    const shade = signedChannels.value;
    for (const { matrix, box, scale } of blocks) {
      const [rows, columns] = [matrix.length, matrix[0].length].map((count) => Math.min(count, MOST_PIXELS));
      /** @param {number} cell */
      function colourAt(cell) {
        const row = matrix[Math.floor((Math.floor(cell / columns) * matrix.length) / rows)];
        return shade(row[Math.floor(((cell % columns) * row.length) / columns)] / scale);
      }
      paintGrid(context, { rows, columns, colourAt, cells: true }, box);
    }
  }

  return html`<${Canvas} width=${width} height=${height} draw=${draw} inputs=${[network.layers, signedChannels.value]} />
    <svg width=${width} height=${height}>${blocks.map(({ at, name, box, matrix, scale, first, labelled }) => {
      const [letter, gate] = name.split(/(?<=.)_(.+)/);
      /** @param {MouseEvent} event */
      function onClick(event) {
        const {
          x,
          y,
          width: wide,
          height: tall,
        } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
        const within = (/** @type {number} */ share, /** @type {number} */ count) =>
          Math.max(0, Math.min(count - 1, Math.floor(share * count)));
        inspect({
          layer: at,
          name,
          index: unravel(
            first +
              within((event.y - y) / tall, matrix.length) * matrix[0].length +
              within((event.x - x) / wide, matrix[0].length),
            shapeOfArray(arrayOf(network.layers[at], name)),
          ),
        });
      }
      return html`${first === 0 && html`<text x=${box[0]} y=${box[1] - 4}><tspan class="symbol">${GREEK.get(letter) ?? letter}</tspan>${gate && html`<tspan class="symbol lowered">${gate}</tspan>`}${labelled > 3.6 * unit && html`<tspan dx="0.4em">±${show(scale)}</tspan>`}</text>`}
        <rect class="unit" x=${box[0]} y=${box[1]} width=${box[2]} height=${box[3]} onClick=${onClick}><title>${name}: ±${show(scale)}</title></rect>`;
    })}</svg>`;
}
