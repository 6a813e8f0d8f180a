// The Trace tab: a network's diagram, or equations beside their graph.

import { html } from "../controls/html.js";
import { Editor } from "../editor/editor.js";
import { openPlace } from "../state/editing.js";
import { openings } from "../state/work.js";
import { NetworkView } from "./network-view.js";

export function TraceTab() {
  const place = openPlace.value;
  return place === null
    ? html`<${NetworkView} />`
    : html`<${Editor} key="${openings.value} ${place}" place=${place} />`;
}
