// Whole arrays, pasted from a program's output, and what is said about each.

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../../controls/html.js";
import { say, t } from "../../state/words.js";
import { arrayMarks, checked, finishAnswer, sheet, typeArrays } from "../../state/worksheet.js";
import { SIGNS, Slips } from "./boxes.js";

/** @import { ArrayMark } from "../../state/worksheet.js" */

export function goToArrays() {
  const card = document.querySelector("details.arrays");
  card?.setAttribute("open", "");
  card?.querySelector("summary")?.focus();
  card?.scrollIntoView({ block: "start" });
}

/** @param {{mark: ArrayMark}} props */
function Report({ mark }) {
  const { verdict, name, first, slips, source } = mark;
  const unexplained = checked.value.data?.complete ? "check.arrays.no_slip" : "check.arrays.incomplete";
  const inWords = ["shape", "not_summed"].includes(mark.difference?.kind ?? "");
  return html`<p class="said" data-verdict=${verdict} data-array=${name}>
    <code>${SIGNS[verdict]} ${name}</code>
    <span>
      ${first && html`<strong class="first">${t("check.arrays.first")}</strong>`}
      ${say(mark.message)} ${source && html`${t("check.follows")} <code>${source}</code>`}
      ${verdict === "wrong" && (slips.length ? html`<${Slips} slips=${slips} />` : !inWords && t(unexplained))}
    </span>
  </p>`;
}

/** @param {{names: string[]}} props Those of the arrays that could be pasted. */
export function PastedArrays({ names }) {
  const text = sheet.value.arrays ?? "";
  const open = useSignal(!!text);
  const ref = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  useLayoutEffect(() => {
    if (text) open.value = true;
  }, [text]);
  useLayoutEffect(() => () => void (document.activeElement === ref.current && finishAnswer()), []);
  /** What is pasted is complete, and is marked at once. @param {InputEvent} event */
  function onInput({ inputType }) {
    typeArrays(ref.current?.value ?? "");
    if (inputType === "insertFromPaste") finishAnswer();
  }
  const example = names.slice(-2).map((name) => `${name} = […]`);
  return html`<details class="card arrays" open=${open.value} onToggle=${(/** @type {ToggleEvent} */ event) => (open.value = event.newState === "open")}>
    <summary>${t("check.arrays")}</summary>
    <p class="note">${t("check.arrays.how")} <code>${names.slice(0, 24).join(", ")}${names.length > 24 ? ", …" : ""}</code></p>
    <textarea ref=${ref} rows="4" wrap="off" maxlength="2000000" autocapitalize="off" spellcheck=${false} aria-label=${t("check.arrays")}
      placeholder=${example.join("\n")} value=${text} onInput=${onInput} onBlur=${finishAnswer} />
    ${text.trim() && html`<button type="button" class="button small" onClick=${finishAnswer}>${t("check.arrays.mark")}</button>`}
    <div aria-live="polite">${arrayMarks.value.map((mark) => html`<${Report} mark=${mark} />`)}</div>
  </details>`;
}
