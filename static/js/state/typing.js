// Text that stands in a box and has not yet been entered.

import { notice } from "./notices.js";

/** Makes the box that has the focus take its text, as leaving it does. False if the text was refused. */
export function finishTyping() {
  const box = document.activeElement;
  if (!(box instanceof HTMLElement && box.matches("textarea, input:not([type=range], [type=checkbox], [type=radio])")))
    return true;
  const before = notice.peek();
  box.blur();
  // While the reader is in the address bar or another window, the browser sends no event.
  if (!document.hasFocus()) box.dispatchEvent(new FocusEvent("blur"));
  return notice.peek() === before || notice.peek()?.tone !== "error";
}
