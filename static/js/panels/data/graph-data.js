// The Data tab of a graph, which has no samples: the inputs that training leaves alone.

import { html } from "../../controls/html.js";
import { isFrozen } from "../../model/edits.js";
import { cellOf } from "../../model/layer.js";
import { layersOf } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { shape } from "../../state/trace.js";
import { t } from "../../state/words.js";
import { Given } from "../weights/given.js";
import { AsLayer } from "./as-layer.js";

export function GraphData() {
  const [layer] = layersOf(network.value);
  const frozen = Object.keys(cellOf(layer).parameters).filter((name) => isFrozen(layer, name));
  return html`<div class="weights-tab graph-data">
    <${AsLayer} key=${shape.value} />
    <section class="card">
      <h2>${t("typed.data")}</h2>
      <p class="note">${t(frozen.length ? "typed.data.frozen" : "typed.data.none")}</p>
      <div class="pairs">${frozen.map((name) => html`<${Given} key=${name} layer=${0} name=${name} />`)}</div>
    </section>
    ${
      network.value.upstream !== undefined &&
      html`<section class="card"><h2>${t("typed.upstream")}</h2><p class="note">${t("typed.upstream.about")}</p>
        <div class="pairs"><${Given} name="upstream" /></div></section>`
    }
  </div>`;
}
