// The drawer under an unrolled network: the panel on time, or an opened cell.

import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { CellView } from "../diagram/cell/cell-view.js";
import { choiceInLink } from "../state/address-bar.js";
import { revealedUpTo, timeline } from "../state/playback.js";
import * as view from "../state/view.js";
import { t } from "../state/words.js";
import { ThroughTime } from "./time/through-time.js";

choiceInLink("below", view.timePanel, [true, false]);

export function Drawer() {
  if (view.openCell.value) return html`<div class="below cell-open"><${CellView} /></div>`;
  const open = view.timePanel.value;
  // The panel is made of gradients, which a presenter has not shown until the backward pass is over.
  const early = view.presenting.value && !view.followedLoss.value && revealedUpTo.value < timeline.value.complete;
  const label = t(open ? "below.hide" : "below.show");
  return html`<div class="below ${open ? "" : "shut"}">
    <button type="button" class="button small below-toggle" aria-expanded=${open} aria-label=${label} title=${label} onClick=${() => (view.timePanel.value = !open)}>
      <${Icon} name=${open ? "down" : "up"} />${!open && label}
    </button>
    ${open && (early ? html`<p class="note later">${t("below.later")}</p>` : html`<${ThroughTime} />`)}
  </div>`;
}
