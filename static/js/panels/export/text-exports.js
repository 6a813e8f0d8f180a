// The exports that are text: files that the server writes, and commands and links for the clipboard.

import { boot } from "../../boot.js";
import { copy, download } from "../../controls/handing-out.js";
import { stringify } from "../../model/json.js";
import { fetchText } from "../../state/api.js";
import { network } from "../../state/document.js";
import { titleOf } from "../../state/names.js";
import { notifyError } from "../../state/notices.js";
import { digits } from "../../state/preferences.js";
import { updateOptions } from "../../state/training.js";
import { language } from "../../state/words.js";
import { copyLinkTo } from "../files.js";

/** Excel reads a table as UTF-8 only after a byte order mark. @param {string} table */
const marked = (table) => (/\P{ASCII}/u.test(table) ? `\ufeff${table}` : table);

/**
 * @param {string} path @param {string} extension @param {string} suffix Tells the file from the network's own.
 * @param {object} [options] To send beside the document.
 */
export function saveAnswer(path, extension, suffix = "", options = undefined) {
  const title = titleOf(network.peek());
  const titled = { ...network.peek(), title };
  return fetchText(path, options ? { network: titled, ...options } : titled).then(
    (text) => download(`${title.slice(0, 45)} ${suffix}`, extension, extension === "csv" ? marked(text) : text),
    notifyError,
  );
}

/** @typedef {{extent?: string, layer?: number}} Portion How much of a large network's solution is wanted. */

/** @param {boolean} answers @param {Portion} portion */
export function solutionQuery(answers, portion) {
  const fields = Object.entries({ answers, digits: Math.max(4, digits.peek()), ...portion });
  return fields.flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`)).join("&");
}

/** @param {boolean} answers @param {Portion} portion */
export function saveLatex(answers, portion = {}) {
  const path = `api/export/latex?${solutionQuery(answers, portion)}&language=${language.peek()}`;
  return saveAnswer(path, "tex", answers ? "solution" : "exercise", updateOptions());
}

/** Linux refuses a single argument of 128 KiB, and a character may take three bytes. */
const LONGEST_ARGUMENT = 40_000;

export function copyCurl() {
  // With its own escape for the apostrophe, JSON has nothing left that could end a shell's single quotes.
  const body = stringify(network.peek()).replaceAll("'", "\\u0027");
  // A page that has no HTTP API of its own names the one that `backpath` serves by default.
  const url = new URL("api/trace", boot.http ? location.href : "http://127.0.0.1:8000/").href.replaceAll("'", "%27");
  const data = body.length > LONGEST_ARGUMENT ? `@- <<'JSON'\n${body}\nJSON` : `'${body}'`;
  return copy(`curl '${url}' -H 'Content-Type: application/json' --data-binary ${data}\n`);
}

/** @param {string} src */
function frameOf(src) {
  // An element of a document without a window loads nothing, and serialising it escapes the title.
  const frame = document.implementation.createHTMLDocument().createElement("iframe");
  return Object.assign(frame, { src, title: titleOf(network.peek()), width: "100%", height: "640" }).outerHTML;
}

/** @param {boolean} asFrame Whether to copy an iframe's HTML and not only its address. */
export const copyEmbed = (asFrame) =>
  copyLinkTo({ embed: "true", presenting: undefined }, asFrame ? frameOf : undefined);
