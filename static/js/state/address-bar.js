// Keeps the document and the view in the address bar, and in the history entry so that a reload loses nothing.

import { batch, effect, signal } from "@preact/signals";
import { addressKey, fromKey } from "../model/address.js";
import { stringify } from "../model/json.js";
import { pack, unpack } from "../model/link.js";
import { fetchText, Refusal } from "./api.js";
import { complete, history, network, open } from "./document.js";
import { notify, notifyError } from "./notices.js";
import { grain, playing, position, seek } from "./playback.js";
import * as view from "./view.js";

/** @import { Signal } from "@preact/signals" */

/** @typedef {{write: () => string | undefined, read: (text: string | undefined) => void}} Field */

/** @type {Map<string, Field>} */
const fields = new Map();

/** @type {Map<string, Signal<any>>} */
const kept = new Map();

/**
 * Makes a piece of state part of the link. Call it when a module loads. `write` gives undefined for the usual value,
 * and `read` must put up with any text, since links come from others.
 * @param {string} name
 * @param {Field} field
 */
export const inLink = (name, field) => fields.set(name, field);

/**
 * A signal that survives a reload of this tab but is no part of the link, for work such as typed answers.
 * @template T
 * @param {string} name
 * @param {T} start Plain data.
 */
export function keptOnReload(name, start) {
  const state = signal(/** @type {T} */ (window.history.state?.kept?.[name] ?? start));
  kept.set(name, state);
  return state;
}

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
choiceInLink("labels", view.edgeLabels, ["weights", "gradients"]);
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
  write: () => (view.selection.value ? addressKey(view.selection.value) : undefined),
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

/** @param {Record<string, string | undefined>} values */
export function readView(values) {
  batch(() => {
    for (const [name, field] of fields) field.read(values[name]);
  });
}

/** @param {Record<string, string | undefined>} values */
function fragment(values) {
  const given = /** @type {[string, string][]} */ (Object.entries(values).filter(([, value]) => value !== undefined));
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

/**
 * The link to the page as it is, or null if the network is too big for one.
 * @param {Record<string, string | undefined>} changes Fields to set, or to leave out.
 */
export async function makeLink(changes = {}) {
  const values = { ...writeView(), ...changes };
  const n = await pack(stringify(network.peek()));
  return n && location.href.split("#")[0] + fragment({ n, ...values });
}

export const tooBigForLink = signal(false);

/** Undo survives a reload too, unless the documents are so large that saving them all would be felt. */
const MOST_SAVED_CHARACTERS = 3_000_000;
const SAVE_MS = 250;
const SAVE_BIG_MS = 2000;

/** @param {string} [url] */
function saveEntry(url) {
  const { past, present, future } = history.peek();
  let room = MOST_SAVED_CHARACTERS;
  const fits = (/** @type {unknown} */ document) => {
    if (room > 0) room -= stringify(document).length;
    return room > 0;
  };
  const documents = { past: past.toReversed().filter(fits).reverse(), present, future: future.filter(fits) };
  const work = Object.fromEntries([...kept].map(([name, state]) => [name, state.peek()]));
  window.history.replaceState({ version: 1, documents, view: writeView(), kept: work }, "", url);
}

/** Opens what the address bar names. A link that cannot be opened leaves the page as it is. */
async function followLink() {
  const values = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  try {
    let given;
    if (values.n) {
      given = await unpack(values.n).catch(() => {
        throw new Refusal({ key: "link.damaged" });
      });
    } else if (values.open) given = await fetchText(`opened/${encodeURIComponent(values.open)}`);
    else if (values.example) given = await fetchText(`api/examples/${encodeURIComponent(values.example)}`);
    if (given !== undefined) open(await complete(given));
    else if (values.big) notify({ said: { key: "link.without_network" }, tone: "error" });
    readView(values);
  } catch (error) {
    notifyError(error);
  }
}

let following = false;

async function arrive() {
  const saved = window.history.state;
  following = true;
  if (saved?.documents) {
    history.value = saved.documents;
    for (const [name, state] of kept) if (name in saved.kept) state.value = saved.kept[name];
    readView(saved.view);
  } else await followLink();
  following = false;
}

/** Opens what the address names, and from then on keeps the address up to date. */
export async function startAddressBar() {
  const linked = !window.history.state && location.hash.length > 1;
  await arrive();
  // The example that the page starts with was never the reader's, so there is nothing to undo to.
  if (linked) history.value = { past: [], present: network.peek(), future: [] };
  addEventListener("popstate", arrive);
  addEventListener("beforeunload", () => saveEntry());

  let saves = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  effect(() => {
    history.value;
    writeView();
    for (const state of kept.values()) state.value;
    const mine = ++saves;
    clearTimeout(timer);
    timer = setTimeout(
      async () => {
        const link = await makeLink();
        if (mine !== saves || following) return;
        tooBigForLink.value = !link;
        saveEntry(link ?? fragment({ big: "true", ...writeView() }));
      },
      tooBigForLink.peek() ? SAVE_BIG_MS : SAVE_MS,
    );
  });
}
