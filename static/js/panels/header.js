// The bar at the top: the network's menu, the tabs and the page-wide commands.

import { boot } from "../boot.js";
import { Counter, Item, Menu } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { tooBigForLink } from "../state/address-bar.js";
import { canRedo, canUndo, redo, undo } from "../state/document.js";
import { digits, narrow } from "../state/preferences.js";
import { TABS, tab } from "../state/view.js";
import { language, t } from "../state/words.js";
import { ExportMenu } from "./export/export-menu.js";
import { copyLink } from "./files.js";
import { Help } from "./help.js";
import { LessonMenu } from "./lessons/lesson-menu.js";
import { NetworkMenu } from "./network-menu.js";
import { NotationChoice } from "./notation-choice.js";
import { present } from "./presenter.js";

export function LanguageSwitch() {
  const other = language.value === "en" ? "zh" : "en";
  return html`<button type="button" class="button quiet" id="language" lang=${other} onClick=${() => (language.value = other)}>${t("language.other")}</button>`;
}

function Settings() {
  return html`<div class="setting"><span>${t("settings.digits")}</span>
      <${Counter} value=${digits.value} min=${2} max=${15} label=${t("settings.digits")} onChange=${(/** @type {number} */ next) => (digits.value = next)} />
    </div>
    <${NotationChoice} />
    <${Item} onClick=${present}>${t("presenter.start")}<//>
    ${narrow.value && html`<${Item} onClick=${copyLink}>${t("link.copy")}<//>`}
    ${boot.http && html`<a class="item" href="docs" target="_blank">${t("settings.api")}</a>`}
    <h2>${t("keys.title")}</h2>
    <dl class="keys">
      ${["play", "step", "rest", "walk", "nudge", "undo", "zoom"].map((key) => html`<dt><kbd>${t(`keys.${key}.key`)}</kbd></dt><dd>${t(`keys.${key}`)}</dd>`)}
    </dl>`;
}

function Tabs() {
  return html`<nav class="tabs" aria-label=${t("tabs.label")}>
    ${TABS.map(
      (name) => html`<button type="button" data-tab=${name} aria-current=${tab.value === name ? "page" : undefined}
        onClick=${() => (tab.value = name)}>${t(`tab.${name}`)}</button>`,
    )}
  </nav>`;
}

function Undo() {
  return html`<button type="button" class="button quiet square" aria-label=${t("edit.undo")} title=${t("edit.undo")} disabled=${!canUndo.value} onClick=${undo}><${Icon} name="undo" /></button>
    <button type="button" class="button quiet square" aria-label=${t("edit.redo")} title=${t("edit.redo")} disabled=${!canRedo.value} onClick=${redo}><${Icon} name="redo" /></button>`;
}

export function Header() {
  return html`<header class="header">
    <h1>Backpath</h1>
    <${NetworkMenu} />
    <${Tabs} />
    <div class="commands">
      <${Undo} />
      <${LessonMenu} />
      <${ExportMenu} />
      <${Help} />
      <${LanguageSwitch} />
      <${Menu} class="quiet square" label=${t("settings.label")} button=${html`<${Icon} name="sliders" />`}><${Settings} /><//>
      ${
        !narrow.value &&
        html`<button type="button" class="button" title=${tooBigForLink.value ? t("link.too_big") : undefined} onClick=${copyLink}>
        ${t(tooBigForLink.value ? "link.too_big_short" : "link.copy")}</button>`
      }
    </div>
  </header>`;
}
