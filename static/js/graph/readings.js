// What each block of the picture shows now: its numbers, their addresses, and whether they are still hidden.

import { givenAt, isGiven } from "../model/addressed.js";
import { cellAt, entryOf } from "../model/drawn-cells.js";
import { network } from "../state/document.js";
import { nameOf } from "../state/names.js";
import { beat, isHidden, resting, revealedUpTo, timeline } from "../state/playback.js";
import { shape } from "../state/trace.js";
import { afterUpdate } from "../state/update.js";
import { concealed } from "../state/view.js";
import { t } from "../state/words.js";
import { slidTo } from "./sliding.js";

/** @import { Address } from "../model/types.js" */
/** @import { Block, FlowNode, FlowWire, Picture } from "./types.js" */

/** @param {FlowNode} node @param {number} cell */
const gradientOf = (node, cell = 0) => /** @type {Address} */ ({ ...entryOf(node, cell), grad: true });

/** Whether what comes back along a wire is still to be found. @param {Picture} picture @param {FlowWire} wire */
export function isShareHidden({ nodes }, { from, to }, cell = 0) {
  const source = gradientOf(nodes[from], cell);
  if (concealed.value?.(source)) return true;
  if (to === undefined) return isHidden(source);
  const plan = timeline.value;
  const early = "passesAt" in plan && !resting.value && revealedUpTo.value < plan.passesAt(nodes[to].name);
  return early || isHidden(gradientOf(nodes[to]));
}

/** One block, as it is at this moment. */
export class Reading {
  /** @param {Picture} picture @param {Block} block */
  constructor(picture, block) {
    const node = picture.nodes[block.node];
    const { side, wire, echo } = block;
    this.picture = picture;
    this.block = block;
    this.node = node;
    this.isUpstream = side === "grad" && picture.upstream && node.name === picture.output;
    /** Whether its numbers are only a part of the gradient at their address. */
    this.isShare = side === "share" || (side === "grad" && !node.whole);
    const first = this.addressAt(0);
    const fits = picture.shape === shape.value;
    this.editable = !!first && fits && !echo && side !== "derivative" && isGiven(network.value, first);
    const stepped = first && picture.alone && node.kind === "given" && side === "value" && !echo && !resting.value;
    /** Whether playback has moved it against its gradient. */
    this.updated =
      !!stepped && picture.backward && revealedUpTo.value > timeline.value.complete && afterUpdate(first) !== undefined;
    this.numbers = (side === "share" ? picture.wires[wire ?? 0].share : node[side]) ?? [];
  }

  /** The number that a cell shows, or is a share of. @param {number} cell @returns {Address | undefined} */
  addressAt(cell) {
    const { node, block } = this;
    const entry = entryOf(node, cell);
    if (entry && this.isUpstream) return { name: "upstream", index: entry.index };
    return block.side === "grad" || block.side === "share" ? gradientOf(node, cell) : entry;
  }

  /** The cell that shows an address. @param {Address} address */
  find(address) {
    const { node, block, isUpstream } = this;
    if (isUpstream && address.layer === undefined && address.name === "upstream")
      return cellAt(node, { ...address, layer: 0, name: node.name });
    return block.side === (address.grad ? "grad" : "value") && !address.term ? cellAt(node, address) : undefined;
  }

  /** A given is read from the document, so that it keeps up with a drag. @param {number} cell */
  numberAt(cell) {
    const address = (this.editable || this.updated) && this.addressAt(cell);
    if (!address) return this.numbers[cell];
    return (this.updated ? afterUpdate(address) : givenAt(network.value, address)) ?? this.numbers[cell];
  }

  /** @param {number} cell */
  isHiddenAt(cell) {
    if (resting.value && !concealed.value) return false;
    const { picture, block } = this;
    const address = this.addressAt(cell);
    if (!address) return false;
    if (block.side === "derivative") return !!concealed.value || isHidden(address);
    if (this.updated) return !!concealed.value;
    const slid = block.side === "value" && this.node.window && !concealed.value && slidTo(picture);
    if (slid && !slid.back && slid.node === block.node && beat.value?.span !== 1) return cell > slid.place;
    if (!this.isShare) return isHidden(address);
    const wires = picture.wires.filter(({ from }, at) => (block.wire ?? at) === at && from === block.node);
    return wires.some((wire) => isShareHidden(picture, wire, cell));
  }

  /** In words. @param {number} cell */
  nameAt(cell) {
    const { picture, block, isShare } = this;
    const address = this.addressAt(cell);
    if (!address) return t("graph.literal");
    const of = nameOf(this.updated ? { ...address, updated: true } : address);
    if (block.side === "derivative" && picture.by) return t("graph.derivative_of", { of, by: nameOf(picture.by) });
    if (!isShare) return of;
    const { to } = picture.wires[block.wire ?? -1] ?? {};
    return to === undefined
      ? t("graph.share_of", { of })
      : t("graph.share_through", { of, gate: picture.nodes[to].name });
  }
}
