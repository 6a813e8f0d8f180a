// The lesson's card above the inspector, and the first visit's offer of one.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { fromKey } from "../../model/address.js";
import { changeFrom, conditionOf } from "../../model/lesson.js";
import { shapeOf } from "../../model/network.js";
import { parse, Unreadable } from "../../model/numerals.js";
import { network } from "../../state/document.js";
import {
  goToStep,
  judgeBy,
  leaveLesson,
  offered,
  progress,
  reveal,
  startLesson,
  typedGuess,
} from "../../state/lesson.js";
import { resting } from "../../state/playback.js";
import { current } from "../../state/trace.js";
import { embedded, presenting, selection, tab } from "../../state/view.js";
import { say, show, t } from "../../state/words.js";
import { showManual } from "../help.js";
import { LessonText, useNumber } from "./lesson-text.js";

/** @import { Ask } from "../../model/lesson.js" */
/** @import { Progress } from "../../state/lesson.js" */
/** @import { Address } from "../../model/types.js" */

/** A prediction made in one's head is right if it is within this share of the number. */
const NEAR = 0.1;

/** The verdict is on the network as it was at the guess, and says so once the number has moved on. @param {{guess: string, truth: number, value?: number}} props */
function Verdict({ guess, truth, value = truth }) {
  const tone = Math.abs(parse(guess) - truth) <= NEAR * Math.abs(truth) ? "right" : "wrong";
  const key = show(value) === show(truth) ? `lesson.${tone}` : `lesson.${tone}_before`;
  return html`<b class="verdict ${tone}">${t(key, { guess, truth: show(truth) })}</b>`;
}

/** @param {{ask: Ask, guess: string | null, truth?: number}} props */
function NumberQuestion({ ask, guess, truth }) {
  const value = useNumber(/** @type {Address} */ (fromKey(ask.number ?? "")));
  const [problem, setProblem] = useState("");
  const due = guess && truth === undefined && current.value ? value : undefined;
  useLayoutEffect(() => void (due !== undefined && judgeBy(due)), [due]);
  if (guess !== null)
    return guess && truth !== undefined ? html`<${Verdict} guess=${guess} truth=${truth} value=${value} />` : null;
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
        ${toneOf(at + 1) && html`<${Icon} name=${at + 1 === right ? "check" : "close"} />`}<span><${LessonText} words=${choice} inert /></span>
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
    <div class="row">
      <button type="button" class="button small primary" onClick=${() => startLesson("neuron")}>${t("lesson.first")}</button>
      <button type="button" class="button small" onClick=${() => showManual("tour")}>${t("help.tour")}</button>
    </div>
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

/** Whether a step's words are still true of the network. Its conditions must not change between renders. @param {Progress} now */
function useHolds({ lesson, step, stock }) {
  const { holds } = lesson.steps[step];
  const met = (holds ?? [])
    .flatMap((text) => conditionOf(text) ?? [])
    .map(({ address, slope, met }) => {
      const value = useNumber(address, slope);
      return value === undefined || met(value);
    });
  const change = changeFrom(network.value, stock);
  return change === "nothing" || (change === "numbers" && !!holds && met.every(Boolean));
}

/** A step's words. Where they may not hold for the network on show, they come with the way back to their own. @param {{now: Progress}} props */
function StepText({ now }) {
  const { lesson, step, guess, truth, shape } = now;
  const { text, ask } = lesson.steps[step];
  const holds = useHolds(now);
  const restore = (/** @type {string} */ why) => html`<div class="outdated" role="status">
    <span>${t(`lesson.${why}`)}</span>
    <button type="button" class="button small" onClick=${() => goToStep(step, true)}>${t(`lesson.${why}.restore`)}</button>
  </div>`;
  if (shape !== shapeOf(network.value)) return restore("other_network");
  return html`<p><${LessonText} words=${text} /></p>
    ${
      ask &&
      html`<div class="ask" tabindex="-1">
      <p class="question"><${LessonText} words=${ask.question} /></p>
      <${ask.choices ? ChoiceQuestion : NumberQuestion} ask=${ask} guess=${guess} truth=${truth} />
      ${guess !== null && html`<p class="answer"><${LessonText} words=${ask.answer} told /></p>`}
    </div>`
    }
    ${!holds && restore("edited")}`;
}

export function Lesson() {
  const body = useRef(/** @type {HTMLDivElement | null} */ (null));
  const now = progress.value;
  useLayoutEffect(() => body.current?.scrollTo(0, now?.guess === null ? 0 : body.current.scrollHeight), [now]);
  const staged = now?.lesson.steps[now.step];
  useEffect(() => scrollInspectorTo((now?.guess !== null && staged?.ask?.show) || staged?.show), [now]);
  if (!now) return html`<${Offer} />`;
  const { lesson, step, guess } = now;
  const { title, ask } = lesson.steps[step];
  const last = step === lesson.steps.length - 1;
  const waits = ask && guess === null;
  return html`<section class="lesson" tabindex="-1" aria-labelledby="lesson-title">
    <div class="row tight">
      <span class="label"><span id="lesson-title"><${LessonText} words=${lesson.title} inert /></span> · ${step + 1} / ${lesson.steps.length}</span>
      <${Menu} class="small quiet square" label=${t("lesson.more")} button=${html`<${Icon} name="more" />`}>
        <button type="button" class="item" onClick=${() => goToStep(step, true)}>${t("lesson.afresh")}</button>
        <button type="button" class="item" onClick=${() => leaveLesson(false)}>${t("lesson.keep")}</button>
      <//>
      <button type="button" class="button small quiet square" aria-label=${t("lesson.leave")} title=${t("lesson.leave")} onClick=${() => leaveLesson(true)}><${Icon} name="close" /></button>
    </div>
    <div class="lesson-body scrolls" key=${step} ref=${body} tabindex="0">
      <h2 aria-live="polite"><${LessonText} words=${title} inert /></h2>
      <${StepText} key=${`${lesson.steps[step].holds}`} now=${now} />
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
