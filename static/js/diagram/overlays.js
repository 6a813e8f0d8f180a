// What floats over the diagram: the edit box, the pointer's tip, and the two numbers that meet on a selected weight.

import { html } from "../controls/html.js";
import { NumberField } from "../controls/number-field.js";
import { addressKey, sameAddress } from "../model/address.js";
import { withTarget } from "../model/edits.js";
import { cellOf, givenAt, hasAddress, isGiven, isRecurrent, totalLetter } from "../model/network.js";
import { edit, editNumber, network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { isHidden, resting } from "../state/playback.js";
import { numberAt } from "../state/trace.js";
import { sample, selection } from "../state/view.js";
import { show, t } from "../state/words.js";
import { shownBy } from "./marks.js";
import { clamp, pointOn, times } from "./scene.js";

/** @import { Address } from "../model/types.js" */
/** @import { Handling } from "./handling.js" */

/** Tab goes on to the next number that can be typed, so that a whole network is entered without the mouse. @param {{handling: Handling}} props */
export function EditBox({ handling }) {
  const { editing, camera, scroller } = handling;
  const open = editing.value;
  if (!open) return null;
  const document = network.value;
  const marks = camera.scene.value.marks.filter((mark) => mark.font && isGiven(document, shownBy(mark).address));
  const at = marks.findIndex((mark) => sameAddress(mark.address, open.address));
  if (at < 0) return null;
  const { x, y, address } = marks[at];
  const scale = camera.scale.value;

  /** @param {string} how */
  function onDone(how) {
    if (editing.peek() !== open) return;
    const next = { next: marks[at + 1], previous: marks[at - 1] }[how];
    if (next) return handling.choose({ address: next.address, labelled: true });
    editing.value = null;
    const own = scroller.current?.querySelector(`.mark[data-address="${addressKey(address)}"]`);
    if (how !== "blur") /** @type {SVGElement | null | undefined} */ (own)?.focus({ preventScroll: true });
  }
  const value = givenAt(document, address);
  const clear = () => edit(withTarget(network.peek(), address.index.slice(0, -1), false));
  const width = clamp(String(value).length * 8.5 + 18, 72, 200) * scale;
  const left = clamp(x * scale, width / 2 + 2, camera.size.value.width - width / 2 - 2);
  return html`<div class="edit-box" key=${addressKey(address)} style=${{ left: `${left - width / 2}px`, top: `${(y - 14) * scale}px` }}>
    <${NumberField} value=${value} label=${nameOf(address)} typed=${open.typed} onDone=${onDone}
      onClear=${address.name === "targets" && isRecurrent(document) ? clear : undefined}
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

/** ∂C/∂w is the forward number at the start of its wire times the backward number at the end. @param {{handling: Handling}} props */
export function Meeting({ handling: { camera } }) {
  const weight = selection.value;
  const wire =
    weight && resting.value && !weight.updated && network.value.targets ? camera.scene.value.wireOf(weight) : undefined;
  if (!wire || !weight || isHidden({ ...weight, grad: true })) return null;
  const { layers } = network.value;
  const { from, to, curve } = wire;
  const index = (/** @type {number | undefined} */ unit) => [sample.value, unit ?? 0];
  /** @type {Address} */
  const a =
    from.layer < 0
      ? { name: "inputs", index: index(from.unit) }
      : { layer: from.layer, name: cellOf(layers[from.layer]).output, index: index(from.unit) };
  const z = { layer: to.layer, name: cellOf(layers[to.layer]).equations[0].name, index: index(to.unit), grad: true };
  const text = (/** @type {Address} */ address) => (isHidden(address) ? "?" : show(numberAt(address)));
  const scale = camera.scale.value;
  const { width, height } = camera.size.value;
  const middle = pointOn(curve, 0.5);
  const letter = totalLetter(network.value);
  /** @param {string} tone @param {string} symbol @param {string} number */
  const part = (tone, symbol, number) => html`<span class=${tone}><small>${symbol}</small><b>${number}</b></span>`;
  const path = `path("M${curve.slice(0, 2).map((c) => c * scale)}C${curve.slice(2).map((c) => c * scale)}")`;
  // The card goes in the strip under the diagram's last row, where it hides no number.
  return html`<div class="meeting" key=${addressKey({ ...weight, grad: false })} aria-hidden="true">
    <i class="dot value" style=${{ offsetPath: path }}></i><i class="dot grad" style=${{ offsetPath: path }}></i>
    <div class="product computed" style=${{ left: `${clamp(middle.x * scale, 150 * scale, width - 150 * scale)}px`, top: `${height}px`, scale: String(scale) }}>
      ${part("value", t("meeting.forward", { symbol: from.layer < 0 ? "x" : a.name }), text(a))}×
      ${part("grad", t("meeting.backward", { symbol: `∂${letter}/∂${z.name}` }), text(z))}=
      ${part("grad", letter === "C" ? "∂C/∂w" : t("meeting.share"), show(times(numberAt(a), numberAt(z))))}
    </div>
  </div>`;
}
