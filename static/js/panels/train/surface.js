// The network's output over the plane of its two inputs, with the samples on it.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { Axes, roundTicks } from "../../charts/axes.js";
import { Canvas, paintGrid } from "../../charts/canvas.js";
import { classChannels, classColour, signedChannels, strong } from "../../charts/class-colours.js";
import { palette, signedColour } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { classNames, classOf, inputNames } from "../../model/samples.js";
import { rem } from "../../state/preferences.js";
import { show, t } from "../../state/words.js";
import { axisName } from "./fits.js";
import { Legend, Points, pointsOf, setEntries } from "./points.js";
import { pointedUnit, shortened, signedMap, unitName } from "./unit-maps.js";

/** @import { Report } from "../../model/run.js" */
/** @import { Network } from "../../model/types.js" */

/** The surface stays this much paler than the points on it. */
const TINT = 0.62;
const MOST_NAMED_CLASSES = 4;

/** @typedef {{colourAt: (cell: number) => ArrayLike<number>, fields: number[][], faint: number[]}} Paint `fields` are 0 on the boundaries, and `faint` lists their other contours. */

/** @param {number[]} values From −1 to 1. @returns {Paint} */
function signedPaint(values) {
  const shade = signedChannels.value;
  return {
    colourAt: (cell) => shade(Math.max(-1, Math.min(1, values[cell])) * TINT),
    fields: [values],
    faint: [-0.8, -0.4, 0.4, 0.8],
  };
}

/** Each place has its leading class's colour, the stronger the further it leads. @param {number[][]} outputs @returns {Paint} */
function classPaint(outputs) {
  const leads = outputs.map((own) =>
    own.map((value, cell) => value - Math.max(...outputs.map((other) => (other === own ? -Infinity : other[cell])))),
  );
  /** @param {number} cell */
  function colourAt(cell) {
    const winner = leads.findIndex((lead) => lead[cell] >= 0);
    return classChannels.value(Math.max(0, winner), Math.min(1, leads[winner]?.[cell]) * TINT);
  }
  return { colourAt, fields: leads, faint: [0.4, 0.8] };
}

/** A sure network jumps from −1 to 1 between two grid points. Undoing that finds where between them it does. @param {number} value */
const unsquashed = (value) => Math.atanh(Math.max(-0.9999999, Math.min(0.9999999, value)));

/** @param {CanvasRenderingContext2D} context @param {Paint} paint @param {number[]} box */
function drawSurface(context, { colourAt, fields, faint }, box) {
  const [x, y, side] = box;
  const points = Math.sqrt(fields[0].length);
  context.beginPath();
  context.roundRect(x, y, side, side, 8);
  context.clip();
  paintGrid(context, { columns: points, rows: points, colourAt }, box);
  // D3 puts a grid's values at the middles of cells, so the lines that close a contour fall outside the box.
  const cell = side / (points - 1);
  const toPixels = d3
    .geoIdentity()
    .reflectY(true)
    .scale(cell)
    .translate([x - cell / 2, y + side + cell / 2]);
  const contours = d3.contours().size([points, points]);
  const straightened = fields.map((field) => field.map(unsquashed));
  for (const [levels, colour, width, opacity] of /** @type {const} */ ([
    [faint, palette.value.surface, 0.75, 0.45],
    [[0], palette.value.ink, 1.5, 0.8],
  ])) {
    context.beginPath();
    for (const field of straightened)
      for (const level of levels) d3.geoPath(toPixels, context)(contours.contour(field, unsquashed(level)));
    Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
    context.stroke();
  }
}

/** @param {{network: Network, report: Report, width: number, height: number}} props */
export function Surface({ network, report, width, height }) {
  const { picture, classifies } = report;
  const unit = rem.value;
  const side = Math.floor(Math.max(unit, Math.min(width - 2.6 * unit, height - 2.7 * unit)));
  const left = Math.round((width - side + 1.9 * unit) / 2);
  const x = d3.scaleLinear(picture.x1, [left, left + side]);
  const y = d3.scaleLinear(picture.x2, [side, 0]);
  const [low = 0, high = 1] = useMemo(
    () => d3.extent(network.targets ?? [], (row) => /** @type {number} */ (row?.[0])),
    [network.targets],
  );
  const signed = (/** @type {number} */ value) =>
    classifies ? 2 * value - 1 : (2 * value - low - high) / (high - low || 1);

  const points = useMemo(
    () =>
      pointsOf(network, ([x1, x2], target) => ({
        x: x(x1),
        y: y(x2),
        colour: strong.value(classifies ? classColour.value(classOf(target)) : signedColour.value(signed(target[0]))),
      })),
    [
      network.inputs,
      network.targets,
      network.test,
      classifies,
      side,
      left,
      palette.value,
      ...picture.x1,
      ...picture.x2,
    ],
  );

  const pointed = pointedUnit.value;
  const inner =
    pointed && pointed.column < network.layers.length && picture.maps?.[pointed.column].levels[pointed.unit]
      ? pointed
      : null;
  /** @param {CanvasRenderingContext2D} context */
  function draw(context) {
    const box = [left, 0, side, side];
    if (inner) drawSurface(context, signedPaint(signedMap(network, picture.maps, inner.column, inner.unit)), box);
    else if (classifies && picture.outputs.length > 1) drawSurface(context, classPaint(picture.outputs), box);
    else drawSurface(context, signedPaint(picture.outputs[0].map(signed)), box);
  }

  const names = inputNames(network).map((name) => axisName(network, name));
  const classes = classifies ? classNames(network) : [show(low), show(high)];
  const keys = classes.slice(0, MOST_NAMED_CLASSES).map((label, at) => ({
    mark: "■",
    colour: classColour.value(at),
    label: shortened(label, classes.length > 3 ? 7 : 10),
  }));
  return html`<${Canvas} width=${width} height=${height} draw=${draw} inputs=${[picture, inner, palette.value]} />
    <${Points} points=${points} width=${width} height=${height}>
      <${Axes} x=${x} y=${y} across=${roundTicks(x, 5)} up=${roundTicks(y, 5)} grid=${false} />
      <text class="axis-name" x=${left + side - 6} y=${side - 7} text-anchor="end">${names[0]}</text>
      <text class="axis-name" x=${left + 7} y=${unit}>${names[1]}</text>
      <${Legend} x=${Math.max(0, left - 1.9 * unit)} y=${side + 2.35 * unit}
        entries=${inner ? [{ mark: "", label: t("train.showing", { unit: unitName(network, inner.column, inner.unit) }) }] : [...keys, ...setEntries(network)]} />
    <//>`;
}
