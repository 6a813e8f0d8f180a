// The preview of a table, in which its input and target columns are picked.

import { useMemo } from "preact/hooks";
import { Counter, Menu, Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { describeColumn, usualSteps } from "../../model/columns.js";
import { adoptDraft, choose, datasetQuery, draft, importing, readTable } from "../../state/importing.js";
import { say, t } from "../../state/words.js";
import { PlainTable } from "./plain-table.js";

/** @import { Choice, Table } from "../../model/columns.js" */
/** @import { Draft } from "../../state/importing.js" */

const READING = {
  header: ["true", "false"],
  delimiter: ["comma", "semicolon", "tab", "bar", "space"],
  decimal: ["point", "comma"],
  encoding: ["utf_8", "utf_16", "gbk", "big5", "shift_jis", "euc_kr", "cp1250", "cp1251", "cp1252", "mac_roman"],
};
const MOST_NAMED_CLASSES = 8;

/** @param {Draft} props */
const Reading = ({ file, name, reading }) =>
  Object.entries(READING).map(([key, values]) => {
    const label = (/** @type {string} */ value) =>
      key === "encoding" ? value.replace("_", "-").toUpperCase() : t(`data.${key}.${value}`);
    return html`<div class="setting"><span>${t(`data.${key}`)}</span>
      <${Select} label=${t(`data.${key}`)} value=${reading[key] ?? ""}
        options=${[{ value: "", label: t("data.detect") }, ...values.map((value) => ({ value, label: label(value) }))]}
        onChange=${(/** @type {string} */ value) => readTable(file, name, { ...reading, [key]: value })} /></div>`;
  });

/** @param {{label: string, checked: boolean, onChange: () => void}} props */
const Check = ({ label, checked, onChange }) =>
  html`<label class="check"><input type="checkbox" checked=${checked} onChange=${onChange} />${label}</label>`;

/** @param {{table: Table, choice: Choice}} props */
function Options({ table, choice }) {
  const { classes, standardise, steps, ahead, test_share: share, targets } = choice;
  const numeric = useMemo(() => targets.length === 1 && describeColumn(table, targets[0]).numeric, [table, targets]);
  return html`<div class="import-options">
    <${Check} label=${t("data.standardise")} checked=${standardise} onChange=${() => choose({ standardise: !standardise })} />
    ${numeric && html`<${Check} label=${t("data.as_classes")} checked=${classes} onChange=${() => choose({ classes: !classes })} />`}
    <span class="row">${t("data.test_share")}
      <${Select} label=${t("data.test_share")} value=${share} options=${[0, 10, 20, 30, 40, 50].map((part) => ({ value: part / 100, label: `${part}%` }))}
        onChange=${(/** @type {number} */ value) => choose({ test_share: value })} /></span>
    <span class="row">
      <${Check} label=${t("data.series")} checked=${!!steps} onChange=${() => choose({ steps: steps ? undefined : usualSteps(table) })} />
      ${
        steps &&
        html`<span class="note">${t("data.steps")}</span>
        <${Counter} label=${t("data.steps")} value=${steps} max=${2000} onChange=${(/** @type {number} */ value) => choose({ steps: value })} />
        <span class="note">${t("data.ahead")}</span>
        <${Counter} label=${t("data.ahead")} value=${ahead} min=${0} max=${table.rows.length} onChange=${(/** @type {number} */ value) => choose({ ahead: value })} />`
      }
    </span>
  </div>`;
}

/** What the chosen columns come to. @param {any} made @param {Table} table */
function summary(made, table) {
  const counts = { train: made.inputs.length, test: made.test?.inputs.length ?? 0 };
  const { classes, input_names: inputs, output_names: outputs } = made.data;
  const named =
    classes &&
    classes.slice(0, MOST_NAMED_CLASSES).join(t("name.comma")) + (classes.length > MOST_NAMED_CLASSES ? "…" : "");
  const left = made.recurrent ? 0 : table.rows.length - counts.train - counts.test;
  return [
    t(counts.test ? "data.counts" : "data.count", counts),
    classes
      ? t("data.to_classes", { inputs: inputs.length, count: classes.length, named })
      : t("data.to_numbers", { inputs: inputs.length, count: outputs.length }),
    left > 0 && t("data.left_out", { count: left }),
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {{table: Table, choice: Choice}} props */
function Columns({ table, choice }) {
  const { data, query, error, pending } = useLive(() => datasetQuery(draft.value));
  const { columns, rows, row_numbers: numbers, skipped } = table;

  /** Outside a series a column is an input or a target, not both. @param {"inputs" | "targets"} role @param {string} name */
  function toggle(role, name) {
    const other = role === "inputs" ? "targets" : "inputs";
    const next = { ...choice, [role]: columns.filter((column) => (column === name) !== choice[role].includes(column)) };
    if (!choice.steps && next[role].includes(name)) next[other] = choice[other].filter((column) => column !== name);
    if (next.targets.join() !== choice.targets.join())
      next.classes = next.targets.length === 1 && describeColumn(table, next.targets[0]).labels;
    choose(next);
  }
  const heads = columns.map(
    (
      name,
    ) => html`<div class="column-name" title=${name}>${name}</div><div class="segmented" role="group" aria-label=${name}>
      ${
        /** @type {const} */ (["inputs", "targets"]).map(
          (role) =>
            html`<button type="button" class=${role} aria-pressed=${choice[role].includes(name)} onClick=${() => toggle(role, name)}>${t(`data.${role}`)}</button>`,
        )
      }</div>`,
  );
  const roleOf = (/** @type {number} */ at) =>
    choice.targets.includes(columns[at]) ? "target" : choice.inputs.includes(columns[at]) ? "input" : "unused";
  const fault = error?.said.key === "table.cell" ? error.loc.slice(2) : undefined;
  return html`${skipped.length > 0 && html`<p class="note skipped">${t("data.skipped", { lines: skipped.join(" / ") })}</p>`}
    <${PlainTable} label=${t("data.preview")} heads=${heads} count=${rows.length} rowAt=${(/** @type {number} */ row) => rows[row]}
      rowName=${(/** @type {number} */ row) => numbers[row]} columnClass=${roleOf} fault=${fault} />
    <${Options} table=${table} choice=${choice} />
    <footer class=${error ? "refused" : ""}>
      <p role=${error ? "alert" : "status"}>${error ? say(error.said) : query?.body.table === table ? summary(data, table) : t(pending ? "data.reading" : "data.pick")}</p>
      ${fault && !choice.steps && !choice.skip_incomplete && html`<button type="button" class="button" onClick=${() => choose({ skip_incomplete: true })}>${t("data.skip", { count: error?.said.args?.rows })}</button>`}
      <button type="button" class="button primary" disabled=${!data || pending} onClick=${adoptDraft}>${t("data.use")}</button>
    </footer>`;
}

export function Import() {
  if (!draft.value) return null;
  const { name, table, choice, problem } = draft.value;
  return html`<section class="card import" aria-label=${t("data.preview")}>
    <header>
      <h2>${name}</h2>
      <span class="note">${table ? t("data.table_size", { rows: table.rows.length, columns: table.columns.length }) : !problem && t("data.reading")}</span>
      ${!problem && html`<${Menu} class="small" button=${t("data.reading_options")}><${Reading} ...${draft.value} /><//>`}
      <button type="button" class="button small" onClick=${() => (importing.value = false)}>${t("data.cancel")}</button>
    </header>
    ${problem && html`<p class="refused" role="alert">${say(problem)}</p><div class="reading"><${Reading} ...${draft.value} /></div>`}
    ${table && html`<${Columns} table=${table} choice=${choice} />`}
  </section>`;
}
