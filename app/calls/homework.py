"""The calls that set homework, give a student their task, and mark what is handed in."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO
from typing import Annotated, Any
from zipfile import ZipFile, ZipInfo

from pydantic import Field

from ..check.varying.trials import likely_work, sweep_work
from ..check.worksheet import MOST_BOXES
from ..document.document import parse_json, write_document
from ..document.encoding import encode
from ..document.limits import LIMITS, enforce
from ..document.schema import Schema
from ..homework.assignment import Assignment, Terms, kind_of, written
from ..homework.gradebook import Grading, Skipped, gradebook
from ..homework.interface import mark_pile, skipping
from ..homework.marks import SLIP_BUDGET, Student
from ..homework.pile import MOST_FILES, Found, Pile, is_zip
from ..homework.setting import TRIAL_STUDENTS, ChoiceOptions, choices, try_out, write_assignment
from ..homework.task import read_hand_in, task_for
from ..homework.variants import draws_for
from ..messages import InputError
from .call import Body, Family, Job, json_body, read_network_and
from .check import BOX_WORK

calls = Family("homework")

NETWORK = {"equations": "q = x + y\nf = q * z", "values": {"x": -2, "y": 5, "z": -4}}
ASK = [{"layer": 0, "name": "f"}, {"layer": 0, "name": "x", "grad": True}]
TERMS = {"title": "Week 1", "ask": ASK, "vary": [{"layer": 0, "name": "z", "low": -9, "high": 9, "step": 1}]}
ASSIGNMENT = {"assignment": 1, **TERMS, "network": NETWORK}
ANSWERS = [{"of": ASK[0], "value": "-6"}]
HAND_IN = {"hand_in": 1, "assignment": "59fbe5711d650b5b", "student": "s1024", "answers": ANSWERS}

BYTE_WORK = 1000
ZIP_WORK = 2_000_000_000
"""A zip's size says little of how long it takes."""
ANSWER_WORK = 20_000
MOST_SWEEPS = 4
"""Finding one student's numbers may take as long as this many of the largest traces."""
MOST_MARKING = 100 * LIMITS["work"]
"""For one call: enough for a whole class on a small network."""
MOST_ASSIGNMENTS = 5
"""Of the different assignments in one zip, no more are opened."""


class OnAssignment(Schema):
    assignment: dict[str, Any]
    """As its file holds it."""

    def opened(self) -> Assignment:
        try:
            return Assignment(self.assignment)
        except InputError as error:
            raise error.within("assignment") from None


def variant_work(assignment: Assignment) -> int:
    work = sweep_work(assignment.network) * (draws_for(assignment.network) if assignment.varied else 1)
    enforce("work", work // MOST_SWEEPS)
    return work


@calls.post("/api/homework/choices", json_body({"network": NETWORK}, ChoiceOptions))
def list_choices(body: bytes, query: Mapping[str, str]) -> Job:
    """List the numbers that an assignment can ask, and the givens that it can vary

    Answers `{"parts", "abridged", "givens": [{"tex", "range"}]}`. The parts are a worksheet's, with each `value`.
    """
    network, options = read_network_and(ChoiceOptions, body)
    return Job(BOX_WORK * (MOST_BOXES + len(options.also)) + sweep_work(network), lambda: choices(network, options))


@calls.post("/api/homework/set", json_body({"network": NETWORK, **TERMS}, Terms))
def set_homework(body: bytes, query: Mapping[str, str]) -> Job:
    """Make an assignment of a network

    Answers `{"assignment", "fingerprint", "warnings"}`. The warnings come from trying it on made-up students.
    """
    made = write_assignment(*read_network_and(Terms, body))
    assignment = Assignment(made)
    answer = {"assignment": made, "fingerprint": assignment.fingerprint}
    return Job(TRIAL_STUDENTS * variant_work(assignment), lambda: answer | {"warnings": try_out(assignment)})


class TaskOptions(OnAssignment):
    student: str
    """A name or an id. Letter case and spaces do not matter."""


@calls.post("/api/homework/task", Body(TaskOptions, {"assignment": ASSIGNMENT, "student": "s1024"}))
def get_task(body: bytes, query: Mapping[str, str]) -> Job:
    """Give a student their own numbers

    Answers `{"network", "given", "conditions", "parts", "hand_in", "key", "abridged"}`, without any answers.
    `hand_in` is a hand-in whose values are still to be filled in.
    """
    options = TaskOptions.read(parse_json(body))
    assignment = options.opened()
    return Job(variant_work(assignment) + BOX_WORK * MOST_BOXES, lambda: task_for(assignment, options.student))


class FileName(Schema):
    name: Annotated[str, Field(max_length=1000)] = "file"
    """One that ends in .zip is read as a zip."""


def sorted_out(found: list[Found]) -> dict[str, list[Any]]:
    kinds: dict[str, list[Any]] = {"assignments": [], "hand_ins": [], "skipped": []}
    opened: list[object] = []
    for one in found:
        try:
            if one.problem:
                raise one.problem
            if kind_of(one.content) != "assignment":
                read_hand_in(one.content)
                kinds["hand_ins"].append({"source": one.source, "content": one.content})
            elif one.content not in opened:
                if len(opened) == MOST_ASSIGNMENTS:
                    raise InputError((), "homework.other_assignment")
                opened.append(one.content)
                own = Assignment(one.content)
                entry = {"source": one.source, "content": written(own.terms, own.terms.network)}
                about = {"fingerprint": own.fingerprint, "network": write_document(own.network)}
                kinds["assignments"].append(entry | about)
        except InputError as error:
            kinds["skipped"].append(skipping(one.source, error))
    return kinds


@calls.post("/api/homework/read", Body(None, encode(HAND_IN).decode(), media_type="text/plain"), query=FileName)
def read_pile(body: bytes, query: Mapping[str, str]) -> Job:
    """Find the assignments and hand-ins in a file, a zip or a text with links

    The body is the file's bytes. Answers `{"assignments", "hand_ins", "skipped"}`, and each entry has its `source`.
    """
    name = FileName.read(dict(query)).name
    work = ZIP_WORK if is_zip(name) else BYTE_WORK * len(body)
    return Job(work, lambda: sorted_out(Pile(LIMITS["body"]).read(name, BytesIO(body))))


class Handed(Schema):
    source: str = ""
    """What to call it in the lists, such as its file's name."""
    content: Any
    """The hand-in."""


class MarkOptions(OnAssignment, Grading):
    hand_ins: Annotated[list[Handed], Field(max_length=MOST_FILES)] = Field(default=[])
    students: Annotated[list[Student], Field(max_length=MOST_FILES)] = Field(default=[])
    """From earlier answers, to go into the same gradebook."""
    skipped: Annotated[list[Skipped], Field(max_length=MOST_FILES)] = Field(default=[])
    """Likewise."""


def zipped(files: dict[str, str]) -> str:
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(ZipInfo(name), text)
    return b64encode(content.getvalue()).decode()


PILE = {"assignment": ASSIGNMENT, "hand_ins": [{"source": "s1024.json", "content": HAND_IN}]}


@calls.post("/api/homework/mark", Body(MarkOptions, PILE))
def mark_homework(body: bytes, query: Mapping[str, str]) -> Job:
    """Mark hand-ins

    Answers `{"students", "skipped", "mean", "questions", "first_wrong", "slips", "csv", "feedback_zip", …}`. To show
    progress, send a few hand-ins at a time, and at the end all the `students` and `skipped` that came back.
    """
    options = MarkOptions.read(parse_json(body))
    assignment = options.opened()
    pile = [Found(one.source or f"#{at}", one.content) for at, one in enumerate(options.hand_ins, 1)]

    def run() -> dict[str, Any]:
        students, skipped = mark_pile(assignment, pile)
        book = gradebook(assignment, options.students + students, options.skipped + skipped, options)
        return vars(book) | {"feedback_zip": zipped(book.feedback_files())}

    each = variant_work(assignment) + min(likely_work(assignment.network), 2 * SLIP_BUDGET)
    if len(pile) * each > MOST_MARKING:
        raise InputError(("hand_ins",), "homework.mark_in_parts", most=MOST_MARKING // each)
    return Job(len(pile) * each + ANSWER_WORK * len(options.students) * len(assignment.terms.ask), run)
