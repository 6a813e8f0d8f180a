// The Trace tab.

import { html } from "../controls/html.js";
import { NetworkView } from "./network-view.js";

export const TraceTab = () => html`<${NetworkView} />`;
