// Puts the controls for the network's structure at the places that the diagram's layout left for them.

import { catalog } from "../../boot.js";
import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { withTarget } from "../../model/edits.js";
import { edit, network } from "../../state/document.js";
import { narrow } from "../../state/preferences.js";
import { chosenCell, openCell, sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { insertLayer, LayerOption, LossChoice, Settings, summaryOf, Units } from "./settings.js";

/** @import { Camera } from "../../diagram/camera.js" */
/** @import { Control } from "../../diagram/scene.js" */

/** @param {number} layer */
export function settingsLabel(layer) {
  if (layer < 0) return t("structure.input_settings");
  return layer < network.peek().layers.length
    ? t("structure.layer_settings", { number: layer + 1 })
    : t("structure.loss_settings");
}

/** A button with a layer's summary that opens its settings. @param {{layer: number}} props */
export const SettingsButton = ({ layer }) =>
  html`<${Menu} class="small summary" label=${`${settingsLabel(layer)}: ${summaryOf(layer)}`} button=${html`<span>${summaryOf(layer)}</span><${Icon} name="down" />`}>
    <${Settings} layer=${layer} />
  <//>`;

/** Lies over a heading that the diagram has drawn, and makes it a button. @param {{layer: number, room: number}} props */
const Heading = ({ layer, room }) =>
  html`<div class="heading-button" style=${{ width: `${Math.min(88, room - 2)}px` }}>
    <${Menu} class="quiet" label=${settingsLabel(layer)} button=${room >= 84 && !narrow.value && html`<${Icon} name="down" />`}><${Settings} layer=${layer} /><//>
  </div>`;

/** @param {string} icon @param {string} label @param {() => void} run */
const iconButton = (icon, label, run, more = {}) =>
  html`<button type="button" class="button small square" aria-label=${label} title=${label} onClick=${run} ...${more}><${Icon} name=${icon} /></button>`;

/** @type {Record<string, (control: Required<Control>) => any>} */
const KINDS = {
  heading: Heading,
  "loss-heading": ({ room }) => html`<${Heading} layer=${network.peek().layers.length} room=${room} />`,
  column: ({ layer, room }) => html`<${Heading} layer=${layer} room=${room} />
    <div class="quick"><${Units} layer=${layer} />${layer >= 0 && html`<${LayerOption} layer=${layer} option="activation" />`}</div>`,
  loss: () =>
    html`<${Heading} layer=${network.peek().layers.length} room=${88} /><div class="quick"><${LossChoice} /></div>`,
  insert: ({ layer }) =>
    iconButton("plus", t("structure.insert", { number: layer + 1 }), () => insertLayer(layer), {
      disabled: network.peek().layers.length >= catalog.limits.layers,
    }),
  row: SettingsButton,
  "drop-loss": ({ t: step }) =>
    iconButton("close", t("structure.drop_loss", { number: step + 1 }), () =>
      edit(withTarget(network.peek(), [sample.peek(), step], false)),
    ),
  cell: ({ layer, t: step }) => {
    const isOpen = openCell.value?.layer === layer && openCell.value.t === step;
    const toggle = () => {
      chosenCell.value = isOpen ? null : { layer, t: step };
    };
    return iconButton("fit", t("structure.open_cell", { number: step + 1 }), toggle, { "aria-pressed": isOpen });
  },
};

/** @param {{camera: Camera}} props */
export function StructureControls({ camera }) {
  const controls = camera.scene.value.controls.filter(({ kind }) => kind === "cell" || !camera.bare.value);
  return html`<div class="structure" style=${{ scale: String(camera.scale.value) }}>
    ${controls.map(
      (
        control,
      ) => html`<div key=${[control.kind, control.layer, control.t].join()} class="control ${control.kind}-control" style=${{ left: `${control.x}px`, top: `${control.y}px`, "--room": control.room && `${control.room}px` }}>
        <${KINDS[control.kind]} ...${control} />
      </div>`,
    )}
  </div>`;
}
