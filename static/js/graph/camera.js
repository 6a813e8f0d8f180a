// The scene of a picture, and the size at which it is shown.

import { computed, signal } from "@preact/signals";
import { gridOf } from "../model/drawn-cells.js";
import { wholeLayer } from "../state/graph.js";
import { onDemand } from "../state/on-demand.js";
import { digits, rem } from "../state/preferences.js";
import { language } from "../state/words.js";
import { layOut } from "./layout.js";
import { lineShown, linesIn, weightsIn } from "./lines.js";
import { fitsAsNumbers } from "./pieces.js";
import { isRow, layOutRow } from "./row.js";

/** @import { ReadonlySignal } from "@preact/signals" */
/** @import { Picture, Scene } from "./types.js" */

/** Below this the numbers would be hard to read, so a larger graph scrolls. */
const SMALLEST = 0.72;
const SMALLEST_WITHOUT_GRIDS = 0.58;
/** A picture that is only for finding a number's place may be smaller. */
const SMALLEST_AS_MAP = 0.55;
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

  /** @param {ReadonlySignal<Picture | null>} picture @param {boolean} isMap */
  constructor(picture, isMap) {
    this.picture = picture;
    const outline = computed(() => {
      if (!picture.value) return "";
      const { nodes, wires, backward, by, upstream, alone, last, layer } = picture.value;
      const parts = [nodes, wires, backward, !!by, upstream, alone, last, layer, language.value];
      return JSON.stringify(parts, (key, value) => key === "gives" || (NUMBERS.has(key) ? undefined : value));
    });
    const drawn = () => (outline.value ? picture.peek() : null);
    /** @param {number} [only] */
    const asRow = (only) => {
      const [found, { width, height }, type] = [drawn(), this.size.value, rem.value / 16];
      return found && layOutRow(found, { digits: digits.value, width: width / type, height: height / type }, only);
    };
    const row = computed(() => (drawn() && isRow(/** @type {Picture} */ (drawn())) ? asRow() : null));
    /** Whether it is a layer that can be read one line at a time: attention, or a window that has no room beside the rest. */
    this.byLines = computed(() => {
      const found = drawn();
      if (!found || found.alone || linesIn(found).length < 2) return false;
      const roomy = row.value && row.value.width <= this.size.value.width;
      return weightsIn(found) >= 0 || (found.nodes.some(({ window }) => window) && !roomy);
    });
    /** The one gate that is drawn, or −1. */
    this.focus = computed(() => {
      const found = drawn();
      return found && this.byLines.value && !wholeLayer.value ? lineShown(found) : -1;
    });
    const inRows = computed(() => (this.focus.value >= 0 ? asRow(this.focus.value) : row.value));
    const [roomy, tight, compact] = [0, 1, 2].map((level) =>
      computed(() => {
        const [found, detail] = [drawn(), { digits: digits.value, tight: level > 0, compact: level > 1 }];
        return found && dagre.value ? layOut(dagre.value, found, detail) : null;
      }),
    );
    const fits = (/** @type {Scene | null} */ scene, /** @type {number} */ scale) =>
      !!scene && scene.width * scale <= this.size.value.width;
    const nodes = computed(() => (outline.value && picture.peek()?.nodes) || []);
    /** Whether some numbers must give way for the picture to fit. */
    this.crowded = computed(() => {
      if (inRows.value) return false;
      if (outline.value && !picture.peek()?.alone) {
        const tall = (tight.value?.height ?? 0) * SMALLEST > this.size.value.height;
        return nodes.value.some(({ kind }) => kind === "given") && (tall || !fits(tight.value, SMALLEST));
      }
      const small = nodes.value.some((node) => fitsAsNumbers(node) && gridOf(node).columns > 1);
      return small && !fits(tight.value, SMALLEST) && fits(tight.value, SMALLEST / 2) && fits(compact.value, SMALLEST);
    });
    this.scene = computed(() => {
      if (!this.size.value.width) return null;
      if (inRows.value) return inRows.value;
      if (nodes.value.length <= MOST_ROOMY && fits(roomy.value, 0.9) && !this.crowded.value) return roomy.value;
      return this.crowded.value && !this.allNumbers.value ? compact.value : tight.value;
    });
    /** The height at which it need not scroll up and down; 0 for a scene that adapts to the height it has. */
    this.needed = computed(() =>
      inRows.value || !picture.value?.alone ? 0 : Math.ceil((this.scene.value?.height ?? 0) * SMALLEST) + 1,
    );
    this.scale = computed(() => {
      const [fitting, type] = [this.fitting(), rem.value / 16];
      const grids = this.scene.value?.blocks.some(({ style }) => style === "grid");
      const least = isMap ? SMALLEST_AS_MAP : grids ? SMALLEST : SMALLEST_WITHOUT_GRIDS;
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
