// The size of each step's Jacobian, what it is due to, and the slider that rescales a recurrent matrix.

import * as d3 from "d3";
import { useState } from "preact/hooks";
import { StepPlot } from "../../charts/step-plot.js";
import { Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { cellOf, parameterFor, unitsOf } from "../../model/network.js";
import { withScaledMatrix } from "../../model/through-time.js";
import { edit, network } from "../../state/document.js";
import { askAboutTime, stateLayer } from "../../state/through-time.js";
import { sample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { Figure } from "./figure.js";
import { Slider } from "./slider.js";

/** @import { Curve } from "../../charts/step-plot.js" */

/** The multiplications to spend on one answer. Of a wide state, fewer steps are measured. */
const BUDGET = 2e8;

function sizesQuery() {
  const layer = stateLayer.value;
  const size = d3.sum(network.value.layers.slice(layer), (above) => cellOf(above).states.length * unitsOf(above));
  const resolution = Math.max(2, Math.floor(BUDGET / (size ** 2 * (size + 400))));
  return askAboutTime("api/bptt/jacobians", { layer, sample: sample.value, resolution });
}

/** @param {{answer: import("../../state/api.js").Answer}} props */
function Radius({ answer: { data, query, pending } }) {
  const [wantedName, setName] = useState("");
  const [slid, setSlid] = useState(/** @type {{matrix: unknown, radius: number} | null} */ (null));
  const names = Object.keys(data.spectral_radius);
  const name = names.includes(wantedName) ? wantedName : names[0];
  const at = query?.body.layer;
  const [measured, radius] = [query?.body.network.layers[at][name], data.spectral_radius[name]];
  const now = network.value.layers[at]?.[name];
  const ahead = slid && slid.matrix === now ? slid.radius : undefined;

  /** @param {number} wanted @param {unknown} gesture */
  function rescale(wanted, gesture) {
    // A matrix that was changed in some other way has no known radius until its answer has come.
    if (pending && ahead === undefined && now !== measured) return;
    const next = withScaledMatrix(network.peek(), at, name, measured, wanted / radius);
    setSlid({ matrix: next.layers[at][name], radius: wanted });
    edit(next, gesture);
  }
  const options = names.map((value) => ({ value, label: value }));
  return html`<span class="time-controls radius editing">
    ${names.length > 1 && html`<${Select} value=${name} options=${options} label=${t("time.parameter")} onChange=${setName} />`}
    <span title=${t("time.jacobians.radius_hint")}><${Tex} tex=${names.length > 1 ? "\\rho" : `\\rho(${name})`} /></span>
    ${
      radius > 0
        ? html`<${Slider} value=${ahead ?? radius} min=${0.01} max=${3} limit=${1e6} step=${0.01}
            label=${t("time.jacobians.radius", { name })} onChange=${rescale} />`
        : "= 0"
    }
  </span>`;
}

export function Jacobians() {
  const answer = useLive(sizesQuery);
  const { data, query, error } = answer;
  /** @type {Curve[]} */
  const curves = [];
  if (data) {
    const along = (/** @type {number[]} */ sizes) => /** @type {[number, number][]} */ (d3.zip(data.steps, sizes));
    /** @type {{name: string, layer: number}[]} */
    const parts = data.state;
    const layers = new Set(parts.map(({ layer }) => layer)).size;
    const state = parts.map(({ name }) => name).join(", ");
    const label =
      parts.length > 1 ? t(`time.jacobians.${layers > 1 ? "stack" : "over"}`, { state, layers }) : "$∥J_k∥$";
    curves.push({ label, class: "second", points: along(data.sizes) });
    if (data.slope_share) {
      const name = parameterFor(query?.body.network.layers[data.layer], "units");
      const weight = along(data.steps.map(() => data.weight_share));
      curves.push(
        { label: t("time.jacobians.weights", { name }), class: "rival-1", points: weight, bare: true },
        { label: t("time.jacobians.slopes"), class: "rival-0", points: along(data.slope_share) },
      );
    }
  }
  const title = t("time.jacobians.title");
  return html`<${Figure} name="jacobians" title=${html`<span title=${t("time.jacobians.hint")}>${title}</span>`} error=${error}
    controls=${data && html`<${Radius} answer=${answer} />`}>
    <${StepPlot} name="jacobian-sizes" label=${title} curves=${curves} letter="k" aroundOne />
  <//>`;
}
