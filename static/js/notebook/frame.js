// Puts the page together from what app/notebook/bundle.py sent. In a frame it shares no keys, styles or state.

/** @import { Kernel } from "./widget.js" */

/** @typedef {Record<string, string>} Files By their names, such as "static/js/main.js". */

/** @param {BlobPart} content @param {string} type */
const addressFor = (content, type) => URL.createObjectURL(new Blob([content], { type }));

/** @param {Files} files @param {(content: string, name: string) => string} change @returns {Files} */
const mapped = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [name, change(content, name)]));

/**
 * @param {{html: string, named: Files, scripts: Files, styles: Files, assets: Files}} bundle
 * @returns {(kernel: Kernel) => HTMLIFrameElement}
 */
export function assemble(bundle) {
  const assets = mapped(bundle.assets, (base64, name) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    // A saved figure finds its fonts by their names.
    return `${addressFor(bytes, name.endsWith(".svg") ? "image/svg+xml" : "")}#${name}`;
  });
  const styles = mapped(bundle.styles, (text) => {
    const linked = text.replace(/url\("(static\/[^"]+)"\)/g, (_, name) => `url("${assets[name]}")`);
    return addressFor(linked, "text/css");
  });
  const scripts = mapped(bundle.scripts, (text, name) =>
    addressFor(`${text}\n//# sourceURL=${name}`, "text/javascript"),
  );
  const addresses = { ...assets, ...styles, ...scripts };

  const page = new DOMParser().parseFromString(bundle.html, "text/html");
  for (const attribute of ["href", "src"]) {
    for (const element of page.querySelectorAll(`[${attribute}^="static/"]`)) {
      element.setAttribute(attribute, addresses[String(element.getAttribute(attribute))]);
    }
  }
  page.querySelector("[data-main]")?.setAttribute("data-main", scripts["static/js/notebook/start.js"]);

  const nonce = crypto.getRandomValues(new BigUint64Array(2)).join("");
  const importMap = /** @type {HTMLElement} */ (page.querySelector('[type="importmap"]'));
  importMap.textContent = JSON.stringify({ imports: { ...scripts, ...mapped(bundle.named, (name) => scripts[name]) } });
  importMap.setAttribute("nonce", nonce);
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
