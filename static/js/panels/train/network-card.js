// The network while it learns, under the controls that shape it.

import * as d3 from "d3";
import { Segmented } from "../../controls/choices.js";
import { useSize } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { inputNames } from "../../model/samples.js";
import { contours } from "../../state/landscape.js";
import { rem } from "../../state/preferences.js";
import { seen } from "../../state/training.js";
import { t } from "../../state/words.js";
import { Landscape } from "./landscape.js";
import { LayerHead, NetworkTools } from "./layer-heads.js";
import { UnitMaps } from "./unit-maps.js";
import { WeightMaps } from "./weight-maps.js";

const MOST_WIRES = 900;
/** In rem. */
const NARROWEST_COLUMN = 3;
const ROOM_FOR_CONTROLS = 6;
const HEAD_HEIGHT = 3.9;

/** @param {{width: number, height: number}} props */
function Columns({ width: room, height }) {
  if (!seen.value?.network.layers) return null;
  const { network, report } = seen.value;
  const counts = report.picture?.maps?.map((/** @type {{scales: number[]}} */ { scales }) => scales.length);
  const mapped = counts && d3.sum(d3.pairs(counts, (a, b) => Number(a) * Number(b))) <= MOST_WIRES;
  const unit = rem.value;
  const columns = network.layers.length + (mapped ? 1 : 0);
  const named = Math.min(7, d3.max(inputNames(network), (name) => name.length) ?? 0);
  const [before, after] = mapped ? [(2.9 + 0.42 * named) * unit, 2.6 * unit] : [0, 0];
  const gaps = mapped ? columns - 1 : columns;
  const pitch = Math.max(NARROWEST_COLUMN * unit, (room - before - after) / gaps);
  const width = Math.floor(before + after + pitch * gaps);
  const xs = d3.range(columns).map((at) => before + pitch * (mapped ? at : at + 0.5));
  const size = { network, xs, width, height: Math.floor(height - (HEAD_HEIGHT + (width > room ? 0.9 : 0)) * unit) };
  return html`<div class="heads" style=${{ width: `${width}px`, height: `${HEAD_HEIGHT}rem` }}>
      ${xs.map(
        (x, at) => html`<div class="head" style=${{ left: `${x}px` }}>
        ${mapped && at === 0 ? html`<b>${t("train.input")}</b>` : html`<${LayerHead} at=${mapped ? at - 1 : at} folded=${pitch < ROOM_FOR_CONTROLS * unit} />`}
      </div>`,
      )}
    </div>
    <div class="plot computed" role="figure" data-figure="network" aria-label=${t(mapped ? "train.units" : "train.weights")}
      style=${{ width: `${width}px`, height: `${size.height}px` }}>
      ${mapped ? html`<${UnitMaps} picture=${report.picture} classifies=${report.classifies} ...${size} />` : html`<${WeightMaps} pitch=${pitch} ...${size} />`}
    </div>`;
}

function ViewChoice() {
  const options = [
    { value: false, label: t("train.network") },
    { value: true, label: t("landscape.short") },
  ];
  return html`<${Segmented} label=${t("landscape.view")} value=${contours.value} options=${options} onChange=${(/** @type {boolean} */ next) => (contours.value = next)} />`;
}

export const NetworkCard = () => (contours.value ? html`<${Landscape}><${ViewChoice} /><//>` : html`<${Layers} />`);

function Layers() {
  const { ref, width, height } = useSize();
  return html`<section class="card network-card" aria-label=${t("train.network")}>
    <header><${ViewChoice} /><${NetworkTools} /></header>
    <div class="columns" ref=${ref}><div class="sideways scrolls">${width > 0 && html`<${Columns} width=${width} height=${height} />`}</div></div>
  </section>`;
}
