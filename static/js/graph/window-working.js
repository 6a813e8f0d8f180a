// The arithmetic of a sliding window: one output from its pixels, or one gradient as the sum over its places.

import * as d3 from "d3";
import { html } from "../controls/html.js";
import { gridOf } from "../model/drawn-cells.js";
import { format } from "../model/numbers.js";
import { gradientText } from "../model/symbols.js";
import { network } from "../state/document.js";
import { digits } from "../state/preferences.js";
import { concealed } from "../state/view.js";
import { t } from "../state/words.js";
import { part, printed, summed } from "./arithmetic.js";
import { windowShown } from "./sliding.js";

/** @import { Slid } from "./sliding.js" */
/** @import { FlowNode, Picture } from "./types.js" */
/** @typedef {{heading: string, factors: number[], tones: string[]}} Term */

/** About how many digits fit in the strip. */
const ROOM = 64;
const NOISE = 1e-12;

/** "Y[1, 2]" counted from 1, or the name alone for a cell that is not drawn. @param {FlowNode} node @param {number} cell */
function cellName(node, cell) {
  const { columns } = gridOf(node);
  const index = [...(node.sheet ?? []), Math.floor(cell / columns), cell % columns].slice(0, node.shape.length);
  return cell < 0 || !index.length ? node.name : `${node.name}[${index.map((at) => at + 1).join(",")}]`;
}

/** @param {Term[]} terms */
const totalOf = (terms) => d3.sum(terms, ({ factors: [one, other = 1] }) => one * other);

/** Past the first few, terms are given as their sum. @param {Term[]} all @param {string} tone @param {string} heading @param {number} result */
function sumOf(all, tone, heading, result) {
  const widthOf = (/** @type {Term} */ { factors }) =>
    Math.max(6, factors.map((one) => format(one, digits.value)).join(" ").length);
  const ends = d3.cumsum(all, widthOf);
  const rest = d3.sum(all, widthOf) > ROOM ? all.filter((_, at) => ends[at] > ROOM - 12) : [];
  const more = { heading: t("graph.window.more", { count: rest.length }), factors: [totalOf(rest)], tones: [tone] };
  const terms = rest.length ? [...all.slice(0, -rest.length), more] : all;
  const numbers = printed(
    terms.map(({ factors }) => factors),
    result,
  );
  const parts = terms.map(
    ({ heading, tones }, at) =>
      html`<span class="part term"><small>${heading}</small><span>${numbers[at].map(
        (number, factor) => html`${factor > 0 && html`<i>×</i>`}<b class=${tones[factor]}>${number}</b>`,
      )}</span></span>`,
  );
  return html`${summed(parts)}${parts.length > 0 && html`<i>=</i>`}${part(tone, heading, format(result, digits.value))}`;
}

/** @param {Picture} picture @param {Slid} slid */
function forward({ nodes }, { node, window, place }) {
  const [gate, image, cells] = [nodes[node], nodes[window.image], window.reads[place]];
  const [name, result] = [
    window.gives ? t("graph.window.gives") : cellName(gate, place),
    (window.gives ?? gate.value)[place],
  ];
  if (window.kind === "first_max") {
    const numbers = cells.map((cell) => format(image.value[cell], digits.value)).join(", ");
    return html`${part("of-value", image.name, `max(${numbers})`)}<i>=</i>${part("of-value", name, format(result, digits.value))}`;
  }
  const terms = cells.map((cell, at) => ({
    heading: cellName(image, cell),
    factors: [image.value[cell], window.slopes?.[place][at] ?? 0],
    tones: ["of-value", ""],
  }));
  const rest = result - totalOf(terms);
  if (Math.abs(rest) > NOISE * d3.sum(terms, (term) => Math.abs(totalOf([term]))))
    terms.push({ heading: t("graph.window.rest"), factors: [rest], tones: ["of-value"] });
  return sumOf(terms, "of-value", name, result);
}

/** @param {Picture} picture @param {Slid} slid */
function backward({ nodes, wires }, { node, window, place }) {
  const { of, uses = [] } = window;
  if (!of || of.cell < 0) return undefined;
  const [source, tones] = [nodes[of.node], ["of-grad", "of-value"]];
  const name = gradientText(network.value, cellName(source, of.cell));
  const whole = source.whole && wires.filter(({ from }) => from === of.node).length === 1;
  const heading = whole ? name : t("graph.window.share", { of: name });
  const termOf = (/** @type {(typeof uses)[number]} */ use) => ({
    heading: cellName(nodes[node], use.place),
    factors: [use.upstream, use.slope],
    tones,
  });
  const added = (/** @type {typeof uses} */ some) => d3.sum(some, ({ share }) => share);
  if (place < 0) {
    const live = uses.filter(({ upstream }) => upstream !== 0);
    const idle = uses.length - live.length;
    return html`${sumOf(live.map(termOf), "of-grad", heading, added(uses))}${idle > 0 && html`<small class="idle">${t("graph.window.idle", { count: idle })}</small>`}`;
  }
  const [before, here] = [uses.filter((use) => use.place < place), uses.filter((use) => use.place === place)];
  const start = { heading: t("graph.window.so_far"), factors: [added(before)], tones };
  const done = before.length + here.length === uses.length;
  return sumOf(
    [start, ...here.map(termOf)],
    "of-grad",
    done ? heading : t("graph.window.share", { of: name }),
    added(before) + added(here),
  );
}

/** @param {Picture} picture */
export function windowLines(picture) {
  const slid = concealed.value ? undefined : windowShown(picture);
  const line = slid?.window.slopes && (slid.back ? backward : forward)(picture, slid);
  return line && [line];
}
