// A few sequences, each with its prediction against its target at every step.

import * as d3 from "d3";
import { palette } from "../../charts/palette.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { classNames, classOf, inputNames, visible } from "../../model/samples.js";
import { network as document } from "../../state/document.js";
import { rem } from "../../state/preferences.js";
import { firstSequence, seen, vocabularyOf, writing } from "../../state/training.js";
import { t } from "../../state/words.js";
import { drawable, holding, roomFor } from "./fits.js";
import { Legend, traceSample } from "./points.js";
import { shortened } from "./unit-maps.js";

/** @import { Network } from "../../model/types.js" */

/** @typedef {{network: Network, inputs: number[][], targets: (number[] | null)[], outputs: number[][], left: number, pitch: number, height: number}} RowProps */

/** Each step's numbers as one list, whatever their shape. @param {any[]} steps */
const flatRows = (steps) => steps.map((row) => (row === null ? null : [row].flat(Infinity)));

/** Whether each input is a character, as a unit or as a token id. @param {Network} network */
const readsText = (network) =>
  !!vocabularyOf(network) || (network.input_shape?.length === 0 && !!network.data?.vocabulary);

/** The first input as bars, and the first output as a line through its targets' rings. @param {RowProps} props */
function Numbers({ inputs, targets, outputs, left, pitch, height }) {
  const x = (/** @type {number} */ step) => left + (step + 0.5) * pitch;
  const range = roomFor([0, ...inputs.map(([value]) => value), ...targets.map((row) => row?.[0])]);
  const predictions = outputs.map(([value]) => value);
  const radius = Math.min(4.5, pitch * 0.3);
  const y = d3.scaleLinear(holding(range, predictions), [height - radius, radius]);
  const bars = inputs
    .map(([value], step) => `M${x(step).toFixed(1)},${y(0).toFixed(1)}V${y(value).toFixed(1)}`)
    .join("");
  const line = d3
    .line(
      (_, step) => x(step),
      (/** @type {number[]} */ row) => drawable(y(row[0])),
    )
    .defined(([value]) => Number.isFinite(value))
    .digits(1);
  const marked = radius >= 1.5;
  const targetLine = d3
    .line(
      (_, step) => x(step),
      (/** @type {number[] | null} */ row) => y(row?.[0] ?? 0),
    )
    .defined(Boolean)
    .digits(1);
  return html`<path class="bars" d=${bars} stroke-width=${pitch * 0.55} />
    <path class="baseline" d="M${left},${y(0)}h${pitch * inputs.length}" />
    ${marked ? targets.map((row, step) => row && html`<circle class="ring" cx=${x(step)} cy=${y(row[0])} r=${radius} />`) : html`<path class="ring" stroke-linecap="round" d=${targetLine(targets)} />`}
    <path class="fit thin" d=${line(outputs)} style=${{ color: palette.value.value }} />
    ${marked && outputs.map(([value], step) => Number.isFinite(value) && html`<circle class="predicted" cx=${x(step)} cy=${drawable(y(value))} r=${radius * 0.55} />`)}`;
}

/** Each step's target above its predicted class, which is the greener or more purple the surer it is. @param {RowProps} props */
function Classes({ network, inputs, targets, outputs, left, pitch, height }) {
  const [names, reads] = [classNames(network), readsText(network)];
  const read = (/** @type {number[]} */ row) =>
    vocabularyOf(network) ? inputNames(network)[classOf(row)] : visible(network.data.vocabulary[row[0]] ?? "?");
  const { positive, negative, zero } = palette.value;
  const line = Math.min(height / (reads ? 3 : 2), 1.3 * rem.value);
  const top = (height - line * (reads ? 3 : 2)) / 2 + (reads ? line : 0);
  const room = Math.floor(pitch / (0.5 * rem.value));
  /** @param {string} text @param {number} row @param {string} kind */
  const letter = (text, row, kind) =>
    room > 0 &&
    html`<text class=${kind} x=${pitch / 2} y=${top + (row + 0.5) * line} dy="0.35em" text-anchor="middle">${[...text].slice(0, room).join("")}</text>`;
  return outputs.map((output, step) => {
    const [target, predicted] = [targets[step], classOf(output)];
    const fill = d3.interpolateLab(zero, target && classOf(target) === predicted ? positive : negative);
    return html`<g transform="translate(${left + step * pitch},0)">
      ${reads && letter(read(inputs[step]), -1, "")}
      ${target && letter(names[classOf(target)], 0, "count")}
      <rect y=${top + line} width=${pitch * 0.93} height=${line} rx="2" fill=${fill(target ? 0.15 + 0.6 * Math.min(1, output[predicted] || 0) : 0)} />
      ${letter(names[predicted], 1, "count")}
    </g>`;
  });
}

/** @param {import("./fits.js").Props} props */
export function Sequences({ network, report: { picture, classifies }, width, height }) {
  const unit = rem.value;
  const sequences = /** @type {number[][][]} */ (picture.outputs);
  const labelled = classifies && sequences[0][0].length > 1;
  const rowHeight = Math.min(11 * unit, (height - 1.4 * unit) / sequences.length);
  const left = 2.2 * unit;
  const { value, wire, positive, negative } = palette.value;
  const entries = labelled
    ? [
        { mark: "■", colour: positive, label: t("train.right") },
        { mark: "■", colour: negative, label: t("train.wrong") },
        { mark: "", label: t(readsText(network) ? "train.rows_of_text" : "train.rows_of_classes") },
      ]
    : [
        { mark: "▮", colour: wire, label: `${t("train.input")} ${shortened(inputNames(network)[0], 12)}` },
        { mark: "○", label: t("train.target") },
        { mark: "━", colour: value, label: t("train.prediction") },
      ];
  return html`<svg width=${width} height=${height}>
    ${sequences.map((outputs, row) => {
      const at = picture.first + row;
      const targets = network.targets?.[at] ?? outputs.map(() => null);
      return html`<g class="sequence pointing" transform="translate(0,${row * rowHeight})" onClick=${() => traceSample(at)}>
        <title>${t("train.trace_sample", { number: at + 1 })}</title>
        <rect class="band" width=${width} height=${rowHeight - 4} rx="6" />
        <text x=${0.4 * unit} y=${rowHeight / 2 - 2} dy="0.33em">${at + 1}</text>
        <svg class="window" width=${width} height=${rowHeight - 4}><${labelled ? Classes : Numbers} network=${network} inputs=${flatRows(network.inputs[at])} targets=${flatRows(targets)} outputs=${outputs}
          left=${left} pitch=${(width - left - 6) / outputs.length} height=${rowHeight - 4} /></svg>
      </g>`;
    })}
    <${Legend} x=${0.4 * unit} y=${height - 0.35 * unit} entries=${entries} />
  </svg>`;
}

const PAGE = 4;

export function SequencePager() {
  const { first = 0, outputs = [] } = seen.value?.report.picture ?? {};
  const count = document.value.inputs.length;
  if (outputs.length >= count) return null;
  return html`<div class="pager">
    <button type="button" class="button quiet small square" aria-label=${t("train.earlier")} disabled=${first === 0}
      onClick=${() => (firstSequence.value = Math.max(0, first - (first + outputs.length < count ? outputs.length : PAGE)))}><${Icon} name="left" /></button>
    <button type="button" class="button quiet small square" aria-label=${t("train.later")} disabled=${first + outputs.length >= count}
      onClick=${() => (firstSequence.value = first + outputs.length)}><${Icon} name="right" /></button>
  </div>`;
}

/** What the network writes when each character that it picks is fed back in. */
export function Writing() {
  const { generated } = seen.value?.report ?? {};
  const options = writing.value;
  const vocabulary = vocabularyOf(document.value);
  if (!generated || !vocabulary) return null;
  const unknown = [...new Set(options.prompt)].filter((character) => !vocabulary.includes(character));
  const set = (/** @type {object} */ changes) => (writing.value = { ...options, ...changes });
  return html`<div class="writing">
    <div class="row">
      <input class="text" type="text" maxlength="200" value=${options.prompt} placeholder=${t("train.prompt")} aria-label=${t("train.prompt")}
        onInput=${(/** @type {any} */ event) => set({ prompt: event.target.value })} />
      <label class="note">${t("train.temperature", { value: options.temperature.toFixed(1) })}
        <input type="range" min="0" max="2" step="0.1" value=${options.temperature}
          onInput=${(/** @type {any} */ event) => set({ temperature: event.target.valueAsNumber })} /></label>
      <button type="button" class="button small" onClick=${() => set({ seed: options.seed + 1 })}>${t("train.again")}</button>
    </div>
    ${unknown.length > 0 && html`<p class="note">${t("train.unknown_characters", { found: unknown.join(" ") })}</p>`}
    <output class="computed" aria-live="off" aria-label=${t("train.written")}><b>${generated.prompt}</b>${generated.text}</output>
  </div>`;
}
