// Finds the numbers in what Python, MATLAB and R print, among prompts, brackets and footers.

import { Unreadable } from "./numerals.js";

const PROMPT = String.raw`^ *(?:>{1,3}|In ?\[[\d ]*\]:)`;
const COMMAND = new RegExp(String.raw`${PROMPT} *\p{L}.*(?:\n *\.\.\.:? .*)*\s*`, "gmu");
const PREFIX = new RegExp(String.raw`${PROMPT}|^ *Out ?\[\d*\]: *\n*|^ *\.\.\.:?(?= +\[)`, "gm");

/** @param {string} text */
const balanced = (text) => text.split("[").length === text.split("]").length;

/** What a console answered, or what was typed into it if that is all there is. @param {string} text */
function withoutPrompts(text) {
  const answers = text.replace(COMMAND, (command) => (balanced(command) ? "" : command));
  return (/\d/.test(answers) ? answers : text).replace(PREFIX, "");
}

/** MATLAB prints a wide matrix in slices, each under "Columns 1 through 7". @param {string} text */
function joinedSlices(text) {
  const [, ...slices] = text.split(/^ *Columns? \d+(?: (?:through|to|and) \d+)?:? *$/m);
  const lines = slices.map((slice) => slice.trim().split("\n"));
  if (!lines.length || lines.some((slice) => slice.length !== lines[0].length)) return text;
  return lines[0].map((_, row) => lines.map((slice) => slice[row]).join(" ")).join("\n");
}

/**
 * The text with nothing around its rows but words, and the power of ten that MATLAB has taken out of every number.
 * @param {string} pasted
 */
export function fromConsole(pasted) {
  let text = withoutPrompts(pasted.replace(/\r\n?/g, "\n"));
  if (/(^|[\s,[])(\.\.\.|…)([\s,\]]|$)/.test(text)) throw new Unreadable("paste.shortened", {});
  const scale = /^ *1\.0+e([+-]\d+) +\* *\n+/m;
  const power = Number(scale.exec(text)?.[1] ?? 0);
  text = joinedSlices(text.replace(scale, "")).replace(/^\[\d+ rows x \d+ columns\]\s*$/m, "");
  // R names rows [1,] and columns [,1].
  if (text.includes("[,1]")) text = text.replace(/\[(\d*),(\d*)\]/g, "at$1_$2");
  // A pandas series has its index before each value.
  const series = /^(?:Name: .*, )?dtype: \w+\s*$/m;
  if (series.test(text)) text = text.replace(series, "").replace(/^\S+ +(?=\S+$)/gm, "");
  return { text, power };
}

/** @param {string} text */
export const isBracketed = (text) => /\[\s*[[\d.+−-]/.test(text);

/** The rows between the brackets of a printed array. @param {string} text */
export function bracketedRows(text) {
  const [start, end] = [text.indexOf("["), text.lastIndexOf("]") + 1];
  const body = text.slice(start, end).replace(/\b(?:np|numpy)\.\w+\(([^()]*)\)/g, "$1");
  const innermost = /\[[^[\]]*\]/g;
  const inner = body.match(innermost) ?? [];
  if (!inner.length || !balanced(body) || /[^\s,[\]]/.test(body.replace(innermost, "")) || /\]\s*\][\s,]*\[/.test(body))
    throw new Unreadable("paste.brackets", {});
  // A factor, a minus or a transpose outside the brackets would make these other numbers than the array's.
  const after = text.slice(end).replace(/,\s*\w+=(\([^()]*\)|[^,()]+)/g, "");
  if (/[-−*/×@][\s\w.(]*$/.test(text.slice(0, start).split("\n").at(-1) ?? "") || /[^\s);,]/.test(after))
    throw new Unreadable("paste.expression", {});
  return inner
    .flatMap((row) => row.slice(1, -1).replace(/;\s*$/, "").split(";"))
    .map((row) =>
      row
        .replace(/,\s*$/, "")
        .trim()
        .split(/\s*,\s*|\s+/),
    );
}
