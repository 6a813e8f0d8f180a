// The text that is being typed. It becomes the document's once the server has read it, and until then it is a draft.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { shapeOfArray } from "../model/arrays.js";
import { chosenIn, only, same, shapedLayer, shapesQuestion } from "../model/givens.js";
import { cellOf, passedOn, unitsOf } from "../model/layer.js";
import { refit, untitled } from "../model/layer-edits.js";
import { isStepped, outputOf, scoresSteps, sizesOf, targetShape } from "../model/network.js";
import { isGraph, layersOf, learn, lossText, withLayers } from "../model/structure.js";
import { inLink } from "./address-bar.js";
import { online, slow, waiting } from "./api.js";
import { edit, network } from "./document.js";
import { live } from "./live.js";
import { inRecent } from "./saving.js";
import { onOpening } from "./view.js";
import { kept } from "./work.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Layer, Message, Network } from "../model/types.js" */

/** @typedef {number | "loss"} Place */

/** The typed layer or loss that the reader asked to edit. @type {Signal<Place | null>} */
export const editedPlace = signal(null);

/** @param {Network} document @param {Place | null} place @returns {string | undefined} */
const textAt = (document, place) =>
  place === "loss" ? lossText(document) : layersOf(document)[place ?? -1]?.equations;

/** Whose text the editor shows: a graph always has its own open. */
export const openPlace = computed(() => {
  const place = isGraph(network.value) ? 0 : editedPlace.value;
  return textAt(network.value, place) === undefined ? null : place;
});

onOpening(() => {
  editedPlace.value = null;
});
inLink("edit", {
  write: () => (isGraph(network.value) ? undefined : openPlace.value?.toString()),
  read: (text) => {
    editedPlace.value = text === "loss" ? text : text && /^\d{1,3}$/.test(text) ? Number(text) : null;
  },
});

/**
 * A draft belongs to the text that it started from, so that undo hides it and redo brings it back.
 * @typedef {{place: Place, base: string, text: string}} Draft
 */
const drafts = kept("drafts", /** @type {Draft[]} */ ([]));
inRecent("drafts", (all) => all.length > 0 && { key: "recent.draft" });

/** The numbers of names that the text no longer has, in case it gets them back. */
const spare = kept("spare_givens", /** @type {Record<string, any>} */ ({}));
/** No given can have this name. */
const UPSTREAM = "upstream gradient";

const settled = computed(() => textAt(network.value, openPlace.value));

export const draft = computed(() => {
  const own = drafts.value.filter(({ base }) => base === settled.value);
  // A layer may have moved since.
  return (
    own.find(({ place }) => place === openPlace.value) ??
    own.find(({ place, base }) => textAt(network.value, place) !== base)
  );
});

/** What the editor shows. */
export const text = computed(() => draft.value?.text ?? settled.value ?? "");

/** @param {string} typed @param {string | undefined} base */
function setDraft(typed, base) {
  const [place, old] = [openPlace.peek(), draft.peek()];
  if (place === null || base === undefined) return;
  const others = drafts.peek().filter((other) => other !== old && !(other.place === place && other.base === base));
  drafts.value = typed === base ? others : [...others, { place, base, text: typed }];
}

/** Typing without a pause this long undoes as one. */
const PAUSE_MS = 1500;
let burst = { at: 0 };

/** @param {string} typed */
export function type(typed) {
  if (typed === text.peek()) return;
  if (performance.now() - burst.at > PAUSE_MS) burst = { at: 0 };
  burst.at = performance.now();
  setDraft(typed, settled.peek());
}

export const discardDraft = () => type(settled.peek() ?? "");

/** Whether a layer has a given of this name with as many axes. @param {Layer | undefined} layer @param {string} name @param {any} array */
const hasLike = (layer, name, array) =>
  Object.hasOwn(layer?.parameters ?? {}, name) &&
  shapeOfArray(layer?.parameters[name]).length === shapeOfArray(array).length;

/** The numbers that are worth keeping. @param {Network} from @param {number} at */
function numbersAt(from, at) {
  const layer = layersOf(from)[at];
  return { ...only(spare.peek(), (name, array) => !hasLike(layer, name, array)), ...chosenIn(layer, isGraph(from)) };
}

const { answer: shaped } = live(() => {
  const [place, typed] = [openPlace.value, draft.value?.text];
  if (place === null || typed === undefined) return null;
  const from = network.value;
  const query = { path: "api/shapes", about: "draft", from, place, typed };
  if (place === "loss") {
    return {
      ...query,
      body: { equations: typed, fixed: { y: outputOf(from).shape, target: targetShape(from) }, closed: true },
    };
  }
  const fixed = only(chosenIn(layersOf(from)[place], isGraph(from)), (_, array) => Array.isArray(array));
  return { ...query, body: shapesQuestion(from, place, typed, { fixed, loose: numbersAt(from, place) }) };
});

/** A graph with another layer. Its upstream gradient stays if the output still has that shape. @param {Network} graph @param {Layer} layer */
export function withGraphLayer(graph, layer) {
  const { nodes, output } = cellOf(layer);
  const fits = (/** @type {any} */ array) =>
    array !== undefined && same(shapeOfArray(array), nodes?.get(output)?.shape);
  return { ...withLayers(graph, [layer]), upstream: [graph.upstream, spare.peek()[UPSTREAM]].find(fits) };
}

/** Why the rest of a network cannot stay as it is around another layer. @param {Network} from @param {number} at @param {Layer} layer @returns {Message | undefined} */
function misfit(from, at, layer) {
  const layers = from.layers.with(at, layer);
  if (isStepped({ layers }) !== isStepped(from))
    return { key: isStepped(from) ? "editor.misfit.no_steps" : "editor.misfit.steps" };
  if (scoresSteps({ layers }) !== scoresSteps(from)) return { key: "editor.misfit.targets" };
  const [found, expected] = [layer, from.layers[at]].map((one) => passedOn(one).join(" × "));
  return found === expected ? undefined : { key: "editor.misfit.size", args: { found, expected } };
}

/** The document that the draft would make, if its text has been read. */
const proposal = computed(() => {
  const { data, query } = shaped.value;
  if (!query || data.mistake || query.from !== network.value || query.typed === settled.value) return undefined;
  const { from, place, typed } = query;
  if (place === "loss") return { from, typed, next: { ...untitled(from), loss: { equations: typed } } };
  return untracked(() => {
    const layer = shapedLayer(from, place, data, numbersAt(from, place));
    if (isGraph(from)) {
      const next = withGraphLayer(untitled(from), layer);
      // Unless there are unused givens, the answer has all of a graph's structure, which saves a call at each keystroke.
      const whole = Object.keys(layer.parameters).length === Object.keys(data.shapes).length;
      const loss = data.has_loss || next.upstream !== undefined;
      return {
        from,
        typed,
        next,
        structure: whole ? { layers: [data.layer], loss: null, output: data.output, has_loss: loss } : undefined,
      };
    }
    const [layers, problem] = [from.layers.with(place, layer), misfit(from, place, layer)];
    if (!problem) return { from, typed, next: { ...untitled(from), layers } };
    return { from, typed, problem, fitted: () => refit(from, layers, sizesOf(from).with(place + 1, unitsOf(layer))) };
  });
});

const { answer: checked } = live(() => {
  const { from, typed, next, structure } = proposal.value ?? {};
  if (structure) return null;
  return next && { path: "api/graph", body: next, about: "draft", from, typed };
});

/** Makes a document with the typed text the present one. Whatever was typed since stays a draft. @param {Network} next */
export function accept(next) {
  const [from, place, typed] = [network.peek(), openPlace.peek(), text.peek()];
  const [old, now] = [from, next].map((document) => (place === "loss" ? undefined : layersOf(document)[place ?? 0]));
  const left = only(old ? chosenIn(old, isGraph(from)) : {}, (name, array) => !hasLike(now, name, array));
  if (from.upstream !== next.upstream && from.upstream !== undefined) left[UPSTREAM] = from.upstream;
  batch(() => {
    if (Object.keys(left).length) spare.value = { ...spare.peek(), ...left };
    setDraft(typed, textAt(next, place));
    edit(next, burst);
  });
}

effect(() => {
  const { data, query } = checked.value;
  const { from, next, structure } = proposal.value?.structure
    ? proposal.value
    : { from: query?.from, next: query?.body, structure: data };
  if (!structure || from !== network.peek() || !draft.peek()) return;
  untracked(() =>
    batch(() => {
      learn(next, structure);
      accept(next);
    }),
  );
});

/**
 * Why the draft is not the document, with the text that this was found in.
 * @type {import("@preact/signals").ReadonlySignal<{said: Message, typed?: string, fitted?: () => Network} | undefined>}
 */
export const problem = computed(() => {
  if (!draft.value) return undefined;
  const [{ data, query }, { problem: said, typed, fitted } = {}] = [shaped.value, proposal.value];
  if (data?.mistake) return { said: data.mistake, typed: query?.typed };
  if (said) return { said, typed, fitted };
  const { error, refused } = shaped.value.error ? shaped.value : checked.value;
  return error && { said: error.said, typed: refused?.typed };
});

/** Resolves once the draft has become the document, or will not soon. */
export async function draftRead() {
  const isAnswered = () => !draft.peek() || problem.peek()?.typed === text.peek() || !waiting.peek();
  do await new Promise((resolve) => setTimeout(resolve, 20));
  while (!isAnswered() && online.peek() && !slow.peek());
}

/** Takes back an upstream gradient for good. */
export function dropUpstream() {
  spare.value = only(spare.peek(), (name) => name !== UPSTREAM);
  edit({ ...network.peek(), upstream: undefined });
}
