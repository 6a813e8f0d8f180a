// The header's menu of lessons.

import { catalog } from "../../boot.js";
import { Menu } from "../../controls/choices.js";
import { download } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { fetchText } from "../../state/api.js";
import { startLesson, startLessonFile } from "../../state/lesson.js";
import { notifyError } from "../../state/notices.js";
import { hasWords, t } from "../../state/words.js";
import { chooseFile } from "../files.js";
import { inLanguage } from "./lesson-text.js";

/** @typedef {(typeof catalog.lessons)[number]} Listed */

const own = catalog.lessons.filter(({ name }) => name.startsWith("course."));
const shipped = catalog.lessons.filter((lesson) => !own.includes(lesson));

/** Some have a shorter name for the menu. @param {Listed} lesson */
const lessonName = ({ name, title }) =>
  hasWords(`lesson.name.${name}`) ? t(`lesson.name.${name}`) : inLanguage(title);

/** @param {Listed} lesson */
const item = (lesson) =>
  html`<button type="button" class="item" onClick=${() => startLesson(lesson.name)}>${lessonName(lesson)}</button>`;

function saveSample() {
  const { name } = shipped[0];
  const save = (/** @type {string} */ text) => download(name, "json", JSON.stringify(JSON.parse(text), null, 2));
  fetchText(`api/lessons/${name}`).then(save, notifyError);
}

export const LessonMenu = () =>
  html`<${Menu} class="quiet" button=${t("lesson.menu")}>
    ${own.length > 0 && html`<h2>${t("group.course")}</h2>${own.map(item)}<hr />`}
    ${shipped.map(item)}
    <hr />
    <button type="button" class="item" onClick=${() => chooseFile(startLessonFile)}>${t("lesson.open")}</button>
    <button type="button" class="item" onClick=${saveSample}>${t("lesson.download")}</button>
  <//>`;
