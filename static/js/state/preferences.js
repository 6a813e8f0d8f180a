// The reader's settings, which outlive a visit.

import { effect, signal } from "@preact/signals";

/**
 * A signal that is kept in the browser. Storage throws when it is blocked, as in some frames; then it is not kept.
 * @template T
 * @param {string} name
 * @param {T} usual
 * @param {(value: any) => boolean} allowed
 */
export function preference(name, usual, allowed = (value) => typeof value === typeof usual) {
  const key = `backpath.${name}`;
  let start = usual;
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "null");
    if (stored !== null && allowed(stored)) start = stored;
  } catch {}
  const kept = signal(start);
  effect(() => {
    const value = kept.value;
    try {
      if (value !== start || localStorage.getItem(key) !== null) localStorage.setItem(key, JSON.stringify(value));
    } catch {}
  });
  return kept;
}

/** Significant digits. */
export const digits = preference("digits", 3, (value) => Number.isInteger(value) && value >= 2 && value <= 15);

/** @param {string} query */
function media(query) {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener("change", () => {
    matches.value = list.matches;
  });
  return matches;
}

export const dark = media("(prefers-color-scheme: dark)");
export const reducedMotion = media("(prefers-reduced-motion: reduce)");
export const narrow = media("(max-width: 900px)");

/** The page's type size in pixels. Asking the browser at each render would make it lay the page out again. */
export const rem = signal(16);

export function measureRem() {
  rem.value = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
}

addEventListener("resize", measureRem);
