"""A class's marks: each student's credit and feedback, what went wrong most often, and the files to take away."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from io import StringIO
from typing import Annotated, Any

from pydantic import Field

from ..check.seeds import folded, tidied
from ..document.printing import Sheet, Table
from ..document.schema import Schema, one_of
from ..messages import LANGUAGES, InputError, Message, message, quoted, say
from ..readable import Readable, form_of
from .assignment import Assignment
from .marks import Student, Words, words

MOST_LISTED = 5
NEVER = datetime.min.replace(tzinfo=UTC)
FORMULA = re.compile(r"(^|[;\n])(?=[\s\"]*[-=+@＝＋－＠])")
"""Where a spreadsheet would begin a formula: at the start of a cell, or where one that splits at ";" would see one."""


class Skipped(Schema):
    source: str
    kind: Annotated[str, one_of(("damaged", "duplicate", "foreign"))]
    reason: Words


class Grading(Schema):
    follow_through: Annotated[float, Field(ge=0, le=1)] = 1
    """The credit for a step that is rightly computed from an earlier error."""
    language: Annotated[str, one_of(LANGUAGES)] = "en"
    """Of the feedback."""


@dataclass(repr=False)
class Gradebook(Readable):
    title: str
    out_of: int
    students: list[Student]
    """In the order of their names."""
    skipped: list[Skipped]
    mean: float | None
    questions: list[dict[str, Any]]
    """For each asked number `{"of", "tex", "label", "right", "first_wrong"}`; the last two count students."""
    first_wrong: list[int]
    """The positions of the questions at which students first went wrong, the commonest first."""
    slips: list[dict[str, Any]]
    """Each is `{"name", "said", "students", "certain"}`, the commonest first."""
    csv: str
    language: str

    def feedback_files(self) -> dict[str, str]:
        """Each student's feedback, by a name that any file system takes."""
        files: dict[str, str] = {}
        taken: Counter[str] = Counter()
        for one in self.students:
            stem = re.sub(r"\W+", "-", one.student).strip("-")[:50]
            taken[folded(stem)] += 1
            number = f".{taken[folded(stem)]}" if taken[folded(stem)] > 1 else ""
            files[f"feedback-{stem}{number}.txt"] = one.feedback + "\n"
        return files


def gradebook(assignment: Assignment, marked: Iterable[Student], skipped: list[Skipped], grading: Grading) -> Gradebook:
    ask, language = assignment.terms.ask, grading.language
    students, duplicates = latest_of_each(marked)
    labels = [assignment.label(at) for at in range(len(ask))]
    credits = {"right": 1, "rounding": 1, "follows": grading.follow_through}
    for one in students:
        if len(one.answers) != len(ask) or (one.first_wrong or 0) >= len(ask):
            raise InputError(("students",), "homework.answer_count", found=len(one.answers), count=len(ask))
        for answer in one.answers:
            answer.credit = credits.get(answer.verdict, 0)
        one.score = round(sum(answer.credit for answer in one.answers), 6)
        one.feedback = feedback(assignment, one, labels, language)
    firsts = Counter(one.first_wrong for one in students if one.first_wrong is not None)
    questions = [
        {"of": of.written(), "tex": assignment.symbol(at), "label": labels[at], "first_wrong": firsts[at]}
        | {"right": sum(one.answers[at].verdict in ("right", "rounding") for one in students)}
        for at, of in enumerate(ask)
    ]
    return Gradebook(
        assignment.terms.title,
        len(ask),
        students,
        sorted([*skipped, *duplicates], key=lambda one: one.source),
        sum(one.score for one in students) / len(students) if students else None,
        questions,
        sorted(firsts, key=lambda at: (-firsts[at], at)),
        commonest_slips(students, language),
        as_csv(students, labels),
        language,
    )


def latest_of_each(marked: Iterable[Student]) -> tuple[list[Student], list[Skipped]]:
    """Of a student's hand-ins the one that was saved last counts, in whatever order they were read."""
    latest: dict[str, Student] = {}
    duplicates = []
    for one in sorted(sorted(marked, key=lambda one: one.source), key=lambda one: one.saved or NEVER, reverse=True):
        counted = latest.setdefault(folded(one.student), one)
        if counted is not one:
            same = [answer.value for answer in one.answers] == [answer.value for answer in counted.answers]
            key = "homework.duplicate_same" if same else "homework.duplicate"
            said = message(key, student=quoted(one.student), source=counted.source)
            alike = [message("homework.same_id", other=quoted(counted.student))] * (one.student != counted.student)
            duplicates.append(Skipped(source=one.source, kind="duplicate", reason=words(*alike, said)))
    return [latest[key] for key in sorted(latest)], duplicates


def commonest_slips(students: list[Student], language: str) -> list[dict[str, Any]]:
    """A student counts once for each kind of slip, however many answers show it."""
    made: dict[str, dict[int, bool]] = {}
    sayings: dict[str, Counter[str]] = {}
    for at, one in enumerate(students):
        for slip in filter(None, (answer.slip for answer in one.answers)):
            by_student = made.setdefault(slip.name, {})
            by_student[at] = slip.certain or by_student.get(at, False)
            sayings.setdefault(slip.name, Counter())[slip.said.get(language, "")] += 1
    return [
        {"name": name, "said": sayings[name].most_common(1)[0][0], "students": len(own), "certain": sum(own.values())}
        for name, own in sorted(made.items(), key=lambda item: (-len(item[1]), -sum(item[1].values()), item[0]))
    ]


def feedback(assignment: Assignment, one: Student, labels: list[str], language: str) -> str:
    terms = assignment.terms
    lines: list[Message] = [message("homework.feedback.score", score=f"{one.score:g}", count=len(labels))]
    if one.first_wrong is not None:
        lines.append(message("homework.feedback.first", name=labels[one.first_wrong]))
    for label, answer in zip(labels, one.answers, strict=True):
        if answer.verdict != "right":
            key = "homework.feedback.blank" if answer.verdict == "blank" else "homework.feedback.answer"
            expected, remark = f"{answer.expected + 0.0:.{terms.digits + 1}g}", answer.remark.get(language, "")
            lines.append(message(key, name=label, value=tidied(answer.value), expected=expected, remark=remark))
    head = " · ".join(filter(None, [tidied(terms.title), one.student]))
    return "\n".join([head, *(say(line, language) for line in lines)])


def as_csv(students: list[Student], labels: list[str]) -> str:
    """The heads are the same in every language, since programs read them."""
    text = StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)

    def write(*cells: str | float) -> None:
        writer.writerow(FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else whole(cell) for cell in cells)

    write("student", "score", "out_of", "percent", *labels, "first_wrong", "slips", "saved", "file", "feedback")
    for one in students:
        write(
            one.student,
            one.score,
            len(labels),
            round(100 * one.score / len(labels), 1),
            *(answer.credit for answer in one.answers),
            "" if one.first_wrong is None else labels[one.first_wrong],
            " ".join(dict.fromkeys(a.slip.name + "?" * (not a.slip.certain) for a in one.answers if a.slip)),
            one.saved.isoformat(timespec="seconds") if one.saved else "",
            tidied(one.source),
            one.feedback,
        )
    return text.getvalue()


def whole(number: float) -> float:
    return int(number) if number == int(number) else number


@form_of.register
def summary(book: Gradebook) -> Sheet:
    def said(key: str, **args: Any) -> str:
        return say(message(f"homework.{key}", **args), book.language)

    title = said("marked", count=len(book.students))
    if book.mean is not None:
        title += " " + said("mean", mean=f"{book.mean:.1f}", count=book.out_of)
    firsts = [book.questions[at] for at in book.first_wrong[:MOST_LISTED]]
    tables = [
        Table([said("students"), said("first_wrong")], [[str(one["first_wrong"]), one["label"]] for one in firsts]),
        Table(
            [said("students"), said("certain"), said("slips")],
            [[str(one["students"]), str(one["certain"]), one["said"]] for one in book.slips[:MOST_LISTED]],
        ),
    ]
    left_out = [f"  {tidied(one.source)}: {one.reason[book.language]}" for one in book.skipped]
    heading = [said("skipped", count=len(left_out))] if left_out else []
    return Sheet(title, [*(table for table in tables if table.rows), *heading, *left_out])
