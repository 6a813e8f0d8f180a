// Calls over a notebook kernel's own channel, which the widget has left on the page's frame.

import { replyOf } from "../model/packed.js";

/** @type {import("../notebook/widget.js").Kernel} */
export const kernel = /** @type {any} */ (frameElement).kernel;

/**
 * @param {string} path
 * @param {string | Blob | undefined} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<import("../model/packed.js").Reply>}
 */
export async function send(path, body, signal) {
  const reply = await kernel.request(path, body, signal);
  return replyOf(reply.status, await reply.body.arrayBuffer());
}
