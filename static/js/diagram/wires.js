// Paints the wires of a scene: as SVG while they are few, and on a canvas beyond that.

import { computed } from "@preact/signals";
import * as d3 from "d3";
import { palette } from "../charts/palette.js";
import { placeKey } from "../model/address.js";
import { givenAt } from "../model/addressed.js";
import { largest } from "../model/numbers.js";
import { network } from "../state/document.js";
import { beat, resting } from "../state/playback.js";
import { numberAt } from "../state/trace.js";
import { concealed, followedLoss, highlight, indicated, selection } from "../state/view.js";
import { copiesOf, labelsAtRest, pathOf, pointedAt, pulseOn, wiresAmong, wiresOf } from "./attention.js";
import { pointOn } from "./scene.js";

/** @import { Selection } from "d3" */
/** @import { Scene, Wire } from "./scene.js" */

const MOST_IN_SVG = 400;
const MOST_LIT = 300;

/** What each path was last painted as, so that an edit touches only those that change. @type {WeakMap<any, string>} */
const paintedAs = new WeakMap();

/** @param {Scene} scene */
const drawn = (scene) => scene.wires.filter(({ style }) => style !== "unseen");

/** Whether the wires stand for their weights' gradients, as their labels then do. */
export const wiresShowGradients = computed(
  () => labelsAtRest.value !== "weights" && resting.value && !concealed.value && !!network.value.targets,
);

/** Each wire's number, and its size from 0 to 1. Among a few wires only large weights change the scale. @param {Wire[]} wires */
function sizesOf(wires) {
  const document = network.value;
  const gradients = wiresShowGradients.value;
  const numbers = wires.map(
    ({ weight, share }) =>
      weight &&
      (gradients
        ? ((share && labelsAtRest.value === "shares" ? share() : numberAt({ ...weight, grad: true })) ?? 0)
        : givenAt(document, weight)),
  );
  const most = Math.max(gradients || wires.length > 60 ? Number.MIN_VALUE : 4, largest(numbers, true));
  return { numbers, sizeOf: (/** @type {number} */ number) => Math.min(1, Math.abs(number) / most) || 0 };
}

/** The colour of each wire that is lit. @param {Scene} scene @param {Wire[]} wires */
function litWires(scene, wires) {
  const document = network.value;
  /** @type {Map<Wire, string>} */
  const lit = new Map();
  /** @param {(wire: Wire) => boolean} test @param {string} tone */
  function light(test, tone) {
    const found = wires.filter(test);
    for (const wire of found.length <= MOST_LIT ? found : []) lit.set(wire, tone);
    return found.length;
  }
  const now = beat.value;
  if (now && now.phase !== "weights" && wires.length <= MOST_IN_SVG) {
    light((wire) => !!pulseOn(document, now, wire), now.phase === "backward" ? "lit-grad" : "lit-value");
  }
  if (followedLoss.value && !now) light(pathOf(document, followedLoss.value), "lit-grad");
  const path = highlight.value;
  if (path.length) light(wiresAmong(document, path), "lit-grad");
  const selected = now || path.length || selection.value?.term ? null : selection.value;
  for (const address of [selected ?? [], indicated.value ?? []].flat())
    light(wiresOf(document, address), address.grad ? "lit-grad" : "lit-value");
  if (pointedAt.value) light(copiesOf(pointedAt.value), "lit-value");
  // A weight that is looked at gets its wire even where only the strongest are drawn.
  for (const address of scene.omitted ? [selected ?? [], path, indicated.value ?? []].flat() : []) {
    const missing = scene.wireOf(address);
    if (missing) lit.set(missing, address.grad || path.length ? "lit-grad" : "lit-value");
  }
  return lit;
}

/**
 * @param {Selection<SVGGElement, unknown, null, undefined>} layer
 * @param {Scene} scene
 */
export function paintWires(layer, scene) {
  const all = drawn(scene);
  const lit = litWires(scene, all);
  const wires = [
    ...new Set([...(all.length > MOST_IN_SVG ? [] : all.filter((wire) => !lit.has(wire))), ...lit.keys()]),
  ];
  const { numbers, sizeOf } = sizesOf(wires);
  const [thinnest, range] = all.length > 60 ? [0.5, 2] : [0.8, 4];
  const widthOf = (/** @type {number} */ number) => (thinnest + range * sizeOf(number)).toFixed(2);
  layer
    .classed("dimmed", highlight.value.length > 0)
    .selectAll("path")
    .data(wires)
    .join("path")
    .each(function (wire, at) {
      const weight = numbers[at];
      const { curve, style = "", opacity = 1, way = "" } = wire;
      const head = `url(#head-${lit.get(wire) ?? way})`;
      const classes = `wire ${way} ${style} ${lit.get(wire) ?? ""} ${weight !== undefined && weight < 0 ? "negative" : ""}`;
      const arrow = scene.reversed && all.length <= 80 && !!wire.backward;
      const painted = [curve, classes, weight === undefined ? "" : widthOf(weight), opacity, arrow].join();
      if (paintedAs.get(this) === painted) return;
      paintedAs.set(this, painted);
      d3.select(this)
        .attr("class", classes)
        .attr("d", `M${curve.slice(0, 2)}C${curve.slice(2)}`)
        .attr("data-weight", wire.weight ? placeKey(wire.weight) : null)
        .attr("stroke-width", weight === undefined ? 1.5 : widthOf(weight))
        .attr("opacity", opacity < 1 ? opacity : null)
        .attr("marker-end", way === "forward" ? head : null)
        .attr("marker-start", way === "backward" ? head : arrow ? "url(#backward-arrow)" : null);
    });
}

/** Dashes are too slow and too fine for thousands of wires, so here the sign is a colour. @param {CanvasRenderingContext2D} context @param {Scene} scene */
export function paintManyWires(context, scene) {
  const wires = drawn(scene);
  if (wires.length <= MOST_IN_SVG) return;
  const { numbers, sizeOf } = sizesOf(wires);
  const { positive, negative, wire: plain } = palette.value;
  // Lines of one pixel or less take a far quicker way through the rasterizer, so magnitude is shown as opacity.
  context.lineWidth = 1 / context.getTransform().a;
  const crowding = Math.min(0.55, 16 / Math.sqrt(wires.length));
  wires.forEach(({ curve }, at) => {
    const weight = numbers[at];
    context.strokeStyle = weight === undefined ? plain : weight < 0 ? negative : positive;
    context.globalAlpha = weight === undefined ? 1 : Math.min(1, (0.1 + 0.9 * sizeOf(weight)) ** 2 * crowding);
    context.beginPath();
    context.moveTo(curve[0], curve[1]);
    if (weight === undefined) context.bezierCurveTo(curve[2], curve[3], curve[4], curve[5], curve[6], curve[7]);
    else context.lineTo(curve[6], curve[7]);
    context.stroke();
  });
  context.globalAlpha = 1;
}

/** @param {Scene} scene */
export const hasManyWires = (scene) => drawn(scene).length > MOST_IN_SVG;

/** The weight whose wire passes nearest to a point, within a few pixels. @param {Scene} scene @param {number} x @param {number} y */
export function weightNear(scene, x, y) {
  let best = { distance: 5, weight: /** @type {Wire["weight"]} */ (undefined) };
  for (const { curve, weight } of drawn(scene)) {
    if (!weight || x < Math.min(curve[0], curve[6]) - 5 || x > Math.max(curve[0], curve[6]) + 5) continue;
    let from = pointOn(curve, 0);
    for (let part = 1; part <= 10; part++) {
      const to = pointOn(curve, part / 10);
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const along = Math.max(0, Math.min(1, ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy)));
      const distance = Math.hypot(from.x + along * dx - x, from.y + along * dy - y);
      if (distance < best.distance) best = { distance, weight };
      from = to;
    }
  }
  return best.weight;
}
