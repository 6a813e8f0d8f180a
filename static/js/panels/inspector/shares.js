// Samples add up: what each one adds to a parameter's gradient.

import { useState } from "preact/hooks";
import { html } from "../../controls/html.js";
import { hover, sample, showSample } from "../../state/view.js";
import { t } from "../../state/words.js";
import { SignedBars } from "./signed-bars.js";
import { largestOf } from "./spelling.js";

const FEW = 8;

/** @param {{shares: import("./types.js").Share[], total: number}} props */
export function Shares({ shares, total }) {
  const [open, setOpen] = useState(false);
  const long = shares.length > FEW + 1;
  const { kept, rest, folded } = largestOf(shares, long && !open ? FEW : shares.length);
  /** @type {import("./signed-bars.js").Bar[]} */
  const bars = kept.map(({ value, of, sample: at = 0 }) => ({
    label: t("inspector.sample", { number: at + 1 }),
    value,
    current: at === sample.value,
    onChoose: () => showSample(at),
    onPoint: (inside) => {
      hover.value = (inside && of) || null;
    },
  }));
  if (folded) bars.push({ label: t("inspector.folded", { count: folded }), value: rest });
  return html`<section class="shares">
    <h3 class="label">${t("inspector.shares")}
      ${long && html`<button type="button" class="more" aria-expanded=${open} onClick=${() => setOpen(!open)}>${t(open ? "inspector.fewer" : "inspector.more")}</button>`}
    </h3>
    <${SignedBars} bars=${bars} total=${{ label: t("inspector.total"), value: total }} />
  </section>`;
}
