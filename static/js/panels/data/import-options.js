// How the chosen columns of a table become samples, and the ways on from a refusal.

import { Counter, Select } from "../../controls/choices.js";
import { html } from "../../controls/html.js";
import { kindOf, usualSteps } from "../../model/columns.js";
import { choose } from "../../state/importing.js";
import { t } from "../../state/words.js";

/** @import { Choice, Table } from "../../model/columns.js" */
/** @import { Message } from "../../model/types.js" */

/** @param {{label: string, checked: boolean, onChange: () => void}} props */
const Check = ({ label, checked, onChange }) =>
  html`<label class="check"><input type="checkbox" checked=${checked} onChange=${onChange} />${label}</label>`;

/** A small count stays a number, by which a sentence picks its singular. @param {number} count */
export const grouped = (count) => (count < 1000 ? count : count.toLocaleString("en"));

/** @param {{table: Table, choice: Choice, children: any}} props */
export function Options({ table, choice, children }) {
  const { classes, standardise, steps, ahead, test_share: share, targets, labels, sample, seed } = choice;
  const numeric =
    targets.length === 1 && !labels.includes(targets[0]) && ["number", "code"].includes(kindOf(table, targets[0]));
  return html`<div class="import-options">
    ${children}
    <${Check} label=${t("data.standardise")} checked=${standardise} onChange=${() => choose({ standardise: !standardise })} />
    ${numeric && html`<${Check} label=${t("data.as_classes")} checked=${classes} onChange=${() => choose({ classes: !classes })} />`}
    <span class="row">${t("data.test_share")}
      <${Select} label=${t("data.test_share")} value=${share} options=${[0, 10, 20, 30, 40, 50].map((part) => ({ value: part / 100, label: `${part}%` }))}
        onChange=${(/** @type {number} */ value) => choose({ test_share: value })} /></span>
    <span class="row">
      <${Check} label=${t("data.series")} checked=${!!steps} onChange=${() => choose({ steps: steps ? null : usualSteps(table), sample: null })} />
      ${
        steps &&
        html`<span class="note">${t("data.steps")}</span>
        <${Counter} label=${t("data.steps")} value=${steps} max=${2000} onChange=${(/** @type {number} */ value) => choose({ steps: value })} />
        <span class="note">${t("data.ahead")}</span>
        <${Counter} label=${t("data.ahead")} value=${ahead} min=${0} max=${table.rows.length} onChange=${(/** @type {number} */ value) => choose({ ahead: value })} />`
      }
    </span>
    ${labels.map(
      (column) =>
        html`<${Check} key=${column} label=${t("data.as_labels", { column })} checked onChange=${() => choose({ labels: labels.filter((other) => other !== column) })} />`,
    )}
    ${choice.skip_incomplete && !steps && html`<${Check} label=${t("data.skipping")} checked onChange=${() => choose({ skip_incomplete: false })} />`}
    ${
      sample &&
      html`<span class="row">
      <${Check} label=${t(steps ? "data.last_rows" : "data.sampled", { count: grouped(sample) })} checked onChange=${() => choose({ sample: null })} />
      ${!steps && html`<button type="button" class="button small" onClick=${() => choose({ seed: seed + 1 })}>${t("data.other_sample")}</button>`}</span>`
    }
  </div>`;
}

/** Rows enough to learn from, and few enough for an epoch to pass quickly. */
const QUICK_SAMPLE = 2000;

/** A button for each change of options that answers the server's refusal. @param {{said: Message, choice: Choice}} props */
export function Remedies({ said: { key, args = {} }, choice }) {
  /** @type {[string, Partial<Choice>][]} */
  const offers = [];
  if (key === "table.doubtful")
    offers.push([t("data.take_label", args), { labels: [...choice.labels, String(args.column)] }]);
  if (["table.doubtful", "table.cell"].includes(key) && !choice.steps && !choice.skip_incomplete)
    offers.push([t("data.skip", { count: args.rows }), { skip_incomplete: true }]);
  if (key === "table.too_many" || key === "table.long_series") {
    const most = Number(args.sample);
    for (const sample of most > 2 * QUICK_SAMPLE ? [QUICK_SAMPLE, most] : [most])
      offers.push([t(choice.steps ? "data.take_last" : "data.take_sample", { most: grouped(sample) }), { sample }]);
  }
  return offers.map(
    ([label, changes]) => html`<button type="button" class="button" onClick=${() => choose(changes)}>${label}</button>`,
  );
}
