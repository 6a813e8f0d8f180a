// The Weights tab: each parameter beside its gradient, as grids.

import { useSignal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { Menu } from "../../controls/choices.js";
import { copy } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { NumberGrid } from "../../controls/number-grid.js";
import { Tex } from "../../controls/tex.js";
import { withLayer } from "../../model/edits.js";
import { cellOf, isRecurrent, totalLetter, unitsOf } from "../../model/network.js";
import { largest } from "../../model/numbers.js";
import { parseMatrix, pastedInto } from "../../model/paste.js";
import { edit, network } from "../../state/document.js";
import { isHidden } from "../../state/playback.js";
import { traced } from "../../state/trace.js";
import { sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { Initialisation } from "../structure/settings.js";
import { SettingsButton } from "../structure/structure-controls.js";

/** @param {any[]} array A matrix, or a vector to be stood as a column. @returns {number[][]} */
const asMatrix = (array) => (Array.isArray(array[0]) ? array : array.map((value) => [value]));

/** @param {{array: any[] | undefined, what: string}} props */
const Copy = ({ array, what }) =>
  html`<button type="button" class="button small quiet" disabled=${!array} aria-label=${t("weights.copy_of", { what })}
    onClick=${() =>
      copy(
        asMatrix(array ?? [])
          .map((row) => row.join("\t"))
          .join("\n"),
      )}>${t("weights.copy")}</button>`;

/** A parameter, or the shown sample's initial state. @param {{layer: number, name: string}} props */
function Parameter({ layer, name }) {
  const scroll = useSignal({ left: 0, top: 0 });
  const document = network.value;
  const declared = document.layers[layer];
  const isState = !(name in cellOf(declared).parameters);
  const ownState = isState && Array.isArray(declared[name][0]);
  const given = ownState ? declared[name][sample.value] : declared[name];
  const isMatrix = Array.isArray(given[0]);
  const [rows, columns] = [given.length, isMatrix ? given[0].length : 1];
  const addressAt = (/** @type {number} */ row, /** @type {number} */ column) => ({
    layer,
    name,
    index: isState ? [sample.value, row] : isMatrix ? [row, column] : [row],
  });
  const traces = traced.value?.trace.layers[layer].grads[name];
  const grads = isHidden({ ...addressAt(0, 0), grad: true }) ? undefined : isState ? traces?.[0] : traces;

  /** @param {string} text @param {number} row @param {number} column */
  function onPaste(text, row, column) {
    const matrix = pastedInto(asMatrix(given), parseMatrix(text, columns, rows), row, column);
    const array = isMatrix ? matrix : matrix.flat();
    edit(withLayer(document, layer, { [name]: ownState ? declared[name].with(sample.value, array) : array }));
  }
  const frozen = declared.frozen ?? [];
  const freeze = () =>
    edit(
      withLayer(document, layer, {
        frozen: frozen.includes(name) ? frozen.filter((other) => other !== name) : [...frozen, name],
      }),
    );

  const tag = name.slice(1).replace("_", "");
  const symbol = `${name[0]}${document.layers.length > 1 ? `^{${layer + 1}}` : ""}${tag ? `_{${tag}}` : ""}`;
  const number = (/** @type {number} */ at) => String(at + 1);
  const grid = { rows, columns, scroll, rowName: number, columnName: isMatrix ? number : () => "" };
  const what = t("weights.of_layer", { name, number: layer + 1 });
  const gradWhat = t("name.grad", { of: what });
  return html`<div class="pair ${columns > 5 && columns <= 11 ? "whole" : ""}">
    <div class="matrix">
      <div class="row tight">
        <${Tex} tex=${symbol} />
        ${!isState && html`<label class="label row tight"><input type="checkbox" checked=${frozen.includes(name)} onChange=${freeze} />${t("bias.frozen")}</label>`}
        ${isMatrix && html`<${Copy} array=${given} what=${what} />`}
      </div>
      <${NumberGrid} ...${grid} label=${what} addressAt=${addressAt} most=${largest(given)} onPaste=${onPaste} />
    </div>
    ${
      document.targets &&
      html`<div class="matrix">
      <div class="row tight">
        <${Tex} class="grad" tex="\\partial ${totalLetter(document)}/\\partial ${symbol}" />
        ${isMatrix && html`<${Copy} array=${grads} what=${gradWhat} />`}
      </div>
      <${NumberGrid} ...${grid} label=${gradWhat} most=${largest(grads, true)}
        addressAt=${(/** @type {number} */ row, /** @type {number} */ column) => ({ ...addressAt(row, column), grad: true })} />
    </div>`
    }
  </div>`;
}

/** A layer far out of view keeps its room but renders no cells, so that an edit costs no more at 50 layers than at 3. @param {{layer: number}} props */
function LayerCard({ layer }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [away, setAway] = useState(layer > 3 ? 160 : 0);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      const entry = entries[entries.length - 1];
      setAway(entry.isIntersecting ? 0 : entry.boundingClientRect.height);
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  const declared = network.value.layers[layer];
  const { parameters, states } = cellOf(declared);
  const names = [...Object.keys(parameters), ...states.map((state) => `${state}0`)];
  return html`<section class="card" ref=${ref} style=${{ minHeight: `${away}px` }}>
    <div class="row"><h2>${t("diagram.layer", { number: layer + 1 })}</h2><${SettingsButton} layer=${layer} /></div>
    <div class="pairs">${!away && names.map((name) => html`<${Parameter} key="${name} ${unitsOf(declared)}" layer=${layer} name=${name} />`)}</div>
  </section>`;
}

export function WeightsTab() {
  const document = network.value;
  const summed = document.inputs.length > 1 || isRecurrent(document);
  return html`<div class="row intro">
      <p class="note">${t("weights.intro")} ${summed && document.targets ? t("weights.totals") : ""}</p>
      <${Menu} class="small" button=${html`${t("structure.draw")}<${Icon} name="down" />`}><${Initialisation} /><//>
    </div>
    ${document.layers.map((_, layer) => html`<${LayerCard} key=${layer} layer=${layer} />`)}`;
}
