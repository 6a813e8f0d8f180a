// A layer's gates and states over the whole sequence, as heat strips.

import { useMemo, useState } from "preact/hooks";
import { ARROWS, pointerIn, stepTicks, useChartSize } from "../../charts/chart-space.js";
import { HeatCanvas } from "../../charts/heat-canvas.js";
import { mathsText } from "../../charts/maths-text.js";
import { signedColour } from "../../charts/palette.js";
import { Segmented } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { cellOf, stepsOf, unitsOf } from "../../model/network.js";
import { format, formatWithin, largest } from "../../model/numbers.js";
import { network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { beat, isHidden, resting, revealedUpTo } from "../../state/playback.js";
import { digits } from "../../state/preferences.js";
import { stateLayer } from "../../state/through-time.js";
import { numberAt, traced } from "../../state/trace.js";
import { chosenCell, hover, sample, select, selection } from "../../state/view.js";
import { show, t } from "../../state/words.js";
import { Figure } from "./figure.js";

/** @import { Address, Cell } from "../../model/types.js" */

/** The activations of weighted sums, and the states. @param {Cell} cell */
function gatesAndStates({ equations, states }) {
  const weighted = equations.filter(({ terms }) => terms?.some(({ parameter }) => parameter)).map(({ name }) => name);
  return equations
    .filter(({ name, of = "" }) => weighted.includes(of) || states.includes(name))
    .map(({ name }) => name);
}

export function Strips() {
  const [wantsGrads, setGrads] = useState(false);
  const { ref, width, height, em } = useChartSize();
  const [layer, document] = [stateLayer.value, network.value];
  const grad = wantsGrads && !!document.targets;
  const names = gatesAndStates(cellOf(document.layers[layer]));
  const [steps, units] = [stepsOf(document), unitsOf(document.layers[layer])];
  const arrays = traced.value?.trace.layers[layer][grad ? "grads" : "values"];

  const [left, across] = [(grad ? 4.2 : 2) * em, width - (grad ? 9.2 : 7) * em];
  const pitch = Math.min((height - 1.7 * em) / names.length, (1 + 3 * units) * em);
  const [wide, high] = [across / steps, (pitch - 3) / units];
  /** @type {(name: string, step: number, unit: number) => Address} */
  const addressOf = (name, step, unit) => ({ layer, name, index: [sample.value, step, unit], grad });
  const scales = useMemo(() => names.map((name) => Math.max(largest(arrays?.[name], true), grad ? 0 : 1)), [arrays]);

  const colour = signedColour.value;
  const grids = useMemo(
    () =>
      (arrays && high > 0 ? names : []).map((name, at) => {
        const rows = arrays?.[name][0];
        const hidden = rows.map((/** @type {unknown} */ _, /** @type {number} */ step) =>
          isHidden(addressOf(name, step, 0)),
        );
        /** @param {number} unit @param {number} step */
        const colourAt = (unit, step) =>
          colour(hidden[step] || rows[step][unit] === 0 ? 0 : (0.85 * rows[step][unit]) / scales[at]);
        return {
          box: { x: left, y: at * pitch, width: across, height: pitch - 3 },
          rows: units,
          columns: steps,
          colourAt,
        };
      }),
    [arrays, colour, across, pitch, resting.value || revealedUpTo.value],
  );

  /** @param {MouseEvent} event */
  function addressAt(event) {
    const [x, y] = pointerIn(event);
    const [name, step] = [names[Math.floor(y / pitch)], Math.floor((x - left) / wide)];
    return name && step >= 0 && step < steps
      ? addressOf(name, step, Math.min(units - 1, Math.floor((y % pitch) / high)))
      : null;
  }
  /** @param {Address | null} address */
  const isOwn = (address) =>
    address?.layer === layer && names.includes(address.name) && address.index[0] === sample.value;
  const selected = isOwn(selection.value) ? selection.value : null;
  const open = (/** @type {Address | null} */ address) => {
    chosenCell.value = { layer, t: address?.index[1] ?? steps - 1 };
  };
  const listeners = {
    onClick: (/** @type {MouseEvent} */ event) => select(addressAt(event)),
    onDblClick: (/** @type {MouseEvent} */ event) => open(addressAt(event)),
    onPointerMove(/** @type {MouseEvent} */ event) {
      hover.value = addressAt(event);
    },
    onPointerLeave() {
      hover.value = null;
    },
    onKeyDown(/** @type {KeyboardEvent} */ event) {
      if (event.key === "Enter") open(selected);
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const [down, on] = selected ? ARROWS[event.key] : [0, 0];
      const [, step, unit] = selected?.index ?? [0, 0, 0];
      const line = Math.max(
        0,
        Math.min(names.length * units - 1, names.indexOf(selected?.name ?? names[0]) * units + unit + down),
      );
      select(addressOf(names[Math.floor(line / units)], Math.max(0, Math.min(steps - 1, step + on)), line % units));
    },
  };

  /** @param {Address} address */
  const textOf = (address) =>
    isHidden(address) ? "?" : formatWithin(numberAt(address), digits.value, wide / (0.62 * em));
  const numbered = wide > 3.4 * em && high > 1.15 * em;
  const pointed = isOwn(hover.value) ? hover.value : selected;
  const options = [
    { value: false, label: t("time.strips.values") },
    { value: true, label: t("time.strips.grads"), disabled: !document.targets },
  ];
  const controls = html`<${Segmented} value=${grad} options=${options} label=${t("time.view.states")} onChange=${setGrads} />
    <span class="note readout computed">${pointed && `${nameOf(pointed)}: ${isHidden(pointed) ? "?" : show(numberAt(pointed))}`}</span>
    <span class="time-controls"><button type="button" class="button small" onClick=${() => open(selected)}>${t("time.strips.open")}</button></span>`;
  const now = beat.value?.t;

  return html`<${Figure} name="strips" title=${t("time.strips.title")} controls=${controls}>
    <div class="time-chart computed scrolls" ref=${ref} data-figure="gates-and-states" tabindex="0" role="group"
      aria-label=${t("time.strips.title")} ...${listeners}>
      <${HeatCanvas} width=${width} height=${height} grids=${grids} />
      ${
        grids.length > 0 &&
        html`<svg width=${width} height=${height}>
        ${names.map(
          (name, at) => html`<g transform="translate(0, ${at * pitch})">
            <text class="strip-name ${grad ? "grad" : "value"}" x=${left - 0.5 * em} y=${pitch / 2} dy="0.2em" text-anchor="end">${mathsText(grad ? `$∂L/∂${name}$` : `$${name}$`)}</text>
            <text x=${left + across + 0.5 * em} y=${pitch / 2} dy="0.25em">±${format(scales[at], 2)}</text>
            ${
              numbered &&
              arrays?.[name][0].map((/** @type {number[]} */ row, /** @type {number} */ step) =>
                row.map(
                  (
                    _,
                    unit,
                  ) => html`<rect class="seam" x=${left + step * wide} y=${unit * high} width=${wide} height=${high} />
                    <text class="number" x=${left + (step + 0.5) * wide} y=${(unit + 0.5) * high} dy="0.35em">${textOf(addressOf(name, step, unit))}</text>`,
                ),
              )
            }
          </g>`,
        )}
        <text x=${left - 0.5 * em} y=${names.length * pitch + em} text-anchor="end">${mathsText("$t$")}</text>
        ${stepTicks(0, steps, across / (3 * em)).map(
          (step) =>
            html`<text x=${left + (step + 0.5) * wide} y=${names.length * pitch + em} text-anchor="middle">${step + 1}</text>`,
        )}
        ${now !== undefined && html`<rect class="row-mark" x=${left + now * wide} y="1" width=${wide} height=${names.length * pitch - 4} />`}
        ${
          selected &&
          html`<rect class="cell-mark" x=${left + selected.index[1] * wide} width=${Math.max(2, wide)} height=${Math.max(2, high)}
            y=${names.indexOf(selected.name) * pitch + selected.index[2] * high} />`
        }
      </svg>`
      }
    </div>
  <//>`;
}
