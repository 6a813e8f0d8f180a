// Text and numbers in the reader's language and precision. Reading any of these subscribes to a change of either.

import { boot } from "../boot.js";
import { notation } from "../model/notation.js";
import { format } from "../model/numbers.js";
import { digits, preference } from "./preferences.js";

/** @import { Message } from "../model/types.js" */

const browsers = navigator.languages.map((tag) => tag.split("-")[0]).find((code) => Object.hasOwn(boot.strings, code));

export const language = preference("language", browsers ?? "en", (code) => Object.hasOwn(boot.strings, code));

/** @param {string} key */
export const hasWords = (key) => Object.hasOwn(boot.strings.en, key);

/**
 * Fills in `{name}`, and `{name|one|many}`, which picks a word by whether the argument is 1. An argument may be a
 * message itself; a number that is not whole is shown to the reader's precision. `{@loss}` is a symbol of the notation.
 * @param {string} key
 * @param {Record<string, any>} args
 * @returns {string}
 */
export function t(key, args = {}) {
  const text = boot.strings[language.value][key];
  if (text === undefined) console.error(`No text for “${key}”.`);
  return (text ?? key).replace(/\{(@?\w+)(?:\|([^|{}]*)\|([^|{}]*))?\}/g, (whole, name, one, many) => {
    const value = name[0] === "@" ? notation.value[name.slice(1)] : args[name];
    if (value === undefined) return whole;
    if (one !== undefined) return value === 1 ? one : many;
    if (Array.isArray(value)) return `[${value.join(", ")}]`;
    if (typeof value === "number" && !Number.isSafeInteger(value)) return show(value);
    return value?.key ? say(value) : String(value);
  });
}

/** @param {Message} message */
export const say = (message) => t(message.key, message.args);

/** @param {number | null | undefined} value */
export const show = (value) => format(value, digits.value);
