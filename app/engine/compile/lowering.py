"""Each structure as NumPy calls: for its value, and for what it passes back to one argument.

The slopes come from the tables in `scalars.py` and `folds.py`. What is decided here is only how to lay the arrays out.
"""

from collections.abc import Callable, Mapping
from functools import partial
from math import prod

import numpy as np

from ..arrays import Array, divide, multiply, put
from ..folds import FOLDS, NORMALISERS
from ..moves import MOVES
from ..scalars import SCALARS, Formula, Operand
from ..structures import Apply, Fold, Lookup, Node, Normalise, Product, Read, Regroup, Rule
from .products import contract, summing
from .reads import by_table, stored_sources, through_read
from .slots import Call, Extent, Slot, call
from .windows import Shifts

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
        folding, out = FOLDS[op.name], out.shaped(op.kept(args[0].shape))
        if folding.slope or (folding.averages and 0 in op.axes):
            return call(lambda x, y: folding.value(x, op.axes, y), args[0], out)
        total = summing(args[0], op.axes, out)
        return divided(total, prod(args[0].shape) // prod(out.shape)) if folding.averages else total
    if isinstance(op, Normalise):
        return call(partial(NORMALISERS[op.name].value, op.axis), *args, out)
    assert isinstance(op, Read | Lookup | Regroup)
    if isinstance(op, Read) and op.name == "reshape":
        return call(put, args[0].shaped(out.shape), out)
    if isinstance(op, Read) and op.name == "window":
        if (shifts := Shifts(op, out)).pays:
            return shifts.forward(args[0])
        sources, out = stored_sources(op, out)
        return call(by_table(sources, op.detail.fill), args[0], out)
    if isinstance(op, Read) and op.name in ("transpose", "index", "flip"):
        # These are views, which can be made once.
        return call(put, args[0].seen(partial(MOVES[op.name], op.detail)), out)
    return call(lambda *arrays: op.value(*arrays[:-1], out=arrays[-1]), *args, out)


def divided(total: Call, count: int) -> Call:
    function, divisor = total.function, np.array(float(count))
    return Call(lambda *arrays: divide(function(*arrays), divisor, arrays[-1]), total.operands) if count > 1 else total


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

    def like(self, node: Node) -> Slot:
        """A new slot that lies in memory as the node's value does."""
        value = self.values.get(node)
        return value.another() if value and value.order else Slot(node.shape, node.rows)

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
        if op.name == "reshape" and grad.base and grad.order and (stored := values[0].base):
            return grad.base.shaped(stored.shape).turned(values[0].order)
        if op.name == "reshape":
            return grad.shaped(arg.shape)
        if op.name == "transpose" and grad.base and grad.order:
            return grad.base
        if op.name == "transpose":
            turned = grad.seen(partial(MOVES["transpose"], np.argsort(op.detail).tolist()))
            return lambda out: [call(put, turned, out)]
        if op.name == "window" and (shifts := Shifts(op, grad)).pays:
            return shifts.backward
        sources, grad = stored_sources(op, grad)
        read_back = through_read(sources, *op.starts[at : at + 2])
        return self._summed(lambda out: [call(read_back, grad, out)], Slot(arg.shape, node.rows), arg)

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
            self.slopes[key] = call(compute, *operands, self.like(like))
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
        return summing(full, axes, out.shaped(kept))


def through_normaliser(op: Normalise, grad: Array, *arrays: Array) -> None:
    """Σᵢ gradᵢ · uᵢ(δᵢⱼ − pⱼ)"""
    u, p = NORMALISERS[op.name].parts(op.axis, *arrays[:-1])
    weighted = grad * u
    np.subtract(weighted, p * np.add.reduce(weighted, op.axis, keepdims=True), arrays[-1])


def through_lookup(op: Lookup, grad: Array, *arrays: Array) -> None:
    out = arrays[-1]
    put(np.bincount(op.sources(*arrays[:-1]) + 1, grad.ravel(), out.size + 1)[1:].reshape(out.shape), out)
