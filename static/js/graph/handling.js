// What the pointer and the keyboard do on a graph: select, edit, fold, pan and zoom.

import { batch, signal } from "@preact/signals";
import * as d3 from "d3";
import { scrub } from "../controls/scrub.js";
import { sameAddress } from "../model/address.js";
import { givenAt, hasAddress } from "../model/addressed.js";
import { editNumber, network } from "../state/document.js";
import { chosenSeed, toggleLine } from "../state/graph.js";
import { pointedNode } from "../state/pointing.js";
import { hover, presenting, select, selection } from "../state/view.js";
import { cornerOf } from "./blocks.js";
import { Reading } from "./readings.js";

/** @import { Camera } from "./camera.js" */
/** @import { Block, Picture, Point, Spot } from "./types.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_ZOOM = 3;

/** @param {Spot} spot @returns {Point} */
export function middleOf({ block, cell, knob }) {
  if (knob) return knob;
  const { x, y } = cornerOf(block, cell);
  return { x: x + block.w / 2, y: y + block.h / 2 };
}

/** The cell of a block that is nearest to a point. @param {Block} block @param {Point} point @returns {Spot} */
function nearestIn(block, { x, y }) {
  const column = Math.max(0, Math.min(block.columns - 1, Math.floor((x - block.x) / block.w)));
  const row = Math.max(0, Math.min(block.rows - 1, Math.floor((y - block.y) / block.h)));
  return { block, cell: row * block.columns + column };
}

export class Handling {
  /** Where the arrow keys are. A new layout leaves it at the same node. */
  cursor = signal(/** @type {{name: string, side: string, cell: number, wire?: number} | null} */ (null));
  /** Whether the figure was reached by the keyboard. After a click, the arrow keys stay with playback. */
  keyed = signal(false);
  /** The cell whose edit box is open, with what has been typed to open it. */
  editing = signal(/** @type {{block: Block, cell: number, typed: string} | null} */ (null));
  /** What the pointer is on. */
  pointed = signal(/** @type {Spot | null} */ (null));
  scroller = { current: /** @type {HTMLElement | null} */ (null) };
  figure = { current: /** @type {HTMLElement | null} */ (null) };

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  get picture() {
    return /** @type {Picture} */ (this.camera.picture.peek());
  }

  /** @param {Point} point @returns {Spot[]} The spot of each block and knob that is nearest to it. */
  spotsNear(point, echoes = false) {
    const { blocks = [], knobs = [] } = this.camera.scene.peek() ?? {};
    const cells = blocks.filter(({ echo }) => echoes || !echo).map((block) => nearestIn(block, point));
    return [...knobs.map((knob) => ({ knob })), ...cells];
  }

  /** A gate stands for its value. @param {MouseEvent} event @returns {{spot?: Spot, node?: number}} */
  hit({ clientX, clientY }) {
    const [scene, box] = [this.camera.scene.peek(), this.figure.current?.getBoundingClientRect()];
    if (!scene || !box) return {};
    const [x, y] = [clientX - box.left, clientY - box.top].map((along) => along / this.camera.scale.peek());
    const spot = this.spotsNear({ x, y }, true).find((one) => {
      const [middle, { w, h }] = [middleOf(one), one.block ?? { w: 34, h: 24 }];
      return Math.abs(x - middle.x) <= w / 2 && Math.abs(y - middle.y) <= h / 2;
    });
    const body = scene.bodies.find((one) => x >= one.x && x <= one.x + one.w && Math.abs(y - one.y) <= one.h / 2);
    return { spot, node: (spot?.block ?? spot?.knob ?? body)?.node };
  }

  /** @param {Spot} spot */
  choose({ block, cell, knob }, typed = "") {
    const { picture } = this;
    if (knob) return toggleLine(picture.nodes[knob.node].name);
    const reading = new Reading(picture, block);
    const address = reading.addressAt(cell);
    if (!address || !hasAddress(network.peek(), address)) return;
    if (block.side === "derivative" && reading.node.kind === "given") chosenSeed.value = address;
    else select(address);
    this.editing.value = reading.editable && !presenting.peek() ? { block, cell, typed } : null;
  }

  /** Lights a node's text, and a number wherever else it shows. @param {Spot | undefined} spot @param {number | undefined} node */
  point(spot, node) {
    const { picture } = this;
    const name = picture?.nodes[node ?? -1]?.name;
    const reading = spot?.block && new Reading(picture, spot.block);
    const address =
      reading && !reading.isShare && spot.block.side !== "derivative" ? reading.addressAt(spot.cell) : undefined;
    batch(() => {
      if (name !== pointedNode.peek()?.name) pointedNode.value = name ? { layer: picture.layer, name } : null;
      if (!sameAddress(address, hover.peek()))
        hover.value = address && hasAddress(network.peek(), address) ? address : null;
    });
  }

  /** @param {PointerEvent} event */
  onPointerMove = (event) => {
    if (event.buttons && event.type !== "pointerleave") return;
    const { spot, node } = event.type === "pointerleave" || event.pointerType === "touch" ? {} : this.hit(event);
    this.pointed.value = spot ?? null;
    this.point(spot, node);
  };

  /** @param {PointerEvent} event */
  onPointerDown = (event) => {
    if (event.button !== 0 || /** @type {Element} */ (event.target).closest(".edit-box")) return;
    const scroller = /** @type {HTMLElement} */ (this.scroller.current);
    if (event.target === scroller && (event.offsetX > scroller.clientWidth || event.offsetY > scroller.clientHeight))
      return;
    this.pressed = true;
    this.keyed.value = false;
    const { spot, node } = this.hit(event);
    const reading = spot?.block && new Reading(this.picture, spot.block);
    const address = reading?.editable && reading.addressAt(spot?.cell ?? 0);
    if (spot && address) {
      // After a tap the browser would send a mouse's events too, which take the focus from the edit box.
      if (event.pointerType === "touch") event.preventDefault();
      const change = (/** @type {number} */ value, /** @type {unknown} */ gesture) =>
        editNumber(address, value, gesture);
      return scrub(event, { value: givenAt(network.peek(), address) ?? 0, change, click: () => this.choose(spot) });
    }
    const { scrollLeft, scrollTop } = scroller;
    const drag = new AbortController();
    /** @param {PointerEvent} now */
    const pan = (now) =>
      scroller.scrollTo(scrollLeft + event.clientX - now.clientX, scrollTop + event.clientY - now.clientY);
    /** @param {PointerEvent} now */
    const end = (now) => {
      drag.abort();
      if (now.type !== "pointerup" || Math.hypot(event.clientX - now.clientX, event.clientY - now.clientY) > 5) return;
      const block = this.camera.scene.peek()?.blocks.find((one) => one.node === node);
      const chosen = spot ?? (block && { block, cell: 0 });
      if (chosen) this.choose(chosen);
      else select(null);
    };
    if (event.pointerType === "mouse") addEventListener("pointermove", pan, drag);
    addEventListener("pointerup", end, drag);
    addEventListener("pointercancel", end, drag);
  };

  /** The spot that the keyboard is at, while it is in the figure. @returns {Spot | undefined} */
  shownCursor() {
    const [scene, picture, at] = [this.camera.scene.value, this.camera.picture.value, this.cursor.value];
    if (!this.keyed.value || !scene || !picture) return undefined;
    const isHere = (/** @type {{node: number}} */ { node }) => picture.nodes[node].name === at?.name;
    const knob = at?.side === "knob" && scene.knobs.find(isHere);
    if (knob) return { knob };
    const block = scene.blocks.find((one) => !one.echo && isHere(one) && one.side === at?.side && one.wire === at.wire);
    return block && at
      ? { block, cell: Math.min(at.cell, block.rows * block.columns - 1) }
      : { block: scene.blocks[0], cell: 0 };
  }

  /** @param {Spot} spot */
  moveTo(spot) {
    const { node } = spot.block ?? spot.knob;
    const { name } = this.picture.nodes[node];
    this.cursor.value = { name, side: spot.block?.side ?? "knob", cell: spot.cell ?? 0, wire: spot.block?.wire };
    this.reveal(middleOf(spot));
    this.point(spot, node);
  }

  /** The next cell of the same grid, or else what lies nearest that way. @param {Spot} from @param {number[]} way */
  neighbour(from, [across, down]) {
    const here = middleOf(from);
    const next = { x: here.x + across * (from.block?.w ?? 1), y: here.y + down * (from.block?.h ?? 1) };
    const distance = (/** @type {Spot} */ spot) => {
      const { x, y } = middleOf(spot);
      const [ahead, aside] = [(x - here.x) * across + (y - here.y) * down, Math.abs(across ? y - here.y : x - here.x)];
      return ahead > 1 ? ahead + 2 * aside : Number.NaN;
    };
    return d3.least(this.spotsNear(next), distance);
  }

  onFocus = () => {
    if (!this.pressed) this.keyed.value = true;
    this.pressed = false;
    const [address, blocks] = [selection.peek(), this.camera.scene.peek()?.blocks ?? []];
    for (const block of address && this.keyed.peek() && !this.cursor.peek() ? blocks : []) {
      const cell = address && !block.echo ? new Reading(this.picture, block).find(address) : undefined;
      if (cell !== undefined) this.moveTo({ block, cell });
    }
  };

  onBlur = () => {
    this.pressed = false;
    if (this.keyed.peek()) this.point(undefined, undefined);
    this.keyed.value = false;
  };

  /** @param {KeyboardEvent} event */
  onKeyDown = (event) => {
    const spot = this.shownCursor();
    if (!spot || event.target !== this.figure.current || event.ctrlKey || event.metaKey || event.altKey) return;
    const editable = spot.block && new Reading(this.picture, spot.block).editable;
    if (event.key in ARROWS) this.moveTo(this.neighbour(spot, ARROWS[event.key]) ?? spot);
    else if (event.key === "Enter") this.choose(spot);
    else if (editable && /^[\d.,+−-]$/.test(event.key)) this.choose(spot, event.key);
    else return;
    event.preventDefault();
  };

  /** Scrolls a point of the scene into view. @param {Point} point */
  reveal({ x, y }) {
    const [scroller, figure, scale] = [this.scroller.current, this.figure.current, this.camera.scale.peek()];
    if (!scroller || !figure) return;
    const [left, top] = [
      figure.offsetLeft + x * scale - scroller.scrollLeft,
      figure.offsetTop + y * scale - scroller.scrollTop,
    ];
    const { clientWidth: width, clientHeight: height } = scroller;
    const shift = (/** @type {number} */ at, /** @type {number} */ room) =>
      at < room * 0.08 || at > room * 0.92 ? at - room / 2 : 0;
    scroller.scrollBy(shift(left, width), shift(top, height));
  }

  /** @param {WheelEvent} event */
  onWheel = (event) => {
    if (!(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.zoomBy(2 ** (-Math.max(-60, Math.min(60, event.deltaY)) / 180));
  };

  /** Zooms about the middle of what shows, and no further out than shows it all. @param {number} factor */
  zoomBy(factor) {
    const { camera } = this;
    const scroller = /** @type {HTMLElement} */ (this.scroller.current);
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
    camera.zoom.value = Math.max(Math.min(camera.fitting(), 1), Math.min(MOST_ZOOM, camera.scale.peek() * factor));
    requestAnimationFrame(() =>
      scroller.scrollTo(
        ((scrollLeft + clientWidth / 2) * scroller.scrollWidth) / scrollWidth - clientWidth / 2,
        ((scrollTop + clientHeight / 2) * scroller.scrollHeight) / scrollHeight - clientHeight / 2,
      ),
    );
  }
}
