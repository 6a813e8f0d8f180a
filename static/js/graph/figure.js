// Draws a graph that has been laid out. Each layer reads only the signals that it shows.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { largest } from "../model/numbers.js";
import { ARRIVED } from "../model/timeline.js";
import { progress } from "../state/playback.js";
import { concealed } from "../state/view.js";
import { show } from "../state/words.js";
import { litWires, played, pointedAt, ringed } from "./attention.js";
import { BlockView, rectOf } from "./blocks.js";
import { isShareHidden } from "./readings.js";
import { WindowMarks } from "./window-marks.js";

/** @import { Handling } from "./handling.js" */
/** @import { Picture, Route, Scene } from "./types.js" */
/** @typedef {{picture: Picture, scene: Scene}} Props */

/** @param {Route["head"]} head */
const arrowhead = ({ x, y, angle }) =>
  html`<path class="head" d="M0 0L-10 -5V5Z" transform="translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})" />`;

/** @param {{scene: Scene}} props */
const Wires = ({ scene }) =>
  html`<g class="wires">
    ${scene.routes.map(({ d, head }) => html`<path class="wire" d=${d} />${arrowhead(head)}`)}
    ${scene.stubs.map(({ x, y, w }) => html`<path class="wire" d="M${x} ${y}h${w - 9}" />${arrowhead({ x: x + w, y, angle: 0 })}`)}
    ${scene.forks.map(({ x, y }) => html`<circle class="head" cx=${x} cy=${y} r="4" />`)}
  </g>`;

/** @param {Scene} scene @param {number[]} wires @param {boolean} back */
const routesOf = ({ routes }, wires, back) =>
  routes.filter((route) => wires.includes(route.wire) && (route.back ?? back) === back);

/** Of the branches that bring a gradient back, the one that brings more is wider. @param {Props} props */
function LitWires({ picture, scene }) {
  const { wires, back, node } = litWires(picture);
  const size = (/** @type {number} */ at) =>
    back && picture.backward && !isShareHidden(picture, picture.wires[at]) ? largest(picture.wires[at].share, true) : 0;
  const most = d3.max(wires, size) || 1;
  const routes = routesOf(scene, wires, back);
  return html`<g class="wires ${back ? "of-grad" : "of-value"}">
    ${routes.map(({ wire, d, head }) => html`<path class="wire" d=${d} stroke-width=${2 + (1.8 * size(wire)) / most} />${arrowhead(head)}`)}
    ${scene.forks.map((fork) => fork.node === node && routes.some(({ wire }) => picture.wires[wire].from === node) && html`<circle class="head" cx=${fork.x} cy=${fork.y} r="4.5" />`)}
  </g>`;
}

/** @param {Props} props */
function Gates({ picture, scene }) {
  const [now, pointed] = [litWires(picture), pointedAt(picture)];
  const tone = now.back ? "of-grad" : "of-value";
  const place = scene.places[pointed];
  return html`<g>
    ${place && picture.nodes[pointed].kind !== "gate" && html`<rect class="halo" x=${place.x - 4} y=${place.y - place.h / 2} width=${place.w + 6} height=${place.h + 4} rx="12" />`}
    ${scene.bodies.map(({ node, x, y, w, h, lines, font }) => {
      const { name, op } = picture.nodes[node];
      return html`<g class="gate ${op ? "" : "line"} ${node === now.node ? `active ${tone}` : ""} ${node === pointed ? "pointed" : ""}" data-gate=${name}>
        <rect x=${x} y=${y - h / 2} width=${w} height=${h} rx=${op ? h / 2 : 9} />
        ${lines.map((text, at) => html`<text x=${x + w / 2} y=${y + 17 * at - 8.5 * (lines.length - 1)} font-size=${font}>${text}</text>`)}
      </g>`;
    })}
  </g>`;
}

/** As in TeX, letters are italic, and digits and capital Greek are not. @param {string} text */
const slanted = (text) =>
  text.split(/([A-Za-zα-ω]+)/).map((part, at) => (at % 2 ? html`<tspan class="letter">${part}</tspan>` : part));

/** @param {{scene: Scene}} props */
const Labels = ({ scene }) =>
  scene.labels.map(
    ({ x, y, text, below, note, style }) => html`<text class=${style} x=${x} y=${y}>
      ${style.startsWith("name") ? slanted(text) : text}${below && html`<tspan class="lowered">${slanted(below)}</tspan>`}${note && html`<tspan class="note" dx=${text ? 6 : 0}>${note}</tspan>`}
    </text>`,
  );

/** @param {Props} props */
const Knobs = ({ picture, scene }) =>
  scene.knobs.map(({ node, x, y }) => {
    const { name, folded } = picture.nodes[node];
    return html`<g class="knob editing" data-line=${name} transform="translate(${x} ${y})">
      <rect x="-13" y="-7" width="26" height="14" rx="7" />
      <path d=${folded ? "M-4 -3l-3 3 3 3M4 -3l3 3-3 3" : "M-6 -3l3 3-3 3M6 -3l-3 3 3 3"} />
    </g>`;
  });

/** @param {Props} props */
const Rings = ({ picture, scene }) =>
  ringed(picture, scene).map(
    ({ block, cell, style }) =>
      html`<rect class="ring ${style} of-${block.side} on-${block.style}" ...${rectOf(block, cell, block.style === "grid" ? -0.5 : 0.5)} />`,
  );

/** @param {{handling: Handling}} props */
function Cursor({ handling }) {
  const spot = handling.shownCursor();
  if (spot?.knob)
    return html`<rect class="ring cursor editing" x=${spot.knob.x - 16} y=${spot.knob.y - 10} width="32" height="20" rx="10" />`;
  return spot ? html`<rect class="ring cursor editing" ...${rectOf(spot.block, spot.cell, 2)} />` : null;
}

/** The local slopes of the gate that playback is at. @param {Props} props */
function Slopes({ picture, scene }) {
  const now = played(picture);
  if (!now || !(now.back || picture.by) || concealed.value) return null;
  return scene.routes.map(({ wire, tag }) => {
    const { to, slope } = picture.wires[wire];
    if (to !== now.node || slope === undefined || !now.wires.includes(wire)) return null;
    const text = `× ${show(slope)}`;
    const width = text.length * 7.5 + 8;
    return html`<g class="slope computed" transform="translate(${tag.x} ${tag.y})">
      <rect x=${-width / 2} y="-10" width=${width} height="20" rx="10" /><text>${text}</text>
    </g>`;
  });
}

/** A dash as short as a dot, which moves along each wire. @param {Props} props */
function Pulses({ picture, scene }) {
  const [now, done] = [played(picture), progress.value / ARRIVED];
  if (!now || done >= 1) return null;
  const along = d3.easeSinInOut(now.back ? 1 - done : done);
  const tone = now.back ? "of-grad" : picture.by ? "of-derivative" : "of-value";
  return routesOf(scene, now.wires, now.back).map(
    ({ d }) => html`<path class="pulse ${tone}" d=${d} pathLength="1000" stroke-dashoffset=${-999 * along} />`,
  );
}

/** @param {Props} props */
const Blocks = ({ picture, scene }) =>
  scene.blocks.map((block) => html`<${BlockView} picture=${picture} block=${block} />`);

/** @param {Props & {scale: number, handling: Handling}} props */
export function Figure({ scale, handling, ...props }) {
  const { width, height } = props.scene;
  return html`<svg viewBox="0 0 ${width} ${height}" width=${Math.floor(width * scale)} height=${Math.floor(height * scale)} aria-hidden="true">
    <${Wires} scene=${props.scene} /><${LitWires} ...${props} /><${Pulses} ...${props} /><${Gates} ...${props} />
    <${Blocks} ...${props} /><${Labels} scene=${props.scene} /><${Knobs} ...${props} /><${WindowMarks} ...${props} /><${Rings} ...${props} />
    <${Slopes} ...${props} /><${Cursor} handling=${handling} />
  </svg>`;
}
