// One name of a network as a diagram sees it: a flat list of units, at each step if it has steps.

import { rowShapeAt, rowsAt } from "../model/addressed.js";
import { sizeOf } from "../model/arrays.js";
import { cellOf } from "../model/layer.js";
import { givenSamples } from "../state/document.js";
import { shownGradients } from "../state/followed.js";
import { traced } from "../state/trace.js";

/** @import { Address, Network } from "../model/types.js" */

/**
 * @typedef {object} Series
 * @property {Pick<Address, "layer" | "name">} place
 * @property {boolean} shared Whether it is the same for all samples.
 * @property {boolean} stepped
 * @property {number[]} shape At one step.
 * @property {number} units
 */

/** @param {Network} network @param {Series["place"]} place @returns {Series} */
export function seriesOf(network, place) {
  const [rows, shape] = [rowsAt(network, place), rowShapeAt(network, place)];
  // The first axis of what a layer makes of a whole sequence is the step.
  const whole = place.layer !== undefined && !!cellOf(network.layers[place.layer]).readsSequence && shape.length > 1;
  const own = shape.slice(Number(whole));
  return { place, shared: rows === "shared", stepped: whole || rows === "step", shape: own, units: sizeOf(own) };
}

/** What a layer gives: −1 is the input, and one past the last layer the target. @param {Network} network @param {number} layer */
export function outputSeries(network, layer) {
  const own = network.layers[layer];
  return seriesOf(network, own ? { layer, name: cellOf(own).output } : { name: layer < 0 ? "inputs" : "targets" });
}

/** @param {Series} series @param {number} sample @param {number} t @param {number} unit @returns {Address} */
export function addressIn({ place, shared, stepped, shape }, sample, t, unit) {
  const entry = shape.map((size, axis) => Math.floor(unit / sizeOf(shape.slice(axis + 1))) % size);
  return { ...place, index: [...(shared ? [] : [sample]), ...(stepped ? [t] : []), ...entry] };
}

/** The step and unit of an address, if it is in the series. @param {Series} series @param {Address} address */
export function findIn({ place, stepped, shape }, { layer, name, index }) {
  if (layer !== place.layer || name !== place.name) return undefined;
  const first = index.length - shape.length;
  return {
    t: stepped ? index[first - 1] : 0,
    unit: shape.reduce((unit, size, axis) => unit * size + index[first + axis], 0),
  };
}

/**
 * The shown sample's numbers as `[step][unit]`. Gradients are those of the loss that is followed, if one is.
 * @param {Series} series
 * @param {number} sample
 * @param {"value" | "grad" | "above" | "later"} side A state's gradient is what arrives from above and from later.
 * @returns {number[][] | undefined}
 */
export function numbersOf({ place: { layer, name }, shared, stepped, shape }, sample, side) {
  const trace = side === "value" ? traced.value?.trace : shownGradients.value;
  const found = () => {
    if (name === "losses" && layer === undefined) return trace?.losses?.[sample];
    if (layer === undefined) return side === "value" ? givenSamples[name].value?.[sample] : trace?.input_grads?.[0];
    if (side === "above" || side === "later") return trace?.arriving?.[layer]?.[name]?.[side]?.[0];
    const array = trace?.layers[layer]?.[side === "grad" ? "grads" : "values"][name];
    return shared ? array : array?.[0];
  };
  const own = found();
  if (own === undefined) return undefined;
  /** @type {any[]} */
  const steps = stepped ? own : [own];
  return shape.length === 1 ? steps : steps.map((row) => [row].flat(shape.length));
}
