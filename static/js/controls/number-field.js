// A number that can be typed, dragged sideways or stepped with the arrow keys.

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { parse, Unreadable } from "../model/numerals.js";
import { notifyError } from "../state/notices.js";
import { say, show } from "../state/words.js";
import { html } from "./html.js";
import { scrub, stepped } from "./scrub.js";

/** @import { Message } from "../model/types.js" */

/**
 * @typedef {object} Props
 * @property {number | undefined} value
 * @property {(value: number, gesture?: unknown) => void} onChange Pass `gesture` on to `edit`.
 * @property {string} label The accessible name.
 * @property {number} [step]
 * @property {number} [min]
 * @property {number} [max]
 * @property {boolean} [whole]
 * @property {string} [class]
 * @property {string} [typed] Start in editing, with this text typed, or with the value selected if it is empty.
 * @property {(how: "enter" | "escape" | "blur" | "next" | "previous") => void} [onDone]
 * @property {() => void} [onClear] Called when the field is left empty, which is otherwise an error.
 * @property {(text: string) => void} [onBlock] Takes pasted text that may be several numbers. May throw `Unreadable`.
 * @property {Record<string, any>} [attributes] More attributes for the input.
 */

/** While it is edited it holds the full-precision value. @param {Props} props */
export function NumberField(props) {
  const { value, onChange, onDone, whole, min = -Infinity, max = Infinity, step = whole ? 1 : 0.1 } = props;
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [focused, setFocused] = useState(false);
  const [problem, setProblem] = useState(/** @type {Message | null} */ (null));
  const [, redraw] = useState({});
  // The draft is a ref, since the blur that follows Enter or Escape comes before the next render.
  const draft = useRef(/** @type {string | null} */ (props.typed || null));
  const gesture = useRef({});
  const id = useId();
  const exact = value === undefined ? "" : String(value);
  const text = draft.current ?? (focused || whole ? exact : show(value));
  const within = (/** @type {number} */ next) => Math.max(min, Math.min(max, whole ? Math.round(next) : next));

  useLayoutEffect(() => {
    if (props.typed !== undefined) input.current?.focus({ preventScroll: true });
  }, []);
  useLayoutEffect(() => {
    if (focused && draft.current === null) input.current?.select();
  }, [focused, text]);

  // Only the reader ends an edit. What is half typed when the field goes away is no number yet.
  useLayoutEffect(() => discard, []);
  useLayoutEffect(() => {
    if (!focused) return undefined;
    // Safari on a phone leaves the focus where it is when a button is tapped.
    const leave = (/** @type {PointerEvent} */ event) =>
      event.pointerType === "touch" &&
      event.target !== input.current &&
      draft.current !== null &&
      input.current?.blur();
    addEventListener("pointerup", leave, true);
    return () => removeEventListener("pointerup", leave, true);
  }, [focused]);

  function discard() {
    draft.current = null;
    setProblem(null);
    redraw({});
  }

  /** Throws `Unreadable`. */
  function commit() {
    const typed = draft.current;
    if (typed === null) return;
    if (props.onClear && !typed.trim()) props.onClear();
    else {
      const next = parse(typed);
      if (whole && !Number.isInteger(next)) throw new Unreadable("number.not_whole", { text: typed });
      if (next < min) throw new Unreadable("number.below", { text: typed, min });
      if (next > max) throw new Unreadable("number.above", { text: typed, max });
      if (next !== value) onChange(next);
    }
    draft.current = null;
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.isComposing) return;
    // While there is typed text, undo is the browser's own, for that text.
    if (draft.current !== null && (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key))
      event.stopPropagation();
    if (event.key === "Escape") {
      event.stopPropagation();
      discard();
      if (onDone) onDone("escape");
      else input.current?.blur();
      return;
    }
    if (!["Enter", "Tab", "ArrowUp", "ArrowDown"].includes(event.key)) return;
    try {
      const next = event.key.startsWith("Arrow")
        ? stepped(event, draft.current ? parse(draft.current) : (value ?? 0), step)
        : undefined;
      if (next === undefined) commit();
      else onChange(within(next), gesture.current);
      discard();
      if (event.key !== "Tab" || onDone) event.preventDefault();
      if (event.key === "Tab") onDone?.(event.shiftKey ? "previous" : "next");
      else if (event.key === "Enter" && onDone) onDone("enter");
      else input.current?.select();
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      event.preventDefault();
      setProblem(error.said);
    }
  }

  function onBlur() {
    // Switching to another window to look something up is not the end of the edit.
    if (document.activeElement === input.current && !document.hasFocus()) return;
    try {
      commit();
    } catch (error) {
      notifyError(error);
    }
    discard();
    setFocused(false);
    onDone?.("blur");
  }

  /** @param {ClipboardEvent} event */
  function onPaste(event) {
    const pasted = event.clipboardData?.getData("text/plain") ?? "";
    if (!props.onBlock || !/[\s,;[，；、]/.test(pasted.replace(/^ +|[ \r\n]+$/g, ""))) return;
    event.preventDefault();
    try {
      props.onBlock(pasted);
      discard();
    } catch (error) {
      notifyError(error);
    }
  }

  /** @param {PointerEvent} event */
  function onPointerDown(event) {
    if (focused || event.button !== 0) return;
    event.preventDefault();
    let reached = value ?? 0;
    const change = (/** @type {number} */ next, /** @type {unknown} */ drag) => {
      if (within(next) === reached) return;
      reached = within(next);
      onChange(reached, drag);
    };
    scrub(event, { value: value ?? 0, step, change, click: () => input.current?.focus() });
  }

  const box = problem && input.current?.getBoundingClientRect();
  return html`<span class="number-field ${props.class ?? ""}">
    <input
      ref=${input} type="text" autocomplete="off" spellcheck=${false} value=${text} aria-label=${props.label}
      aria-invalid=${!!problem} aria-describedby=${problem ? id : undefined} ...${props.attributes}
      onFocus=${() => {
        gesture.current = {};
        setFocused(true);
      }}
      onInput=${(/** @type {InputEvent} */ event) => {
        draft.current = /** @type {HTMLInputElement} */ (event.target).value;
        setProblem(null);
      }}
      onKeyDown=${onKeyDown} onBlur=${onBlur} onPaste=${onPaste} onPointerDown=${onPointerDown}
    />
    ${
      box &&
      html`<span class="problem" role="alert" id=${id}
      style=${{ top: `${box.bottom + 6}px`, left: `${Math.max(8, Math.min(box.left, innerWidth - 288))}px` }}>${say(problem)}</span>`
    }
  </span>`;
}
