// The inspector: it explains the selected number, or the one that playback has reached.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Segmented } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { addressKey } from "../../model/address.js";
import { hasAddress, isGiven, kindOf } from "../../model/addressed.js";
import { network } from "../../state/document.js";
import { narrow, reducedMotion } from "../../state/preferences.js";
import { select, tab } from "../../state/view.js";
import { t } from "../../state/words.js";
import { Locator } from "../check/locator.js";
import { Explained } from "./explained.js";
import { Overview } from "./overview.js";
import { back, follow, following, shown, trail } from "./trail.js";

/** @import { Address } from "../../model/types.js" */

export function Inspector() {
  const address = shown.value;
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    ref.current?.parentElement?.scrollTo(0, 0);
    // On a narrow page the inspector is below the stage. A number that is being typed must stay in view instead.
    if (narrow.peek() && address && !following.peek() && !isGiven(network.peek(), address)) {
      const below = (ref.current?.getBoundingClientRect().top ?? 0) - innerHeight * 0.45;
      if (below > 0) scrollBy({ top: below, behavior: reducedMotion.peek() ? "auto" : "smooth" });
    }
  }, [address && addressKey(address)]);

  // A number that is given has no working of its own, so its gradient is explained right below it.
  const withGradient = address && isGiven(network.value, address) && sidesOf(address).length > 1;
  return html`<div class="inspector" tabindex="-1" ref=${ref}>
    ${address ? html`<${Navigation} address=${address} /><${Explained} address=${address} />` : html`<${tab.value === "check" ? Locator : Overview} />`}
    ${withGradient && html`<${Explained} address=${{ ...address, grad: true }} />`}
  </div>`;
}

/** What can be asked about one place in the network. @param {Address} address */
function sidesOf(address) {
  const kind = kindOf(network.value, address);
  if (!hasAddress(network.value, { ...address, grad: true, updated: false })) return ["value"];
  return kind === "parameter" ? ["value", "grad", "updated"] : ["value", "grad"];
}

/** @param {{address: Address}} props */
function Navigation({ address }) {
  const { layer, name, index, grad, updated, term } = address;
  const sides = sidesOf(address).map((side) => ({ value: side, label: t(`inspector.side.${side}`) }));
  const turn = (/** @type {string} */ side) =>
    follow({ layer, name, index, grad: side === "grad", ...(side === "updated" ? { updated: true } : {}) });
  if (following.value)
    return html`<nav aria-label=${t("page.side")}><span class="note">${t("inspector.following")}</span></nav>`;
  return html`<nav aria-label=${t("page.side")}>
    <button type="button" class="button small quiet" disabled=${!trail.value.length} onClick=${back}><${Icon} name="left" />${t("inspector.back")}</button>
    ${
      sides.length > 1 &&
      html`<${Segmented} label=${t("inspector.side")} options=${sides} value=${term ? "" : updated ? "updated" : grad ? "grad" : "value"} onChange=${turn} />`
    }
    <button type="button" class="button small quiet square" aria-label=${t("inspector.close")} title=${t("inspector.close")} onClick=${() => select(null)}><${Icon} name="close" /></button>
  </nav>`;
}
