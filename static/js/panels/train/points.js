// Samples as points on a plot. Clicking one traces it.

import { batch } from "@preact/signals";
import * as d3 from "d3";
import { useState } from "preact/hooks";
import { Canvas } from "../../charts/canvas.js";
import { palette } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { withTestSampleMoved } from "../../model/samples.js";
import { edit, network } from "../../state/document.js";
import { notify } from "../../state/notices.js";
import { seek } from "../../state/playback.js";
import { pause } from "../../state/training.js";
import { sample, showSample, tab } from "../../state/view.js";
import { t } from "../../state/words.js";

/** @typedef {{x: number, y: number, colour: string, at: number, test?: boolean}} Point In pixels. */

/** Stops training, and shows one sample's values and gradients at these weights. @param {number} at */
export function traceSample(at) {
  pause();
  batch(() => {
    showSample(at);
    seek(null);
    tab.value = "trace";
  });
}

/** A trace is of the training samples, so a held-out one has to join them first. @param {number} at */
function offerTestSample(at) {
  pause();
  function run() {
    edit(withTestSampleMoved(network.peek(), at));
    traceSample(network.peek().inputs.length - 1);
  }
  notify({ said: { key: "train.held_out" }, action: { label: { key: "train.held_out.move" }, run } });
}

const REACH_PX = 14;

/**
 * Training samples are discs and test samples are rings.
 * @param {{points: Point[], width: number, height: number, children: any}} props `children` go into the SVG, under the marks.
 */
export function Points({ points, width, height, children }) {
  const [near, setNear] = useState(/** @type {Point | undefined} */ (undefined));
  const { surface } = palette.value;
  const radius = Math.max(1.4, Math.min(5, (0.17 * Math.min(width, height)) / Math.sqrt(points.length)));

  /** @param {CanvasRenderingContext2D} context */
  function draw(context) {
    for (const { x, y, colour, test } of points.toReversed()) {
      context.beginPath();
      context.arc(x, y, test ? radius * 0.8 : radius, 0, 2 * Math.PI);
      context.fillStyle = test ? surface : colour;
      context.strokeStyle = test ? colour : surface;
      context.lineWidth = radius * (test ? 0.42 : 0.24);
      context.fill();
      context.stroke();
    }
  }

  /** @param {MouseEvent} event */
  function nearest(event) {
    const box = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    const distance = (/** @type {Point} */ { x, y }) =>
      Math.hypot(box.left + x - event.clientX, box.top + y - event.clientY);
    const found = d3.least(points, distance);
    return found && distance(found) <= REACH_PX ? found : undefined;
  }
  /** @param {MouseEvent} event */
  function onClick(event) {
    const point = nearest(event);
    if (point) (point.test ? offerTestSample : traceSample)(point.at);
  }

  const shown = points.find(({ at, test }) => !test && at === sample.value);
  const pointed = near && points.find(({ at, test }) => at === near.at && test === near.test);
  return html`<${Canvas} width=${width} height=${height} draw=${draw} inputs=${[points, surface]} />
    <svg width=${width} height=${height} class=${pointed ? "pointing" : ""} onClick=${onClick}
      onPointerMove=${(/** @type {PointerEvent} */ event) => setNear(nearest(event))} onPointerLeave=${() => setNear(undefined)}>
      ${children}
      ${shown && html`<circle class="ring traced" cx=${shown.x} cy=${shown.y} r=${radius + 3} />`}
      ${
        pointed &&
        html`<circle class="ring" cx=${pointed.x} cy=${pointed.y} r=${radius + 4} />
        <text class="tip" x=${pointed.x} y=${pointed.y + (pointed.y < 40 ? 26 : -16)}
          text-anchor=${pointed.x < width / 3 ? "start" : pointed.x > (2 * width) / 3 ? "end" : "middle"}
          >${t(pointed.test ? "train.test_sample" : "train.trace_sample", { number: pointed.at + 1 })}</text>`
      }
    </svg>`;
}

/**
 * A point for each training and test sample that has a target.
 * @param {import("../../model/types.js").Network} document
 * @param {(input: number[], target: number[]) => {x: number, y: number, colour: string}} place
 * @returns {Point[]}
 */
export const pointsOf = (document, place) =>
  [document, document.test].flatMap((set, test) =>
    (set?.inputs ?? []).flatMap((/** @type {number[]} */ input, /** @type {number} */ at) =>
      set.targets[at] ? [{ ...place(input, set.targets[at]), at, test: test > 0 }] : [],
    ),
  );

/** @param {{entries: {mark: string, colour?: string, label: string}[], x: number, y: number}} props */
export const Legend = ({ entries, x, y }) =>
  html`<text x=${x} y=${y}>${entries.map(
    ({ mark, colour, label }, at) =>
      html`<tspan class="key" dx=${at ? "0.9em" : 0} style=${{ color: colour }}>${mark}</tspan><tspan dx=${mark || !at ? "0.3em" : "1.2em"}>${label}</tspan>`,
  )}</text>`;

/** @param {import("../../model/types.js").Network} document */
export const setEntries = (document) =>
  document.test
    ? [
        { mark: "●", label: t("train.on_training") },
        { mark: "○", label: t("train.on_test") },
      ]
    : [];
