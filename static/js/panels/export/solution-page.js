// The worked solution, or the exercise without its answers, laid out for printing.

import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Segmented, Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { network } from "../../state/document.js";
import { titleOf } from "../../state/names.js";
import { updateOptions } from "../../state/training.js";
import { say, t } from "../../state/words.js";
import { Givens } from "../check/givens.js";
import { saveLatex, solutionQuery } from "./text-exports.js";

/** @import { Portion } from "./text-exports.js" */

/** @typedef {{phase: string, place: import("../../model/types.js").Message | null, lines: string[]}} Section */

/** It lies beside the page and not in it, so that printing can leave the page out. @param {boolean} answers */
export function showSolution(answers) {
  const host = document.body.appendChild(document.createElement("div"));
  function close() {
    render(null, host);
    host.remove();
  }
  render(html`<${SolutionPage} withAnswers=${answers} onClose=${close} />`, host);
}

/** @param {{withAnswers: boolean, onClose: () => void}} props */
function SolutionPage({ withAnswers, onClose }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [answers, setAnswers] = useState(withAnswers);
  const [portion, setPortion] = useState(/** @type {Portion} */ ({}));
  useLayoutEffect(() => ref.current?.showModal(), []);
  const { data, query, error, pending } = useLive(
    () => ({
      path: `api/export/solution?${solutionQuery(answers, portion)}`,
      body: { network: network.value, ...updateOptions() },
      answers,
    }),
    [answers, portion],
  );
  const options = [true, false].map((value) => ({ value, label: t(`export.with${value ? "" : "out"}_answers`) }));
  return html`<dialog class="solution" ref=${ref} aria-label=${t("export.solution")} onClose=${onClose}>
    <div class="solution-bar">
      <${Segmented} label=${t("export.answers")} options=${options} value=${answers} onChange=${setAnswers} />
      <button type="button" class="button" onClick=${() => saveLatex(answers, portion)}>LaTeX</button>
      <button type="button" class="button primary" disabled=${pending || !data} onClick=${() => print()}>${t("export.print_now")}</button>
      <button type="button" class="button" onClick=${() => ref.current?.close()}>${t("export.close")}</button>
      ${(data?.large || Object.keys(portion).length > 0) && html`<${Portions} portion=${portion} sections=${pending ? undefined : data?.sections} onChange=${setPortion} />`}
    </div>
    <article aria-busy=${pending}>
      <h1>${titleOf(network.value)}</h1>
      <p class="note">${[t(answers ? "sheet.solution" : "sheet.exercise"), network.value.source].filter(Boolean).join(" · ")}</p>
      ${error && html`<p role="alert">${say(error.said)}</p>`}
      ${data && html`<${Givens} ...${data} /><${Work} sections=${data.sections} answers=${query?.answers} />`}
    </article>
  </dialog>`;
}

/** @param {{portion: Portion, sections?: Section[], onChange: (portion: Portion) => void}} props */
function Portions({ portion, sections, onChange }) {
  const extents = ["short", "long"].map((value) => ({ value, label: t(`sheet.extent.${value}`) }));
  const layers = (network.value.layers ?? []).map((_, value) => ({
    value,
    label: t("place.layer", { layer: value + 1 }),
  }));
  return html`<div class="portions">
    <span class="note">${t("sheet.extent")}</span>
    <${Segmented} label=${t("sheet.extent")} options=${extents} value=${portion.extent ?? "short"} onChange=${(/** @type {string} */ extent) => onChange({ ...portion, extent })} />
    ${
      layers.length > 1 &&
      html`<${Select} label=${t("sheet.layers")} options=${[{ value: undefined, label: t("sheet.layers.all") }, ...layers]} value=${portion.layer}
        onChange=${(/** @type {number | undefined} */ layer) => onChange({ ...portion, layer })} />`
    }
    ${sections && html`<output class="note">${t("sheet.lines", { count: sections.flatMap(({ lines }) => lines).length })}</output>`}
  </div>`;
}

/** @param {{sections: Section[], answers: boolean}} props */
function Work({ sections, answers }) {
  return [...Map.groupBy(sections, ({ phase }) => phase)].map(
    ([phase, parts]) => html`<h2>${t(`sheet.${phase}_phase`)}</h2>
      ${parts.map(
        ({ place, lines }) => html`${place && html`<h3 class="label">${say(place)}</h3>`}
          <div class=${answers ? "worked-lines" : "blank-lines"}>
            ${lines.map((line) => html`<p><${Tex} tex=${`\\displaystyle ${line}${answers ? "" : "="}`} /></p>`)}
          </div>`,
      )}`,
  );
}
