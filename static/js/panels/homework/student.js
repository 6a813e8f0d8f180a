// What a student sees: the task, their own givens, and a box for each number that is asked. Nothing is marked here.

import { computed, effect, signal, untracked } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLive, useSaveKey } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { addressKey } from "../../model/address.js";
import { stringify } from "../../model/json.js";
import { parse } from "../../model/numerals.js";
import { network } from "../../state/document.js";
import { doing } from "../../state/homework.js";
import { live } from "../../state/live.js";
import { nameOf } from "../../state/names.js";
import { notify } from "../../state/notices.js";
import { described } from "../../state/structure.js";
import { say, t } from "../../state/words.js";
import { history } from "../../state/work.js";
import { hiding } from "../../state/worksheet.js";
import { chosenBox, toneOf } from "../check/boxes.js";
import { Givens } from "../check/givens.js";
import { Locator } from "../check/locator.js";
import { copyAsLink, saveFile } from "./links.js";
import { returned } from "./opening.js";
import { entriesOf, Phases } from "./phases.js";

/** @import { Address, Message } from "../../model/types.js" */
/** @import { Entry, PartOfSheet } from "../check/boxes.js" */
/** @import { Answers, Assignment } from "./types.js" */

const assignment = computed(() => doing.value?.assignment);
const student = computed(() => doing.value?.student);

const { answer } = live(() => {
  const body = { assignment: assignment.value, student: student.value };
  return body.student ? { path: "api/homework/task", body } : null;
});

/** The task of the student who is named now. Another's must not be shown meanwhile. */
const task = computed(() => {
  const { data, query } = answer.value;
  return query && query.body.assignment === assignment.value && query.body.student === student.value ? data : undefined;
});

/** @type {import("@preact/signals").ReadonlySignal<Record<string, string>>} */
const typed = computed(() => {
  const [all, key] = [doing.value?.typed ?? {}, task.value?.key];
  return Object.hasOwn(all, key) ? all[key] : {};
});

/** @param {Partial<Answers>} changes */
function change(changes) {
  doing.value = { .../** @type {Answers} */ (doing.peek()), ...changes };
}

/** @param {Record<string, string>} next */
const setTyped = (next, key = task.peek().key) => change({ typed: { ...doing.peek()?.typed, [key]: next } });

/** The last task that was shown, and what was typed on it. @type {{fingerprint?: string, network?: string, key?: string}} */
let before = {};

// The pictures show the student's own network, with every computed number hidden.
effect(() => {
  if (doing.value && !hiding.value) hiding.value = true;
});
effect(() => {
  const own = task.value;
  if (!own) return;
  untracked(() => {
    const { fingerprint, typed: all } = /** @type {Answers} */ (doing.peek());
    const present = { ...own.network, title: assignment.peek()?.title || undefined };
    const now = { fingerprint, network: stringify(present), key: own.key };
    if (now.network !== stringify(network.peek())) history.value = { past: [], present, future: [] };
    // A new name may be a correction, or the next student at this browser. Answers fit it only if its numbers are the same.
    const same = before.fingerprint === fingerprint && before.network === now.network;
    const { key = "" } = before;
    if (same && Object.hasOwn(all, key) && !Object.hasOwn(all, own.key)) {
      const run = () => task.peek() === own && setTyped({ ...all[key], ...typed.peek() });
      notify({ said: { key: "homework.new_name" }, action: { label: { key: "homework.bring_answers" }, run } });
    }
    before = now;
  });
});
effect(() => {
  const [own, back] = [task.value, returned.value];
  if (!own || back?.handIn.student !== student.peek() || !back) return;
  untracked(() => {
    const old = typed.peek();
    const undo = { label: { key: "edit.undo" }, run: () => task.peek() === own && setTyped(old) };
    returned.value = null;
    setTyped(back.typed);
    const action = back.mark ? { label: { key: "homework.mark_instead" }, run: back.mark } : undo;
    notify({ said: { key: "homework.returned", args: { student: back.handIn.student } }, action });
  });
});

/** Why a text will earn nothing, whatever the answer is. @param {string | undefined} text @returns {Message | undefined} */
function fault(text) {
  try {
    return text?.trim() ? void parse(text) : undefined;
  } catch (error) {
    // Marking takes the nearer meaning of "1,234".
    const { said } = /** @type {{said: Message}} */ (error);
    return said.key === "number.ambiguous" && !text?.includes("(") ? undefined : said;
  }
}

/** Whether a plain decimal has too few digits, which is right only if it is exact. @param {string | undefined} text @param {number} digits */
function isShort(text = "", digits = 0) {
  const significant = /^\D?\d*[.,]\d+$/.test(text.trim()) ? text.replace(/\D/g, "").replace(/^0+/, "") : "";
  return !!significant && significant.length < digits;
}

/** The box that is being typed in, whose text is not yet judged. */
const focused = signal(/** @type {string | null} */ (null));
/** @param {string} key */
const faultAt = (key) => (focused.value === key ? undefined : fault(typed.value[key]));

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".box input, .hand-in .primary")]);
  event.preventDefault();
  stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + (event.shiftKey ? -1 : 1)]?.focus();
}

/** @param {Entry} props */
function Box({ of, tex }) {
  const key = addressKey(of);
  const wrong = !!faultAt(key);
  const onInput = (/** @type {InputEvent} */ event) =>
    setTyped({ ...typed.peek(), [key]: /** @type {HTMLInputElement} */ (event.target).value });
  function onFocus() {
    focused.value = chosenBox.value = key;
  }
  return html`<label class="box" data-key=${key} data-verdict=${wrong ? "unreadable" : undefined} data-chosen=${chosenBox.value === key || undefined}>
    <${Tex} class=${toneOf(of)} tex=${`\\displaystyle ${tex}`} />
    <span class="field">
      <input maxlength="100" autocomplete="off" autocapitalize="off" spellcheck=${false} enterkeyhint="next" value=${typed.value[key] ?? ""}
        aria-label=${nameOf(of)} aria-invalid=${wrong} onKeyDown=${onKeyDown} onInput=${onInput} onFocus=${onFocus} onBlur=${() => (focused.value = null)} />
    </span>
  </label>`;
}

/** @param {PartOfSheet} part */
const faultsOf = (part) =>
  part.rows.flat().map(({ of, tex }) => {
    const said = faultAt(addressKey(of));
    return said && html`<p class="said" data-verdict="unreadable"><${Tex} tex=${tex} /><span>${say(said)}</span></p>`;
  });

/** The rule of the chosen number, in symbols alone. @param {{of: Address, tex: string}} props */
function Hint({ of, tex }) {
  const [wanted, want] = useState(false);
  const { data, error } = useLive(
    () => (wanted && task.value ? { path: "api/explain", body: { network: task.value.network, of } } : null),
    [wanted],
  );
  return html`<div class="asked" aria-live="polite">
      <div class="formula">
        <${Tex} class=${toneOf(of)} tex=${`\\displaystyle ${tex}`} />
        ${data?.rule && html`<${Tex} class="rule" tex=${`\\displaystyle {}=${data.rule}`} />`}
      </div>
      <span class="note">${error ? say(error.said) : data ? say(data.meaning) : nameOf(of)}</span>
    </div>
    ${!wanted && html`<button type="button" class="button" onClick=${() => want(true)}>${t("check.hint")}</button>`}`;
}

/** @param {{entries: Entry[]}} props */
function Hints({ entries }) {
  const chosen = entries.find(({ of }) => addressKey(of) === chosenBox.value);
  return html`<section class="help" aria-label=${t("check.help")}>
    ${chosen ? html`<${Hint} key=${chosenBox.value} ...${chosen} />` : html`<span class="note">${t("check.choose")}</span>`}
  </section>`;
}

function handIn() {
  const blank = task.peek().hand_in;
  const answers = blank.answers.map((/** @type {{of: Address}} */ { of }) => ({
    of,
    value: typed.peek()[addressKey(of)]?.trim() ?? "",
  }));
  return { ...blank, student: student.peek(), saved: new Date().toISOString(), answers };
}

function saveHandIn() {
  saveFile(`${student.peek()} ${assignment.peek()?.title}`, handIn());
  notify({ said: { key: "homework.saved" } });
}

/** @param {{entries: Entry[]}} props */
function HandIn({ entries }) {
  const texts = entries.map(({ of }) => typed.value[addressKey(of)]);
  const done = texts.filter((text) => text?.trim() && !fault(text)).length;
  const digits = assignment.value?.digits ?? 0;
  const settled = entries.map(({ of }) => addressKey(of)).filter((key) => key !== focused.value);
  const short = settled.filter((key) => isShort(typed.value[key], digits)).length;
  useSaveKey(saveHandIn);
  return html`<section class="hand-in">
    ${short > 0 && html`<p class="caution">${t("homework.short", { count: short, digits })}</p>`}
    <p role="status"><b>${t("homework.answered", { done, count: texts.length })}</b><progress max=${texts.length} value=${done} aria-hidden="true" /></p>
    <div class="row">
      <button type="button" class="button primary" onClick=${saveHandIn}>${t("homework.hand_in")}</button>
      <button type="button" class="button" onClick=${() => copyAsLink("handin", Promise.resolve(handIn()))}>${t("homework.hand_in_link")}</button>
    </div>
    <p class="note">${t("homework.hand_in.note")}</p>
  </section>`;
}

/** @param {{onDone: () => void}} props */
function Name({ onDone }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.value = student.peek() ?? "";
    input.current.focus();
  }, []);
  function onSubmit(/** @type {Event} */ event) {
    event.preventDefault();
    const name = input.current?.value.trim();
    if (!name) return;
    change({ student: name });
    onDone();
  }
  const varies = !!assignment.value?.vary.length;
  return html`<form class="name" onSubmit=${onSubmit}>
    <label for="student">${t("homework.name")}</label>
    <div class="row tight">
      <input id="student" class="text" ref=${input} required maxlength="200" autocomplete="off" spellcheck=${false} />
      <button class="button primary">${t("homework.start")}</button>
    </div>
    <p class="note">${t(varies ? "homework.name.varies" : "homework.name.note")}</p>
  </form>`;
}

function Words() {
  const { title, task: words, digits, ask } = /** @type {Assignment} */ (assignment.value);
  return html`<h2 class="title">${title || t("homework.menu")}</h2>
    ${words && html`<p class="task">${words}</p>`}
    <p class="note">${t("homework.required", { count: ask.length, digits })}</p>`;
}

export function Student() {
  const [renaming, rename] = useState(false);
  const [own, { error }] = [task.value, answer.value];
  if (!assignment.value) return null;
  if (!own || renaming) {
    const waits = student.value && !error && !renaming;
    return html`<div class="welcome card">
      <${Words} />
      ${waits ? html`<p class="note" role="status">${t("homework.drawing")}</p>` : html`<${Name} onDone=${() => rename(false)} />`}
      ${error && html`<p class="caution bad" role="alert">${say(error.said)}</p>`}
    </div>`;
  }
  const entries = entriesOf(own.parts);
  return html`<div class="doing">
    <section class="brief">
      <div><${Words} /><p class="conditions">${own.conditions.map(say).join(" ")}</p></div>
      <p class="who"><b>${student.value}</b> <button type="button" class="button small quiet" onClick=${() => rename(true)}>${t("homework.rename")}</button></p>
    </section>
    <div class="check-tab">
      <div class="sheet">
        <section class="givens scrolls" tabindex="0" aria-label=${t("sheet.given")}>
          <${Givens} given=${own.given} />
          ${
            own.abridged &&
            html`<p class="conditions note">${t("homework.abridged")}</p>
              <button type="button" class="button small" onClick=${() => saveFile(`${student.peek()} ${t("sheet.given")}`, own.network)}>${t("homework.save_givens")}</button>`
          }
        </section>
        <div class="work">
          <div class="phases"><${Phases} parts=${own.parts} Box=${Box} below=${faultsOf} /></div>
          ${assignment.value.hints && html`<${Hints} entries=${entries} />`}
        </div>
      </div>
    </div>
    <aside aria-label=${t("homework.hand_in")}>
      ${described.value && html`<${Locator} />`}
      <${HandIn} entries=${entries} />
    </aside>
  </div>`;
}
