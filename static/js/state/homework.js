// The homework that the open work is about, and the ways into it. All the rest is run only when it is first needed.

import { computed, signal } from "@preact/signals";
import { inLink } from "./address-bar.js";
import { waiting } from "./api.js";
import { notifyError } from "./notices.js";
import { onDemand } from "./on-demand.js";
import { inRecent } from "./saving.js";
import { kept } from "./work.js";

/** @import { Answers, Draft, Pile } from "../panels/homework/types.js" */

export const draft = kept("homework-draft", /** @type {Draft | null} */ (null));
// Opening the same network again does not lead back into these two.
export const doing = kept("homework-answers", /** @type {Answers | null} */ (null), () => null);
export const pile = kept("homework-pile", /** @type {Pile | null} */ (null), () => null);

inRecent("homework-draft", ({ ask }) => ({ key: "homework.recent.draft", args: { count: ask.length } }));
// By the fingerprint, a link that is opened again finds the work that was done on it.
inRecent("homework-answers", ({ fingerprint, student }) => ({
  key: "homework.recent.answers",
  args: { fingerprint, student },
}));
inRecent("homework-pile", ({ fingerprint, handIns }) => ({
  key: "homework.recent.pile",
  args: { fingerprint, count: handIns.length },
}));

/** The link's field that is being opened. */
const arriving = signal(/** @type {{name: string, packed: string} | null} */ (null));

/** Whether a student's or a marker's view stands in for the whole page. */
export const takesPage = computed(() => !!(doing.value || pile.value || arriving.value));
export const setting = computed(() => !!draft.value?.open);

const load = () => import("../panels/homework/homework.js");
export const views = onDemand(load);

/** @param {(homework: Awaited<ReturnType<typeof load>>) => unknown} run */
export async function withHomework(run) {
  waiting.value = waiting.peek() + 1;
  await load()
    .then(run)
    .catch(notifyError)
    .finally(() => waiting.value--);
}

for (const name of ["homework", "handin"]) {
  const own = () => (name === "homework" && doing.value?.link) || undefined;
  inLink(name, {
    // A student's own network, opened as a network, would show their answers.
    alone: true,
    write: () => (arriving.value?.name === name ? arriving.value.packed : own()),
    read(packed) {
      if (packed === undefined || packed === own()) return;
      const mine = { name, packed };
      arriving.value = mine;
      withHomework(({ openLink }) =>
        openLink(`#${name}=${packed}`).finally(() => {
          if (arriving.peek() === mine) arriving.value = null;
        }),
      );
    },
  });
}

/** Whether a file is a zip, an assignment, a hand-in or a text with links to them. @param {File} file */
export async function isHomework(file) {
  if (/\.(zip|eml)$/i.test(file.name)) return true;
  const text = await file.text();
  if (!/"(assignment|hand_in)"\s*:|[#&](homework|handin)=/.test(text)) return false;
  try {
    const given = JSON.parse(text);
    return "assignment" in given || "hand_in" in given;
  } catch {
    return true;
  }
}
