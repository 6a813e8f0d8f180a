"""Times the marking of 300 hand-ins, in processor time."""

from collections.abc import Iterator
from time import process_time
from typing import Any
from warnings import catch_warnings

import numpy as np

import backpath
from backpath.examples import example
from backpath.homework.assignment import Assignment
from backpath.homework.marks import right_answers
from backpath.homework.setting import ChoiceOptions, choices

from .documents import dense

STUDENTS = 300
HEADINGS = ("Network", "Numbers asked", f"{STUDENTS} hand-ins", "Target")
CASES = {
    "Mazur 2-2-2": (example("mazur"), 12),
    "LSTM, 2 steps": (example("gomez_lstm"), 30),
    "8-16-16-4, 4 samples": (dense([8, 16, 16, 4], 4), 40),
}


def assignment_on(document: dict[str, Any], count: int) -> dict[str, Any]:
    """Every given varies, and the numbers asked are spread over the worksheet."""
    network = backpath.load(document)
    offered = choices(network, ChoiceOptions())
    every = [box["of"] for part in offered["parts"] for row in part["rows"] for box in row]
    ask = [every[at] for at in np.linspace(0, len(every) - 1, count).astype(int)]
    with catch_warnings(action="ignore"):
        return backpath.assign(network, ask=ask, vary=[given["range"] for given in offered["givens"]])


def class_of(assignment: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The slowest kind: everyone has a fifth of their answers wrong, and no slip gives them."""
    random, ask = np.random.default_rng(0), Assignment(assignment).terms.ask
    for student in range(STUDENTS):
        answers = np.array(right_answers(backpath.variant(assignment, student), ask))
        wrong = random.choice(len(ask), len(ask) // 5, replace=False)
        answers[wrong] *= random.uniform(1.2, 3, len(wrong))
        yield backpath.hand_in(assignment, student, [f"{value:#.3g}" for value in answers])


def marking() -> Iterator[tuple[str, ...]]:
    for name, (document, count) in CASES.items():
        assignment = assignment_on(document, count)
        hand_ins, start = list(class_of(assignment)), process_time()
        assert len(backpath.mark(assignment, hand_ins).students) == STUDENTS
        yield name, str(count), f"{process_time() - start:.0f} s", "≤ 60 s"
