// Keeps the document and the view in the address bar, and in the history entry the keys of the tab's stored works.

import { batch, effect, signal, untracked } from "@preact/signals";
import { boot } from "../boot.js";
import { addressKey, fromKey } from "../model/address.js";
import { worksOfEntry } from "../model/format-1.js";
import { stringify } from "../model/json.js";
import { pack, unpack } from "../model/link.js";
import { fetchText, fetchToOpen, online, Refusal, slow } from "./api.js";
import { complete, network, open } from "./document.js";
import { notice, notify, notifyError } from "./notices.js";
import { grain, playing, position, seek } from "./playback.js";
import { atRisk, copies, keyOf, recall, startSaving, unsaved, unwritten } from "./saving.js";
import { structured } from "./structure.js";
import * as view from "./view.js";
import { newId, setTrail, show, trail, work } from "./work.js";

/** @import { Signal } from "@preact/signals" */

/** @typedef {Record<string, string | undefined>} Values The fields of a link. */

/**
 * @typedef {object} Field
 * @property {() => string | undefined} write
 * @property {(text: string | undefined, all: Values) => void} read
 * @property {boolean} [kept] Whether a stored work has it too, and is more up to date than an address.
 * @property {boolean} [alone] Whether it stands for the whole page, so that a link with it holds no network and no view.
 */

/** @type {Map<string, Field>} */
const fields = new Map();

/**
 * Makes a piece of state part of the link. Call it when a module loads. `write` gives undefined for the usual value,
 * and `read` must put up with any text, since links come from others.
 * @param {string} name
 * @param {Field} field
 */
export const inLink = (name, field) => fields.set(name, field);

/** @param {string} name @param {Signal<any>} state @param {unknown[]} choices The first is the usual one. */
export function choiceInLink(name, state, choices) {
  inLink(name, {
    write: () => (state.value === choices[0] ? undefined : String(state.value)),
    read: (text) => {
      state.value = choices.find((choice) => String(choice) === text) ?? choices[0];
    },
  });
}

/** Reads "3" or "3,1"; anything else is no numbers. @param {string | undefined} text */
const counts = (text) => (text && /^\d{1,6}(,\d{1,6})?$/.test(text) ? text.split(",").map(Number) : []);

choiceInLink("tab", view.tab, view.TABS);
choiceInLink("labels", view.edgeLabels, ["weights", "gradients", "shares"]);
choiceInLink("by", grain, ["layer", "unit"]);
choiceInLink("reversed", view.reversed, [false, true]);
choiceInLink("folded", view.folded, [false, true]);
choiceInLink("presenting", view.presenting, [false, true]);
choiceInLink("formulas", view.formulas, [false, true]);
choiceInLink("embed", view.embedded, [false, true]);
inLink("sample", {
  write: () => (view.sample.value ? String(view.sample.value) : undefined),
  read: (text) => {
    view.chosenSample.value = counts(text)[0] ?? 0;
  },
});
inLink("select", {
  write: () => {
    // Until a typed network's structure has come, the page cannot tell whether it has the chosen number.
    const address = structured.value ? view.selection.value : view.chosen.value;
    return address ? addressKey(address) : undefined;
  },
  read: (text) => {
    view.chosen.value = fromKey(text ?? "");
  },
});
inLink("loss", {
  write: () => (view.followedLoss.value ? Object.values(view.followedLoss.value).join().replace(/,$/, "") : undefined),
  read: (text) => {
    const [t, s] = counts(text);
    view.chosenLoss.value = t === undefined ? null : { t, s };
  },
});
inLink("cell", {
  write: () => (view.openCell.value ? `${view.openCell.value.layer},${view.openCell.value.t}` : undefined),
  read: (text) => {
    const [layer, t] = counts(text);
    view.chosenCell.value = t === undefined ? null : { layer, t };
  },
});
inLink("at", {
  write() {
    const at = playing.value ? position.peek() : position.value;
    return at === null ? undefined : String(Math.round(at * 100) / 100);
  },
  read: (text) => seek(text && Number.isFinite(Number(text)) ? Number(text) : null),
});

export const writeView = () => Object.fromEntries([...fields].map(([name, field]) => [name, field.write()]));

/** @param {Values} values @param {boolean} restored Whether the work has just come from the store. */
export function readView(values, restored = false) {
  batch(() => {
    for (const [name, field] of fields) if (!(restored && field.kept)) field.read(values[name], values);
  });
}

/** @param {Values} values */
function fragment(values) {
  const given = /** @type {[string, string][]} */ (Object.entries(values).filter(([, value]) => value !== undefined));
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

const ownAddress = () => location.href.split("#")[0];

/**
 * The link to the page as it is, or null if the network is too big for one.
 * @param {Values} changes Fields to set, or to leave out.
 * @param {string} address
 */
export async function makeLink(changes = {}, address = boot.site ?? ownAddress()) {
  const values = { ...writeView(), ...changes };
  const alone = Object.keys(values).find((name) => values[name] && fields.get(name)?.alone);
  if (alone) return address + fragment({ [alone]: values[alone], ...changes });
  const n = await pack(stringify(network.peek()));
  return n && address + fragment({ n, ...values });
}

export const tooBigForLink = signal(false);

/** Browsers limit how often a page may rewrite its address, and packing a large network takes time. */
const ADDRESS_MS = 250;

/** Counts arrivals at a history entry. While one is being opened, its address is left as it is. */
let arrivals = 0;
const arriving = signal(false);

/** Whether the page may be about to go, before the store has caught up. */
const leaving = signal(false);

/** @param {string} [url] */
function saveEntry(url) {
  if (arriving.peek()) return;
  const { works, at } = trail.peek();
  const newer = leaving.peek() || unsaved.peek() ? unwritten() : {};
  const entry = { version: 2, works: works.map(keyOf), at, view: writeView(), newer };
  // If neither the store nor the entry has the work as it is, the address is the best record.
  const outdated = unsaved.peek() && !newer[entry.works[at]] && !tooBigForLink.peek();
  try {
    // Chromium drops the entry's state if its address changes once a reload has begun.
    window.history.replaceState(outdated ? null : entry, "", leaving.peek() ? undefined : url);
  } catch (error) {
    // Safari throws after 100 rewrites in 10 seconds. The next change writes the entry again.
    if (/** @type {Error} */ (error).name !== "SecurityError") throw error;
  }
}

/** The works that a history entry names, and which was open. Null if that one is no longer stored. @param {any} entry */
async function worksOf(entry) {
  if (entry?.documents) {
    const { contents, open: at } = worksOfEntry(entry);
    return { works: contents.map((own) => ({ id: newId(), listed: true, contents: own })), at };
  }
  /** @type {string[]} */
  const keys = entry?.works ?? [];
  const found = await Promise.all(keys.map((key) => recall(key, entry.newer[key])));
  const [works, shown] = [found.filter((own) => !!own), found[entry?.at]];
  return shown ? { works, at: works.indexOf(shown) } : null;
}

const reloaded = () =>
  arrivals === 1 &&
  /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0])?.type ===
    "reload";

/**
 * Opens what the address bar names. A link that cannot be opened leaves the page as it is.
 * @param {() => boolean} here Whether the reader is still at this address.
 */
async function followLink(here) {
  /** @type {Values} */
  const values = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const text =
    values.n &&
    (await unpack(values.n).catch(() => {
      throw new Refusal({ key: "link.damaged" });
    }));
  const stored = values.work ? await recall(values.work) : undefined;
  const path = values.open
    ? `opened/${encodeURIComponent(values.open)}`
    : values.example && `api/examples/${encodeURIComponent(values.example)}`;
  if (!here()) return;
  // An address shows the network that it holds, even if its work has gone on since. Only a reload wants the latest.
  if (stored && (!text || reloaded() || text === stringify(stored.contents.documents.present))) {
    show(stored);
    readView(values, true);
    return;
  }
  if (text || path) {
    const next = await fetchToOpen(async () => here() && complete(text || (await fetchText(String(path)))));
    if (!next || !here()) return;
    open(next, !!values.open);
  } else if (values.big) notify({ said: { key: "link.without_network" }, tone: "error" });
  readView(values);
}

async function arrive() {
  const [mine, entry] = [++arrivals, window.history.state];
  const here = () => mine === arrivals;
  arriving.value = true;
  try {
    const found = await worksOf(entry);
    if (!here()) return;
    if (found) {
      setTrail(found.works, found.at);
      readView(entry.view, !entry.documents);
    } else await followLink(here);
  } catch (error) {
    notifyError(error);
  } finally {
    if (here()) arriving.value = false;
  }
}

function keepAddress() {
  let rewrites = 0;
  let named = "";
  let urgent = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  async function rewrite() {
    urgent = false;
    const [mine, keys] = [++rewrites, named];
    const own = { work: keyOf(work.peek()) };
    const link = await makeLink(unsaved.peek() ? {} : own, ownAddress());
    if (mine !== rewrites || keys !== named) return;
    tooBigForLink.value = !link;
    saveEntry(link ?? fragment({ big: "true", ...writeView(), ...own }));
  }

  effect(() => {
    network.value;
    copies.value;
    writeView();
    const keys = [trail.value.at, trail.value.works.map(keyOf), unsaved.value, arriving.value, leaving.value].join();
    clearTimeout(timer);
    // Without its keys an entry could not find its work again, so they are not kept waiting.
    urgent ||= keys !== named;
    timer = setTimeout(rewrite, urgent ? 0 : ADDRESS_MS);
    if (keys !== named) untracked(saveEntry);
    named = keys;
  });
  addEventListener("beforeunload", (event) => {
    leaving.value = true;
    saveEntry();
    if (atRisk() && !view.embedded.peek()) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    leaving.value = true;
  });
  for (const staying of ["pageshow", "pointerdown", "keydown"]) {
    addEventListener(staying, () => (leaving.value = false), true);
  }
}

/** Opens what the address names, and from then on keeps the work stored and the address up to date. */
export async function startAddressBar() {
  const example = work.peek();
  const arrival = arrive().then(() => {
    // The example that the page starts with was never the reader's, so there is nothing to undo to.
    const { works, at } = trail.peek();
    if (works[0] === example && at > 0 && !example.listed) setTrail(works.slice(1), at - 1);
  });
  // If the server keeps a link waiting, the page is shown meanwhile, to say so.
  const trouble = new Promise((resolve) =>
    effect(() => void ((slow.value || !online.value || notice.value) && resolve(null))),
  );
  await Promise.race([arrival, trouble]);
  addEventListener("popstate", arrive);
  startSaving();
  keepAddress();
}
