// What one block gives, or the gradient of that, as a picture. Playback slides a window over it.

import * as d3 from "d3";
import { ArrayImage } from "../charts/array-image.js";
import { html } from "../controls/html.js";
import { placeAmong } from "../graph/sliding.js";
import { firstAt, rowShapeAt, rowsAt } from "../model/addressed.js";
import { sizeOf, unravel } from "../model/arrays.js";
import { cellOf } from "../model/layer.js";
import { MOST_PLANES } from "../model/mosaic.js";
import { stepsOf } from "../model/network.js";
import { notation } from "../model/notation.js";
import { norm } from "../model/numbers.js";
import { gradientText, lettersOf } from "../model/symbols.js";
import { network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { beat, isHidden } from "../state/playback.js";
import { rem } from "../state/preferences.js";
import { traced } from "../state/trace.js";
import { concealed, sample, select, selection } from "../state/view.js";
import { show, t } from "../state/words.js";

/** @import { Mosaic } from "../model/mosaic.js" */

/** @param {number} layer −1 is the input. */
const placeOf = (layer) =>
  layer < 0 ? { name: "inputs" } : { layer, name: cellOf(network.value.layers[layer]).output };

/** With the steps, if it has them. @param {number} layer */
export function shapeAt(layer) {
  const [document, place] = [network.value, placeOf(layer)];
  return [...(rowsAt(document, place) === "step" ? [stepsOf(document)] : []), ...rowShapeAt(document, place)];
}

/** The one window that a block slides to make its output. @param {number} layer */
function windowOf(layer) {
  const own = network.value.layers[layer];
  if (!/conv|pool/.test(own?.type)) return undefined;
  return [...(cellOf(own).nodes?.values() ?? [])].find(({ window }) => window)?.window;
}

/** The shown sample's array, or its gradient, unless that is still hidden. @param {number} layer @param {boolean} grad */
function arrayAt(layer, grad) {
  const [document, trace, place, now] = [network.value, traced.value?.trace, placeOf(layer), beat.value];
  const sliding = now?.layer === layer && now.phase === (grad ? "backward" : "forward") && windowOf(layer);
  if ((!sliding || concealed.value) && isHidden({ ...firstAt(document, place, sample.value), grad })) return undefined;
  if (layer < 0) return grad ? trace?.input_grads?.[0] : document.inputs[sample.value];
  const array = trace?.layers[layer]?.[grad ? "grads" : "values"][place.name];
  return rowsAt(document, place) === "shared" ? array : array?.[0];
}

/**
 * The rows and columns of a picture that belong to one place of a block's window: what it reads, or what it gives.
 * @param {number} slider The block.
 * @param {number[]} place Along each of the window's axes.
 * @param {Mosaic} mosaic
 * @param {boolean} reads
 */
function spansOf(slider, place, { rows, columns, shape }, reads) {
  const { size = [], stride = [], padding = [], dilation = [] } = windowOf(slider) ?? {};
  const spans = place.map((at, axis) => {
    const first = reads ? at * stride[axis] - padding[axis][0] : at;
    const end = first + (reads ? (size[axis] - 1) * dilation[axis] : 0) + 1;
    return [first, end].map((along) => Math.max(0, Math.min(along, shape[shape.length - place.length + axis])));
  });
  if (shape.length > 1) return spans.length > 1 ? spans : [[0, rows], spans[0]];
  return columns === 1 ? [spans[0], [0, 1]] : undefined;
}

/** @typedef {{layer: number, grad: boolean, mosaic: Mosaic}} Props */

/** The window of the block that is being played, and over its output what it has not reached yet. @param {Props} props */
function Window({ layer, grad, mosaic }) {
  const { layer: slider = -1, phase } = beat.value ?? {};
  const window =
    (slider === layer || slider === layer + 1) && phase === (grad ? "backward" : "forward") && windowOf(slider);
  if (!window) return null;
  const places = shapeAt(slider).slice(-window.size.length);
  const spans = spansOf(slider, unravel(placeAmong(sizeOf(places)), places), mosaic, slider !== layer);
  if (!spans) return null;
  const [down, across] = spans;
  return d3.range(mosaic.planes).map((plane) => {
    const ahead = [mosaic.boxOf(plane, down, [across[1], mosaic.columns]), mosaic.boxOf(plane, [down[1], mosaic.rows])];
    return html`${slider === layer && !grad && ahead.map((box) => html`<rect class="ahead" ...${box} />`)}<rect class="window" ...${mosaic.boxOf(plane, down, across)} />`;
  });
}

/** A ring around the selected entry, and around those that it is made of by a window. @param {Props} props */
function Selected({ layer, grad, mosaic }) {
  const chosen = selection.value;
  /** @param {number} at */
  const entryIn = (at) =>
    chosen &&
    at >= -1 &&
    at < network.value.layers.length &&
    chosen.layer === placeOf(at).layer &&
    chosen.name === placeOf(at).name
      ? chosen.index.slice(chosen.index.length - shapeAt(at).length)
      : undefined;
  if (!chosen || !!chosen.grad !== grad || beat.value) return null;
  const own = entryIn(layer)?.reduce((position, at, axis) => position * mosaic.shape[axis] + at, 0);
  if (own !== undefined) return own < mosaic.count ? html`<rect class="ring" ...${mosaic.cellOf(own)} />` : null;
  // A value comes from its window, and a gradient from the outputs whose windows it lay in.
  const [slider, entry] = grad ? [layer, entryIn(layer - 1)] : [layer + 1, entryIn(layer + 1)];
  const window = entry && windowOf(slider);
  if (!entry || !window) return null;
  const along = entry.slice(-window.size.length);
  const lengths = shapeAt(slider).slice(-along.length);
  const seers = along.map((at, axis) =>
    d3.range(lengths[axis]).filter((place) => {
      const within = (at + window.padding[axis][0] - place * window.stride[axis]) / window.dilation[axis];
      return Number.isInteger(within) && within >= 0 && within < window.size[axis];
    }),
  );
  const places = !grad ? [along] : seers.length > 1 ? d3.cross(seers[0], seers[1]) : seers[0].map((at) => [at]);
  // A pool keeps to its channel, and a convolution joins them all.
  const kept = entry.slice(
    0,
    network.value.layers[slider].type.endsWith("pool") ? -along.length : -3 + Number(along.length < 2),
  );
  const outer = (/** @type {number} */ plane) => unravel(plane, mosaic.shape.slice(0, -2));
  const planes = d3.range(mosaic.planes).filter((plane) => outer(plane).every((at, axis) => (kept[axis] ?? at) === at));
  const row = along.length < 2 && kept.length === entry.length - 1 ? kept.at(-1) : undefined;
  return d3.cross(planes, places, (plane, place) => {
    const [down, across] = spansOf(slider, place, mosaic, !grad) ?? [];
    return (
      down && html`<rect class="seen" ...${mosaic.boxOf(plane, row === undefined ? down : [row, row + 1], across)} />`
    );
  });
}

/** The letter of what a block gives. @param {number} layer */
export function letterAt(layer) {
  if (layer < 0) return notation.value.inputs;
  return (layer === network.value.layers.length - 1 && lettersOf(network.value).output) || placeOf(layer).name;
}

/** @param {Props & {height?: number, captioned?: boolean}} props `height` is in the mosaic's lengths. */
export function Picture({ layer, grad, mosaic, height = mosaic.height, captioned = true }) {
  const [array, place, zoom] = [arrayAt(layer, grad), placeOf(layer), rem.value / 16];
  const row = rowsAt(network.value, place) === "shared" ? [] : [sample.value];
  const first = { ...firstAt(network.value, place, sample.value), ...(grad && { grad }) };
  const size = array === undefined ? "?" : show(norm([array].flat(Infinity)));
  const cut = sizeOf(mosaic.shape.slice(0, -2)) > MOST_PLANES && t("blocks.first_planes", { count: MOST_PLANES });
  const own = { layer, grad, mosaic };
  return html`<figure class="array-picture ${grad ? "grad" : "value"}">
    ${grad ? html`<figcaption>‖${gradientText(network.value, letterAt(layer))}‖ <b>${size}</b></figcaption>` : (cut || captioned) && html`<figcaption>${cut || letterAt(layer)}</figcaption>`}
    <div style=${{ height: `${height * zoom}px` }}>
      <${ArrayImage} array=${array} mosaic=${mosaic} zoom=${zoom} label=${nameOf(first)} onPick=${(/** @type {number[]} */ index) => select({ ...first, index: [...row, ...index] })}>
        <${Window} ...${own} /><${Selected} ...${own} />
      <//>
    </div>
  </figure>`;
}
