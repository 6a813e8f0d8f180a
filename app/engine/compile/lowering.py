"""Each structure as NumPy calls: for its value, and for what it passes back to one argument.

The slopes come from the tables in `scalars.py` and `folds.py`. What is decided here is only how to lay the arrays out.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from math import prod

import numpy as np

from ..arrays import Array, Positions, add_up, divide, multiply, put
from ..folds import FOLDS, NORMALISERS
from ..moves import MOVES
from ..scalars import SCALARS, Formula, Operand
from ..structures import Apply, Fold, Lookup, Node, Normalise, Product, Read, Regroup, Rule
from .products import contract
from .slots import Call, Extent, Slot, call

MOST_REMEMBERED = 100_000

Filler = Callable[[Slot], list[Call]]
"""Gives the calls that fill a slot."""


def value_call(rule: Rule, args: list[Slot], out: Slot) -> Call:
    op = rule.op
    if isinstance(op, Apply):
        function = SCALARS[op.name].value
        if isinstance(function, np.ufunc) and out.shape:
            # NumPy is quicker with a lone number than with an array of one that it has to broadcast.
            args = [arg.seen(np.squeeze) if arg.rows == "shared" and not arg.shape else arg for arg in args]
        return call(function, *(arg.aligned(len(out.shape)) for arg in args), out)
    if isinstance(op, Product):
        return contract((args[0], op.left), (args[1], op.right), (out, op.result))
    if isinstance(op, Fold):
        fold = FOLDS[op.name].value
        return call(lambda x, y: fold(x, op.axes, y), args[0], out.shaped(op.kept(args[0].shape)))
    if isinstance(op, Normalise):
        return call(partial(NORMALISERS[op.name].value, op.axis), *args, out)
    assert isinstance(op, Read | Lookup | Regroup)
    if isinstance(op, Read) and op.name == "reshape":
        return call(np.positive, args[0].shaped(out.shape), out)
    if isinstance(op, Read) and op.name == "window":
        return call(by_table(op), args[0], out)
    if isinstance(op, Read) and op.name in ("transpose", "index", "flip"):
        # These are views, which can be made once.
        return call(np.positive, args[0].seen(partial(MOVES[op.name], op.detail)), out)
    return call(lambda *arrays: op.value(*arrays[:-1], out=arrays[-1]), *args, out)


def by_table(op: Read) -> Callable[[Array, Array], None]:
    """Looking each position up is quicker than padding an array and copying short runs out of it."""
    padding = np.flatnonzero(op.sources < 0)

    def read(x: Array, out: Array) -> None:
        rows = out.reshape(len(out), -1)
        x.reshape(len(out), -1).take(op.sources, 1, rows, "clip")
        if len(padding):
            rows[:, padding] = op.detail.fill

    return read


class Passing:
    """Writes the calls by which a gradient passes from a node to its arguments."""

    def __init__(self, values: Mapping[Node, Slot], every_slope: bool = False) -> None:
        self.values, self.every_slope = values, every_slope
        self.slopes: dict[tuple[Node, int, bool], Call] = {}
        """The calls that fix the slopes, by node, argument, and whether it is of a steadied node as written."""
        self.spares: dict[tuple[object, ...], Slot] = {}
        self.looping = False
        """Whether the calls being written run once a step."""

    def spare(self, purpose: str, like: Slot | Node, fill: float | None = None) -> Slot:
        """A slot for what is used at once, and so can be shared."""
        rows: Extent = "one step" if self.looping and like.rows == "step" else like.rows
        return self.spares.setdefault((purpose, like.shape, rows), Slot(like.shape, rows, fill))

    def share(self, node: Node, rule: Rule, at: int, grad: Slot) -> Slot | Filler:
        """What `node`, whose gradient is `grad`, adds to the gradient of an argument. A slot is that share as it is."""
        op, arg = rule.op, rule.args[at]
        values = [self.values.get(one, grad) for one in (*rule.args, node)]
        if isinstance(op, Apply):
            return self._of_apply(node, rule, at, grad, values)
        if isinstance(op, Product):
            labels = op.left, op.right
            return lambda out: [contract((grad, op.result), (values[1 - at], labels[1 - at]), (out, labels[at]))]
        if isinstance(op, Fold):
            return self._of_fold(node, op, arg, grad.shaped(op.kept(arg.shape)), values)
        if isinstance(op, Normalise):
            return lambda out: [call(partial(through_normaliser, op), grad, *values, out)]
        if isinstance(op, Lookup):
            return lambda out: [call(partial(through_lookup, op), grad, *values[:-1], out)]
        if isinstance(op, Regroup):
            back = Regroup("step" if op.into == "sample" else "sample")
            return lambda out: [call(lambda g, found: back.value(g, out=found), grad, out)]
        assert isinstance(op, Read)
        if op.name == "reshape":
            return grad.shaped(arg.shape)
        if op.name == "transpose":
            turned = grad.seen(partial(MOVES["transpose"], np.argsort(op.detail).tolist()))
            return lambda out: [call(np.positive, turned, out)]
        return self._summed(lambda out: [call(through_read(op, at), grad, out)], Slot(arg.shape, node.rows), arg)

    def _of_apply(self, node: Node, rule: Rule, at: int, grad: Slot, values: list[Slot]) -> Slot | Filler:
        assert isinstance(rule.op, Apply)
        slope, arg = SCALARS[rule.op.name].slopes[at], rule.args[at]
        values = [value.aligned(len(node.shape)) for value in values]
        key = node, at, rule.op != node.op
        if isinstance(slope, Formula):
            factor = self._slope(key, slope.compute, values, node)
        elif isinstance(slope, Operand) and self.every_slope:
            factor = self._slope(key, np.positive, [values[slope.position]], node)
        elif isinstance(slope, Operand):
            factor = values[slope.position]
        elif self.every_slope:
            factor = self._slope(key, partial(put, slope), [], node)
        elif slope != 1:
            factor = Slot((), "shared", slope).seen(np.squeeze)
        elif (arg.shape, arg.rows) == (node.shape, node.rows):
            return grad
        else:
            return lambda out: [self._sum(grad, out)]
        return self._summed(lambda out: [call(multiply, grad, factor, out)], node, arg)

    def _of_fold(self, node: Node, op: Fold, arg: Node, grad: Slot, values: list[Slot]) -> Filler:
        folding = FOLDS[op.name]
        if rule := folding.slope:
            operands = [values[0], values[1].shaped(grad.shape)]
            factor = self._slope((node, 0, False), lambda x, y, out: rule(x, op.axes, y, out), operands, arg)
        elif folding.averages and 0 in op.axes:
            return lambda out: [call(lambda g, found: divide(g, found.size // node.size, found), grad, out)]
        elif folding.averages:
            factor = Slot((), "shared", node.size / arg.size).seen(np.squeeze)
        else:
            return lambda out: [call(put, grad, out)]
        return lambda out: [call(multiply, grad, factor, out)]

    def _slope(self, key: tuple[Node, int, bool], compute: object, operands: list[Slot], like: Node) -> Slot:
        assert callable(compute)
        if key not in self.slopes:
            self.slopes[key] = call(compute, *operands, Slot(like.shape, like.rows))
        return self.slopes[key].operands[-1]

    def _summed(self, fill: Filler, full: Node | Slot, arg: Node) -> Filler:
        """What was broadcast on the way forward is summed on the way back."""
        if (arg.shape, arg.rows) == (full.shape, full.rows):
            return fill
        return lambda out: [*fill(spare := self.spare("broadcast", full)), self._sum(spare, out)]

    def _sum(self, full: Slot, out: Slot) -> Call:
        over_rows = out.rows == "shared" and full.rows != "shared"
        if over_rows and prod(full.shape) == prod(out.shape):
            ones = self.spare("ones", Slot((), full.rows), 1.0)
            return call(np.ndarray.dot, ones, full.shaped((prod(full.shape),)), out.seen(np.ravel))
        kept = (1,) * (len(full.shape) - len(out.shape)) + out.shape
        axes = (0,) * over_rows + tuple(axis for axis, size in enumerate(kept, 1) if size == 1)
        return call(lambda x, y: add_up(x, axes, None, y, True), full, out.shaped(kept))


def through_normaliser(op: Normalise, grad: Array, *arrays: Array) -> None:
    """Σᵢ gradᵢ · uᵢ(δᵢⱼ − pⱼ)"""
    u, p = NORMALISERS[op.name].parts(op.axis, *arrays[:-1])
    weighted = grad * u
    np.subtract(weighted, p * np.add.reduce(weighted, op.axis, keepdims=True), arrays[-1])


def through_lookup(op: Lookup, grad: Array, *arrays: Array) -> None:
    out = arrays[-1]
    put(np.bincount(op.sources(*arrays[:-1]) + 1, grad.ravel(), out.size + 1)[1:].reshape(out.shape), out)


def through_read(op: Read, at: int) -> Callable[[Array, Array], object]:
    """Each entry's gradient goes back to where the entry was read, and adds up where one was read twice."""
    start, stop = op.starts[at : at + 2]
    size, targets = stop - start, np.flatnonzero((op.sources >= start) & (op.sources < stop))
    sources = op.sources[targets] - start
    reads = np.bincount(sources, minlength=size)
    if (reads == 1).all():
        order = targets[sources.argsort()]
        return lambda grad, out: grad.reshape(len(out), -1).take(order, 1, out.reshape(len(out), -1), "clip")

    def scatter(grad: Array, out: Array) -> None:
        out.fill(0)
        out.reshape(len(out), -1)[:, sources] = grad.reshape(len(out), -1)[:, targets]

    if reads.max() <= 1:
        return scatter
    # Padding, and what belongs to other arguments, is gathered in one more place than the argument has.
    places = np.full(len(op.sources), size)
    places[targets] = sources

    @lru_cache(maxsize=1)
    def every(rows: int) -> Positions:
        return np.ravel(places + np.arange(rows)[:, None] * (size + 1))

    def gather(grad: Array, out: Array) -> None:
        rows = len(out)
        where = (every if rows * len(places) <= MOST_REMEMBERED else every.__wrapped__)(rows)
        out.reshape(rows, -1)[...] = np.bincount(where, grad.ravel(), rows * (size + 1)).reshape(rows, -1)[:, :size]

    return gather
