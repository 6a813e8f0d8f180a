// The lesson's card above the inspector, and the first visit's offer of one.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { fromKey } from "../../model/address.js";
import { parse, Unreadable } from "../../model/numerals.js";
import { goToStep, leaveLesson, offered, progress, reveal, startLesson, typedGuess } from "../../state/lesson.js";
import { resting } from "../../state/playback.js";
import { embedded, presenting, selection, tab } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { lessonName, shipped } from "./lesson-menu.js";
import { inLanguage, LessonText, useNumber } from "./lesson-text.js";

/** @import { Ask } from "../../model/lesson.js" */
/** @import { Address } from "../../model/types.js" */

/** A prediction made in one's head is right if it is within this share of the number. */
const NEAR = 0.1;

/** @param {{right: boolean, guess: string}} props */
const Verdict = ({ right, guess }) =>
  html`<b class="verdict ${right ? "right" : "wrong"}">${t(right ? "lesson.right" : "lesson.wrong", { guess })}</b>`;

/** @param {{ask: Ask, guess: string | null}} props */
function NumberQuestion({ ask, guess }) {
  const value = useNumber(/** @type {Address} */ (fromKey(ask.number ?? "")));
  const [problem, setProblem] = useState("");
  // The verdict is on the network as it was at the guess, and later edits do not change it.
  const asked = useRef(value);
  if (guess === null || asked.current === undefined) asked.current = value;
  if (guess !== null) {
    const truth = asked.current;
    return guess && truth !== undefined
      ? html`<${Verdict} guess=${guess} right=${Math.abs(parse(guess) - truth) <= NEAR * Math.abs(truth)} />`
      : null;
  }
  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const typed = typedGuess.peek().trim();
    try {
      if (typed) parse(typed);
      reveal(typed);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      setProblem(say(error.said));
    }
  }
  return html`<form class="row" onSubmit=${submit}>
    <input class="text" name="guess" autocomplete="off" aria-label=${t("lesson.guess")} placeholder=${t("lesson.guess")}
      value=${typedGuess.value} onInput=${(/** @type {InputEvent} */ event) => (typedGuess.value = /** @type {HTMLInputElement} */ (event.target).value)} />
    <button type="submit" class="button small primary">${t("lesson.reveal")}</button>
    ${problem && html`<span class="wrong" role="alert">${problem}</span>`}
  </form>`;
}

/** @param {{ask: Ask, guess: string | null}} props */
function ChoiceQuestion({ ask: { choices = [], right = 1 }, guess }) {
  const toneOf = (/** @type {number} */ number) =>
    guess === null ? "" : number === right ? "right" : number === Number(guess) ? "wrong" : "";
  return html`<div class="row choices">
    ${choices.map(
      (choice, at) => html`<button type="button" class="button small ${toneOf(at + 1)}" aria-disabled=${guess !== null}
        onClick=${() => guess === null && reveal(String(at + 1))}>
        ${toneOf(at + 1) && html`<${Icon} name=${at + 1 === right ? "check" : "close"} />`}${inLanguage(choice)}
      </button>`,
    )}
  </div>`;
}

function Offer() {
  if (offered.value || embedded.value || presenting.value || selection.value || !resting.value || tab.value !== "trace")
    return null;
  return html`<section class="lesson-offer" aria-label=${t("lesson.menu")}>
    <p>${t("lesson.offer")}</p>
    <button type="button" class="button small quiet square" aria-label=${t("lesson.decline")} title=${t("lesson.decline")} onClick=${() => (offered.value = true)}><${Icon} name="close" /></button>
    <div class="row">${shipped.map((lesson) => html`<button type="button" class="button small" onClick=${() => startLesson(lesson.name)}>${lessonName(lesson)}</button>`)}</div>
  </section>`;
}

/** Scrolls the inspector down to one of its sections, once that has come. @param {string | undefined} name */
function scrollInspectorTo(name) {
  const panel = document.querySelector(".side-inspector");
  if (!name || !panel) return undefined;
  const observer = new MutationObserver(scroll);
  function scroll() {
    const section = panel?.querySelector(`section.${name}:has(.bar, svg)`);
    if (!panel || !section) return;
    panel.scrollBy(0, section.getBoundingClientRect().top - panel.getBoundingClientRect().top - 8);
    observer.disconnect();
  }
  observer.observe(panel, { childList: true, subtree: true });
  scroll();
  return () => observer.disconnect();
}

export function Lesson() {
  const body = useRef(/** @type {HTMLDivElement | null} */ (null));
  const now = progress.value;
  useLayoutEffect(() => body.current?.scrollTo(0, now?.guess === null ? 0 : body.current.scrollHeight), [now]);
  const staged = now?.lesson.steps[now.step];
  useEffect(() => scrollInspectorTo((now?.guess !== null && staged?.ask?.show) || staged?.show), [now]);
  if (!now) return html`<${Offer} />`;
  const { lesson, step, guess } = now;
  const { title, text, ask } = lesson.steps[step];
  const last = step === lesson.steps.length - 1;
  const waits = ask && guess === null;
  return html`<section class="lesson" aria-label=${inLanguage(lesson.title)}>
    <div class="row tight">
      <span class="label">${inLanguage(lesson.title)} · ${step + 1} / ${lesson.steps.length}</span>
      <${Menu} class="small quiet square" label=${t("lesson.more")} button=${html`<${Icon} name="more" />`}>
        <button type="button" class="item" onClick=${() => goToStep(step, true)}>${t("lesson.afresh")}</button>
        <button type="button" class="item" onClick=${() => leaveLesson(false)}>${t("lesson.keep")}</button>
      <//>
      <button type="button" class="button small quiet square" aria-label=${t("lesson.leave")} title=${t("lesson.leave")} onClick=${() => leaveLesson(true)}><${Icon} name="close" /></button>
    </div>
    <div class="lesson-body scrolls" key=${step} ref=${body} tabindex="0">
      <h2 aria-live="polite">${inLanguage(title)}</h2>
      <p><${LessonText} words=${text} /></p>
      ${
        ask &&
        html`<div class="ask">
        <p class="question"><${LessonText} words=${ask.question} /></p>
        <${ask.choices ? ChoiceQuestion : NumberQuestion} ask=${ask} guess=${guess} />
        ${!waits && html`<p class="answer"><${LessonText} words=${ask.answer} /></p>`}
      </div>`
      }
    </div>
    <div class="row tight lesson-steps">
      <button type="button" class="button small" disabled=${step === 0} onClick=${() => goToStep(step - 1)}>${t("lesson.back")}</button>
      <progress max=${lesson.steps.length} value=${step + 1} aria-label=${t("lesson.progress")}></progress>
      <button type="button" class="button small next ${waits ? "" : "primary"}" onClick=${() => (last ? leaveLesson(true) : goToStep(step + 1))}>
        ${t(last ? "lesson.finish" : waits ? "lesson.skip" : "lesson.next")}
      </button>
    </div>
  </section>`;
}
