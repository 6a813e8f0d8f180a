// The Trace tab.

import { html } from "../controls/html.js";
import { GraphView } from "../graph/graph-view.js";
import { isGraph } from "../model/structure.js";
import { network } from "../state/document.js";
import { NetworkView } from "./network-view.js";

export const TraceTab = () => (isGraph(network.value) ? html`<${GraphView} />` : html`<${NetworkView} />`);
