// Paints the numbers of a scene.

import * as d3 from "d3";
import { addressKey, placeKey } from "../model/address.js";
import { givenAt, isGiven } from "../model/addressed.js";
import { samplesOf } from "../model/network.js";
import { notationName } from "../model/notation.js";
import { clamp, formatWithin } from "../model/numbers.js";
import { affixes } from "../model/symbols.js";
import { network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { isHidden, resting, revealedUpTo, timeline } from "../state/playback.js";
import { digits } from "../state/preferences.js";
import { numberAt } from "../state/trace.js";
import { afterUpdate } from "../state/update.js";
import { concealed, highlight, indicated, selection } from "../state/view.js";
import { t } from "../state/words.js";
import { isAmong, labelsAsked, labelsAtRest, pointedAt } from "./attention.js";
import { rounded } from "./scene.js";

/** @import { Selection } from "d3" */
/** @import { Address } from "../model/types.js" */
/** @import { Mark } from "./scene.js" */

/** The average width of a character of a number, in ems. */
const CHARACTER = 0.6;
const SMALLEST_FONT = 9.5;

/** The radii at the left and the right of each style's box. @type {Record<string, number[]>} */
const CORNERS = {
  sum: [99, 0],
  output: [0, 99],
  "dot-value": [99, 0],
  "dot-grad": [0, 99],
  node: [99],
  entry: [5],
  grad: [99],
  given: [6],
  loss: [10],
};

/**
 * What a mark shows now. A parameter's label turns into its gradient, and then its new value, as playback gets there.
 * @param {Mark} mark
 * @returns {{address: Address, value: number | undefined, prefix: string, hidden: boolean, part?: string}}
 */
export function shownBy(mark) {
  const { address, prefix = "" } = mark;
  if (mark.style.startsWith("parameter") && network.value.targets) {
    const grad = { ...address, grad: true };
    const updated = { ...address, updated: true };
    const reached = (/** @type {Address} */ what) =>
      !resting.value && revealedUpTo.value >= timeline.value.appearsAt(what);
    const asked = resting.value ? labelsAtRest.value : labelsAsked.value;
    if (!asked && reached(updated))
      return { address: updated, value: afterUpdate(address), prefix, hidden: !!concealed.value?.(updated) };
    if (asked === "shares" && mark.share)
      return {
        address: grad,
        value: mark.share(),
        prefix: prefix && `${affixes()?.join(address.name) ?? `∂${address.name}`} `,
        hidden: isHidden(grad),
        part: "share",
      };
    if (asked ? asked !== "weights" : reached(grad)) {
      return {
        address: grad,
        value: numberAt(grad),
        prefix: prefix && `${affixes()?.join(address.name) ?? `∂${address.name}`} `,
        hidden: isHidden(grad),
      };
    }
  }
  return {
    address,
    value: mark.read ? mark.read() : numberAt(address),
    prefix,
    hidden: isHidden(mark.knownWith ?? address),
    part: mark.part ?? (mark.knownWith && "slope"),
  };
}

/** A small update changes only the later digits, so show two of those. @param {number} value @param {number} old */
const digitsToTell = (value, old = 0) =>
  value === old
    ? digits.value
    : clamp(Math.ceil(Math.log10(Math.abs(value / (value - old)))) + 2 || 0, digits.value + 1, 15);

/** @param {Mark} mark @param {ReturnType<typeof shownBy>} shown */
function written(mark, { address, value, prefix, hidden }) {
  if (hidden) return "?";
  if (value === undefined) return isGiven(network.value, address) ? "–" : "";
  const room = Math.floor((mark.w - 5) / (SMALLEST_FONT * CHARACTER)) - prefix.length;
  return formatWithin(
    value,
    address.updated ? digitsToTell(value, givenAt(network.value, address)) : digits.value,
    room,
  );
}

/** The places of the numbers of each list that fits on one line, with commas between. @param {Mark[]} marks @param {string[]} numbers */
function closedUp(marks, numbers) {
  /** @type {Map<Mark, {x: number, y: number, w: number, comma: string}>} */
  const places = new Map();
  for (const [list, members] of d3.group(d3.range(marks.length), (at) => marks[at].list)) {
    if (!list) continue;
    const commas = members.map((_, at) => (at < members.length - 1 ? "," : ""));
    const widths = members.map(
      (member, at) => (numbers[member] + commas[at]).length * (marks[member].font ?? 0) * CHARACTER + 5,
    );
    const spare = list.w - d3.sum(widths);
    let x = list.x + (list.centred ? spare / 2 : 0);
    for (const [at, w] of widths.entries()) {
      const mark = marks[members[at]];
      // Without a comma, a negative number beside another would read as a subtraction.
      if (spare < 0) places.set(mark, { ...mark, comma: marks[members[at + 1]]?.y === mark.y ? "," : "" });
      else places.set(mark, { x: x + w / 2, y: list.y, w, comma: commas[at] });
      x += w;
    }
  }
  return places;
}

/** @typedef {SVGGElement & {painted?: string}} MarkElement */

/** @param {Mark} mark */
const keyOf = ({ address, style, part, knownWith }) => [addressKey(address), style, part, knownWith?.index].join();

/** Makes an element for each mark. @param {Selection<SVGGElement, unknown, null, undefined>} layer @param {Mark[]} marks */
export function placeMarks(layer, marks) {
  layer
    .selectAll("g")
    .data(marks, (mark) => keyOf(/** @type {Mark} */ (mark)))
    .join((enter) => {
      const group = enter.append("g").attr("role", "button").attr("tabindex", -1);
      group.append("path");
      return group;
    })
    .attr("opacity", ({ opacity = 1 }) => (opacity < 1 ? opacity : null));
}

/** Writes the current numbers into the marks, touching only the elements that change. @param {Selection<SVGGElement, unknown, null, undefined>} layer */
export function paintMarks(layer) {
  const groups = /** @type {Selection<MarkElement, Mark, SVGGElement, unknown>} */ (layer.selectAll("g"));
  const marks = groups.data();
  const shown = marks.map(shownBy);
  const most = { value: 1, grad: 0 };
  for (const [at, { value = 0, address, hidden }] of shown.entries()) {
    const tone = address.grad ? "grad" : "value";
    const counts =
      !hidden &&
      Number.isFinite(value) &&
      address.layer !== undefined &&
      !marks[at].prefix &&
      !marks[at].style.startsWith("parameter");
    if (counts) most[tone] = Math.max(most[tone], Math.abs(value));
  }
  const selected = selection.value && (selection.value.term ? placeKey(selection.value) : addressKey(selection.value));
  const selectedPlace = selection.value && placeKey(selection.value);
  const lit = new Set([...highlight.value, indicated.value ?? []].flat().map(addressKey));
  const document = network.value;
  const words = [t("name.comma"), notationName.value, samplesOf(document) > 1];

  const numbers = marks.map((mark, at) => written(mark, shown[at]));
  const listed = closedUp(marks, numbers);

  groups.each(function (mark, at) {
    const { address, value, prefix, hidden, part } = shown[at];
    const key = addressKey(address);
    const given = isGiven(document, address);
    const parameter = mark.style.startsWith("parameter");
    const number = numbers[at];
    const { x, y, w: room, comma } = listed.get(mark) ?? { ...mark, comma: "" };
    const text = mark.font ? prefix + number + comma : "";
    const level =
      hidden || !value ? 0 : Math.min(1, Math.sqrt(Math.abs(value) / most[address.grad ? "grad" : "value"])) || 0;
    const classes = [
      "mark",
      mark.style,
      given ? "editable" : "computed",
      !mark.font && "shade",
      hidden && "hidden",
      value === 0 && "zero",
      isAmong(pointedAt.value, address) && "lit",
      given && value === undefined && "absent",
      parameter && address.grad && "as-grad",
      address.updated && "as-updated",
      !mark.knownWith &&
        !mark.choose &&
        (parameter ? placeKey(address) === selectedPlace : key === selected) &&
        "selected",
      (lit.has(key) || (parameter && (lit.has(placeKey(address)) || lit.has(`${placeKey(address)}:grad`)))) && "lit",
    ].filter(Boolean);
    const painted = [key, part, text, number, level.toFixed(2), classes, x, y, room, mark.h, mark.font, words].join();
    if (painted === this.painted) return;
    this.painted = painted;

    const [path, old] = this.children;
    const font = Math.min(mark.font ?? 0, (room - (mark.style.startsWith("sum") ? 9 : 5)) / (text.length * CHARACTER));
    const w = mark.snug ? Math.min(mark.w, Math.max(24, text.length * font * CHARACTER + 10)) : room;
    const [left = 6, right = left] = CORNERS[mark.style.split(" ")[0]] ?? [];
    path.setAttribute("d", rounded({ x: 0, y: 0, w, h: mark.h }, left, right));
    // A deep network has a thousand marks that are only a shade, and even an empty text is slow to style.
    if (mark.font) {
      const label = old ?? this.appendChild(this.ownerDocument.createElementNS(this.namespaceURI, "text"));
      label.textContent = text;
      label.setAttribute("font-size", font.toFixed(1));
      label.setAttribute("x", mark.style === "sum" ? "2" : mark.style === "output" ? "-1" : "0");
      label.setAttribute("y", mark.style === "loss" ? String(mark.h * 0.18) : "0");
    } else old?.remove();
    this.setAttribute("transform", `translate(${x},${y})`);
    this.setAttribute("class", classes.join(" "));
    this.setAttribute(mark.part ? `data-${mark.part}` : "data-address", key);
    const of = mark.knownWith ?? address;
    this.setAttribute(
      "aria-label",
      `${part ? t(`diagram.${part}_of`, { of: nameOf(of) }) : nameOf(of)}: ${prefix}${number}`,
    );
    this.style.setProperty("--level", level.toFixed(2));
  });
}
