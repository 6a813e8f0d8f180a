// Lays a chain of gates out as a textbook does: values in one row, and their gradients in a row below.

import * as d3 from "d3";
import { emsOf } from "../charts/maths-text.js";
import { t } from "../state/words.js";
import { gridOf } from "./cells.js";
import { signOf } from "./gates.js";
import { fitsAsNumbers, GATE, isArray, nameOf, noteOn, tokenLabels, tokensOf } from "./pieces.js";

/** @import { Detail } from "./pieces.js" */
/** @import { Picture, Scene } from "./types.js" */

const [GAP, ARROW, HEADING, HEAT] = [12, 34, 44, 196];
const MOST_GATES = 4;
/** @type {Record<string, string>} */
const SIGNS = { conv: "∗", first_max: "max", mean: "mean", sum: "Σ" };

/** @param {Picture} picture @param {number} gate */
const entering = ({ wires }, gate) => d3.range(wires.length).filter((at) => wires[at].to === gate);

/** Whether a window slides in it, nothing forks, and each gate first reads the one before. @param {Picture} picture */
export function isRow(picture) {
  const { nodes, wires } = picture;
  const gates = d3.range(nodes.length).filter((at) => nodes[at].kind === "gate");
  const chained = gates.every((gate, at) => {
    const [first, ...others] = entering(picture, gate).map((wire) => wires[wire].from);
    const { window, op } = nodes[gate];
    return (
      (window ? window.image === first : op) &&
      first === (gates[at - 1] ?? 0) &&
      others.every((one) => !gates.includes(one))
    );
  });
  const single = wires.length === nodes.length && new Set(wires.map(({ from }) => from)).size === nodes.length;
  return chained && single && gates.length <= MOST_GATES && nodes.some(({ window }) => window);
}

/** The gate of a layer that makes attention's weights; −1 if there is none. @param {Picture} picture */
export const weightsIn = ({ nodes, alone }) =>
  alone
    ? -1
    : nodes.findIndex(
        ({ op, tokens }) => op === "softmax" && tokens?.length === 2 && tokens.every((words) => words.length),
      );

/** @param {Picture} picture @param {Detail} detail @param {number} [only] The one gate to draw, of a larger graph. @returns {Scene} */
export function layOutRow(picture, { digits, tight }, only) {
  const { nodes, wires, backward, by, upstream, output } = picture;
  const gates = only === undefined ? d3.range(nodes.length).filter((at) => nodes[at].kind === "gate") : [only];
  const first = wires[entering(picture, gates[0])[0]].from;
  const grids = nodes.map((node) => {
    const { rows, columns } = gridOf(node);
    const side = Math.min(24, Math.floor(HEAT / Math.max(rows, columns)));
    if (!fitsAsNumbers(node)) return { rows, columns, w: side, h: side, style: /** @type {const} */ ("heat") };
    const w = (tight ? 42 : 52) + 9 * Math.min(Math.max(0, digits - 3), 8);
    return {
      rows,
      columns,
      w,
      h: tight || gridOf(nodes[first]).rows > (picture.alone ? 5 : 3) ? 26 : 38,
      style: /** @type {const} */ ("grid"),
    };
  });
  const tallest = Math.max(
    GATE + 24,
    ...grids.filter((_, at) => only === undefined || at === first || at === only).map(({ rows, h }) => rows * h),
  );
  const heading = HEADING + (only === undefined ? 0 : 12);
  const below = by ? "derivative" : backward ? "grad" : undefined;
  const [y, lower] = [heading + tallest / 2, 2 * heading + 1.5 * tallest];
  /** @type {Scene} */
  const scene = {
    width: 0,
    height: (below ? lower : y) + tallest / 2 + 26,
    blocks: [],
    bodies: [],
    labels: [],
    knobs: [],
    routes: [],
    forks: [],
    stubs: [],
    places: [],
  };
  let x = GAP;

  /** @param {number} at */
  function putArray(at) {
    const [node, grid] = [nodes[at], grids[at]];
    const [width, height, note] = [grid.columns * grid.w, grid.rows * grid.h, isArray(node) ? noteOn(node) : ""];
    const { name, width: named } = nameOf(node);
    const w = Math.max(width, named + emsOf(note) * 12 + 6);
    const tokens = tokensOf(node, grid);
    x += tokens.rows.length ? Math.max(...tokens.rows.map(emsOf)) * 12 + 8 : 0;
    const rise = height / 2 + (tokens.columns.length ? 32 : 17);
    const [left, middle] = [x + (w - width) / 2, x + w / 2];
    scene.blocks.push({ ...grid, node: at, side: "value", x: left, y: y - height / 2 });
    scene.labels.push({ ...name, note, x: middle, y: y - rise, style: "name" });
    if (below && node.kind !== "literal") {
      scene.blocks.push({ ...grid, node: at, side: below, x: left, y: lower - height / 2 });
      const title = { ...name, text: `∂${picture.letter}/∂${name.text}`, style: "name of-gradient" };
      if (!by) scene.labels.push({ ...title, x: middle, y: lower - rise });
      const given = upstream && !by && node.name === output && t("graph.upstream_given");
      const footing =
        given || (Math.max(...node.every) > 1 && t("graph.sampled", { count: node.every[0] * node.every[1] }));
      if (footing) scene.labels.push({ x: middle, y: lower + height / 2 + 14, text: footing, style: "note" });
    }
    for (const block of scene.blocks.filter((one) => one.node === at)) scene.labels.push(...tokenLabels(tokens, block));
    scene.places[at] = { x, y, w, h: height + 2 * HEADING };
    x += w + GAP;
  }

  putArray(first);
  for (const at of gates) {
    const node = nodes[at];
    const own = entering(picture, at);
    const sign = SIGNS[node.window?.kind ?? ""] ?? signOf(node, []);
    const font = sign.length === 1 ? 21 : 15;
    const w = Math.max(GATE, emsOf(sign) * font + 16);
    scene.bodies.push({ node: at, x, y, w, h: GATE, lines: [sign], font });
    if (node.folded !== undefined) scene.knobs.push({ node: at, x: x + w / 2, y: y + GATE / 2 + 12 });
    x += w + (own.length > 1 ? GAP : 0);
    for (const wire of own.slice(1)) putArray(wires[wire].from);
    const [wire, end] = [own[0], x + ARROW];
    const tag = { x, y: y - 20 };
    if (backward)
      scene.routes.push({
        wire,
        back: true,
        d: `M${x + 9} ${lower}H${end}`,
        head: { x, y: lower, angle: Math.PI },
        tag,
      });
    scene.routes.push({ wire, back: false, d: `M${x} ${y}H${end - 9}`, head: { x: end, y, angle: 0 }, tag });
    x = end + GAP / 2;
    putArray(at);
  }
  return { ...scene, width: x };
}
