// The size of each step's Jacobian, what it is due to, and the slider that rescales a recurrent matrix.

import * as d3 from "d3";
import { useState } from "preact/hooks";
import { StepPlot } from "../../charts/step-plot.js";
import { Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { nodeAt, rowShapeAt } from "../../model/addressed.js";
import { sizeOf } from "../../model/arrays.js";
import { arrayOf, cellOf } from "../../model/layer.js";
import { samplesOf } from "../../model/network.js";
import { notation } from "../../model/notation.js";
import { hasState, withScaledMatrix } from "../../model/through-time.js";
import { edit, network } from "../../state/document.js";
import { askAboutTime, askedSample, entry } from "../../state/through-time.js";
import { t } from "../../state/words.js";
import { Figure } from "./figure.js";
import { Slider } from "./slider.js";

/** @import { Curve } from "../../charts/step-plot.js" */

/** The multiplications to spend on one answer. Of a wide state, fewer steps are measured. */
const BUDGET = 2e8;

function sizesQuery() {
  const [document, { layer }, sample] = [network.value, entry.value, askedSample.value];
  const size = d3.sum(document.layers, (own, at) =>
    d3.sum(at < layer ? [] : cellOf(own).states, (name) => sizeOf(rowShapeAt(document, { layer: at, name }))),
  );
  const each = size ** 2 * (size + 400) * (sample === undefined ? samplesOf(document) : 1);
  const resolution = Math.max(2, Math.floor(BUDGET / each));
  return size ? askAboutTime("api/bptt/jacobians", { layer, sample: sample ?? null, resolution }) : null;
}

/** @param {{answer: import("../../state/live.js").Answer}} props */
function Radius({ answer: { data, query, pending } }) {
  const [wantedName, setName] = useState("");
  const [slid, setSlid] = useState(/** @type {{matrix: unknown, radius: number} | null} */ (null));
  const names = Object.keys(data.spectral_radius);
  const name = names.includes(wantedName) ? wantedName : names[0];
  const at = query?.body.layer;
  const [measured, radius] = [arrayOf(query?.body.network.layers[at], name), data.spectral_radius[name]];
  const now = network.value.layers[at] && arrayOf(network.value.layers[at], name);
  const ahead = slid && slid.matrix === now ? slid.radius : undefined;

  /** @param {number} wanted @param {unknown} gesture */
  function rescale(wanted, gesture) {
    // A matrix that was changed in some other way has no known radius until its answer has come.
    if (pending && ahead === undefined && now !== measured) return;
    const next = withScaledMatrix(network.peek(), at, name, measured, wanted / radius);
    setSlid({ matrix: arrayOf(next.layers[at], name), radius: wanted });
    edit(next, gesture);
  }
  const options = names.map((value) => ({ value, label: value }));
  return html`<span class="time-controls radius editing">
    ${names.length > 1 && html`<${Select} value=${name} options=${options} label=${t("time.parameter")} onChange=${setName} />`}
    <span title=${t("time.jacobians.radius_hint")}><${Tex} tex=${names.length > 1 ? "\\rho" : `\\rho(${nodeAt(network.value, { layer: at, name })?.tex ?? name})`} /></span>
    ${
      radius > 0
        ? html`<${Slider} value=${ahead ?? radius} min=${0.01} max=${3} limit=${1e6} step=${0.01}
            label=${t("time.jacobians.radius", { name })} onChange=${rescale} />`
        : "= 0"
    }
  </span>`;
}

/** The layer's own Jacobian comes first, since it is the one that the two shares multiply to. @param {any} data @returns {Curve[]} */
function curvesOf(data) {
  const along = (/** @type {number[]} */ sizes) => /** @type {[number, number][]} */ (d3.zip(data.steps, sizes));
  /** @type {{name: string, layer: number}[]} */
  const parts = data.state;
  const own = parts.filter(({ layer }) => layer === data.layer).map(({ name }) => name);
  /** @type {Curve[]} */
  const curves = [];
  if (own.length) {
    const key = data.own_sizes ? "own" : own.length > 1 ? "over" : "";
    const label = key ? t(`time.jacobians.${key}`, { state: own.join(", ") }) : `$∥${notation.value.jacobian}_k∥$`;
    curves.push({ label, class: "second", points: along(data.own_sizes ?? data.sizes) });
  }
  if (data.slope_share) {
    const [name] = Object.keys(data.spectral_radius);
    const weight = along(data.steps.map(() => data.weight_share));
    curves.push(
      { label: t("time.jacobians.weights", { name }), class: "rival-1", points: weight, bare: true },
      { label: t("time.jacobians.slopes"), class: "rival-0", points: along(data.slope_share) },
    );
  }
  if (parts.length > own.length) {
    const label = t(own.length ? "time.jacobians.stack" : "time.jacobians.above");
    curves.push({ label, class: "stack", points: along(data.sizes) });
  }
  return curves;
}

export function Jacobians() {
  const answer = useLive(sizesQuery);
  const { data, error } = answer;
  const [document, sample] = [network.value, askedSample.value];
  const whose = samplesOf(document) === 1 ? "title" : sample === undefined ? "title_all" : "title_of";
  const title = t(`time.jacobians.${whose}`, { number: (sample ?? 0) + 1 });
  const instead = !document.layers.slice(entry.value.layer).some(hasState) && t("time.flow.stateless");
  const scalable = data && Object.keys(data.spectral_radius).length > 0;
  return html`<${Figure} name="jacobians" title=${html`<span title=${t("time.jacobians.hint")}>${title}</span>`} error=${error}
    instead=${instead} controls=${scalable && html`<${Radius} answer=${answer} />`}>
    <${StepPlot} name="jacobian-sizes" label=${title} curves=${data ? curvesOf(data) : []} letter="k" aroundOne />
  <//>`;
}
