// Asks for the structure of a document with equations, whenever it is one that has not been seen.

import { computed, effect } from "@preact/signals";
import { hasEquations, isDescribed, learn, structureKey, structureOf } from "../model/structure.js";
import { network } from "./document.js";
import { live, unanswered } from "./live.js";

/** The /api/graph answer for the document. Undefined if nothing in it is typed, and until the answer has come. */
export const structure = computed(() => structureOf(network.value));

/** Whether the page knows all that the trace's arrays depend on. */
export const structured = computed(() => !!structure.value || !hasEquations(network.value));

/** Whether the document can be drawn. After an edit beside a typed layer it can, as that layer was before. */
export const described = computed(() => isDescribed(network.value));

const missing = computed(() => (structured.value ? undefined : structureKey(network.value)));

const { answer } = live(
  () => (missing.value ? { path: "api/graph", body: network.peek(), about: missing.value } : null),
  unanswered(),
);

effect(() => {
  const { data, query } = answer.value;
  if (query) learn(query.body, data);
});
