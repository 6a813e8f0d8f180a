// The graph view: a document that is a graph, or one layer of a network at one sample and step.

import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { watchSize } from "../controls/hooks.js";
import { html } from "../controls/html.js";
import { lineOf } from "../model/graph-timeline.js";
import { isGraph } from "../model/structure.js";
import { network, openings } from "../state/document.js";
import { drawnLayer, exceptions, foldAll, layerPicture, linesFolded, ownPicture, sheets } from "../state/graph.js";
import { beat, resting } from "../state/playback.js";
import { pointedNode } from "../state/pointing.js";
import { onOpening, regarded } from "../state/view.js";
import { say, t } from "../state/words.js";
import { nodeNamed } from "./attention.js";
import "./link.js";
import { gridOf } from "../model/drawn-cells.js";
import { Camera, layoutMissing, loadLayout } from "./camera.js";
import { Figure } from "./figure.js";
import { Handling } from "./handling.js";
import { followLines } from "./lines.js";
import { Announcement, EditBox, Tip } from "./overlays.js";
import { windowShown } from "./sliding.js";
import { Tools } from "./toolbar.js";
import { Working } from "./working.js";

/** @import { Signal } from "@preact/signals" */

/**
 * Whenever `name` changes, brings that node into view: the part of a long graph that has it, and then the place.
 * @param {Handling} handling
 * @param {Signal<number>} part
 * @param {() => string | undefined} name
 */
function follow(handling, part, name) {
  /** @type {string | undefined} */
  let reached;
  return effect(() => {
    const [scene, picture] = [handling.camera.scene.value, handling.camera.picture.peek()];
    const wanted = name();
    if (wanted === undefined) reached = undefined;
    if (!scene || !picture || wanted === undefined || wanted === reached) return;
    const at = nodeNamed(picture, wanted);
    const made = picture.gates.findIndex(([gate]) => gate === wanted);
    const gate =
      made >= 0 ? made : picture.gates.findIndex((names) => names.includes(wanted) || names[0] === lineOf(wanted));
    const isPlayed = wanted === beat.peek()?.node && !beat.peek()?.adds;
    if (at < 0 || (isPlayed && picture.nodes[at].kind === "earlier")) {
      if (gate >= 0) part.value = Math.floor(gate / picture.gates_in_part);
      return;
    }
    if (!scene.places[at]) return;
    reached = wanted;
    // What the reader has under the pointer is in view already, and must not move away from it.
    if (handling.scroller.current?.matches(":hover") && !isPlayed && beat.peek()?.phase !== "loss") return;
    const { x, y, w } = scene.places[at];
    requestAnimationFrame(() => handling.reveal({ x: x + w / 2, y }));
  });
}

/** Shows the channel or head that a newly selected number is in. @param {typeof ownPicture} watched */
function turnToSelection({ picture }) {
  /** @type {unknown} */
  let reached;
  return effect(() => {
    const [address, drawn] = [regarded.value, picture.value];
    if (!address || !drawn || address === reached) return;
    reached = address;
    const node = drawn.nodes.find((one) => one.address?.name === address.name && one.address.layer === address.layer);
    const { stacks = [], shape = [] } = node ?? {};
    const entry = address.index.slice(-shape.length);
    const next = drawn.stacks.map(({ at }, stack) => entry[stacks.indexOf(stack)] ?? at);
    if (next.some((at, stack) => at !== drawn.stacks[stack].at)) sheets.value = next;
  });
}

/** Shows the kernel of the channel that a signal's window is in. @param {typeof ownPicture} watched */
const turnToWindow = ({ picture }) =>
  effect(() => {
    const drawn = picture.value;
    const { node = 0, window, place = -1 } = (drawn && windowShown(drawn)) ?? {};
    if (!drawn || window?.rows_stack === undefined || place < 0) return;
    const channel = Math.floor(place / gridOf(drawn.nodes[node]).columns) * drawn.nodes[node].every[0];
    const next = drawn.stacks.map(({ at }) => at).with(window.rows_stack, channel);
    if ((sheets.peek()[window.rows_stack] ?? 0) !== channel) sheets.value = next;
  });

/** A graph opens with its lines folded if, open, some of its numbers would have to give way, or its tokens would not all show. @param {Camera} camera */
function foldToFit(camera) {
  let judged = -1;
  return effect(() => {
    const picture = camera.scene.value && camera.picture.peek();
    if (!picture?.alone || judged === openings.peek()) return;
    judged = openings.peek();
    const foldable = picture.nodes.some(({ folded }) => folded === false);
    const untouched = linesFolded.peek() === undefined && !exceptions.peek().length && resting.peek();
    const wide = picture.nodes.some(({ tokens }) => tokens) && untracked(() => camera.fitting()) < 1;
    if (foldable && untouched && (camera.crowded.peek() || wide)) foldAll(true);
  });
}

/**
 * It fills the space that it is given. `dimmed` marks it as older than the text beside it. `before` and `after` join its toolbar.
 * `onTooWide` is called when the picture comes to need scrolling sideways. `isMap` prefers a small picture to one that scrolls.
 * @param {{layer?: number | "loss", sample?: number, step?: number, dimmed?: boolean, isMap?: boolean, before?: any, after?: any, onTooWide?: () => void}} props
 */
export function GraphView({
  layer = 0,
  sample = 0,
  step = 0,
  dimmed = false,
  isMap = false,
  before,
  after,
  onTooWide,
}) {
  const alone = isGraph(network.value);
  const watched = alone ? ownPicture : layerPicture;
  const handling = useMemo(() => new Handling(new Camera(watched.picture, isMap)), [watched]);
  const { camera } = handling;

  useLayoutEffect(() => {
    loadLayout();
    const scroller = /** @type {HTMLElement} */ (handling.scroller.current);
    // Measured with its scroll bars, which would otherwise come and go as the picture is fitted.
    const measure = () => {
      const [width, height] = [scroller.offsetWidth, scroller.offsetHeight];
      if (width !== camera.size.peek().width || height !== camera.size.peek().height)
        camera.size.value = { width, height };
    };
    measure();
    const here = (/** @type {{layer?: unknown, name: string} | null} */ what) =>
      what?.layer === (drawnLayer.value?.layer ?? 0) ? what.name : undefined;
    const stops = [
      watchSize(scroller, measure),
      foldToFit(camera),
      followLines(handling),
      turnToSelection(watched),
      turnToWindow(watched),
      follow(handling, watched.part, () => here(regarded.value)),
      follow(handling, watched.part, () => here(pointedNode.value)),
      follow(handling, watched.part, () =>
        beat.value?.phase === "loss" && alone ? watched.picture.peek()?.output : beat.value?.node,
      ),
      onOpening(() => {
        camera.zoom.value = handling.cursor.value = null;
        scroller.scrollTo(0, 0);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
      drawnLayer.value = null;
      handling.point(undefined, undefined);
    };
  }, [handling]);

  useLayoutEffect(() => {
    drawnLayer.value = alone ? null : { layer, sample, step };
  }, [layer, sample, step, alone]);

  const [picture, scene, scale] = [watched.picture.value, camera.scene.value, camera.scale.value];
  const trouble = layoutMissing.value ? { key: "graph.no_layout" } : !picture && watched.answer.value.error?.said;
  const wide = !!scene && scene.width * scale > camera.size.value.width + 1;
  useLayoutEffect(() => void (wide && camera.zoom.peek() === null && onTooWide?.()), [wide]);
  const parts = { handling, picture, scene };
  return html`<div class="graph-view ${dimmed ? "dimmed" : ""}">
    <div class="graph-toolbar">${before}${picture ? html`<${Tools} picture=${picture} part=${watched.part} handling=${handling} />` : html`<span class="spacer"></span>`}${after}</div>
    <div class="graph-space" style=${{ "--graph-height": `${camera.needed.value}px` }}>
      <div class="graph-scroller ${wide ? "wide" : ""}" ref=${handling.scroller} tabindex="-1"
        onPointerDown=${handling.onPointerDown} onPointerMove=${handling.onPointerMove} onPointerLeave=${handling.onPointerMove} onWheel=${handling.onWheel}>
        ${trouble && html`<p class="note">${say(trouble)}</p>`}
        ${
          picture &&
          scene &&
          html`<div class="graph-figure" ref=${handling.figure} data-figure="graph" role="application" tabindex="0" aria-label=${t("graph.label")}
            aria-description=${t("graph.keys")} onKeyDown=${handling.onKeyDown} onFocus=${handling.onFocus} onBlur=${handling.onBlur}>
            <${Figure} ...${parts} scale=${scale} /><${EditBox} ...${parts} /><${Tip} ...${parts} /><${Announcement} ...${parts} />
          </div>`
        }
      </div>
    </div>
    ${picture ? html`<${Working} picture=${picture} />` : html`<div class="graph-working"></div>`}
  </div>`;
}
