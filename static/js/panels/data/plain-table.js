// A table of cells to look at, not to edit.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../../controls/html.js";
import { format } from "../../model/numbers.js";
import { t } from "../../state/words.js";

const MOST_CELLS = 3000;
const FEWEST_ROWS = 10;
const MOST_ROWS = 100;

/**
 * Shows the first rows, or those around a faulty cell.
 * @param {{label: string, heads: any[], count: number, rowAt: (row: number) => (number | string | null)[], rowName: (row: number) => string | number, columnClass: (column: number) => string, fault?: number[]}} props
 */
export function PlainTable({ label, heads, count, rowAt, rowName, columnClass, fault }) {
  const faulty = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => faulty.current?.scrollIntoView({ block: "center", inline: "nearest" }), [fault?.join()]);
  const most = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, Math.floor(MOST_CELLS / heads.length)));
  const first = fault && fault[0] >= most ? fault[0] - Math.floor(most / 2) : 0;
  const rows = Array.from({ length: Math.min(most, count - first) }, (_, at) => first + at);
  const classes = heads.map((_, column) => columnClass(column));
  return html`<div class="plain-table scrolls" tabindex="0" role="region" aria-label=${label}>
    <table>
      <thead><tr><td></td>${heads.map((head, column) => html`<th scope="col" class=${classes[column]}>${head}</th>`)}</tr></thead>
      <tbody>${rows.map(
        (row) =>
          html`<tr><th scope="row">${rowName(row)}</th>${rowAt(row).map((cell, column) => {
            const wrong = fault?.[0] === row && fault[1] === column;
            return html`<td ref=${wrong ? faulty : undefined} class="${classes[column]} ${wrong ? "faulty" : ""}">${typeof cell === "number" ? format(cell, 10) : cell}</td>`;
          })}</tr>`,
      )}</tbody>
    </table>
    ${rows.length < count && html`<p class="note">${t("data.some_rows", { shown: rows.length, count: count.toLocaleString("en") })}</p>`}
  </div>`;
}
