// Nudge and measure: the loss along one number, the gradient as its tangent, and the finite difference beside it.

import { useState } from "preact/hooks";
import { catalog } from "../../boot.js";
import { Axes, roundTicks } from "../../charts/axes.js";
import { Legend, lineThrough, Plot, rangeOf, tangent } from "../../charts/plot.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { Tex } from "../../controls/tex.js";
import { hasAddress, kindOf } from "../../model/addressed.js";
import { cellOf } from "../../model/layer.js";
import { formatTex } from "../../model/numbers.js";
import { layersOf } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { say, t } from "../../state/words.js";
import { closely, GradientCheck } from "./gradient-check.js";

/** @import { Address } from "../../model/types.js" */

const ZOOM = 4;
const NARROWEST = 1e-9;
const WIDEST = 1e6;

/** The loss cannot be nudged, nor an output that the loss goes around. @param {Address} address */
export function canNudge(address) {
  const document = network.value;
  if (!hasAddress(document, address) || kindOf(document, address) === "loss") return false;
  const layers = layersOf(document);
  const last = layers.length - 1;
  const isOutput = address.layer === last && address.name === cellOf(layers[last]).output;
  return !(isOutput && catalog.losses[document.loss]?.after);
}

/** It is keyed by its address, so that an answer is never that of another number. @param {{address: Address}} props */
export function Nudge({ address }) {
  const [span, setSpan] = useState(/** @type {number | undefined} */ (undefined));
  const { data, error } = useLive(
    () => (canNudge(address) ? { path: "api/nudge", body: { network: network.value, of: address, span } } : null),
    [span],
  );
  if (error) return html`<p class="note">${say(error.said)}</p>`;
  if (!data) return html`<p class="note">${t("inspector.working")}</p>`;
  const { tex, loss_tex: loss, values, losses, at, analytic, numeric, truncated, status, step } = data;
  const up = rangeOf(losses);
  const room = (up[1] - up[0]) / 10;

  /** @param {import("../../charts/plot.js").Frame} frame */
  function draw(frame) {
    const point = [at, data.loss];
    const keys = [
      { tone: "value", label: t("inspector.nudge.loss") },
      { tone: "grad", label: t("inspector.nudge.tangent") },
      ...(truncated === undefined ? [] : [{ tone: "muted", label: t("inspector.nudge.cut") }]),
    ];
    return html`<${Axes} ...${frame} across=${roundTicks(frame.x, 3)} up=${roundTicks(frame.y, 4)} />
      <${Legend} frame=${frame} keys=${keys} />
      <path class="line value" d=${lineThrough(frame, values, losses)} />
      ${truncated !== undefined && html`<path class="line muted dashed" d=${tangent(frame, point, truncated, data.span)} />`}
      <path class="line grad dashed" d=${tangent(frame, point, analytic, data.span)} />
      ${Number.isFinite(data.loss) && html`<circle class="dot grad" cx=${frame.x(at)} cy=${frame.y(data.loss)} r=${0.4 * frame.em} />`}`;
  }

  /** @param {"plus" | "minus"} icon @param {number} to */
  const zoom = (icon, to) =>
    html`<button type="button" class="button small square" aria-label=${t(`inspector.nudge.${icon}`)} title=${t(`inspector.nudge.${icon}`)}
      disabled=${icon === "plus" ? to < NARROWEST * Math.max(1, Math.abs(at)) : to > WIDEST} onClick=${() => setSpan(to)}><${Icon} name=${icon} /></button>`;

  const difference = `\\dfrac{${loss}(${tex}+\\varepsilon)-${loss}(${tex}-\\varepsilon)}{2\\varepsilon}`;
  const fine = status === "agrees" || status === "tiny";
  // Zoomed in, the ticks need more digits, and so more room.
  const left = Math.min(9, 3.8 + Math.max(0, Math.log10(Math.abs(up[1]) / (up[1] - up[0])) - 1) * 0.62);
  return html`<section class="nudge">
      <h3 class="label"><span>${t("inspector.nudge.title")} <${Tex} tex=${tex} /></span>
        <span class="row">${zoom("minus", data.span * ZOOM)}${zoom("plus", data.span / ZOOM)}</span>
      </h3>
      <${Plot} name="nudge" label=${t("inspector.nudge")} height=${13} margins=${[2, 1.2, 2, left]}
        across=${rangeOf(values)} up=${[up[0] - room, up[1] + room]} draw=${draw} />
      <dl>
        <dt>${t("inspector.analytic")}</dt><dd class="grad analytic">${closely(analytic)}</dd>
        <dt>${t("inspector.numeric")}</dt><dd class="numeric">${closely(numeric)}</dd>
        ${truncated !== undefined && html`<dt>${t("inspector.nudge.cut")}</dt><dd class="truncated">${closely(truncated)}</dd>`}
      </dl>
      ${Number.isFinite(step) && html`<p class="note rule"><${Tex} tex=${`${difference},\\allowbreak\\quad{\\varepsilon=${formatTex(step, 2)}}`} /></p>`}
      <p class="verdict ${fine ? "good" : status === "wrong" ? "bad" : ""}">${say(data.note)}</p>
      ${data.held && html`<p class="note">${say(data.held)}</p>`}
    </section>
    <${GradientCheck} />`;
}
