// Changing a number by dragging it sideways or with the arrow keys.

import { nudged } from "../model/numbers.js";

const DRAG_FROM_PX = 4;

/** Shift makes a change ten times larger, and Alt ten times smaller. @param {{shiftKey: boolean, altKey: boolean}} keys */
const factor = ({ shiftKey, altKey }) => (shiftKey ? 10 : altKey ? 0.1 : 1);

/**
 * The value after the up or down arrow, or undefined for any other key.
 * @param {KeyboardEvent} event
 * @param {number} value
 */
export function stepped(event, value, step = 0.1) {
  const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  return direction === undefined ? undefined : nudged(value, direction * step * factor(event));
}

/**
 * Follows a pointer from the moment it goes down on a number. Ten pixels change it by one `step`.
 * @param {PointerEvent} down
 * @param {{value: number, step?: number, change: (value: number, gesture: object) => void, click: () => void}} number
 */
export function scrub(down, { value, step = 0.1, change, click }) {
  const gesture = new AbortController();
  let x = down.clientX;
  let now = value;
  let dragging = false;

  /** @param {PointerEvent} event */
  function move(event) {
    if (event.pointerId !== down.pointerId || (!dragging && Math.abs(event.clientX - x) < DRAG_FROM_PX)) return;
    dragging = true;
    document.documentElement.classList.add("scrubbing");
    const pixels = Math.round(event.clientX - x);
    x += pixels;
    now = nudged(now, (pixels * step * factor(event)) / 10);
    change(now, gesture);
  }

  /** @param {PointerEvent} event */
  function end(event) {
    gesture.abort();
    document.documentElement.classList.remove("scrubbing");
    if (!dragging && event.type === "pointerup") click();
  }

  const until = { signal: gesture.signal };
  addEventListener("pointermove", move, until);
  addEventListener("pointerup", end, until);
  addEventListener("pointercancel", end, until);
}
