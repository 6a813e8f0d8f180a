"""Expressions of the language for one sample, as a graph that is not yet cut into layers or lines."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array, Shape

ATOM, POWER, PRODUCT, SUM, COMPARISON = range(5)
"""How loosely an expression binds. In a form, `{0:2}` brackets an argument that is looser than a product."""


class MixesSamples(Exception):
    """With the samples along the axis that was tried, one sample's numbers depend on another's."""


class Unsupported(Exception):
    """An operation, or the option of it that the argument names, has no counterpart in the language."""


class Piece(NamedTuple):
    """A parameter or buffer, or some of its rows."""

    term: "Term"
    rows: slice | None = None


@dataclass
class Offer:
    """A built-in layer that computes a term from `source`."""

    source: "Term"
    layer: dict[str, Any]
    pieces: dict[str, Piece] = field(default_factory=dict)
    stepwise: bool = False
    """Whether it may be given a sequence step by step."""
    needs_steps: bool = False


@dataclass(eq=False)
class Term:
    form: str
    args: tuple["Term", ...]
    shape: Shape
    level: int = ATOM
    kind: str = ""
    """input, target, parameter, buffer, constant, pointwise, reshape, transpose or stack, where that matters."""
    name: str = ""
    """PyTorch's for a parameter or buffer. Any other term that has one gets a line of its own."""
    array: Array | None = None
    frozen: bool = False
    by_sample: bool = False
    """Whether `array` has a sample axis before its shape."""
    axes: Shape = ()
    """The order of a transpose, or the axis of a stack."""
    module: str | None = None
    """The path of the module that computes it."""
    closes: bool = False
    """Whether it is the input or the result of a module that is made of others."""
    offers: list[Offer] = field(default_factory=list)
    order: int = field(default_factory=count().__next__)

    def __post_init__(self) -> None:
        self.varies: bool = self.kind == "input" or any(arg.varies for arg in self.args)
        self.scores: bool = self.kind == "target" or any(arg.scores for arg in self.args)
        self.learns: bool = self.kind in ("parameter", "buffer") or any(arg.learns for arg in self.args)

    def called(self, name: str) -> "Term":
        self.name = self.name or name * bool(self.args)
        return self

    def offer(self, offer: Offer) -> None:
        if all(piece.term.kind in ("parameter", "buffer") for piece in offer.pieces.values()):
            self.offers.append(offer)


def reached(*ends: Term, stop: Container[Term] = ()) -> list[Term]:
    """All that these are computed from, in the order of computation."""
    found, waiting = set(ends), list(ends)
    while waiting:
        if (term := waiting.pop()) not in stop:
            waiting += set(term.args) - found
            found.update(term.args)
    return sorted(found, key=lambda term: term.order)


def constant(numbers: Any, name: str = "") -> Term:
    array = np.array(numbers, dtype=np.float64)
    return Term("", (), array.shape, kind="constant", name=name, array=array)


def is_constant(term: Term) -> bool:
    return term.kind == "constant" and not term.by_sample


def listed(numbers: Any) -> str:
    return ", ".join(map(str, numbers))


def unshaped(term: Term) -> Term:
    return term.args[0] if term.kind == "reshape" else term


def reshaped(term: Term, shape: Shape) -> Term:
    if shape == term.shape:
        return term
    if is_constant(term):
        return constant(np.reshape(np.asarray(term.array), shape), term.name)
    if shape == (term := unshaped(term)).shape:
        return term
    form = "flatten({0})" if len(shape) == 1 else f"reshape({{0}}, {listed(shape)})" if shape else "squeeze({0})"
    return Term(form, (term,), shape, kind="reshape")


def transposed(term: Term, order: Shape) -> Term:
    if term.kind == "transpose":
        term, order = term.args[0], tuple(term.axes[axis] for axis in order)
    shape, long = tuple(term.shape[axis] for axis in order), [axis for axis in order if term.shape[axis] > 1]
    if long == sorted(long):
        return reshaped(term, shape)
    moved = [at for at, axis in enumerate(order) if at != axis]
    form = f"swapaxes({{0}}, {listed(moved)})" if len(moved) == 2 else f"transpose({{0}}, {listed(order)})"
    if moved == [len(order) - 2, len(order) - 1]:
        form = "{0:0}.T" if len(order) == 2 else "{0:0}.mT"
    return Term(form, (term,), shape, kind="transpose", axes=order)


def indexed(term: Term, axis: int, part: int | range) -> Term:
    """`part` counts from 0."""
    length, rest = term.shape[axis], term.shape[axis + 1 :]
    shape = (*term.shape[:axis], *([len(part)] if isinstance(part, range) else []), *rest)
    if isinstance(part, int) and term.kind == "stack" and term.axes == (axis,) and not term.offers:
        return term.args[part]
    if prod(shape) == prod(term.shape) and not (term.offers and isinstance(part, int)):
        return reshaped(term, shape)
    if is_constant(term):
        return constant(np.take(np.asarray(term.array), part, axis), term.name)
    if isinstance(part, range):
        text = f"{part.start or ''}:{part.stop if part.stop < length else ''}" + f":{part.step}" * (part.step > 1)
    else:
        text = str(-1 if part == length - 1 else part)
    return Term(f"{{0:0}}[{':, ' * axis}{text}]", (term,), shape)


def joined(how: str, terms: list[Term], axis: int) -> Term:
    """`how` is concat or stack."""
    first = terms[0].shape
    length = len(terms) if how == "stack" else sum(term.shape[axis] for term in terms)
    shape = (*first[:axis], length, *first[axis + (how == "concat") :])
    if len(terms) == 1 and how == "concat":
        return terms[0]
    form = f"{how}([{listed(f'{{{at}}}' for at in range(len(terms)))}]{f', axis={axis}' * bool(axis)})"
    return Term(form, tuple(terms), shape, kind=how, axes=(axis,))


@dataclass(frozen=True)
class Written:
    """An expression's text, which a form brackets where it must."""

    text: str
    level: int = ATOM

    def __format__(self, loosest: str) -> str:
        return f"({self.text})" if loosest and self.level > int(loosest) else self.text
