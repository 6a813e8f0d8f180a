// Predictions against targets: a fitted curve, a scatter of the two, or a table of which class is taken for which.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { Axes, roundTicks } from "../../charts/axes.js";
import { classColour } from "../../charts/class-colours.js";
import { palette } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { classNames, classOf, inputNames, outputNames } from "../../model/samples.js";
import { rem } from "../../state/preferences.js";
import { t } from "../../state/words.js";
import { Legend, Points, pointsOf, setEntries, traceSample } from "./points.js";
import { shortened } from "./unit-maps.js";

/** @typedef {{network: import("../../model/types.js").Network, report: import("../../model/run.js").Report, width: number, height: number}} Props */

/** A place far outside a plot, brought near enough for a browser to draw the line to it. @param {number} pixels */
export const drawable = (pixels) => Math.max(-1e5, Math.min(1e5, pixels));

/** A range that holds the values, with a margin. @param {(number | undefined)[]} values */
export function roomFor(values) {
  const [low = 0, high = 1] = d3.extent(/** @type {number[]} */ (values).filter((value) => Math.abs(value) < 1e300));
  const margin = 0.12 * (high - low) || Math.max(1, Math.abs(low));
  return [low - margin, high + margin];
}

/** The data's range stands still during a run, and gives way only to predictions outside it. @param {number[]} range @param {number[]} predictions */
export const holding = (range, predictions) =>
  /** @type {number[]} */ (d3.extent([...range, ...predictions.filter((value) => Math.abs(value) < 1e300)]));

/** A column's name for an axis, which says so if its numbers are no longer the file's. @param {Props["network"]} network @param {string} name */
export function axisName({ data }, name) {
  const scaled = data?.scaling?.some((/** @type {{column: string}} */ { column }) => column === name);
  return scaled ? t("train.standardised", { name: shortened(name, 14) }) : shortened(name, 22);
}

/** @param {number[]} across @param {number[]} up @param {number} width @param {number} height */
function frame(across, up, width, height) {
  const unit = rem.value;
  const bottom = height - 2.7 * unit;
  const x = d3.scaleLinear(across, [2.6 * unit, width - 0.6 * unit]);
  return { x, y: d3.scaleLinear(up, [bottom, 0.4 * unit]), legendY: bottom + 2.35 * unit };
}

/** @param {{x: d3.ScaleLinear<number, number>, y: d3.ScaleLinear<number, number>, across: string, up: string}} props */
const Named = ({ x, y, across, up }) => html`<${Axes} x=${x} y=${y} across=${roundTicks(x, 5)} up=${roundTicks(y, 5)} />
  <text class="axis-name" x=${x.range()[1]} y=${y.range()[0] - 6} text-anchor="end">${across}</text>
  <text class="axis-name" x=${x.range()[0] + 4} y=${y.range()[1]} dy="0.8em">${up}</text>`;

/** With several classes, each has a curve and its samples lie at 1. Otherwise the first output is shown. @param {Props} props */
export function Curve({ network, report: { picture, classifies }, width, height }) {
  const { muted, value } = palette.value;
  const several = classifies && picture.outputs.length > 1;
  const sets = [network.inputs, network.targets, network.test];
  const range = useMemo(
    () => roomFor([...(network.targets ?? []), ...(network.test?.targets ?? [])].map((row) => row?.[0])),
    sets,
  );
  const up = classifies ? [-0.1, 1.1] : holding(range, picture.outputs[0]);
  const { x, y, legendY } = frame(picture.x1, up, width, height);
  const points = useMemo(
    () =>
      pointsOf(network, ([input], target) => ({
        x: x(input),
        y: y(several ? 1 : target[0]),
        colour: several ? classColour.value(classOf(target)) : muted,
      })),
    [...sets, ...up, width, height, muted, classifies],
  );
  /** @type {number[][]} */
  const curves = several ? picture.outputs : picture.outputs.slice(0, 1);
  const along = d3.scaleLinear([0, curves[0].length - 1], x.range());
  const line = d3
    .line(
      (_, at) => along(at),
      (/** @type {number} */ output) => drawable(y(output)),
    )
    .defined(Number.isFinite);
  return html`<${Points} points=${points} width=${width} height=${height}>
    <${Named} x=${x} y=${y} across=${axisName(network, inputNames(network)[0])} up=${several ? t("train.probability") : axisName(network, outputNames(network)[0])} />
    <svg class="window" width=${width} height=${y.range()[0]}>${curves.map((curve, at) => html`<path class="fit" d=${line(curve)} style=${{ color: several ? classColour.value(at) : value }} />`)}</svg>
    <${Legend} x=${x.range()[0]} y=${legendY} entries=${[{ mark: "━", colour: value, label: t("train.prediction") }, ...setEntries(network)]} />
  <//>`;
}

/** The first output of some of the training samples. A perfect network's lie on the diagonal. @param {Props} props */
export function Predictions({ network, report: { picture }, width, height }) {
  const targets = useMemo(() => (network.targets ?? []).map((row) => row?.flat(Infinity)), [network.targets]);
  const range = useMemo(() => roomFor(targets.map((row) => row?.[0])), [targets]);
  const { x, y, legendY } = frame(range, holding(range, picture.outputs[0]), width, height);
  const points = picture.outputs[0].flatMap((/** @type {number} */ output, /** @type {number} */ place) => {
    const at = place * picture.stride;
    return targets[at] && Number.isFinite(output)
      ? [{ x: x(targets[at][0]), y: drawable(y(output)), colour: palette.value.value, at }]
      : [];
  });
  const name = axisName(network, outputNames(network)[0]);
  return html`<${Points} points=${points} width=${width} height=${height}>
    <${Named} x=${x} y=${y} across=${`${t("train.target")} ${name}`} up=${t("train.prediction")} />
    <path class="diagonal" d="M${x(range[0])},${y(range[0])}L${x(range[1])},${y(range[1])}" />
    <${Legend} x=${x.range()[0]} y=${legendY} entries=${[{ mark: "╍", label: t("train.diagonal") }]} />
  <//>`;
}

/** Clicking a cell traces one of its samples. @param {Props} props */
export function Confusion({ network, report: { picture }, width, height }) {
  const counts = /** @type {number[][]} */ (picture.counts);
  const names = classNames(network);
  const unit = rem.value;
  const margin = (1.6 + 0.42 * Math.min(10, d3.max(names, (name) => name.length) ?? 0)) * unit;
  const cell = Math.max(1, Math.min(width - margin - unit, height - 2.9 * unit) / counts.length);
  const [left, side] = [(width + margin - cell * counts.length) / 2, cell * counts.length];
  const { positive, negative, zero } = palette.value;
  return html`<svg width=${width} height=${height}>
    ${counts.map((row, target) => [
      html`<text x=${left - 6} y=${(target + 0.5) * cell} dy="0.33em" text-anchor="end">${shortened(names[target], 10)}</text>`,
      html`<text x=${left + (target + 0.5) * cell} y=${side} dy="1.2em" text-anchor="middle">${shortened(names[target], Math.max(2, Math.floor(cell / (0.45 * unit))))}</text>`,
      row.map((count, predicted) => {
        const share = count && 0.15 + 0.6 * Math.sqrt(count / d3.sum(row));
        const fill = d3.interpolateLab(zero, target === predicted ? positive : negative)(share);
        return html`<g class=${count ? "pointing" : ""} transform="translate(${left + predicted * cell},${target * cell})"
          onClick=${() => count && traceSample(picture.examples[target][predicted])}>
          <title>${t("train.confused", { count, target: names[target], predicted: names[predicted] })}</title>
          <rect width=${Math.max(1, cell - 2)} height=${Math.max(1, cell - 2)} rx=${Math.min(6, cell / 6)} fill=${fill} />
          ${count > 0 && cell > 0.45 * unit * (String(count).length + 0.5) && html`<text class="count" x=${cell / 2 - 1} y=${cell / 2 - 1} dy="0.35em" text-anchor="middle">${count}</text>`}
        </g>`;
      }),
    ])}
    <text x=${left + side / 2} y=${side + 2.4 * unit} text-anchor="middle">${t("train.prediction")}</text>
    <text transform="translate(${left - margin + 0.6 * unit},${side / 2}) rotate(-90)" text-anchor="middle">${t("train.target")}</text>
  </svg>`;
}
