// The symbols are an assignment's for as long as it is open, and the reader's own again afterwards.

import { effect } from "@preact/signals";
import { notationName } from "../../model/notation.js";
import { doing, pile } from "../../state/homework.js";

let outside = notationName.peek();

/** Gives the function that ends it. */
export function keepNotation() {
  outside = notationName.peek();
  const stop = effect(() => {
    const wanted = (pile.value ?? doing.value)?.assignment?.notation;
    if (wanted && notationName.value !== wanted) notationName.value = wanted;
  });
  return () => {
    stop();
    notationName.value = outside;
  };
}

/** This one lasts beyond a view that is closing. @param {string} name */
export function turnToNotation(name) {
  notationName.value = outside = name;
}
