// The header's menu of networks: the one on show, new ones, the examples and stored work.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Item, Menu } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { invited } from "../editor/text-box.js";
import { newGraph } from "../model/as-equations.js";
import { newNetwork } from "../model/layer-edits.js";
import { edit, network, open } from "../state/document.js";
import { titleOf } from "../state/names.js";
import { narrow } from "../state/preferences.js";
import { tab } from "../state/view.js";
import { t } from "../state/words.js";
import { Examples } from "./examples.js";
import { chooseFile, save } from "./files.js";
import { Recent } from "./recent.js";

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
  return html`<div class="own">
      <${TitleBox} />
      <${Item} onClick=${() => open(newNetwork(false))}>${t("network.new")}<//>
      <${Item} onClick=${() => open(newNetwork(true))}>${t("network.new_recurrent")}<//>
      <${Item} onClick=${newEquations}>${t("network.new_equations")}<//>
      <${Item} onClick=${() => chooseFile()}>${t("file.open")}<//>
      <${Item} onClick=${save}>${t("file.save")}<//>
    </div>
    ${source && html`<p class="note">${t("network.source", { source })}</p>`}
    <${Recent} few=${narrow.value ? 3 : 4} />
    <${Examples} />`;
}

const Title = () => html`<span class="title">${titleOf(network.value)}</span>`;

export const NetworkMenu = () =>
  html`<${Menu} class="network-button" panelClass="network-menu" button=${html`<${Title} /><${Icon} name="down" />`}><${NetworkChoices} /><//>`;
