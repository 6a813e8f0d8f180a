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

/** @param {string} text */
export async function copy(text) {
  // A class's server is often plain HTTP, where browsers leave `navigator.clipboard` out.
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = await (navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  ) ?? document.execCommand("copy"));
  document.removeEventListener("copy", fill);
  notify(copied ? { said: { key: "clipboard.copied" } } : { said: { key: "clipboard.refused" }, tone: "error" });
}
