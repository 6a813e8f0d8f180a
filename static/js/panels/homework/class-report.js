// How the class did: the scores, where it first went wrong, its slips, and each student's feedback.

import * as d3 from "d3";
import { useState } from "preact/hooks";
import { copy } from "../../controls/handing-out.js";
import { html } from "../../controls/html.js";
import { Tex } from "../../controls/tex.js";
import { format } from "../../model/numbers.js";
import { language, t } from "../../state/words.js";
import { toneOf } from "../check/boxes.js";

/** @typedef {{of: import("../../model/types.js").Address, tex: string, label: string, right: number, first_wrong: number}} Question */
/** @typedef {{value: string, expected: number, verdict: string, follows: number | null, remark: Record<string, string>}} Answer */
/** @typedef {{student: string, source: string, score: number, first_wrong: number | null, answers: Answer[], feedback: string}} Student */
/**
 * @typedef {object} Book
 * @property {Student[]} students
 * @property {Question[]} questions
 * @property {number[]} first_wrong
 * @property {{said: string, students: number, certain: number}[]} slips
 * @property {number} mean
 * @property {number} out_of
 */

const MOST_LISTED = 5;
const MOST_BARS = 11;

/** @type {Record<string, string>} */
const SHADES = { right: "right", rounding: "right", follows: "follows", wrong: "wrong", blank: "blank" };
/** @param {Answer} answer */
const shadeOf = ({ verdict }) => SHADES[verdict] ?? "short";

/** @param {Question} props */
const Sign = ({ of, tex }) => html`<${Tex} class=${toneOf(of)} tex=${`\\displaystyle ${tex}`} />`;

/** @param {{book: Book}} props */
function Scores({ book: { students, mean, out_of: most } }) {
  const width = Math.ceil((most + 1) / MOST_BARS);
  const counts = d3.rollup(
    students,
    (own) => own.length,
    ({ score }) => Math.floor(score / width),
  );
  const tallest = Math.max(...counts.values());
  return html`<section class="card scores">
    <h2>${t("homework.marked", { count: students.length })}</h2>
    <p class="note">${t("homework.mean", { mean: mean.toFixed(1), count: most })}</p>
    <ol>
      ${d3.range(Math.floor(most / width) + 1).map((at) => {
        const count = counts.get(at) ?? 0;
        return html`<li><b>${count || ""}</b><i style=${{ height: `${(5.5 * count) / tallest}rem` }}></i><span>${at * width}${width > 1 && at * width < most ? "+" : ""}</span></li>`;
      })}
    </ol>
  </section>`;
}

/** @param {{count: number, of: number, sure?: number}} props */
const Bar = ({ count, of, sure = count }) =>
  html`<span class="bar"><i style=${{ width: `${(100 * sure) / of}%` }}></i><i class="possible" style=${{ width: `${(100 * (count - sure)) / of}%` }}></i></span><b>${count}</b>`;

/** @param {{book: Book}} props */
function FirstWrong({ book: { questions, first_wrong: order } }) {
  const listed = order.slice(0, MOST_LISTED).map((at) => questions[at]);
  return html`<section class="card ranking first-wrong">
    <h2>${t("homework.first_wrong")}</h2>
    ${!listed.length && html`<p class="note">${t("homework.nobody_wrong")}</p>`}
    <ol>${listed.map((one) => html`<li><${Sign} ...${one} /><${Bar} count=${one.first_wrong} of=${listed[0].first_wrong} /></li>`)}</ol>
  </section>`;
}

/** @param {{book: Book}} props */
function Slips({ book: { slips } }) {
  const listed = slips.slice(0, MOST_LISTED);
  return html`<section class="card ranking slips">
    <h2>${t("homework.slips")}</h2>
    <ol>${listed.map((one) => html`<li><span>${one.said}</span><${Bar} count=${one.students} sure=${one.certain} of=${slips[0].students} /></li>`)}</ol>
    ${!listed.length && html`<p class="note">${t("homework.no_slips")}</p>`}
    ${listed.some((one) => one.certain < one.students) && html`<p class="note">${t("homework.pale")}</p>`}
  </section>`;
}

/** @param {{one: Student, questions: Question[], digits: number}} props */
function Feedback({ one, questions, digits }) {
  const remarked = [...one.answers.entries()].filter(([, { verdict }]) => verdict !== "right");
  return html`<div class="feedback">
    ${
      remarked.length > 0 &&
      html`<table>
        <thead><tr>${["number", "typed", "expected", "remark"].map((head) => html`<th>${t(`homework.head.${head}`)}</th>`)}</tr></thead>
        <tbody>${remarked.map(
          ([at, answer]) => html`<tr data-shade=${shadeOf(answer)}>
            <td><${Sign} ...${questions[at]} /></td><td>${answer.value}</td><td>${format(answer.expected, digits + 1)}</td>
            <td>${answer.follows === null ? answer.remark[language.value] : html`${t("verdict.follows")} ${t("check.follows")} <${Tex} tex=${questions[answer.follows].tex} />`}</td>
          </tr>`,
        )}</tbody>
      </table>`
    }
    <p class="row"><button type="button" class="button small" onClick=${() => copy(one.feedback)}>${t("homework.copy_feedback")}</button><span class="note">${one.source}</span></p>
  </div>`;
}

/** One element for all the answers, since a class may have a hundred thousand. @param {Answer[]} answers */
function strip(answers) {
  const stops = answers.map((answer, at) => `var(--${shadeOf(answer)}) 0 ${(100 * (at + 1)) / answers.length}%`);
  return { backgroundImage: `linear-gradient(90deg, ${stops})`, "--count": answers.length };
}

/** @param {{one: Student, book: Book, digits: number}} props */
function Row({ one, book: { questions, out_of: most }, digits }) {
  const [open, setOpen] = useState(false);
  return html`<details onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>
    <summary>
      <span class="name">${one.student}</span>
      <span class="score"><b>${String(one.score)}</b> / ${most}</span>
      <span class="strip ${most > 60 ? "" : "cut"}" style=${strip(one.answers)}></span>
    </summary>
    ${open && html`<${Feedback} one=${one} questions=${questions} digits=${digits} />`}
  </details>`;
}

/** @param {{book: Book, digits: number, children: any}} props */
export function Report({ book, digits, children }) {
  return html`<div class="statistics"><${Scores} book=${book} /><${FirstWrong} book=${book} /><${Slips} book=${book} /></div>
    ${children}
    <section class="card students">
      <header>
        <h2>${t("homework.each")}</h2>
        <p class="key note">${["right", "follows", "short", "wrong", "blank"].map((shade) => html`<span data-shade=${shade}><i></i>${t(`homework.shade.${shade}`)}</span>`)}</p>
      </header>
      ${book.students.map((one) => html`<${Row} key=${one.student} one=${one} book=${book} digits=${digits} />`)}
    </section>`;
}
