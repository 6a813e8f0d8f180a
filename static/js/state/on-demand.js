// The libraries that the page starts without. One that cannot be fetched is asked for until it can.

import { signal } from "@preact/signals";
import { waiting } from "./api.js";

const PAUSE_MS = 2000;

/**
 * `library` is null until `load` has been called and it has come. It is `missing` while tries fail.
 * @template T
 * @param {() => Promise<T>} fetchLibrary
 */
export function onDemand(fetchLibrary) {
  const [library, missing] = [signal(/** @type {T | null} */ (null)), signal(false)];
  let asked = false;

  async function attempt() {
    library.value = await fetchLibrary().catch(() => null);
    missing.value = !library.peek();
    if (missing.peek()) setTimeout(attempt, PAUSE_MS);
  }

  function load() {
    if (asked) return;
    asked = true;
    waiting.value = waiting.peek() + 1;
    attempt().then(() => waiting.value--);
  }
  return { library, missing, load };
}
