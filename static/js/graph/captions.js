// The sentence that says what playback is doing at a gate, and names the pattern.

import { sizeOf } from "../model/arrays.js";
import { totalLetter } from "../model/network.js";
import { gradientText } from "../model/symbols.js";
import { network } from "../state/document.js";
import { shownPicture } from "../state/graph.js";
import { resting } from "../state/playback.js";
import { concealed } from "../state/view.js";
import { show, t } from "../state/words.js";
import { played } from "./attention.js";
import { shortened, spelledShape } from "./gates.js";
import { entryName } from "./working.js";

/** @import { Beat } from "../model/timeline.js" */
/** @import { FlowNode, FlowWire, Picture } from "./types.js" */

/** What each operation does to a gradient, where that has a name. @type {Record<string, string>} */
const PATTERNS = {
  ...{ add: "copies", subtract: "subtracts", multiply: "swaps", negative: "flips", linear: "passes", relu: "gates" },
  ...{ maximum: "routes", minimum: "routes", max: "routes", min: "routes", first_max: "routes", detach: "stops" },
  ...{ matmul: "transposes", outer: "swaps", conv: "slides", softmax: "softmax", sum: "spreads", mean: "averages" },
  ...Object.fromEntries(["index", "transpose", "reshape", "flip", "concat", "stack"].map((op) => [op, "moves"])),
};

/** The lines of the built-in attention, which each have a sentence. */
const ATTENTION = [..."QKVSAZ"];

/** The same where the other operand is a typed number. @type {Record<string, string>} */
const WITH_NUMBER = { copies: "passes", swaps: "scales" };

/** @param {Picture} picture @param {FlowNode} gate @param {FlowWire[]} wires */
function patternOf({ nodes }, { op, operands = [], value }, wires) {
  if (!op) return "folded";
  const pattern = PATTERNS[op] ?? "slope";
  const entrywise = ["add", "subtract", "multiply", "divide"].includes(op);
  if (entrywise && wires.some(({ from }) => nodes[from].value.length < value.length && nodes[from].kind !== "literal"))
    return "broadcast";
  if (pattern === "routes" && wires.some(({ slope }) => slope === 0.5)) return "ties";
  if (op === "subtract" && wires.length === 1) return operands[0] === "" ? "passes" : "flips";
  return wires.length === 1 ? (WITH_NUMBER[pattern] ?? pattern) : pattern;
}

/** @param {Picture} picture @param {FlowNode} node @param {FlowWire[]} wires */
function branches({ nodes }, { name, value }, wires) {
  const [one, other] = wires.map(({ to, share = [] }) => ({ gate: nodes[to ?? -1]?.name, share: show(share[0]) }));
  if (wires.length !== 2 || value.length > 1 || !one.gate || !other.gate || one.gate === other.gate || concealed.value)
    return t("graph.caption.branches", { name });
  return t("graph.caption.two_branches", {
    name,
    first: one.share,
    one: one.gate,
    second: other.share,
    other: other.gate,
  });
}

/** @param {Beat | undefined} now */
export function graphCaption(now) {
  const picture = shownPicture.value;
  if (!picture) return "";
  const { by, backward, upstream, output } = picture;
  const args = {
    output,
    letter: totalLetter(network.value),
    gradient: gradientText(network.value, output),
    by: by && entryName(by),
  };
  if (!now && by) return t(resting.value ? "graph.caption.rest_forward" : "graph.caption.start_forward", args);
  if (!now) return t(`graph.caption.${resting.value ? (backward ? "rest" : "no_loss") : "start"}`, args);
  if (now.phase === "update") return t("graph.caption.update", args);
  if (now.phase === "loss") return t(upstream ? "graph.caption.upstream" : "graph.caption.seed", args);
  const at = played(picture, now);
  if (!at) return "";
  const [gate, wires] = [picture.nodes[at.node], at.wires.map((wire) => picture.wires[wire])];
  if (now.adds) return branches(picture, gate, wires);
  const about = { ...args, name: gate.name, text: shortened(String(gate.text), 48), shape: spelledShape(gate.shape) };
  const window = picture.nodes.find((one) => one.window && (one === gate || one.line === gate.name))?.window;
  if (window && now.place !== undefined && !by) {
    const kind = { conv: "conv", first_max: "max" }[window.kind] ?? "mean";
    const place = now.span === 1 ? now.place + 1 : `${now.place + 1}–${now.place + (now.span ?? 1)}`;
    return t(`graph.window.${now.phase}.${kind}`, { place, span: now.span, count: sizeOf(gate.shape.slice(-2)) });
  }
  if (!picture.alone) {
    const attends = ["attention", "transformer"].includes(network.value.layers[now.layer ?? 0].type);
    if (attends && ATTENTION.includes(gate.name)) return t(`graph.attention.${now.phase}.${gate.name}`);
    if (!at.back || gate.folded !== undefined || !gate.op) return t(`graph.line.${now.phase}`, about);
  }
  if (at.back)
    return t(`graph.pattern.${patternOf(picture, gate, wires)}`, {
      ...about,
      op: gate.op?.includes("min") ? "min" : "max",
    });
  if (by) return t("graph.caption.carried", about);
  return t(gate.shape.length ? "graph.caption.forward_array" : "graph.caption.forward", about);
}
