// Numbers as people type them. Python reads the same in `document/numerals.py`.

/** The decimal mark. The other of the two, a space or an apostrophe may group the thousands. @typedef {"." | ","} Mark */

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

const LONGEST = 400;

/** In small letters, with single spaces and ASCII signs. Folding it all would make 10⁻⁴ into 10−4. @param {string} text */
const plain = (text) =>
  (text.length > LONGEST ? "" : text)
    .replace(/[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/g, (run) => `^${run.normalize("NFKC")}`)
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => ` ${fraction.normalize("NFKC")}`)
    .replace(/[！-～￥\u00a0\u2009\u202f\u3000]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[\u200b\u200e\u200f\u202a-\u202c\u2060\ufeff]/g, "")
    .replace(/[−–—‐‑‒﹣]/g, "-")
    .replace(/[×·⋅∙]/g, "*")
    .replaceAll("⁄", "/")
    .replaceAll("。", ".")
    .replaceAll("’", "'")
    .trim()
    .replace(/ +/g, " ")
    .toLowerCase();

/** @param {string} decimal @param {string} group */
function numeral(decimal, group) {
  const grouped = String.raw`[1-9]\d{0,2}(?<group>[${group} '])(?:\d{3}\k<group>)*\d{3}`;
  const digits = String.raw`(?<whole>\d+|${grouped}|(?=[${decimal}]\d))(?:[${decimal}](?<part>\d*))?`;
  const power = String.raw`(?:e| ?[x*] ?10 ?(?:\^|\*\*) ?(?<open>[({])?)(?<power>[-+]?\d{1,4})(?<close>[)}])?`;
  const [before, after] = ["(?<sign>[-+]?) ?(?:[$€£¥₹] ?(?<lateSign>-?))?", "(?: ?(?:(?<percent>%)|[$€£¥元]))?"];
  return new RegExp(`^${before}${digits}(?:${power})?${after}$`);
}

const NUMERALS = { ".": numeral(".", ","), ",": numeral(",", ".") };
const FRACTION = /^([-+]?) ?(?:(\d+) (?=\d+\/\d+$))?([^-+/][^/]*?) ?\/ ?([^/]+)$/;

/** What a plain text means with this mark: NaN if that is too close to 0 to hold. @param {string} text @param {Mark} mark */
function decimalIn(text, mark) {
  const found = NUMERALS[mark].exec(text.replace(/^([-+]? ?)(?=10 ?(\^|\*\*))/, "$&1*"))?.groups;
  if (!found || (found.sign && found.lateSign) || !found.open !== !found.close) return undefined;
  const digits = `${found.whole.replace(/\D/g, "")}.${found.part ?? ""}`;
  const value = Number(
    `${found.lateSign || found.sign}${digits}e${Number(found.power ?? 0) - (found.percent ? 2 : 0)}`,
  );
  return value === 0 && /[1-9]/.test(digits) ? Number.NaN : value;
}

/** A typed point is the decimal mark, unless there are more. @param {string} text @param {Mark} [known] */
function decimalsIn(text, known) {
  /** @type {Mark[]} */
  const marks = known ? [known] : /,|\..*\./.test(text) ? [".", ","] : ["."];
  return [...new Set(marks.flatMap((mark) => decimalIn(text, mark) ?? []))];
}

/**
 * The decimal mark that some of these numbers give away and none contradicts.
 * @param {string[]} texts
 * @returns {Mark | undefined}
 */
export function markShownBy(texts) {
  const readable = texts
    .map(plain)
    .map((text) => [decimalIn(text, ".") !== undefined, decimalIn(text, ",") !== undefined]);
  const [point, comma] = [0, 1].map((at) => readable.some((ways) => ways[at] && !ways[1 - at]));
  return point === comma ? undefined : point ? "." : ",";
}

/**
 * What a plain text may mean: nothing if it is not a number, and two things if it is like "1,234".
 * @param {string} text
 * @param {Mark | undefined} mark
 * @param {object} args
 */
function meanings(text, mark, args) {
  const inner = /^\( ?(.+?) ?\)$/.exec(text)?.[1];
  // Around an unsigned decimal, brackets are a spreadsheet's minus as often as they are nothing.
  const [unsigned] = inner && !/^[-+]/.test(inner) ? decimalsIn(inner, mark) : [];
  if (unsigned !== undefined) return [-unsigned, unsigned];
  const bare = inner ?? text;
  if (/^[-+]? ?(∞|inf|infinity|nan)$/.test(bare)) throw new Unreadable("number.not_finite", args);
  const [, sign, whole = 0, above, below] = FRACTION.exec(bare) ?? [];
  // Textbooks group the decimals too: 0.000 32.
  const joined = bare.replace(/(?<=[.,])(\d{3} )+\d{1,3}(?![\d.,])/g, (run) => run.replaceAll(" ", ""));
  if (!below) return decimalsIn(joined, mark);
  const [overs, unders] = [decimalsIn(above, mark), decimalsIn(below, mark)];
  if (overs.length && unders.includes(0)) throw new Unreadable("number.by_zero", args);
  const shares = overs.flatMap((over) => unders.map((under) => (Number(whole) * under + over) / under));
  return [...new Set(shares)].map((share) => (sign === "-" ? -share : share));
}

/**
 * Reads `-.5`, `−0.5`, `0,5`, `1e-3`, `2×10^-3`, `1/3`, `5%` and full-width digits. Throws `Unreadable` otherwise.
 * @param {string} typed
 * @param {Mark} [mark] Where it is known from the numbers around this one.
 */
export function parse(typed, mark) {
  const args = { text: typed.trim().slice(0, 30) };
  if (!args.text) throw new Unreadable("number.empty", args);
  const [value, other] = meanings(plain(typed).replace(/^[=≈~ ]+/, ""), mark, args);
  if (value === undefined) throw new Unreadable("number.unreadable", args);
  if (Number.isNaN(value)) throw new Unreadable("number.too_small", args);
  if (!Number.isFinite(value)) throw new Unreadable("number.too_large", args);
  if (other === undefined) return value || 0;
  throw new Unreadable("number.ambiguous", {
    ...args,
    small: String(Math.min(value, other)),
    large: String(Math.max(value, other)),
  });
}
