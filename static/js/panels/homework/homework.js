// The page of a student who does an assignment, or of someone who marks it. It has no tab that would show answers.

import { useLayoutEffect } from "preact/hooks";
import { boot } from "../../boot.js";
import { html } from "../../controls/html.js";
import { open } from "../../state/document.js";
import { doing, pile } from "../../state/homework.js";
import { t } from "../../state/words.js";
import { setTrail, trail } from "../../state/work.js";
import { Notices, Trouble } from "../banners.js";
import { LanguageSwitch } from "../header.js";
import { Marking } from "./marking.js";
import { keepNotation } from "./notation.js";
import { Student } from "./student.js";

export { openEntries, openFiles, openLink, startPile } from "./opening.js";
export { Picker } from "./picker.js";
export { editFile } from "./reopening.js";
export { SetPanel, startDraft } from "./set-panel.js";

/** Goes back to what was open before. The homework stays in Recent. */
function close() {
  const { works, at } = trail.peek();
  if (at > 0) setTrail(works, at - 1);
  else open(boot.network);
}

/** The usual keys would play, undo and save a network that is not what this page is about. */
function keepKeys() {
  const stop = (/** @type {KeyboardEvent} */ event) => event.stopPropagation();
  document.addEventListener("keydown", stop);
  return () => document.removeEventListener("keydown", stop);
}

export function HomeworkPage() {
  useLayoutEffect(keepNotation, []);
  useLayoutEffect(keepKeys, []);
  return html`<header class="header homework-header">
      <h1>Backpath</h1>
      <span class="role">${t(pile.value ? "homework.marking" : "homework.menu")}</span>
      <div class="commands">
        <${LanguageSwitch} />
        <button type="button" class="button" title=${t("homework.close.hint")} onClick=${close}>${t("homework.close")}</button>
      </div>
    </header>
    <main class="homework">
      <${Trouble} />
      ${pile.value ? html`<${Marking} />` : doing.value && html`<${Student} />`}
    </main>
    <${Notices} />`;
}
