// A network on the Trace tab: its diagram, its toolbar and, if it is recurrent, the drawer.

import { useComputed } from "@preact/signals";
import { catalog } from "../boot.js";
import { Counter, Menu, Segmented } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { NumberField } from "../controls/number-field.js";
import { Tex } from "../controls/tex.js";
import { hasShares, labelsAsked, labelsAtRest } from "../diagram/attention.js";
import { CellView } from "../diagram/cell/cell-view.js";
import { Diagram, useHandling, Zoom } from "../diagram/diagram.js";
import { meetingOn } from "../diagram/overlays.js";
import { hasManyWires, wiresShowGradients } from "../diagram/wires.js";
import { withCopiedSample, withoutSample } from "../model/edits.js";
import { isPlain } from "../model/layer.js";
import { isRecurrent, isStepped, stepsOf, totalLetter } from "../model/network.js";
import { notation } from "../model/notation.js";
import { gradientWords, lettersOf } from "../model/symbols.js";
import { edit, network } from "../state/document.js";
import { isHidden, resting } from "../state/playback.js";
import { narrow } from "../state/preferences.js";
import { setSteps } from "../state/sequences.js";
import { numberAt } from "../state/trace.js";
import * as view from "../state/view.js";
import { show, t } from "../state/words.js";
import { BlockRow, chosenRow, offersRow, showsRow } from "./block-row.js";
import { BlockStrip } from "./block-strip.js";
import { Drawer } from "./drawer.js";
import { ModeChoice } from "./structure/block-settings.js";
import { SettingsButton, StructureControls } from "./structure/structure-controls.js";
import { TruncationControl } from "./time/truncation-control.js";

export function SampleChoice() {
  const count = network.value.inputs.length;
  const shown = view.sample.value;
  function add() {
    edit(withCopiedSample(network.peek(), shown));
    view.showSample(count);
  }
  const addLabel = t("sample.add");
  if (count === 1)
    return html`<button type="button" class="button small editing" title=${addLabel} onClick=${add}><${Icon} name="plus" />${t("sample.one")}</button>`;
  /** @param {string} icon @param {number} to */
  const go = (icon, to) =>
    html`<button type="button" aria-label=${t(`sample.${icon}`)} onClick=${() => view.showSample((to + count) % count)}><${Icon} name=${icon} /></button>`;
  return html`<div class="row tight">
    <div class="counter sample-choice" role="group" aria-label=${t("sample.shown")}>
      ${go("left", shown - 1)}<span>${t("sample.one")}</span>
      <${NumberField} whole label=${t("sample.shown")} value=${shown + 1} min=${1} max=${count} onChange=${(/** @type {number} */ n) => view.showSample(n - 1)}
        attributes=${{ style: { width: `${String(count).length + 1}ch` } }} />
      <span>/ ${count}</span>${go("right", shown + 1)}
    </div>
    <${Menu} class="small square editing" label=${t("sample.more")} button=${html`<${Icon} name="more" />`}>
      <button type="button" class="item" disabled=${count >= catalog.limits.samples} onClick=${add}>${addLabel}</button>
      <button type="button" class="item" onClick=${() => edit(withoutSample(network.peek(), shown))}>${t("sample.remove")}</button>
      <button type="button" class="item" onClick=${() => (view.tab.value = "data")}>${t("structure.show_data")}</button>
    <//>
  </div>`;
}

/** During playback the choice holds for one beat, and shows no gradient before its turn. */
function LabelChoice() {
  if (!network.value.targets) return null;
  const choice = resting.value ? view.edgeLabels : labelsAsked;
  const choices = ["weights", "gradients", ...(hasShares.value ? ["shares"] : [])];
  const options = choices.map((value) => ({ value, label: t(`labels.${value}`) }));
  return html`<${Segmented} label=${t("labels.label")} value=${resting.value ? labelsAtRest.value : choice.value} options=${options}
    onChange=${(/** @type {typeof view.edgeLabels.value} */ next) => (choice.value = next)} />`;
}

/** @param {{state: import("@preact/signals").Signal<boolean>, name: string}} props */
const Toggle = ({ state, name }) =>
  html`<button type="button" class="button small" aria-pressed=${state.value} title=${t(`toggle.${name}.hint`)} onClick=${() => (state.value = !state.value)}>${t(`toggle.${name}`)}</button>`;

/** While a weight is selected, its gradient's product stands in the legend's place. @param {{camera: import("../diagram/camera.js").Camera}} props */
function Legend({ camera }) {
  const { inputs, reduction } = network.value;
  const words = gradientWords(network.value);
  const meeting = meetingOn(camera);
  if (meeting) {
    const { symbols, forward, backward, product } = meeting;
    return html`<p class="legend product computed">
      <span class="value">${t("meeting.forward", { symbol: symbols[0] })} <b>${forward}</b></span>×
      <span class="grad">${t("meeting.backward", { symbol: symbols[1] })} <b>${backward}</b></span>=
      <span class="grad">${inputs.length === 1 ? words.dw : t("meeting.share", words)} <b>${product}</b></span>
    </p>`;
  }
  const scene = camera.scene.value;
  const asked = resting.value ? labelsAtRest.value : labelsAsked.value;
  const { layers } = network.value;
  const collects = view.reversed.value && layers.some(({ activation }) => activation === "softmax");
  const gradients = inputs.length > 1 ? "legend.whole" : "legend.gradients";
  const meaning = asked === "shares" ? "legend.shares" : wiresShowGradients.value ? gradients : "legend.wires";
  if (collects) {
    const { jacobian, kronecker } = notation.value;
    const a = (layers.at(-1)?.activation === "softmax" && lettersOf(network.value).output) || "a";
    const tex = `${jacobian}_{ki}=\\partial ${a}_k/\\partial z_i=${a}_k(${kronecker}_{ki}-${a}_i)`;
    return html`<p class="legend note wraps"><span><${Tex} tex=${tex} /> ${t("legend.jacobian")}</span></p>`;
  }
  const wires = scene.omitted ? "legend.strongest" : hasManyWires(scene) ? "legend.signs" : meaning;
  return html`<p class="legend note">
    <span><i class="value"></i>${t("legend.value")}</span>
    <span><i class="grad"></i>${layers.every(isPlain) ? words.dz : t("legend.gradient")}${inputs.length > 1 && reduction === "mean" ? t("legend.mean", { count: inputs.length }) : ""}</span>
    <span class="wide-only" title=${t(wires, words)}>${t(wires, words)}</span>
  </p>`;
}

function Steps() {
  return html`<div class="row tight editing"><span class="label">${t("steps.label")}</span>
    <${Counter} label=${t("steps.label")} value=${stepsOf(network.value)} max=${catalog.limits.steps} onChange=${setSteps} />
  </div>`;
}

function Total() {
  const address = { name: "loss", index: [] };
  if (!network.value.targets || view.followedLoss.value) return null;
  return html`<button type="button" class="button small total-loss computed" data-address=":loss:" onClick=${() => view.select(address)}>
    ${totalLetter(network.value)} = ${isHidden(address) ? "?" : show(numberAt(address))}
  </button>`;
}

/** While the diagram shows one loss's gradients, this says so and is the way back to the total's. */
function Followed() {
  const step = view.followedLoss.value?.t;
  if (step === undefined) return null;
  return html`<button type="button" class="button small followed" title=${t("followed.stop")} onClick=${() => (view.chosenLoss.value = null)}>
    ${t("followed.only", { number: step + 1 })}<${Icon} name="close" />
  </button>`;
}

function ViewChoice() {
  if (!offersRow.value) return null;
  const options = [true, false].map((value) => ({ value, label: t(value ? "blocks.view.row" : "blocks.view.units") }));
  return html`<${Segmented} label=${t("blocks.view")} value=${showsRow.value} options=${options} onChange=${(/** @type {boolean} */ next) => (chosenRow.value = next)} />`;
}

export function NetworkView() {
  const handling = useHandling();
  const stepped = useComputed(() => isStepped(network.value)).value;
  const recurrent = useComputed(() => isRecurrent(network.value)).value;
  const backward = useComputed(() => !!network.value.targets).value;
  const layers = useComputed(() => network.value.layers.length).value;
  const diagram = html`<${Diagram} handling=${handling}><${StructureControls} camera=${handling.camera} /><//>`;
  const drawer = html`<${Drawer} camera=${handling.camera} />`;
  if (showsRow.value) {
    if (view.openCell.value)
      return html`<div class="toolbar"><${ViewChoice} /><${BlockStrip} /><${SampleChoice} /><${ModeChoice} /></div><${CellView} alone />`;
    return html`<div class="toolbar"><${ViewChoice} />${stepped && html`<${Steps} />`}<${SampleChoice} /><${ModeChoice} /><p class="legend note"><span class="wide-only" title=${t("blocks.legend")}>${t("blocks.legend")}</span></p></div>
      <${BlockRow} />`;
  }
  if (!stepped) {
    return html`${diagram}
      <div class="toolbar">
        <${Legend} camera=${handling.camera} /><${ViewChoice} /><${SampleChoice} /><${ModeChoice} /><${LabelChoice} />
        ${backward && html`<${Toggle} state=${view.reversed} name="reversed" />`}
        <${Zoom} handling=${handling} />
      </div>
      ${drawer}`;
  }
  return html`<div class="toolbar">
      <${ViewChoice} /><${ModeChoice} /><${Steps} /><${SampleChoice} />${recurrent && html`<${TruncationControl} />`}
      <span class="spacer"></span>
      <${LabelChoice} />${recurrent && html`<${Toggle} state=${view.folded} name="folded" />`}<${Zoom} handling=${handling} /><${Total} /><${Followed} />
      ${narrow.value && html`<div class="row tight editing layer-buttons">${Array.from({ length: layers + 2 }, (_, at) => html`<${SettingsButton} layer=${at - 1} />`)}</div>`}
    </div>
    ${diagram}
    ${drawer}`;
}
