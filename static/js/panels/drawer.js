// The drawer under a network: the panel on time, or an opened layer. The diagram has first claim on the height.

import { computed, useComputed, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { watchSize } from "../controls/hooks.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { CellView } from "../diagram/cell/cell-view.js";
import { isRecurrent, isStepped } from "../model/network.js";
import { choiceInLink } from "../state/address-bar.js";
import { network } from "../state/document.js";
import { revealedUpTo, timeline } from "../state/playback.js";
import { narrow } from "../state/preferences.js";
import { comparing, TIME_VIEWS, timeView } from "../state/through-time.js";
import { embedded, followedLoss, onOpening, openCell, presenting, timePanel } from "../state/view.js";
import { t } from "../state/words.js";
import { isStepwise } from "./inspector/over-time.js";
import { ThroughTime } from "./time/through-time.js";

/** @import { Camera } from "../diagram/camera.js" */

choiceInLink("below", timePanel, [null, true, false]);
onOpening(() => {
  timePanel.value = null;
});

/** The part of the tab that the open panel takes, as in the style sheet, and the height of the shut one. */
const SHARE = 0.45;
const SHUT = 36;
/** On a narrow page everything scrolls, and the diagram may be this tall. */
const TALLEST = 600;

const recurrent = computed(() => isRecurrent(network.value));
const stepped = computed(() => isStepped(network.value));
const stepwise = computed(() => isStepwise(network.value));
/** Whether the reader, or a link, has turned to something that is in the panel. */
const wanted = computed(() => timeView.value !== TIME_VIEWS[0] || comparing.value || !!followedLoss.value);
/** The panel is made of gradients, which a presenter has not shown until the backward pass is over. */
const early = computed(() => presenting.value && !followedLoss.value && revealedUpTo.value < timeline.value.complete);

/** Whether the diagram keeps all its detail beside the open panel. Tells the style sheet what it needs. @param {Camera} camera */
function useRoom(camera) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const room = useSignal({ whole: 0, free: 0 });
  useLayoutEffect(() => {
    const tab = /** @type {HTMLElement} */ (ref.current?.parentElement);
    const toolbar = /** @type {HTMLElement} */ (tab.querySelector(":scope > .toolbar"));
    const measure = () => {
      room.value = { whole: tab.clientHeight, free: tab.clientHeight - toolbar.offsetHeight };
    };
    measure();
    const stops = [tab, toolbar].map((element) => watchSize(element, measure));
    return () => {
      for (const stop of stops) stop();
    };
  }, [stepped.value]);
  const heights = useComputed(() => {
    if (!stepped.value || !camera.width.value) return { least: 200, needed: 200, easy: 200 };
    return camera.heightsWithin(narrow.value ? TALLEST : room.value.free - SHUT);
  }).value;
  useLayoutEffect(() => {
    const style = ref.current?.parentElement?.style;
    for (const [name, height] of Object.entries(heights)) style?.setProperty(`--${name}`, `${Math.ceil(height) + 1}px`);
  }, [heights]);
  return { ref, fits: narrow.value || heights.easy <= room.value.free - SHARE * room.value.whole };
}

/** @param {{camera: Camera}} props */
export function Drawer({ camera }) {
  const { ref, fits } = useRoom(camera);
  if (openCell.value) return html`<div class="below cell-open" ref=${ref}><${CellView} /></div>`;
  if (!recurrent.value) return html`<div hidden ref=${ref}></div>`;
  const open = timePanel.value ?? (!presenting.value && (wanted.value || (fits && stepwise.value && !embedded.value)));
  const toggle = html`<button type="button" class="button small quiet below-toggle" aria-expanded=${open} aria-label=${t(open ? "below.hide" : "below.show")}
    title=${t(open ? "below.hide" : "below.show")} onClick=${() => (timePanel.value = !open)}>
    <${Icon} name=${open ? "down" : "up"} />${!open && t("below.show")}
  </button>`;
  /** @param {string} name */
  function show(name) {
    timeView.value = name;
    timePanel.value = true;
  }
  // Once it is in use it stays open, whatever an edit does to the diagram.
  const hold = () => {
    timePanel.value = true;
  };
  if (!open)
    return html`<div class="below shut" ref=${ref}>
      ${toggle}${TIME_VIEWS.map((name) => html`<button type="button" class="button small quiet editing" onClick=${() => show(name)}>${t(`time.view.${name}`)}</button>`)}
    </div>`;
  return html`<div class="below" ref=${ref} onPointerDown=${hold} onFocusIn=${hold}>
    ${toggle}${early.value ? html`<p class="note later">${t("below.later")}</p>` : html`<${ThroughTime} />`}
  </div>`;
}
