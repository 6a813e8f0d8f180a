// The diagram beside the worksheet, with the chosen box's number lit. Nothing can be changed on it.

import { effect } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { html } from "../../controls/html.js";
import { Diagram, useHandling } from "../../diagram/diagram.js";
import { GraphView } from "../../graph/graph-view.js";
import { addressKey, fromKey } from "../../model/address.js";
import { hasAddress, kindOf, rowOf } from "../../model/addressed.js";
import { lineOf } from "../../model/graph-timeline.js";
import { cellOf, isPlain } from "../../model/layer.js";
import { isGraph } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { exceptions, shownPicture, toggleLine } from "../../state/graph.js";
import { nameOf } from "../../state/names.js";
import { chosenSample, hover, located, sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { showsRow } from "../block-row.js";
import { chosenBox, goToBox } from "./boxes.js";

/** @import { Address, Network } from "../../model/types.js" */

/** The layer to draw from the inside, where the whole network's diagram lacks the number. @param {Network} document @param {Address | null} address */
function layerToOpen(document, address) {
  const layer = address?.layer;
  if (isGraph(document)) return 0;
  if (layer === undefined) return showsRow.value ? (address ? document.layers.length - 1 : 0) : undefined;
  return layer === "loss" || showsRow.value || !isPlain(document.layers[layer]) ? layer : undefined;
}

/** The diagram has no new weights. Of a unit it may show less than the worksheet: the nearest that it does is lit. @param {Network} drawn @param {Address} address */
function nearestShown(drawn, { updated, term, ...address }) {
  if (typeof address.layer !== "number" || kindOf(drawn, address) === "parameter") return address;
  const output = { ...address, name: cellOf(drawn.layers[address.layer]).output };
  const choices = [address, { ...address, grad: false }, output, { ...output, grad: false }];
  return choices.find((one) => document.querySelector(`.locator .mark[data-address="${addressKey(one)}"]`)) ?? address;
}

/** A click or Enter on a number goes to its box, and neither selects nor edits. @param {Event} event */
function intercept(event) {
  if (event instanceof KeyboardEvent && event.key === "Tab") return;
  event.stopPropagation();
  const focused = /** @type {HTMLElement} */ (event.target).dataset.address;
  const pointed = event.type === "click" ? hover.peek() : null;
  const address =
    pointed ?? (event.type === "click" || Reflect.get(event, "key") === "Enter" ? fromKey(focused ?? "") : null);
  if (address)
    goToBox(addressKey(kindOf(network.peek(), address) === "parameter" ? { ...address, grad: true } : address));
}

/** A folded line hides the numbers of its operations. Keeps it open until the returned function is called. @param {string} line */
function holdOpen(line) {
  /** The lines that are treated the other way, once this one is. @type {string[] | undefined} */
  let opened;
  const stop = effect(() => {
    if (opened || !shownPicture.value?.nodes.some(({ name, folded }) => folded && name === line)) return;
    toggleLine(line);
    opened = exceptions.peek();
  });
  return () => {
    stop();
    if (opened === exceptions.peek()) toggleLine(line);
  };
}

const BareDiagram = () => html`<${Diagram} handling=${useHandling(true)} />`;

export function Locator() {
  const document = network.value;
  const wanted = fromKey(chosenBox.value ?? "");
  const address = wanted && hasAddress(document, wanted) ? wanted : null;
  const layer = layerToOpen(document, address);
  const row = address ? rowOf(document, address) : {};
  useLayoutEffect(() => {
    if (row.sample !== undefined) chosenSample.value = row.sample;
    located.value = address && (layer === undefined ? nearestShown(document, address) : { ...address, updated: false });
    return () => {
      located.value = null;
    };
  }, [address && addressKey(address), layer]);
  const line = address && lineOf(address.name) !== address.name ? lineOf(address.name) : undefined;
  useLayoutEffect(() => (line === undefined ? undefined : holdOpen(line)), [line, layer]);
  return html`<div class="locator">
    <h2>${t("check.where")}</h2>
    <p class="meaning">${address ? nameOf(address) : t("check.where.how")}</p>
    <div class="drawn" onPointerDownCapture=${intercept} onClickCapture=${intercept} onKeyDownCapture=${intercept}>
      ${layer === undefined ? html`<${BareDiagram} />` : html`<${GraphView} layer=${layer} sample=${sample.value} step=${row.step ?? 0} isMap />`}
    </div>
  </div>`;
}
