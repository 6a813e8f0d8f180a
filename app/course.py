"""The lessons that ship with Backpath, and a lecturer's own folder of networks and lessons."""

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .document.document import open_document, parse_json
from .document.schema import suggestion
from .messages import InputError, quoted
from .shipped import STATIC, files_in

FOLDER = "BACKPATH_COURSE"
"""The environment variable that tells every process of a server where the course lies."""
PREFIX = "course."
"""No name that ships has it, so a later release cannot take over a course's link."""


class Course(NamedTuple):
    networks: dict[str, Any]
    lessons: dict[str, Any]
    paths: dict[str, Path]


def name_of(path: Path) -> str:
    """ "Week 3.json" is "course.week-3" on every system: macOS stores an accent apart from its letter."""
    return PREFIX + "-".join(re.findall(r"\w+", unicodedata.normalize("NFC", path.stem).lower()))


def in_order(path: Path) -> list[str]:
    """Week 2 comes before week 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(9), part.lower()) for part in path.with_suffix("").parts]


def in_file(path: Path, error: InputError) -> InputError:
    return InputError((), "error.course_file", file=str(path), cause=error.message)


@cache
def read_course(folder: str | None) -> Course:
    found = Course({}, {}, {})
    for path in sorted(files_in(Path(folder), ".json", ".JSON") if folder else [], key=in_order):
        name = name_of(path)
        if name in found.paths:
            raise InputError((), "error.course_twice", file=str(path), other=str(found.paths[name]), name=name)
        found.paths[name] = path
        try:
            given = parse_json(path.read_bytes())
        except InputError as error:
            raise in_file(path, error) from None
        if isinstance(given, dict):
            given["title"] = given.get("title") or path.stem
        (found.lessons if isinstance(given, dict) and "steps" in given else found.networks)[name] = given
    return found


def course() -> Course:
    """Empty unless a folder has been named."""
    return read_course(os.environ.get(FOLDER))


@cache
def shipped_lessons() -> dict[str, Any]:
    """In the order in which they build on each other."""
    names = "neuron", "backpropagation", "graphs", "convolution", "bptt", "attention"
    return {name: parse_json((STATIC / "lessons" / f"{name}.json").read_bytes()) for name in names}


def lessons() -> dict[str, Any]:
    return course().lessons | shipped_lessons()


def check_lesson(lesson: dict[str, Any], networks: list[str]) -> None:
    """What the menu needs, and that each network opens. The page checks the rest when the lesson is started."""
    title, steps = lesson["title"], lesson["steps"]
    texts = title.values() if isinstance(title, dict) else [title]
    if not all(isinstance(text, str) for text in texts) or not isinstance(steps, list) or not steps:
        raise InputError((), "lesson.not_one")
    for number, step in enumerate(steps, 1):
        if not isinstance(step, dict) or (number == 1 and not step.get("network")):
            raise InputError((), "lesson.fault", step=number, name="network")
        network = step.get("network")
        try:
            if isinstance(network, str) and network not in networks:
                hint = suggestion(PREFIX + network if PREFIX + network in networks else network, networks)
                raise InputError((), "error.course_network", found=quoted(network), hint=hint)
            if network and not isinstance(network, str):
                open_document(network)
        except InputError as error:
            raise InputError((), "error.course_step", step=number, cause=error.message) from None


def use_course(folder: Path, examples: Sequence[str]) -> None:
    """Checks every file, and adds the course to this process and to those that it starts.

    Its lessons may use its own networks and those named in `examples`.
    """
    found = read_course(str(folder.resolve()))
    if not found.paths:
        raise InputError((), "error.course_empty", folder=str(folder))
    for name, path in found.paths.items():
        try:
            if name in found.lessons:
                check_lesson(found.lessons[name], [*found.networks, *examples])
            else:
                open_document(found.networks[name])
        except InputError as error:
            raise in_file(path, error) from None
    os.environ[FOLDER] = str(folder.resolve())
