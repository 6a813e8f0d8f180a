// Keeps the diagram's layers painted: a canvas for what is numerous, SVG for what is read, and a canvas for what moves.

import { computed, effect } from "@preact/signals";
import * as d3 from "d3";
import { network } from "../state/document.js";
import { beat, progress } from "../state/playback.js";
import { current, stale, traced } from "../state/trace.js";
import { indicated, openCell, sample, selection } from "../state/view.js";
import { isAmong, pointedAt } from "./attention.js";
import { asGradient, paintLabels, paintShapes } from "./labels.js";
import { paintMarks, placeMarks, shownBy } from "./marks.js";
import { paintPulses, pulsesOf } from "./pulses.js";
import { rounded } from "./scene.js";
import { addressIn, outputSeries } from "./series.js";
import { cellsOf, hiddenParts, paintStrips } from "./strips.js";
import { hasManyWires, paintManyWires, paintWires } from "./wires.js";

/** @import { Camera } from "./camera.js" */
/** @import { Label } from "./scene.js" */

/**
 * Sizes a canvas to the diagram and clears it. One with nothing to show is taken out of the compositor's work.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {boolean} needed
 */
function cleared(canvas, camera, needed) {
  canvas.hidden = !needed;
  if (!needed) return undefined;
  const [width, height] = [camera.size.value.width, camera.size.value.height].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.scale(camera.scale.value * devicePixelRatio, camera.scale.value * devicePixelRatio);
  return context;
}

/**
 * Fills an empty element with the diagram. Returns the way to take it down.
 * @param {HTMLElement} figure
 * @param {Camera} camera
 */
export function paint(figure, camera) {
  const root = d3.select(figure);
  const under = root.append("svg").attr("aria-hidden", true);
  const many = /** @type {HTMLCanvasElement} */ (root.append("canvas").attr("class", "computed").node());
  const svg = root.append("svg").attr("class", "numbers");
  const moving = /** @type {HTMLCanvasElement} */ (root.append("canvas").attr("class", "pulses").node());
  svg
    .append("marker")
    .attr("id", "backward-arrow")
    .attr("viewBox", "0 -5 10 10")
    .attr("markerUnits", "userSpaceOnUse")
    .attr("markerWidth", 10)
    .attr("markerHeight", 10)
    .attr("refX", -1)
    .append("path")
    .attr("class", "arrow")
    .attr("d", "M0,0L10,-5L8,0L10,5Z");
  svg
    .selectAll("marker.head")
    .data(["forward", "backward", "lit-value", "lit-grad"])
    .join("marker")
    .attr("id", (tone) => `head-${tone}`)
    .attr("class", (tone) => `head ${tone}`)
    .attr("viewBox", "0 -5 10 10")
    .attr("markerUnits", "userSpaceOnUse")
    .attr("markerWidth", 10)
    .attr("markerHeight", 10)
    .attr("refX", 1)
    .attr("orient", "auto-start-reverse")
    .append("path")
    .attr("d", "M0,-4.5L9,0L0,4.5Z");
  const backdrop = under.append("g");
  const [wires, grounds, covers, marks, outlines, labels, rings] = Array.from({ length: 7 }, () => svg.append("g"));
  for (const silent of [wires, grounds, covers, outlines, labels, rings]) silent.attr("aria-hidden", true);
  const { scene } = camera;
  const taken = computed(() => [
    ...scene.value.marks.map((mark) => (mark.snug ? { ...mark, w: mark.w * 0.65 } : mark)),
    ...scene.value.labels.map(({ x, y }) => ({ x, y, w: 24, h: 14 })),
  ]);
  /** For each label, whether the marks that it names show gradients. As a string, it is the same from frame to frame. */
  const ofGradients = computed(() =>
    scene.value.labels.map(({ names }) => Number(!!names && !!shownBy(names).address.grad)).join(""),
  );
  const pulses = computed(() => (beat.value ? pulsesOf(scene.value, beat.value) : []));

  /** @type {import("./scene.js").Scene | undefined} */
  let placed;
  /** @type {{scene: unknown, traced: unknown} | undefined} */
  let painted;
  const stops = [
    camera.followMorph(),
    effect(() => {
      const { width, height } = camera.size.value;
      const scale = camera.scale.value;
      root
        .selectAll("svg")
        .attr("viewBox", `0 0 ${width / scale} ${height / scale}`)
        .attr("width", width)
        .attr("height", height);
    }),
    effect(() => {
      paintShapes(backdrop, scene.value.backdrop);
      paintShapes(grounds, scene.value.grounds);
      paintShapes(outlines, scene.value.outlines);
    }),
    effect(() => {
      const ofGradient = ofGradients.value;
      paintLabels(
        labels,
        scene.value.labels.map((label, at) => (ofGradient[at] === "1" ? asGradient(label) : label)),
      );
    }),
    effect(() => {
      scene.value;
      const looked = [selection.value ?? [], indicated.value ?? []].flat();
      const { layer, names = [] } = pointedAt.value ?? {};
      const lit = [...looked, ...names.map((name) => ({ layer, name }))];
      labels
        .selectAll(".matrix")
        .classed("lit", (label) => lit.some((one) => isAmong(/** @type {Label} */ (label).matrices, one)));
    }),
    effect(() => {
      if (placed !== scene.value) placeMarks(marks, scene.value.marks);
      placed = scene.value;
      paintMarks(marks);
    }),
    effect(() => paintWires(wires, scene.value)),
    effect(() => {
      // Thousands of wires are not painted for an edit and then again for its trace.
      const unchanged = painted?.scene === scene.value && painted.traced === traced.value;
      if (!current.value && !stale.value && unchanged) return;
      painted = { scene: scene.value, traced: traced.value };
      const context = cleared(many, camera, scene.value.strips.length > 0 || hasManyWires(scene.value));
      if (!context) return;
      paintManyWires(context, scene.value);
      paintStrips(context, scene.value);
    }),
    effect(() =>
      paintShapes(
        covers,
        hiddenParts(scene.value).map((box) => ({ d: rounded(box, 0), style: "cover" })),
      ),
    ),
    effect(() => {
      const open = openCell.value;
      const opened = open ? addressIn(outputSeries(network.peek(), open.layer), sample.value, open.t, 0) : [];
      const cells = [selection.value ?? [], indicated.value ?? [], opened]
        .flat()
        .flatMap((address) => cellsOf(scene.value, address));
      paintShapes(
        rings,
        cells.map((box) => ({ d: rounded(box, 2), style: "ring" })),
      );
    }),
    effect(() => {
      const context = cleared(moving, camera, !!beat.value);
      if (context) paintPulses(context, pulses.value, progress.value, taken.value);
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    figure.replaceChildren();
  };
}
