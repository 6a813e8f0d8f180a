// A gated state's gradient at the step before, as what came along the band plus the rest.

import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { cellOf } from "../../model/layer.js";
import { hasLoss, scoresSteps } from "../../model/network.js";
import { format, formatWithin } from "../../model/numbers.js";
import { digitsToAddUp } from "../../model/rounding.js";
import { memoryGate } from "../../model/through-time.js";
import { network } from "../../state/document.js";
import { digits } from "../../state/preferences.js";
import { askAboutTime } from "../../state/through-time.js";
import { followedLoss, sample } from "../../state/view.js";
import { t } from "../../state/words.js";

/** @import { Place } from "./cell-diagram.js" */

/** @typedef {{gate: number, passing: number, band: number, rest: number, total: number}} Parts An answer of /api/bptt/band. */

/** Undefined until the answer for this very place has come. @param {Place} place @returns {Parts | undefined} */
export function useBand({ layer, step, unit }) {
  const asked = () => ({ layer, step, unit, sample: sample.value, t: followedLoss.value?.t });
  const { data, query } = useLive(() => {
    const [document, own] = [network.value, network.value.layers?.[layer]];
    const gated = own && hasLoss(document) && scoresSteps(document) && memoryGate(cellOf(own));
    return gated ? askAboutTime("api/bptt/band", asked()) : null;
  }, [layer, step, unit]);
  return Object.entries(asked()).every(([key, value]) => query?.body[key] === value) ? data : undefined;
}

/**
 * The two parts, each on its way into the state before.
 * @param {{parts: Parts, hidden: boolean, from: number[], onBand: number}} props `from` is where that state stands.
 */
export function BandMarks({ parts, hidden, from: [x, y], onBand }) {
  /** @param {"band" | "rest"} name @param {number} across @param {number} down @param {number} caption */
  const tag = (name, across, down, caption) => html`<g class="part ${name}" transform="translate(${across}, ${down})">
    <rect x="-37" y="-11" width="74" height="22" rx="11" />
    <text class="number" dy="0.35em">${hidden ? "?" : formatWithin(parts[name], digits.value, 8)}</text>
    <text class="caption" y=${caption}>${t(`time.cell.${name}`)}</text>
  </g>`;
  return html`<g class="band-parts">
    <path d="M${onBand - 37},${y}H${x + 56}m6,-5l-6,5l6,5M${x},${y + 50}V${y + 23}m-5,6l5,-6l5,6" />
    ${tag("band", onBand, y, -22)}${tag("rest", x, y + 60, 27)}
  </g>`;
}

/**
 * The same as a sum.
 * @param {{parts: Parts, hidden: boolean, arrived: number | undefined, state: string, gate: string, output: string}} props
 *   `arrived` is the state's gradient at this step, all of which goes on unless the truncation stops some.
 */
export function BandSum({ parts, hidden, arrived = parts.passing, state, gate, output }) {
  const enough = digitsToAddUp([[parts.gate, parts.passing], [parts.rest]], parts.total, digits.value);
  const shown = (/** @type {number} */ value, kept = enough) => (hidden ? "?" : format(value, kept));
  const passing = parts.passing < 0 && !hidden ? `(${shown(parts.passing)})` : shown(parts.passing);
  const stopped = Math.abs(arrived - parts.passing) > 1e-9 * Math.abs(arrived);
  return html`<div class="band-sum computed">
    <p class="note">${t("time.cell.highway", { state, gate })}${stopped && !hidden && ` ${t("time.cell.stopped", { state })}`}</p>
    <dl>
      <dt class="product"><span class="value">${shown(parts.gate)}</span> × <span class="grad">${passing}</span> =</dt><dd class="band">${shown(parts.band)}</dd>
      <dt>${t(state === output ? "time.cell.rest_gates" : "time.cell.rest_output", { output })}</dt><dd class="rest">${shown(parts.rest)}</dd>
      <dt>${t("time.cell.sum", { state })}</dt><dd class="total">${shown(parts.total, digits.value)}</dd>
    </dl>
  </div>`;
}
