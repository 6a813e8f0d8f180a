// The row of blocks while one of them is open: each by its name, its shape, and a bar for its gradient's size.

import * as d3 from "d3";
import { useEffect, useRef } from "preact/hooks";
import { html } from "../controls/html.js";
import { isDescribed } from "../model/structure.js";
import { network } from "../state/document.js";
import { beat } from "../state/playback.js";
import { chosenCell, openCell } from "../state/view.js";
import { t } from "../state/words.js";
import { shapeAt } from "./block-picture.js";
import { barOf, Head, nameAt, weightsGradient } from "./block-row.js";
import { typeName } from "./structure/settings.js";

export function BlockStrip() {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const [document, now, open] = [network.value, beat.value, openCell.value];
  const layers = isDescribed(document) ? document.layers : [];
  const sizes = layers.map((_, layer) => weightsGradient(layer));
  useEffect(() => {
    ref.current?.querySelector(".open")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [open?.layer, layers.length]);
  return html`<ol class="block-strip" ref=${ref} aria-label=${t("blocks.row")}>
    ${layers.map((own, layer) => {
      const [name, shape] = [nameAt(layer), html`<small>${shapeAt(layer).join("×")}</small>`];
      const turn = () => (chosenCell.value = { layer, t: open?.t ?? 0 });
      return html`<li key=${layer} class="${layer === open?.layer ? "open" : ""} ${now?.layer === layer ? now.phase : ""}" data-block=${layer}>
        ${
          layer === open?.layer
            ? html`<${Head} layer=${layer} name=${name}>${shape}<//>`
            : html`<button type="button" class="button small quiet" aria-label="${t("blocks.open_layer", { number: layer + 1 })}: ${typeName(own)}" onClick=${turn}>${name} ${shape}</button>`
        }
        <i class="computed" style=${{ width: barOf(sizes[layer], d3.max(sizes, (size) => size) ?? 1) }}></i>
      </li>`;
    })}
  </ol>`;
}
