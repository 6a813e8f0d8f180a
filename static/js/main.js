// Starts the page.

import { computed, effect } from "@preact/signals";
import { render } from "preact";
import { keepFocus } from "./controls/focus.js";
import { html } from "./controls/html.js";
import { openDropped } from "./panels/files.js";
import { listenToKeys } from "./panels/keyboard.js";
import { Loading } from "./panels/loading.js";
import { Page } from "./panels/page.js";
import { startAddressBar } from "./state/address-bar.js";
import { waiting } from "./state/api.js";
import { network } from "./state/document.js";
import { titleOf } from "./state/names.js";
import { measureRem } from "./state/preferences.js";
import { current, refusal, stale } from "./state/trace.js";
import { embedded, presenting } from "./state/view.js";
import { language } from "./state/words.js";

// A link may have to wait for the engine before there is anything else to show.
const loading = document.getElementById("loading");
if (loading) render(html`<${Loading} />`, loading);
await startAddressBar();

const root = document.documentElement;
// Setting the language restyles the whole page, so it must not happen along with every edit.
effect(() => void root.setAttribute("lang", language.value === "zh" ? "zh-Hans" : language.value));
const title = computed(() => `${titleOf(network.value)} · Backpath`);
effect(() => {
  document.title = title.value;
});
for (const [name, state] of Object.entries({ presenting, embedded, stale })) {
  effect(() => void root.classList.toggle(name, state.value));
}
effect(() => {
  presenting.value;
  measureRem();
});
effect(() => void root.toggleAttribute("data-settled", (current.value || !!refusal.value) && waiting.value === 0));

// A file dropped outside any drop zone would otherwise replace the page.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (event.defaultPrevented || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  openDropped(event.dataTransfer);
});

listenToKeys();
keepFocus();
render(html`<${Page} />`, /** @type {HTMLElement} */ (document.getElementById("page")));
