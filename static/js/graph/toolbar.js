// The controls over a graph: the mode, folding, the part of a long graph, and zoom.

import { Segmented, Select } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { edit, network } from "../state/document.js";
import { chosenLine, chosenSeed, foldAll, mode, sheets, wholeLayer } from "../state/graph.js";
import { resting, seek } from "../state/playback.js";
import { t } from "../state/words.js";
import { shortened } from "./gates.js";
import { linesIn } from "./lines.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Handling } from "./handling.js" */
/** @import { Picture } from "./types.js" */

/** @param {string} icon @param {string} label @param {() => unknown} run */
const iconButton = (icon, label, run, disabled = false) =>
  html`<button type="button" class="button small square" aria-label=${label} title=${label} disabled=${disabled} onClick=${run}><${Icon} name=${icon} /></button>`;

/** @param {{picture: Picture}} props */
function Mode({ picture: { nodes, by } }) {
  /** @param {"reverse" | "forward"} next */
  function choose(next) {
    mode.value = next;
    if (!resting.peek()) seek(0);
  }
  const modes = ["reverse", "forward"].map((value) => ({ value, label: t(`graph.mode.${value}`) }));
  const givens = nodes.filter(({ kind }) => kind === "given");
  const names = [...new Set([...givens.map(({ name }) => name), ...(by ? [by.name] : [])])];
  return html`<${Segmented} label=${t("graph.mode.label")} value=${mode.value} options=${modes} onChange=${choose} />
    ${
      by &&
      html`<${Select} label=${t("graph.mode.by")} value=${by.name} options=${names.map((name) => ({ value: name, label: `∂ / ∂${name}` }))}
        onChange=${(/** @type {string} */ name) => (chosenSeed.value = givens.find((node) => node.name === name)?.address ?? by)} />`
    }`;
}

/** @param {{picture: Picture, part: Signal<number>}} props */
function Parts({ picture, part }) {
  const count = Math.ceil(picture.gates.length / picture.gates_in_part);
  if (count < 2) return null;
  const options = Array.from({ length: count }, (_, value) => {
    const gates = picture.gates.slice(value * picture.gates_in_part, (value + 1) * picture.gates_in_part);
    return { value, label: t("graph.part", { first: gates[0][0], last: gates[gates.length - 1][0] }) };
  });
  return html`<div class="row tight">
    ${iconButton("left", t("graph.part_before"), () => (part.value = picture.part - 1), picture.part === 0)}
    <${Select} label=${t("graph.part_shown")} value=${picture.part} options=${options} onChange=${(/** @type {number} */ next) => (part.value = next)} />
    ${iconButton("right", t("graph.part_after"), () => (part.value = picture.part + 1), picture.part === count - 1)}
  </div>`;
}

/** @param {{picture: Picture, focus: number}} props */
function Lines({ picture, focus }) {
  const { nodes } = picture;
  const options = linesIn(picture).map((value) => ({
    value,
    label: shortened(`${nodes[value].name} = ${nodes[value].text}`, 24),
  }));
  return html`${focus >= 0 && html`<${Select} label=${t("graph.line_shown")} value=${focus} options=${options} onChange=${(/** @type {number} */ next) => (chosenLine.value = nodes[next].name)} />`}
    <button type="button" class="button small" aria-pressed=${wholeLayer.value} onClick=${() => (wholeLayer.value = !wholeLayer.value)}>${t("graph.view.whole")}</button>`;
}

/** @param {{picture: Picture}} props */
const Stacks = ({ picture: { stacks, nodes } }) =>
  stacks.map(({ kind, of, length, at }, stack) => {
    if (!nodes.some((node) => node.stacks?.includes(stack))) return null;
    const options = Array.from({ length }, (_, value) => ({
      value,
      label: t(`graph.stack.${kind}`, { of, number: value + 1, length }),
    }));
    const choose = (/** @type {number} */ next) =>
      (sheets.value = stacks.map((one, other) => (other === stack ? next : (sheets.value[other] ?? one.at))));
    return html`<${Select} class="stack" label=${t(`graph.stack_shown.${kind}`, { of })} value=${at} options=${options} onChange=${choose} />`;
  });

/** @param {number[]} shape @returns {any} */
const ones = ([size, ...rest]) => (size ? Array.from({ length: size }, () => ones(rest)) : 1);

/** @param {{picture: Picture, part: Signal<number>, handling: Handling}} props */
export function Tools({ picture, part, handling }) {
  const { camera } = handling;
  const { nodes, alone, backward, by } = picture;
  const foldable = nodes.filter(({ folded }) => folded !== undefined);
  const allFolded = foldable.every(({ folded }) => folded);
  const output = nodes.find(({ name }) => name === picture.output);
  const giveUpstream = () => edit({ ...network.peek(), upstream: ones(output?.shape ?? []) });
  const { allNumbers, byLines, focus, zoom, scale } = camera;
  return html`${alone && html`<${Mode} picture=${picture} />`}
    ${alone && output && !backward && !by && html`<button type="button" class="button small editing" onClick=${giveUpstream}>${t("graph.give_upstream")}</button>`}
    <${Parts} picture=${picture} part=${part} />
    ${byLines.value && html`<${Lines} picture=${picture} focus=${focus.value} />`}
    <${Stacks} picture=${picture} />
    <span class="spacer"></span>
    ${camera.crowded.value && html`<button type="button" class="button small" aria-pressed=${allNumbers.value} onClick=${() => (allNumbers.value = !allNumbers.value)}>${t(alone ? "graph.all_numbers" : "graph.parameters")}</button>`}
    ${foldable.length > 0 && focus.value < 0 && html`<button type="button" class="button small" onClick=${() => foldAll(!allFolded)}>${t(allFolded ? "graph.open_all" : "graph.fold_all")}</button>`}
    ${
      (camera.fitting() < 1 || zoom.value !== null) &&
      html`<div class="row tight">
        ${iconButton("plus", t("diagram.zoom_in"), () => handling.zoomBy(1.4))}
        ${iconButton("minus", t("diagram.zoom_out"), () => handling.zoomBy(1 / 1.4), scale.value <= camera.fitting())}
        ${zoom.value !== null && iconButton("reset", t("graph.usual_size"), () => (zoom.value = null))}
      </div>`
    }`;
}
