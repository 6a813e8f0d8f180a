"""What a student is given, and what they hand in."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, Field

from ..check.givens import MORE, givens
from ..check.marking import Answer
from ..check.seeds import folded
from ..check.typeset import GIVEN_DIGITS
from ..check.worksheet import MOST_BOXES, WorksheetOptions, worksheet
from ..document.address import Address
from ..document.arrays import listed
from ..document.document import write_document
from ..document.schema import Schema, place
from ..messages import InputError, message, quoted
from .assignment import MOST_ASKED, VERSION, Assignment, require_format
from .variants import read_student, variant_for

REACH = 16
"""Along each axis, so many givens are written out."""
OF_THE_UPDATE = ("sheet.optimizer", "sheet.afresh")


class HandIn(Schema):
    """It holds no givens: marking finds them again from the assignment and the name."""

    hand_in: Annotated[int, Field(ge=1, le=VERSION)]
    """The version of the format."""
    assignment: Annotated[str, Field(max_length=100)]
    """The assignment's fingerprint."""
    title: Annotated[str, Field(max_length=200)] = ""
    student: str
    saved: AwareDatetime | None = None
    """By the student's own clock."""
    answers: Annotated[list[Answer], Field(max_length=MOST_ASKED)]


def read_hand_in(given: object) -> HandIn:
    require_format(given, "hand_in")
    hand_in = HandIn.read(given)
    hand_in.student = read_student(hand_in.student)
    return hand_in


def texts_of(assignment: Assignment, hand_in: HandIn) -> list[str]:
    """What was typed for each asked number, in the assignment's order."""
    if hand_in.assignment != assignment.fingerprint:
        if hand_in.title == assignment.terms.title:
            raise InputError(("assignment",), "homework.other_edition")
        title = quoted(hand_in.title, 80) if hand_in.title else message("homework.untitled")
        raise InputError(("assignment",), "homework.foreign", title=title)
    texts: dict[int, str] = {}
    for at, answer in enumerate(hand_in.answers):
        position = assignment.positions.get(answer.of.model_dump_json())
        if position is None or position in texts:
            key = "homework.not_asked" if position is None else "homework.answered_twice"
            raise InputError(("answers", at, "of"), key, place=place(("answers", at)))
        texts[position] = answer.value
    return [texts.get(position, "") for position in range(len(assignment.terms.ask))]


def write_hand_in(assignment: Assignment, student: str, texts: Sequence[object]) -> dict[str, Any]:
    ask = assignment.terms.ask
    if len(texts) != len(ask):
        raise InputError(("answers",), "homework.answer_count", found=len(texts), count=len(ask))
    return {
        "hand_in": VERSION,
        "assignment": assignment.fingerprint,
        "title": assignment.terms.title,
        "student": read_student(student),
        "answers": [
            {"of": of.written(), "value": "" if text is None else str(listed(text))}
            for of, text in zip(ask, texts, strict=True)
        ],
    }


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def task_for(assignment: Assignment, student: str) -> dict[str, Any]:
    """It holds no answers."""
    network, ask = variant_for(assignment, student), assignment.terms.ask
    updates = any(address.updated for address in ask)
    # A graph's worksheet states its optimizer only if it is given one.
    usual: dict[str, Any] = (
        {"optimizer": {}} if updates and "optimizer" not in network.about.get("training", {}) else {}
    )
    with assignment.in_notation():
        sheet = worksheet(network, WorksheetOptions.read({"also": ask, **usual}))
        given = givens(network, REACH, MOST_BOXES)

    def asked(row: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [box for box in row if Address.read(box["of"]).model_dump_json() in assignment.positions]

    parts = [part | {"rows": rows} for part in sheet.parts if (rows := list(filter(None, map(asked, part["rows"]))))]
    cut = any(MORE in tex for one in given for tex in one.formulas)
    return {
        "key": folded(student),
        "network": write_document(network),
        "given": given,
        "abridged": cut or assignment.terms.digits > GIVEN_DIGITS - 2,
        "conditions": [said for said in sheet.conditions if updates or said["key"] not in OF_THE_UPDATE],
        "parts": parts,
        "hand_in": write_hand_in(assignment, student, [""] * len(ask)),
    }
