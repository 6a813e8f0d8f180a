// Starts the page in a widget's frame, on the network that Python has now.

import { boot } from "../boot.js";
import { kernel, send } from "../transports/notebook.js";

let newest = 0;
kernel.onNewer = (version) => {
  newest = version;
};
const { network, version, site, notation } = JSON.parse((await send("notebook/network")).text);
Object.assign(boot, { network, site, notation });

await import("../main.js");
const { share } = await import("./sharing.js");
share(network, version, newest);
