// The strip under a graph: its legend, and during playback the arithmetic of the gate that playback is at.

import { html } from "../controls/html.js";
import { format } from "../model/numbers.js";
import { visible } from "../model/samples.js";
import { gradientText, isSum } from "../model/symbols.js";
import { network } from "../state/document.js";
import { beat, isHidden } from "../state/playback.js";
import { digits } from "../state/preferences.js";
import { concealed, selection } from "../state/view.js";
import { t } from "../state/words.js";
import { part, printed, summed } from "./arithmetic.js";
import { nodeHolding, played } from "./attention.js";
import { weightsIn } from "./lines.js";
import { isArray } from "./pieces.js";
import { isShareHidden } from "./readings.js";
import { windowLines } from "./window-working.js";

/** @import { Address } from "../model/types.js" */
/** @import { Picture } from "./types.js" */

const MOST_TERMS = 6;

/** "x", or "W[1, 2]" counted from 1. @param {Address} address */
export const entryName = ({ name, index }) =>
  index.length ? `${name}[${index.map((at) => at + 1).join(", ")}]` : name;

/** @param {Picture} picture @param {NonNullable<ReturnType<typeof played>>} now */
function linesOf(picture, { node, wires, back }) {
  const gate = picture.nodes[node];
  const own = wires.map((at) => picture.wires[at]);
  const nameAt = (/** @type {number | undefined} */ at) => picture.nodes[at ?? -1]?.name ?? t("graph.exit.elsewhere");
  const result = (/** @type {number} */ value, /** @type {boolean} */ hidden) =>
    hidden ? "?" : format(value, digits.value);
  if (!picture.alone || !gate.address || gate.value.length > 1 || !own.length || own.length > MOST_TERMS) return [];
  const [total = 0] = gate.grad ?? gate.derivative ?? [];
  if (beat.value?.adds) {
    const shares = printed(
      own.map(({ share = [] }) => share),
      total,
    );
    const terms = own.map(({ to }, at) => part("of-grad", t("graph.through", { name: nameAt(to) }), shares[at][0]));
    const sum = result(total, isHidden({ ...gate.address, grad: true }));
    return [
      html`${summed(terms)}<i>=</i>${part("of-grad", gradientText(network.value, gate.name, isSum(network.value, gate.address)), sum)}`,
    ];
  }
  if (own.some(({ slope }) => slope === undefined)) return [];
  if (back) {
    return own.map((wire) => {
      const { from, slope = 0, share = [] } = wire;
      const [[upstream, local]] = printed([[total, slope]], share[0]);
      return html`${part("of-grad", t("graph.upstream"), upstream)}<i>×</i>${part("", t("graph.local"), local)}<i>=</i>
        ${part("of-grad", t("graph.downstream", { name: nameAt(from) }), result(share[0], isShareHidden(picture, wire)))}`;
    });
  }
  if (!picture.by) return [];
  const by = entryName(picture.by);
  const factors = printed(
    own.map(({ from, slope = 0 }) => [slope, picture.nodes[from].derivative?.[0] ?? 0]),
    total,
  );
  const terms = own.map(
    ({ from }, at) =>
      html`${part("", t("graph.local"), factors[at][0])}<i>×</i>${part("of-derivative", `∂${nameAt(from)}/∂${by}`, factors[at][1])}`,
  );
  return [
    html`${summed(terms)}<i>=</i>${part("of-derivative", `∂${gate.name}/∂${by}`, result(total, isHidden(gate.address)))}`,
  ];
}

/** What a selected score or weight of attention means, by its two tokens. @param {Picture} picture */
function meaning(picture) {
  const [weights, address] = [weightsIn(picture), selection.value];
  const scores = picture.wires.find(({ to }) => to === weights)?.from;
  const node = address && !beat.value ? nodeHolding(picture, address) : -1;
  if (!address || node < 0 || (node !== weights && node !== scores)) return undefined;
  const [row, column] = address.index
    .slice(-2)
    .map((at, axis) => visible(picture.nodes[weights].tokens?.[axis][at] ?? ""));
  return t(`graph.means.${node === weights ? "weight" : "score"}${address.grad ? "_grad" : ""}`, { row, column });
}

/** @param {{picture: Picture}} props */
function Legend({ picture }) {
  const { nodes, by, backward, sweeps, wires } = picture;
  const isSplit = (/** @type {number} */ at) => wires.filter(({ from }) => from === at).length > 1;
  const shares = nodes.some((node, at) => node.whole === false || (isArray(node) && isSplit(at)));
  const related = selection.value && picture.of && nodes.some((node) => (node.before || node.after) && isArray(node));
  const means = meaning(picture);
  const links =
    related &&
    html`<span class="key comes"><i></i>${t("graph.legend.comes")}</span><span class="key goes"><i></i>${t("graph.legend.goes")}</span>`;
  if (means) return html`<span class="means">${means}</span>${links}`;
  const where = nodes.some((node) => node.named && !isArray(node) && node.kind === "gate") ? "" : "_alone";
  return html`<span class="key of-value"><i></i>${t(`graph.legend.value${where}`)}</span>
    ${backward && html`<span class="key of-grad"><i></i>${t(`graph.legend.grad${where}`)}</span>`}
    ${by && html`<span class="key of-derivative"><i></i>${t("graph.legend.derivative", { by: entryName(by) })}</span>`}
    ${backward && shares && html`<span class="key of-grad partial"><i></i>${t("graph.legend.share")}</span>`}
    ${links}
    ${by && html`<span class="sweeps">${t("graph.sweeps", sweeps)}</span>`}`;
}

/** @param {{picture: Picture}} props */
export function Working({ picture }) {
  const now = concealed.value ? undefined : played(picture);
  const lines = windowLines(picture) ?? (now ? linesOf(picture, now) : []);
  return html`<div class="graph-working">
    ${lines.length ? lines.map((line) => html`<p class="line computed">${line}</p>`) : html`<${Legend} picture=${picture} />`}
  </div>`;
}
