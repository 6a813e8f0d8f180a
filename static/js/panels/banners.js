// Messages over the page: notices, a server that is down, and overflow.

import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { online } from "../state/api.js";
import { notice } from "../state/notices.js";
import { traced } from "../state/trace.js";
import { select } from "../state/view.js";
import { say, t } from "../state/words.js";

export function Notices() {
  const shown = notice.value;
  return html`<div class="notices" role="status">
    
    ${
      shown &&
      html`<div class="notice ${shown.tone ?? "info"}">
      <span>${say(shown.said)}</span>
      ${
        shown.action &&
        html`<button type="button" class="button small" onClick=${() => {
          notice.value = null;
          shown.action?.run();
        }}>${say(shown.action.label)}</button>`
      }
      <button type="button" class="button quiet square small" aria-label=${t("notice.close")} onClick=${() => (notice.value = null)}><${Icon} name="close" /></button>
    </div>`
    }
  </div>`;
}

export const ServerDown = () =>
  !online.value && html`<div class="banner offline" role="alert">${t("server.down")}</div>`;

export function Overflow() {
  const overflow = traced.value?.trace.overflow;
  if (!overflow) return null;
  return html`<div class="banner overflow" role="status">
    <span>${say(overflow.message)}</span>
    <button type="button" class="button small" onClick=${() => select(overflow.of)}>${t("overflow.show")}</button>
  </div>`;
}
