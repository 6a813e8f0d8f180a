// Which gates, wires and cells are lit, for the playhead, the selection and the pointer.

import { placeKey } from "../model/address.js";
import { cellAt } from "../model/drawn-cells.js";
import { lineOf } from "../model/graph-timeline.js";
import { beat } from "../state/playback.js";
import { pointedNode } from "../state/pointing.js";
import { highlight, indicated, selection } from "../state/view.js";
import { Reading } from "./readings.js";

/** @import { Address } from "../model/types.js" */
/** @import { Block, Picture, Scene } from "./types.js" */

/** The position of the node with a name, or of the folded line that holds it; −1 if it is not drawn. @param {Picture} picture @param {string} name */
export function nodeNamed({ nodes }, name) {
  const own = nodes.findIndex((node) => node.name === name);
  return own >= 0 ? own : nodes.findIndex((node) => node.folded && node.name === lineOf(name));
}

/** @param {Picture} picture @param {Address} address */
export function nodeHolding(picture, address) {
  const own = picture.nodes.findIndex((node) => cellAt(node, address) !== undefined);
  const folded = address.layer === picture.layer && lineOf(address.name) !== address.name;
  return own < 0 && folded ? nodeNamed(picture, address.name) : own;
}

/**
 * The node that playback is at, and the wires that its pulses run along.
 * @param {Picture} picture
 * @returns {{node: number, wires: number[], back: boolean} | undefined}
 */
export function played(picture, now = beat.value) {
  const name = picture.alone && now?.phase === "loss" ? picture.output : now?.node;
  const node = name === undefined || !(picture.alone || now?.layer === picture.layer) ? -1 : nodeNamed(picture, name);
  if (!now || node < 0) return undefined;
  const leaving = now.adds || now.phase === "loss";
  // In a layer a beat covers a line, however many gates that is drawn as.
  const isPlayed = (/** @type {number} */ at) => at === node || (!picture.alone && picture.nodes[at]?.line === name);
  const wires = picture.wires.flatMap(({ from, to = -1 }, at) =>
    (leaving ? from === node : isPlayed(to)) ? [at] : [],
  );
  return { node, wires, back: now.phase !== "forward" };
}

/** A value is made from the wires that enter its gate, and a gradient from those that leave it. @param {Picture} picture */
export function litWires(picture) {
  const [now, address] = [played(picture), selection.value];
  if (now) return now;
  const along = new Set(highlight.value.map((one) => nodeHolding(picture, one)));
  const node = address ? nodeHolding(picture, address) : -1;
  const back = !!address?.grad || along.size > 1;
  const wires = picture.wires.flatMap(({ from, to = -2 }, at) =>
    (along.size > 1 ? along.has(from) && along.has(to) : node === (back ? from : to)) ? [at] : [],
  );
  return { node, wires, back };
}

/** @param {Picture} picture */
export function pointedAt(picture) {
  const pointed = pointedNode.value;
  return pointed?.layer === picture.layer ? nodeNamed(picture, pointed.name) : -1;
}

/**
 * The cells to draw a ring around. A value comes from the entries before it, and a gradient from those after it.
 * @param {Picture} picture
 * @param {Scene} scene
 */
export function ringed(picture, scene) {
  const chosen = selection.value;
  const lit = [...highlight.value, ...(indicated.value ? [indicated.value] : [])];
  const related = chosen && picture.of && placeKey(chosen) === placeKey(picture.of);
  /** @type {{block: Block, cell: number, style: string}[]} */
  const rings = [];
  for (const block of chosen || lit.length || picture.by ? scene.blocks : []) {
    if (block.echo) continue;
    const reading = new Reading(picture, block);
    /** @param {(number | undefined)[]} cells @param {string} style */
    const ring = (cells, style) =>
      rings.push(...cells.flatMap((cell) => (cell === undefined ? [] : { block, cell, style })));
    const { before = [], after = [] } = reading.node;
    if (related && block.side === (chosen.grad ? "grad" : "value") && block.style !== "bare") {
      ring(chosen.grad ? after : before, "comes");
      ring(chosen.grad ? before : after, "goes");
    }
    if (picture.by && block.side === "derivative") ring([cellAt(reading.node, picture.by)], "selected");
    ring(
      lit.map((address) => reading.find(address)),
      "lit",
    );
    if (chosen) ring([reading.find(chosen)], "selected");
  }
  return rings;
}
