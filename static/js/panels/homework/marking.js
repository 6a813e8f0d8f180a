// The marker's view: where the assignment and the hand-ins are dropped, and what becomes of them.

import { Select } from "../../controls/choices.js";
import { download } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { pile, withHomework } from "../../state/homework.js";
import { say, t } from "../../state/words.js";
import { Report } from "./class-report.js";
import { attempts, book, notMarked, progress, trouble } from "./marks.js";
import { openFiles, openLink, reading } from "./opening.js";
import { edit } from "./reopening.js";

/** @import { Pile } from "./types.js" */

const MOST_WAITING = 12;

/** @param {object} options Properties of the file input. */
function choose(options) {
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  input.addEventListener("change", () => withHomework(() => openFiles([...(input.files ?? [])])));
  input.click();
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const text = event.clipboardData?.getData("text/plain");
  event.preventDefault();
  if (text) withHomework(() => openLink(text));
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const text = input.value;
  if (event.key !== "Enter" || event.isComposing || !text) return;
  input.value = "";
  withHomework(() => openLink(text));
}

/** @param {{done: boolean, children: any}} props */
const Step = ({ done, children }) =>
  html`<li class=${done ? "done" : ""}><${Icon} name=${done ? "check" : "plus"} /><span>${children}</span></li>`;

function Gathering() {
  const { assignment, source, handIns } = /** @type {Pile} */ (pile.value);
  const about =
    assignment && t("homework.pile.assignment", { count: assignment.ask.length, digits: assignment.digits });
  return html`<section class="gathering ${assignment && handIns.length ? "" : "empty"}">
    <div>
      <h2 class="title">${assignment ? assignment.title || t("homework.menu") : t("homework.drop")}</h2>
      <ul>
        <${Step} done=${!!assignment}>${assignment ? [source, about].filter(Boolean).join(" · ") : t("homework.pile.no_assignment")}<//>
        <${Step} done=${handIns.length > 0}>${handIns.length ? t("homework.pile.hand_ins", { count: handIns.length }) : t("homework.pile.no_hand_ins")}<//>
      </ul>
    </div>
    <div class="row">
      <button type="button" class="button" onClick=${() => choose({ multiple: true })}>${t("homework.add_files")}</button>
      <button type="button" class="button" onClick=${() => choose({ webkitdirectory: true })}>${t("homework.add_folder")}</button>
      <input class="text" aria-label=${t("homework.paste")} placeholder=${t("homework.paste")} onPaste=${onPaste} onKeyDown=${onKeyDown} />
      ${assignment && html`<button type="button" class="button" onClick=${() => withHomework(() => edit(assignment))}>${t("homework.edit")}</button>`}
    </div>
  </section>`;
}

function Progress() {
  const now = reading.value ?? progress.value;
  if (trouble.value)
    return html`<p class="caution bad" role="alert">${say(trouble.value.said)}
      <button type="button" class="button small" onClick=${() => attempts.value++}>${t("homework.again")}</button></p>`;
  if (!now) return null;
  return html`<p class="progress" role="status">
    <b>${t(reading.value ? "homework.reading" : "homework.progress", now)}</b><progress max=${now.count} value=${now.done} aria-hidden="true" />
  </p>`;
}

/** Until the assignment has come, the hand-ins can only be named. */
function Waiting() {
  const { assignment, handIns } = /** @type {Pile} */ (pile.value);
  if (assignment || !handIns.length) return null;
  return html`<section class="card waiting">
    <h2>${t("homework.waiting")}</h2>
    ${handIns.slice(0, MOST_WAITING).map(({ content: { student, title, answers } }) => {
      const done = answers.filter(({ value }) => String(value).trim()).length;
      return html`<p><b>${student}</b> <span class="note">${[title, t("homework.answered", { done, count: answers.length })].filter(Boolean).join(" · ")}</span></p>`;
    })}
    ${handIns.length > MOST_WAITING && html`<p class="note">+ ${handIns.length - MOST_WAITING}</p>`}
  </section>`;
}

function NotMarked() {
  const listed = notMarked.value;
  if (!listed.length) return null;
  return html`<section class="card not-marked">
    <h2>${t("homework.skipped", { count: listed.length })}</h2>
    <ul class="scrolls" tabindex="0" aria-label=${t("homework.skipped", { count: listed.length })}>
      ${listed.map(({ source, kind, text }) => html`<li><span class="kind">${t(`homework.kind.${kind}`)}</span><span><b>${source}</b> ${text}</span></li>`)}
    </ul>
  </section>`;
}

function Results() {
  const [own, found] = [/** @type {Pile} */ (pile.value), book.value];
  const name = (/** @type {string} */ key) => `${own.assignment?.title} ${t(key)}`;
  const zip = () => new Blob([Uint8Array.from(atob(found.feedback_zip), (letter) => letter.charCodeAt(0))]);
  const credits = [1, 0.5, 0].map((value) => ({ value, label: t(`homework.credit.${2 * value}`) }));
  if (!own.assignment || !own.handIns.length) return null;
  const none = !found?.students.length;
  // Without the byte order mark, Excel reads a name such as 张伟 in the computer's old code page.
  return html`<div class="row results">
    <button type="button" class="button primary" disabled=${none} onClick=${() => download(name("homework.file.marks"), "csv", `\ufeff${found.csv}`)}>${t("homework.save_csv")}</button>
    <button type="button" class="button" disabled=${none} onClick=${() => download(name("homework.file.feedback"), "zip", zip())}>${t("homework.save_feedback")}</button>
    <span class="note">${t("homework.credit")}</span>
    <${Select} label=${t("homework.credit")} options=${credits} value=${own.followThrough}
      onChange=${(/** @type {number} */ followThrough) => (pile.value = { ...own, followThrough })} />
  </div>`;
}

export function Marking() {
  if (!pile.value) return null;
  const found = book.value;
  return html`<div class="marking">
    <${Gathering} />
    <${Results} />
    <${Progress} />
    <${Waiting} />
    ${found?.students.length ? html`<${Report} book=${found} digits=${pile.value.assignment?.digits}><${NotMarked} /><//>` : html`<${NotMarked} />`}
  </div>`;
}
