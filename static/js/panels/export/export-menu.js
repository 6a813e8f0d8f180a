// The Export menu.

import { figures, toPng, toSvg } from "../../charts/standalone.js";
import { Menu } from "../../controls/choices.js";
import { download } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { network } from "../../state/document.js";
import { titleOf } from "../../state/names.js";
import { notify } from "../../state/notices.js";
import { concealed } from "../../state/view.js";
import { t } from "../../state/words.js";
import { showSolution } from "./solution-page.js";
import { copyCurl, copyEmbed, saveAnswer, saveLatex } from "./text-exports.js";

/** @type {Record<string, Record<string, () => unknown>>} */
const GROUPS = {
  solution: {
    print: () => showSolution(!concealed.peek()),
    latex: () => saveLatex(true),
    latex_blank: () => saveLatex(false),
  },
  programs: {
    pytorch: () => saveAnswer("api/export/pytorch", "py", "pytorch"),
    json: () => saveAnswer("api/trace", "json", "trace"),
    csv: () => saveAnswer("api/export/csv", "csv", "trace"),
    curl: copyCurl,
  },
  embed: { embed_link: () => copyEmbed(false), embed_code: () => copyEmbed(true) },
};

/** @param {HTMLElement} figure @param {string} format */
async function savePicture(figure, format) {
  try {
    const blob = format === "SVG" ? (await toSvg(figure)).blob : await toPng(figure);
    download(`${titleOf(network.peek()).slice(0, 35)} ${figure.dataset.figure}`, format.toLowerCase(), blob);
  } catch {
    notify({ said: { key: "export.failed" }, tone: "error" });
  }
}

/** @param {{figure: HTMLElement}} props */
function Picture({ figure }) {
  const name = figure.getAttribute("aria-label") ?? figure.dataset.figure;
  return html`<div class="picture" data-picture=${figure.dataset.figure}>
    <span title=${name}>${name}</span>
    ${["SVG", "PNG"].map(
      (format) => html`<button type="button" class="item" aria-label=${t("export.picture_as", { name, format })}
        onClick=${() => savePicture(figure, format)}>${format}</button>`,
    )}
  </div>`;
}

function Choices() {
  const showing = figures();
  return html`<h2>${t("export.pictures")}</h2>
    ${showing.length ? showing.map((figure) => html`<${Picture} figure=${figure} />`) : html`<p class="note">${t("export.no_pictures")}</p>`}
    ${Object.entries(GROUPS).map(
      ([group, items]) => html`<h2>${t(`export.${group}`)}</h2>
        ${Object.entries(items).map(([key, run]) => html`<button type="button" class="item" data-export=${key} onClick=${run}>${t(`export.${key}`)}</button>`)}`,
    )}`;
}

export const ExportMenu = () =>
  html`<${Menu} class="quiet export-button" panelClass="export-menu" button=${t("export.menu")}><${Choices} /><//>`;
