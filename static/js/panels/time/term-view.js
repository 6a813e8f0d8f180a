// One term of the triangle in the inspector: its product, factor by factor.

import { signedColour } from "../../charts/palette.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { addressKey, sameAddress } from "../../model/address.js";
import { samplesOf } from "../../model/network.js";
import { formatTex, formatWithin, largest } from "../../model/numbers.js";
import { digitsToAddUp } from "../../model/rounding.js";
import { network } from "../../state/document.js";
import { digits } from "../../state/preferences.js";
import { askedSample, compareCells, timeView } from "../../state/through-time.js";
import { chosenCell, sample, tab, timePanel } from "../../state/view.js";
import { say, show, t } from "../../state/words.js";
import { largestOf, SHORT_SUM } from "../inspector/spelling.js";

/** @import { Message } from "../../model/types.js" */

/**
 * @typedef {object} Link One factor of the product.
 * @property {"loss" | "step" | "folded" | "immediate"} kind
 * @property {string} tex
 * @property {number} reached
 * @property {number[][] | null} [values]
 * @property {number | null} [size]
 * @property {number | null} [count]
 * @property {string | null} [rule]
 * @property {number[] | null} [slopes]
 * @property {number[][] | null} [weights]
 */

/** Wider matrices are shown as colours alone. */
const MOST_NUMBERED = 4;

/** @param {number} value */
const inTex = (value) => formatTex(value, digits.value);
/** @param {number} value */
const asFactor = (value, kept = digits.value) => (value < 0 ? `(${formatTex(value, kept)})` : formatTex(value, kept));
/** @param {string} tex */
const asGrad = (tex) => `\\htmlClass{grad}{${tex}}`;
/** Fractions at full size, with room to break a line between any two. @param {string[]} factors */
const inARow = (factors) => `\\displaystyle ${factors.join("\\,\\allowbreak ")}`;

/** @param {{values: number[][]}} props */
function Matrix({ values }) {
  const most = largest(values, true) || 1;
  const columns = values[0].length;
  const numbered = columns <= MOST_NUMBERED;
  const style = { gridTemplateColumns: `repeat(${columns}, ${numbered ? "auto" : "minmax(0, 0.7rem)"})` };
  return html`<div class="small-matrix ${numbered ? "numbered" : ""}" style=${style}>
    ${values.flat().map(
      (value) => html`<span title=${show(value)} style=${{ background: signedColour.value((0.8 * value) / most) }}>
        ${numbered && formatWithin(value, digits.value, 7)}</span>`,
    )}
  </div>`;
}

/** @param {{link: Link}} props */
function Factor({ link }) {
  const { kind, tex, values, count } = link;
  const column = kind === "immediate";
  const facts = [
    count && t("time.term.folded", { count }),
    (kind === "step" || kind === "folded") &&
      typeof link.size === "number" &&
      t("time.term.size", { size: show(link.size) }),
    column ? values && t("time.term.column") : t("time.term.reached", { size: show(link.reached) }),
  ];
  return html`<li>
    <${Tex} class=${kind === "loss" ? "grad" : ""} tex=${`\\displaystyle ${tex}`} />
    <div>
      ${values && html`<${Matrix} values=${column ? [values.flat()] : values} />`}
      <p class="note">${facts.filter(Boolean).join(" · ")}</p>
    </div>
  </li>`;
}

/** The Jacobian of the first step back, from its slopes and W. @param {{link: Link}} props */
function OneStep({ link: { tex, rule, slopes, weights } }) {
  const numbers = slopes?.length === 1 && weights ? ` = ${asFactor(slopes[0])} \\cdot ${asFactor(weights[0][0])}` : "";
  return html`<h3 class="label">${t("time.term.one_step")}</h3>
    <${Tex} class="formula" tex=${`\\displaystyle ${tex} = ${rule}${numbers}`} />`;
}

/** Backward number × forward number, for each sample and each use of the parameter. @param {{explanation: any}} props */
function Sum({ explanation: { rule, terms, value } }) {
  const { kept, rest, folded } = largestOf(/** @type {import("../inspector/types.js").Term[]} */ (terms), SHORT_SUM);
  const numbers = kept.map(({ factors }) => factors.map((factor) => factor.value));
  const enough = digitsToAddUp([...numbers, [rest]], value, digits.value);
  // A line may break between two terms, but not within one.
  const products = numbers.map((factors) => `{${factors.map((factor) => asFactor(factor, enough)).join(" \\cdot ")}}`);
  const written = [...products, ...(folded ? [`\\underbrace{${asFactor(rest, enough)}}_{\\cdots}`] : [])].join(" + ");
  return html`<h3 class="label">${t("time.term.rule")}</h3>
    <${Tex} class="formula" tex=${inARow([rule])} />
    <${Tex} class="formula sum" tex=${`${written} = ${asGrad(inTex(value))}`} />`;
}

/** @param {{explanation: any}} props */
export function TermView({ explanation }) {
  const several = samplesOf(network.value) > 1;
  const own = useLive(() => {
    const body = { network: network.value, of: explanation.of, sample: sample.value };
    return several && body.of?.term ? { path: "api/bptt/chain", body } : null;
  }, [several, addressKey(explanation.of)]);
  const ofSample = several && own.data && sameAddress(own.query?.body.of, explanation.of) ? own.data : undefined;
  const { chain } = ofSample ?? explanation;
  // What is said to be left is what the curve in the panel shows.
  const { notes } = askedSample.value === undefined ? explanation : (ofSample ?? { notes: [] });
  /** @type {Link[]} */
  const links = chain?.links ?? [];
  const mean = chain && chain.scale !== 1 ? [`\\frac{1}{${Math.round(1 / chain.scale)}}`] : [];
  const symbols = links.map(({ tex }, at) => (at ? tex : asGrad(tex)));
  const scalars = links.flatMap(({ values }) => (values?.flat().length === 1 ? values.flat() : []));
  const numbers = scalars.map((value, at) => (at ? asFactor(value) : asGrad(asFactor(value))));
  const firstStep = links.find(({ rule }) => rule);
  const scalar = scalars.length === links.length;
  const remarks =
    notes.length > 0 &&
    html`<p class="remarks">${several && `${t(askedSample.value === undefined ? "time.term.of_all" : "time.term.of_one", { number: sample.value + 1 })} `}${notes.map((/** @type {Message} */ said) => say(said)).join(" ")}</p>`;

  function compare() {
    compareCells(true);
    chosenCell.value = null;
    timePanel.value = true;
    tab.value = "trace";
    timeView.value = "terms";
  }

  return html`<div class="term-view computed">
    ${(several || !chain) && explanation.terms.length > 0 && html`<${Sum} explanation=${explanation} />`}
    ${
      chain &&
      html`${several && html`<p class="own-part"><span>${t("time.term.own", { number: chain.sample + 1 })}</span> <b class="grad">${show(chain.value)}</b></p>`}
      <h3 class="label">${several ? t("time.term.rule_of", { number: chain.sample + 1 }) : t("time.term.rule")}</h3>
      <${Tex} class="formula" tex=${inARow([...mean, ...symbols])} />
      ${chain.state_tex && html`<p class="note">${t("time.term.state")} <${Tex} tex=${chain.state_tex} /></p>`}
      ${!scalar && remarks}
      <h3 class="label">${t("time.term.numbers")}</h3>`
    }
    ${
      chain &&
      (scalar
        ? html`<${Tex} class="formula product" tex=${`${[...mean, ...numbers].join(" \\cdot ")} = ${asGrad(inTex(chain.value))}`} />`
        : html`<ol class="factors">${links.map((link) => html`<${Factor} link=${link} />`)}</ol>
          ${!links[0].values && html`<p class="note">${t("time.term.too_wide")}</p>`}
          <p class="product">${t(mean.length ? "time.term.mean_product" : "time.term.product")} <b class="grad">${show(chain.value)}</b></p>`)
    }
    ${firstStep && html`<${OneStep} link=${firstStep} />`}
    ${scalar && remarks}
    <div class="row">
      ${chain?.state[0].layer === explanation.of.layer && html`<button type="button" class="button small" onClick=${compare}>${t("time.term.compare")}</button>`}
    </div>
  </div>`;
}
