// The list of stored work in the network's menu.

import { useEffect, useState } from "preact/hooks";
import { catalog } from "../boot.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { exampleTitle } from "../state/names.js";
import { notify } from "../state/notices.js";
import { keyOf, recallEntry, recent, remove, writes } from "../state/saving.js";
import { language, say, t } from "../state/words.js";
import { show, work } from "../state/work.js";

/** @import { Summary } from "../state/store.js" */

/** @param {Summary} entry */
function nameOf({ title, untitled }) {
  const example = catalog.examples.find((other) => other.title === title);
  return example ? exampleTitle(example) : title || say(untitled);
}

/** The time of day, with the date unless it is today. @param {number} saved */
function when(saved) {
  const today = new Date(saved).toDateString() === new Date().toDateString();
  return new Date(saved).toLocaleString(language.value, {
    dateStyle: today ? undefined : "medium",
    timeStyle: "short",
  });
}

/** @param {Summary} entry */
async function openEntry(entry) {
  const found = await recallEntry(entry);
  if (found) show(found);
  else notify({ said: { key: "recent.gone" }, tone: "error" });
}

/** @param {Summary} entry */
async function removeEntry(entry) {
  const run = await remove(entry);
  notify({
    said: { key: "recent.removed", args: { name: nameOf(entry) } },
    action: { label: { key: "edit.undo" }, run },
  });
}

/** @param {{entry: Summary}} props */
function Entry({ entry }) {
  const name = nameOf(entry);
  const open = keyOf(work.value) === entry.key;
  const label = t("recent.remove", { name });
  return html`<li aria-current=${open || undefined}>
    <button type="button" class="item" title=${name} onClick=${() => openEntry(entry)}>
      <span class="name">${name}</span>
      <small>${[open ? t("recent.open") : when(entry.saved), ...entry.notes.map((note) => say(note))].join(" · ")}</small>
    </button>
    <button type="button" class="button quiet square small" aria-label=${label} title=${label} onClick=${() => removeEntry(entry)}><${Icon} name="close" /></button>
  </li>`;
}

/** @param {{few: number}} props How many entries show at first. */
export function Recent({ few }) {
  const [entries, setEntries] = useState(/** @type {Summary[]} */ ([]));
  const [all, setAll] = useState(false);
  useEffect(() => void recent().then(setEntries), [writes.value]);
  if (!entries.length) return null;
  return html`<section class="recent">
    <h2>${t("recent.title")}</h2>
    <ul>${entries.slice(0, all ? undefined : few).map((entry) => html`<${Entry} key=${entry.key} entry=${entry} />`)}</ul>
    ${
      entries.length > few &&
      html`<button type="button" class="button quiet small" aria-expanded=${all} onClick=${() => setAll(!all)}>
        ${all ? t("recent.fewer") : t("recent.all", { count: entries.length })}</button>`
    }
  </section>`;
}
