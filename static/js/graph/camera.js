// The scene of a picture, and the size at which it is shown.

import { computed, signal } from "@preact/signals";
import { onDemand } from "../state/on-demand.js";
import { digits, rem } from "../state/preferences.js";
import { language } from "../state/words.js";
import { gridOf } from "./cells.js";
import { layOut } from "./layout.js";
import { fitsAsNumbers } from "./pieces.js";
import { isRow, layOutRow, weightsIn } from "./row.js";

/** @import { ReadonlySignal } from "@preact/signals" */
/** @import { Picture, Scene } from "./types.js" */

/** Below this the numbers would be hard to read, so a larger graph scrolls. */
const SMALLEST = 0.72;
const SMALLEST_WITHOUT_GRIDS = 0.58;
const SCROLLING = 0.85;
const LARGEST = 1.45;
/** With more nodes than this, the roomy layout is not tried. */
const MOST_ROOMY = 24;

export const { library: dagre, missing: layoutMissing, load: loadLayout } = onDemand(() => import("@dagrejs/dagre"));

const NUMBERS = new Set([
  "value",
  "grad",
  "derivative",
  "share",
  "slope",
  "before",
  "after",
  "address",
  "reads",
  "slopes",
  "of",
  "uses",
]);

export class Camera {
  size = signal({ width: 0, height: 0 });
  /** Null while the picture is fitted to the space. */
  zoom = signal(/** @type {number | null} */ (null));
  /** Whether the reader wants numbers even where heatmaps would let the picture fit. */
  allNumbers = signal(false);
  /** Whether an attention layer shows all its gates, or only its scores and weights. */
  whole = signal(false);

  /** @param {ReadonlySignal<Picture | null>} picture */
  constructor(picture) {
    this.picture = picture;
    const outline = computed(() => {
      if (!picture.value) return "";
      const { nodes, wires, backward, by, upstream, alone, last, layer } = picture.value;
      const parts = [nodes, wires, backward, !!by, upstream, alone, last, layer, language.value];
      return JSON.stringify(parts, (key, value) => (NUMBERS.has(key) ? undefined : value));
    });
    const focus = computed(() => (picture.value && !this.whole.value ? weightsIn(picture.value) : -1));
    const [roomy, tight, compact] = [0, 1, 2].map((level) =>
      computed(() => {
        const drawn = outline.value && picture.peek();
        const detail = { digits: digits.value, tight: level > 0, compact: level > 1 };
        if (drawn && focus.value >= 0) return layOutRow(drawn, detail, focus.value);
        if (drawn && isRow(drawn)) return layOutRow(drawn, detail);
        return drawn && dagre.value ? layOut(dagre.value, drawn, detail) : null;
      }),
    );
    const fits = (/** @type {Scene | null} */ scene, /** @type {number} */ scale) =>
      !!scene && scene.width * scale <= this.size.value.width;
    const nodes = computed(() => (outline.value && picture.peek()?.nodes) || []);
    /** Whether some numbers must give way for the picture to fit. */
    this.crowded = computed(() => {
      if (focus.value >= 0 || (outline.value && isRow(/** @type {Picture} */ (picture.peek())))) return false;
      if (outline.value && !picture.peek()?.alone) {
        const tall = (tight.value?.height ?? 0) * SMALLEST > this.size.value.height;
        return nodes.value.some(({ kind }) => kind === "given") && (tall || !fits(tight.value, SMALLEST));
      }
      const small = nodes.value.some((node) => fitsAsNumbers(node) && gridOf(node).columns > 1);
      return small && !fits(tight.value, SMALLEST) && fits(tight.value, SMALLEST / 2) && fits(compact.value, SMALLEST);
    });
    this.scene = computed(() => {
      if (!this.size.value.width) return null;
      if ((focus.value >= 0 || nodes.value.length <= MOST_ROOMY) && fits(roomy.value, 0.9) && !this.crowded.value)
        return roomy.value;
      return this.crowded.value && !this.allNumbers.value ? compact.value : tight.value;
    });
    this.scale = computed(() => {
      const [fitting, type] = [this.fitting(), rem.value / 16];
      const least = this.scene.value?.blocks.some(({ style }) => style === "grid") ? SMALLEST : SMALLEST_WITHOUT_GRIDS;
      const level = this.size.value.height / (this.scene.value?.height ?? 1);
      const scrolling = Math.max(SMALLEST, Math.min(level, SCROLLING * type));
      return this.zoom.value ?? (fitting < least ? scrolling : Math.min(fitting, LARGEST * type));
    });
  }

  /** The scale at which all of the scene shows. */
  fitting() {
    const [scene, { width, height }] = [this.scene.value, this.size.value];
    return scene ? Math.min(width / scene.width, height / scene.height) : 1;
  }
}
