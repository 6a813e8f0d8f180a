// Where homework joins the page: its menu, and the places that its views take.

import { useLayoutEffect } from "preact/hooks";
import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { draft, views, withHomework } from "../../state/homework.js";
import { t } from "../../state/words.js";
import { chooseFile } from "../files.js";

/** @param {{view: "HomeworkPage" | "SetPanel" | "Picker"}} props */
export function Homework({ view }) {
  useLayoutEffect(views.load, []);
  const View = views.library.value?.[view];
  return View && html`<${View} />`;
}

/** @param {File} file */
const edit = (file) => withHomework(({ editFile }) => editFile(file));

export const HomeworkMenu = () =>
  html`<${Menu} class="small editing" button=${html`${t("homework.menu")}<${Icon} name="down" />`}>
    <button type="button" class="item" onClick=${() => withHomework(({ startDraft }) => startDraft())}>${t(draft.value ? "homework.menu.resume" : "homework.menu.set")}</button>
    <button type="button" class="item" onClick=${() => chooseFile(edit)}>${t("homework.menu.edit")}</button>
    <button type="button" class="item" onClick=${() => chooseFile()}>${t("homework.menu.open")}</button>
    <button type="button" class="item" onClick=${() => withHomework(({ startPile }) => startPile())}>${t("homework.menu.mark")}</button>
  <//>`;
