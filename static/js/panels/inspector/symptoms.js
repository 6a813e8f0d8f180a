// What is wrong with the network, if anything, each with the way to its evidence.

import { effect, signal } from "@preact/signals";
import { useLive } from "../../controls/hooks.js";
import { html } from "../../controls/html.js";
import { network } from "../../state/document.js";
import { progress } from "../../state/lesson.js";
import { current, traced } from "../../state/trace.js";
import { presenting } from "../../state/view.js";
import { say, t } from "../../state/words.js";
import { follow } from "./trail.js";

/** @import { Address, Message, Network } from "../../model/types.js" */

/** The document when its trace last caught up. While edits come faster than traces, nothing more is asked. */
const examined = signal(/** @type {Network | null} */ (null));
effect(() => {
  if (current.value) examined.value = network.value;
  else if (!traced.value) examined.value = null;
});

function Found() {
  const { data } = useLive(() => examined.value && { path: "api/symptoms", body: examined.value, about: "symptoms" });
  /** @type {{kind: string, message: Message, evidence: Address}[]} */
  const symptoms = data?.symptoms ?? [];
  if (!symptoms.length) return null;
  return html`<section class="symptoms computed" aria-label=${t("symptom.title")}>
    ${symptoms.map(
      ({ kind, message, evidence }) => html`<p data-kind=${kind}>${say(message)}${" "}
        <button type="button" onClick=${() => follow(evidence)}>${t("symptom.evidence")}</button></p>`,
    )}
  </section>`;
}

/** A lecturer or a lesson may be about to ask this very thing. */
export function Symptoms() {
  const lesson = progress.value;
  const asking = lesson?.lesson.steps[lesson.step].ask && lesson.guess === null;
  return !presenting.value && !asking && html`<${Found} />`;
}
