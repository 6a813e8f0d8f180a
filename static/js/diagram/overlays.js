// What floats over the diagram: the edit box, the pointer's tip, and the two numbers that meet on a selected weight.

import { useRef } from "preact/hooks";
import { html } from "../controls/html.js";
import { NumberField } from "../controls/number-field.js";
import { addressKey, placeKey, sameAddress } from "../model/address.js";
import { givenAt, hasAddress } from "../model/addressed.js";
import { withTarget } from "../model/edits.js";
import { cellOf } from "../model/layer.js";
import { scoresSteps } from "../model/network.js";
import { notation } from "../model/notation.js";
import { clamp } from "../model/numbers.js";
import { gradientText, isSum } from "../model/symbols.js";
import { edit, editNumber, network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { isHidden, resting } from "../state/playback.js";
import { numberAt } from "../state/trace.js";
import { highlight, sample, selection } from "../state/view.js";
import { show } from "../state/words.js";
import { editedAt } from "./handling.js";
import { shownBy } from "./marks.js";
import { times } from "./scene.js";
import { addressIn, outputSeries } from "./series.js";

/** @import { Address } from "../model/types.js" */
/** @import { Handling } from "./handling.js" */
/** @import { Mark } from "./scene.js" */

/** Tab goes on to the next number that can be typed, so that a whole network is entered without the mouse. @param {{handling: Handling}} props */
export function EditBox({ handling }) {
  const { editing, camera, scroller } = handling;
  const open = editing.value;
  const last = useRef(/** @type {Mark | undefined} */ (undefined));
  if (!open) return null;
  const { address } = open;
  const document = network.value;
  const marks = camera.scene.value.marks.filter((mark) => mark.font && editedAt({ ...shownBy(mark), mark }));
  const at = marks.findIndex((mark) => sameAddress(mark.address, address));
  // The box outlasts its label, which a scroll or a phone's keyboard can take out of the scene in mid-word.
  const mark = marks[at] ?? last.current;
  last.current = mark;
  if (!mark || !sameAddress(mark.address, address) || (at < 0 && !hasAddress(document, address))) return null;
  const scale = camera.scale.value;

  /** @param {string} how */
  function onDone(how) {
    if (editing.peek() !== open) return;
    const next = at < 0 ? undefined : { next: marks[at + 1], previous: marks[at - 1] }[how];
    if (next) return handling.choose({ address: next.address, labelled: true });
    editing.value = null;
    const own = scroller.current?.querySelector(`.mark[data-address="${addressKey(shownBy(mark).address)}"]`);
    if (how !== "blur") /** @type {SVGElement | null | undefined} */ (own)?.focus({ preventScroll: true });
  }
  const value = givenAt(document, address);
  const clear = () => edit(withTarget(network.peek(), address.index.slice(0, 2), false));
  const width = clamp(String(value).length * 8.5 + 18, 72, 200) * scale;
  const left = clamp(mark.x * scale, width / 2 + 2, camera.size.value.width - width / 2 - 2);
  // Where playback has put the gradient on the label, the box goes under it and says what it holds.
  const under = !sameAddress(shownBy(mark).address, address);
  const top = clamp((mark.y + (under ? 14 : -14)) * scale, 0, camera.size.value.height - 28 * scale);
  return html`<div class="edit-box" key=${addressKey(address)} style=${{ left: `${left - width / 2}px`, top: `${top}px` }}>
    ${under && html`<span class="symbol" aria-hidden="true">${address.name} =</span>`}
    <${NumberField} value=${value} label=${nameOf(address)} typed=${open.typed} onDone=${onDone}
      onClear=${address.name === "targets" && scoresSteps(document) ? clear : undefined}
      attributes=${{ style: { width: `${width}px`, height: `${28 * scale}px`, fontSize: `${14 * scale}px` } }}
      onChange=${(/** @type {number} */ next, /** @type {unknown} */ gesture) => editNumber(address, next, gesture)} />
  </div>`;
}

/** @param {{handling: Handling}} props */
export function Tip({ handling }) {
  const tip = handling.tip.value;
  if (!tip || !hasAddress(network.value, tip.address)) return null;
  const { width } = handling.camera.size.value;
  const side = tip.x > width / 2 ? { right: `${width - tip.x + 12}px` } : { left: `${tip.x + 12}px` };
  return html`<div class="tip" style=${{ ...side, top: `${Math.max(0, tip.y - 38)}px` }}>
    ${nameOf(tip.address)} <b class=${tip.address.grad ? "grad" : "value"}>${tip.hidden ? "?" : show(tip.text)}</b>
  </div>`;
}

/**
 * ∂C/∂w is the forward number at the start of its wire times the backward number at the end. Finds the two for the
 * selected weight.
 * @param {import("./camera.js").Camera} camera
 */
export function meetingOn(camera) {
  const weight = selection.value;
  const wire =
    weight && resting.value && !weight.updated && network.value.targets ? camera.scene.value.wireOf(weight) : undefined;
  if (!wire || !weight || isHidden({ ...weight, grad: true })) return undefined;
  const { layers } = network.value;
  const { from, to, curve } = wire;
  const a = addressIn(outputSeries(network.value, from.layer), sample.value, 0, from.unit ?? 0);
  const z = {
    layer: to.layer,
    name: cellOf(layers[to.layer]).equations[0].name,
    index: [sample.value, to.unit ?? 0],
    grad: true,
  };
  const [forward, backward] = [a, z].map((address) => (isHidden(address) ? "?" : show(numberAt(address))));
  const symbols = [
    from.layer < 0 ? notation.value.inputs : a.name,
    gradientText(network.value, z.name, isSum(network.value, z)),
  ];
  return { key: placeKey(weight), curve, forward, backward, symbols, product: show(times(numberAt(a), numberAt(z))) };
}

/** The two numbers run along the selected weight's wire, and meet. @param {{handling: Handling}} props */
export function Meeting({ handling: { camera } }) {
  const meeting = meetingOn(camera);
  if (!meeting || highlight.value.length) return null;
  const curve = meeting.curve.map((along) => along * camera.scale.value);
  const style = { offsetPath: `path("M${curve.slice(0, 2)}C${curve.slice(2)}")` };
  return html`<div class="meeting computed" key=${meeting.key} aria-hidden="true">
    <i class="value" style=${style}><b>${meeting.forward}</b></i><i class="grad" style=${style}><b>${meeting.backward}</b></i>
  </div>`;
}
