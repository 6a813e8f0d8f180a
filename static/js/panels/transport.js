// Play, pause, step and scrub, under the caption.

import { useComputed } from "@preact/signals";
import { Select } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { isGraph } from "../model/structure.js";
import { network } from "../state/document.js";
import * as playback from "../state/playback.js";
import { chosenLoss } from "../state/view.js";
import { t } from "../state/words.js";
import { caption } from "./caption.js";
import { BareControls } from "./presenter.js";
import { UpdateSummary } from "./update-summary.js";

/** @typedef {{phase: string, from: number, to: number, share: number}} Segment */

/** The bar's segments. One beat among thousands still gets room for its name. */
function segments() {
  /** @type {Segment[]} */
  const found = [];
  playback.timeline.value.beats.forEach((beat, at) => {
    const phase = beat.phase === "weights" ? "backward" : beat.phase;
    const last = found.at(-1);
    if (last?.phase === phase) last.to = at + 1;
    else found.push({ phase, from: at, to: at + 1, share: 0 });
  });
  const { length } = playback.timeline.value;
  return found.map((segment) => ({ ...segment, share: Math.max(0.13, (segment.to - segment.from) / length) }));
}

/** @param {{segment: Segment}} props */
function Fill({ segment: { from, to } }) {
  const done = Math.max(0, Math.min(1, (playback.playhead.value - from) / (to - from)));
  return html`<div class="fill" style=${{ transform: `scaleX(${done})` }}></div>`;
}

/** @param {PointerEvent} event */
function scrub(event) {
  const bar = /** @type {HTMLElement} */ (event.currentTarget);
  if (event.type === "pointerdown") bar.setPointerCapture(event.pointerId);
  if (!bar.hasPointerCapture(event.pointerId) || !bar.children.length) return;
  const boxes = [...bar.children].map((child) => child.getBoundingClientRect());
  const at = Math.max(
    0,
    boxes.findLastIndex((box) => box.left <= event.clientX),
  );
  const { from, to } = segments()[at];
  playback.seek(from + (to - from) * Math.max(0, Math.min(1, (event.clientX - boxes[at].left) / boxes[at].width)));
}

function Scrubber() {
  const parts = useComputed(segments).value;
  const at = playback.resting.value ? playback.timeline.value.complete : playback.beatIndex.value + 1;
  const { length } = playback.timeline.value;
  return html`<div class="scrubber ${playback.resting.value ? "resting" : ""}" role="slider" tabindex="0" aria-label=${t("transport.position")}
    aria-valuemin="0" aria-valuemax=${length} aria-valuenow=${at} aria-valuetext=${t("transport.step", { at, length })}
    onPointerDown=${scrub} onPointerMove=${scrub}>
    ${parts.map(
      (
        segment,
      ) => html`<div class="segment ${segment.phase} ${at > segment.from && at <= segment.to ? "now" : ""}" style=${{ flexGrow: segment.share * 100 }}>
        <div class="track"><${Fill} segment=${segment} /></div>
        <span>${t(`phase.${segment.phase}`)}</span>
      </div>`,
    )}
  </div>`;
}

function showAll() {
  chosenLoss.value = null;
  playback.seek(null);
}

function Caption() {
  const updating = playback.spokenBeat.value?.phase === "update";
  // A screen reader would fall behind continuous playback of a long sequence, so it hears only the pauses.
  const hurried = playback.playing.value && playback.timeline.value.length > 40;
  return html`<div class="caption-row">
    <p class="caption" aria-live=${hurried ? "off" : "polite"}>${updating ? html`<${UpdateSummary} />` : caption.value}</p>
    ${!playback.resting.value && html`<button type="button" class="button small quiet show-all" onClick=${showAll}>${t("transport.show_all")}</button>`}
  </div>`;
}

export function Transport() {
  const { playing, speed, grain } = playback;
  const graph = useComputed(() => isGraph(network.value)).value;
  /** @param {string} icon @param {string} label @param {() => void} run */
  const button = (icon, label, run, name = "step") =>
    html`<button type="button" class=${name} aria-label=${label} title=${label} onClick=${run}><${Icon} name=${icon} /></button>`;
  return html`<section class="transport ${playback.resting.value ? "resting" : ""}" aria-label=${t("transport.label")}>
    <div class="buttons">
      ${button("previous", t("transport.back"), playback.stepBack)}
      ${button(playing.value ? "pause" : "play", t(playing.value ? "transport.pause" : "transport.play"), playback.togglePlay, "play")}
      ${button("next", t("transport.forward"), playback.stepForward)}
    </div>
    <${Caption} />
    <${Scrubber} />
    <div class="pace">
      ${
        !graph &&
        html`<${Select} label=${t("transport.grain")} value=${grain.value}
        options=${["layer", "unit"].map((value) => ({ value, label: t(`grain.${value}`) }))}
        onChange=${(/** @type {"layer" | "unit"} */ value) => {
          const now = playback.beat.peek();
          grain.value = value;
          if (now) playback.seek((playback.timeline.peek().find(now) ?? 0) + 1);
        }} />`
      }
      <${Select} label=${t("transport.speed")} value=${speed.value} options=${playback.SPEEDS.map((value) => ({ value, label: `${value}×` }))}
        onChange=${(/** @type {number} */ value) => (speed.value = value)} />
      <${BareControls} />
    </div>
  </section>`;
}
