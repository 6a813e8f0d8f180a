// What the server put into the page, so that it opens without further requests.

/** @import { Catalog, Network } from "./model/types.js" */

/**
 * `site` is where links lead, if the page has no address that others could open.
 * @type {{catalog: Catalog, strings: Record<string, Record<string, string>>, network: Network, site?: string}}
 */
export const boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

export const catalog = boot.catalog;
