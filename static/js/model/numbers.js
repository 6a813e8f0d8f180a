// Numbers as people read and type them.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/**
 * A number to `digits` significant digits, with a true minus sign. Tiny values go scientific and never read as 0.
 * @param {number | null | undefined} value
 */
export function format(value, digits = 3) {
  if (value === null || value === undefined) return "";
  if (Number.isNaN(value)) return "NaN";
  const size = Math.abs(value);
  const sign = value < 0 ? "−" : "";
  if (size === Number.POSITIVE_INFINITY) return `${sign}∞`;
  if (size === 0) return "0";
  const [mantissa, exponent] = size.toExponential(digits - 1).split("e");
  const power = Number(exponent);
  if (power < -3 || power >= Math.max(5, digits))
    return `${sign}${Number(mantissa)}e${String(power).replace("-", "−")}`;
  return sign + String(power >= digits ? Math.round(size) : Number(size.toPrecision(digits)));
}

/**
 * The same with as many digits as fit in `room` characters, but never fewer than two.
 * @param {number | null | undefined} value
 * @param {number} digits
 * @param {number} room
 */
export function formatWithin(value, digits, room) {
  let text = format(value, digits);
  for (let fewer = digits - 1; text.length > room && fewer >= 2; fewer--) text = format(value, fewer);
  return text;
}

/** @param {number} value */
export function formatTex(value, digits = 3) {
  return format(value, digits)
    .replaceAll("−", "-")
    .replace(/e(-?\d+)/, "\\times 10^{$1}")
    .replace("∞", "\\infty")
    .replace("NaN", "\\text{NaN}");
}

/** Why a typed number cannot be read, as a message for `t`. */
export class Unreadable extends Error {
  /**
   * @param {string} key
   * @param {Record<string, any>} args
   */
  constructor(key, args) {
    super(key);
    this.said = { key, args };
  }
}

/**
 * Reads `-.5`, `−0.5`, `0,5`, `1e-3`, `2×10^-3`, `1/3` and full-width digits. Throws `Unreadable` otherwise.
 * @param {string} typed
 */
export function parse(typed) {
  const args = { text: typed.trim().slice(0, 30) };
  const text = typed
    .replace(
      /[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+/g,
      (run) => `^${[...run].map((c) => (c === "⁻" ? "-" : SUPERSCRIPTS.indexOf(c))).join("")}`,
    )
    .normalize("NFKC")
    .replace(/[−–—‐‑]/g, "-")
    .replaceAll("。", ".")
    .replaceAll("⁄", "/")
    .trim();
  if (!text) throw new Unreadable("number.empty", args);
  // NFKC would run the 1 of "1½" into the fraction's numerator.
  const parts = text.length > 400 || /\d\s*[¼-¾⅐-⅞]/.test(typed) ? [] : text.split("/");
  const [over, under = 1] = parts.map((part) => parseDecimal(part.trim(), args));
  if (over === undefined || parts.length > 2) throw new Unreadable("number.unreadable", args);
  if (under === 0) throw new Unreadable("number.by_zero", args);
  if (!Number.isFinite(over / under)) throw new Unreadable("number.too_large", args);
  return over / under || 0;
}

/**
 * @param {string} text
 * @param {{text: string}} args
 */
function parseDecimal(text, args) {
  const found = /^([+-]?) ?(\d+[.,]?\d*|[.,]\d+)(?:e([+-]?\d+)| ?[x×*·] ?10\^([+-]?\d+))?$/i.exec(text);
  if (!found) throw new Unreadable("number.unreadable", args);
  const [, sign, digits, exponent, power] = found;
  if (/^[1-9]\d{0,2},\d{3}$/.test(digits)) {
    throw new Unreadable("number.ambiguous", {
      ...args,
      small: digits.replace(",", "."),
      large: digits.replace(",", ""),
    });
  }
  const value = Number(`${sign}${digits.replace(",", ".")}e${exponent ?? power ?? 0}`);
  if (value === 0 && /[1-9]/.test(digits)) throw new Unreadable("number.too_small", args);
  return value;
}

/**
 * `value + change`, without the noise that binary fractions leave in the last digits.
 * @param {number} value
 * @param {number} change
 */
export function nudged(value, change) {
  const scale = Math.max(Math.abs(value), Math.abs(change));
  if (!scale || scale > 1e15) return value + change;
  const places = Math.max(0, Math.min(100, 13 - Math.floor(Math.log10(scale))));
  return Number((value + change).toFixed(places)) || 0;
}

/**
 * The Euclidean norm, true also where the squares would underflow.
 * @param {number[]} values
 */
export function norm(values) {
  const most = largest(values);
  if (most === 0 || !Number.isFinite(most)) return most;
  return most * Math.sqrt(values.reduce((sum, value) => sum + (value / most) ** 2, 0));
}

/**
 * The largest magnitude in nested lists. NaN is passed over, and so is ∞ if `finite`.
 * @param {any} values
 * @returns {number}
 */
export function largest(values, finite = false) {
  if (!Array.isArray(values)) return Number.isFinite(values) || (!finite && values) ? Math.abs(values) : 0;
  let most = 0;
  for (const entry of values) most = Math.max(most, largest(entry, finite));
  return most;
}
