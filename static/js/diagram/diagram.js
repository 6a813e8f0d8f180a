// The diagram as a component. D3 paints the figure; Preact owns the scroller around it and the controls over it.

import { effect } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { SkipLink } from "../controls/focus.js";
import { watchSize } from "../controls/hooks.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { rove } from "../controls/roving.js";
import { rowOf } from "../model/addressed.js";
import { network } from "../state/document.js";
import { beat } from "../state/playback.js";
import { hover, onOpening, regarded } from "../state/view.js";
import { t } from "../state/words.js";
import { Camera } from "./camera.js";
import { Handling } from "./handling.js";
import { EditBox, Meeting, Tip } from "./overlays.js";
import { paint } from "./painter.js";

/** @param {{handling: Handling}} props */
export function Zoom({ handling }) {
  const { scene, zoom } = handling.camera;
  const { mostZoom } = scene.value;
  if (mostZoom < 1.1 && zoom.value === 1) return null;
  /** @param {string} icon @param {string} label @param {number} factor @param {boolean} disabled */
  const button = (
    icon,
    label,
    factor,
    disabled,
  ) => html`<button type="button" class="button small square" aria-label=${label} title=${label}
    disabled=${disabled} onClick=${() => handling.zoomBy(factor)}><${Icon} name=${icon} /></button>`;
  return html`<div class="row tight">
    ${button("plus", t("diagram.zoom_in"), 2, zoom.value >= mostZoom)}
    ${button("minus", t("diagram.zoom_out"), 0.5, zoom.value === 1)}
    ${zoom.value > 1 && button("fit", t("diagram.fit"), 0, false)}
  </div>`;
}

/** Scrolls to the part that playback or the selection is at, when that is out of view. @param {Handling} handling @param {HTMLElement} scroller */
function keepInView({ camera, editing }, scroller) {
  return effect(() => {
    const address = regarded.value;
    const part = beat.value ?? (address && { layer: address.layer, t: rowOf(network.peek(), address).step });
    if (editing.peek()) return;
    const x = ((part && camera.scene.peek().positionOf(part)) ?? Number.NaN) * camera.scale.peek();
    const { scrollLeft, clientWidth } = scroller;
    if (x < scrollLeft + 20 || x > scrollLeft + clientWidth - 20) scroller.scrollLeft = x - clientWidth * 0.6;
  });
}

/** The state of one diagram, for a parent that shows controls for it elsewhere. */
export const useHandling = (bare = false) => useMemo(() => new Handling(new Camera(bare)), [bare]);

/** @param {{handling: Handling, children?: unknown}} props The children are controls, which lie over the picture. */
export function Diagram({ handling, children }) {
  const figure = useRef(/** @type {HTMLDivElement | null} */ (null));
  const { camera, scroller } = handling;

  useLayoutEffect(() => {
    const element = /** @type {HTMLDivElement} */ (scroller.current);
    const extent = /** @type {HTMLElement} */ (element.firstElementChild);
    const measure = () => {
      const [width, height] = [Math.max(100, element.clientWidth), Math.max(100, element.clientHeight)];
      if (width !== camera.size.peek().width || height !== camera.size.peek().height)
        camera.size.value = { width, height };
    };
    measure();
    camera.scroll.value = { left: 0, top: 0 };
    const stops = [
      watchSize(element, measure),
      effect(() => {
        const { width, height } = camera.size.value;
        const [scene, scale] = [camera.scene.value, camera.scale.value];
        const px = (/** @type {number} */ length) => `${Math.floor(length + 0.01)}px`;
        extent.classList.toggle("wide", scene.width * scale >= width + 1);
        Object.assign(extent.style, { width: px(scene.width * scale), height: px(scene.height * scale) });
        Object.assign(/** @type {HTMLElement} */ (extent.firstElementChild).style, {
          width: px(width),
          height: px(height),
        });
      }),
      paint(/** @type {HTMLDivElement} */ (figure.current), camera),
      rove(/** @type {HTMLDivElement} */ (figure.current), ".mark", handling.reveal),
      keepInView(handling, element),
      onOpening(() => {
        camera.zoom.value = 1;
        handling.editing.value = null;
      }),
    ];
    return () => {
      for (const stop of stops) stop();
      hover.value = null;
    };
  }, [camera]);

  const onScroll = () => {
    camera.scroll.value = { left: scroller.current?.scrollLeft ?? 0, top: scroller.current?.scrollTop ?? 0 };
  };
  return html`<div class="diagram">
    <div class="scroller" ref=${scroller} onScroll=${onScroll} onWheel=${handling.onWheel}>
      <div class="extent">
        <div class="viewport">
          <div class="figure" ref=${figure} data-figure="diagram" role="group" aria-label=${t("diagram.label")} aria-description=${t("graph.keys")}
            onPointerDown=${handling.onPointerDown} onPointerMove=${handling.onPointerMove} onPointerLeave=${handling.onPointerMove}
            onKeyDown=${handling.onKeyDown} onFocusIn=${handling.onFocusIn}></div>
          <${SkipLink} to="inspector" />
          ${children}
          <${Meeting} handling=${handling} />
          <${EditBox} handling=${handling} />
          <${Tip} handling=${handling} />
        </div>
      </div>
    </div>
  </div>`;
}
