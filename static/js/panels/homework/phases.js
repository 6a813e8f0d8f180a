// A worksheet's parts, laid out as the Check tab has them, with any kind of box.

import { html } from "../../controls/html.js";
import { addressKey } from "../../model/address.js";
import { say, t } from "../../state/words.js";
import { linesOf } from "../check/boxes.js";

/** @import { Entry, PartOfSheet } from "../check/boxes.js" */

/** @param {PartOfSheet[]} parts */
export const entriesOf = (parts) => parts.flatMap(({ rows }) => rows.flat());

/**
 * @param {object} props
 * @param {PartOfSheet[]} props.parts
 * @param {(entry: any) => any} props.Box
 * @param {(entries: Entry[]) => any} [props.beside] What stands beside a phase's heading.
 * @param {(part: PartOfSheet) => any} [props.below] What stands under a part.
 */
export function Phases({ parts, Box, beside, below }) {
  return [...Map.groupBy(parts, ({ phase }) => phase)].map(
    ([phase, own]) => html`<section class="card" key=${phase} data-phase=${phase}>
      <header><h2>${t(`sheet.${phase}_phase`)}</h2>${beside?.(entriesOf(own))}</header>
      ${own.map(
        (part) => html`<div class="part">
          ${part.place && html`<h3 class="label">${say(part.place)}</h3>`}
          ${linesOf(part.rows).map(
            ({ row, long }) =>
              html`<div class="boxes ${long ? "long" : ""}">${row.map((entry) => html`<${Box} key=${addressKey(entry.of)} ...${entry} />`)}</div>`,
          )}
          ${below?.(part)}
        </div>`,
      )}
    </section>`,
  );
}
