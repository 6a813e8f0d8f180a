// The paths from a parameter to the loss, each lit on the diagram, with products that add up to the gradient.

import { useLayoutEffect, useState } from "preact/hooks";
import { Counter } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { rowsAt } from "../../model/addressed.js";
import { cellAt, isRecurrent, samplesOf, stepsOf } from "../../model/network.js";
import { network } from "../../state/document.js";
import { shape } from "../../state/trace.js";
import { highlight, sample } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { countText, Efforts } from "./effort.js";
import { WorkedOut } from "./formula.js";
import { SignedBars } from "./signed-bars.js";

/** @import { Address } from "../../model/types.js" */
/** @import { Path } from "./types.js" */

const FEW = 8;
const MANY = 32;

/** It is keyed by its address and the network's shape. @param {{address: Address}} props */
export function Paths({ address }) {
  const document = network.peek();
  // A layer that reads the whole sequence, or comes after its steps have been pooled, uses its parameters once.
  const output = { layer: address.layer, name: cellAt(document, address.layer)?.output ?? "" };
  const steps = rowsAt(document, output) === "step" ? stepsOf(document) : 1;
  // At the first step the previous state is usually 0, and with it every path from a state's weight.
  const [step, setStep] = useState(Math.min(1, steps - 1));
  const [most, setMost] = useState(FEW);
  const [chosen, setChosen] = useState(0);
  const [pointed, setPointed] = useState(/** @type {number | null} */ (null));
  const drawnFor = shape.peek();
  const { data, query, error } = useLive(
    () =>
      shape.value === drawnFor
        ? { path: "api/paths", body: { network: network.value, of: address, sample: sample.value, step, most } }
        : null,
    [step, most],
  );
  /** @type {Path[]} */
  const paths = data?.paths ?? [];
  const open = paths[chosen] ?? paths[0];
  const lit = paths[pointed ?? -1] ?? open;

  useLayoutEffect(() => {
    if (!lit) return undefined;
    const factors = lit.factors.flatMap(({ of }) => (of ? [of] : []));
    highlight.value = [{ ...address, grad: false }, ...factors, ...lit.through];
    return () => {
      highlight.value = [];
    };
  }, [lit]);

  if (error) return html`<p class="note">${say(error.said)}</p>`;
  if (!data || !query) return html`<p class="note">${t("inspector.working")}</p>`;

  /** @type {import("./signed-bars.js").Bar[]} */
  const bars = paths.map(({ value, route }, at) => ({
    label: html`<${Tex} tex=${route.join("\\mathbin{\\!\\to\\!}")} />`,
    value,
    current: paths[at] === open,
    onChoose: () => setChosen(at),
    onPoint: (inside) => setPointed(inside ? at : null),
  }));
  const complete = data.count.exact === paths.length;
  if (!complete) bars.push({ label: t("inspector.paths.rest"), value: data.rest });
  const samples = samplesOf(query.body.network);
  const whole = samples * steps === 1;
  const where = { sample: query.body.sample + 1, step: query.body.step + 1 };
  const scope = whole ? "whole" : steps === 1 ? "sample" : samples === 1 ? "step" : "both";

  return html`<section class="paths">
      <h3 class="label">${t("inspector.paths.title", { count: data.count.exact ?? 2, shown: countText(data.count) })}
        ${
          (!complete || paths.length > FEW) &&
          html`<button type="button" class="more" aria-expanded=${most > FEW} onClick=${() => setMost(most > FEW ? FEW : MANY)}>${t(most > FEW ? "inspector.fewer" : "inspector.more")}</button>`
        }
      </h3>
      <p class="note">${t(`inspector.paths.${scope}`, where)}</p>
      ${
        steps > 1 &&
        html`<div class="row note">${t("inspector.paths.from")}
          <${Counter} value=${step + 1} max=${steps} label=${t("inspector.paths.from")} onChange=${(/** @type {number} */ to) => setStep(to - 1)} />
        </div>`
      }
      <${SignedBars} bars=${bars} total=${{ label: t(whole ? "inspector.paths.gradient" : "inspector.total"), value: data.total }} />
    </section>
    ${
      open &&
      html`<section class="path-product">
        <h3 class="label">${t("inspector.paths.product")}</h3>
        <${WorkedOut} terms=${[open]} value=${open.value} tone="grad" />
      </section>`
    }
    <${Efforts} effort=${data.effort} byDepth=${data.by_depth} recurrent=${isRecurrent(query.body.network)} />`;
}
