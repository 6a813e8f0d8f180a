// Makes a graph the layer of a network, so that it can be fitted to data.

import { useState } from "preact/hooks";
import { Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { dependencies, graphAsLayer, likelyEnds } from "../../model/as-equations.js";
import { fetchToOpen } from "../../state/api.js";
import { complete, network, open } from "../../state/document.js";
import { notifyError } from "../../state/notices.js";
import { t } from "../../state/words.js";

/** More names than this are no list to tick. */
const MOST_NAMES = 100;

export function AsLayer() {
  const [ends, setEnds] = useState(() => likelyEnds(network.peek()));
  const names = Object.keys(network.value.values ?? {});
  if (!names.length) return null;
  /** @param {string} name */
  const toggle = (name) =>
    setEnds({ ...ends, inputs: names.filter((other) => ends.inputs.includes(other) !== (other === name)) });
  async function make() {
    const made = await fetchToOpen(() => complete(graphAsLayer(network.peek(), ends))).catch(notifyError);
    if (made) open(made, true);
  }
  const lines = [...dependencies(network.value).keys()].map((value) => ({ value, label: value }));
  return html`<section class="card as-layer editing">
    <h2>${t("typed.as_layer")}</h2>
    <p class="note">${t("typed.as_layer.about")}</p>
    <div class="row" role="group" aria-label=${t("typed.as_layer.inputs")}><span class="label">${t("typed.as_layer.inputs")}</span>
      ${names
        .filter((name, at) => at < MOST_NAMES || ends.inputs.includes(name))
        .map(
          (name) =>
            html`<label class="row tight"><input type="checkbox" checked=${ends.inputs.includes(name)} onChange=${() => toggle(name)} />${name}</label>`,
        )}
    </div>
    <div class="row"><span class="label">${t("typed.as_layer.output")}</span>
      <${Select} label=${t("typed.as_layer.output")} value=${ends.output} options=${lines} onChange=${(/** @type {string} */ output) => setEnds({ ...ends, output })} />
      <button type="button" class="button primary" disabled=${!ends.inputs.length} onClick=${make}>${t("typed.as_layer.make")}</button>
    </div>
  </section>`;
}
