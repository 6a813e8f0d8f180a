// The built-in data sets, and the settings of the one that the document holds.

import { useEffect, useRef } from "preact/hooks";
import { classColour } from "../../charts/class-colours.js";
import { html } from "../../controls/html.js";
import { classOf, FEATURE_NAMES } from "../../model/samples.js";
import { online } from "../../state/api.js";
import {
  chooseSet,
  chosenKeeping,
  keepsLayers,
  knownSets,
  loadSets,
  pendingRecipe,
  tuneSet,
} from "../../state/data-sets.js";
import { network } from "../../state/document.js";
import { t } from "../../state/words.js";

/** Sequences and images are too large to preview, so each has a sketch: its input, and what is asked for. @type {Record<string, string[]>} */
const SKETCHES = {
  sine: ["M4 20Q9 2 14 20T24 20", "M24 20Q29 2 34 20"],
  echo: ["M4 16h5V7h5v9h22", "M4 33h20v-9h5v9h7"],
  parity: ["M4 16h4V8h3v8h7V8h3v8h7V8h3v8h5", "M4 33h4v-9h10v9h10v-9h8"],
  shapes: ["M6 6h13v13H6z", "M22 28h13m-6.5-6.5v13"],
  reverse: ["M7 13h26m-5-5 5 5-5 5", "M33 28H7m5-5-5 5 5 5"],
  text: ["M13 17v9m0-4.5a4.5 4.5 0 1 0 0 .1M17.5 11v15m0-4.5a4.5 4.5 0 1 1 0 .1", "M36 18.3a4.5 4.5 0 1 0 0 6.4"],
};

/** @param {import("../../state/data-sets.js").KnownSet} props */
function Thumbnail({ name, preview }) {
  const sketch = SKETCHES[name]?.map((d, at) => html`<path d=${d} class=${at ? "asked" : "given"} />`);
  const dots = preview?.inputs.map((input, at) => {
    const [x, y] = [...input, ...preview.targets[at]];
    const fill = input.length > 1 ? classColour.value(classOf(preview.targets[at])) : "var(--value)";
    return html`<circle cx=${20 + 8.5 * x} cy=${20 - 8.5 * y} r="1.35" style=${{ fill }} />`;
  });
  return html`<svg viewBox="0 0 40 40" aria-hidden="true">${dots ?? sketch}</svg>`;
}

export function SetPicker() {
  useEffect(() => void loadSets(), [online.value]);
  const chosen = network.value.data?.set;
  return html`<div class="set-picker" role="group" aria-label=${t("data.built_in")}>
      ${knownSets.value.map(
        (set) => html`<button type="button" aria-pressed=${set.name === chosen} aria-label=${t(`data.set.${set.name}`)}
        title=${t(`data.set.${set.name}`)} onClick=${() => chooseSet(set.name)}><${Thumbnail} name=${set.name} preview=${set.preview} /></button>`,
      )}
    </div>
    <label class="note check" title=${t("data.keep.about")}>
      <input type="checkbox" checked=${keepsLayers.value} onChange=${() => (chosenKeeping.value = !keepsLayers.value)} />${t("data.keep")}
    </label>`;
}

/** @param {number} count @param {(at: number) => number} make */
const listOf = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** The values that each slider stops at. @type {Record<string, number[]>} */
const STOPS = {
  size: [10, 20, 40, 60, 100, 150, 200, 300, 400, 600, 1000, 2000, 5000],
  noise: listOf(13, (at) => at / 20),
  test_share: listOf(10, (at) => at / 10),
  steps: [...listOf(19, (at) => at + 2), 24, 30, 40, 50],
  delay: listOf(20, (at) => at + 1),
};

/** @param {{name: string, value: number, stops: number[]}} props */
function Slider({ name, value, stops }) {
  const drag = useRef({});
  const at = Math.max(
    0,
    stops.findLastIndex((stop) => stop <= value),
  );
  const text = name === "test_share" ? `${Math.round(value * 100)}%` : String(value);
  return html`<label class="slider"><span>${t(`data.${name}`)}</span>
    <input type="range" min="0" max=${stops.length - 1} value=${at} aria-valuetext=${text}
      onInput=${(/** @type {any} */ event) => tuneSet({ [name]: stops[event.target.valueAsNumber] }, drag.current)}
      onChange=${() => (drag.current = {})} />
    <output>${text}</output>
  </label>`;
}

export function SetSettings() {
  const { data, inputs, test } = network.value;
  const known = knownSets.value.find(({ name }) => name === data?.set);
  if (!known) {
    const counts = { train: inputs.length, test: test?.inputs.length ?? 0 };
    return html`<p class="set-about">${data?.file && html`<b>${data.file}</b> `}${t(test ? "data.counts" : "data.count", counts)}</p>`;
  }
  const recipe = { ...known.defaults, ...data, ...pendingRecipe.value };
  const features = /** @type {string[]} */ (recipe.features ?? []);
  /** @type {Record<string, (stop: number) => boolean>} */
  const possible = { steps: (stop) => stop > (recipe.delay ?? 0), delay: (stop) => stop < recipe.steps };
  const toggled = (/** @type {string} */ name) =>
    features.includes(name) ? features.filter((other) => other !== name) : [...features, name];
  return html`<div class="set-settings">
    <p class="set-about"><b>${t(`data.set.${known.name}`)}</b> ${t(`data.set.${known.name}.about`, recipe)}</p>
    ${
      "text" in known.defaults &&
      html`<textarea class="text" rows="3" maxlength="20000" key=${data.text} defaultValue=${recipe.text} aria-label=${t("data.text")}
      title=${t("data.text")} onChange=${(/** @type {any} */ event) => tuneSet({ text: event.target.value })} />`
    }
    ${Object.entries(STOPS).map(
      ([name, stops]) =>
        name in known.defaults &&
        html`<${Slider} key=${name} name=${name} value=${recipe[name]} stops=${stops.filter(possible[name] ?? (() => true))} />`,
    )}
    ${
      known.features.length > 0 &&
      html`<div class="features" role="group" aria-label=${t("data.features")}><span class="label">${t("data.features")}</span>
      ${known.features.map(
        (name) => html`<button type="button" class="button small" aria-pressed=${features.includes(name)}
        onClick=${() => tuneSet({ features: toggled(name) })}>${FEATURE_NAMES[name]}</button>`,
      )}</div>`
    }
    ${"noise" in known.defaults && html`<button type="button" class="button small" onClick=${() => tuneSet({ seed: ((recipe.seed ?? 0) + 1) % 2 ** 31 })}>${t("data.redraw")}</button>`}
  </div>`;
}
