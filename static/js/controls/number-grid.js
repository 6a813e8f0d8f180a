// A grid of a trace's numbers, editable where the document gives them. Only the cells in view are rendered.

import { computed, useSignal } from "@preact/signals";
import * as d3 from "d3";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { signedColour } from "../charts/palette.js";
import { addressKey, placeKey } from "../model/address.js";
import { isGiven } from "../model/addressed.js";
import { editNumber, network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { isHidden } from "../state/playback.js";
import { digits, rem } from "../state/preferences.js";
import { numberAt, shape } from "../state/trace.js";
import { hover, select, selection } from "../state/view.js";
import { show } from "../state/words.js";
import { useNearView, useSize } from "./hooks.js";
import { html } from "./html.js";
import { NumberField } from "./number-field.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address } from "../model/types.js" */

/** In rem. */
const ROW = 1.75;
const HEAD = 2.25;
/** The pixels that a grid is taken to have each way until it has been measured. */
const UNMEASURED = 400;
/** A grid of more cells keeps only its first and its last focused while it is far out of view. */
const MOST_AWAY = 12;

/**
 * @typedef {object} Props
 * @property {number} rows
 * @property {number} columns
 * @property {string} label
 * @property {(row: number, column: number) => Address} addressAt
 * @property {(row: number) => string} rowName
 * @property {(column: number) => string} columnName
 * @property {number} [most] The magnitude that gets the deepest colour. Without it, cells are not coloured.
 * @property {(text: string, row: number, column: number) => void} [onPaste] May throw `Unreadable`.
 * @property {Signal<{left: number, top: number}>} [scroll] Share one between grids that are to scroll together.
 */

/** @param {number} column @param {number} wide */
const across = (column, wide) => ({ left: `${HEAD + column * wide}rem`, width: `${wide}rem` });
/** @param {number} row */
const down = (row) => ({ top: `${(row + 0.75) * ROW}rem` });

/** The document as of its last change of structure. */
const outline = computed(() => {
  shape.value;
  return network.peek();
});

/** What a cell shows. It is the same object for as long as that is the same. @param {Address} address */
function watched(address) {
  const place = placeKey(address);
  const marked = (/** @type {Address | null} */ other) => !!other && placeKey(other) === place;
  const fixed = computed(() => ({ given: isGiven(outline.value, address), name: nameOf(address, outline.value) }));
  const look = () => {
    const hidden = isHidden(address);
    const classes = `cell ${marked(selection.value) ? "selected" : ""} ${marked(hover.value) ? "lit" : ""}`;
    const value = hidden ? undefined : numberAt(address);
    return { address, hidden, value, classes, ...fixed.value };
  };
  /** @type {ReturnType<typeof look>} */
  let last;
  return computed(() => {
    const now = look();
    const before = Object.values(last ?? {});
    if (!Object.values(now).every((part, at) => Object.is(part, before[at]))) last = now;
    return last;
  });
}

/** @typedef {Pick<Props, "addressAt" | "onPaste"> & {focus: number[]}} Shared */

/**
 * Its props stay the same through a drag, so that only the cells whose numbers change are rendered again.
 * @param {{place: string, row: number, column: number, wide: number, most?: number, grid: Shared}} props
 */
function Cell({ place, row, column, wide, most, grid }) {
  const { address, hidden, value, classes, given, name } = useMemo(
    () => watched(grid.addressAt(row, column)),
    [place],
  ).value;
  const attributes = {
    "data-address": place,
    style: most && value ? { background: signedColour.value((0.5 * value) / most) } : {},
    onPointerEnter: () => (hover.value = address),
    onPointerLeave: () => (hover.value = null),
  };
  const onPaste = grid.onPaste && ((/** @type {string} */ text) => grid.onPaste?.(text, row, column));
  return html`<div class=${classes} style=${{ ...across(column, wide), ...down(row) }} onFocusIn=${() => (grid.focus = [row, column])}>
    ${
      given
        ? html`<${NumberField} value=${value} label=${name} onBlock=${onPaste} attributes=${{ ...attributes, onFocusIn: () => select(address) }}
            onChange=${(/** @type {number} */ next, /** @type {unknown} */ gesture) => editNumber(address, next, gesture)} />`
        : html`<button type="button" class="computed" ...${attributes} aria-label="${name}: ${hidden ? "?" : show(value)}"
            onClick=${() => select(address)}>${hidden ? "?" : show(value)}</button>`
    }
  </div>`;
}

/** @param {Props} props */
export function NumberGrid({ rows, columns, label, addressAt, rowName, columnName, most, onPaste, scroll: shared }) {
  const own = useSignal({ left: 0, top: 0 });
  const scroll = shared ?? own;
  // The cell that was last in focus stays when it is scrolled out of view, with whatever is typed in it.
  const grid = Object.assign(useRef({ focus: [rows, columns] }).current, { addressAt, onPaste });
  const { ref, width, height } = useSize();
  const filled = useNearView(ref) || rows * columns <= MOST_AWAY;
  const { left, top } = scroll.value;
  // Asking the element where it is would lay the page out once for each grid.
  const reached = useRef({ left: 0, top: 0 });
  useLayoutEffect(() => {
    if (reached.current.left !== left || reached.current.top !== top) ref.current?.scrollTo(left, top);
    reached.current = { left, top };
  }, [left, top]);

  const wide = 3.5 + 0.52 * digits.value;
  /** @param {number} start @param {number} room @param {number} size @param {number} count @param {number} kept */
  function inView(start, room, size, count, kept) {
    // One more at each end, for Tab to go to.
    const [from, to] = [start, start + room].map((px) => px / rem.value / size);
    const shown = filled ? d3.range(Math.max(0, Math.floor(from) - 1), Math.ceil(to) + 1) : [0];
    return d3.sort(new Set([...shown, kept])).filter((at) => at < count);
  }
  const shownRows = inView(top, (height || UNMEASURED) - 0.75 * ROW * rem.value, ROW, rows, grid.focus[0]);
  const shownColumns = inView(left, (width || UNMEASURED) - HEAD * rem.value, wide, columns, grid.focus[1]);
  const onScroll = () => {
    scroll.value = reached.current = { left: ref.current?.scrollLeft ?? 0, top: ref.current?.scrollTop ?? 0 };
  };
  return html`<div class="number-grid scrolls" role="group" aria-label=${label} ref=${ref} onScroll=${onScroll}>
    <div class="sheet" style=${{ width: `${HEAD + columns * wide}rem`, height: `${(rows + 0.75) * ROW}rem` }}>
      ${shownRows.flatMap((row) =>
        shownColumns.map(
          (column) =>
            html`<${Cell} key="${row},${column}" place=${addressKey(addressAt(row, column))} row=${row} column=${column} wide=${wide} most=${most} grid=${grid} />`,
        ),
      )}
      ${shownRows.map((row) => html`<span class="row-name" style=${{ ...down(row), left: `${left}px` }}>${rowName(row)}</span>`)}
      ${shownColumns.map((column) => html`<span class="column-name" style=${{ ...across(column, wide), top: `${top}px` }}>${columnName(column)}</span>`)}
    </div>
  </div>`;
}
