// The Weights tab: each parameter beside its gradient, as grids.

import { useEffect, useRef, useState } from "preact/hooks";
import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { cellOf, unitsOf } from "../../model/layer.js";
import { isStepped, samplesOf } from "../../model/network.js";
import { hasText, isGraph, isTyped, layersOf } from "../../model/structure.js";
import { network } from "../../state/document.js";
import { t } from "../../state/words.js";
import { Initialisation } from "../structure/settings.js";
import { SettingsButton } from "../structure/structure-controls.js";
import { Given } from "./given.js";

/** A long text may have thousands of inputs. */
const AT_A_TIME = 60;

/** A layer far out of view keeps its room but renders no cells, so that an edit costs no more at 50 layers than at 3. @param {{layer: number}} props */
function LayerCard({ layer }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [away, setAway] = useState(layer > 3 ? 160 : 0);
  const [most, setMost] = useState(AT_A_TIME);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      const entry = entries[entries.length - 1];
      setAway(entry.isIntersecting ? 0 : entry.boundingClientRect.height);
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  const declared = layersOf(network.value)[layer];
  if (!declared) return null;
  const { parameters, states } = cellOf(declared);
  const names = [...Object.keys(parameters), ...states.map((state) => `${state}0`)];
  return html`<section class="card" ref=${ref} style=${{ minHeight: `${away}px` }}>
    ${isGraph(network.value) ? html`<h2>${t("typed.inputs")}</h2>` : html`<div class="row"><h2>${t("diagram.layer", { number: layer + 1 })}</h2><${SettingsButton} layer=${layer} /></div>`}
    <div class="pairs">${!away && names.slice(0, most).map((name) => html`<${Given} key="${name} ${isTyped(declared) || unitsOf(declared)}" layer=${layer} name=${name} />`)}</div>
    ${!names.length && html`<p class="note">${t("typed.no_parameters")}</p>`}
    ${names.length > most && html`<button type="button" class="button small" onClick=${() => setMost(most * 2)}>${t("typed.more", { count: names.length - most })}</button>`}
  </section>`;
}

export function WeightsTab() {
  const document = network.value;
  const summed = samplesOf(document) > 1 || isStepped(document);
  return html`<div class="row intro">
      <p class="note">${t(layersOf(document).every(hasText) ? "typed.intro" : "weights.intro")} ${summed && document.targets ? t("weights.totals") : ""}</p>
      <${Menu} class="small" button=${html`${t("structure.draw")}<${Icon} name="down" />`}><${Initialisation} /><//>
    </div>
    ${layersOf(document).map((_, layer) => html`<${LayerCard} key=${layer} layer=${layer} />`)}`;
}
