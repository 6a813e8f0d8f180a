// Tries every step of a lesson on its network, so that a mistake shows when the file is opened and not in the lecture.

import katex from "katex";
import { addressKey, fromKey } from "../model/address.js";
import { hasAddress } from "../model/addressed.js";
import { cellOf } from "../model/layer.js";
import { piecesOf, textsOf } from "../model/lesson.js";
import { isGraph, layersOf } from "../model/structure.js";
import { withSymbols } from "../model/symbols.js";
import { call, Refusal } from "./api.js";
import { complete, fetchExample } from "./document.js";
import { checked } from "./reshaping.js";
import { tracePath } from "./trace.js";

/** @import { Lesson, Step } from "../model/lesson.js" */
/** @import { Message, Network, Trace } from "../model/types.js" */

/** @param {Step["network"]} given */
export const networkOf = (given) => (typeof given === "string" ? fetchExample(given) : complete(given));

/** @param {ReturnType<typeof piecesOf>[0]} piece @param {Network} network @param {Trace} trace @returns {Message | undefined} */
function faultIn({ tex, address, slope }, network, trace) {
  try {
    if (tex) katex.renderToString(withSymbols(network, tex), { strict: false });
  } catch {
    return { key: "lesson.bad_tex", args: { text: tex } };
  }
  if (!address) return undefined;
  const there = hasAddress(network, address) && (!slope || trace.slopes?.[address.layer ?? 0]?.[address.name]);
  return there ? undefined : { key: "lesson.no_number", args: { text: (slope ? "slope " : "") + addressKey(address) } };
}

/** Whether a network has the layer or line that "backward 2" names. @param {Network} network @param {string} phase */
function hasPart(network, phase) {
  const [, part] = phase.split(" ");
  const layers = layersOf(network);
  return !part || !!(isGraph(network) ? cellOf(layers[0]).nodes?.has(part) : layers[Number(part) - 1]);
}

/** @param {Step} step @param {Network} network @param {Trace} trace @returns {Message | undefined} */
function faultOf(step, network, trace) {
  const { title, text, holds = [], ask } = step;
  const stagings = ask ? [step, ask] : [step];
  const phase = stagings.flatMap(({ play, stop }) => [play, stop]).find((one) => one && !hasPart(network, one));
  if (phase) return { key: "lesson.no_part", args: { text: phase } };
  const keys = [ask?.number, ...stagings.map(({ view }) => new URLSearchParams(view).get("select"))];
  const unread = keys.find((key) => key && !fromKey(key));
  if (unread) return { key: "lesson.no_number", args: { text: unread } };
  const numbers = keys.filter(Boolean).map((key) => `{{${key}}}`);
  return [title, text, ask?.question, ask?.answer, ...(ask?.choices ?? []), ...holds, ...numbers]
    .flatMap(textsOf)
    .flatMap(piecesOf)
    .map((piece) => faultIn(piece, network, trace))
    .find(Boolean);
}

/** The same lesson. Throws a `Refusal` that names the first step which cannot be shown. @param {Lesson} lesson */
export async function checkLesson(lesson) {
  let network;
  let trace;
  for (const [at, step] of lesson.steps.entries()) {
    const refusal = (/** @type {Message} */ cause) =>
      new Refusal({ key: "lesson.in_step", args: { step: at + 1, cause } });
    try {
      if (step.network) {
        network = await checked(await networkOf(step.network));
        trace = await call(tracePath(0), network);
      }
    } catch (error) {
      throw error instanceof Refusal && !error.passing ? refusal(error.said) : error;
    }
    const fault = faultOf(step, /** @type {Network} */ (network), trace);
    if (fault) throw refusal(fault);
  }
  return lesson;
}
