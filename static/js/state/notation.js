// Which notation the page is in: the one that a link names, or else the one that the reader last chose.

import { batch } from "@preact/signals";
import { boot, catalog } from "../boot.js";
import { notationName, USUAL } from "../model/notation.js";
import { inLink } from "./address-bar.js";
import { preference } from "./preferences.js";

/** @param {any} name */
const isKnown = (name) => Object.hasOwn(catalog.notations, name);

const preferred = preference("notation", USUAL, isKnown);

notationName.value = boot.notation ?? preferred.peek();

/** @param {string} name */
export const chooseNotation = (name) =>
  batch(() => {
    notationName.value = preferred.value = name;
  });

inLink("notation", {
  write: () => (notationName.value === USUAL && preferred.value === USUAL ? undefined : notationName.value),
  read(name) {
    if (name && isKnown(name)) notationName.value = name;
  },
});
