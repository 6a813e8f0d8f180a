// Ties the box of text to the draft, to the error in it and to the node that is pointed at.

import { computed, effect, signal, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../controls/html.js";
import { cellAt } from "../model/network.js";
import { offsetsIn, stretchesOf } from "../model/words-in-text.js";
import { call, online, waiting } from "../state/api.js";
import { network, redo, undo } from "../state/document.js";
import { draft, openPlace, problem, text, type } from "../state/editing.js";
import { onDemand } from "../state/on-demand.js";
import { beatAddress } from "../state/playback.js";
import { pointedNode } from "../state/pointing.js";
import { selection } from "../state/view.js";
import { t } from "../state/words.js";

/** @import { Signal } from "@preact/signals" */
/** @import { KnownFunction } from "./code.js" */

/** @type {Signal<KnownFunction[]>} */
export const functions = signal([]);

/** The box that is on the page. @type {Signal<ReturnType<typeof import("./code.js").mount> | null>} */
export const box = signal(null);

/** Whether the next box to open takes the focus. */
export const invited = signal(false);

/** The box breaks lines its own way, and a position must mean the same in both. @param {string} typed */
const plain = (typed) => typed.replace(/\r\n?/g, "\n");

const cell = computed(() => cellAt(network.value, openPlace.value ?? -1));
const stretches = computed(() => (cell.value && !draft.value ? stretchesOf(cell.value) : []));

/** The number that the inspector is about. */
const explained = computed(() => selection.value ?? beatAddress.value);

/** @param {{from: number, to: number}} range @param {string} typed */
function inBox({ from, to }, typed) {
  return typed.includes("\r")
    ? { from: plain(typed.slice(0, from)).length, to: plain(typed.slice(0, to)).length }
    : { from, to };
}

/** The line that was last typed in, which the graph turns to. The text need not light it. @type {typeof pointedNode.value} */
let typedIn = null;

/** @param {number | undefined} caret */
function followTyping(caret) {
  const layer = openPlace.peek();
  const line = stretches
    .peek()
    .findLast(({ from, name, word }) => !word && from <= Number(caret) && cell.peek()?.nodes?.get(name)?.line === name);
  if (line && layer !== null) pointedNode.value = typedIn = { layer, name: line.name };
}

const lit = computed(() => {
  const node = pointedNode.value === typedIn ? explained.value : (pointedNode.value ?? explained.value);
  const own = stretches.value.filter(({ name }) => node?.layer === openPlace.value && name === node.name.split("/")[0]);
  const whole = own.find(({ word }) => !word);
  return own.filter((one) => one === whole || !whole || one.from >= whole.to).map((one) => inBox(one, text.value));
});

/** Where the error is in the text as it stands. */
export const mistake = computed(() => {
  const { said, typed } = problem.value ?? {};
  const { start, end, place } = said?.args ?? {};
  // A place is named when the whole document was checked, and may be another layer's.
  const elsewhere = place && openPlace.value !== "loss" && place.args?.layer !== Number(openPlace.value) + 1;
  if (start === undefined || elsewhere || typed !== text.value) return undefined;
  const offset = offsetsIn(typed ?? "");
  return { from: offset(start), to: offset(end) };
});

/** @param {number | null} position */
function point(position) {
  const under = stretches
    .peek()
    .map((one) => ({ ...one, ...inBox(one, text.peek()) }))
    .filter(({ from, to }) => position !== null && from <= position && position < to);
  const name = under.sort((one, other) => one.to - one.from - (other.to - other.from))[0]?.name;
  const layer = openPlace.peek();
  if (name !== pointedNode.peek()?.name || pointedNode.peek() === typedIn)
    pointedNode.value = name && layer !== null ? { layer, name } : null;
}

/** @param {HTMLElement} host @param {typeof import("./code.js").mount} mount @returns {() => void} The way to stop. */
function start(host, mount) {
  const keys = { "Mod-z": undo, "Mod-y": redo, "Mod-Shift-z": redo, Escape: () => own.blur() };
  const own = mount(host, { text: text.peek(), functions: () => functions.peek(), onType: type, onPoint: point, keys });
  // The box takes no changes while it is reporting one of its own.
  const later = (/** @type {() => void} */ run) => queueMicrotask(() => box.peek() === own && untracked(run));
  box.value = own;
  const effects = [
    text.subscribe(() => later(() => own.show(plain(text.value)))),
    lit.subscribe(() => later(() => own.mark("lit", lit.value))),
    effect(() => {
      const [range, stands] = [mistake.value, !!problem.value && problem.value.typed !== text.value];
      if (!stands) later(() => own.mark("mistake", range ? [range] : []));
    }),
    cell.subscribe(() => later(() => followTyping(own.caret()))),
    effect(() => own.name(t("editor.label"))),
    effect(() => void host.classList.toggle("of-gradient", !pointedNode.value && !!explained.value?.grad)),
  ];
  if (invited.peek()) own.focus();
  invited.value = false;
  return () => {
    for (const stop of effects) stop();
    if (box.peek() === own) box.value = null;
    pointedNode.value = null;
    own.destroy();
  };
}

/** The page's keys would take typing for commands. Saving is the one that works here too. @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (!((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s")) event.stopPropagation();
}

const code = onDemand(() => import("./code.js"));

export function TextBox() {
  const host = useRef(/** @type {HTMLDivElement | null} */ (null));
  const library = code.library.value;
  useLayoutEffect(code.load, []);
  useLayoutEffect(() => {
    if (functions.peek().length || !online.value) return;
    waiting.value++;
    const listed = call("api/functions").then((all) => (functions.value = all));
    Promise.allSettled([listed]).then(() => waiting.value--);
  }, [online.value]);
  useLayoutEffect(() => (host.current && library ? start(host.current, library.mount) : undefined), [library]);
  if (!library && code.missing.value)
    return html`<div class="text-box"><pre>${text.value}</pre><p class="note">${t("editor.not_loaded")}</p></div>`;
  return html`<div class="text-box" ref=${host} onKeyDown=${onKeyDown}></div>`;
}
