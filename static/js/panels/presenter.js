// Presenter mode: large type, no editing controls, and each number hidden until its step.

import { batch } from "@preact/signals";
import { html } from "../controls/html.js";
import { Icon } from "../controls/icon.js";
import { seek } from "../state/playback.js";
import { presenting, select, tab } from "../state/view.js";
import { t } from "../state/words.js";

export function present() {
  batch(() => {
    presenting.value = true;
    tab.value = "trace";
    select(null);
    seek(0);
  });
}

export function stopPresenting() {
  batch(() => {
    presenting.value = false;
    seek(null);
  });
}

export const LeavePresenter = () =>
  html`<button type="button" class="button quiet square leave-presenter" aria-label=${t("presenter.stop")} title=${t("presenter.stop")}
    onClick=${stopPresenting}><${Icon} name="close" /></button>`;
