// Saving and opening the document, and sharing it as a link.

import { copy, download } from "../controls/handing-out.js";
import { stringify } from "../model/json.js";
import { isLesson } from "../model/lesson.js";
import { makeLink } from "../state/address-bar.js";
import { fetchToOpen } from "../state/api.js";
import { complete, network, open } from "../state/document.js";
import { draft, draftRead } from "../state/editing.js";
import { isHomework, pile, withHomework } from "../state/homework.js";
import { startLessonFile } from "../state/lesson.js";
import { titleOf } from "../state/names.js";
import { notify, notifyError } from "../state/notices.js";
import { finishTyping } from "../state/typing.js";

/** A file or a link holds a document, which an unfinished text is not. */
function tellOfDraft() {
  if (draft.peek()) notify({ said: { key: "editor.draft_left_out" }, tone: "error" });
}

/** One key or layer a line, so that the file can be read and compared. */
export async function save() {
  if (!finishTyping()) return;
  if (draft.peek()) await draftRead();
  const lines = Object.entries(network.peek())
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) =>
        `  "${key}": ${key === "layers" ? `[\n    ${value.map(stringify).join(",\n    ")}\n  ]` : stringify(value)}`,
    );
  download(titleOf(network.peek()), "json", `{\n${lines.join(",\n")}\n}\n`);
  tellOfDraft();
}

/** @param {File} file */
async function openNetworkOrLesson(file) {
  if (await isHomework(file)) return withHomework(({ openFiles }) => openFiles([file]));
  if (isLesson(await file.text())) return startLessonFile(file);
  const next = await fetchToOpen(() => complete(file));
  if (next) open(next, true);
}

/** @param {File} file @param {(file: File) => Promise<void>} use */
export async function openFile(file, use = openNetworkOrLesson) {
  try {
    await use(file);
  } catch (error) {
    const { said: cause, action } = /** @type {any} */ (error);
    notifyError(cause ? { said: { key: "file.refused", args: { name: file.name, cause } }, action } : error);
  }
}

/** Only homework comes as a folder, or as several files. @param {DataTransfer} dropped */
export async function openDropped(dropped) {
  const [files, entries] = [[...dropped.files], [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? [])];
  if (entries.some(({ isDirectory }) => isDirectory)) return withHomework(({ openEntries }) => openEntries(entries));
  for (const file of files) {
    if (pile.peek() || (await isHomework(file))) return withHomework(({ openFiles }) => openFiles(files));
  }
  return openFile(files[0]);
}

export function chooseFile(use = openNetworkOrLesson) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".json,application/json" });
  input.addEventListener("change", () => input.files?.[0] && openFile(input.files[0], use));
  input.click();
}

export function offerFile() {
  notify({ said: { key: "link.too_big" }, action: { label: { key: "file.save" }, run: save } });
}

/**
 * @param {Parameters<typeof makeLink>[0]} changes To the view that the link opens on.
 * @param {(link: string) => string} [wrap] Makes the text to copy.
 */
export async function copyLinkTo(changes, wrap = (link) => link) {
  const made = draft.peek() ? draftRead().then(() => makeLink(changes)) : makeLink(changes);
  if (await copy(made.then((link) => link && wrap(link)))) tellOfDraft();
  else offerFile();
}

export const copyLink = () => copyLinkTo({});
