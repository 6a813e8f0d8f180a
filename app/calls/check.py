"""The calls behind "Check my work"."""

from collections.abc import Mapping

from .. import examples
from ..check.exercises import ExerciseOptions, exercise
from ..check.marking import CheckOptions, Marking
from ..check.worksheet import MOST_BOXES, WorksheetOptions, worksheet
from ..document.document import write_document
from .call import Family, Job, json_body, read_network_and

calls = Family("check")

ANSWERS = [
    {"of": {"layer": 1, "name": "a", "index": [0, 0]}, "value": "0.751"},
    {"of": {"layer": 1, "name": "W", "index": [0, 0], "grad": True}, "value": "0.4398"},
    {"of": {"layer": 1, "name": "W", "index": [0, 0], "updated": True}, "value": "0.1801"},
]
EXAMPLE = {"network": examples.read_example("mazur"), "answers": ANSWERS, "optimizer": {"name": "sgd", "lr": 0.5}}


@calls.post("/api/check", json_body(EXAMPLE, CheckOptions))
def check_answers(body: bytes, query: Mapping[str, str]) -> Job:
    """Mark a student's answers

    Answers `{"answers": [{"correct", "expected", "slips", "verdict", "follows", "msg"}], "first_wrong", "complete"}`.
    The mark of a whole array also has its `name`, and its `difference` from the right one.
    """
    marking = Marking(*read_network_and(CheckOptions, body))
    return Job(marking.work, marking.run)


BOX_WORK = 100_000


@calls.post("/api/worksheet", json_body({"network": EXAMPLE["network"]}, WorksheetOptions))
def list_worksheet(body: bytes, query: Mapping[str, str]) -> Job:
    """List the numbers to work out, in order and without their answers

    Answers `{"given", "conditions", "parts": [{"phase", "place", "rows": [[{"of", "tex", "array"}]]}], "reach"}`.
    """
    network, options = read_network_and(WorksheetOptions, body)
    return Job(BOX_WORK * (MOST_BOXES + len(options.also)), lambda: worksheet(network, options))


EXERCISE_WORK = 500_000_000
"""Networks are drawn until one is instructive, which can take hundreds of tries."""


@calls.get("/api/exercise", query=ExerciseOptions)
def new_exercise(body: bytes, query: Mapping[str, str]) -> Job:
    """Make a practice network from a seed"""
    return Job(EXERCISE_WORK, lambda: write_document(exercise(**query)))
