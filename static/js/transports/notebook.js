// Calls over a notebook kernel's own channel, which the widget has left on the page's frame.

/** @type {import("../notebook/widget.js").Kernel} */
export const kernel = /** @type {any} */ (frameElement).kernel;

/** @type {{path: string, body: string, reply: {status: number, text: string}} | undefined} */
let early;

/** Makes a call that the page is about to make, which then need not wait. @param {string} path @param {string} body */
export async function sendEarly(path, body) {
  early = { path, body, reply: await send(path, body) };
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
