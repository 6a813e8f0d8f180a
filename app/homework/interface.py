"""Homework from Python: set it, draw a student's numbers, hand in, and mark a pile."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any
from warnings import warn

from ..document.document import load
from ..document.limits import LIMITS
from ..engine.network import Network
from ..messages import InputError
from .assignment import Assignment, Terms, fingerprint_of, kind_of, read_terms
from .gradebook import Gradebook, Grading, Skipped, gradebook
from .marks import Student, mark_hand_in, words
from .pile import Found, Pile, Source
from .setting import try_out, write_assignment
from .task import now, read_hand_in, write_hand_in
from .variants import variant_for

Progress = Callable[[int, int], object] | None

FOREIGN = ("homework.foreign", "homework.other_edition", "homework.other_assignment")


def assign(network: Network, **terms: Any) -> dict[str, Any]:
    """An assignment, to be saved as JSON. Takes `ask`, `vary`, `title`, `task`, `digits`, `hints` and `notation`.

    It warns if students' numbers could not be kept clear of kinks, saturation and gradients that round to 0.
    """
    written = write_assignment(load(network), Terms.read(terms))
    for warning in try_out(Assignment(written)):
        warn(warning["text"], stacklevel=2)
    return written


def open_assignment(source: Source) -> Assignment:
    found = list(Pile(LIMITS["body"]).read_all([source]))
    if len(found) == 1 and (problem := found[0].problem) and problem.message["key"] != "homework.no_hand_in":
        raise problem
    return Assignment(found[0].content if len(found) == 1 else None)


def variant(assignment: Source, student: str | int) -> Network:
    """The network with this student's own numbers."""
    return variant_for(open_assignment(assignment), str(student))


def hand_in(assignment: Source, student: str | int, answers: Sequence[object]) -> dict[str, Any]:
    """A hand-in, to be saved as JSON. `answers` are numbers or texts in the order of `ask`, with None for a blank."""
    written = write_hand_in(open_assignment(assignment), str(student), answers) | {"saved": now()}
    read_hand_in(written)
    return written


def mark(
    assignment: Source,
    hand_ins: Source | Iterable[Source],
    progress: Progress = None,
    **grading: Any,
) -> Gradebook:
    """Mark files, folders, zips, links or dicts. `progress` is told how many are done, of how many.

    Takes `follow_through`, the credit for a step that follows rightly from an error, and the feedback's `language`.
    """
    sources = [hand_ins] if isinstance(hand_ins, dict | str | PathLike) else hand_ins
    return mark_sources(open_assignment(assignment), sources, Grading.read(grading), progress)


def mark_sources(assignment: Assignment, sources: Iterable[Source], grading: Grading, progress: Progress) -> Gradebook:
    return gradebook(assignment, *mark_pile(assignment, list(Pile().read_all(sources)), progress), grading)


def mark_pile(
    assignment: Assignment, pile: Sequence[Found], progress: Progress = None
) -> tuple[list[Student], list[Skipped]]:
    students, skipped = [], []
    for done, found in enumerate(pile, 1):
        try:
            if found.problem:
                raise found.problem
            if kind_of(found.content) != "assignment":
                with assignment.in_notation():
                    students.append(mark_hand_in(assignment, read_hand_in(found.content), found.source))
            elif fingerprint_of(read_terms(found.content)) != assignment.fingerprint:
                raise InputError((), "homework.other_assignment")
        except InputError as error:
            skipped.append(skipping(found.source, error))
        if progress:
            progress(done, len(pile))
    return students, skipped


def skipping(source: str, error: InputError) -> Skipped:
    kind = "foreign" if error.message["key"] in FOREIGN else "damaged"
    return Skipped(source=source, kind=kind, reason=words(error.message))
