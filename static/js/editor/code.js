// The box that equations are typed into. This file and its library are loaded when the editor first opens.

import {
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletionIndex,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { wordsIn } from "../model/words-in-text.js";

/** @import { CompletionContext } from "@codemirror/autocomplete" */
/** @import { DecorationSet } from "@codemirror/view" */

/** @typedef {{name: string, usage: string, kind: string}} KnownFunction */

/** The page's own styles do not reach into a shadow root, but its variables do. */
const theme = EditorView.theme({
  "&": { height: "100%", maxHeight: "inherit", color: "var(--ink)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--code)", lineHeight: "1.85", fontVariantLigatures: "none" },
  ".cm-content": { padding: "var(--code-padding) 0", caretColor: "var(--ink)" },
  ".cm-line": { padding: "0 0.5rem 0 2.3ch", textIndent: "-2ch" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "1.9rem", padding: "0 0.6rem 0 0.4rem" },
  ".function": { color: "var(--update)" },
  ".comment": { color: "var(--muted)" },
  ".lit": { borderRadius: "4px", background: "var(--lit)", boxShadow: "0 0 0 1.5px var(--lit)" },
  ".mistake": {
    background: "var(--bad-soft)",
    textDecoration: "underline wavy var(--bad)",
    textUnderlineOffset: "0.25em",
    textDecorationSkipInk: "none",
  },
  ".cm-tooltip": {
    overflow: "hidden",
    border: "none",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--code)", fontSize: "var(--text-control)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.3rem 0.6rem" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--value-soft)",
    color: "var(--ink)",
  },
  ".cm-completionMatchedText": { fontWeight: "700", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "0", color: "var(--muted)", fontStyle: "normal" },
});

/** @param {string} name @param {{from: number, to: number}[]} ranges */
const marks = (name, ranges) =>
  ranges.filter(({ from, to }) => from < to).map(({ from, to }) => Decoration.mark({ class: name }).range(from, to));

const colours = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const words = wordsIn(doc.toString());
  return Decoration.set(
    ["function", "comment"].flatMap((name) =>
      marks(
        name,
        words.filter(({ kind }) => kind === name),
      ),
    ),
    true,
  );
});

/** Marks that are set from outside, and move with the text until they are set again. @param {string} name */
function marking(name) {
  /** @type {import("@codemirror/state").StateEffectType<{from: number, to: number}[]>} */
  const set = StateEffect.define();
  /** @type {StateField<DecorationSet>} */
  const field = StateField.define({
    create: () => Decoration.none,
    update(old, { changes, effects }) {
      const given = effects.find((effect) => effect.is(set));
      return given ? Decoration.set(marks(name, given.value), true) : old.map(changes);
    },
    provide: (own) => EditorView.decorations.from(own),
  });
  return { set, field };
}

const MARKINGS = { lit: marking("lit"), mistake: marking("mistake") };

/** One letter is a name by itself, so nothing is offered until the second. @param {CompletionContext} context @param {KnownFunction[]} functions */
function completions({ state, pos, explicit }, functions) {
  const words = wordsIn(state.doc.toString());
  const typed = words.find(({ from, to }) => from < pos && pos <= to);
  if (typed?.kind === "comment" || typed?.kind === "number") return null;
  const start = typed?.text.slice(0, pos - typed.from) ?? "";
  if (start.length < 2 && !explicit) return null;
  const names = new Set(
    words.filter((word) => word !== typed && ["name", "defined"].includes(word.kind)).map(({ text }) => text),
  );
  const opened = state.sliceDoc(pos, pos + 1) === "(";
  const options = [
    ...[...names].filter((name) => name !== start).map((label) => ({ label })),
    ...functions.map(({ name, usage }) => ({
      label: name,
      detail: usage.slice(name.length),
      apply: opened ? name : `${name}(`,
    })),
  ];
  return { from: pos - start.length, filter: false, options: options.filter(({ label }) => label.startsWith(start)) };
}

/** Enter always starts a new line, unless an offer has been picked with the arrows. Tab takes the first. @param {EditorView} view */
const complete = (view) =>
  (selectedCompletionIndex(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);

/**
 * @param {HTMLElement} host
 * @param {object} options
 * @param {string} options.text
 * @param {() => KnownFunction[]} options.functions
 * @param {(text: string) => void} options.onType
 * @param {(position: number | null) => void} options.onPoint The letter under the pointer.
 * @param {Record<string, () => void>} options.keys For when the text has no use for them.
 */
export function mount(host, { text, functions, onType, onPoint, keys }) {
  // The library writes its styles into an element, which the page's policy forbids, unless it is in a shadow root.
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const others = Object.entries(keys).map(([key, run]) => ({ key, run: () => run() ?? true }));
  let outside = false;
  const view = new EditorView({
    doc: text,
    parent: root,
    root,
    extensions: [
      ...[
        theme,
        lineNumbers(),
        EditorView.lineWrapping,
        history(),
        colours,
        MARKINGS.lit.field,
        MARKINGS.mistake.field,
      ],
      autocompletion({
        override: [(context) => completions(context, functions())],
        selectOnOpen: false,
        icons: false,
        interactionDelay: 0,
      }),
      keymap.of([{ key: "Tab", run: complete }, ...historyKeymap, ...defaultKeymap, ...others]),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && !outside && onType(state.doc.toString())),
    ],
  });
  for (const leaving of ["pointerleave", "blur"]) view.contentDOM.addEventListener(leaving, () => onPoint(null));
  view.contentDOM.addEventListener("pointermove", ({ x, y }) => {
    const near = view.posAtCoords({ x, y }) ?? 0;
    const under = (/** @type {number} */ at) => {
      const box = at < 0 ? null : view.coordsForChar(at);
      return box && box.left <= x && x <= box.right && box.top - 6 <= y && y <= box.bottom + 6;
    };
    onPoint([near, near - 1].find(under) ?? null);
  });

  return {
    /** Changes only the part that differs, so that the caret stays. @param {string} next */
    show(next) {
      const old = view.state.doc.toString();
      if (old === next) return;
      let [from, kept] = [0, 0];
      const most = Math.min(old.length, next.length);
      while (from < most && old[from] === next[from]) from++;
      while (from + kept < most && old.at(-1 - kept) === next.at(-1 - kept)) kept++;
      outside = true;
      view.dispatch({ changes: { from, to: old.length - kept, insert: next.slice(from, next.length - kept) } });
      outside = false;
    },
    /** @param {keyof typeof MARKINGS} name @param {{from: number, to: number}[]} ranges */
    mark: (name, ranges) =>
      view.dispatch({ effects: MARKINGS[name].set.of(ranges.filter(({ to }) => to <= view.state.doc.length)) }),
    /** Puts a function around what is selected, with the caret inside. @param {string} name */
    call(name) {
      const { from, to } = view.state.selection.main;
      view.dispatch({
        changes: [
          { from, insert: `${name}(` },
          { from: to, insert: ")" },
        ],
        selection: { anchor: to + name.length + 1 },
      });
      view.focus();
    },
    focus(at = view.state.doc.length) {
      view.dispatch({ selection: { anchor: Math.min(at, view.state.doc.length) }, scrollIntoView: true });
      view.focus();
    },
    /** Undefined unless the box has the focus. */
    caret: () => (view.hasFocus ? view.state.selection.main.head : undefined),
    blur: () => view.contentDOM.blur(),
    /** @param {string} label */
    name: (label) => view.contentDOM.setAttribute("aria-label", label),
    destroy: () => view.destroy(),
  };
}
