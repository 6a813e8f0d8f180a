// A network as a row of folded blocks: each with its shape, what it gives, the gradient of that, and their sizes.

import { computed, signal } from "@preact/signals";
import * as d3 from "d3";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { emsOf } from "../charts/maths-text.js";
import { Menu } from "../controls/choices.js";
import { useSize } from "../controls/hooks.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { firstAt } from "../model/addressed.js";
import { sizeOf } from "../model/arrays.js";
import { cellOf } from "../model/layer.js";
import { CARD, fittedRow } from "../model/mosaic.js";
import { inputShape, isRecurrent, totalLetter } from "../model/network.js";
import { clamp, norm } from "../model/numbers.js";
import { visible } from "../model/samples.js";
import { hasBlocks, hasEquations, isDescribed } from "../model/structure.js";
import { gradientText } from "../model/symbols.js";
import { network } from "../state/document.js";
import { beat, isHidden } from "../state/playback.js";
import { rem } from "../state/preferences.js";
import { numberAt, traced } from "../state/trace.js";
import { chosenCell, onOpening, sample, select } from "../state/view.js";
import { show, t } from "../state/words.js";
import { letterAt, Picture, shapeAt } from "./block-picture.js";
import { Settings, typeName } from "./structure/settings.js";
import { settingsLabel } from "./structure/structure-controls.js";

/** @import { Address } from "../model/types.js" */
/** @import { Mosaic } from "../model/mosaic.js" */

const FEW_LAYERS = 4;
/** The bars span so many powers of ten below the largest gradient. */
const POWERS = 8;

/** Whether the reader has chosen the row or the units. @type {import("@preact/signals").Signal<boolean | null>} */
export const chosenRow = signal(null);
onOpening(() => {
  chosenRow.value = null;
});

export const offersRow = computed(
  () =>
    !!network.value.layers &&
    hasEquations(network.value) &&
    !isRecurrent(network.value) &&
    (hasBlocks(network.value) || network.value.layers.length > FEW_LAYERS),
);

/** Unless the reader has said, a network of a few vectors is drawn unit by unit. */
export const showsRow = computed(() => {
  if (!offersRow.value) return false;
  const document = network.value;
  const wide = document.layers.some(
    (layer) => Number(cellOf(layer).nodes?.get(cellOf(layer).output)?.shape.length) > 1,
  );
  return (
    chosenRow.value ??
    (wide || inputShape(document).length !== 1 || (hasBlocks(document) && document.layers.length > FEW_LAYERS))
  );
});

/** The norm of the gradients of all a layer's parameters, unless that is still hidden. @param {number} layer */
export function weightsGradient(layer) {
  const [document, grads] = [network.value, traced.value?.trace.layers[layer]?.grads];
  const names = Object.keys(cellOf(document.layers[layer]).parameters);
  const hidden = (/** @type {string} */ name) =>
    grads?.[name] === undefined || isHidden({ ...firstAt(document, { layer, name }), grad: true });
  return !names.length || names.some(hidden) ? undefined : norm(names.map((name) => grads?.[name]).flat(Infinity));
}

/** @param {{layer: number, name: string, children?: any}} props */
export const Head = ({ layer, name, children }) =>
  html`<${Menu} class="small quiet" label=${`${settingsLabel(layer)}: ${name}`} button=${html`<span>${name}</span>${children}<${Icon} name="down" />`}><${Settings} layer=${layer} /><//>`;

/** The length of a gradient's bar. @param {number | undefined} size @param {number} most */
export const barOf = (size, most) => `${size ? 100 * clamp(1 + Math.log10(size / most) / POWERS, 0.02, 1) : 0}%`;

const TOKEN = { w: 36, h: 16 };
/** The width of a gradient's size with its symbol, and the height of a name's second line. */
const [NARROWEST, SECOND_LINE] = [104, 14];

/** Token ids are names, and have no gradient. Each stands beside its row of the next picture, if those are tall enough. @param {{height: number, beside?: Mosaic}} props */
function Tokens({ height, beside }) {
  const { inputs, data } = network.value;
  const ids = [inputs[sample.value]].flat(Infinity);
  const aligned = beside?.planes === 1 && beside.rows === ids.length && beside.h >= TOKEN.h;
  const style = { height: inRem(aligned ? height : 2 * height), "--row": inRem(aligned ? beside.h : TOKEN.h) };
  return html`<p class="tokens" style=${style}>${ids.map((id) => html`<span>${visible(data?.vocabulary?.[id] ?? String(id))}</span>`)}</p>`;
}

/** @param {number} length */
const inRem = (length) => `${length / 16}rem`;

/** @param {number} layer */
export function nameAt(layer) {
  const own = network.value.layers[layer];
  return own ? `${layer + 1}.\u00a0${typeName(own)}` : t(layer < 0 ? "diagram.input" : "diagram.loss");
}

const Arrow = () =>
  html`<svg class="arrow" viewBox="0 0 20 10" aria-hidden="true"><path d="M2 5h15m-4-4 4 4-4 4" /></svg>`;

/** @param {{layer: number, row: ReturnType<typeof fittedRow>, size?: number, most: number}} props */
function Block({ layer, row: { mosaics, widths, height }, size, most }) {
  const document = network.value;
  const [own, mosaic] = [document.layers[layer], mosaics[layer + 1]];
  const phase = beat.value?.layer === layer ? beat.value.phase : "";
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    if (phase) ref.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [phase]);
  const learns = own && document.targets && Object.keys(cellOf(own).parameters).length > 0;
  const sides = document.targets ? [false, true] : [false];
  return html`<li ref=${ref} class="block ${phase}" data-block=${layer} data-lettered style=${{ width: inRem(widths[layer + 1]) }}>
    ${own && html`<${Arrow} />`}
    <${Head} layer=${layer} name=${nameAt(layer)} />
    <p><b class="value">${letterAt(layer)}:</b> <span class="shape">${shapeAt(layer).join(" × ") || 1}</span></p>
    ${
      mosaic
        ? html`<div class="pictures computed">${sides.map((grad) => html`<${Picture} layer=${layer} grad=${grad} mosaic=${mosaic} height=${height} captioned=${false} />`)}</div>`
        : html`<${Tokens} height=${height} beside=${mosaics[1]} />`
    }
    <div class="weights grad computed" title=${learns ? t("blocks.weights.about") : undefined}>
      ${learns && html`<span>‖${gradientText(document, "θ")}‖ <b>${size === undefined ? "?" : show(size)}</b></span><i style=${{ width: barOf(size, most) }}></i>`}
    </div>
    ${
      own &&
      html`<button type="button" class="button small opener" aria-label=${t("blocks.open_layer", { number: layer + 1 })}
      onClick=${() => (chosenCell.value = { layer, t: 0 })}><${Icon} name="fit" />${t("blocks.open")}</button>`
    }
  </li>`;
}

/** @param {{width: number}} props */
function Loss({ width }) {
  const document = network.value;
  /** @type {Address} */
  const address = { name: "loss", index: [] };
  return html`<li class="block loss" data-lettered style=${{ width: inRem(width) }}>
    <${Arrow} /><${Head} layer=${document.layers.length} name=${t("diagram.loss")} />
    ${
      document.targets &&
      html`<button type="button" class="button total computed" data-address=":loss:" onClick=${() => select(address)}>
      ${`${totalLetter(document)} = ${isHidden(address) ? "?" : show(numberAt(address))}`}</button>`
    }
  </li>`;
}

/** The shape of each block's picture, and the width of its words. @param {number} height @param {boolean} tight Whether names may take two lines. */
function needs(height, tight) {
  const { layers } = network.value;
  const blocks = d3.range(-1, layers.length).map((layer) => {
    const least = Math.max(NARROWEST, tight ? 0 : 13 * emsOf(nameAt(layer)) + 16);
    if (layer >= 0 || layers[0].type !== "embedding") return { shape: shapeAt(layer), least };
    return {
      least: Math.max(60, TOKEN.w * Math.ceil((sizeOf(shapeAt(-1)) * TOKEN.h) / Math.max(60, height - CARD.h - 60))),
    };
  });
  return [...blocks, { least: 74 }];
}

export function BlockRow() {
  const { ref, width, height } = useSize();
  const [document, zoom] = [network.value, rem.value / 16];
  const [w, ready] = [width / zoom - 2 * CARD.gap - 2, document.layers && isDescribed(document) && width > 0];
  const tight = ready && d3.sum(needs(height / zoom, false), ({ least }) => least + CARD.w + CARD.gap) > w + CARD.gap;
  const room = { w, h: height / zoom - 12 - (tight ? 2 * SECOND_LINE : 0) };
  const blocks = ready ? needs(room.h, tight) : undefined;
  const stacked = document.targets ? 2 : 1;
  const row = useMemo(() => blocks && fittedRow(blocks, room, stacked), [JSON.stringify([blocks, room, stacked])]);
  const sizes = row ? document.layers.map((_, layer) => weightsGradient(layer)) : [];
  return html`<div class="block-row" ref=${ref} data-figure="blocks" role="group" aria-label=${t("blocks.row")}>
    <ol class="scrolls ${row?.wraps ? "wraps" : ""} ${tight ? "tight" : ""}">
      ${row && d3.range(-1, sizes.length).map((layer) => html`<${Block} key=${layer} layer=${layer} row=${row} size=${sizes[layer]} most=${d3.max(sizes, (size) => size) ?? 1} />`)}
      ${row && html`<${Loss} width=${row.widths.at(-1)} />`}
    </ol>
  </div>`;
}
