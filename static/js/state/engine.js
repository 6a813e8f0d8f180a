// What a transport tells the page about the engine behind it.

import { signal } from "@preact/signals";

/** How much of the engine has loaded, from 0 to 1, while calls are waiting for it or soon may be. Otherwise null. */
export const loading = signal(/** @type {number | null} */ (null));

/** Whether a call that takes long may have been lost on the way, and is worth sending again. */
export const losesCalls = signal(true);
