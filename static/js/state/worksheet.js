// The student's answers, their marks, and which numbers stay hidden meanwhile.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { addressKey, fromKey, sameAddress } from "../model/address.js";
import { hasAddress } from "../model/addressed.js";
import { inLink } from "./address-bar.js";
import { fetchText, fetchToOpen } from "./api.js";
import { network, open } from "./document.js";
import { live } from "./live.js";
import { inRecent } from "./saving.js";
import { shape } from "./trace.js";
import { updateOptions } from "./training.js";
import { concealed, tab } from "./view.js";
import { language } from "./words.js";
import { kept } from "./work.js";

/** @import { Address, Message } from "../model/types.js" */

/**
 * @typedef {object} Sheet
 * @property {Record<string, string>} typed By address key, as `help` is.
 * @property {string} [arrays] Pasted arrays, each after its name.
 * @property {Record<string, number>} help How far the student has asked: one of `HELP`.
 */

/**
 * @typedef {object} Mark
 * @property {"right" | "more_digits" | "rounding" | "follows" | "wrong" | "unreadable" | "blank"} verdict
 * @property {number} expected
 * @property {Message} message
 * @property {{message: Message, certain: boolean}[]} slips
 * @property {string} [source] The key of the wrong answer that it follows from.
 * @property {boolean} first Whether it is the earliest wrong answer.
 */

/** @typedef {Mark & {name: string, of: Address[], difference: {kind: string} | null}} ArrayMark Its `source` is a name. */

export const HELP = { hint: 1, revealed: 2 };
const MOST_ANSWERS = 2000;

/** @type {Sheet} */
export const BLANK = { typed: {}, help: {} };

const own = kept("sheet", /** @type {Sheet | null} */ (null));
export const sheet = computed(() => own.value ?? BLANK);
export const isBegun = computed(() => {
  const { typed, help, arrays } = sheet.value;
  return !!arrays || Object.keys({ ...typed, ...help }).length > 0;
});

inRecent("sheet", ({ typed, arrays }) => {
  const count = Object.keys(typed).length + Number(!!arrays);
  return count > 0 && { key: "recent.answers", args: { count } };
});

/** @param {Sheet} next */
export function setSheet(next) {
  own.value = next;
}

/** Format 1 kept a sheet for each title and shape. A network takes its own when it is opened. */
const former = kept("worksheets", /** @type {Record<string, Sheet> | null} */ (null), (old) => old);
effect(() => {
  const found = !own.value && former.value?.[JSON.stringify([network.value.title, shape.value])];
  if (found) setSheet(found);
});

/** Whether answers are hidden in the other tabs too. It stays so when the student comes back to the work. */
export const hiding = kept("hiding", false, () => false);
inLink("exercise", {
  kept: true,
  write: () => (hiding.value ? "true" : undefined),
  read(text) {
    hiding.value = text === "true";
  },
});

/** The box that is being typed in, with what it held before. Its text is kept at once, and marked once it is left. */
const typing = signal(/** @type {{key: string, before: string | undefined} | null} */ (null));

/** Starting on a sheet hides the answers everywhere. @param {Sheet} next */
function work(next) {
  batch(() => {
    if (!isBegun.peek()) hiding.value = true;
    setSheet(next);
  });
}

/** @param {string} key @param {string} text */
export function typeAnswer(key, text) {
  const { [key]: before, ...others } = sheet.peek().typed;
  batch(() => {
    if (typing.peek()?.key !== key) typing.value = { key, before };
    work({ ...sheet.peek(), typed: text.trim() ? { ...others, [key]: text.trim() } : others });
  });
}

/** Stands for the field of arrays where a box has its key. */
const ARRAYS = "arrays";

/** @param {string} arrays */
export function typeArrays(arrays) {
  batch(() => {
    if (typing.peek()?.key !== ARRAYS) typing.value = { key: ARRAYS, before: sheet.peek().arrays };
    work({ ...sheet.peek(), arrays });
  });
}

/** Adds an array under a name, in place of the one that was last pasted under it. @param {string} name @param {string} text */
export function pasteArray(name, text) {
  const others = (sheet.peek().arrays ?? "").split("\n\n").filter((part) => part && !part.startsWith(`${name} = `));
  work({
    ...sheet.peek(),
    arrays: [...others, name ? `${name} = ${text.replaceAll(/\n\s*\n/g, "\n")}` : text].join("\n\n"),
  });
}

export function finishAnswer() {
  typing.value = null;
}

/** @param {string[]} keys @param {number} level */
export function askForHelp(keys, level) {
  work({ ...sheet.peek(), help: { ...sheet.peek().help, ...Object.fromEntries(keys.map((key) => [key, level])) } });
}

/** As text, it does not change with every key that is pressed. */
const entered = computed(() =>
  JSON.stringify({
    ...sheet.value.typed,
    ...(typing.value && { [typing.value.key]: typing.value.before }),
    [ARRAYS]: undefined,
  }),
);
const arrays = computed(() => (typing.value?.key === ARRAYS ? typing.value.before : sheet.value.arrays) ?? "");
const typed = computed(() => /** @type {Record<string, string>} */ (JSON.parse(entered.value)));

/** Those that the network, as it is now, has a number for. @param {[string, string][]} entries */
function addressed(entries) {
  return entries.flatMap(([key, value]) => {
    const of = fromKey(key);
    return of && hasAddress(network.value, of) ? [{ of, value }] : [];
  });
}

export const answers = computed(() => addressed(Object.entries(typed.value)));

const active = computed(() => hiding.value || tab.value === "check");

const revealed = computed(() => {
  const { help } = sheet.value;
  return Object.keys(help)
    .filter((key) => help[key] >= HELP.revealed)
    .join(" ");
});

export const { answer: checked } = live(() => {
  if (!active.value) return null;
  // A revealed number goes as a blank answer, to which the server tells the right one.
  const blanks = revealed.value.split(" ").filter((key) => !typed.value[key]);
  const all = [...answers.value, ...addressed(blanks.map((key) => [key, ""]))].slice(0, MOST_ANSWERS);
  const body = {
    ...updateOptions(),
    network: network.value,
    answers: all,
    ...(arrays.value && { arrays: arrays.value }),
  };
  return all.length || arrays.value ? { path: "api/check", body, about: "marks" } : null;
});

/** The mark of each answer, by key, as long as neither the answer nor the network has changed since. */
export const marks = computed(() => {
  const { data, query } = checked.value;
  /** @type {Map<string, Mark>} */
  const found = new Map();
  if (query?.body.network !== network.value) return found;
  /** @type {{of: Address, value: string}[]} */
  const sent = query.body.answers;
  for (const [at, { of, value }] of sent.entries()) {
    const mark = data.answers[at];
    const source = mark.follows === null ? undefined : addressKey(sent[mark.follows].of);
    const key = addressKey(of);
    if ((sheet.value.typed[key] ?? "") === value) found.set(key, { ...mark, source, first: data.first_wrong === at });
  }
  return found;
});

/** The mark of each pasted array, as long as neither the text nor the network has changed since. @type {import("@preact/signals").ReadonlySignal<ArrayMark[]>} */
export const arrayMarks = computed(() => {
  const { data, query } = checked.value;
  if (query?.body.network !== network.value || query.body.arrays !== sheet.value.arrays) return [];
  /** @type {any[]} */
  const all = data.answers;
  return all
    .map((mark, at) => ({ ...mark, source: all[mark.follows]?.name, first: data.first_wrong === at }))
    .slice(query.body.answers.length);
});

const rightArrays = computed(() => arrayMarks.value.flatMap(({ verdict, of }) => (verdict === "right" ? of : [])));

/** @param {string} key */
export function isInRightArray(key) {
  const address = rightArrays.value.length ? fromKey(key) : null;
  const cut = (/** @type {Address} */ { index }) =>
    address && { ...address, index: address.index.slice(0, index.length) };
  return rightArrays.value.some((array) => sameAddress(cut(array), array));
}

/** @param {string} key */
export const isRight = (key) =>
  marks.value.get(key)?.verdict === "right" || (!sheet.value.typed[key] && isInRightArray(key));

/** Whether the student has earned a number or asked to see it. @param {string} key */
export const isOpen = (key) => sheet.value.help[key] >= HELP.revealed || isRight(key);

effect(() => {
  sheet.value;
  marks.value;
  rightArrays.value;
  concealed.value = active.value ? (address) => !isOpen(addressKey(address)) : null;
});

/** The keys of the worksheet that was last shown. It outlives the tab, which may be left before the last mark comes. */
export const listed = signal({ shape: /** @type {unknown} */ (null), keys: /** @type {string[]} */ ([]) });

/** Whether every box is right, off only by rounding, or revealed. Nothing is then left to hide. */
export const finished = computed(() => {
  const { keys } = listed.value;
  const isDone = (/** @type {string} */ key) => isOpen(key) || marks.value.get(key)?.verdict === "rounding";
  return listed.value.shape === shape.value && keys.length > 0 && keys.every(isDone);
});
effect(() => {
  if (finished.value) untracked(() => (hiding.value = false));
});

/** @param {string} kind */
export async function openExercise(kind) {
  const seed = 1 + Math.floor(Math.random() * 9999);
  const text = await fetchToOpen(() => fetchText(`api/exercise?kind=${kind}&seed=${seed}&language=${language.peek()}`));
  if (!text) return;
  batch(() => {
    open(JSON.parse(text), false);
    hiding.value = true;
  });
}
