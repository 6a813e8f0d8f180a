// What the pointer and the keyboard do on the diagram: select, edit, pan and zoom.

import { signal } from "@preact/signals";
import * as d3 from "d3";
import { scrub, stepped } from "../controls/scrub.js";
import { sameAddress } from "../model/address.js";
import { firstAt, givenAt, hasAddress, isGiven } from "../model/addressed.js";
import { clamp } from "../model/numbers.js";
import { editNumber, network } from "../state/document.js";
import { isHidden, resting } from "../state/playback.js";
import { numberAt } from "../state/trace.js";
import { hover, presenting, select } from "../state/view.js";
import { pointedAt } from "./attention.js";
import { shownBy } from "./marks.js";
import { stripAt } from "./strips.js";
import { weightNear } from "./wires.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Address } from "../model/types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Label, Mark } from "./scene.js" */

/** @typedef {{address: Address, value?: number, labelled?: boolean, choose?: () => void, mark?: Mark}} Hit */

/**
 * The given number that typing or dragging at a hit changes. Playback turns a weight's label into its gradient and
 * its new value, but the label stays the weight's.
 * @param {Hit} hit
 */
export function editedAt({ address, mark }) {
  const own = mark && !resting.peek() ? mark.address : address;
  return isGiven(network.peek(), own) ? own : undefined;
}

/** @param {Event} event */
function matricesUnder(event) {
  const name = /** @type {Element} */ (event.target).closest(".matrix");
  return name && /** @type {Label} */ (d3.select(name).datum()).matrices;
}

export class Handling {
  /** The number whose edit box is open, with what has been typed to open it. @type {Signal<{address: Address, typed: string} | null>} */
  editing = signal(null);
  /** What to say beside the pointer about a number that has no label. @type {Signal<{address: Address, text?: number, hidden: boolean, x: number, y: number} | null>} */
  tip = signal(null);
  keyGesture = {};

  scroller = { current: /** @type {HTMLElement | null} */ (null) };

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const box = /** @type {HTMLElement} */ (this.scroller.current).getBoundingClientRect();
    return { x: clientX - box.left, y: clientY - box.top };
  }

  /** @param {Event} event @returns {Hit | undefined} */
  hit(event) {
    const element = /** @type {Element} */ (event.target).closest(".mark");
    if (element) {
      const mark = /** @type {Mark} */ (d3.select(element).datum());
      return { ...shownBy(mark), labelled: !!mark.font, choose: mark.choose, mark };
    }
    if (!(event instanceof MouseEvent)) return undefined;
    const named = matricesUnder(event);
    if (named) {
      const first = firstAt(network.peek(), { layer: named.layer, name: named.names[0] });
      return { address: first, choose: () => select(first) };
    }
    const point = this.pointOf(event);
    const [x, y] = [point.x, point.y].map((along) => along / this.camera.scale.peek());
    const scene = this.camera.scene.peek();
    const cell = stripAt(scene, x, y);
    if (cell) return { ...cell, choose: cell.strip.choose && (() => cell.strip.choose?.(cell.address)) };
    const address = weightNear(scene, x, y);
    return address && { address, value: numberAt(address) };
  }

  /** @param {Hit} hit */
  choose(hit, typed = "") {
    if (hit.choose) return hit.choose();
    if (hasAddress(network.peek(), hit.address)) select(hit.address);
    const address = editedAt(hit);
    this.editing.value = address && hit.labelled && !presenting.peek() ? { address, typed } : null;
  }

  /** @param {PointerEvent} event */
  onPointerDown = (event) => {
    if (event.button !== 0) return;
    const hit = this.hit(event);
    const address = hit?.mark && editedAt(hit);
    if (address) {
      // After a tap the browser would send a mouse's events too, which take the focus from the edit box.
      if (event.pointerType === "touch") event.preventDefault();
      const change = (/** @type {number} */ value, /** @type {unknown} */ gesture) =>
        editNumber(address, value, gesture);
      return scrub(event, { value: givenAt(network.peek(), address) ?? 0, change, click: () => this.choose(hit) });
    }
    const scroller = /** @type {HTMLElement} */ (this.scroller.current);
    const { scrollLeft, scrollTop } = scroller;
    const drag = new AbortController();
    const moved = (/** @type {PointerEvent} */ now) => [event.clientX - now.clientX, event.clientY - now.clientY];
    /** @param {PointerEvent} now */
    const end = (now) => {
      drag.abort();
      if (now.type !== "pointerup" || Math.hypot(...moved(now)) > 5) return;
      if (hit) this.choose(hit);
      else select(null);
    };
    // A finger scrolls by itself.
    if (event.pointerType === "mouse") {
      addEventListener(
        "pointermove",
        (now) => scroller.scrollTo(scrollLeft + moved(now)[0], scrollTop + moved(now)[1]),
        drag,
      );
    }
    addEventListener("pointerup", end, drag);
    addEventListener("pointercancel", end, drag);
  };

  /** @param {PointerEvent} event */
  onPointerMove = (event) => {
    const hit =
      event.type === "pointerleave" || event.pointerType === "touch"
        ? undefined
        : event.buttons
          ? null
          : this.hit(event);
    if (hit === null) return;
    pointedAt.value = (hit && matricesUnder(event)) ?? null;
    const address = hit && !pointedAt.peek() && hasAddress(network.peek(), hit.address) ? hit.address : null;
    if (!sameAddress(address, hover.peek())) hover.value = address;
    this.tip.value =
      address && hit && !hit.labelled
        ? { address, text: hit.value, hidden: isHidden(address), ...this.pointOf(event) }
        : null;
  };

  /** @param {KeyboardEvent} event */
  onKeyDown = (event) => {
    const hit = this.hit(event);
    if (!hit || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    const given = editedAt(hit);
    const next = given && stepped(event, givenAt(network.peek(), given) ?? 0);
    if (given && next !== undefined) editNumber(given, next, this.keyGesture);
    else if (event.key === "Enter") this.choose(hit);
    else if (given && /^[\d.,+−-]$/.test(event.key)) this.choose(hit, event.key);
    else return;
    event.preventDefault();
  };

  /** Scrolls before the keyboard gets to an edge, since only the numbers in view are drawn. @param {number[]} point Of the window. */
  reveal = ([x, y]) => {
    const scroller = /** @type {HTMLElement} */ (this.scroller.current);
    const { left, top, width, height } = scroller.getBoundingClientRect();
    const past = (/** @type {number} */ at, /** @type {number} */ room) => at - clamp(at, room * 0.35, room * 0.65);
    scroller.scrollBy(past(x - left, width), past(y - top, height));
  };

  onFocusIn = () => {
    this.keyGesture = {};
  };

  /** @param {WheelEvent} event */
  onWheel = (event) => {
    if (!(event.ctrlKey || event.metaKey) || this.camera.scene.peek().mostZoom <= 1) return;
    event.preventDefault();
    this.zoomBy(2 ** (-clamp(event.deltaY, -60, 60) / 120), this.pointOf(event));
  };

  /** Zooms, keeping what is under a point in its place. @param {number} factor @param {{x: number, y: number}} [point] */
  zoomBy(factor, point) {
    const { camera } = this;
    const scroller = /** @type {HTMLElement} */ (this.scroller.current);
    const { x, y } = point ?? { x: camera.size.peek().width / 2, y: camera.size.peek().height / 2 };
    const before = camera.scene.peek();
    const { scrollLeft, scrollTop } = scroller;
    camera.zoom.value = clamp(camera.zoom.peek() * factor, 1, before.mostZoom);
    const after = camera.scene.peek();
    scroller.scrollTo(
      ((scrollLeft + x) * after.width) / before.width - x,
      ((scrollTop + y) * after.height) / before.height - y,
    );
    camera.scroll.value = { left: scroller.scrollLeft, top: scroller.scrollTop };
  }
}
