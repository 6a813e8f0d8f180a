// Presenter mode: large type, no editing controls, and each number hidden until its step.

import { batch } from "@preact/signals";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { seek } from "../state/playback.js";
import { embedded, formulas, presenting, select, tab, timePanel } from "../state/view.js";
import { t } from "../state/words.js";
import { BackToTraining } from "./train/run-bar.js";

export function present() {
  batch(() => {
    presenting.value = true;
    tab.value = "trace";
    timePanel.value = null;
    select(null);
    seek(0);
  });
}

export function stopPresenting() {
  batch(() => {
    presenting.value = false;
    timePanel.value = null;
    seek(null);
  });
}

/** What is left of the page's chrome in presenter mode and in an embedded page. */
export function BareControls() {
  if (!presenting.value && !embedded.value) return null;
  return html`<${BackToTraining} />
    <button type="button" class="button small" aria-pressed=${formulas.value} onClick=${() => (formulas.value = !formulas.value)}>${t("presenter.formulas")}</button>
    ${
      presenting.value &&
      html`<button type="button" class="button small quiet square" aria-label=${t("presenter.stop")} title=${t("presenter.stop")}
        onClick=${stopPresenting}><${Icon} name="close" /></button>`
    }`;
}
