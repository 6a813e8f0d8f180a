// Calls on the static site: answers that the build prepared, and Python in workers for the rest.

import { effect } from "@preact/signals";
import { boot } from "../boot.js";
import { stringify } from "../model/json.js";
import { withoutNotation } from "../model/notation.js";
import { Pool } from "../site/pool.js";
import { loading, losesCalls } from "../state/engine.js";

/**
 * A GET's answer, and those of calls that send it on: alone, or as `network` beside some options.
 * @typedef {{text: string, posts: {path: string, options: object | null, answer: string}[]}} Prepared
 */

/** @type {{worker: string, engine: string, opening: Prepared, prepared: Record<string, string>}} */
const site = boot.build;

/** By path and body. @type {Map<string, string>} */
const known = new Map();

/** @param {Prepared} prepared */
function learn({ text, posts }) {
  const network = JSON.parse(text);
  for (const { path, options, answer } of posts) {
    // The page sends a document on as it came, or as it writes it.
    const bodies = options ? [stringify({ network, ...options })] : [text, stringify(network)];
    for (const body of bodies) known.set(`${path} ${body}`, answer);
  }
  return text;
}
learn(site.opening);

const pool = new Pool(site.worker, new URL(site.engine, location.href).href);
losesCalls.value = false;

/**
 * @param {string} path
 * @param {string | Blob | undefined} body
 * @param {AbortSignal} signal
 * @returns {Promise<import("../model/packed.js").Reply>}
 */
export async function send(path, body, signal) {
  // No prepared answer holds a symbol.
  const text =
    typeof body === "string" && body.length < 1e6 ? known.get(`${withoutNotation(path)} ${body}`) : undefined;
  if (text !== undefined) return { status: 200, text };
  const file = body === undefined && site.prepared[decodeURIComponent(path)];
  if (file) {
    const reply = await fetch(file, { signal });
    return { status: reply.status, text: reply.ok ? learn(await reply.json()) : "" };
  }
  if (path !== "health") return pool.call(path, body, signal);
  return { status: (await pool.call("api/examples", undefined, signal)).status, text: "" };
}

// Python waits for the first screen. In a frame it waits to be used, since course notes may have a dozen of them.
const start = () => pool.keep(1);
if (window.top === window) addEventListener("load", () => requestAnimationFrame(() => setTimeout(start)));
// A second worker is for long calls, and only a reader who does something will make one.
for (const use of ["pointerdown", "keydown"]) addEventListener(use, () => pool.keep(2), { capture: true, once: true });

effect(() => {
  loading.value = pool.progress.value;
});
effect(() => {
  document.documentElement.toggleAttribute("data-live", pool.live.value);
  // It fetches the whole site, which must not slow the start. Plain HTTP has no service workers.
  if (pool.live.value) navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
});
