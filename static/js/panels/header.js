// The bar at the top: the network's menu, the tabs and the page-wide commands.

import * as d3 from "d3";
import { useLayoutEffect, useRef } from "preact/hooks";
import { boot, catalog } from "../boot.js";
import { Counter, Menu } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { invited } from "../editor/text-box.js";
import { newGraph } from "../model/as-equations.js";
import { newNetwork } from "../model/edits.js";
import { tooBigForLink } from "../state/address-bar.js";
import { fetchToOpen } from "../state/api.js";
import { canRedo, canUndo, edit, fetchExample, network, open, redo, undo } from "../state/document.js";
import { exampleTitle, titleOf } from "../state/names.js";
import { notifyError } from "../state/notices.js";
import { digits, narrow } from "../state/preferences.js";
import { TABS, tab } from "../state/view.js";
import { language, t } from "../state/words.js";
import { ExportMenu } from "./export/export-menu.js";
import { chooseFile, copyLink, save } from "./files.js";
import { LessonMenu } from "./lessons/lesson-menu.js";
import { present } from "./presenter.js";
import { Recent } from "./recent.js";

/** @param {{onClick: () => unknown, children: any}} props */
const Item = ({ onClick, children }) =>
  html`<button type="button" class="item" onClick=${onClick}>${children}</button>`;

/** @param {{name: string, group: string}} listed */
async function openExample({ name, group }) {
  const example = await fetchToOpen(() => fetchExample(name)).catch(notifyError);
  if (!example) return;
  open(example);
  if (group === "training") tab.value = "train";
  else if (tab.peek() === "train") tab.value = "trace";
}

function newEquations() {
  invited.value = true;
  open(newGraph());
  tab.value = "trace";
}

/** Enter, or leaving the box, takes the new name; Esc leaves the old one. */
function TitleBox() {
  const own = network.value.title ? titleOf(network.value) : "";
  /** @param {Event} event */
  function rename(event) {
    const typed = /** @type {HTMLInputElement} */ (event.target).value.trim();
    if (typed !== (network.peek().title ? titleOf(network.peek()) : ""))
      edit({ ...network.peek(), title: typed || undefined });
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") /** @type {HTMLInputElement} */ (event.target).value = own;
    if (event.key === "Enter") rename(event);
  }
  const ref = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    if (ref.current) ref.current.value = own;
  }, [own]);
  return html`<input class="text" maxlength="200" aria-label=${t("network.title")} placeholder=${t("network.title")}
    ref=${ref} onBlur=${rename} onKeyDown=${onKeyDown} />`;
}

function NetworkChoices() {
  const { source } = network.value;
  const groups = d3.group(catalog.examples, ({ group }) => group);
  return html`<div class="own">
      <${TitleBox} />
      <${Item} onClick=${() => open(newNetwork(false))}>${t("network.new")}<//>
      <${Item} onClick=${() => open(newNetwork(true))}>${t("network.new_recurrent")}<//>
      <${Item} onClick=${newEquations}>${t("network.new_equations")}<//>
      <${Item} onClick=${() => chooseFile()}>${t("file.open")}<//>
      <${Item} onClick=${save}>${t("file.save")}<//>
    </div>
    ${source && html`<p class="note">${t("network.source", { source })}</p>`}
    ${narrow.value && html`<${Recent} few=${3} />`}
    <div class="examples">
      ${[...groups].map(
        ([group, examples]) => html`<section>
          <h2>${t(`group.${group}`)}</h2>
          ${examples.map((example) => html`<${Item} onClick=${() => openExample(example)}>${exampleTitle(example)}<//>`)}
        </section>`,
      )}
    </div>
    ${!narrow.value && html`<${Recent} few=${6} />`}`;
}

function LanguageSwitch() {
  const other = language.value === "en" ? "zh" : "en";
  return html`<button type="button" class="button quiet" id="language" lang=${other} onClick=${() => (language.value = other)}>${t("language.other")}</button>`;
}

function Settings() {
  return html`<div class="setting"><span>${t("settings.digits")}</span>
      <${Counter} value=${digits.value} min=${2} max=${15} label=${t("settings.digits")} onChange=${(/** @type {number} */ next) => (digits.value = next)} />
    </div>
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

const Title = () => html`<span class="title">${titleOf(network.value)}</span>`;

export function Header() {
  return html`<header class="header">
    <h1>Backpath</h1>
    <${Menu} class="network-button" panelClass="network-menu" button=${html`<${Title} /><${Icon} name="down" />`}><${NetworkChoices} /><//>
    <${Tabs} />
    <div class="commands">
      <${Undo} />
      <${LessonMenu} />
      <${ExportMenu} />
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
