// The button that checks every parameter's gradient against finite differences, and its report.

import { useState } from "preact/hooks";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { Icon } from "../../controls/icon.js";
import { format } from "../../model/numbers.js";
import { network } from "../../state/document.js";
import { digits } from "../../state/preferences.js";
import { say, t } from "../../state/words.js";
import { Formula, symbolLink } from "./formula.js";

/** @import { Network } from "../../model/types.js" */

const LISTED = 4;

/** Two numbers that ought to agree need more digits than usual to be worth comparing. @param {number} value */
export const closely = (value) => format(value, Math.max(7, digits.value));

/** A report is of one document, and goes as soon as that is edited. */
export function GradientCheck() {
  const [asked, setAsked] = useState(/** @type {Network | null} */ (null));
  const wanted = asked === network.value;
  const { data, error, pending } = useLive(
    () => (wanted ? { path: "api/gradcheck", body: asked } : null),
    [wanted, asked],
  );
  return html`<section class="gradient-check">
    <div class="row">
      <button type="button" class="button" aria-busy=${pending} onClick=${() => setAsked(network.peek())}>
        ${t(pending ? "inspector.check.running" : "inspector.check")}
      </button>
    </div>
    <div role="status">
      ${wanted && error && html`<p class="verdict bad">${say(error.said)}</p>`}
      ${wanted && data && !pending && html`<${Report} report=${data} />`}
    </div>
  </section>`;
}

/** @param {{report: any}} props */
function Report({ report: { ok, counts, checked, max_error, notes, entries } }) {
  const compared = (counts.agrees ?? 0) + (counts.tiny ?? 0);
  const verdict = counts.wrong ? "failed" : !ok ? "none" : compared === checked ? "passed" : "passed_some";
  const mark = verdict !== "none" && html`<${Icon} name=${ok ? "check" : "close"} />`;
  return html`<p class="verdict ${ok ? "good" : counts.wrong ? "bad" : ""}">${mark}
      ${t(`inspector.check.${verdict}`, { count: compared, error: format(max_error, 2) })}
    </p>
    ${notes.map((/** @type {any} */ note) => html`<p class="note">${say(note)}</p>`)}
    ${
      entries.length > 0 &&
      html`<table>
        <thead><tr><th>${t("inspector.check.worst")}</th><th>${t("inspector.analytic")}</th><th>${t("inspector.numeric")}</th></tr></thead>
        <tbody>${entries.slice(0, LISTED).map(
          (/** @type {any} */ entry) => html`<tr class=${entry.status}>
            <td><${Formula} pieces=${[symbolLink(entry)]} /></td><td>${closely(entry.analytic)}</td><td>${closely(entry.numeric)}</td>
          </tr>`,
        )}</tbody>
      </table>`
    }`;
}
