// The network as small maps of what each unit responds to, joined by its weights.

import { signal } from "@preact/signals";
import * as d3 from "d3";
import { Canvas, paintGrid } from "../../charts/canvas.js";
import { classChannels, signedChannels } from "../../charts/class-colours.js";
import { palette } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { addressKey } from "../../model/address.js";
import { rowShapeAt } from "../../model/addressed.js";
import { unravel } from "../../model/arrays.js";
import { cellOf, outputFunction, parameterFor } from "../../model/layer.js";
import { sizesOf } from "../../model/network.js";
import { inputNames, subscript } from "../../model/samples.js";
import { isTyped } from "../../model/structure.js";
import { rem } from "../../state/preferences.js";
import { pause } from "../../state/training.js";
import { sample, select, selection } from "../../state/view.js";
import { show, t } from "../../state/words.js";

/** @import { Network } from "../../model/types.js" */

/** @typedef {{levels: number[][], scales: number[]}} Maps One column's units, as /api/train sends them. */

/** The unit under the pointer, which the large picture shows. Column 0 is the input. */
export const pointedUnit = signal(/** @type {{column: number, unit: number} | null} */ (null));

const LEVELS = 100;

/**
 * A unit's map from −1 to 1. A sigmoid's is centred on ½, where it changes its mind.
 * @param {Network} network
 * @param {Maps[]} maps
 * @param {number} column
 * @param {number} unit
 */
export function signedMap(network, maps, column, unit) {
  const { levels, scales } = maps[column];
  const kind = column ? outputFunction(network.layers[column - 1]) : undefined;
  const [gain, shift] =
    kind === "sigmoid" ? [2 * scales[unit], -1] : [kind === "tanh" || kind === "softmax" ? scales[unit] : 1, 0];
  return levels[unit].map((level) => (level * gain) / LEVELS + shift);
}

/** @param {Network} network @param {number} column @param {number} unit */
export const unitName = (network, column, unit) =>
  column ? t("train.unit", { layer: column, unit: unit + 1 }) : inputNames(network)[unit];

/** @param {CanvasRenderingContext2D} context @param {number[]} values @param {number[]} box */
function traceCurve(context, values, [x, y, side]) {
  const { surface, line, value } = palette.value;
  context.fillStyle = surface;
  context.fillRect(x, y, side, side);
  context.fillStyle = line;
  context.fillRect(x, y + side / 2, side, 1);
  context.beginPath();
  for (const [at, level] of values.entries())
    context.lineTo(x + (side * at) / (values.length - 1), y + side * (0.5 - 0.42 * level));
  Object.assign(context, { strokeStyle: value, lineWidth: 1.75 });
  context.stroke();
}

/** @param {{network: Network, picture: any, classifies: boolean, xs: number[], width: number, height: number}} props */
export function UnitMaps({ network, picture, classifies, xs, width, height }) {
  const maps = /** @type {Maps[]} */ (picture.maps);
  const sizes = sizesOf(network);
  const unit = rem.value;
  const room = height - (maps.some(({ scales }, at) => scales.length < sizes[at]) ? unit : 0);
  const rows = d3.max(maps, ({ scales }) => scales.length) ?? 1;
  const pitch = Math.min(room / rows, 5.5 * unit);
  const side = Math.floor(Math.min(pitch * 0.87, (xs[1] - xs[0]) * 0.48, 4 * unit));
  /** @param {number} column @param {number} at */
  const yOf = (column, at) => Math.round(room / 2 + (at - (maps[column].scales.length - 1) / 2) * pitch);
  const units = maps.flatMap(({ scales }, column) =>
    scales.map((_, at) => ({
      column,
      at,
      box: [Math.round(xs[column] - side / 2), Math.round(yOf(column, at) - side / 2), side, side],
    })),
  );
  const radius = Math.min(7, side / 5);

  /** @param {CanvasRenderingContext2D} context */
  function draw(context) {
    const shade = signedChannels.value;
    for (const { column, at, box } of units) {
      const values = signedMap(network, maps, column, at);
      const points = Math.sqrt(values.length);
      const ofClass = classifies && column === maps.length - 1 && sizes[column] > 1;
      const least = outputFunction(network.layers[network.layers.length - 1]) === "sigmoid" ? -1 : 0;
      const colourAt = (/** @type {number} */ cell) =>
        ofClass ? classChannels.value(at, (values[cell] - least) / (1 - least)) : shade(values[cell]);
      context.save();
      context.beginPath();
      context.roundRect(box[0], box[1], side, side, radius);
      context.clip();
      if (picture.kind === "curve") traceCurve(context, values, box);
      else paintGrid(context, { columns: points, rows: points, colourAt }, box);
      context.restore();
    }
  }

  const pointed = pointedUnit.value;
  const chosen = selection.value && addressKey({ ...selection.value, grad: false });
  const wires = network.layers.flatMap((layer, at) => {
    const name = parameterFor(layer, "input") ?? "";
    const [x0, x1] = [xs[at] + side / 2, xs[at + 1] - side / 2];
    const middle = (x0 + x1) / 2;
    if (isTyped(layer)) {
      // No single weight joins two units here, so the layer is one band.
      const [top0, top1] = [at, at + 1].map((column) => yOf(column, 0) - side / 2);
      const band = `M${x0 + 4},${top0}C${middle},${top0} ${middle},${top1} ${x1 - 4},${top1}V${room - top1}C${middle},${room - top1} ${middle},${room - top0} ${x0 + 4},${room - top0}Z`;
      return html`<g class="typed-band"><title>${cellOf(layer).text}</title><path d=${band} /><text x=${middle} y=${room / 2} dy="0.33em" text-anchor="middle">${x1 - x0 > 4 * unit ? t("type.equations") : "="}</text></g>`;
    }
    return d3.cross(d3.range(maps[at + 1].scales.length), d3.range(maps[at].scales.length), (to, from) => {
      const [weight, y0, y1] = [layer[name][to][from], yOf(at, from), yOf(at + 1, to)];
      const address = { layer: at, name, index: [to, from] };
      const lit =
        pointed &&
        ((pointed.column === at && pointed.unit === from) || (pointed.column === at + 1 && pointed.unit === to));
      const size = Math.tanh(Math.abs(weight) / 3);
      const classes = [
        weight < 0 ? "negative" : "",
        pointed && !lit ? "dim" : "",
        chosen === addressKey(address) ? "chosen" : "",
      ];
      return html`<path class=${classes.join(" ")} d="M${x0},${y0}C${middle},${y0} ${middle},${y1} ${x1},${y1}"
        stroke-width=${(0.6 + size * Math.min(5, side / 8)).toFixed(1)} stroke-opacity=${(0.3 + 0.6 * size).toFixed(1)}
        onClick=${() => inspect(address)}><title>${name}${subscript(to + 1)},${subscript(from + 1)} = ${show(weight)}</title></path>`;
    });
  });

  const names = inputNames(network);
  return html`<${Canvas} width=${width} height=${height} draw=${draw} inputs=${[picture, signedChannels.value]} />
    <svg width=${width} height=${height}>
      <g class="wires">${wires}</g>
      ${units.map(({ column, at, box }) => {
        const name = column ? cellOf(network.layers[column - 1]).output : "inputs";
        const array = { ...(column && { layer: column - 1 }), name };
        const address = () => ({ ...array, index: [sample.peek(), ...unravel(at, rowShapeAt(network, array))] });
        return html`<rect class="unit" x=${box[0]} y=${box[1]} width=${side} height=${side} rx=${radius}
          onPointerEnter=${() => (pointedUnit.value = { column, unit: at })} onPointerLeave=${() => (pointedUnit.value = null)}
          onClick=${() => inspect(address())}><title>${unitName(network, column, at)}</title></rect>`;
      })}
      ${maps[0].scales.map(
        (_, at) =>
          html`<text class="input-name" x=${xs[0] - side / 2 - 6} y=${yOf(0, at)} dy="0.3em" text-anchor="end">${shortened(names[at], 7)}</text>`,
      )}
      ${maps.map(
        ({ scales }, column) =>
          scales.length < sizes[column] &&
          html`<text x=${xs[column]} y=${height - 3} text-anchor="middle">${t("train.more_units", { count: sizes[column] - scales.length })}</text>`,
      )}
    </svg>`;
}

/** @param {string} text @param {number} most */
export const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** Stops, and opens a number in the inspector. @param {import("../../model/types.js").Address} address */
export function inspect(address) {
  pause();
  select(address);
}
