// The student's answers, their marks, and which numbers stay hidden meanwhile.

import { batch, computed, effect, signal } from "@preact/signals";
import { addressKey, fromKey } from "../model/address.js";
import { hasAddress } from "../model/network.js";
import { inLink } from "./address-bar.js";
import { fetchText, fetchToOpen, live } from "./api.js";
import { network, open } from "./document.js";
import { inRecent } from "./saving.js";
import { shape } from "./trace.js";
import { updateOptions } from "./training.js";
import { concealed, tab } from "./view.js";
import { language } from "./words.js";
import { kept } from "./work.js";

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
const MOST_ANSWERS = 2000;

/** @type {Sheet} */
export const BLANK = { typed: {}, help: {} };

const own = kept("sheet", /** @type {Sheet | null} */ (null));
export const sheet = computed(() => own.value ?? BLANK);

inRecent("sheet", ({ typed }) => {
  const count = Object.keys(typed).length;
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
  const { typed, help } = sheet.peek();
  batch(() => {
    if (!Object.keys({ ...typed, ...help }).length) hiding.value = true;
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

export function finishAnswer() {
  typing.value = null;
}

/** @param {string[]} keys @param {number} level */
export function askForHelp(keys, level) {
  work({ ...sheet.peek(), help: { ...sheet.peek().help, ...Object.fromEntries(keys.map((key) => [key, level])) } });
}

/** As text, it does not change with every key that is pressed. */
const entered = computed(() =>
  JSON.stringify({ ...sheet.value.typed, ...(typing.value && { [typing.value.key]: typing.value.before }) }),
);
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
  const body = { ...updateOptions(), network: network.value, answers: all };
  return all.length ? { path: "api/check", body, about: "marks" } : null;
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
  const text = await fetchToOpen(() => fetchText(`api/exercise?kind=${kind}&seed=${seed}&language=${language.peek()}`));
  if (!text) return;
  batch(() => {
    open(JSON.parse(text), false);
    hiding.value = true;
  });
}
