// A quantity over the course of training. Dragging along it returns to earlier weights.

import * as d3 from "d3";
import { useRef } from "preact/hooks";
import { Axes, ticksAt } from "../../charts/axes.js";
import { useSize } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { rem } from "../../state/preferences.js";
import { comparison, departure, here, run, travelTo } from "../../state/runs.js";
import { pause, position, running } from "../../state/training.js";
import { t } from "../../state/words.js";

/** @import { Moment, Report } from "../../model/run.js" */
import { graph } from "./settings.js";

/**
 * @typedef {object} Series
 * @property {string} [label] Shown in the legend.
 * @property {(report: Report) => number | null | undefined} read
 * @property {string} colour
 * @property {boolean} [dashed]
 */

/** Values that span this factor or more get a logarithmic axis. */
const LOGARITHMIC_FROM = 10;

/** The time axis. On the logarithmic one, the first updates take as much room as the many later ones. @param {Moment[]} moments @param {boolean} logarithmic */
function timeScale(moments, logarithmic) {
  const last = d3.greatest(moments, ({ epoch }) => epoch);
  const end = Math.max(1, last?.epoch ?? 0);
  if (!logarithmic || end <= 10) return { x: d3.scaleLinear().domain([0, end]), ticks: d3.ticks(0, end, 4) };
  const powers = d3.range(0, Math.log10(end) + 1e-9).map((power) => 10 ** power);
  const between = powers.length < 3 ? powers.map((power) => 3 * power).filter((tick) => tick <= end) : [];
  const ticks = powers.length > 5 ? powers.filter((_, at) => at % 2 === 0) : [...powers, ...between];
  return { x: d3.scaleSymlog().domain([0, end]), ticks: [0, ...ticks] };
}

/** Read as text, a power of ten is the nearest number to it. @param {number} power */
const tenTo = (power) => Number(`1e${power}`);

/** @param {number[]} values Finite. @param {"share" | "size"} kind */
function valueScale(values, kind) {
  const [low = 0.01, high = 1] = d3.extent(values);
  if (kind === "share") {
    const floor = Math.min(0.5, Math.floor(low * 4) / 4);
    return { y: d3.scaleLinear().domain([floor, 1]), ticks: d3.range(floor, 1.01, 0.25) };
  }
  const least = d3.min(values.filter((value) => value > 0));
  if (low < 0 || !least || high < LOGARITHMIC_FROM * least) {
    const y = d3
      .scaleLinear()
      .domain([Math.max(Math.min(0, low), -1e300), Math.min(low < 0 ? Math.max(0, high) : high || 1, 1e300)])
      .nice(3);
    return { y, ticks: y.ticks(3) };
  }
  const top = Math.min(308, Math.ceil(Math.log10(high)));
  const bottom = Math.max(-323, Math.min(top - 1, Math.floor(Math.log10(least))));
  const powers = d3.range(top, bottom - 1, -Math.ceil((top - bottom) / 4)).map(tenTo);
  return { y: d3.scaleLog().domain([bottom, top].map(tenTo)), ticks: powers, hasZero: low === 0 };
}

/**
 * The vertical axis. A logarithmic one has no place for 0, which gets a line of its own below a break.
 * @param {number[]} values @param {"share" | "size"} kind @param {number} bottom @param {number} top @param {number} gap
 */
function valueAxis(values, kind, bottom, top, gap) {
  const { y: scale, ticks, hasZero } = valueScale(values, kind);
  scale.range([hasZero ? bottom - gap : bottom, top]).clamp(true);
  const y = Object.assign((/** @type {number} */ value) => (hasZero && value === 0 ? bottom : scale(value)), {
    range: () => [bottom, top],
  });
  return { y, ticks: hasZero ? [...ticks, 0] : ticks, broken: hasZero, highest: scale.domain()[1] };
}

/** The last of `moments` that is not after `now`. @param {Moment[]} moments @param {Moment | undefined} now */
const indexIn = (moments, now) =>
  moments.findLastIndex(
    ({ step, edited }) => !now || step < now.step || (step === now.step && (now.edited || !edited)),
  );

/**
 * @param {{name: string, title: string, series: Series[], kind: "share" | "size", logarithmic: boolean, compare?: boolean, children?: any}} props
 */
export function TimeChart({ name, title, series, kind, logarithmic, compare = false, children }) {
  const { ref, width, height } = useSize();
  const gesture = useRef({});
  const moments = run.value?.moments ?? [];
  const before = (compare && comparison.value?.moments) || [];
  const now = running.value ? position.value : here.value;
  const unit = rem.value;
  const [right, top, bottom] = [width - 0.9 * unit, 2.1 * unit, height - 1.6 * unit];

  const [own, earlier] = [moments, before].map((among) =>
    series.flatMap(({ read }) => among.map(({ report }) => read(report) ?? Number.NaN)).filter(Number.isFinite),
  );
  // A last run that diverged must not flatten this one.
  const ceiling = own.length ? 10 * Math.abs(Math.max(...own)) : Infinity;
  const values = [...own, ...earlier.filter((value) => value <= ceiling)];
  const { x, ticks: xTicks } = timeScale([...moments, ...(comparison.value?.moments ?? [])], logarithmic);
  const { y, ticks: yTicks, broken, highest } = valueAxis(values, kind, bottom, top, 1.15 * unit);
  const up = kind === "share" ? yTicks.map((at) => ({ at, label: d3.format(".0%")(at) })) : ticksAt(yTicks);
  const left = (up.some(({ label }) => label.length > 5) ? 3.6 : 3.1) * unit;
  x.range([left, right]);

  /** A line that leaves the chart by its top is not drawn along the edge. @param {Moment[]} among @param {Series} one */
  function path(among, { read }) {
    const points = among
      .map(({ epoch, report }) => [epoch, read(report) ?? Number.NaN])
      .filter(([, value]) => Number.isFinite(value));
    return points
      .map(([epoch, value], at) => {
        const drawn = at > 0 && Math.min(value, points[at - 1][1]) <= highest;
        return `${drawn ? "L" : "M"}${x(epoch).toFixed(1)},${y(value).toFixed(1)}`;
      })
      .join("");
  }
  /** @param {Moment[]} among @param {string} part */
  const lines = (among, part) =>
    html`<g class="lines ${part}">${series.map(
      (one) => html`<path d=${path(among, one)} class=${one.dashed ? "dashed" : ""} style=${{ color: one.colour }} />`,
    )}</g>`;
  const split = indexIn(moments, now);

  const stops = () => run.peek()?.moments.filter(({ layers }) => layers) ?? [];
  /** @param {PointerEvent} event */
  function drag(event) {
    const svg = /** @type {SVGElement} */ (event.currentTarget);
    if (event.type === "pointerdown") {
      if (event.button !== 0) return;
      svg.setPointerCapture(event.pointerId);
      gesture.current = {};
      pause();
    } else if (!svg.hasPointerCapture(event.pointerId)) return;
    const at = event.clientX - svg.getBoundingClientRect().left;
    const nearest = d3.least(stops(), ({ epoch }) => Math.abs(x(epoch) - at));
    if (nearest) travelTo(nearest, gesture.current);
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
    if (!by || !moments.length) return;
    event.preventDefault();
    pause();
    const among = stops();
    const at = indexIn(among, departure.peek());
    travelTo(among[Math.max(0, Math.min(among.length - 1, at + by))], gesture.current);
  }

  const labelled = series.filter(({ label }) => label);
  const legend = labelled.filter((_, at) => width > 18 * unit || at === 0 || at === labelled.length - 1);
  const isLater = !!run.value && Number(comparison.value?.number) > run.value.number;
  return html`<div class="card run-chart ${name}">
    <div class="plot" ref=${ref} role="figure" data-figure=${name} aria-label=${title}>${
      width > 0 &&
      html`<svg width=${width} height=${height} role="slider" tabindex="0" aria-label=${t("train.travel", { chart: title })}
      aria-valuemin="0" aria-valuemax=${moments.at(-1)?.step ?? 0} aria-valuenow=${now?.step ?? 0}
      onPointerDown=${drag} onPointerMove=${drag} onKeyDown=${onKeyDown}>
      <text class="heading" x=${0.75 * unit} y=${1.25 * unit}><tspan class="title">${title}</tspan>${legend.map(
        ({ label, colour, dashed }) =>
          html`<tspan dx="0.9em" class="key" style=${{ color: colour }}>${dashed ? "╍" : "━"}</tspan><tspan dx="0.25em">${label}</tspan>`,
      )}${
        before.length > 0 &&
        html`<tspan dx="0.9em" class="key before">━</tspan><tspan dx="0.25em">${t(isLater ? "train.later_run" : "train.last_run")}</tspan>`
      }</text>
      <${Axes} x=${x} y=${y} across=${ticksAt(xTicks)} up=${up} />
      ${broken && html`<path class="axis-break" d="M${left - 5},${bottom - 0.4 * unit}l10,-3m-10,-1l10,-3" />`}
      <text x=${0.4 * unit} y=${bottom} dy="1.5em">${t(graph.value ? "landscape.update_axis" : "train.epoch_axis")}</text>
      ${lines(before, "before")}
      ${lines(moments.slice(split), "ahead")}
      ${lines(moments.slice(0, split + 1), "behind")}
      ${
        now &&
        html`<g class="cursor" transform="translate(${x(now.epoch)},0)">
        ${!running.value && html`<path d="M0,${top}V${bottom}" /><rect x="-4" y=${bottom - 6} width="8" height="12" rx="3" />`}
        ${labelled.map(
          ({ read, colour }) =>
            Number.isFinite(read(now.report)) &&
            html`<circle cy=${y(Number(read(now.report)))} r="3.5" style=${{ color: colour }} />`,
        )}
      </g>`
      }
      ${
        !moments.length &&
        !before.length &&
        name === "loss" &&
        html`<text class="waiting" x=${(left + right) / 2} y=${(top + 3 * bottom) / 4} dy="0.3em" text-anchor="middle">${t("train.no_run")}</text>`
      }
    </svg>`
    }</div>
    ${children}
  </div>`;
}
