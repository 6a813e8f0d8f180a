// What the server put into the page, so that it opens without further requests.

/** @import { Catalog, Network } from "./model/types.js" */

/**
 * `site` is where links lead, if the page has no address that others could open.
 * `http` says that the HTTP API is beside the page. `build` is for the transport of the static site.
 * @type {{catalog: Catalog, strings: Record<string, Record<string, string>>, network: Network, site?: string,
 *   notation?: string, http?: boolean, build?: any}}
 */
export const boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

export const catalog = boot.catalog;
