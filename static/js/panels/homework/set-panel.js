// The panel in which an assignment is set. It takes the inspector's place, so the network can still be edited.

import { batch, effect, untracked } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { Counter } from "../../controls/choices.js";
import { useLive, useSaveKey } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { NumberField } from "../../controls/number-field.js";
import { Tex } from "../../controls/tex.js";
import { addressKey } from "../../model/address.js";
import { isGiven } from "../../model/addressed.js";
import { fetchToOpen } from "../../state/api.js";
import { network, openings } from "../../state/document.js";
import { draft } from "../../state/homework.js";
import { nameOf } from "../../state/names.js";
import { notify, notifyError } from "../../state/notices.js";
import { finishTyping } from "../../state/typing.js";
import { highlight, select, selection, tab } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { toneOf } from "../check/boxes.js";
import {
  ask,
  asked,
  askedEntries,
  askedKeys,
  choices,
  finished,
  givens,
  rangeKey,
  redraft,
  terms,
} from "./drafting.js";
import { copyAsLink, saveFile } from "./links.js";
import { startDoing } from "./opening.js";

/** @import { Message } from "../../model/types.js" */
/** @import { Draft, Range } from "./types.js" */

const MOST_CHIPS = 11;

export function startDraft() {
  batch(() => {
    select(null);
    redraft({ open: true });
    tab.value = "check";
  });
}

/** A computed number that is clicked in any picture is asked, or asked no longer. The pictures light those that are. */
function pickInPictures() {
  select(null);
  const stops = [
    effect(() => {
      const address = selection.value;
      if (!address || isGiven(network.peek(), address)) return;
      untracked(() => {
        ask([address], !askedKeys.peek().has(addressKey(address)));
        select(null);
      });
    }),
    effect(() => {
      highlight.value = asked.value;
    }),
  ];
  return () => {
    for (const stop of stops) stop();
    highlight.value = [];
  };
}

function Asked() {
  const [entries, count] = [askedEntries.value, asked.value.length];
  return html`<h3 class="label">${t("homework.asked", { count })}</h3>
    ${count === 0 && html`<p class="note">${t("homework.none_asked")}</p>`}
    <div class="asked-list">
      ${entries.slice(0, MOST_CHIPS).map(({ of, tex }) => {
        const label = t("homework.unask", { name: nameOf(of) });
        return html`<button type="button" class="pick ${toneOf(of)}" key=${addressKey(of)} title=${label}
          onClick=${() => ask([of], false)}><span class="unseen">${label}</span><${Tex} tex=${tex} /><${Icon} name="close" /></button>`;
      })}
      ${entries.length > MOST_CHIPS && html`<span class="note">+ ${entries.length - MOST_CHIPS}</span>`}
    </div>`;
}

/** @param {{tex: string, range: Range}} props The range is the one to start from. */
function Given({ tex, range }) {
  const key = rangeKey(range);
  const own = draft.value?.vary[key] ?? { ...range, on: false };
  const change = (/** @type {object} */ next) =>
    redraft({ vary: { ...draft.peek()?.vary, [key]: { ...own, ...next } } });
  const name = range.layer === undefined ? t(`name.${range.name}`) : range.name;
  const layer = range.layer !== undefined && network.value.layers && t("name.layer", { number: range.layer + 1 });
  const called = [name + (range.index ? `[${range.index}]` : ""), layer].filter(Boolean).join(t("name.comma"));
  const field = (/** @type {"low" | "high" | "step"} */ part) =>
    html`<${NumberField} value=${own[part]} step=${part === "step" ? undefined : own.step} min=${part === "step" ? 1e-9 : undefined}
      label=${t(`homework.range.${part}`, { name: called })} onChange=${(/** @type {number} */ next) => change({ [part]: next })} />`;
  return html`<div class="varied" data-given=${key}>
    <label><input type="checkbox" checked=${own.on} aria-label=${t("homework.varies", { name: called })} onChange=${() => change({ on: !own.on })} /><${Tex} tex=${tex} /></label>
    ${own.on && html`${field("low")}<span>${t("homework.to")}</span>${field("high")}<span>${t("homework.by")}</span>${field("step")}`}
  </div>`;
}

function Outcome() {
  const ready = () => !!choices.value && asked.value.length > 0;
  const { data, error } = useLive(() =>
    ready() ? { path: "api/homework/set", body: terms.value, about: "set" } : null,
  );
  /** What is still being typed is part of it. @param {() => Promise<unknown>} run */
  const press = (run) => () => finishTyping() && run().catch(notifyError);
  async function handedOut() {
    const opened = openings.peek();
    const { assignment, fingerprint } = await finished();
    if (opened === openings.peek()) redraft({ fingerprint });
    return assignment;
  }
  const save = () => handedOut().then((assignment) => saveFile(assignment.title || t("homework.menu"), assignment));
  const link = () => copyAsLink("homework", handedOut());
  const before = ready() && data && draft.value?.fingerprint;
  async function tryIt() {
    const made = await fetchToOpen(finished);
    if (made)
      await startDoing({ content: made.assignment, fingerprint: made.fingerprint, network: made.assignment.network });
  }
  const disabled = !ready() || (!!error && !error.passing);
  useSaveKey(disabled ? () => notify({ said: { key: "homework.not_ready" }, tone: "error" }) : press(save));
  return html`<footer>
    <div role="status">
      ${error && html`<p class="caution bad">${say(error.said)}</p>`}
      ${before && (before === data.fingerprint ? html`<p class="note same">${t("homework.same")}</p>` : html`<p class="caution">${t("homework.another")}</p>`)}
      ${data?.warnings.map((/** @type {Message} */ warning) => html`<p class="caution">${say(warning)}</p>`)}
    </div>
    <div class="row">
      <button type="button" class="button primary" disabled=${disabled} onClick=${press(save)}>${t("homework.save")}</button>
      <button type="button" class="button" disabled=${disabled} onClick=${press(link)}>${t("homework.copy")}</button>
      <button type="button" class="button" disabled=${disabled} onClick=${press(tryIt)}>${t("homework.try")}</button>
    </div>
    <p class="note">${t("homework.no_exam")}</p>
  </footer>`;
}

export function SetPanel() {
  useLayoutEffect(pickInPictures, []);
  const own = /** @type {Draft} */ (draft.value);
  if (!own) return null;
  /** @param {"title" | "task"} part */
  const typed = (part) => (/** @type {InputEvent} */ event) =>
    redraft({ [part]: /** @type {HTMLInputElement} */ (event.target).value });
  return html`<section class="set-panel" aria-label=${t("homework.set")}>
    <header>
      <h2>${t("homework.set")}</h2>
      <button type="button" class="button small quiet square" aria-label=${t("homework.put_aside")} title=${t("homework.put_aside")} onClick=${() => redraft({ open: false })}><${Icon} name="close" /></button>
    </header>
    <div class="terms">
      <input class="text" maxlength="200" aria-label=${t("homework.title")} placeholder=${t("homework.title")} value=${own.title} onInput=${typed("title")} />
      <textarea class="text" rows="2" maxlength="5000" aria-label=${t("homework.task")} placeholder=${t("homework.task")} value=${own.task} onInput=${typed("task")}></textarea>
      <${Asked} />
      <div class="term"><span>${t("homework.digits")}</span>
        <${Counter} value=${own.digits} max=${10} label=${t("homework.digits")} onChange=${(/** @type {number} */ digits) => redraft({ digits })} />
      </div>
      <label class="term"><span>${t("homework.hints")}</span>
        <input type="checkbox" checked=${own.hints} onChange=${() => redraft({ hints: !own.hints })} />
      </label>
      <h3 class="label">${t("homework.vary")}</h3>
      <div class="ranges">${givens.value.map((given) => html`<${Given} key=${rangeKey(given.range)} ...${given} />`)}</div>
    </div>
    <${Outcome} />
  </section>`;
}
