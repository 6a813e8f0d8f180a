"""A tensor of the whole batch, as the term for one sample and the place of the samples among its axes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array, Shape
from .terms import (
    ATOM,
    PRODUCT,
    MixesSamples,
    Term,
    Unsupported,
    constant,
    indexed,
    is_constant,
    joined,
    reshaped,
    transposed,
)


class Batch(NamedTuple):
    """Where the samples lie. After `view(-1, n)` they share their axis with others."""

    axis: int
    samples: int
    outer: int = 1
    """The length of what was merged in before them."""

    def at(self, axis: int) -> "Batch":
        return self._replace(axis=axis)

    def sample_first(self, array: Array) -> Array:
        before, after = array.shape[: self.axis], array.shape[self.axis + 1 :]
        apart = array.reshape(*before, self.outer, self.samples, -1, *after)
        return np.moveaxis(apart, self.axis + 1, 0).reshape(self.samples, *own_shape(array.shape, self))


def own_shape(shape: Shape, batch: Batch | None) -> Shape:
    if batch is None:
        return shape
    rest = shape[batch.axis] // batch.samples
    return (*shape[: batch.axis], *[rest] * (rest > 1), *shape[batch.axis + 1 :])


@dataclass(frozen=True, eq=False)
class Tensor:
    term: Term
    shape: Shape
    batch: Batch | None = None
    pooled: str | None = None
    """`sum` or `mean`, if the tensor is that of the term over all samples, as a loss is."""

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dropped(self) -> int | None:
        """The axis that the term lacks."""
        return self.batch.axis if self.batch and self.shape[self.batch.axis] == self.batch.samples else None

    def axis(self, dim: int) -> int:
        """The term's axis for PyTorch's `dim`."""
        dim %= max(1, self.ndim)
        if self.batch and dim == self.batch.axis:
            raise MixesSamples
        return dim - (self.dropped is not None and self.dropped < dim)

    def called(self, name: str) -> "Tensor":
        self.term.called(name)
        return self


def tensor(given: Any) -> Tensor:
    return given if isinstance(given, Tensor) else Tensor(term := constant(given), term.shape)


def made(form: str, args: Sequence[Term], shape: Shape, batch: Batch | None, level: int = ATOM) -> Tensor:
    return Tensor(Term(form, tuple(args), own_shape(shape, batch), level), shape, batch)


def common_batch(operands: Sequence[Tensor], ndim: int) -> Batch | None:
    found = {one.batch.at(one.batch.axis + ndim - one.ndim) for one in operands if one.batch}
    if len(found) > 1:
        raise MixesSamples
    return found.pop() if found else None


def for_one_sample(a: Tensor, shape: Shape, batch: Batch | None) -> Term:
    """The term of an operand that is broadcast to `shape`."""
    if batch is None or (axis := batch.axis - len(shape) + a.ndim) < 0:
        return a.term
    if a.batch:
        if a.shape[axis] != shape[batch.axis]:
            raise MixesSamples
        return a.term
    if a.shape[axis] == 1:
        return indexed(a.term, axis, 0) if shape[batch.axis] == batch.samples else a.term
    if is_constant(a.term):
        rows = batch.at(axis).sample_first(np.asarray(a.term.array))
        if (rows == rows[0]).all():
            return constant(rows[0], a.term.name)
        return Term("", (), rows.shape[1:], kind="constant", array=rows, by_sample=True)
    raise MixesSamples


def pointwise(form: str, *given: Any, level: int = ATOM) -> Tensor:
    operands = [tensor(one) for one in given]
    shape = np.broadcast_shapes(*(one.shape for one in operands))
    batch = common_batch(operands, len(shape))
    found = made(form, [for_one_sample(one, shape, batch) for one in operands], shape, batch, level)
    found.term.kind = "pointwise"
    return found


def reshape(a: Tensor, shape: Shape) -> Tensor:
    batch = None
    if a.batch:
        lead, samples = prod(a.shape[: a.batch.axis]) * a.batch.outer, a.batch.samples
        fitting = [
            Batch(axis, samples, lead // prod(shape[:axis]))
            for axis in range(len(shape))
            if lead % prod(shape[:axis]) == 0 and prod(shape[: axis + 1]) % (lead * samples) == 0
        ]
        # A single sample needs no axis.
        batch = next((one for one in fitting if samples > 1 or shape[one.axis] == 1), None)
        if batch is None and samples > 1:
            raise MixesSamples
    return Tensor(reshaped(a.term, own_shape(shape, batch)), shape, batch)


def permute(a: Tensor, dims: Sequence[int]) -> Tensor:
    order, gone = [dim % a.ndim for dim in dims], a.dropped
    own = tuple(dim - (gone is not None and gone < dim) for dim in order if dim != gone)
    batch = a.batch and a.batch.at(order.index(a.batch.axis))
    return Tensor(transposed(a.term, own), tuple(a.shape[dim] for dim in order), batch)


def swap(a: Tensor, dim0: int = 0, dim1: int = -1) -> Tensor:
    order = list(range(a.ndim))
    order[dim0], order[dim1] = order[dim1], order[dim0]
    return permute(a, order)


def move(a: Tensor, source: int, destination: int) -> Tensor:
    order = list(range(a.ndim))
    order.insert(destination % a.ndim, order.pop(source))
    return permute(a, order)


def take(a: Tensor, dim: int, part: int | slice) -> Tensor:
    dim %= a.ndim
    chosen = range(a.shape[dim])[part]
    if chosen == range(a.shape[dim]):
        return a
    if isinstance(chosen, range) and not chosen:
        raise Unsupported("an empty slice")
    kept = [len(chosen)] if isinstance(chosen, range) else []
    shape = (*a.shape[:dim], *kept, *a.shape[dim + 1 :])
    if a.batch and a.batch.axis == dim and a.shape[dim] == 1:
        return Tensor(a.term, shape)
    batch = a.batch and a.batch.at(a.batch.axis - (not kept and dim < a.batch.axis))
    return Tensor(indexed(a.term, a.axis(dim), chosen), shape, batch)


def join(how: str, parts: Sequence[Tensor], dim: int) -> Tensor:
    parts = [part for part in parts if prod(part.shape)]
    first, new = parts[0], how == "stack"
    dim, batch = dim % (first.ndim + new), common_batch(parts, first.ndim)
    length = len(parts) if new else sum(part.shape[dim] for part in parts)
    shape = (*first.shape[:dim], length, *first.shape[dim + (not new) :])
    terms = [for_one_sample(part, part.shape, batch) for part in parts]
    found = Tensor(first.term, shape, batch and batch.at(batch.axis + (new and dim <= batch.axis)))
    return replace(found, term=joined(how, terms, found.axis(dim)))


def matmul(a: Tensor, other: Tensor) -> Tensor:
    b, lead = other, np.broadcast_shapes(a.shape[:-2], other.shape[:-2])
    shape = (*lead, *a.shape[-2:-1], *(b.shape[-1:] if b.ndim > 1 else ()))
    a.axis(-1), b.axis(-min(2, b.ndim))
    if b.batch is None and b.ndim <= 2:
        return made("{0:2} @ {1:1}", [a.term, b.term], shape, a.batch, PRODUCT)
    if a.batch is None and a.ndim <= 2 == b.ndim and b.batch:
        return made("{0:2} @ {1:1}", [a.term, b.term], shape, b.batch.at(len(shape) - 1), PRODUCT)
    if a.ndim == 1:
        return reshape(matmul(reshape(a, (1, *a.shape)), b), shape)
    batch = common_batch([a, b], len(shape))
    if batch and batch.axis >= len(lead):
        raise MixesSamples
    return made("{0:2} @ {1:1}", [for_one_sample(one, shape, batch) for one in (a, b)], shape, batch, PRODUCT)


def fold(name: str, a: Tensor, dim: Any = None, keepdim: bool = False, more: str = "") -> Tensor:
    asked = [dim] if isinstance(dim, int) else dim or range(a.ndim)
    dims, batch = sorted(one % max(1, a.ndim) for one in asked), a.batch
    shape = tuple(1 if at in dims else size for at, size in enumerate(a.shape) if keepdim or at not in dims)
    if batch and batch.axis in dims:
        if prod(shape) > 1 or name not in ("sum", "mean"):
            raise MixesSamples
        term = Term(f"{name}({{0}})", (a.term,), ()) if a.term.shape else a.term
        return Tensor(term, shape, None, name)
    axes = tuple(a.axis(one) for one in dims)
    over = "" if len(axes) >= len(a.term.shape) else f", axis={axes[0] if len(axes) == 1 else axes}"
    if batch and not keepdim:
        batch = batch.at(batch.axis - sum(one < batch.axis for one in dims))
    return made(f"{name}({{0}}{over}{', keepdims=True' * keepdim}{more})", [a.term], shape, batch)


def along(name: str, a: Tensor, dim: int) -> Tensor:
    """A softmax or its logarithm."""
    last = (axis := a.axis(dim)) == len(a.term.shape) - 1
    found = made(f"{name}({{0}}{'' if last else f', axis={axis}'})", [a.term], a.shape, a.batch)
    found.term.kind = "pointwise" if last else ""
    return found
