// The part of the diagram that is in view, and the scene that follows from it.

import { computed, effect, signal } from "@preact/signals";
import * as d3 from "d3";
import { rowOf } from "../model/addressed.js";
import { isRecurrent, isStepped, scoresSteps, stepsOf } from "../model/network.js";
import { clamp } from "../model/numbers.js";
import { isDescribed, structureOf } from "../model/structure.js";
import { network, openings } from "../state/document.js";
import { beat } from "../state/playback.js";
import { digits, reducedMotion } from "../state/preferences.js";
import { shape } from "../state/trace.js";
import { embedded, folded, followedLoss, openCell, presenting, reversed, sample, selection } from "../state/view.js";
import { layOutFeedForward } from "./feed-forward.js";
import { Scene } from "./scene.js";
import { layOutUnrolled } from "./unrolled/layout.js";

const MORPH_MS = 600;

/** Everything but the numbers that a layout depends on, so that a drag does not lay the diagram out again. */
const structure = computed(() => {
  const { layers, targets, truncation } = network.value;
  if (!layers || !isDescribed(network.value)) return null;
  const scored =
    scoresSteps(network.value) && targets?.[sample.value].map((/** @type {unknown} */ row) => row !== null);
  return JSON.stringify([
    shape.value,
    openings.value,
    !!structureOf(network.value),
    network.value.loss,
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

const stepped = computed(() => isStepped(network.value));
const followedStep = computed(() => followedLoss.value?.t);

export class Camera {
  size = signal({ width: 0, height: 0 });
  scroll = signal({ left: 0, top: 0 });
  zoom = signal(1);
  width = computed(() => this.size.value.width);

  /** @param {boolean} bare Whether to leave no room for the editing controls, even outside presenter mode. */
  constructor(bare) {
    this.morphed = computed(() =>
      stepped.value ? folded.value && isRecurrent(network.value) : reversed.value && !!network.value.targets,
    );
    this.morph = signal(Number(this.morphed.peek()));
    this.bare = computed(() => bare || presenting.value || embedded.value);

    /** The largest magnification at which no detail is lost. A large screen gets a larger picture, not more space. */
    this.scale = computed(() => {
      const { width, height } = this.size.value;
      const [across, up] = presenting.value ? [820, 335] : stepped.value ? [820, 330] : [930, 500];
      const most = clamp(Math.min(width / across, height / up), 1, presenting.value ? 4 : 2.2);
      const count = presenting.value ? Math.ceil((most - 1) / 0.05) : 3;
      const scales = [...d3.range(count).map((at) => most ** (1 - at / count)), 1, 0.92].filter(
        (scale, at) => !at || most - scale > 0.03,
      );
      const tried = scales.map((scale) => ({ scale, detail: this.measure(scale, this.size.value).detail }));
      return d3.greatest(tried, ({ scale, detail }) => detail - (scale < 1 ? 0.75 : 0))?.scale ?? 1;
    });

    this.scene = computed(() =>
      this.layOut(this.scale.value, this.zoom.value, this.scroll.value, this.morph.value, attended.value),
    );
  }

  /** The heights that the diagram would like at its present width, if it could have up to `height`. @param {number} height */
  heightsWithin(height) {
    return this.measure(1, { width: this.width.value, height }).heights;
  }

  /** @param {number} scale @param {{width: number, height: number}} size */
  measure(scale, size) {
    return this.layOut(scale, 1, { left: 0, top: 0 }, 0, 0, size, true);
  }

  /**
   * @param {number} scale
   * @param {number} zoom
   * @param {{left: number, top: number}} scroll
   * @param {number} morph
   * @param {number} at
   */
  layOut(scale, zoom, { left, top }, morph, at, { width, height } = this.size.value, measuring = false) {
    // Its size comes a moment after a diagram is put up, and another kind of document a moment before it is taken down.
    if (!structure.value || !width) return new Scene();
    const document = network.peek();
    const slot = 56 + 8 * clamp(digits.value - 3, 0, 3);
    const box = { width: width / scale, height: height / scale, left: left / scale, top: top / scale };
    const view = { ...box, zoom, slot, morph, bare: this.bare.value, large: presenting.value, measuring };
    return isStepped(document)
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
