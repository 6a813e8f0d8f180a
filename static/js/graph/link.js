// The fields of a link that say how a graph is drawn.

import { addressKey, fromKey } from "../model/address.js";
import { choiceInLink, inLink } from "../state/address-bar.js";
import {
  chosenLine,
  chosenSeed,
  exceptions,
  linesFolded,
  mode,
  ownPicture,
  sheets,
  wholeLayer,
} from "../state/graph.js";

const MOST_EXCEPTIONS = 200;

choiceInLink("mode", mode, ["reverse", "forward"]);
inLink("seed", {
  write: () => (mode.value === "forward" && chosenSeed.value ? addressKey(chosenSeed.value) : undefined),
  read(text) {
    const found = fromKey(text ?? "");
    chosenSeed.value = found && { layer: found.layer, name: found.name, index: found.index };
  },
});
inLink("lines", {
  write: () => (linesFolded.value === undefined ? undefined : linesFolded.value ? "folded" : "open"),
  read(text) {
    linesFolded.value = text === "folded" || (text === "open" ? false : undefined);
  },
});
inLink("but", {
  write: () => exceptions.value.join() || undefined,
  read(text) {
    exceptions.value = text ? text.split(",").slice(0, MOST_EXCEPTIONS) : [];
  },
});
inLink("sheets", {
  write: () => (sheets.value.some(Boolean) ? sheets.value.join() : undefined),
  read(text = "") {
    sheets.value = /^\d{1,6}(,\d{1,6}){0,99}$/.test(text) ? text.split(",").map(Number) : [];
  },
});
inLink("line", {
  write: () => chosenLine.value,
  read(text) {
    chosenLine.value = text;
  },
});
choiceInLink("whole", wholeLayer, [false, true]);
inLink("part", {
  write: () => (ownPicture.part.value ? String(ownPicture.part.value) : undefined),
  read(text) {
    ownPicture.part.value = /^\d{1,4}$/.test(text ?? "") ? Number(text) : 0;
  },
});
