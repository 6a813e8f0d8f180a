// An activation's curve, with its tangent at the z that this unit has.

import { html } from "../../controls/html.js";
import { show, t } from "../../state/words.js";
import { lineThrough, Plot, rangeOf, roundTicks, tangent } from "./plot.js";

/** @param {{curve: import("./types.js").Curve}} props */
export function ActivationCurve({ curve }) {
  const { z, a, at, value, slope } = curve;
  const title = t("inspector.curve", { name: t(`function.${curve.function}`) });
  const up = rangeOf([0, ...a]);

  /** @param {import("./plot.js").Frame} frame */
  function draw(frame) {
    const { x, y, em } = frame;
    const [left, right] = x.range();
    const [bottom, top] = y.range();
    const reach = Math.min(z[z.length - 1] / 3.5, (up[1] - up[0]) / Math.abs(slope) / 3);
    // Every curve rises, so there is free room above it on the left and below it on the right.
    const onRight = at.value > 0;
    const label = onRight ? { x: right, y: y(0) - 0.7 * em } : { x: left, y: top + 0.8 * em };
    return html`<g class="axes">
        <line x1=${left} x2=${right} y1=${y(0)} y2=${y(0)} /><line x1=${x(0)} x2=${x(0)} y1=${top} y2=${bottom} />
        ${roundTicks(x, 5).map(({ at, label }) => html`<text x=${x(at)} y=${bottom + 1.3 * em} text-anchor="middle">${label}</text>`)}
      </g>
      <path class="guide" d="M${x(at.value)},${y(0)}V${y(value)}" />
      <path class="line value" d=${lineThrough(frame, z, a)} />
      <path class="line grad" d=${tangent(frame, [at.value, value], slope, reach)} />
      <circle class="dot grad" cx=${x(at.value)} cy=${y(value)} r=${0.4 * em} />
      <text class="key grad" ...${label} text-anchor=${onRight ? "end" : "start"}>${t("inspector.slope", { slope: show(slope), z: show(at.value) })}</text>`;
  }

  return html`<section>
    <h3 class="label">${title}</h3>
    <${Plot} name="activation" label=${title} height=${9.5} margins=${[0.7, 0.8, 1.6, 0.8]} across=${rangeOf(z)} up=${up} draw=${draw} />
  </section>`;
}
