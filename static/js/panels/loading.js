// A quiet bar along the top of the window, while the engine loads.

import { html } from "../controls/html.js";
import { loading } from "../state/engine.js";
import { t } from "../state/words.js";

export const Loading = () =>
  loading.value !== null &&
  html`<div class="loading" role="progressbar" aria-label=${t("engine.loading")} aria-valuenow=${Math.round(100 * loading.value)}
    style=${{ "--loaded": loading.value }}><span class="loading-words">${t("engine.loading")}</span></div>`;
