// The notation in use: one of the tables of app/notations.py.

import { computed, signal } from "@preact/signals";
import { catalog } from "../boot.js";

export const USUAL = "backpath";

export const notationName = signal(USUAL);

export const notation = computed(() => catalog.notations[notationName.value]);

/** A call's path, asking for the notation in use. @param {string} path */
export const inNotation = (path) =>
  notationName.peek() === USUAL ? path : `${path}${path.includes("?") ? "&" : "?"}notation=${notationName.peek()}`;

/** @param {string} path */
export const withoutNotation = (path) => path.replace(/[?&]notation=\w+$/, "");
