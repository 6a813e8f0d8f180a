// The examples in the network's menu: by a course's weeks, and searched by typing.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { boot, catalog } from "../boot.js";
import { Item } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { fetchToOpen } from "../state/api.js";
import { fetchExample, open } from "../state/document.js";
import { exampleTitle } from "../state/names.js";
import { notifyError } from "../state/notices.js";
import { tab } from "../state/view.js";
import { t } from "../state/words.js";

/** @typedef {(typeof catalog.examples)[number]} Listed */

/** @param {Listed} listed */
async function openExample({ name, train }) {
  const example = await fetchToOpen(() => fetchExample(name)).catch(notifyError);
  if (!example) return;
  open(example);
  if (train) tab.value = "train";
  else if (tab.peek() === "train") tab.value = "trace";
}

/** @param {Listed} listed */
const headingOf = ({ group, week }) =>
  week ? t("examples.week", { week, subject: t(`group.${group}`) }) : t(`group.${group}`);

/** Without what people type in several ways: case, width, accents, punctuation, and -ise or -ize. @param {string} text */
const plain = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{P}]/gu, "")
    .replaceAll("iz", "is");

/** Each word must be found, in either language. "Week 3" and "第3周" ask for a week. @param {string} typed */
function search(typed) {
  const wanted = plain(typed);
  const [whole, week] = /(?:week|第)\s*(\d+)\s*周?/.exec(wanted) ?? [""];
  const words = wanted.replace(whole, " ").split(/\s+/);
  return catalog.examples.filter((listed) => {
    const { name, title, group, keywords } = listed;
    const translated = Object.values(boot.strings).flatMap((own) => [own[`example.${name}`], own[`group.${group}`]]);
    const text = plain([name, title, keywords, ...translated].join(" "));
    return (!week || listed.week === Number(week)) && words.every((word) => text.includes(word));
  });
}

export function Examples() {
  const [typed, setTyped] = useState("");
  const box = useRef(/** @type {HTMLInputElement | null} */ (null));
  const list = useRef(/** @type {HTMLDivElement | null} */ (null));
  const found = search(typed);
  // On a touch screen the focus would put a keyboard over the list.
  useLayoutEffect(() => {
    if (matchMedia("(hover: hover)").matches) box.current?.focus({ preventScroll: true });
  }, []);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.isComposing || !typed.trim()) return;
    // The focus goes back to the menu's button, which the same key would press.
    event.preventDefault();
    list.current?.querySelector("button")?.click();
  }

  return html`<input type="search" class="text search" autocomplete="off" aria-label=${t("examples.search")} placeholder=${t("examples.search")}
      ref=${box} value=${typed} onKeyDown=${onKeyDown} onInput=${() => setTyped(box.current?.value ?? "")} />
    <p role="status" class=${found.length ? "unseen" : "note"}>
      ${typed && (found.length ? t("examples.found", { count: found.length }) : t("examples.none", { words: typed.trim() }))}
    </p>
    <div class="examples" ref=${list}>
      ${[...Map.groupBy(found, headingOf)].map(
        ([heading, examples]) => html`<section key=${heading}>
          <h2>${heading}</h2>
          ${examples.map((example) => html`<${Item} key=${example.name} onClick=${() => openExample(example)}>${exampleTitle(example)}<//>`)}
        </section>`,
      )}
    </div>`;
}
