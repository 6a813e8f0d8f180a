// One number explained: its symbol and value, what it means, its rule, the rule worked out, and what uses it.

import { useState } from "preact/hooks";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { NumberField } from "../../controls/number-field.js";
import { Tex } from "../../controls/tex.js";
import { addressKey } from "../../model/address.js";
import { givenAt, hasAddress, isGiven } from "../../model/addressed.js";
import { hasManyLosses } from "../../model/network.js";
import { format, formatTex } from "../../model/numbers.js";
import { editNumber, network } from "../../state/document.js";
import { nameOf } from "../../state/names.js";
import { isHidden } from "../../state/playback.js";
import { digits } from "../../state/preferences.js";
import { shape } from "../../state/trace.js";

import { updateOptions } from "../../state/training.js";
import { concealed } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { TermView } from "../time/term-view.js";
import { ActivationCurve } from "./activation-curve.js";
import { Arrivals } from "./arrivals.js";
import { Formula, pageStyle, Rule, symbolLink, toneOf, WorkedOut } from "./formula.js";
import { Shares } from "./shares.js";
import { digitsFor, longestSum, SHORT_SUM, Speller } from "./spelling.js";
import { Tools } from "./tools.js";

/** @import { Address, Message } from "../../model/types.js" */
/** @import { Explanation, Factor } from "./types.js" */

const FEW_USERS = 6;
const FEW_SLOPES = 4;

/** The last explanation stays a moment while the next is fetched, so that the panel does not flash. @param {{address: Address}} props */
export function Explained({ address }) {
  const { data, query, error } = useLive(() => {
    if (!hasAddress(network.value, address)) return null;
    const update = address.updated ? updateOptions() : {};
    return {
      path: "api/explain",
      body: { ...update, network: network.value, of: address },
      shape: shape.value,
    };
  }, [addressKey(address)]);
  if (query?.shape !== shape.value) return html`<${Unexplained} address=${address} error=${error} />`;
  return html`<${Explanation} key=${addressKey(data.of)} explanation=${data} />`;
}

/** Without the server a number still has its name, and a given one can be edited. @param {{address: Address, error?: {said: Message}}} props */
function Unexplained({ address, error }) {
  if (!hasAddress(network.value, address)) return null;
  return html`<article class="unexplained ${error ? "" : "expected"}">
    <header><h2>${nameOf(address)}</h2>${isGiven(network.value, address) && error && html`<${Given} address=${address} />`}</header>
    <p class="remark">${error ? say(error.said) : t("server.waiting")}</p>
  </article>`;
}

/** @param {{explanation: Explanation}} props */
function Explanation({ explanation }) {
  const { of, tex, value, meaning, notes, curve, shares } = explanation;
  const [unfolded, setUnfolded] = useState(false);
  const given = isGiven(network.value, of);
  // With marks for samples or steps, a symbol is worth saying in words.
  const manyMarks = hasManyLosses(network.value) && of.name !== "loss";
  const withheld = isHidden(of);
  // A slope, a share or a note may give away another number that is an exercise's answer.
  const candid = !withheld && !concealed.value;
  return html`<article class="explanation computed" data-of=${addressKey(of)} aria-label=${nameOf(of)}>
    <header>
      <h2 class=${toneOf(of)} title=${nameOf(of)}><${Tex} tex=${`\\displaystyle ${tex}`} /></h2>
      ${given ? html`<${Given} address=${of} />` : html`<output class=${toneOf(of)} aria-live="off" aria-label=${nameOf(of)}>${withheld ? "?" : format(value, digitsFor(explanation, digits.value))}</output>`}
    </header>
    ${manyMarks && !of.term && html`<p class="spoken">${nameOf(of)}</p>`}
    <p class="meaning">${say(meaning)}</p>
    ${of.term ? candid && html`<${TermView} explanation=${explanation} />` : !given && html`<${Working} ...${{ explanation, withheld, unfolded, setUnfolded }} />`}
    ${candid && !of.term && html`<${Arrivals} address=${of} />`}
    ${candid && curve && html`<${ActivationCurve} curve=${curve} />`}
    ${candid && !of.term && notes.map((note) => html`<${Remark} note=${note} />`)}
    ${candid && shares && html`<${Shares} shares=${shares} total=${value} />`}
    ${
      explanation.matrix &&
      html`<section class="as-matrices">
        <h3 class="label">${t("inspector.matrix")}</h3>
        <${Rule} tex=${explanation.matrix.rule} gradient=${of.grad ? tex : ""} />
        <div class="rule shapes"><${Tex} tex=${explanation.matrix.shapes.replaceAll("\\quad", "\\quad\\allowbreak ")} /></div>
      </section>`
    }
    ${explanation.slopes && html`<${Slopes} slopes=${explanation.slopes} withheld=${withheld} />`}
    <${UsedBy} users=${explanation.users} incomplete=${explanation.more_users} />
    ${!withheld && !given && html`<${Tools} explanation=${explanation} unfolded=${unfolded} />`}
  </article>`;
}

/** @param {{address: Address}} props */
function Given({ address }) {
  const value = givenAt(network.value, address);
  if (value === undefined) return null;
  const change = (/** @type {number} */ next, /** @type {unknown} */ gesture) => editNumber(address, next, gesture);
  return html`<${NumberField} class=${toneOf(address)} value=${value} label=${nameOf(address)} onChange=${change} />`;
}

/** @param {{explanation: Explanation, withheld: boolean, unfolded: boolean, setUnfolded: (to: boolean) => void}} props */
function Working({ explanation, withheld, unfolded, setUnfolded }) {
  const { of, rule, terms, value, steps = [] } = explanation;
  const { length, complete } = longestSum(terms);
  const more = complete ? t("inspector.all", { count: length }) : t("inspector.largest", { count: length - 1 });
  return html`${steps.map((step) => html`<${Aside} step=${step} withheld=${withheld} />`)}
    <section>
      <h3 class="label">${t("inspector.rule")}</h3>
      <${Rule} tex=${rule} gradient=${of.grad ? explanation.tex : ""} />
    </section>
    <section class="numbers">
      <h3 class="label">${t("inspector.numbers")}
        ${
          length > SHORT_SUM + 1 &&
          html`<button type="button" class="more" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>${unfolded ? t("inspector.fewer") : more}</button>`
        }
      </h3>
      <${WorkedOut} ...${{ terms, value, withheld, unfolded }} tone=${toneOf(of)} places=${digitsFor(explanation, digits.value)} />
    </section>`;
}

/** A number that a working needs, worked out beside it. @param {{step: import("./types.js").Working, withheld: boolean}} props */
function Aside({ step: { tex, rule, terms, value }, withheld }) {
  const open = !withheld && !concealed.value;
  const [first, ...others] = terms.flatMap(({ factors }) => factors);
  // One number as it stands needs no working.
  const bare = !others.length && !first?.form && !first?.terms;
  const told = open && bare && (first?.of || first?.arguments.length) ? `=${formatTex(value, digits.value)}` : "";
  return html`<section class="step">
    <${Rule} tex=${`${tex}=${rule}${told}`} />
    ${open && !bare && html`<${WorkedOut} terms=${terms} value=${value} tone="plain" />`}
  </section>`;
}

/** @param {{slopes: import("./types.js").Working[], withheld: boolean}} props */
function Slopes({ slopes, withheld }) {
  if (!slopes.length) return null;
  return html`<section class="slopes">
    <h3 class="label">${t("inspector.slopes")}</h3>
    ${slopes.slice(0, FEW_SLOPES).map((step) => html`<${Aside} step=${step} withheld=${withheld} />`)}
    ${slopes.length > FEW_SLOPES && html`<p class="note">${t("inspector.folded", { count: slopes.length - FEW_SLOPES })}</p>`}
  </section>`;
}

/** @param {{note: Explanation["notes"][number]}} props */
function Remark({ note }) {
  const { about } = note;
  const pieces = about && [`${about.tex}=${new Speller(pageStyle()).number(about, true)}`];
  return html`<p class="remark">${say(note)} ${pieces && html`<${Formula} pieces=${pieces} />`}</p>`;
}

/** @param {{users: Factor[], incomplete: boolean}} props */
function UsedBy({ users: all, incomplete }) {
  const [open, setOpen] = useState(false);
  // With one sample and step, that row's loss and the total have one symbol.
  const users = all.filter(({ tex }, at) => all.findLastIndex((other) => other.tex === tex) === at);
  if (!users.length) return null;
  const listed = open ? users : users.slice(0, FEW_USERS);
  const cut = listed.length < users.length || incomplete;
  return html`<section class="used-by">
    <h3 class="label">${t("inspector.used_by")}
      ${
        users.length > FEW_USERS &&
        html`<button type="button" class="more" aria-expanded=${open} onClick=${() => setOpen(!open)}>${t(open ? "inspector.fewer" : "inspector.more")}</button>`
      }
    </h3>
    <${Formula} pieces=${[...listed.map(symbolLink), ...(cut ? ["\\cdots"] : [])]} />
  </section>`;
}
