// The short message at the top of the page.

import { signal } from "@preact/signals";

/** @import { Message } from "../model/types.js" */

/** @typedef {{said: Message, tone?: "error" | "info", action?: {label: Message, run: () => void}}} Notice */

/** @type {import("@preact/signals").Signal<Notice | null>} */
export const notice = signal(null);

const INFO_MS = 4000;

/** An error, or a notice with an action, stays until it is closed or the next edit is made. @param {Notice} shown */
export function notify(shown) {
  notice.value = shown;
  if (shown.tone === "error" || shown.action) return;
  setTimeout(() => {
    if (notice.peek() === shown) notice.value = null;
  }, INFO_MS);
}

/** Shows a `Refusal` or an `Unreadable`. Any other error is a fault of the page, and is thrown on. @param {any} error */
export function notifyError(error) {
  if (!error?.said) throw error;
  notify({ said: error.said, tone: "error", action: error.action });
}
