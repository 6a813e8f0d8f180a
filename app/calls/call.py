"""How a call is declared: its arguments, its cost and its answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ..document.document import Document, parse_json, read_document
from ..document.encoding import encode
from ..document.schema import Schema, place, unknown_key
from ..engine.network import Network
from ..messages import InputError, message, quoted

JSON = "application/json"


class Answer(NamedTuple):
    status: int
    media_type: str
    content: bytes
    """Text is in UTF-8."""


def refusal(error: InputError, status: int = 422) -> Answer:
    """`message` is `msg` before it is put into words, so that the page can show it in its own language."""
    return Answer(status, JSON, encode({"detail": [{"loc": error.loc, "msg": str(error), "message": error.message}]}))


@dataclass(slots=True)
class Job:
    """A checked request."""

    work: int
    """About how many multiplications `run` takes; see `document/limits.py`."""
    run: Callable[[], Any]
    """Gives a value to send as JSON, or text if the call answers with that, or a finished `Answer`."""
    background: bool = False
    """Whether it is a stretch of a run, whose sender will ask for the next at once. No edit may wait for it."""


class BackgroundWork(Exception):
    """A job for the background was offered to a caller that takes none."""


Prepare = Callable[[bytes, Mapping[str, str]], Job]
"""Turns a body and a query into a job, or raises `InputError`. Its docstring documents the call."""


@dataclass(frozen=True)
class Body:
    """What a call is sent."""

    schema: type[Schema] | None
    """None for the bytes of a file."""
    example: Any
    beside_network: bool = False
    """Whether the schema's fields stand beside `network`, a document."""
    media_type: str = JSON


def json_body(example: Any, options: type[Schema] | None = None) -> Body:
    """A body that is the document or, with `options`, those fields beside a `network`."""
    return Body(options or Document, example, beside_network=options is not None)


@dataclass(frozen=True)
class Call:
    path: str
    """It may end in "/{name}", which is then handed over in the query."""
    family: str
    prepare: Prepare
    body: Body | None
    query: type[Schema] | None
    answer: str
    """The media type."""

    @property
    def method(self) -> str:
        return "POST" if self.body else "GET"


@dataclass(frozen=True)
class Family:
    """The calls of one file. Its methods are decorators."""

    name: str
    members: list[Call] = field(default_factory=list)

    def post(
        self, path: str, body: Body | None, *, query: type[Schema] | None = None, answer: str = JSON
    ) -> Callable[[Prepare], Prepare]:
        def declare(prepare: Prepare) -> Prepare:
            self.members.append(Call(path, self.name, prepare, body, query, answer))
            return prepare

        return declare

    def get(self, path: str, *, query: type[Schema] | None = None) -> Callable[[Prepare], Prepare]:
        return self.post(path, None, query=query)


Options = TypeVar("Options", bound=Schema)


def document_in(body: bytes) -> Any:
    """For a call without options. Its document may be wrapped as `{"network": document}`, like that of the others."""
    given = parse_json(body)
    return given["network"] if isinstance(given, dict) and given.keys() == {"network"} else given


def read_network_and(options: type[Options], body: bytes) -> tuple[Network, Options]:
    """Read a body of the form `{"network": document, …}`, whose other keys are the fields of `options`."""
    given = parse_json(body)
    if not isinstance(given, dict):
        raise InputError((), "error.type", place=place(()), found=quoted(given), expected=message("expected.object"))
    for key in given:
        if key != "network" and key not in options.model_fields and "layers" not in given:
            raise unknown_key((), key, ["network", *options.model_fields])
    if "network" not in given:
        raise InputError(("network",), "error.missing", place=place(()), key="network")
    try:
        network = read_document(given.pop("network"))
    except InputError as error:
        raise error.within("network") from None
    return network, options.read(given)
