// An activation's curve, with its tangent at the z that this unit has.

import { Axes, roundTicks } from "../../charts/axes.js";
import { lineThrough, Plot, rangeOf, tangent } from "../../charts/plot.js";
import { html } from "../../controls/html.js";
import { show, t } from "../../state/words.js";

/** @param {{curve: import("./types.js").Curve}} props */
export function ActivationCurve({ curve }) {
  const { z, a, at, value, slope } = curve;
  const title = t("inspector.curve", { name: t(`function.${curve.function}`) });
  const up = rangeOf([0, ...a]);

  /** @param {import("../../charts/plot.js").Frame} frame */
  function draw(frame) {
    const { x, y, em } = frame;
    const [left, right] = x.range();
    const [bottom, top] = y.range();
    const reach = Math.min(z[z.length - 1] / 3.5, (up[1] - up[0]) / Math.abs(slope) / 3);
    // Every curve rises, so there is free room above it on the left and below it on the right.
    const onRight = at.value > 0;
    const label = onRight ? { x: right, y: y(0) - 0.7 * em } : { x: left, y: top + 0.8 * em };
    return html`<g class="plot-axes"><path d="M${left},${y(0)}H${right}M${x(0)},${top}V${bottom}" /></g>
      <${Axes} ...${frame} across=${roundTicks(x, 5)} up=${[]} />
      <path class="guide" d="M${x(at.value)},${y(0)}V${y(value)}" />
      <path class="line value" d=${lineThrough(frame, z, a)} />
      <path class="line grad" d=${tangent(frame, [at.value, value], slope, reach)} />
      <circle class="dot grad" cx=${x(at.value)} cy=${y(value)} r=${0.4 * em} />
      <text class="key grad" ...${label} text-anchor=${onRight ? "end" : "start"}>${t("inspector.slope", { slope: show(slope), z: show(at.value) })}</text>`;
  }

  return html`<section>
    <h3 class="label">${title}</h3>
    <${Plot} name="activation" label=${title} height=${9.5} margins=${[0.7, 0.8, 1.8, 0.8]} across=${rangeOf(z)} up=${up} draw=${draw} />
  </section>`;
}
