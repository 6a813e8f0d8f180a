// Calls over a notebook kernel's own channel, which the widget has left on the page's frame.

/** @type {import("../notebook/widget.js").Kernel} */
export const kernel = /** @type {any} */ (frameElement).kernel;

/** @type {{path: string, body: string, reply: {status: number, text: string}} | undefined} */
let early;

/** Answers a call that the page is about to make, without a wait. @param {string} path @param {string} body @param {string} text */
export function answerEarly(path, body, text) {
  early = { path, body, reply: { status: 200, text } };
}

/**
 * @param {string} path
 * @param {string | Blob | undefined} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<{status: number, text: string}>}
 */
export async function send(path, body, signal) {
  if (early?.path === path && early.body === body) return early.reply;
  const reply = await kernel.request(path, body, signal);
  return { status: reply.status, text: await reply.body.text() };
}
