// The page's icons, each a path on a 20 × 20 grid.

import { html } from "./html.js";

/** @type {Record<string, string>} */
const FILLED = {
  play: "M6.5 4v12l10-6z",
  pause: "M5.5 4h3.2v12H5.5zM11.3 4h3.2v12h-3.2z",
  next: "M5 5v10l8-5zM13.5 5h1.8v10h-1.8z",
  previous: "M15 5v10l-8-5zM4.7 5h1.8v10H4.7z",
  more: "M3 8.6h2.8v2.8H3zM8.6 8.6h2.8v2.8H8.6zM14.2 8.6H17v2.8h-2.8z",
};

/** @type {Record<string, string>} */
const STROKED = {
  undo: "M7 4 3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
  redo: "m13 4 3.5 3.5L13 11m3.5-3.5H8A4.25 4.25 0 0 0 8 16h4",
  close: "m5 5 10 10M15 5 5 15",
  down: "m6 8 4 4 4-4",
  up: "m6 12 4-4 4 4",
  left: "m12 5-5 5 5 5",
  right: "m8 5 5 5-5 5",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  fit: "M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4",
  check: "m4.5 10.5 3.5 3.5 7.5-8",
  reset: "M4 4v4h4M4.3 8A6.2 6.2 0 1 1 4 11.5",
  sliders: "M3.5 6.5h13M3.5 13.5h13M7.5 4v5M12.5 11v5",
  trash: "M4 6h12M8 6V4h4v2M5.5 6l.7 10h7.6l.7-10",
};

/** @param {{name: string}} props */
export const Icon = ({ name }) =>
  html`<svg class="icon ${name in FILLED ? "filled" : ""}" viewBox="0 0 20 20" aria-hidden="true"><path d=${FILLED[name] ?? STROKED[name]} /></svg>`;
