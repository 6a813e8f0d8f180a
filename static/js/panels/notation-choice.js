// The setting of the notation, with a key to the symbols that it gives the network on show.

import { catalog } from "../boot.js";
import { Select } from "../controls/choices.js";
import { html } from "../controls/html.js";
import { Tex } from "../controls/tex.js";
import { notation, notationName } from "../model/notation.js";
import { gradientTex } from "../model/symbols.js";
import { chooseNotation } from "../state/notation.js";
import { t } from "../state/words.js";

export function NotationChoice() {
  const options = Object.keys(catalog.notations).map((value) => ({ value, label: t(`notation.${value}`) }));
  const { layer, only_loss: loss, output, targets, error, gradient } = notation.value;
  const mark = (/** @type {string} */ letter) => `${letter}^{${layer.replace("#", "l")}}`;
  const meant = error || gradient ? `=\\partial ${loss}/\\partial ${mark("z")}` : "";
  const key = {
    output: output || "a",
    target: targets.replace("*", "^*"),
    gradient: gradientTex(loss, mark("z"), true) + meant,
  };
  return html`<div class="setting"><span>${t("notation.label")}</span>
      <${Select} value=${notationName.value} options=${options} label=${t("notation.label")} onChange=${chooseNotation} />
    </div>
    <p class="note notation-key">${Object.entries(key).map(
      ([name, tex]) => html`<span>${t(`notation.key.${name}`)} <${Tex} tex=${tex} /></span>`,
    )}</p>`;
}
