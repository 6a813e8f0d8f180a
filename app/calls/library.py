"""The calls that give examples, lessons and the manual: what ships, and a course's own."""

from collections.abc import Collection, Mapping

from pydantic import Field

from .. import examples, manual
from ..course import lessons
from ..document.document import open_document
from ..document.schema import Schema, place, suggestion
from ..messages import InputError, quoted
from .call import Family, Job, refusal
from .trace import written_out

calls = Family("examples")


def unknown(name: str, names: Collection[str]) -> Job:
    hint = suggestion(name, list(names))
    error = InputError(("name",), "error.unknown_value", place=place(("name",)), found=quoted(name), hint=hint)
    return Job(0, lambda: refusal(error, 404))


@calls.get("/api/examples")
def list_examples(body: bytes, query: Mapping[str, str]) -> Job:
    """List the examples"""
    return Job(0, examples.listing)


class ExampleName(Schema):
    name: str = Field(examples=["lecture"])


@calls.get("/api/examples/{name}", query=ExampleName)
def get_example(body: bytes, query: Mapping[str, str]) -> Job:
    """Get an example's document"""
    name, names = query["name"], examples.names()
    return written_out(open_document(examples.read_example(name))) if name in names else unknown(name, names)


class LessonName(Schema):
    name: str = Field(examples=["bptt"])


@calls.get("/api/lessons/{name}", query=LessonName)
def get_lesson(body: bytes, query: Mapping[str, str]) -> Job:
    """Get a lesson's file"""
    name, known = query["name"], lessons()
    return Job(0, lambda: known[name]) if name in known else unknown(name, known)


class PageName(Schema):
    name: str = Field(examples=["tour"])


@calls.get("/api/manual/{name}", query=PageName)
def get_manual_page(body: bytes, query: Mapping[str, str]) -> Job:
    """Get a page of the manual"""
    name, known = query["name"], manual.sources()
    return Job(0, lambda: manual.page(name)) if name in known else unknown(name, known)
