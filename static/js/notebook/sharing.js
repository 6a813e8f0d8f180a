// Keeps the page's network and Python's the same. If both change at once, Python's wins and Undo has the other.

import { effect, untracked } from "@preact/signals";
import { stringify } from "../model/json.js";
import { structureKey } from "../model/structure.js";
import { edit, network, open } from "../state/document.js";
import { current, refusal, tracePath } from "../state/trace.js";
import { sample } from "../state/view.js";
import { kernel, send, sendEarly } from "../transports/notebook.js";

/** @import { Network } from "../model/types.js" */

/** The rest after showing one of Python's networks, which leaves a training loop most of the processor. */
const REST_MS = 50;

/** @param {Network} a @param {Network} b */
const alike = (a, b) => a.title === b.title && structureKey(a) === structureKey(b);

/**
 * @param {Network} agreed What Python is known to have, as of `version`.
 * @param {number} version
 * @param {number} newest The latest version that Python has announced.
 */
export function share(agreed, version, newest) {
  let busy = false;

  async function give() {
    agreed = network.peek();
    const { status, text } = await send(`notebook/edit?${version}`, stringify(agreed));
    if (status === 200) version = JSON.parse(text).version;
    if (status === 409) newest = Math.max(newest, version + 1);
  }

  async function take() {
    const found = JSON.parse((await send("notebook/network")).text);
    // New weights are not to stand beside the old ones' results, as they would for most of a loop.
    if (alike(found.network, network.peek())) await sendEarly(tracePath(sample.peek()), stringify(found.network));
    [agreed, version] = [found.network, found.version];
    // New weights keep the selection and the playhead, and a whole loop of them undoes as one edit.
    if (stringify(agreed) === stringify(network.peek())) agreed = network.peek();
    else if (alike(agreed, network.peek())) edit(agreed, share);
    else open(agreed, false);
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
  }

  async function proceed() {
    if (busy) return;
    busy = true;
    try {
      for (;;) {
        if (network.peek() !== agreed) await give();
        // The next network is asked for once this one's numbers are there, however fast Python makes them.
        else if (newest > version && (current.peek() || refusal.peek())) await take();
        else break;
      }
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
    untracked(proceed);
  });
}
