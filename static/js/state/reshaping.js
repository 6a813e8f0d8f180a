// Changes that alter the shapes of typed equations, which only the server can find.

import { outlined, withDrawn } from "../model/block-edits.js";
import { shapedLayer, shapesQuestion } from "../model/givens.js";
import { passedOn, unitsOf } from "../model/layer.js";
import { refit } from "../model/layer-edits.js";
import { featuresOf } from "../model/network.js";
import { hasEquations, hasText, isGraph, layersOf, learn } from "../model/structure.js";
import { call, Refusal } from "./api.js";
import { complete } from "./document.js";

/** @import { Layer, Network } from "../model/types.js" */

/**
 * A typed layer in the shapes that its surroundings call for. Throws a `Refusal` if there are none.
 * @param {Network} network
 * @param {number} at
 * @param {Record<string, any>} fixed Givens to put in, which the others must then fit.
 */
export async function fittedLayer(network, at, fixed = {}) {
  const { equations, parameters: loose } = layersOf(network)[at];
  const answer = await call("api/shapes", shapesQuestion(network, at, equations, { fixed, loose }));
  if (!answer.mistake) return shapedLayer(network, at, answer, { ...loose, ...fixed });
  if (isGraph(network)) throw new Refusal(answer.mistake);
  throw new Refusal({
    key: "equations.in_place",
    args: { place: { key: "place.layer", args: { layer: at + 1 } }, cause: answer.mistake },
  });
}

/** The layers, each typed one fitted to what comes before it. @param {Network} network */
export async function fittedLayers(network) {
  let { layers } = network;
  for (const [at, layer] of network.layers.entries()) {
    if (hasText(layer)) layers = layers.with(at, await fittedLayer({ ...network, layers }, at));
  }
  return layers;
}

/** The same document, once its structure is known. Throws a `Refusal` if the server does not take it. @param {Network} network */
export async function checked(network) {
  if (hasEquations(network)) learn(network, await call("api/graph", network));
  return network;
}

/** Finishes a change of structure in a network that may have typed layers. @param {Network} network */
export async function settled(network) {
  const layers = await fittedLayers(network);
  return checked(refit(network, layers, [featuresOf(network), ...layers.map(unitsOf)]));
}

/** @param {Network} from @param {Layer[]} layers */
const redrawn = async (from, layers) => checked(withDrawn(from, layers, await complete(outlined(from, layers))));

/** A network with blocks, with other layers or after other inputs. Throws a `Refusal` if the layers do not fit. @param {Network} from @param {Layer[]} layers */
export async function rebuilt(from, layers) {
  if (!layers.some((layer) => layer.normalized_shape)) return redrawn(from, layers);
  // A layer norm keeps its number of axes, whatever their lengths become.
  const loose = layers.map((layer) => (layer.normalized_shape ? { ...layer, normalized_shape: undefined } : layer));
  const shapes = (await redrawn(from, loose)).layers.map(passedOn);
  return redrawn(
    from,
    layers.map((layer, at) =>
      layer.normalized_shape ? { ...layer, normalized_shape: shapes[at].slice(-layer.normalized_shape.length) } : layer,
    ),
  );
}

/** For a `catch` that goes on only if the server has refused for good. @param {unknown} error */
export function unlessRefused(error) {
  if (!(error instanceof Refusal) || error.passing) throw error;
  return undefined;
}

/** The first list of layers that fits. If none does, throws why the first does not. @param {Network} from @param {Layer[][]} lists */
export async function firstFitting(from, lists) {
  let refusal;
  for (const layers of lists) {
    try {
      return await rebuilt(from, layers);
    } catch (error) {
      unlessRefused(error);
      refusal ??= error;
    }
  }
  throw refusal;
}
