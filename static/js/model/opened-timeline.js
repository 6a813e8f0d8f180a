// Playback through a network with one layer opened: that layer goes line by line, and its windows place by place.

import { rowShapeAt } from "./addressed.js";
import { GraphTimeline, lineOf } from "./graph-timeline.js";
import { cellOf } from "./layer.js";

/** @import { Beat, Timeline } from "./timeline.js" */
/** @import { Address, Layer } from "./types.js" */

/** Each line with the names that it reads, and the rows and columns of each that slides one window. @param {Layer} layer */
function linesOf(layer) {
  const nodes = [...(cellOf(layer).nodes?.values() ?? [])].filter(({ role }) => !role);
  /** @type {Record<string, number[]>} */
  const places = {};
  const gates = nodes
    .filter(({ named }) => named)
    .map(({ name, line, shape }) => {
      const own = nodes.filter((node) => node.line === line);
      const windows = own.filter((node) => "window" in node);
      if (windows.length === 1 && String(windows[0].shape) === String(shape)) places[name] = [...shape.slice(-2), 1];
      const read = own.flatMap(({ args }) => args.flatMap((arg) => arg.name ?? []));
      return [name, ...new Set(read.filter((one) => !own.some((node) => node.name === one)))];
    });
  return { gates, places };
}

export class OpenedTimeline {
  /** @type {Beat[]} */
  beats = [];

  /** @param {Timeline} outer @param {number} layer */
  constructor(outer, layer) {
    const { gates, places } = linesOf(outer.network.layers[layer]);
    this.outer = outer;
    this.layer = layer;
    this.inner = new GraphTimeline(gates, true, places);
    /** @param {Beat["phase"]} phase */
    const inside = (phase) => this.inner.beats.filter((one) => one.phase === phase).map((one) => ({ ...one, layer }));
    /** Where each of the network's own beats begins. */
    this.starts = outer.beats.map((beat) => {
      const own = beat.layer === layer && beat.phase !== "weights";
      const beats = !own ? [beat] : beat.phase === "forward" ? inside("forward") : [beat, ...inside("backward")];
      return this.beats.push(...beats) - beats.length;
    });
    this.length = this.beats.length;
    this.complete = this.length - (outer.length - outer.complete);
  }

  /** The position of the first beat that covers a part of the network. @param {Beat} beat */
  find(beat) {
    const at = this.outer.find(beat);
    return at === undefined ? undefined : this.starts[at];
  }

  /** A moment within the opened layer, as a playhead. @param {number} moment */
  fromInner(moment) {
    const { layer, inner } = this;
    if (moment <= inner.seeded) return (this.find({ phase: "forward", layer }) ?? 0) + moment;
    return (this.find({ phase: "backward", layer }) ?? this.complete) + moment - inner.seeded;
  }

  /** The playhead from which the gradients that a line sends back are known. @param {string} node */
  passesAt = (node) => this.fromInner(this.inner.passesAt(node));

  /** The playhead from which a number is known; 0 for one that is given. @param {Address} address */
  appearsAt(address) {
    const { layer, name, index, grad, updated } = address;
    const moment = this.outer.appearsAt(address);
    if (!moment) return 0;
    const before = this.outer.network.layers[this.layer - 1];
    const isInput = before ? layer === this.layer - 1 && name === cellOf(before).output : name === "inputs";
    if (grad && isInput && this.inner.graded.has("x"))
      return this.fromInner(this.inner.appearsAt({ layer: this.layer, name: "x", index, grad }));
    if (layer !== this.layer || updated) return (this.starts[Math.floor(moment)] ?? this.length) + (moment % 1);
    const entry = index.slice(index.length - rowShapeAt(this.outer.network, address).length);
    return this.fromInner(this.inner.appearsAt({ layer, name: grad ? name : lineOf(name), index: entry, grad }));
  }
}
