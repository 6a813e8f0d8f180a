// Which two weights the Train tab draws the loss over, and whether it does.

import { computed, signal } from "@preact/signals";
import { addressKey, fromKey } from "../model/address.js";
import { hasAddress, kindOf } from "../model/addressed.js";
import { shapeOfArray, sizeOf, unravel } from "../model/arrays.js";
import { isFrozen } from "../model/edits.js";
import { arrayOf, cellOf } from "../model/layer.js";
import { isGraph, layersOf } from "../model/structure.js";
import { choiceInLink, inLink } from "./address-bar.js";
import { network } from "./document.js";
import { onOpening, tab } from "./view.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address, Network } from "../model/types.js" */

/** Whether a network shows the contours in place of its layers. A graph always does. */
export const contours = signal(false);
choiceInLink("contours", contours, [false, true]);
export const showsPath = computed(() => tab.value === "train" && (contours.value || isGraph(network.value)));

/** @type {Signal<(Address | null)[]>} */
export const chosenAxes = signal([]);
inLink("axes", {
  write: () => (chosenAxes.value.length ? axisKeys.value : undefined),
  read: (text) => {
    chosenAxes.value = text?.split(" ", 2).map(fromKey) ?? [];
  },
});
onOpening(() => {
  chosenAxes.value = [];
});

/** Every parameter, those that training moves first. @param {Network} document */
export const parametersIn = (document) =>
  layersOf(document)
    .flatMap((own, layer) =>
      Object.keys(cellOf(own).parameters).map((name) => ({
        layer,
        name,
        shape: shapeOfArray(arrayOf(own, name)),
        frozen: isFrozen(own, name),
      })),
    )
    .sort((one, other) => Number(one.frozen) - Number(other.frozen));

const axisKeys = computed(() => {
  const document = network.value;
  const usual = parametersIn(document)
    .slice(0, 2)
    .flatMap(({ layer, name, shape }) =>
      [0, 1].slice(0, sizeOf(shape)).map((at) => addressKey({ layer, name, index: unravel(at, shape) })),
    );
  const [across, up] = chosenAxes.value.map(
    (of) =>
      of &&
      kindOf(document, of) === "parameter" &&
      hasAddress(document, of) &&
      addressKey({ layer: of.layer, name: of.name, index: of.index }),
  );
  const first = across || usual.find((key) => key !== up);
  return [first, [up, ...usual].find((key) => key && key !== first)].filter(Boolean).join(" ");
});

/** The weights across and up. There are fewer if the document has fewer. */
export const axes = computed(() => /** @type {Address[]} */ (axisKeys.value.split(" ").map(fromKey).filter(Boolean)));
