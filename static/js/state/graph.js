// How the reader has a graph drawn, and the picture that the server makes of it.

import { batch, computed, effect, signal } from "@preact/signals";
import { addressKey } from "../model/address.js";
import { firstAt, hasAddress } from "../model/addressed.js";
import { cellOf } from "../model/layer.js";
import { samplesOf, stepsOf } from "../model/network.js";
import { isGraph, layersOf } from "../model/structure.js";
import { network } from "./document.js";
import { live, unanswered } from "./live.js";
import { structured } from "./structure.js";
import { shape } from "./trace.js";
import { onOpening, selection } from "./view.js";
import { work } from "./work.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Picture } from "../graph/types.js" */
/** @import { Address } from "../model/types.js" */

/** Whether each line is one gate. Until the reader says, the server goes by the size. @type {Signal<boolean | undefined>} */
export const linesFolded = signal(undefined);
/** The lines that are treated the other way. @type {Signal<string[]>} */
export const exceptions = signal([]);

/** @param {string} line */
export function toggleLine(line) {
  const lines = exceptions.peek();
  exceptions.value = lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line];
}

/** @param {boolean | undefined} folded */
export function foldAll(folded) {
  batch(() => {
    linesFolded.value = folded;
    exceptions.value = [];
  });
}

/** @type {Signal<"reverse" | "forward">} */
export const mode = signal("reverse");
/** The given that forward mode is to differentiate by. @type {Signal<Address | null>} */
export const chosenSeed = signal(null);

/** The one that it does: the first given, until another is chosen. */
const seed = computed(() => {
  const document = network.value;
  if (mode.value !== "forward" || !isGraph(document)) return undefined;
  if (chosenSeed.value && hasAddress(document, chosenSeed.value)) return chosenSeed.value;
  const [name] = Object.keys(cellOf(layersOf(document)[0]).parameters);
  return name === undefined ? undefined : firstAt(document, { layer: 0, name });
});

/** The channel or head that shows, for each of the picture's stacks. */
export const sheets = signal(/** @type {number[]} */ ([]));
/** The line that a large layer shows, and whether it shows them all. */
export const chosenLine = signal(/** @type {string | undefined} */ (undefined));
export const wholeLayer = signal(false);

onOpening(() => {
  sheets.value = [];
  chosenLine.value = undefined;
  wholeLayer.value = false;
  foldAll(undefined);
  mode.value = "reverse";
  chosenSeed.value = null;
});

/** @typedef {{layer: number | "loss", sample: number, step: number}} Where */

/**
 * Keeps the picture of one layer at one sample and step up to date. The last one stays until the next has come.
 * @param {() => Where | null} where
 * @param {boolean} leads Whether it is the main picture, which waits for no other answer.
 */
function watchPicture(where, leads = false) {
  const part = signal(0);
  const newest = signal(/** @type {{picture: Picture, work: string, layer: Where["layer"]} | null} */ (null));
  const selected = computed(() => (structured.value && selection.value ? addressKey(selection.value) : ""));

  function ask() {
    const [place, document] = [where(), network.value];
    if (!place || (seed.value && !structured.value)) return null;
    if (place.sample >= samplesOf(document) || place.step >= stepsOf(document)) return null;
    const { layer, name = "", index = [] } = (selected.value && selection.peek()) || {};
    // A layer's x is an address of the layer before it, or of the inputs.
    const entering = layer === undefined ? name === "inputs" : layer === Number(place.layer) - 1;
    const asked = { by: seed.value, of: layer === place.layer || entering ? { layer, name, index } : undefined };
    const drawn = { folded: linesFolded.value, but: exceptions.value, part: part.value, sheets: sheets.value };
    const context = {
      ...{ ...place, ...asked, alone: isGraph(document), upstream: document.upstream !== undefined },
      ...{ last: place.layer === layersOf(document).length - 1, shape: shape.value },
    };
    const body = { network: document, ...place, ...asked, ...drawn };
    return { path: "api/graph/flow", body, context, about: Object.values(place).join(), work: work.value.id };
  }

  const { answer } = live(ask, unanswered(), leads);
  /** @type {unknown} */
  let adopted;
  effect(() => {
    const { data, query, error } = answer.value;
    if ((error && !error.passing) || !where()) newest.value = null;
    if (!query || data === adopted) return;
    adopted = data;
    // A link's playhead counts the gates as the link folds them, so a picture folded otherwise must not come first.
    if (query.body.folded !== linesFolded.peek() || String(query.body.but) !== String(exceptions.peek())) return;
    // A value may be called NaN, and is then read as that number.
    const gates = data.gates.map((/** @type {unknown[]} */ names) => names.map(String));
    newest.value = { picture: { ...data, gates, ...query.context }, work: query.work, layer: query.body.layer };
  });
  onOpening(() => {
    part.value = 0;
  });
  const picture = computed(() => {
    const found = newest.value;
    return found?.work === work.value.id && found.layer === where()?.layer ? found.picture : null;
  });
  return { picture, answer, part };
}

const showsGraph = computed(() => isGraph(network.value));

/** That of a document which is a graph. Playback follows it on every tab. */
export const ownPicture = watchPicture(() => (showsGraph.value ? { layer: 0, sample: 0, step: 0 } : null), true);

/** The layer of a network that is drawn as a graph. @type {Signal<Where | null>} */
export const drawnLayer = signal(null);
export const layerPicture = watchPicture(() => (showsGraph.value ? null : drawnLayer.value));

export const shownPicture = computed(() => (showsGraph.value ? ownPicture : layerPicture).picture.value);

/** Resolves once a graph's playback has been planned, or cannot be. @returns {Promise<void>} */
export const whenPictured = () =>
  new Promise((resolve) => {
    const stop = effect(() => {
      if (showsGraph.value && (ownPicture.answer.value.pending || !structured.value)) return;
      queueMicrotask(() => resolve(stop()));
    });
  });
