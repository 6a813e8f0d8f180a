// Hands an assignment or a hand-in out, as a file or as a link.

import { boot } from "../../boot.js";
import { copy, download } from "../../controls/handing-out.js";
import { stringify } from "../../model/json.js";
import { pack } from "../../model/link.js";
import { notify, notifyError } from "../../state/notices.js";

/** One key a line, so that the file can be read. @param {string} name @param {object} content */
export function saveFile(name, content) {
  const lines = Object.entries(content).map(([key, value]) => `  "${key}": ${stringify(value)}`);
  download(name, "json", `{\n${lines.join(",\n")}\n}\n`);
}

/**
 * Call it in the click itself. Gives whether there was a link.
 * @param {"homework" | "handin"} field
 * @param {Promise<object>} coming
 */
export async function copyAsLink(field, coming) {
  async function link() {
    const packed = await pack(stringify(await coming));
    if (!packed) notify({ said: { key: "homework.too_big_for_link" }, tone: "error" });
    return packed && `${boot.site ?? location.href.split("#")[0]}#${field}=${packed}`;
  }
  return !!(await copy(link().catch((error) => notifyError(error) ?? null)));
}
