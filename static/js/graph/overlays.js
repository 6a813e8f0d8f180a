// What floats over a graph: the edit box, the pointer's tip, and what a screen reader hears of the keyboard's place.

import { html } from "../controls/html.js";
import { NumberField } from "../controls/number-field.js";
import { addressKey } from "../model/address.js";
import { givenAt } from "../model/addressed.js";
import { editNumber, network } from "../state/document.js";
import { show, t } from "../state/words.js";
import { middleOf } from "./handling.js";
import { Reading } from "./readings.js";

/** @import { Handling } from "./handling.js" */
/** @import { Picture, Scene, Spot } from "./types.js" */
/** @typedef {{handling: Handling, picture: Picture, scene: Scene}} Props */

/** @param {Picture} picture @param {Spot} spot */
function spoken(picture, { block, cell, knob }) {
  if (knob) {
    const { name, folded } = picture.nodes[knob.node];
    return t(folded ? "graph.open_line" : "graph.fold_line", { name });
  }
  const reading = new Reading(picture, block);
  return t("graph.spoken", {
    name: reading.nameAt(cell),
    number: reading.isHiddenAt(cell) ? "?" : show(reading.numberAt(cell)),
  });
}

/** Tab goes on to the next number that can be typed. @param {Props} props */
export function EditBox({ handling, picture, scene }) {
  const open = handling.editing.value;
  const reading = open && scene.blocks.includes(open.block) ? new Reading(picture, open.block) : undefined;
  const address = open && reading?.editable && reading.addressAt(open.cell);
  if (!open || !reading || !address) return null;

  /** @param {string} how */
  const onDone = (how) => {
    if (handling.editing.peek() !== open) return;
    const way = { next: 1, previous: -1 }[how];
    const blocks = scene.blocks.filter((block) => new Reading(picture, block).editable);
    const cells = blocks.flatMap((block) =>
      Array.from({ length: block.rows * block.columns }, (_, cell) => ({ block, cell })),
    );
    const next = way && cells[cells.findIndex(({ block, cell }) => block === open.block && cell === open.cell) + way];
    if (next) return handling.choose(next);
    handling.editing.value = null;
    if (how === "blur") return;
    handling.moveTo(open);
    handling.figure.current?.focus({ preventScroll: true });
  };
  const [value, scale, { x, y }] = [givenAt(network.value, address), handling.camera.scale.value, middleOf(open)];
  const [width, height] = [Math.max(72, Math.min(200, String(value).length * 8.5 + 18)) * scale, 30 * scale];
  const left = Math.max(0, Math.min(x * scale - width / 2, scene.width * scale - width));
  return html`<div class="edit-box" key=${addressKey(address)} style=${{ left: `${left}px`, top: `${y * scale - height / 2}px` }}>
    <${NumberField} value=${value} label=${reading.nameAt(open.cell)} typed=${open.typed} onDone=${onDone}
      attributes=${{ style: { width: `${width}px`, height: `${height}px`, fontSize: `${15 * scale}px` } }}
      onChange=${(/** @type {number} */ next, /** @type {unknown} */ gesture) => editNumber(address, next, gesture)} />
  </div>`;
}

/** For what does not speak for itself: a heatmap's cell, a share, a knob. @param {Props} props */
export function Tip({ handling, picture, scene }) {
  const spot = handling.pointed.value ?? handling.shownCursor();
  if (!spot || !(spot.knob ? scene.knobs.includes(spot.knob) : scene.blocks.includes(spot.block))) return null;
  if (spot.block && spot.block.style !== "heat" && !new Reading(picture, spot.block).isShare) return null;
  const [{ x, y }, scale] = [middleOf(spot), handling.camera.scale.value];
  const { scrollLeft = 0, clientWidth = 0 } = handling.scroller.current ?? {};
  const leftward = x * scale + (handling.figure.current?.offsetLeft ?? 0) - scrollLeft > clientWidth / 2;
  const style = {
    left: `${x * scale}px`,
    top: `${Math.max(0, y * scale - 46)}px`,
    translate: leftward ? "-100%" : "0",
  };
  return html`<div class="tip" aria-hidden="true" style=${style}>${spoken(picture, spot)}</div>`;
}

/** @param {Props} props */
export function Announcement({ handling, picture }) {
  const spot = handling.shownCursor();
  return html`<p class="graph-spoken" aria-live="polite">${spot && spoken(picture, spot)}</p>`;
}
