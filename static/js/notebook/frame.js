// Puts the page together from what app/notebook/bundle.py sent. In a frame it shares no keys, styles or state.

/** @import { Kernel } from "./widget.js" */

/** @typedef {Record<string, string>} Files By their paths from static/. */

/** @param {BlobPart} content @param {string} type */
const addressFor = (content, type) => URL.createObjectURL(new Blob([content], { type }));

/** @param {Files} files @param {(content: string, name: string) => string} change @returns {Files} */
const mapped = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [name, change(content, name)]));

/**
 * @param {{html: string, texts: Files, fonts: Files}} bundle
 * @returns {(kernel: Kernel) => HTMLIFrameElement}
 */
export function assemble(bundle) {
  const fonts = mapped(bundle.fonts, (base64, name) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    // A saved figure finds its fonts by their names.
    return `${addressFor(bytes, "")}#${name}`;
  });
  const files = mapped(bundle.texts, (text, name) => {
    if (name.endsWith(".svg")) return addressFor(text, "image/svg+xml");
    if (name.endsWith("js")) return addressFor(`${text}\n//# sourceURL=static/${name}`, "text/javascript");
    const linked = text.replace(/url\("([^"]+)"\)/g, (whole, font) => (fonts[font] ? `url("${fonts[font]}")` : whole));
    return addressFor(linked, "text/css");
  });
  const html = bundle.html.replace(/"static\/([^"]+)"/g, (whole, name) => (files[name] ? `"${files[name]}"` : whole));
  const page = new DOMParser().parseFromString(html, "text/html");

  const nonce = crypto.getRandomValues(new BigUint64Array(2)).join("");
  page.querySelector('[type="importmap"]')?.setAttribute("nonce", nonce);
  // The frame has the notebook's origin, so it is allowed to reach nothing but its own files.
  const content =
    `default-src 'none'; script-src blob: 'nonce-${nonce}'; style-src blob:; style-src-attr 'unsafe-inline'; ` +
    "img-src data: blob:; font-src blob:; connect-src blob:; base-uri 'none'; form-action 'none'";
  page.head.prepend(Object.assign(page.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }));

  const src = addressFor(`<!doctype html>${page.documentElement.outerHTML}`, "text/html;charset=utf-8");
  return (kernel) => {
    const frame = document.createElement("iframe");
    frame.style.cssText = "display: block; box-sizing: border-box; width: 100%; border: 1px solid #8884";
    return Object.assign(frame, { src, title: "Backpath", allow: "clipboard-write; fullscreen", kernel });
  };
}
