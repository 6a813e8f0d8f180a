// The assignment that is being set, as far as the network still has its numbers.

import { computed } from "@preact/signals";
import { addressKey, fromKey } from "../../model/address.js";
import { hasAddress } from "../../model/addressed.js";
import { fetchText } from "../../state/api.js";
import { network } from "../../state/document.js";
import { draft, setting } from "../../state/homework.js";
import { live } from "../../state/live.js";
import { titleOf } from "../../state/names.js";
import { notify } from "../../state/notices.js";
import { shape } from "../../state/trace.js";
import { entriesOf } from "./phases.js";

/** @import { Address } from "../../model/types.js" */
/** @import { Draft, Range } from "./types.js" */

const MOST_ASKED = 400;

/** @param {Partial<Draft>} changes */
export function redraft(changes) {
  const old = draft.peek() ?? { title: titleOf(network.peek()), task: "", ask: [], digits: 3, hints: true, vary: {} };
  draft.value = { version: 1, open: true, ...old, ...changes };
}

const keys = computed(() => draft.value?.ask ?? []);

/** A number that an edit took away is still in the draft, and comes back with undo. */
export const asked = computed(() => {
  const addresses = keys.value.map((key) => /** @type {Address} */ (fromKey(key)));
  return addresses.filter((address) => hasAddress(network.value, address));
});
export const askedKeys = computed(() => new Set(asked.value.map(addressKey)));

/** @param {Address[]} addresses @param {boolean} wanted */
export function ask(addresses, wanted) {
  const own = addresses.map(addressKey);
  if (wanted && new Set([...askedKeys.peek(), ...own]).size > MOST_ASKED)
    notify({ said: { key: "homework.too_many_asked", args: { most: MOST_ASKED } }, tone: "error" });
  else redraft({ ask: [...keys.peek().filter((key) => !own.includes(key)), ...(wanted ? own : [])] });
}

const { answer } = live(() => {
  if (!setting.value) return null;
  const body = { network: network.value, also: asked.value };
  return { path: "api/homework/choices", body, shape: shape.value, about: shape.value };
});

/** What can be asked and what can vary, once that is known for a network of this shape. */
export const choices = computed(() => (answer.value.query?.shape === shape.value ? answer.value.data : undefined));
export const choicesError = computed(() => answer.value.error);

/** Those that are asked, in the order of working. */
export const askedEntries = computed(() =>
  entriesOf(choices.value?.parts ?? []).filter(({ of }) => askedKeys.value.has(addressKey(of))),
);

/** @param {{layer?: number, name: string, index?: number[]}} range */
export const rangeKey = ({ layer, name, index = [] }) => [layer ?? "", name, ...index].join(":");

const ranges = computed(() => draft.value?.vary ?? {});

/** @param {Range} one @param {Range} other */
const ofOneGiven = (one, other) => one.layer === other.layer && one.name === other.name;

/** What can vary. An assignment from Python may have ranges for single rows or entries, and those are kept. */
export const givens = computed(() =>
  /** @type {{tex: string, range: Range}[]} */ (choices.value?.givens ?? []).flatMap((whole) => {
    const parts = Object.values(ranges.value).filter((own) => own.index?.length && ofOneGiven(own, whole.range));
    return [whole, ...parts.map((range) => ({ tex: `${whole.tex}[${range.index}]`, range }))];
  }),
);
const digits = computed(() => draft.value?.digits);

/** All that decides the numbers. It does not change with the words. */
export const terms = computed(() => {
  const order = new Map(askedEntries.value.map(({ of }, at) => [addressKey(of), at]));
  const place = (/** @type {Address} */ of) => order.get(addressKey(of)) ?? order.size;
  const vary = Object.values(ranges.value).flatMap(({ on, ...own }) =>
    on && givens.value.some(({ range }) => ofOneGiven(own, range)) ? [own] : [],
  );
  const ordered = asked.value.toSorted((one, other) => place(one) - place(other));
  return { network: network.value, ask: ordered, digits: digits.value, vary };
});

/** @returns {Promise<{assignment: any, fingerprint: string}>} */
export async function finished() {
  const { title, task, hints } = /** @type {Draft} */ (draft.peek());
  return JSON.parse(await fetchText("api/homework/set", { ...terms.peek(), title, task, hints }));
}
