// The loss's contours over two weights, with the optimizer's path and those of earlier runs.

import * as d3 from "d3";
import { useId, useState } from "preact/hooks";
import { Axes, roundTicks } from "../../charts/axes.js";
import { palette } from "../../charts/palette.js";
import { Counter, Select } from "../../controls/choices.js";
import { useLive, useSize } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { addressKey } from "../../model/address.js";
import { givenAt } from "../../model/addressed.js";
import { entryAt, sizeOf, unravel } from "../../model/arrays.js";
import { withNumber } from "../../model/edits.js";
import { arrayOf, givenName } from "../../model/layer.js";
import { subscript } from "../../model/samples.js";
import { isGraph, layersOf } from "../../model/structure.js";
import { edit, network } from "../../state/document.js";
import { axes, chosenAxes, parametersIn } from "../../state/landscape.js";
import { rem } from "../../state/preferences.js";
import { run, runs } from "../../state/runs.js";
import { pause, position, running } from "../../state/training.js";
import { say, show, t } from "../../state/words.js";
import { Contours } from "./contours.js";
import { drawable } from "./fits.js";
import { Legend } from "./points.js";

/** @import { Run } from "../../model/run.js" */
/** @import { Address, Network } from "../../model/types.js" */

/** @typedef {{step: number, edited?: boolean, at: number[]}} Stop */

/** A run that blows up leaves the picture, and does not shrink it to a dot. */
const FARTHEST = 8;

/** @param {Address} address */
function label({ layer, name, index }) {
  const entry = givenName(name) + index.map((at) => subscript(at + 1)).join(index.some((at) => at > 8) ? "," : "");
  return layersOf(network.value).length > 1 ? t("weights.of_layer", { name: entry, number: layer + 1 }) : entry;
}

/** @param {{side: number}} props 0 is across, and 1 up. */
function AxisChoice({ side }) {
  const [own, other] = [axes.value[side], axes.value[1 - side]];
  const all = parametersIn(network.value);
  const chosen = all.find(({ layer, name }) => layer === own.layer && name === own.name) ?? all[0];
  /** The other axis's weight changes places with this one. @param {Address} next */
  function choose(next) {
    const pair = [next, addressKey(next) === addressKey(other) ? own : other];
    chosenAxes.value = side ? pair.reverse() : pair;
  }
  /** @param {number} at */
  function chooseParameter(at) {
    const { layer, name, shape } = all[at];
    const taken = addressKey({ layer, name, index: unravel(0, shape) }) === addressKey(other) && sizeOf(shape) > 1;
    choose({ layer, name, index: unravel(Number(taken), shape) });
  }
  const what = t(side ? "landscape.up" : "landscape.across");
  return html`<div class="row tight"><span class="label">${what}</span>
    <${Select} label=${what} value=${all.indexOf(chosen)} options=${all.map((one, value) => ({ value, label: label({ ...one, index: [] }) }))} onChange=${chooseParameter} />
    ${chosen.shape.map(
      (size, axis) =>
        size > 1 &&
        html`<${Counter} label=${t("landscape.index", { what, axis: axis + 1 })} value=${own.index[axis] + 1} max=${size}
        onChange=${(/** @type {number} */ next) => choose({ ...own, index: own.index.with(axis, next - 1) })} />`,
    )}
  </div>`;
}

/** @param {Run} of @param {Address[]} pair @returns {Stop[]} */
const pathOf = ({ moments }, pair) =>
  moments.flatMap(({ step, edited, layers }) =>
    layers
      ? [{ step, edited, at: pair.map(({ layer, name, index }) => entryAt(arrayOf(layers[layer], name), index)) }]
      : [],
  );

/** How far from 0 one axis must go to hold the points. It grows in jumps, so that the picture mostly stands still. @param {number[]} starts @param {number[]} points */
function reachOf(starts, points) {
  const least = Math.max(1, ...starts.map(Math.abs));
  const most = d3.max(points.map(Math.abs), (size) => (size <= FARTHEST * least ? size : undefined)) ?? 0;
  const wanted = 1.15 * Math.max(least, most);
  const decade = 10 ** Math.floor(Math.log10(wanted));
  return Math.min(1e299, decade * ([1.5, 2, 3, 5, 7].find((round) => round * decade >= wanted) ?? 10));
}

/** A dashed stretch stands for several updates. @param {{stops: Stop[], place: (at: number[]) => number[], name: string}} props */
function Path({ stops, place, name }) {
  const moves = d3
    .pairs(stops)
    .filter(([from, to]) => to.step > from.step && !to.edited && [...from.at, ...to.at].every(Number.isFinite));
  const lines = (/** @type {boolean} */ single) =>
    moves
      .filter(([from, to]) => (to.step - from.step === 1) === single)
      .map(([from, to]) => `M${place(from.at)}L${place(to.at)}`)
      .join("");
  const dots = stops
    .filter(({ at }) => at.every(Number.isFinite))
    .map(({ at }) => `M${place(at)}h0`)
    .join("");
  return html`<g class="path ${name}"><path d=${lines(true)} /><path class="several" d=${lines(false)} /><path class="dots" d=${dots} /></g>`;
}

/** @param {Network} document @param {Address[]} pair @param {number[]} values */
const movedTo = (document, pair, values) => pair.reduce((moved, of, at) => withNumber(moved, of, values[at]), document);

/** @param {{width: number, height: number, zoom: {times: number, centre: number[]}}} props */
function Plot({ width, height, zoom }) {
  const [document, pair, own, clip] = [network.value, axes.value, run.value, useId()];
  const head = running.value && position.value?.layers;
  const now = pair.map((of) => (head ? entryAt(arrayOf(head[of.layer], of.name), of.index) : givenAt(document, of)));
  const related = runs.value.filter((other) => own && other.task === own.task && other.structure === own.structure);
  const paths = related.map((other) => pathOf(other, pair));
  const starts = [
    ...paths.flatMap((stops) => (stops.length ? [stops[0].at] : [])),
    ...(paths.length && (head || position.value?.step) ? [] : [now]),
  ];
  const points = [now, ...paths.flat().map(({ at }) => at)];
  const reaches = [0, 1].map((side) =>
    reachOf(
      starts.map((at) => at[side]),
      points.map((at) => at[side]),
    ),
  );

  const unit = rem.value;
  const [across, up] = [
    [2.8 * unit, width - 0.6 * unit],
    [height - 2.7 * unit, 0.4 * unit],
  ];
  // Both axes have one scale, so that a gradient stands at right angles to its contour.
  const lengths = [across[1] - across[0], up[0] - up[1]];
  const perPixel = (2 * Math.max(reaches[0] / lengths[0], reaches[1] / lengths[1])) / zoom.times;
  const ranges = lengths.map((length, at) => [-0.5, 0.5].map((half) => zoom.centre[at] + half * perPixel * length));
  const [x, y] = [d3.scaleLinear(ranges[0], across), d3.scaleLinear(ranges[1], up)];
  const place = (/** @type {number[]} */ [u, v]) => [x(u), y(v)].map((pixels) => Number(drawable(pixels).toFixed(1)));

  // The grid does not depend on where the two weights are, so with no others it is asked for once.
  const alone = d3.sum(parametersIn(document), ({ shape, frozen }) => (frozen ? 0 : sizeOf(shape))) === 2;
  const rest =
    alone && isGraph(document) ? JSON.stringify({ ...movedTo(document, pair, [0, 0]), training: undefined }) : document;
  const about = pair.map(addressKey).join(" ");
  const { data, query, error } = useLive(() => {
    const [first, second] = pair.map((of, at) => ({ of, range: ranges[at] }));
    return {
      path: "api/landscape",
      about,
      body: { network: { ...document, test: undefined }, across: first, up: second },
    };
  }, [rest, about, ranges.join()]);

  /** @param {MouseEvent} event */
  function onClick(event) {
    const [u, v] = d3.pointer(event);
    const digits = Math.max(0, Math.min(100, -Math.floor(Math.log10(2 * perPixel))));
    pause();
    edit(
      movedTo(
        network.peek(),
        pair,
        [x.invert(u), y.invert(v)].map((value) => Number(value.toFixed(digits))),
      ),
    );
  }
  const box = { x: across[0], y: up[1], width: lengths[0], height: lengths[1] };
  const { grad, muted } = palette.value;
  const entries = [
    ...(own ? [{ mark: "━", colour: grad, label: t("landscape.this_run") }] : []),
    ...(related.length > 1 ? [{ mark: "━", colour: muted, label: t("landscape.earlier") }] : []),
    { mark: "●", label: pair.map((of, at) => `${label(of)} = ${show(now[at])}`).join(", ") },
  ];
  if (error) return html`<p class="note" role="alert">${say(error.said)}</p>`;
  return html`<svg width=${width} height=${height}>
    <clipPath id=${clip}><rect ...${box} rx="6" /></clipPath>
    <g clip-path="url(#${clip})">
      ${query?.about === about && html`<${Contours} grid=${data} x=${x} y=${y} taken=${points.filter((_, at) => at < 30 || at % 10 === 0).map(place)} />`}
      ${related.map((other, at) => other !== own && html`<${Path} name="earlier" stops=${paths[at]} place=${place} />`)}
      ${own && html`<${Path} name="own" stops=${paths[related.indexOf(own)]} place=${place} />`}
      <circle class="here" cx=${place(now)[0]} cy=${place(now)[1]} r=${0.38 * unit} />
    </g>
    <${Axes} x=${x} y=${y} across=${roundTicks(x, Math.max(2, lengths[0] / (5 * unit)))} up=${roundTicks(y, 5)} grid=${false} />
    <text class="axis-name" x=${across[1] - 6} y=${up[0] - 7} text-anchor="end">${label(pair[0])}</text>
    <text class="axis-name" x=${across[0] + 6} y=${up[1] + 4} dy="0.8em">${label(pair[1])}</text>
    <rect class="ground" ...${box} onClick=${onClick}><title>${t("landscape.click")}</title></rect>
    <${Legend} x=${across[0]} y=${up[0] + 2.35 * unit} entries=${entries} />
  </svg>`;
}

const WHOLE = { times: 1, centre: [0, 0] };

/** @param {{children?: any}} props What stands in place of the title. */
export function Landscape({ children }) {
  const { ref, width, height } = useSize();
  const [zoom, setZoom] = useState(WHOLE);
  const [title, pair] = [t("landscape.title"), axes.value];
  const others = d3.sum(parametersIn(network.value), ({ shape, frozen }) => (frozen ? 0 : sizeOf(shape))) > 2;
  /** @param {string} icon @param {string} what @param {number} by */
  function zoomButton(icon, what, by) {
    const times = zoom.times * by;
    const next = () => ({
      times,
      centre: times > 1 ? pair.map((of) => givenAt(network.peek(), of) ?? 0) : WHOLE.centre,
    });
    return html`<button type="button" class="button small quiet square" aria-label=${what} title=${what} disabled=${Math.abs(Math.log2(times)) > 20}
      onClick=${() => setZoom(next())}><${Icon} name=${icon} /></button>`;
  }
  return html`<section class="card landscape-card" aria-label=${title}>
    <header>${children ?? html`<h2>${title}</h2>`}
      ${pair.length === 2 && html`<div class="row axes"><${AxisChoice} side=${0} /><${AxisChoice} side=${1} /></div>`}
    </header>
    <div class="plot computed" ref=${ref} role="figure" data-figure="landscape" aria-label=${title}>
      ${pair.length < 2 ? html`<p class="note">${t("landscape.too_few")}</p>` : width > 0 && html`<${Plot} width=${width} height=${height} zoom=${zoom} />`}
    </div>
    ${
      pair.length === 2 &&
      html`<footer><p class="note">${t("landscape.click")} ${others && t("landscape.slice")}</p>
      ${zoomButton("plus", t("diagram.zoom_in"), 2)}${zoomButton("minus", t("diagram.zoom_out"), 0.5)}</footer>`
    }
  </section>`;
}
