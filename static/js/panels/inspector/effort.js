// Why backwards: the multiplications that three methods need, for this network and against depth.

import { Axes, powerTicks, wholeTicks } from "../../charts/axes.js";
import { lineThrough, Plot } from "../../charts/plot.js";
import { html } from "../../controls/html.js";
import { language, t } from "../../state/words.js";

/** @import { Count, Effort } from "./types.js" */

const METHODS = /** @type {const} */ ([
  ["recursion", "plain"],
  ["sweeps", "value"],
  ["backpropagation", "grad"],
]);

/** A count may be far beyond what a number can hold. @param {Count} count */
export function countText({ exact, log10 }) {
  if (exact !== undefined && exact < 1e10) return exact.toLocaleString(language.value);
  const [mantissa, carry] = (10 ** (log10 % 1)).toExponential(1).split("e");
  return `${mantissa}e${Math.floor(log10) + Number(carry)}`;
}

/** @param {{effort: Effort, byDepth: Effort[], recurrent: boolean}} props */
export function Efforts({ effort, byDepth, recurrent }) {
  const depths = byDepth.map(({ depth }) => depth);
  const last = byDepth[byDepth.length - 1];
  // Plain recursion may leave through the top: to follow it there would press the other two flat.
  const top = Math.ceil(Math.max(last.sweeps.log10, Math.min(last.recursion.log10, 3 * last.sweeps.log10)));

  /** @param {import("../../charts/plot.js").Frame} frame */
  function draw(frame) {
    const { x, y, em } = frame;
    const title = t(recurrent ? "inspector.effort.steps" : "inspector.effort.layers");
    return html`<${Axes} ...${frame} across=${wholeTicks(x, 6)} up=${powerTicks(y, 4)} title=${title} />
      <path class="guide" d="M${x(effort.depth)},${y.range()[0]}V${y(top)}" />
      ${METHODS.map(([method, tone]) => {
        const counts = byDepth.map((at) => at[method].log10);
        const { log10 } = effort[method];
        return html`<path class="line ${tone}" d=${lineThrough(frame, depths, counts)} />
          ${log10 <= top && html`<circle class="dot ${tone}" cx=${x(effort.depth)} cy=${y(log10)} r=${0.3 * em} />`}`;
      })}
      ${METHODS.map(
        ([method, tone], at) =>
          html`<text class="key ${tone}" x=${x.range()[0] + em / 2} y=${y(top) + (1.2 + 1.25 * at) * em}>${t(`inspector.effort.${method}`)}</text>`,
      )}`;
  }

  return html`<section class="efforts">
    <h3 class="label">${t("inspector.effort")}</h3>
    <dl>${METHODS.map(
      ([method, tone]) =>
        html`<dt>${t(`inspector.effort.${method}`)}</dt><dd class=${tone}>${countText(effort[method])}</dd>`,
    )}</dl>
    ${
      last.depth > 1 &&
      html`<${Plot} name="multiplications" label=${t("inspector.effort")} height=${14} margins=${[0.9, 1.2, 3.1, 4]}
      across=${[1, last.depth]} up=${[Math.floor(byDepth[0].backpropagation.log10), top]} draw=${draw} />`
    }
    <p class="note">${t("inspector.effort.why")}</p>
  </section>`;
}
