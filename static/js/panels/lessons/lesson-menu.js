// The header's menu of lessons.

import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { LESSONS, startLesson, startLessonFile } from "../../state/lesson.js";
import { t } from "../../state/words.js";
import { chooseFile } from "../files.js";

export const LessonMenu = () =>
  html`<${Menu} class="quiet" button=${t("lesson.menu")}>
    ${LESSONS.map((name) => html`<button type="button" class="item" onClick=${() => startLesson(name)}>${t(`lesson.name.${name}`)}</button>`)}
    <hr />
    <button type="button" class="item" onClick=${() => chooseFile(startLessonFile)}>${t("lesson.open")}</button>
    <a class="item" href="static/lessons/${LESSONS[0]}.json" download>${t("lesson.download")}</a>
  <//>`;
