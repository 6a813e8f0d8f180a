// The margins of an unrolled network: symbols and parameters at the left, and time along the bottom.

import * as d3 from "d3";
import { cellOf, stepsOf } from "../model/network.js";
import { bandsOf, LINE, NAME_WIDTH, PARAMETER_WIDTH } from "./rows.js";
import { rounded } from "./scene.js";

/** @import { Places, Row } from "./rows.js" */
/** @import { Viewport } from "./scene.js" */
/** @import { Unrolling } from "./steps.js" */

/** The symbols, controls and parameters at the left. @param {Unrolling} drawing @param {Row} row @param {Places} places */
export function drawGutter(drawing, row, { controls, gutter }) {
  const { scene, network, followed } = drawing;
  const { layer, units } = row;
  const declared = network.layers[layer];
  const x = (controls + gutter) / 2;
  /** @param {number} y @param {string[]} symbol */
  const write = (y, symbol, style = "symbol") => scene.labels.push({ x, y, style, symbol });
  const buttonY = row.parameters
    ? row.y - (units * LINE) / 2
    : layer === network.layers.length
      ? row.y - row.h / 2 + 13
      : row.y;
  if (controls) scene.controls.push({ kind: "row", x: 12, y: buttonY, layer });
  // The layer's name lies under its button, for the pictures that have no buttons.
  const activation = declared?.activation ? { key: `function.${declared.activation}` } : "";
  const words = declared
    ? {
        key: activation ? "diagram.kind" : `type.${declared.type}`,
        args: { type: { key: `type.${declared.type}` }, activation },
      }
    : { key: `loss.${network.loss}` };
  if (controls && layer >= 0) scene.labels.push({ x: 20, y: buttonY, style: "hint from-left", words });
  if (layer < 0) return write(row.y, ["x", "_t"]);
  if (!declared) {
    write(row.y - row.h / 2 + 13, ["C", "_t"]);
    return scene.labels.push({ x, y: row.y + 15, style: "hint", words: { key: "diagram.target" } });
  }
  const cell = cellOf(declared);
  const isOutput = layer === network.layers.length - 1 && !cell.states.length;
  const loss = followed === undefined ? ["L"] : ["C", `_${followed + 1}`];
  const [above, below] = !network.targets ? [0] : row.level === "single" ? [0, 29] : [-11, 11];
  const lines = [above, below].flatMap((offset, grad) =>
    offset === undefined ? [] : { name: cell.output, grad: !!grad, y: row.y + offset },
  );
  for (const { name, grad, y } of row.level === "bands" ? bandsOf(network, row) : lines) {
    const symbol = [isOutput ? "y" : name, ...(network.layers.length > 1 && !isOutput ? [`^${layer + 1}`] : []), "_t"];
    if (grad) write(y, ["=∂", ...loss, "=/∂", ...symbol], "symbol of-grad");
    else write(y, symbol);
  }

  let left = 12;
  const top = row.y - (units * LINE) / 2 + 16;
  for (const name of row.parameters ? Object.keys(cell.parameters) : []) {
    const columns = declared[name][0].length;
    scene.labels.push({
      x: left + NAME_WIDTH / 2,
      y: top + (units * LINE) / 2,
      style: "symbol",
      symbol: network.layers.length > 1 ? [name, `^${layer + 1}`] : [name],
    });
    for (const [i, j] of d3.cross(d3.range(units), d3.range(columns ?? 1))) {
      const box = {
        x: left + NAME_WIDTH + (j + 0.5) * PARAMETER_WIDTH,
        y: top + (i + 0.5) * LINE,
        w: PARAMETER_WIDTH - 2,
        h: LINE - 2,
      };
      const style = declared.frozen?.includes(name) ? "parameter frozen" : "parameter";
      scene.marks.push({ ...box, address: { layer, name, index: columns ? [i, j] : [i] }, style, font: 12 });
    }
    left += NAME_WIDTH + (columns ?? 1) * PARAMETER_WIDTH + 4;
  }
}

/** The chunks or the window of a truncation, and the steps' numbers. @param {Unrolling} drawing @param {Places} places @param {number} at @param {Viewport} view */
export function drawTime({ scene, network, first, end, xOf, opacityOf }, { pitch, top, foot, rows }, at, view) {
  const { truncation } = network;
  const steps = stepsOf(network);
  const right = view.width - 26;
  /** @param {number} from @param {number} to */
  function shade(from, to) {
    const [x0, x1] = [xOf(Math.max(from, first)) - pitch / 2, xOf(Math.min(to, end - 1)) + pitch / 2];
    const inset = Math.min(7, (x1 - x0) * 0.08);
    if (x1 > x0)
      scene.backdrop.push({
        d: rounded(
          { x: (x0 + x1) / 2, y: (top + foot - 9) / 2, w: x1 - x0 - 2 * inset, h: foot - 9 - top },
          Math.min(12, pitch),
        ),
        style: "chunk",
      });
  }
  /** @param {number} t */
  function cutBefore(t) {
    if (t <= first || t >= end) return;
    for (const row of rows.filter(
      ({ layer }) => network.layers[layer] && cellOf(network.layers[layer]).states.length,
    )) {
      const x = xOf(t) - pitch / 2;
      scene.outlines.push({
        d: `M${x},${row.y - row.h / 2 - 3}v${row.h + 6}`,
        style: pitch * (truncation?.steps ?? 1) < 20 ? "cut thin" : "cut",
      });
      if (pitch - row.w >= 30)
        scene.labels.push({
          x,
          y: row.y - row.h / 2 - 14,
          style: "hint",
          words:
            truncation?.mode === "window" && pitch >= 84
              ? { key: "diagram.cut_for", args: { number: at + 1 } }
              : { key: "diagram.cut" },
        });
    }
  }
  if (truncation && truncation.steps < steps && !view.morph) {
    const k = truncation.steps;
    const starts =
      truncation.mode === "window" ? [at - k + 1] : pitch * k < 4 ? [] : d3.range(first - (first % k), end, k);
    for (const from of starts) {
      shade(from, from + k - 1);
      cutBefore(from);
    }
  }
  const every = pitch >= 30 ? 1 : d3.tickStep(0, 70 / pitch, 1);
  for (let t = first; t < end; t++) {
    const words = { key: pitch * every >= 52 ? "diagram.step" : "diagram.number", args: { number: t + 1 } };
    if ((t + 1) % every === 0 && xOf(t) < right)
      scene.labels.push({ x: xOf(t), y: foot + 3, style: "hint", words, opacity: opacityOf(t) });
  }
}
