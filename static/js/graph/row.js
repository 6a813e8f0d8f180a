// Lays a chain of gates out as a textbook does: values in one row, and their gradients in a row below.

import * as d3 from "d3";
import { emsOf } from "../charts/maths-text.js";
import { gridOf } from "../model/drawn-cells.js";
import { totalLetter } from "../model/network.js";
import { clamp } from "../model/numbers.js";
import { affixes } from "../model/symbols.js";
import { network } from "../state/document.js";
import { t } from "../state/words.js";
import { signOf, wrapped } from "./gates.js";
import { fitsAsNumbers, GATE, isArray, nameOf, noteOn, tokenLabels, tokensOf } from "./pieces.js";

/** @import { Picture, Scene } from "./types.js" */

const [GAP, ARROW, HEADING] = [12, 28, 34];
/** A number's cell is as wide as there is room for, and a heatmap at most as wide as `HEAT` of them. */
const [NARROWEST, WIDEST, HEAT] = [42, 58, 4.5];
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

/**
 * @param {Picture} picture
 * @param {{digits: number, width: number, height: number}} room
 * @param {number} [only] The one gate to draw, of a larger graph.
 * @returns {Scene}
 */
export function layOutRow(picture, { digits, width, height }, only) {
  const gates =
    only === undefined ? d3.range(picture.nodes.length).filter((at) => picture.nodes[at].kind === "gate") : [only];
  const more = 9 * Math.min(Math.max(0, digits - 3), 8);
  /** @param {number} w */
  const laidOut = (w) => rowOf(picture, gates, w + more, height);
  const scrolls = laidOut(NARROWEST).width > 1.4 * width;
  return laidOut(
    d3.range(WIDEST, NARROWEST, -2).find((w) => laidOut(w).width <= width) ?? (scrolls ? WIDEST - 6 : NARROWEST),
  );
}

/** @param {Picture} picture @param {number[]} gates @param {number} cell A number's width. @param {number} room The height. */
function rowOf(picture, gates, cell, room) {
  const { nodes, wires, backward, by, upstream, output } = picture;
  const sourcesOf = (/** @type {number} */ gate) => entering(picture, gate).map((wire) => wires[wire].from);
  const drawn = [...new Set(gates.flatMap((gate) => [...sourcesOf(gate), gate]))];
  const below = by ? "derivative" : backward ? "grad" : undefined;
  const heading = HEADING + (drawn.some((at) => nodes[at].tokens?.[1]?.length) ? 16 : 0);
  const footing = upstream || drawn.some((at) => Math.max(...nodes[at].every) > 1) ? 26 : 6;
  const half = (room - footing) / (below ? 2 : 1) - heading;
  const rows = d3.max(drawn, (at) => (fitsAsNumbers(nodes[at]) ? gridOf(nodes[at]).rows : 1)) ?? 1;
  const h = Math.floor(clamp(half / rows, 18, 38));
  /** @param {number} at */
  function cellsOf(at) {
    const grid = gridOf(nodes[at]);
    if (fitsAsNumbers(nodes[at])) return { ...grid, w: cell, h, style: /** @type {const} */ ("grid") };
    const side = Math.min(24, Math.max(half, 120) / grid.rows, (HEAT * cell) / grid.columns);
    const [w, tall] = [grid.columns, grid.rows].map((count) => (count === 1 ? Math.max(side, 14) : side));
    return { ...grid, w, h: tall, style: /** @type {const} */ ("heat") };
  }
  const heightOf = (/** @type {number} */ at) => cellsOf(at).rows * cellsOf(at).h;
  const tallest = Math.max(GATE + 24, ...drawn.map(heightOf));
  const [y, lower] = [heading + tallest / 2, 2 * heading + 1.5 * tallest];
  /** @type {Scene} */
  const scene = {
    ...{ width: 0, height: (below ? lower : y) + tallest / 2 + footing },
    ...{ blocks: [], bodies: [], labels: [], knobs: [], routes: [], forks: [], stubs: [], places: [] },
  };
  let x = GAP;

  /** @param {number} at @param {number} [bias] A single number to stand under it. */
  function putArray(at, bias) {
    const [node, grid] = [nodes[at], cellsOf(at)];
    const [width, height, note] = [grid.columns * grid.w, grid.rows * grid.h, isArray(node) ? noteOn(node) : ""];
    const { name, width: named } = nameOf(node);
    const w = Math.max(width, named + emsOf(note) * 11 + 6, below ? named + 44 : 0);
    const tokens = tokensOf(node, grid);
    x += tokens.rows.length ? Math.max(...tokens.rows.map(emsOf)) * 12 + 8 : 0;
    const rise = tokens.columns.length ? 32 : 15;
    const [left, middle, up] = [x + (w - width) / 2, x + w / 2, (height + (bias === undefined ? 0 : h + GAP)) / 2];
    /** @type {["value" | "grad" | "derivative", number][]} */
    const sides = [["value", y]];
    if (below && node.kind !== "literal") sides.push([below, lower]);
    for (const [side, level] of sides) {
      const block = { ...grid, node: at, side, x: left, y: level - up };
      const titled = (/** @type {typeof name} */ own) =>
        side === "grad" ? { ...gradientName(own), style: "name of-gradient" } : { ...own, style: "name" };
      scene.blocks.push(block);
      scene.labels.push(...tokenLabels(tokens, block));
      const remark = side === "value" ? note : node.whole === false ? t("graph.one_share") : undefined;
      if (side !== "derivative") scene.labels.push({ ...titled(name), note: remark, x: middle, y: block.y - rise });
      if (bias === undefined) continue;
      const [title, start] = [titled(nameOf(nodes[bias]).name), Math.max(left + width - cell, middle)];
      scene.blocks.push({ ...cellsOf(bias), node: bias, side, x: start, y: level + up - h });
      const text = side === "value" ? `+ ${title.text}` : title.text;
      if (side !== "derivative")
        scene.labels.push({ ...title, text, x: start - 6, y: level + up - h / 2, style: `${title.style} before` });
    }
    const given = upstream && !by && node.name === output && t("graph.upstream_given");
    const text = given || (Math.max(...node.every) > 1 && t("graph.sampled", { count: node.every[0] * node.every[1] }));
    if (text) scene.labels.push({ x: middle, y: (below ? lower : y) + height / 2 + 14, text, style: "note" });
    for (const one of bias === undefined ? [at] : [at, bias]) scene.places[one] = { x, y, w, h: height + 2 * HEADING };
    x += w + GAP;
  }

  putArray(sourcesOf(gates[0])[0]);
  for (const at of gates) {
    const [node, [first, ...rest]] = [nodes[at], sourcesOf(at)];
    const others = rest.filter((one) => one !== first);
    // A sign stands between what it joins, and a line's text after all that it reads.
    const between = node.op || (node.window && !node.window.gives);
    if (!between) for (const one of others) putArray(one);
    const lines = wrapped((between && SIGNS[node.window?.kind ?? ""]) || signOf(node, []));
    const font = !between ? 13.5 : lines[0].length === 1 ? 21 : 15;
    const widest = Math.max(...lines.map((line) => (node.op || between ? emsOf(line) : 0.61 * line.length)));
    const w = Math.max(GATE, widest * font + 16);
    scene.bodies.push({ node: at, x, y, w, h: GATE, lines, font });
    if (node.folded !== undefined && gates.length === d3.sum(nodes, ({ kind }) => Number(kind === "gate")))
      scene.knobs.push({ node: at, x: x + w / 2, y: y + GATE / 2 + 12 });
    x += w + (between && others.length ? GAP / 2 : 0);
    const [kernel, bias] = others;
    const under =
      node.window && others.length === 2 && nodes[bias].value.length === 1 && nodes[bias].kind !== "literal";
    if (between && under && heightOf(kernel) + h + GAP <= tallest) putArray(kernel, bias);
    else if (between) for (const one of others) putArray(one);
    const [[wire], start] = [entering(picture, at), x - (between && others.length ? GAP / 2 : 0)];
    const [end, tag] = [start + ARROW, { x, y: y - 20 }];
    const head = { x: start, y: lower, angle: Math.PI };
    if (backward) scene.routes.push({ wire, back: true, d: `M${start + 9} ${lower}H${end}`, head, tag });
    scene.routes.push({ wire, back: false, d: `M${start} ${y}H${end - 9}`, head: { x: end, y, angle: 0 }, tag });
    x = end + GAP / 2;
    putArray(at);
  }
  return { ...scene, width: x };
}

/** @param {{text: string, below?: string}} name */
function gradientName({ text, below }) {
  const [before, after] = affixes() ?? [`∂${totalLetter(network.peek())}/∂`];
  return after ? { text: `${text}${below ? `_${below}` : ""}${after}` } : { text: before + text, below };
}
