// Which line of a layer is drawn, where all of them would be too much to read.

import { effect } from "@preact/signals";
import { chosenLine } from "../state/graph.js";
import { beat } from "../state/playback.js";
import { regarded } from "../state/view.js";
import { nodeHolding } from "./attention.js";

/** @import { Camera } from "./camera.js" */
/** @import { Picture } from "./types.js" */

/** The gate of a layer that makes attention's weights; −1 if there is none. @param {Picture} picture */
export const weightsIn = ({ nodes }) =>
  nodes.findIndex(
    ({ op, tokens }) => op === "softmax" && tokens?.length === 2 && tokens.every((words) => words.length),
  );

/** The gates that can be drawn alone. @param {Picture} picture */
export const linesIn = ({ nodes, wires }) =>
  nodes.flatMap(({ kind, named, window }, at) =>
    kind === "gate" && (named || window) && wires.some(({ to }) => to === at) ? [at] : [],
  );

/** The chosen one, or else the one that the layer is about. @param {Picture} picture */
export function lineShown(picture) {
  const chosen = linesIn(picture).find((at) => picture.nodes[at].name === chosenLine.value);
  const weights = weightsIn(picture);
  return chosen ?? (weights >= 0 ? weights : picture.nodes.findIndex(({ window }) => window));
}

/** Turns to the line that playback is at, and to one that has a newly selected number. @param {Camera} camera */
export function followLines(camera) {
  /** @type {unknown} */
  let reached;
  return effect(() => {
    const [picture, now, address] = [camera.picture.value, beat.value, regarded.value];
    const wanted = now?.node && now.layer === picture?.layer ? now : address;
    if (!picture || wanted === reached || camera.focus.value < 0) return;
    reached = wanted;
    const [{ nodes, wires }, lines, shown] = [picture, linesIn(picture), camera.focus.peek()];
    const held = address ? nodeHolding(picture, address) : -1;
    const node = wanted === now ? nodes.findIndex(({ name }) => name === now?.node) : held;
    const users = wires.filter(({ from }) => from === node).map(({ to }) => to);
    if (wanted !== now && users.includes(shown)) return;
    const next = [...(now?.adds ? [] : [node]), ...users].find((at) => lines.includes(at ?? -1));
    if (next !== undefined && next !== shown) chosenLine.value = nodes[next].name;
  });
}
