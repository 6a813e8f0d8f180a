// Giving the reader a file, or text on the clipboard.

import { notify } from "../state/notices.js";

/**
 * @param {string} title Becomes the file's name, less what file systems refuse.
 * @param {string} extension
 * @param {Blob | string} content
 */
export function download(title, extension, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(typeof content === "string" ? new Blob([content]) : content);
  link.download = `${
    title
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60) || "network"
  }.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A class's server is often plain HTTP, where browsers leave `navigator.clipboard` out. @param {string} text */
function copyByCommand(text) {
  const copying = new AbortController();
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, copying);
  // With nothing selected, Safari copies only for a page that takes this event.
  document.addEventListener("beforecopy", (event) => event.preventDefault(), copying);
  const copied = document.execCommand("copy");
  copying.abort();
  return copied;
}

/** Whether the clipboard took the text. @param {Promise<string | null>} coming */
async function copyWhenReady(coming) {
  const blob = coming.then((text) => (text === null ? Promise.reject() : new Blob([text], { type: "text/plain" })));
  try {
    await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
    return true;
  } catch {
    return false;
  }
}

/**
 * Call it in the click itself, since Safari refuses once anything has been awaited: text that takes time is given as
 * a promise. Null leaves the clipboard as it is.
 * @param {string | Promise<string | null>} given
 * @returns {Promise<string | null>} The text.
 */
export async function copy(given) {
  const atOnce = typeof given === "string" && !navigator.clipboard;
  const written = atOnce ? copyByCommand(given) : await copyWhenReady(Promise.resolve(given));
  const text = await given;
  if (text === null) return null;
  if (written || copyByCommand(text)) notify({ said: { key: "clipboard.copied" } });
  else if (typeof given === "string") notify({ said: { key: "clipboard.refused" }, tone: "error" });
  else notify({ said: { key: "clipboard.ready" }, action: { label: { key: "weights.copy" }, run: () => copy(text) } });
  return text;
}
