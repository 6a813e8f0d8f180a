// Which line of a layer is drawn, where all of them would be too much to read.

import { effect } from "@preact/signals";
import { chosenLine } from "../state/graph.js";
import { beat } from "../state/playback.js";
import { pointedNode } from "../state/pointing.js";
import { regarded } from "../state/view.js";
import { nodeHolding, pointedAt } from "./attention.js";

/** @import { Handling } from "./handling.js" */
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

/** Turns to the line that playback is at, or else to one that has the selected number, or the one that is being typed. @param {Handling} handling */
export function followLines({ camera, scroller }) {
  /** @type {unknown} */
  let reached;
  /** That of the document before anything was typed. @type {string | undefined} */
  let shape;
  return effect(() => {
    const [picture, now, address] = [camera.picture.value, beat.value, regarded.value];
    shape ??= picture?.shape;
    const pointed = picture && picture.shape !== shape && pointedAt(picture) >= 0 ? pointedNode.value : null;
    const wanted = now?.node && now.layer === picture?.layer ? now : (address ?? pointed);
    if (!picture || wanted === reached || camera.focus.value < 0) return;
    reached = wanted;
    // A pointer on the picture is on something that shows already.
    if (wanted === pointed && scroller.current?.matches(":hover")) return;
    const [{ nodes, wires }, lines, shown] = [picture, linesIn(picture), camera.focus.peek()];
    const held = address ? nodeHolding(picture, address) : pointed ? pointedAt(picture) : -1;
    const node = wanted === now ? nodes.findIndex(({ name }) => name === now?.node) : held;
    const users = wires.filter(({ from }) => from === node).map(({ to }) => to);
    if (wanted === address && users.includes(shown)) return;
    const next = [...(now?.adds ? [] : [node]), ...users].find((at) => lines.includes(at ?? -1));
    if (next !== undefined && next !== shown) chosenLine.value = nodes[next].name;
  });
}
