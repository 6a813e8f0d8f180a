// A state is used twice, at its own step and at the next that it runs to, so its gradient is the sum of what comes back from each.

import { html } from "../../controls/html.js";
import { entryAt } from "../../model/arrays.js";
import { runsBackward } from "../../model/layer.js";
import { stepsOf } from "../../model/network.js";
import { network } from "../../state/document.js";
import { numberAt, traced } from "../../state/trace.js";
import { t } from "../../state/words.js";
import { SignedBars } from "./signed-bars.js";

/** @param {{address: import("../../model/types.js").Address}} props */
export function Arrivals({ address }) {
  const { layer, name, index, grad } = address;
  const parts = grad && traced.value?.sample === index[0] && traced.value?.trace.arriving?.[layer]?.[name];
  if (!parts) return null;
  const [above, later] = [parts.above, parts.later].map((part) => entryAt(part, index.with(0, 0)));
  if (above === undefined || later === undefined) return null;
  const next = index[1] + (runsBackward(network.value.layers[layer], name) ? -1 : 1);
  const from = next < 0 ? "first" : next === stepsOf(network.value) ? "none" : "later";
  const bars = [
    { label: t("inspector.arrives.above"), value: above },
    { label: t(`inspector.arrives.${from}`, { step: next + 1 }), value: later },
  ];
  return html`<section class="arrivals">
    <h3 class="label">${t("inspector.arrives")}</h3>
    <${SignedBars} bars=${bars} total=${{ label: t("inspector.arrives.together"), value: numberAt(address) }} />
  </section>`;
}
