"""An assignment: a network, the numbers that are asked, and the givens that differ from student to student."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any

import numpy as np
from pydantic import Field, StrictBool

from ..document.address import Address, Index, locate, node_at
from ..document.document import read_document
from ..document.encoding import encode
from ..document.printing import plain
from ..document.schema import Schema, one_of, place
from ..document.symbols import symbol
from ..engine.arrays import Array
from ..engine.compile.readout import as_seen
from ..engine.losses import LOSSES
from ..engine.network import Network
from ..engine.structures import Node
from ..measure.probe import indexes_of
from ..messages import InputError, Location, quoted
from ..notations import NOTATIONS, of_call

VERSION = 1
MOST_ASKED = 400
MOST_CHOICES = 10_000
"""In one range."""
WORDS_ONLY = ("version", "title", "source", "tokens")
"""The keys of a network that change none of its numbers."""


class Range(Schema):
    """A given array whose entries are drawn for each student, from low, low + step, … up to high."""

    layer: Index | None = None
    """Left out for `inputs`, `targets` and `upstream`."""
    name: str
    index: Annotated[tuple[Index, ...], Field(max_length=10)] = ()
    """One row or one entry of it. Default: all."""
    low: float
    high: float
    step: Annotated[float, Field(gt=0)] = 0.1


class Terms(Schema):
    """What a lecturer says besides the network."""

    title: Annotated[str, Field(max_length=200)] = ""
    task: Annotated[str, Field(max_length=5000)] = ""
    """A few words for the student, as plain text."""
    ask: Annotated[list[Address], Field(min_length=1, max_length=MOST_ASKED)]
    digits: Annotated[int, Field(ge=1, le=10)] = 3
    """The significant digits to which an answer must be right."""
    hints: StrictBool = True
    """Whether the student may see each number's rule."""
    vary: Annotated[list[Range], Field(max_length=200)] = Field(default=[])
    notation: Annotated[str, one_of(NOTATIONS)] | None = None
    """That of the task and the feedback. When it is set, the default is the one in use."""


class AssignmentSchema(Terms):
    """An assignment, as its file holds it."""

    assignment: Annotated[int, Field(ge=1, le=VERSION)]
    """The version of the format."""
    network: dict[str, Any]


@dataclass(frozen=True)
class Varied:
    node: Node
    index: tuple[int, ...]
    choices: Array

    def part_of(self, network: Network) -> Array:
        """A view of the numbers that vary."""
        where: Any = (*self.index, ...)
        return np.asarray(numbers_of(network, self.node)[where])


class Assignment:
    """One that has been checked."""

    def __init__(self, given: object) -> None:
        self.terms = read_terms(given)
        try:
            self.network = read_document(self.terms.network)
        except InputError as error:
            raise error.within("network") from None
        self.positions: dict[str, int] = {}
        """Of each asked number, by its address as JSON."""
        for at, address in enumerate(self.terms.ask):
            check_asked(self.network, address, ("ask", at))
            if self.positions.setdefault(address.model_dump_json(), at) != at:
                raise InputError(("ask", at), "homework.asked_twice", place=place(("ask", at)), name=self.label(at))
        self.fingerprint = fingerprint_of(self.terms)
        self.varied = [read_range(self.network, one, ("vary", at)) for at, one in enumerate(self.terms.vary)]

    @contextmanager
    def in_notation(self) -> Iterator[None]:
        outer = of_call.set(self.terms.notation or of_call.get())
        try:
            yield
        finally:
            of_call.reset(outer)

    def symbol(self, at: int) -> str:
        """That of an asked number, as TeX."""
        with self.in_notation():
            return symbol(self.network, self.terms.ask[at])

    def label(self, at: int) -> str:
        return plain(self.symbol(at))


def read_terms(given: object) -> AssignmentSchema:
    require_format(given, "assignment")
    return AssignmentSchema.read(given)


def fingerprint_of(terms: AssignmentSchema) -> str:
    """Stands for all that decides the numbers. The words, the digits and the hints may change after it is set."""
    network = {key: value for key, value in terms.network.items() if key not in WORDS_ONLY}
    asked = sorted(spelled([one.layer, one.name, one.index, one.grad, one.updated, one.term]) for one in terms.ask)
    ranges = [[one.layer, one.name, one.index, one.low, one.high, one.step] for one in terms.vary]
    return sha256("\n".join([spelled(network), *asked, spelled(ranges)]).encode()).hexdigest()[:16]


def written(terms: Terms, network: dict[str, Any]) -> dict[str, Any]:
    """An assignment as JSON, with every term stated."""
    return {
        "assignment": VERSION,
        **terms.model_dump(mode="json", include=set(Terms.model_fields)),
        "ask": [address.written() for address in terms.ask],
        "vary": [one.model_dump(mode="json", exclude_defaults=True) | {"step": one.step} for one in terms.vary],
        "network": network,
    }


def spelled(value: object) -> str:
    """The same text whatever wrote the JSON: JavaScript writes 1.0 as 1, and −0.0 as 0."""
    floats = json.loads(encode(value), parse_int=float, parse_float=lambda text: float(text) + 0.0)
    return json.dumps(floats, sort_keys=True, separators=(",", ":"))


def require_format(given: object, kind: str) -> None:
    """This comes before the schema, since a later format may have keys that are unknown here."""
    if kind_of(given) != kind:
        raise InputError((), f"homework.no_{kind}")
    assert isinstance(given, dict)
    if type(given[kind]) in (int, float) and given[kind] > VERSION:
        raise InputError((kind,), "error.version", found=quoted(given[kind]), known=VERSION)


def kind_of(given: object) -> str | None:
    """A file says what it is by the key that holds its version."""
    return next((kind for kind in ("hand_in", "assignment") if isinstance(given, dict) and kind in given), None)


def is_given(network: Network, address: Address) -> bool:
    """For a located address. The gradient of a loss is 1 or 1/N by definition."""
    if address.grad:
        return address.layer is None and address.name in ("loss", "losses")
    return bool(node_at(network, address).role) and not address.updated


def check_asked(network: Network, address: Address, loc: Location) -> None:
    locate(network, address, loc)
    if is_given(network, address):
        raise InputError(loc, "homework.asked_given", place=place(loc), name=plain(symbol(network, address)))


def can_vary(network: Network) -> list[Node]:
    """All givens but positions, such as a token's id, and a softmax's targets, which must add up to 1."""
    graph = network.graph
    targets = None if isinstance(network.loss, str) and LOSSES[network.loss].after == "softmax" else graph.targets
    givens = [graph.inputs, *(node for at in range(len(network.layers)) for node in graph.givens(at)), targets]
    positions = indexes_of(graph)
    return [node for node in givens if node and node not in positions]


def numbers_of(network: Network, node: Node) -> Array:
    """A view of a given's numbers, with the axes that the document has."""
    return network.given(node) if isinstance(node.layer, int) else as_seen(node, network.given(node), network.steps)


def read_range(network: Network, wanted: Range, loc: Location) -> Varied:
    node = node_at(network, Address(layer=wanted.layer, name=wanted.name), loc)
    about = {"place": place(loc), "name": wanted.name}
    if node not in can_vary(network):
        raise InputError(loc, "homework.cannot_vary", **about)
    shape, index = numbers_of(network, node).shape, wanted.index
    if len(index) > len(shape) or any(at >= size for at, size in zip(index, shape, strict=False)):
        raise InputError((*loc, "index"), "error.index", name=wanted.name, found=list(index), shape=list(shape))
    # In decimal, so that three steps of 0.1 are 0.3.
    low, high, step = (Decimal(repr(number)) for number in (wanted.low, wanted.high, wanted.step))
    if not 1 <= (high - low) / step < MOST_CHOICES:
        raise InputError(loc, "homework.range", most=f"{MOST_CHOICES:,}", **about)
    choices = np.array([float(low + at * step) for at in range(int((high - low) / step) + 1)])
    if node.role == "targets":
        least, most = LOSSES[network.loss].targets if isinstance(network.loss, str) else (-np.inf, np.inf)
        if choices[0] < least or choices[-1] > most:
            raise InputError(loc, "homework.target_range", least=least, most=most, **about)
    # A weight or an input of 0 hides whatever it multiplies.
    return Varied(node, index, choices if node.role == "targets" or len(choices) == 2 else choices[choices != 0])
