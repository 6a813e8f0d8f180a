// The keys that work anywhere on the page.

import { focusOn } from "../controls/focus.js";
import { isTabbing } from "../controls/roving.js";
import { redo, undo } from "../state/document.js";
import { seek, stepBack, stepForward, timeline, togglePlay } from "../state/playback.js";
import { chosenCell, chosenLoss, formulas, openCell, presenting, select, selection } from "../state/view.js";
import { save } from "./files.js";
import { stopPresenting } from "./presenter.js";

/** Undoes one level of attention at a time. */
function stepOut() {
  if (isTabbing() && document.activeElement?.closest(".inspector")) focusOn("stage");
  if (selection.peek()) select(null);
  else if (openCell.peek()) chosenCell.value = null;
  else if (presenting.peek() && formulas.peek()) formulas.value = false;
  else if (presenting.peek()) stopPresenting();
  else {
    chosenLoss.value = null;
    seek(null);
  }
}

/** @param {KeyboardEvent} event */
function commandFor(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const key = event.key.toLowerCase();
  const typing = target.matches("textarea, input:not([type=range], [type=checkbox], [type=radio])");
  if (event.ctrlKey || event.metaKey) {
    if (key === "s") return save;
    if (typing && !target.matches(".number-field input")) return undefined;
    return key === "y" || (key === "z" && event.shiftKey) ? redo : key === "z" ? undo : undefined;
  }
  if (typing || event.altKey || document.querySelector(":popover-open, dialog[open]")) return undefined;
  if (key === "escape") return stepOut;
  if (presenting.peek() && key.startsWith("page")) return key === "pagedown" ? stepForward : stepBack;
  if (target.matches("select, input") && !(key === " " && target === clicked)) return undefined;
  // After a click a button keeps the focus, but Space is then meant for playback, not to press it again.
  if (key === " ") return target.matches("button, summary, a") && target !== clicked ? undefined : togglePlay;
  if (target.closest(".scrolls")) return undefined;
  return {
    arrowright: stepForward,
    arrowleft: stepBack,
    home: () => seek(0),
    end: () => seek(timeline.peek().complete),
  }[key];
}

/** @type {Element | null} */
let clicked = null;

export function listenToKeys() {
  addEventListener("pointerdown", (event) => {
    clicked = /** @type {Element} */ (event.target).closest("button, summary, a, select");
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = null;
    const command = event.defaultPrevented ? undefined : commandFor(event);
    if (!command) return;
    event.preventDefault();
    if (event.key === " " && event.target === clicked) /** @type {HTMLElement} */ (clicked).blur();
    command();
  });
}
