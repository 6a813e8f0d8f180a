// The header's Help: the manual, in a dialog over the page.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useLive } from "../controls/hooks.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { hasWords, language, say, t } from "../state/words.js";

/** The manual's links to the page have the address at which `backpath` serves it. Here they lead to this page. */
const OWN_PAGE = "http://127.0.0.1:8000/#";
/** A link to a page of the manual, to a section, or both. */
const IN_MANUAL = /^(?:(?:.*\/docs\/)?([\w-]+)\.md)?(?:#(.*))?$/;
/** The pages that are written in each language. */
const TRANSLATED = ["tour"];

const isOpen = signal(false);
/** Where the reader is. `scroll` is noted as they leave, so that they come back to the same lines. */
const place = signal({ name: "tour", anchor: "", scroll: 0 });

/** @param {string} name @param {string} anchor */
export function showManual(name, anchor = "") {
  place.value = { name, anchor, scroll: 0 };
  isOpen.value = true;
}

/** @param {string} name */
const inOwnLanguage = (name) =>
  language.value !== "en" && TRANSLATED.includes(name) ? `${name}.${language.value}` : name;

/** @param {HTMLElement} article @param {string} text Of a page that ships. @param {() => void} close */
function fill(article, text, close) {
  article.innerHTML = text;
  for (const wide of article.querySelectorAll("table")) wide.setAttribute("tabindex", "0");
  for (const link of article.querySelectorAll("a")) {
    const address = link.getAttribute("href") ?? "";
    const [within, name = place.peek().name, anchor = ""] = IN_MANUAL.exec(address) ?? [];
    const instead = (/** @type {() => void} */ act) =>
      link.addEventListener("click", (event) => {
        event.preventDefault();
        act();
      });
    if (address.startsWith(OWN_PAGE)) {
      link.href = new URL(link.hash, location.href).href;
      instead(() => {
        close();
        location.hash = link.hash;
      });
    } else if (within) {
      link.href = "#";
      instead(() => showManual(name, decodeURIComponent(anchor)));
    } else if (address.startsWith("https:")) link.target = "_blank";
    // Any other is to a file of the source, which is not served.
    else link.replaceWith(...link.childNodes);
  }
}

/** @param {{titles: Record<string, string>}} props */
const Contents = ({ titles }) =>
  Object.keys(titles)
    .filter((name) => !name.includes("."))
    .map(
      (name) => html`<button type="button" aria-current=${name === place.value.name ? "page" : undefined}
        onClick=${() => showManual(name)}>${hasWords(`help.page.${name}`) ? t(`help.page.${name}`) : titles[inOwnLanguage(name)]}</button>`,
    );

function Manual() {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const article = useRef(/** @type {HTMLElement | null} */ (null));
  const titles = useRef({});
  const here = place.value;
  const name = inOwnLanguage(here.name);
  const { data, query, error } = useLive(() => ({ path: `api/manual/${name}`, name }), [name]);
  const text = query?.name === name ? data.html : "";
  titles.current = data?.titles ?? titles.current;

  useLayoutEffect(() => {
    dialog.current?.showModal();
    article.current?.focus();
  }, []);
  useLayoutEffect(() => void (article.current && fill(article.current, text, close)), [text]);
  useLayoutEffect(() => {
    const heading = !here.scroll && article.current?.querySelector(`[data-anchor="${CSS.escape(here.anchor)}"]`);
    const top = heading instanceof HTMLElement ? heading.offsetTop - 16 : here.scroll;
    // A picture has no height until it is decoded.
    const pictures = [...(article.current?.querySelectorAll("img") ?? [])].map((picture) => picture.decode());
    Promise.allSettled(pictures).then(() => here === place.peek() && article.current?.scrollTo(0, top));
  }, [text, here]);

  function close() {
    place.peek().scroll = article.current?.scrollTop ?? 0;
    dialog.current?.close();
  }

  const english = name === here.name && language.value !== "en";
  const note = text ? english && t("help.untranslated") : error ? say(error.said) : t("help.loading");
  return html`<dialog class="manual" ref=${dialog} aria-label=${t("help.title")} onCancel=${close} onClose=${() => (isOpen.value = false)}
    onClick=${(/** @type {MouseEvent} */ event) => event.target === dialog.current && close()}>
    <nav aria-label=${t("help.contents")}><${Contents} titles=${titles.current} /></nav>
    <button type="button" class="button quiet square" aria-label=${t("help.close")} title=${t("help.close")} onClick=${close}><${Icon} name="close" /></button>
    <p class="note" role="status">${note}</p>
    <article ref=${article} tabindex="0" lang=${english ? "en" : undefined}></article>
  </dialog>`;
}

export const Help = () =>
  html`<button type="button" class="button quiet" aria-haspopup="dialog" onClick=${() => (isOpen.value = true)}>${t("help.title")}</button>
    ${isOpen.value && html`<${Manual} />`}`;
