// Makes a draft of a saved assignment again, to correct it or to set next year's from it.

import { batch } from "@preact/signals";
import { addressKey } from "../../model/address.js";
import { stringify } from "../../model/json.js";
import { Refusal } from "../../state/api.js";
import { notice } from "../../state/notices.js";
import { tab } from "../../state/view.js";
import { language } from "../../state/words.js";
import { newWork, show } from "../../state/work.js";
import { rangeKey } from "./drafting.js";
import { turnToNotation } from "./notation.js";
import { readAll } from "./opening.js";

/** @import { Assignment, Draft } from "./types.js" */

/** @param {File} file It holds an assignment, or a link to one. */
export async function editFile(file) {
  const found = await readAll([{ name: file.name, content: file }]);
  if (!found) return;
  const [opened, skipped] = [found.assignments[0], found.skipped[0]];
  if (!opened) {
    const cause = skipped?.said ?? skipped?.reason[language.peek()] ?? { key: "homework.no_assignment" };
    throw new Refusal({ key: "file.refused", args: { name: file.name, cause } });
  }
  const { content, fingerprint, network } = opened;
  const { title, task, digits, hints, notation } = content;
  const vary = Object.fromEntries(content.vary.map((range) => [rangeKey(range), { ...range, on: true }]));
  const ask = content.ask.map((address) => addressKey({ ...address, index: address.index ?? [] }));
  /** @type {Draft} */
  const draft = { version: 1, open: true, title, task, digits, hints, ask, vary, fingerprint };
  batch(() => {
    notice.value = null;
    show(newWork(network, true, { "homework-draft": draft }));
    tab.value = "check";
    if (notation) turnToNotation(notation);
  });
}

/** @param {Assignment} assignment */
export const edit = (assignment) => editFile(new File([stringify(assignment)], "assignment.json"));
