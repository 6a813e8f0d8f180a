// Calls over HTTP. A transport is a module with this `send`, and app/page/files.py says which one the page has.

/**
 * Rejects if the server cannot be reached.
 * @param {string} path Relative, such as "api/trace".
 * @param {string | Blob | undefined} body JSON, or a file's bytes. Without it, the call is a GET.
 * @param {AbortSignal} signal
 * @returns {Promise<{status: number, text: string}>}
 */
export async function send(path, body, signal) {
  const headers = { "Content-Type": body instanceof Blob ? "application/octet-stream" : "application/json" };
  // The browser takes a long body from a Blob without holding up the page.
  const content = typeof body === "string" && body.length > 1e5 ? new Blob([body]) : body;
  const reply = await fetch(path, body === undefined ? { signal } : { signal, method: "POST", headers, body: content });
  return { status: reply.status, text: await reply.text() };
}
