// Draws the triangle: as numbers where they fit, as a heatmap where they do not, with its sums along two edges.

import * as d3 from "d3";
import { useMemo } from "preact/hooks";
import { stepTicks } from "../../charts/axes.js";
import { HeatCanvas } from "../../charts/heat-canvas.js";
import { mathsText } from "../../charts/maths-text.js";
import { palette, signedColour } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { lossLetter } from "../../model/network.js";
import { format, formatWithin, largest } from "../../model/numbers.js";
import { network } from "../../state/document.js";
import { beat } from "../../state/playback.js";
import { digits } from "../../state/preferences.js";
import { logColours } from "../../state/through-time.js";
import { followedLoss } from "../../state/view.js";
import { show, t } from "../../state/words.js";

/** @import { Grid } from "../../charts/heat-canvas.js" */
/** @import { View } from "./zoom.js" */

/**
 * Where everything lies, for a view of the table in a box.
 * @param {View} view
 * @param {number} width
 * @param {number} height
 * @param {number} em
 * @param {boolean} sums
 */
export function frameOf(view, width, height, em, sums) {
  const left = (1.7 + 0.42 * String(view.t + view.rows).length) * em;
  // The totals stand in the triangle's empty corner, or above a table that has no room for them there.
  const top = view.rows < view.size || (view.size < 5 && view.t === 0) ? 3.2 * em : 1;
  const [across, down, extra] = [width - left - 0.4 * em, height - top - 1.8 * em, Number(sums)];
  const cell = {
    width: Math.min(across / (view.size + extra), 7 * em),
    height: Math.min(down / (view.rows + extra), 3.4 * em),
  };
  const numbered = cell.width >= 3.3 * em && cell.height >= 1.25 * em;
  const edge = numbered ? cell : { width: em, height: em };
  const box = numbered
    ? { x: left, y: top, width: cell.width * view.size, height: cell.height * view.rows }
    : { x: left, y: top, width: across - extra * em, height: Math.min(down - extra * em, 5 * em * view.rows) };
  return {
    width,
    height,
    em,
    numbered,
    box,
    /** The row sums' column and the column sums' row. */
    sums: { x: box.x + box.width + 0.3 * em, y: box.y + box.height + 0.3 * em, ...edge },
    axis: box.y + box.height + (sums ? edge.height + 0.3 * em : 0) + 1.2 * em,
    x: d3.scaleLinear([view.s, view.s + view.size], [box.x, box.x + box.width]),
    y: d3.scaleLinear([view.t, view.t + view.rows], [box.y, box.y + box.height]),
  };
}

/** @typedef {ReturnType<typeof frameOf>} Frame */

/** The colours for a table or a list, and the least and greatest size that they tell apart. @param {any[]} values */
function shading(values) {
  const most = largest(values, true);
  const log = logColours.value;
  const least = log ? (d3.min(values.flat(), (value) => Math.abs(value) || undefined) ?? 0) : 0;
  const [floor, span] = [Math.log(least), Math.log(most) - Math.log(least)];
  const [signed, { grad }] = [signedColour.value, palette.value];
  /** @param {number} value */
  function colour(value) {
    if (!Number.isFinite(value)) return grad;
    const size = log && span > 0 ? 0.08 + (0.92 * (Math.log(Math.abs(value)) - floor)) / span : Math.abs(value) / most;
    return signed(value ? 0.85 * Math.sign(value) * size : 0);
  }
  return { colour, least, most };
}

/** @param {any} table An answer of /api/bptt. @param {Frame} frame @returns {Grid[]} */
function gridsOf(table, { x, y, box, sums }) {
  const { terms, kept, row_edges: rows, column_edges: columns } = table;
  const all = {
    x: x(columns[0]),
    y: y(rows[0]),
    width: x(columns.at(-1)) - x(columns[0]),
    height: y(rows.at(-1)) - y(rows[0]),
  };
  const [{ colour }, { wire }] = [shading(terms), palette.value];
  const grey = new Map();
  /** @param {string} shade */
  const greyed = (shade) => grey.get(shade) ?? grey.set(shade, d3.interpolateRgb(shade, wire)(0.55)).get(shade);
  /** @type {Grid[]} */
  const grids = [
    {
      box: all,
      clip: box,
      rows: terms.length,
      columns: terms[0].length,
      colourAt(i, j) {
        if (columns[j] >= rows[i + 1]) return undefined;
        return kept[i][j] ? colour(terms[i][j]) : greyed(colour(terms[i][j]));
      },
      faded: (i, j) => !kept[i][j],
    },
  ];
  if (!table.kept_row_sums) return grids;
  const [byRow, byColumn] = [table.kept_row_sums, table.kept_column_sums];
  const [ofRow, ofColumn] = [shading(byRow).colour, shading(byColumn).colour];
  const [side, foot] = [
    { x: sums.x, width: sums.width },
    { y: sums.y, height: sums.height },
  ];
  return [
    ...grids,
    {
      box: { ...all, ...side },
      clip: { ...box, ...side },
      rows: byRow.length,
      columns: 1,
      colourAt: (i) => ofRow(byRow[i]),
    },
    {
      box: { ...all, ...foot },
      clip: { ...box, ...foot },
      rows: 1,
      columns: byColumn.length,
      colourAt: (_, j) => ofColumn(byColumn[j]),
    },
  ];
}

/** @param {Props} props */
function Numbers({ table, frame: { x, y, sums, em }, view, scored }) {
  const { colour } = shading(table.terms);
  const room = Math.floor((sums.width - 6) / (0.6 * em));
  /** @param {number} left @param {number} top @param {number} value @param {string} kind @param {string} key */
  function cell(left, top, value, kind, key) {
    const text = kind === "idle" ? "" : formatWithin(value, digits.value, room);
    return html`<g class="cell ${kind}" data-cell=${key} transform="translate(${left}, ${top})">
      <rect x="1" y="1" width=${sums.width - 2} height=${sums.height - 2} rx="4" fill=${kind === "kept" ? colour(value) : undefined} />
      <text x=${sums.width / 2} y=${sums.height / 2} dy="0.35em"
        font-size=${text.length > room ? `${(room + 0.5) / text.length}em` : undefined}>${text}</text>
    </g>`;
  }
  /** @param {number[]} edges @param {number} start @param {number} count */
  const inView = (edges, start, count) =>
    [...edges.slice(0, -1).entries()].filter(([, step]) => step >= start && step < start + count);
  const [rows, columns] = [inView(table.row_edges, view.t, view.rows), inView(table.column_edges, view.s, view.size)];
  /** @param {number} i @param {number} j */
  function kind(i, j) {
    if (!scored.includes(table.row_edges[i])) return "idle";
    return table.kept[i][j] ? (Number.isFinite(table.terms[i][j]) ? "kept" : "infinite") : "dropped";
  }
  return html`${rows.map(([i, row]) =>
    columns.map(([j, s]) => s <= row && cell(x(s), y(row), table.terms[i][j], kind(i, j), `${row},${s}`)),
  )}
  ${
    table.kept_row_sums && [
      rows.map(([i, row]) => cell(sums.x, y(row), table.kept_row_sums[i], "sum", `${row},`)),
      columns.map(([j, s]) => cell(x(s), sums.y, table.kept_column_sums[j], "sum", `,${s}`)),
      cell(sums.x, sums.y, table.kept_total, "sum total", ","),
    ]
  }`;
}

/** "4" or "4–7" for the steps from one edge up to the next. @param {number[]} edges @param {number} at */
const stepsLabel = (edges, at) =>
  edges[at + 1] - edges[at] > 1 ? `${edges[at] + 1}–${edges[at + 1]}` : `${edges[at] + 1}`;

/** The lines of text in the triangle's empty corner. @param {Props} props */
function cornerLines({ table, frame, view, steps, truncated, pointed, sample }) {
  const lines = [];
  const alone = sample === undefined ? "" : t("time.terms.alone", { number: sample + 1 });
  if (view.size === steps && table.total !== undefined) {
    if (truncated)
      lines.push({ class: "lead kept-total", text: `${alone}${t("time.terms.kept")} ${show(table.kept_total)}` });
    lines.push({
      class: `full-total ${truncated ? "" : "lead"}`,
      text: `${alone}${t("time.terms.full")} ${show(table.total)}`,
    });
  }
  const [i, j] = pointed
    ? [d3.bisect(table.row_edges, pointed.t) - 1, d3.bisect(table.column_edges, pointed.s) - 1]
    : [];
  const value = table.terms[i ?? -1]?.[j ?? -1];
  if (i !== undefined && j !== undefined && value !== undefined && !frame.numbered) {
    const [row, column] = [stepsLabel(table.row_edges, i), stepsLabel(table.column_edges, j)];
    lines.push({ class: "pointed", text: `$t$ = ${row}, $s$ = ${column}: ${show(value)}` });
  } else if (!frame.numbered) {
    const { least, most } = shading(table.terms);
    lines.push({ class: "", text: t("time.terms.range", { least: format(least, 2), most: format(most, 2) }) });
  }
  return lines;
}

/**
 * @typedef {object} Props
 * @property {any} table An answer of /api/bptt, which may be for an earlier view.
 * @property {Frame} frame
 * @property {View} view
 * @property {number} steps
 * @property {number[]} scored The steps that have a loss.
 * @property {boolean} truncated
 * @property {number | undefined} sample The one whose share the table holds, if it is not the whole gradient.
 * @property {{t: number, s: number} | undefined} pointed
 */

/** @param {Props} props */
export function TriangleChart(props) {
  const { table, frame, view } = props;
  const { width, height, em, box, sums, x, y } = frame;
  const exact = table.terms[0].length === table.column_edges.at(-1) - table.column_edges[0];
  const numbered = frame.numbered && exact;
  const looks = [table, frame, logColours.value, palette.value];
  const grids = useMemo(() => (numbered ? [] : gridsOf(table, frame)), looks);
  const corner = useMemo(() => cornerLines(props), [...looks, props.pointed, digits.value, t("time.terms.kept")]);

  const followed = followedLoss.value;
  /** A rectangle around cells, large enough to be seen. @type {(name: string, t: number[], s: number[]) => any} */
  const outline = (name, [t0, t1], [s0, s1]) => {
    const [wide, high] = [Math.max(5, x(s1) - x(s0)), Math.max(5, y(t1) - y(t0))];
    return html`<rect class=${name} x=${(x(s0) + x(s1) - wide) / 2} y=${(y(t0) + y(t1) - high) / 2} width=${wide} height=${high} rx=${numbered ? 4 : 1} />`;
  };
  const now = beat.value?.phase === "backward" && beat.value.t !== undefined ? beat.value.t : undefined;
  const column = now ?? followed?.s;
  const [rowEnd, columnEnd] = [view.t + view.rows, view.s + view.size];
  const row = followed && followed.t >= view.t && followed.t < rowEnd ? followed.t : undefined;
  const inColumns = column !== undefined && column >= view.s && column < Math.min(columnEnd, rowEnd);

  /** @param {number} step */
  function rowLabel(step) {
    return html`<text class="row-label ${step === row ? "followed" : ""}" data-row=${step} x=${box.x - 0.4 * em} y=${y(step + 0.5)} dy="0.3em"
      text-anchor="end"><title>${t("time.terms.play", { t: step + 1 })}</title>${mathsText(`$${lossLetter(network.value)}_${step + 1}$`)}</text>`;
  }

  return html`<${HeatCanvas} width=${width} height=${height} grids=${grids} />
  <svg class="triangle-chart" width=${width} height=${height}>
    ${numbered && html`<${Numbers} ...${props} />`}
    ${stepTicks(view.t, rowEnd, numbered ? view.rows : box.height / (1.5 * em)).map(rowLabel)}
    <text x=${box.x - 0.4 * em} y=${frame.axis} text-anchor="end">${mathsText("$s$")}</text>
    ${stepTicks(view.s, columnEnd, box.width / (2.8 * em)).map(
      (s) => html`<text x=${x(s + 0.5)} y=${frame.axis} text-anchor="middle">${s + 1}</text>`,
    )}
    ${
      table.kept_row_sums &&
      (numbered
        ? html`<text x=${box.x - 0.4 * em} y=${sums.y + sums.height / 2} dy="0.35em" text-anchor="end">Σ</text>
          <text x=${sums.x + sums.width / 2} y=${frame.axis} text-anchor="middle">Σ</text>`
        : html`<text x=${sums.x + sums.width / 2} y=${sums.y + sums.height / 2} dy="0.35em" text-anchor="middle">Σ</text>`)
    }
    ${row !== undefined && row >= view.s && outline("row-mark", [row, row + 1], [view.s, Math.min(row + 1, columnEnd)])}
    ${row !== undefined && inColumns && column <= row && outline("cell-mark", [row, row + 1], [column, column + 1])}
    ${!followed && inColumns && outline("cell-mark", [Math.max(column, view.t), rowEnd], [column, column + 1])}
    ${corner.map(
      ({ class: name, text }, at) => html`<text class="corner ${name}" y=${(1.1 + 1.35 * at) * em} text-anchor="end"
        x=${box.x + box.width - 0.3 * em}>${mathsText(text)}</text>`,
    )}
  </svg>`;
}
