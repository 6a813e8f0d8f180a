// The Data tab: where samples come from, and the samples themselves.

import { useEffect, useState } from "preact/hooks";
import { html } from "../../controls/html.js";
import { isGraph } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { draft, importing, readTable, TABLE_ENDINGS } from "../../state/importing.js";
import { t } from "../../state/words.js";
import { GraphData } from "./graph-data.js";
import { Import } from "./import.js";
import { Samples } from "./samples.js";
import { SetPicker, SetSettings } from "./set-picker.js";

/** Text that is pasted anywhere but into a field or the samples is a table. @param {ClipboardEvent} event */
function onPaste(event) {
  const target = /** @type {Element} */ (event.target);
  if (event.defaultPrevented || target.closest("input, textarea:not(.paste-here)")) return;
  const [text, file] = [event.clipboardData?.getData("text/plain"), event.clipboardData?.files[0]];
  event.preventDefault();
  // Spreadsheets put a picture of the cells on the clipboard beside their text.
  if (text?.trim()) readTable(new Blob([text]), t("data.pasted"));
  else if (file) readTable(file, file.name);
}

/** @param {Event} event */
function onChosen(event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.files?.[0]) readTable(input.files[0], input.files[0].name);
  input.value = "";
}

function DropZone() {
  const [over, setOver] = useState(false);
  const leave = () => setOver(false);
  return html`<div class="drop-zone ${over ? "over" : ""}" onDragOver=${() => setOver(true)} onDragLeave=${leave} onDrop=${leave}>
    <textarea class="paste-here" rows="2" placeholder=${t("data.drop")} aria-label=${t("data.drop")}
      onChange=${(/** @type {any} */ event) => event.target.value.trim() && readTable(new Blob([event.target.value]), t("data.pasted"))} />
    <label class="button small">${t("data.choose_file")}
      <input class="unseen" type="file" accept="${TABLE_ENDINGS},text/csv,text/plain" onChange=${onChosen} /></label>
    ${draft.value?.table && !importing.value && html`<button type="button" class="button small quiet" onClick=${() => (importing.value = true)}>${t("data.pick_again")}</button>`}
  </div>`;
}

export const DataTab = () => html`<${isGraph(network.value) ? GraphData : NetworkData} />`;

function NetworkData() {
  useEffect(() => {
    addEventListener("paste", onPaste);
    return () => removeEventListener("paste", onPaste);
  }, []);
  if (importing.value) return html`<div class="data-panels"><${Import} /></div>`;
  return html`<div class="data-panels">
    <section class="card sources editing">
      <h2>${t("data.own")}</h2>
      <${DropZone} />
      <h2>${t("data.built_in")}</h2>
      <${SetPicker} /><${SetSettings} />
    </section>
    <${Samples} />
  </div>`;
}
