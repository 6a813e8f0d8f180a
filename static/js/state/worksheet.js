// The student's answers, their marks, and which numbers stay hidden meanwhile.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { addressKey, fromKey } from "../model/address.js";
import { hasAddress } from "../model/network.js";
import { choiceInLink, keptOnReload } from "./address-bar.js";
import { fetchText, live } from "./api.js";
import { network, open, openings } from "./document.js";
import { shape } from "./trace.js";
import { updateOptions } from "./training.js";
import { concealed, onOpening, tab } from "./view.js";
import { language } from "./words.js";

/** @import { Address, Message } from "../model/types.js" */

/**
 * @typedef {object} Sheet Each part is by address key.
 * @property {Record<string, string>} typed
 * @property {Record<string, number>} help How far the student has asked: one of `HELP`.
 */

/**
 * @typedef {object} Mark
 * @property {"right" | "more_digits" | "rounding" | "follows" | "wrong" | "unreadable" | "blank"} verdict
 * @property {number} expected
 * @property {Message} message
 * @property {{message: Message}[]} slips
 * @property {string} [source] The key of the wrong answer that it follows from.
 * @property {boolean} first Whether it is the earliest wrong answer.
 */

export const HELP = { hint: 1, revealed: 2 };
const MOST_SHEETS = 30;
const MOST_ANSWERS = 2000;

/** @type {Sheet} */
export const BLANK = { typed: {}, help: {} };

/** A sheet for each network that has been worked on, so that opening another and coming back loses nothing. */
const sheets = keptOnReload("worksheets", /** @type {Record<string, Sheet>} */ ({}));
const sheetName = computed(() => JSON.stringify([network.value.title, shape.value]));
export const sheet = computed(() => sheets.value[sheetName.value] ?? BLANK);

/** @param {Sheet} next */
export function setSheet(next) {
  const others = Object.entries(sheets.peek()).filter(([name]) => name !== sheetName.peek());
  sheets.value = Object.fromEntries([...others.slice(1 - MOST_SHEETS), [sheetName.peek(), next]]);
}

// Renaming a network, or adding a unit to it, takes its sheet along.
let before = { name: sheetName.peek(), opened: openings.peek() };
effect(() => {
  const now = { name: sheetName.value, opened: openings.value };
  const { [before.name]: old, [now.name]: own } = sheets.peek();
  if (now.opened === before.opened && old && !own) untracked(() => setSheet(old));
  before = now;
});

/** Whether answers are hidden in the other tabs too. */
export const hiding = signal(false);
choiceInLink("exercise", hiding, [false, true]);
onOpening(() => {
  hiding.value = false;
});

/** Starting on a sheet hides the answers everywhere. @param {Sheet} next */
function work(next) {
  const { typed, help } = sheet.peek();
  batch(() => {
    if (!Object.keys({ ...typed, ...help }).length) hiding.value = true;
    setSheet(next);
  });
}

/** @param {string} key @param {string} text */
export function answer(key, text) {
  const { [key]: old = "", ...typed } = sheet.peek().typed;
  if (text.trim() !== old) work({ ...sheet.peek(), typed: text.trim() ? { ...typed, [key]: text.trim() } : typed });
}

/** @param {string[]} keys @param {number} level */
export function askForHelp(keys, level) {
  work({ ...sheet.peek(), help: { ...sheet.peek().help, ...Object.fromEntries(keys.map((key) => [key, level])) } });
}

const typed = computed(() => sheet.value.typed);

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
  return all.length ? { path: "api/check", body: { ...updateOptions(), network: network.value, answers: all } } : null;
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
    if ((typed.value[key] ?? "") === value) found.set(key, { ...mark, source, first: data.first_wrong === at });
  }
  return found;
});

/** Whether the student has earned a number or asked to see it. @param {string} key */
export const isOpen = (key) => sheet.value.help[key] >= HELP.revealed || marks.value.get(key)?.verdict === "right";

effect(() => {
  sheet.value;
  marks.value;
  concealed.value = active.value ? (address) => !isOpen(addressKey(address)) : null;
});

/** @param {string} kind */
export async function openExercise(kind) {
  const seed = 1 + Math.floor(Math.random() * 9999);
  open(JSON.parse(await fetchText(`api/exercise?kind=${kind}&seed=${seed}&language=${language.peek()}`)));
  hiding.value = true;
}
