// Keeps the page's network and Python's the same. If both change at once, Python's wins and Undo has the other.

import { effect, untracked } from "@preact/signals";
import { stringify } from "../model/json.js";
import { structureKey } from "../model/structure.js";
import { call, callEarly, fetchText, online, Refusal } from "../state/api.js";
import { edit, network, open } from "../state/document.js";
import { current, refusal, tracePath } from "../state/trace.js";
import { sample } from "../state/view.js";
import { kernel } from "../transports/notebook.js";

/** @import { Network } from "../model/types.js" */

/** The rest after showing one of Python's networks, which leaves a training loop most of the processor. */
const REST_MS = 50;

/** @param {Network} a @param {Network} b */
const alike = (a, b) => a.title === b.title && structureKey(a) === structureKey(b);

/**
 * Keeps new weights from standing beside the old ones' results, as they would for most of a loop.
 * @param {Network} next
 * @returns {Promise<boolean>} Whether it can be run.
 */
const traceEarly = (next) =>
  callEarly(tracePath(sample.peek()), next).then(
    () => true,
    () => false,
  );

/**
 * @param {Network} agreed What Python is known to have, as of `version`.
 * @param {number} version
 * @param {number} newest The latest version that Python has announced.
 */
export function share(agreed, version, newest) {
  let busy = false;

  async function give() {
    const edited = network.peek();
    // What Python cannot open, the page is refused too, and says so itself.
    const taken = await call(`notebook/edit?${version}`, edited).catch((error) =>
      online.peek() ? { version } : Promise.reject(error),
    );
    agreed = edited;
    if (taken.version === null) newest = Math.max(newest, version + 1);
    else version = taken.version;
  }

  async function take() {
    const found = JSON.parse(await fetchText("notebook/network"));
    const follows = alike(found.network, network.peek()) && (await traceEarly(found.network));
    [agreed, version] = [found.network, found.version];
    // New weights keep the selection and the playhead, and a whole loop of them undoes as one edit.
    if (stringify(agreed) === stringify(network.peek())) agreed = network.peek();
    else if (follows) edit(agreed, share);
    else open(agreed, false);
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
  }

  async function proceed() {
    if (busy) return;
    busy = true;
    try {
      while (online.peek()) {
        if (network.peek() !== agreed) await give();
        // The next network is asked for once this one's numbers are there, however fast Python makes them.
        else if (newest > version && (current.peek() || refusal.peek())) await take();
        else break;
      }
    } catch (error) {
      // This is tried again when the kernel is back, or at the next change.
      if (!(error instanceof Refusal)) throw error;
    } finally {
      busy = false;
    }
  }

  kernel.onNewer = (announced) => {
    newest = Math.max(newest, announced);
    proceed();
  };
  effect(() => {
    network.value;
    current.value;
    refusal.value;
    online.value;
    untracked(proceed);
  });
}
