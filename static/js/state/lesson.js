// The lesson under way. It drives the page through the same fields that a link has.

import { batch } from "@preact/signals";
import { catalog } from "../boot.js";
import { readLesson, spanOf } from "../model/lesson.js";
import { shapeOf } from "../model/network.js";
import { isGraph } from "../model/structure.js";
import { inLink, readView, writeView } from "./address-bar.js";
import { fetchText, fetchToOpen } from "./api.js";
import { network, open, undo } from "./document.js";
import { whenPictured } from "./graph.js";
import { checkLesson, networkOf } from "./lesson-check.js";
import { notify, notifyError } from "./notices.js";
import { playBetween, seek, timeline } from "./playback.js";
import { preference } from "./preferences.js";
import { inRecent } from "./saving.js";
import { kept, setTrail, show as showWork, trail, work } from "./work.js";

/** @import { Lesson, Staging } from "../model/lesson.js" */
/** @import { Network } from "../model/types.js" */

/** Whether the reader has taken a lesson or declined one, so that the page need not offer them again. */
export const offered = preference("offered", false);

/**
 * @typedef {object} Progress
 * @property {Lesson} lesson
 * @property {string | undefined} name Of a lesson that ships with the page.
 * @property {number} step
 * @property {string} shape Of the network that the step was written for.
 * @property {Network} [stock] That network, before any edit.
 * @property {number} [truth] The number that was asked for, as it was at the guess.
 * @property {string | null} guess The reader's prediction, once it has been made or passed over.
 * @property {{network: Network, work?: string, view: Record<string, string | undefined>}} own What the page held before the lesson.
 */

export const progress = kept("lesson", /** @type {Progress | null} */ (null), (old) => old);
inRecent("lesson", ({ step }) => ({ key: "recent.lesson", args: { step: step + 1 } }));

/** The prediction that is being typed. */
export const typedGuess = kept("guess", "", () => "");

/** The fields of a link that say how the page is used, and not what it shows. */
const modes = () => {
  const { embed, presenting, lesson, notation } = writeView();
  return { embed, presenting, lesson, notation };
};

/** @param {Staging} staging */
async function stage({ view = "", play, stop }) {
  readView({ ...Object.fromEntries(new URLSearchParams(view)), ...modes() });
  if (isGraph(network.peek())) {
    const place = () => [work.peek().id, progress.peek()?.step, progress.peek()?.guess === null].join();
    const staged = place();
    // What the step asks about must not show while the graph's beats are on their way.
    if (play || stop) seek(0);
    await whenPictured();
    if (place() !== staged) return;
  }
  const [from, to] = spanOf(timeline.peek(), play ?? stop ?? "");
  if (play) playBetween(from, to);
  else if (stop) seek(from);
}

/** The position of the step that brought the network which a step uses. @param {Lesson} lesson @param {number} step */
const broughtAt = ({ steps }, step) => steps.findLastIndex((other, at) => at <= step && other.network);

/** @param {Lesson} lesson @param {number} step */
const networkAt = (lesson, step) => networkOf(lesson.steps[broughtAt(lesson, step)].network);

/**
 * @param {Pick<Progress, "lesson" | "name" | "step" | "shape" | "stock">} place
 * @param {Network} [next] The network to open for it.
 */
function arriveAt(place, next) {
  const own = progress.peek()?.own ?? { network: network.peek(), work: work.peek().id, view: writeView() };
  batch(() => {
    if (next) open(next, false);
    offered.value = true;
    typedGuess.value = "";
    progress.value = { ...place, guess: null, own };
  });
}

/**
 * The reader's edits stay from step to step, for as long as the lesson stays with one network of the same shape.
 * @param {Pick<Progress, "lesson" | "name">} which
 * @param {number} step
 */
async function show({ lesson, name }, step, afresh = false) {
  const before = progress.peek();
  const fits = before?.shape === shapeOf(network.peek());
  const stays =
    !afresh && fits && before.lesson === lesson && broughtAt(lesson, before.step) === broughtAt(lesson, step);
  const next = await fetchToOpen(async () => (stays ? null : networkAt(lesson, step)));
  if (next === undefined || (before && !progress.peek())) return;
  arriveAt(
    { lesson, name, step, shape: shapeOf(next ?? network.peek()), stock: next ?? before?.stock },
    next ?? undefined,
  );
  stage(lesson.steps[step]);
  if (before && !fits && !afresh)
    notify({ said: { key: "lesson.displaced" }, action: { label: { key: "edit.undo" }, run: undo } });
}

/**
 * @param {string} name
 * @param {boolean} joining Whether to take the page as it is, as when a link has brought the sender's numbers and view.
 */
export async function startLesson(name, from = 0, joining = false) {
  try {
    const lesson = await fetchToOpen(async () => {
      const read = readLesson(await fetchText(`api/lessons/${name}`));
      return name.startsWith("course.") ? checkLesson(read) : read;
    });
    if (!lesson) return;
    const step = Math.min(from, lesson.steps.length - 1);
    if (!joining) return await show({ lesson, name }, step);
    const stock = await fetchToOpen(() => networkAt(lesson, step));
    if (stock) arriveAt({ lesson, name, step, shape: shapeOf(stock), stock });
  } catch (error) {
    notifyError(error);
  }
}

/** Throws if the file is no lesson, or has a step that cannot be shown. @param {File} file */
export async function startLessonFile(file) {
  const lesson = await fetchToOpen(async () => checkLesson(readLesson(await file.text())));
  if (lesson) await show({ lesson, name: undefined }, 0);
}

/** @param {number} step @param {boolean} afresh Whether to drop the reader's edits, which undo can still bring back. */
export function goToStep(step, afresh = false) {
  const now = progress.peek();
  if (now) show(now, step, afresh).catch(notifyError);
}

/** @param {string} guess */
export function reveal(guess) {
  const now = progress.peek();
  const ask = now?.lesson.steps[now.step].ask;
  if (!now || !ask) return;
  progress.value = { ...now, guess };
  if (ask.view !== undefined || ask.play || ask.stop) stage(ask);
}

/** Keeps the number that a guess is judged by, which later edits do not change. @param {number} truth */
export function judgeBy(truth) {
  const now = progress.peek();
  if (now) progress.value = { ...now, truth };
}

/** @param {boolean} back Whether to bring back the reader's own network. Otherwise it is one undo away. */
export function leaveLesson(back) {
  const own = progress.peek()?.own;
  if (!own) return;
  const [shown, { works }] = [work.peek(), trail.peek()];
  const at = works.findIndex(({ id }) => id === own.work);
  batch(() => {
    progress.value = null;
    if (at < 0) open(own.network, false);
    else setTrail(works, at);
    progress.value = null;
    if (!back) showWork(shown);
  });
  if (back) readView({ ...own.view, ...modes() });
}

inLink("lesson", {
  kept: true,
  write: () => (progress.value?.name ? `${progress.value.name},${progress.value.step + 1}` : undefined),
  read(text, { n }) {
    const [, name, step = "1"] = /^([^,]+)(?:,([1-9]\d?))?$/.exec(text ?? "") ?? [];
    const now = progress.peek();
    if (catalog.lessons.some((lesson) => lesson.name === name) && (now?.name !== name || now.step !== Number(step) - 1))
      startLesson(name, Number(step) - 1, !!n);
  },
});
