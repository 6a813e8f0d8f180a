// The network's runs, to return to any of them.

import { Menu } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { sizesOf } from "../../model/network.js";
import { notation } from "../../model/notation.js";
import { optimizerIn } from "../../model/optimizers.js";
import { endOf } from "../../model/runs.js";
import { returnTo, run, runs } from "../../state/runs.js";
import { pause } from "../../state/training.js";
import { language, show, t } from "../../state/words.js";

/** @param {{listed: import("../../model/run.js").Run}} props */
function Entry({ listed }) {
  const { step, report, settings } = endOf(listed);
  const { kind, lr } = optimizerIn(settings?.training);
  const sizes = listed.document?.layers ? `${sizesOf(listed.document).join("-")} · ` : "";
  function choose() {
    pause();
    returnTo(runs.peek().find(({ id }) => id === listed.id) ?? listed);
  }
  return html`<button type="button" class="item" aria-current=${listed === run.value} onClick=${choose}>
    <b>${t("train.run_number", { number: listed.number })}</b>
    <span>${sizes}${t(`train.optimizer.${kind}`)} · ${notation.value.rate} = ${lr}</span>
    <span class="note">${t("train.run_end", { count: step, updates: step.toLocaleString(language.value), loss: show(report.train_loss) })}</span>
  </button>`;
}

export function RunMenu() {
  const all = runs.value.filter((one) => one.document && endOf(one).step > 0);
  if (all.every((one) => one === run.value)) return null;
  all.sort((one, other) => other.number - one.number);
  return html`<${Menu} class="small quiet" label=${t("train.runs.about")} panelClass="run-menu" button=${t("train.runs", { count: all.length })}>
    ${all.map((listed) => html`<${Entry} key=${listed.id} listed=${listed} />`)}
  <//>`;
}
