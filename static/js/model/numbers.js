// Numbers as people read them.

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
  for (let at = 0; at < values.length; at++) {
    const entry = values[at];
    if (typeof entry !== "number") most = Math.max(most, largest(entry, finite));
    else if (Math.abs(entry) > most && (!finite || Number.isFinite(entry))) most = Math.abs(entry);
  }
  return most;
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
