// A table on its way from a file into the document.

import { batch, signal } from "@preact/signals";
import { firstChoice } from "../model/columns.js";
import { keptLayers, USUAL_TRAINING, withDataset } from "../model/fitting.js";
import { fetchToOpen } from "./api.js";
import { drawn, fetchJson, inTurn, keepsLayers, sayLayersWent } from "./data-sets.js";
import { network, open } from "./document.js";
import { tab } from "./view.js";

/** @import { Choice, Table } from "../model/columns.js" */
/** @import { Message } from "../model/types.js" */

/**
 * @typedef {object} Draft
 * @property {Blob} file
 * @property {string} name
 * @property {Record<string, string>} reading The options of /api/table that the reader has set.
 * @property {string[]} sheets Those of a workbook.
 * @property {string | null} [sheet]
 * @property {Table} [table]
 * @property {Choice} [choice]
 * @property {Message} [problem] Why the file could not be read.
 */

export const TABLE_ENDINGS = ".csv .tsv .tab .txt .dat .data .prn .out .xlsx .xlsm .xlsb .xls .ods".split(" ");

/** It is kept after it has been used, so that other columns can be picked. */
export const draft = signal(/** @type {Draft | null} */ (null));
export const importing = signal(false);

/** @param {Blob} file @param {string} name @param {Record<string, string>} reading */
export async function readTable(file, name, reading = {}) {
  const before = draft.peek();
  const sheets = before?.file === file ? before.sheets : [];
  const mine = { file, name: name.slice(0, 200), reading, sheets, sheet: reading.sheet };
  batch(() => {
    draft.value = mine;
    importing.value = true;
    tab.value = "data";
  });
  const query = new URLSearchParams(Object.entries(reading).filter(([, value]) => value));
  try {
    const table = await fetchToOpen(() => fetchJson(`api/table?${query}`, file));
    if (draft.peek() !== mine) return;
    if (table) draft.value = { ...mine, sheet: table.sheet, sheets: table.sheets, table, choice: firstChoice(table) };
    else {
      importing.value = false;
      draft.value = before;
    }
  } catch (error) {
    const problem = /** @type {any} */ (error).said;
    if (!problem) throw error;
    const where = problem.key === "table.in_sheet" && { sheet: problem.args.sheet, sheets: problem.args.sheets };
    if (draft.peek() === mine) draft.value = { ...mine, ...where, problem };
  }
}

/** @param {Partial<Choice>} changes */
export function choose(changes) {
  const now = draft.peek();
  if (now?.choice) draft.value = { ...now, choice: { ...now.choice, ...changes } };
}

/** The call that makes samples of the draft, once it has inputs and targets. @param {Draft | null} from */
export function datasetQuery(from) {
  if (!from?.choice?.inputs.length || !from.choice.targets.length) return null;
  return { path: "api/table/dataset", body: { table: from.table, ...from.choice, file: from.name } };
}

export const adoptDraft = () =>
  inTurn(async () => {
    const query = datasetQuery(draft.peek());
    if (!query) return;
    const dataset = await fetchJson(query.path, query.body);
    const [now, keep] = [network.peek(), keepsLayers.peek()];
    const training = (keep && now.training) || USUAL_TRAINING;
    const renamed = {
      ...now,
      title: query.body.file,
      source: undefined,
      training,
      truncation: keep ? now.truncation : undefined,
    };
    const next = await drawn(withDataset(renamed, dataset, keep ? "hidden" : "none"));
    batch(() => {
      open(next);
      importing.value = false;
      tab.value = "train";
    });
    if (keep && !keptLayers(now, dataset)) sayLayersWent();
  });

// A table may be dropped anywhere on the page. Other files are left to be opened as documents.
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file || !TABLE_ENDINGS.some((ending) => file.name.toLowerCase().endsWith(ending))) return;
  event.preventDefault();
  readTable(file, file.name);
});
