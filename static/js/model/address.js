// Addresses as keys and as words.

/** @import { Address } from "./types.js" */

/** The place of a number, whether its value or its gradient is meant. @param {Address} address */
export const placeKey = ({ layer, name, index }) => `${layer ?? ""}:${name}:${index.join(",")}`;

/** A short text that stands for an address, as in `data-address` and in links: "0:z:0,1:grad". @param {Address} address */
export function addressKey(address) {
  const { grad, updated, term } = address;
  return placeKey(address) + (grad ? ":grad" : "") + (updated ? ":updated" : "") + (term ? `:${term.join(",")}` : "");
}

/**
 * @param {string} key
 * @returns {Address | null}
 */
export function fromKey(key) {
  const found = /^(\d*|loss):([^:]+):([\d,]*)(:grad)?(:updated)?(?::(\d+,\d+))?$/.exec(key);
  if (!found) return null;
  const [, layer, name, index, grad, updated, term] = found;
  return {
    ...(layer ? { layer: layer === "loss" ? layer : Number(layer) } : {}),
    name,
    index: index ? index.split(",").map(Number) : [],
    ...(grad ? { grad: true } : {}),
    ...(updated ? { updated: true } : {}),
    ...(term ? { term: term.split(",").map(Number) } : {}),
  };
}

/**
 * @param {Address | null | undefined} one
 * @param {Address | null | undefined} other
 */
export const sameAddress = (one, other) => !!one && !!other && addressKey(one) === addressKey(other);
