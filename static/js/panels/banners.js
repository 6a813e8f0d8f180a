// Messages over the page: notices, trouble with the server or the store, and overflow.

import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { cancelOverdue, online, slow } from "../state/api.js";
import { failure } from "../state/live.js";
import { notice } from "../state/notices.js";
import { unsaved } from "../state/saving.js";
import { refusal, traced } from "../state/trace.js";
import { select } from "../state/view.js";
import { say, t } from "../state/words.js";
import { save } from "./files.js";

function Delay() {
  if (!online.value) return null;
  const failed = failure.value;
  if (!failed && !slow.value) return null;
  if (!failed)
    return html`<div class="banner slow"><span>${t("server.slow")}</span>
      <button type="button" class="button small" onClick=${cancelOverdue}>${t("server.cancel")}</button></div>`;
  return html`<div class="banner failed">${say(failed.said)} ${failed.retries === Infinity && t("server.retrying")}</div>`;
}

export function Notices() {
  const shown = notice.value;
  return html`<div class="notices" role="status">
    <${Delay} />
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

export const Trouble = () => html`
  ${!online.value && html`<div class="banner offline" role="alert">${t("server.down")}</div>`}
  ${refusal.value && html`<div class="banner refused" role="alert">${say(refusal.value)}</div>`}
  ${
    unsaved.value &&
    html`<div class="banner unsaved" role="alert">
      <span>${t(`storage.${unsaved.value}`)}</span>
      <button type="button" class="button small" onClick=${save}>${t("file.save")}</button>
    </div>`
  }`;

/** Where a number first became too large, or was not defined. */
export function Overflow() {
  const overflow = traced.value?.trace.domain_error ?? traced.value?.trace.overflow;
  if (!overflow) return null;
  return html`<div class="banner overflow" role="status">
    <span>${say(overflow.message)}</span>
    <button type="button" class="button small" onClick=${() => select(overflow.of)}>${t("overflow.show")}</button>
  </div>`;
}
