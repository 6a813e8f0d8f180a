// Changing a number by dragging it sideways or with the arrow keys.

import { nudged } from "../model/numbers.js";
import { finishTyping } from "../state/typing.js";

/** How far a pointer may stray in a click. A finger needs longer to show which way it is going. */
const SLACK_PX = { mouse: 4, finger: 12 };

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
 * Follows a pointer from the moment it goes down on a number. Ten pixels change it by one `step`. Esc puts it back,
 * and so does the browser by taking the gesture for a scroll.
 *
 * A finger drags only if it sets out level, and only where the style sheet's `--touch-on-number` keeps sideways swipes
 * from scrolling.
 * @param {PointerEvent} down
 * @param {{value: number, step?: number, change: (value: number, gesture: object) => void, click: () => void}} number
 */
export function scrub(down, { value, step = 0.1, change, click }) {
  const gesture = new AbortController();
  const finger = down.pointerType !== "mouse";
  const scrolls =
    getComputedStyle(/** @type {Element} */ (down.target)).getPropertyValue("--touch-on-number") === "auto";
  let x = down.clientX;
  let offset = 0;
  let dragging = false;

  function stop() {
    gesture.abort();
    document.documentElement.classList.remove("scrubbing");
  }

  function cancel() {
    stop();
    if (dragging) change(value, gesture);
  }

  /** @param {PointerEvent} event */
  function move(event) {
    if (!dragging) {
      const [across, along] = [Math.abs(event.clientX - x), Math.abs(event.clientY - down.clientY)];
      if (finger ? Math.hypot(across, along) < SLACK_PX.finger : across < SLACK_PX.mouse) return;
      if (finger && (scrolls || across < 2 * along)) return stop();
      finishTyping();
      dragging = true;
      document.documentElement.classList.add("scrubbing");
    }
    const pixels = Math.round(event.clientX - x);
    x += pixels;
    offset = nudged(offset, (pixels * step * factor(event)) / 10);
    change(offset ? nudged(value, offset) : value, gesture);
  }

  function release() {
    stop();
    if (!dragging) click();
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    cancel();
  }

  const until = { signal: gesture.signal, capture: true };
  const own = (/** @type {(event: PointerEvent) => void} */ listener) => (/** @type {PointerEvent} */ event) =>
    event.pointerId === down.pointerId && listener(event);
  addEventListener("pointermove", own(move), until);
  addEventListener("pointerup", own(release), until);
  addEventListener("pointercancel", own(cancel), until);
  addEventListener("keydown", onKeyDown, until);
}
