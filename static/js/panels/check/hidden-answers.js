// Says, outside the worksheet, why numbers show as "?".

import { html } from "../../controls/html.js";
import { tab } from "../../state/view.js";
import { t } from "../../state/words.js";
import { hiding } from "../../state/worksheet.js";

export function HiddenAnswers() {
  if (!hiding.value || tab.value === "check") return null;
  return html`<div class="hidden-answers">
    <span>${t("check.hidden")}</span>
    <button type="button" class="button small" onClick=${() => (tab.value = "check")}>${t("check.to_sheet")}</button>
    <button type="button" class="button small" onClick=${() => (hiding.value = false)}>${t("check.unhide")}</button>
  </div>`;
}
