// The preview of a table, in which its input and target columns are picked.

import { Menu, Select } from "../../controls/choices.js";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { allInputs, toggled } from "../../model/columns.js";
import { adoptDraft, choose, datasetQuery, draft, importing, readTable } from "../../state/importing.js";
import { say, t } from "../../state/words.js";
import { grouped, Options, Remedies } from "./import-options.js";
import { PlainTable } from "./plain-table.js";

/** @import { Choice, Table } from "../../model/columns.js" */
/** @import { Draft } from "../../state/importing.js" */

const READING = {
  header: ["true", "false"],
  delimiter: ["comma", "semicolon", "tab", "bar", "space"],
  decimal: ["point", "comma"],
  encoding: ["utf_8", "utf_16", "gbk", "big5", "shift_jis", "euc_kr", "cp1250", "cp1251", "cp1252", "mac_roman"],
};
const FOR_WORKBOOKS = ["header", "decimal"];
const MOST_NAMED = 10;
const MANY_COLUMNS = 8;

/** @param {Draft} props */
const Reading = ({ file, name, reading, sheets }) =>
  Object.entries(READING).map(([key, values]) => {
    if (sheets.length && !FOR_WORKBOOKS.includes(key)) return null;
    const label = (/** @type {string} */ value) =>
      key === "encoding" ? value.replace("_", "-").toUpperCase() : t(`data.${key}.${value}`);
    return html`<div class="setting"><span>${t(`data.${key}`)}</span>
      <${Select} label=${t(`data.${key}`)} value=${reading[key] ?? ""}
        options=${[{ value: "", label: t("data.detect") }, ...values.map((value) => ({ value, label: label(value) }))]}
        onChange=${(/** @type {string} */ value) => readTable(file, name, { ...reading, [key]: value })} /></div>`;
  });

/** What was said of one sheet's header need not hold for the next. @param {Draft} props */
const Sheets = ({ file, name, sheet, sheets }) =>
  html`<span class="row">${t("data.sheet")}
    <${Select} label=${t("data.sheet")} value=${sheet} options=${sheets.map((value) => ({ value, label: value }))}
      onChange=${(/** @type {string} */ value) => readTable(file, name, { sheet: value })} /></span>`;

/** @param {string[]} names */
const listed = (names) => names.slice(0, MOST_NAMED).join(t("name.comma")) + (names.length > MOST_NAMED ? "…" : "");

/** What the chosen columns come to. @param {any} made @param {Table} table @param {Choice} choice */
function summary(made, table, choice) {
  const counts = { train: made.inputs.length, test: made.test?.inputs.length ?? 0 };
  const { classes, input_names: inputs, output_names: outputs } = made.data;
  const left = made.recurrent || choice.sample ? 0 : table.rows.length - counts.train - counts.test;
  return [
    t(counts.test ? "data.counts" : "data.count", counts),
    t("data.target_named", { count: choice.targets.length, named: listed(choice.targets.map((name) => `“${name}”`)) }),
    classes
      ? t("data.to_classes", { inputs: inputs.length, count: classes.length, named: listed(classes) })
      : t("data.to_numbers", { inputs: inputs.length, count: outputs.length }),
    made.newest_first && t("data.newest_first"),
    left > 0 && t("data.left_out", { count: left }),
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {{table: Table, choice: Choice}} props */
function Columns({ table, choice }) {
  const { data, query, error, pending } = useLive(() => datasetQuery(draft.value));
  const { columns, kinds, rows, row_numbers: numbers, skipped } = table;
  const chosen = { inputs: new Set(choice.inputs), targets: new Set(choice.targets) };
  const heads = columns.map(
    (name, at) => html`<div class="column-name" title=${name}>${name}</div>
      <div class="column-kind">${t(`data.kind.${choice.labels.includes(name) ? "label" : kinds[at]}`)}</div>
      <div class="segmented" role="group" aria-label=${name}>
      ${
        /** @type {const} */ (["inputs", "targets"]).map(
          (role) =>
            html`<button type="button" class=${role} aria-pressed=${chosen[role].has(name)} onClick=${() => choose(toggled(table, choice, role, name))}>${t(`data.${role}`)}</button>`,
        )
      }</div>`,
  );
  const roleOf = (/** @type {number} */ at) =>
    chosen.targets.has(columns[at]) ? "target" : chosen.inputs.has(columns[at]) ? "input" : "unused";
  const fault = error?.loc[1] === "rows" ? error.loc.slice(2) : undefined;
  const none = choice.inputs.length === 0;
  return html`${
    skipped.length > 0 &&
    html`<details class="note skipped"><summary>${t("data.skipped", { lines: skipped.join(" / ") })}</summary>
      <ul class="scrolls" tabindex="0">${skipped.map((line) => html`<li>${line}</li>`)}</ul></details>`
  }
    <${PlainTable} label=${t("data.preview")} heads=${heads} count=${rows.length} rowAt=${(/** @type {number} */ row) => rows[row]}
      rowName=${(/** @type {number} */ row) => numbers[row]} columnClass=${roleOf} fault=${fault} />
    <${Options} table=${table} choice=${choice}>
      ${columns.length > MANY_COLUMNS && html`<button type="button" class="button small" onClick=${() => choose({ inputs: none ? allInputs(table, choice) : [] })}>${t(none ? "data.all_inputs" : "data.no_inputs")}</button>`}
    <//>
    <footer class=${error ? "refused" : ""}>
      <p role=${error ? "alert" : "status"}>${error ? say({ ...error.said, args: { ...error.said.args, how: "" } }) : query?.body.table === table ? summary(data, table, query.body) : t(pending ? "data.reading" : "data.pick")}</p>
      ${error && !pending && html`<${Remedies} said=${error.said} choice=${choice} />`}
      <button type="button" class="button primary" disabled=${!data || pending} onClick=${adoptDraft}>${t("data.use")}</button>
    </footer>`;
}

export function Import() {
  if (!draft.value) return null;
  const { name, table, choice, problem, sheets } = draft.value;
  return html`<section class="card import" aria-label=${t("data.preview")}>
    <header>
      <h2>${name}</h2>
      <span class="note">${table ? t("data.table_size", { rows: grouped(table.rows.length), columns: table.columns.length }) : !problem && t("data.reading")}</span>
      ${sheets.length > 1 && html`<${Sheets} ...${draft.value} />`}
      ${!problem && html`<${Menu} class="small" button=${t("data.reading_options")}><${Reading} ...${draft.value} /><//>`}
      <button type="button" class="button small" onClick=${() => (importing.value = false)}>${t("data.cancel")}</button>
    </header>
    ${problem && html`<p class="refused" role="alert">${say(problem)}</p><div class="reading"><${Reading} ...${draft.value} /></div>`}
    ${table && html`<${Columns} table=${table} choice=${choice} />`}
  </section>`;
}
