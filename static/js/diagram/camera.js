// The part of the diagram that is in view, and the scene that follows from it.

import { computed, effect, signal } from "@preact/signals";
import * as d3 from "d3";
import { isRecurrent, rowOf, stepsOf } from "../model/network.js";
import { network, openings } from "../state/document.js";
import { beat } from "../state/playback.js";
import { digits, reducedMotion } from "../state/preferences.js";
import { shape } from "../state/trace.js";
import { embedded, folded, followedLoss, openCell, presenting, reversed, sample, selection } from "../state/view.js";
import { layOutFeedForward } from "./feed-forward.js";
import { clamp } from "./scene.js";
import { layOutUnrolled } from "./unrolled.js";

const MORPH_MS = 600;

/** Everything but the numbers that a layout depends on, so that a drag does not lay the diagram out again. */
const structure = computed(() => {
  const { layers, targets, truncation } = network.value;
  const scored = isRecurrent(network.value) && targets?.[sample.value].map(Boolean);
  return JSON.stringify([
    shape.value,
    openings.value,
    layers.map(({ activation, frozen }) => [activation, frozen]),
    truncation,
    scored,
  ]);
});

/** The step that a folded network shows, and at which a window is drawn to end. */
const attended = computed(() => {
  const document = network.value;
  const last = stepsOf(document) - 1;
  if (!folded.value && document.truncation?.mode !== "window") return last;
  const playedAt = folded.value ? beat.value?.t : undefined;
  const selectedAt = folded.value && selection.value ? rowOf(document, selection.value).step : undefined;
  return Math.min(last, playedAt ?? selectedAt ?? openCell.value?.t ?? last);
});

const recurrent = computed(() => isRecurrent(network.value));
const followedStep = computed(() => followedLoss.value?.t);

export class Camera {
  size = signal({ width: 0, height: 0 });
  scroll = signal({ left: 0, top: 0 });
  zoom = signal(1);

  /** @param {boolean} bare Whether to leave out the editing controls even outside presenter mode. */
  constructor(bare) {
    this.morphed = computed(() =>
      isRecurrent(network.value) ? folded.value : reversed.value && !!network.value.targets,
    );
    this.morph = signal(Number(this.morphed.peek()));
    this.bare = computed(() => bare || presenting.value || embedded.value);

    /** The largest magnification at which no detail is lost. A large screen gets a larger picture, not more space. */
    this.scale = computed(() => {
      const { width, height } = this.size.value;
      const most = clamp(
        recurrent.value ? Math.min(width / 720, height / 300) : Math.min(width / 930, height / 500),
        1,
        2.2,
      );
      const scales = [most, (most * 2 + 1) / 3, (most + 2) / 3, 1, 0.92].filter(
        (scale, at) => !at || most - scale > 0.03,
      );
      const tried = scales.map((scale) => ({ scale, detail: this.layOut(scale, 1, { left: 0, top: 0 }, 0, 0).detail }));
      return d3.greatest(tried, ({ detail }) => detail)?.scale ?? 1;
    });

    this.scene = computed(() =>
      this.layOut(this.scale.value, this.zoom.value, this.scroll.value, this.morph.value, attended.value),
    );
  }

  /**
   * @param {number} scale
   * @param {number} zoom
   * @param {{left: number, top: number}} scroll
   * @param {number} morph
   * @param {number} at
   */
  layOut(scale, zoom, { left, top }, morph, at) {
    structure.value;
    const document = network.peek();
    const { width, height } = this.size.value;
    const slot = 56 + 8 * clamp(digits.value - 3, 0, 3);
    const box = { width: width / scale, height: height / scale, left: left / scale, top: top / scale };
    const view = { ...box, zoom, slot, morph, bare: this.bare.value };
    return isRecurrent(document)
      ? layOutUnrolled(document, sample.value, view, { followed: followedStep.value, at })
      : layOutFeedForward(document, sample.value, view);
  }

  /** Moves `morph` towards the reversed or folded form whenever that is asked for. Returns the way to stop. */
  followMorph() {
    return effect(() => {
      const to = Number(this.morphed.value);
      const from = this.morph.peek();
      if (from === to) return undefined;
      const timer = d3.timer((elapsed) => {
        const done = reducedMotion.peek() ? 1 : Math.min(1, elapsed / MORPH_MS);
        this.morph.value = done === 1 ? to : from + (to - from) * d3.easeCubicInOut(done);
        if (done === 1) timer.stop();
      });
      return () => timer.stop();
    });
  }
}
