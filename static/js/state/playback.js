// The playhead. Everything that moves is drawn from it and the trace alone.

import { batch, computed, effect, signal } from "@preact/signals";
import { firstAt, hasAddress, isGiven } from "../model/addressed.js";
import { cellOfPlace, entryOf } from "../model/drawn-cells.js";
import { GraphTimeline } from "../model/graph-timeline.js";
import { cellOf } from "../model/layer.js";
import { isRecurrent, stepsOf } from "../model/network.js";
import { OpenedTimeline } from "../model/opened-timeline.js";
import { hasBlocks, isGraph, isTyped, layersOf } from "../model/structure.js";
import { ARRIVED, SETTLED, Timeline } from "../model/timeline.js";
import { network } from "./document.js";
import { ownPicture, shownPicture } from "./graph.js";
import { preference, reducedMotion } from "./preferences.js";
import { structured } from "./structure.js";
import { shape } from "./trace.js";
import { chosenLoss, concealed, followedLoss, onOpening, openCell, sample, selection } from "./view.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Beat } from "../model/timeline.js" */
/** @import { Address } from "../model/types.js" */

export const SPEEDS = [0.25, 0.5, 1, 2, 4];
export const speed = preference("speed", 1, (value) => SPEEDS.includes(value));
/** @type {Signal<"layer" | "unit">} */
export const grain = signal("layer");

/** The opened layer, if it is played line by line. */
const opened = computed(() => {
  const [document, layer = -1] = [network.value, openCell.value?.layer];
  const own = document.layers?.[layer];
  return own && structured.value && hasBlocks(document) && isTyped(own) && !isRecurrent(document) ? layer : undefined;
});

const plan = computed(() => {
  const { layers = [], truncation } = network.value;
  const { gates, backward, places } = ownPicture.picture.value ?? {};
  if (isGraph(network.value)) return JSON.stringify([gates, backward, places]);
  return JSON.stringify([
    structured.value,
    shape.value,
    layers.map((layer) => layer.activation),
    truncation,
    followedLoss.value?.t,
  ]);
});

export const timeline = computed(() => {
  plan.value;
  const { gates = [], backward = false, places } = ownPicture.picture.peek() ?? {};
  if (isGraph(network.peek())) return new GraphTimeline(gates, backward, places);
  const whole = new Timeline(network.peek(), grain.value, followedLoss.peek()?.t);
  return opened.value === undefined ? whole : new OpenedTimeline(whole, opened.value);
});

/** Where the reader put the playhead; null at rest, when everything shows. @type {Signal<number | null>} */
export const position = signal(null);

/** Beat k runs from k to k + 1. This changes every frame during playback: read `beat` where that will do. */
export const playhead = computed(() => Math.min(position.value ?? timeline.value.complete, timeline.value.length));

export const resting = computed(() => position.value === null);

/** The position of the beat under way or just finished; −1 before the first, and at rest. */
export const beatIndex = computed(() => (resting.value ? -1 : Math.ceil(playhead.value) - 1));

export const beat = computed(() => /** @type {Beat | undefined} */ (timeline.value.beats[beatIndex.value]));

/** How far the current beat has got, from 0 to 1. */
export const progress = computed(() => (beat.value ? playhead.value - beatIndex.value : 0));

/** The playhead, rounded down to the last moment at which a number appeared. */
export const revealedUpTo = computed(() => {
  const whole = Math.floor(playhead.value);
  return whole + ([SETTLED, ARRIVED].find((moment) => playhead.value >= whole + moment) ?? 0);
});

/** Whether a number is to show as "?": playback has not reached it, or it is an exercise's answer. @param {Address} address */
export function isHidden(address) {
  if (isGiven(network.value, address)) return false;
  if (concealed.value?.(address)) return true;
  // A weight's new value would give its gradient away.
  const told = address.updated ? { ...address, updated: false, grad: true } : address;
  return !resting.value && revealedUpTo.value < timeline.value.appearsAt(told);
}

/** Where the playhead is heading; null when it stands still. @type {Signal<number | null>} */
export const goal = signal(null);
export const playing = computed(() => goal.value !== null);

const BEAT_SECONDS = 1.7;
const LONGEST_SECONDS = 45;
const READING_SECONDS = 0.5;

const beatsPerSecond = computed(() => speed.value / Math.min(BEAT_SECONDS, LONGEST_SECONDS / timeline.value.length));

/** The beat for words to describe. When beats pass faster than anyone reads, it is only every so many of them. */
export const spokenBeat = computed(() => {
  const stride = playing.value ? Math.ceil(beatsPerSecond.value * READING_SECONDS) : 1;
  const sampled = timeline.value.beats[beatIndex.value - (beatIndex.value % stride)];
  return sampled?.phase === beat.value?.phase ? sampled : beat.value;
});

effect(() => {
  const end = goal.value;
  if (end === null) return undefined;
  let before = performance.now();
  let exact = playhead.peek();
  let frame = requestAnimationFrame(function advance(now) {
    const { length } = timeline.peek();

    const stop = Math.min(end, length);
    exact = Math.min(stop, exact + (Math.max(0, Math.min(now - before, 100)) / 1000) * beatsPerSecond.peek());
    before = now;
    position.value = reducedMotion.peek() ? Math.ceil(exact) : exact;
    if (exact < stop) frame = requestAnimationFrame(advance);
    else goal.value = null;
  });
  return () => cancelAnimationFrame(frame);
});

/** Stops, with the playhead at a position, or at rest for null. A link may do so before the beats are known. @param {number | null} to */
export function seek(to) {
  batch(() => {
    goal.value = null;
    position.value =
      to === null ? null : Math.max(0, Math.min(to, (structured.peek() && timeline.peek().length) || to));
  });
}

/** @param {number} from @param {number} to */
export function playBetween(from, to) {
  seek(from);
  goal.value = to;
}

export function pause() {
  goal.value = null;
}

export function togglePlay() {
  const { length } = timeline.peek();
  if (playing.peek()) pause();
  else playBetween(resting.peek() || playhead.peek() >= length ? 0 : playhead.peek(), length);
}

/** Plays the next beat. If one is playing already, it is finished at once. */
export function stepForward() {
  const at = playhead.peek();
  const from = resting.peek() ? 0 : playing.peek() ? Math.max(Math.floor(at) + 1, Math.ceil(at)) : at;
  const to = Math.floor(from) + 1;
  if (reducedMotion.peek() || to > timeline.peek().length) seek(to);
  else playBetween(from, to);
}

export const stepBack = () => seek(Math.ceil(playhead.peek()) - 1);

/** Plays the gradient of the loss at step t back through time. @param {number} t */
export function playLoss(t) {
  chosenLoss.value = { t };
  const { beats } = timeline.peek();
  const backward = (/** @type {{phase: string}} */ { phase }) => phase === "backward";
  playBetween(beats.findIndex(backward), beats.findLastIndex(backward) + 1);
}

/** A gradient that a gate completes, or else the one that it passes on. @param {Beat} beat @returns {Address} */
function aboutGate({ phase, node, adds, place }) {
  const [{ gates = [], output = "" } = {}, plan] = [ownPicture.picture.value ?? undefined, timeline.value];
  const at = (/** @type {string} */ name) => firstAt(network.peek(), { layer: 0, name });
  const slid = ownPicture.picture.value?.nodes.find((one) => one.window && one.name === node);
  const entry = slid && place !== undefined && entryOf(slid, cellOfPlace(slid, place));
  if (entry && phase === "forward") return entry;
  if (phase === "forward") return at(node ?? output);
  const summed = entry && slid.window?.of;
  const gathering = summed && entryOf(ownPicture.picture.peek()?.nodes[summed.node] ?? slid, summed.cell);
  if (gathering) return { ...gathering, grad: true };
  if (entry) return { ...entry, grad: true };
  const sources = adds ? [] : (gates.find(([gate]) => gate === node)?.slice(1) ?? []);
  const now = (plan.find({ phase, node }) ?? 0) + ARRIVED;
  const completed = sources.find((name) => plan.appearsAt({ ...at(name), grad: true }) === now);
  return { ...at(completed ?? node ?? output), grad: true };
}

/** In an opened layer: the entry that a window is at, or the line's first that is drawn. @param {Beat} beat @returns {Address} */
function aboutLine({ phase, layer, node: name = "", place = 0, span }) {
  const drawn = shownPicture.value?.nodes.find((one) => one.name === name);
  const entry = drawn && entryOf(drawn, cellOfPlace(drawn, place));
  const found = entry ?? firstAt(network.peek(), { layer, name }, sample.value);
  if (phase === "backward") return { ...found, grad: true };
  // The sum of products says more than the bias that is added to it.
  const nodes = [...(cellOf(network.peek().layers[layer ?? 0]).nodes?.values() ?? [])];
  return { ...found, name: (span && nodes.find((one) => one.line === name && "window" in one)?.name) || name };
}

/** @param {Beat} beat @returns {Address} */
function aboutLayer({ phase, t, unit, layer: given }) {
  const document = network.peek();
  const layers = layersOf(document);
  const layer =
    given ??
    Math.max(
      0,
      layers.findIndex((one) => cellOf(one).states.length),
    );
  const cell = cellOf(layers[layer]);
  const weight = firstAt(document, { layer, name: Object.keys(cell.parameters)[0] ?? "" });
  if (phase === "weights") return { ...weight, grad: true };
  if (phase === "loss") return { name: "loss", index: [] };
  if (phase === "update") {
    const { layer, name = "", index = [] } = selection.peek() ?? {};
    const selected = { layer, name, index, updated: true };
    return hasAddress(document, selected) ? selected : { ...weight, updated: true };
  }
  // In a dense layer the sum is where both passes do their work; in a recurrent one it is the state.
  const name = cell.states.length || cell.nodes ? cell.output : cell.equations[0].name;
  const first = firstAt(document, { layer, name }, sample.value, t ?? stepsOf(document) - 1);
  return { ...first, index: unit ? first.index.with(-1, unit) : first.index, grad: phase === "backward" };
}

/** The number that the current beat is about, for the inspector to follow. Null at rest. */
export const beatAddress = computed(() => {
  const now = spokenBeat.value;
  if (!now || !structured.value) return null;
  shape.value;
  const about = isGraph(network.peek()) && now.phase !== "update" ? aboutGate : now.node ? aboutLine : aboutLayer;
  const address = about(now);
  return hasAddress(network.peek(), address) ? address : null;
});

/** When a graph's lines are folded, opened or typed, the playhead stays with its gate. @type {Beat[]} */
let planned = [];
effect(() => {
  const [plan, at] = [timeline.value, position.peek()];
  const was = at === null || !(plan instanceof GraphTimeline) ? undefined : planned[Math.ceil(at) - 1];
  planned = plan instanceof GraphTimeline ? plan.beats : [];
  const found = was && plan.find(was);
  if (found !== undefined && found + 1 !== Math.ceil(at ?? 0)) seek(found + 1);
});

/** When a layer is opened or shut, the playhead stays with its layer, unless a link moves it at the same time. */
let left = { plan: timeline.peek(), at: position.peek(), layer: openCell.peek()?.layer };
effect(() => {
  const [before, plan, at, layer] = [left, timeline.value, position.value, openCell.value?.layer];
  left = { plan, at, layer };
  const was = at && at === before.at && layer !== before.layer && before.plan.beats[Math.ceil(at) - 1];
  const found = was && plan.length !== before.plan.length ? plan.find(was) : undefined;
  if (found !== undefined) seek(found + 1);
});

onOpening(() => seek(null));
