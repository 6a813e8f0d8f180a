"""Marks one hand-in, on numbers that are found again from the assignment."""

from collections.abc import Sequence
from decimal import Decimal
from math import isfinite
from typing import Annotated, Any

from pydantic import AwareDatetime, Field

from ..check.diagnosis import Verdict
from ..check.marking import Answer, Checked, CheckOptions, Marked, Marking
from ..check.typed import NOISE, Typed, readings
from ..document.address import Address
from ..document.schema import Schema
from ..engine.network import Network
from ..messages import LANGUAGES, Message, message, say
from .assignment import MOST_ASKED, Assignment
from .task import HandIn, texts_of
from .variants import variant_for

SLIP_BUDGET = 600_000_000
"""What the search for one student's slips may take, in multiplications, so that a class is marked within a minute."""

FILLER = 4
"""One wrong number that stands for so many different right ones has been put in to fill the boxes."""

Words = dict[str, str]
"""A sentence in each language, by the language's code."""


def words(*said: Message) -> Words:
    return {code: ("" if code == "zh" else " ").join(say(one, code) for one in said) for code in LANGUAGES}


class NamedSlip(Schema):
    name: str
    certain: bool
    said: Words


class MarkedAnswer(Schema):
    value: str
    """As it was typed."""
    expected: float
    verdict: Verdict
    remark: Words = Field(default={})
    """Why it is not simply right."""
    follows: Annotated[int, Field(ge=0)] | None = None
    """The position of the wrong answer that it is rightly computed from."""
    slip: NamedSlip | None = None
    """The likeliest."""
    credit: float = 0


class Student(Schema):
    student: str
    source: str
    """Where the hand-in was found."""
    saved: AwareDatetime | None = None
    answers: Annotated[list[MarkedAnswer], Field(max_length=MOST_ASKED)]
    """In the order of the assignment's `ask`."""
    first_wrong: Annotated[int, Field(ge=0)] | None = None
    score: float = 0
    feedback: str = ""


def checked(network: Network, ask: Sequence[Address], texts: Sequence[str], slip_budget: int = 0) -> Checked:
    answers = [Answer.model_construct(of=of, value=text) for of, text in zip(ask, texts, strict=True)]
    return Marking(network, CheckOptions(answers=answers), slip_budget).run()


def right_answers(network: Network, ask: Sequence[Address]) -> list[float]:
    return [answer.expected for answer in checked(network, ask, [""] * len(ask)).answers]


def is_right(value: float, expected: float, digits: int) -> bool:
    """Whether the two agree to so many significant digits. Any further digits count neither way."""
    if not isfinite(value) or not expected:
        return value == expected
    # 0.1 + 0.2 − 0.3 is 0 on paper, and 6e-17 here.
    if value == 0:
        return abs(expected) < 1e-12
    half = 0.5 * 10.0 ** (Decimal(expected).adjusted() + 1 - digits)
    rounded = (f"{number:.{digits - 1}e}" for number in (value, expected))
    return abs(value - expected) <= half + NOISE * abs(expected) or len(set(rounded)) == 1


def is_short(typed: Sequence[Typed], digits: int) -> bool:
    return bool(typed) and all(one.value and one.digits < digits for one in typed)


def mark_hand_in(assignment: Assignment, hand_in: HandIn, source: str) -> Student:
    """Without its credit, which the gradebook gives."""
    texts, ask, digits = texts_of(assignment, hand_in), assignment.terms.ask, assignment.terms.digits
    network = variant_for(assignment, hand_in.student)
    expected, typed = right_answers(network, ask), list(map(readings, texts))
    right = [any(is_right(one.value, value, digits) for one in own) for own, value in zip(typed, expected, strict=True)]
    # An answer that is right to the digits required is not to be taken for an error in its further digits.
    sent = [
        f"{value:.12g}" if good and not any(one.matches(value) for one in own) else text
        for text, own, value, good in zip(texts, typed, expected, right, strict=True)
    ]
    found = checked(network, ask, sent, SLIP_BUDGET)

    # "0.5" may stand for 0.500. Then the student's own numbers must give it to those digits too.
    brief = {at for at, own in enumerate(typed) if is_short(own, digits) and not right[at]}
    short = {at for at in brief if found.answers[at].verdict in ("rounding", "follows")}
    if short:
        padded = [f"{found.answers[at].read:.{digits - 1}e}" if at in brief else text for at, text in enumerate(sent)]
        again = checked(network, ask, padded, SLIP_BUDGET).answers
        short = {at for at in short if again[at].verdict != found.answers[at].verdict}

    answers = []
    for at, marked in enumerate(found.answers):
        answer = MarkedAnswer(value=texts[at], expected=expected[at], verdict="right")
        if not right[at]:
            answer.verdict, said = judged(assignment, marked, found, at in short)
            answer.remark, answer.follows = words(*said), marked.follows if answer.verdict == "follows" else None
        if answer.verdict == "wrong" and marked.slips:
            answer.slip = named(marked.slips[0])
        answers.append(answer)
    first = found.first_wrong
    return Student(student=hand_in.student, source=source, saved=hand_in.saved, answers=answers, first_wrong=first)


def named(slip: dict[str, Any]) -> NamedSlip:
    """It is said without its place, which differs from student to student."""
    said = slip["message"] if slip["certain"] else slip["message"]["args"]["slip"]
    return NamedSlip(name=slip["name"], certain=slip["certain"], said=words(said["args"]["what"]))


def judged(assignment: Assignment, marked: Marked, found: Checked, short: bool) -> tuple[Verdict, list[Message]]:
    """The verdict on an answer that is not right to the digits required, and what to say of it."""
    too_few = message("homework.more_digits", digits=assignment.terms.digits)
    if marked.verdict in ("right", "more_digits") or (short and marked.follows is None):
        return "more_digits", [too_few]
    if marked.follows is None:
        return marked.verdict, [marked.message, *(slip["message"] for slip in marked.slips[:1])]
    source, earlier = assignment.label(marked.follows), found.answers[marked.follows].read
    # Otherwise a sheet with the same number in every box would earn many points, and with 0 nearly all.
    if earlier == 0:
        return "wrong", [message("homework.follows_zero", source=source)]
    if len({f"{one.expected:.3g}" for one in found.answers if one.read == earlier}) >= FILLER:
        return "wrong", [message("homework.follows_filler", source=source)]
    if short:
        return "more_digits", [message("homework.rests_on", source=source), too_few]
    return "follows", [message("homework.follows", source=source)]
