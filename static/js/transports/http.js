// Calls over HTTP. A transport is a module with this `send`, and app/page/files.py says which one the page has.

import { replyOf } from "../model/packed.js";

/**
 * Rejects if the server cannot be reached.
 * @param {string} path Relative, such as "api/trace".
 * @param {string | Blob | undefined} body JSON, or the bytes of a packet or a file. Without it, the call is a GET.
 * @param {AbortSignal} signal
 * @returns {Promise<import("../model/packed.js").Reply>}
 */
export async function send(path, body, signal) {
  const headers = { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" };
  // The browser takes a long body from a Blob without holding up the page.
  const content = typeof body === "string" && body.length > 1e5 ? new Blob([body]) : body;
  const reply = await fetch(path, body === undefined ? { signal } : { signal, method: "POST", headers, body: content });
  return replyOf(reply.status, await reply.arrayBuffer());
}
