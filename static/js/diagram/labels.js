// Paints the parts of a scene that hold no number: outlines, headings and symbols.

import * as d3 from "d3";
import { affixes } from "../model/symbols.js";
import { say } from "../state/words.js";

/** @import { Selection } from "d3" */
/** @import { Label, Shape } from "./scene.js" */

/** @param {Selection<SVGGElement, unknown, null, undefined>} layer @param {Shape[]} shapes */
export function paintShapes(layer, shapes) {
  layer
    .selectAll("path")
    .data(shapes)
    .join("path")
    .attr("class", ({ style }) => `shape ${style}`)
    .attr("d", ({ d }) => d)
    .attr("opacity", ({ opacity = 1 }) => (opacity < 1 ? opacity : null));
}

const SCRIPT = 0.68;
/** How far a superscript and a subscript stand from the baseline, in ems. */
const SHIFT = { "^": -0.4, _: 0.26 };

/** About how wide some of a symbol is, in ems. @param {string} text */
const emsOf = (text) =>
  d3.sum(text, (one) =>
    /[[\],′ ifl]/.test(one)
      ? 0.29
      : /[()t]/.test(one)
        ? 0.38
        : /[WM…⹿-￿]/.test(one)
          ? 1
          : /[A-Z]/.test(one)
            ? 0.72
            : 0.52,
  );

/** A symbol's runs as tspans. A subscript after a superscript steps back to stand under it. @param {string[]} symbol */
function runsOf(symbol) {
  let [baseline, overhang] = [0, 0];
  return symbol.map((run, at) => {
    const script = run[0] === "^" || run[0] === "_" ? run[0] : undefined;
    const text = script || run[0] === "=" ? run.slice(1) : run;
    const level = script ? SHIFT[script] : 0;
    const dy = (level - baseline) / (script ? SCRIPT : 1);
    baseline = level;
    const back = script === "_" && symbol[at - 1][0] === "^" ? emsOf(symbol[at - 1].slice(1)) : 0;
    const dx = overhang - back;
    overhang = Math.max(0, back - emsOf(text)) * SCRIPT;
    return { text, dy, dx, size: script ? SCRIPT : 1, upright: run[0] === "=" || /^[\d′[(∗]/.test(text) };
  });
}

/** About how wide a symbol comes out. @param {string[]} symbol */
export const widthOf = (symbol, font = 17) =>
  font * d3.sum(runsOf([...symbol, "="]), ({ text, dx, size }) => (emsOf(text) + dx) * size);

/** A matrix's name, for when its entries show their gradients. It grows to the left, by one letter. @param {Label} label @returns {Label} */
export const asGradient = (label) => ({
  ...label,
  x: label.x - 4,
  style: `${label.style} of-grad`,
  symbol: [`=${affixes()?.[0] || "∂"}`, ...(label.symbol ?? [])],
});

/** @param {Selection<SVGGElement, unknown, null, undefined>} layer @param {Label[]} labels */
export function paintLabels(layer, labels) {
  layer
    .selectAll("text")
    .data(labels)
    .join("text")
    .attr("class", ({ style, matrices }) => (matrices ? `${style} matrix` : style))
    .attr("data-matrix", ({ matrices }) => (matrices ? `${matrices.layer}:${matrices.names}` : null))
    .attr("x", ({ x }) => x)
    .attr("y", ({ y }) => y + 4.5)
    .attr("opacity", ({ opacity = 1 }) => (opacity < 1 ? opacity : null))
    .each(function ({ words, text = words && say(words), symbol = [] }) {
      d3.select(this)
        .selectAll("tspan")
        .data(text ? [{ text, dx: 0, dy: 0, size: 1, upright: false }] : runsOf(symbol))
        .join("tspan")
        .attr("class", ({ upright }) => (upright ? "upright" : null))
        .attr("dx", ({ dx }) => `${dx}em`)
        .attr("dy", ({ dy }) => `${dy}em`)
        .attr("font-size", ({ size }) => `${size}em`)
        .text(({ text }) => text);
    });
}
