/** The node that is pointed at, in a graph or in its text. Each of the two lights what the other points at. */

import { signal } from "@preact/signals";

/** @type {import("@preact/signals").Signal<{layer: number | "loss", name: string} | null>} */
export const pointedNode = signal(null);
