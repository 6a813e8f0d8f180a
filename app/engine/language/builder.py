"""Adds nodes to a graph, one structure at a time, and finds their shapes. No array of a result is allocated."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from ..arrays import Shape
from ..scalars import SCALARS
from ..structures import COPY, Apply, Fold, Given, Labels, Node, Normalise, Operation, Place, Product, Read, Rows
from .mistakes import Mistake, enforce, spelled


class Builder:
    """An operand is a node, a number, or a list of operands."""

    def __init__(self, training: bool = True) -> None:
        self.training = training
        self.nodes: list[Node] = []
        self.layer: Place = None
        self.entries = 0
        self.truths: set[Node] = set()
        """The comparisons, and what is only moved or copied from one."""
        self.joined = 0
        """How many parts have gone into lists and concatenations. Each takes as much work as an operation."""
        self.known: dict[Node, float] = {}
        """The single numbers that follow from literals alone, and so can serve as an axis, a size or an index."""
        self.followed: list[tuple[Node, Node, float]] = []
        """As in `Graph`."""

    def add(
        self, op: Operation, args: Sequence[Node], shape: Shape, rows: Rows | None = None, *, traced: bool = True
    ) -> Node:
        # Parameters have a limit of their own, which the document enforces before it draws them.
        self.entries += 0 if isinstance(op, Given) and op.role == "parameter" else prod(shape)
        enforce("operations", len(self.nodes) + self.joined + 1)
        enforce("axes", len(shape))
        enforce("entries", self.entries)
        if 0 in shape:
            raise Mistake("no_entries", shape=spelled(shape))
        rows = rows or next((arg.rows for arg in args if arg.rows != "shared"), "shared")
        self.nodes.append(Node(op, tuple(args), tuple(shape), rows, self.layer, traced=traced))
        if self.truths and (isinstance(op, Read) or op == COPY) and args[0] in self.truths:
            self.truths.add(self.nodes[-1])
        return self.nodes[-1]

    def constant(self, numbers: Any) -> Node:
        array = np.asarray(numbers, dtype=np.float64)
        array.setflags(write=False)
        node = self.add(Given("constant", array), (), array.shape, traced=False)
        if not array.shape:
            self.known[node] = float(array)
        return node

    def node(self, operand: Any) -> Node:
        if isinstance(operand, Node):
            return operand
        if is_literal(operand):
            shape_of_literal(operand)
            return self.constant(operand)
        if isinstance(operand, list) and operand:
            return self.join("stack", operand, 0)
        raise Mistake("not_a_number")

    def whole(self, given: Any) -> int:
        """A whole number that is known before anything is run."""
        value = self.known.get(given) if isinstance(given, Node) else given
        if not isinstance(value, int | float) or isinstance(value, bool) or not abs(value) < 2**31 or value % 1:
            raise Mistake("not_whole")
        return int(value)

    def wholes(self, given: Any) -> Shape:
        return tuple(map(self.whole, given if isinstance(given, list | tuple) else [given]))

    def axis(self, given: Any, shape: Shape, more: int = 0) -> int:
        """Counted from 0. `more` allows for an axis that is yet to be made."""
        axis, count = self.whole(given), len(shape) + more
        if not -count <= axis < count:
            raise Mistake("axis", axis=axis, shape=spelled(shape))
        return axis % count

    def axes(self, given: Any, shape: Shape) -> Shape:
        """None means all."""
        found = range(len(shape)) if given is None else [self.axis(axis, shape) for axis in self.wholes(given)]
        if len(set(found)) < len(found):
            raise Mistake("axis_twice")
        return tuple(found)

    def apply(self, name: str, *operands: Any) -> Node:
        args = [self.node(operand) for operand in operands]
        node = self.add(Apply(name), args, broadcast([arg.shape for arg in args]))
        if all(arg in self.known for arg in args):
            with np.errstate(all="ignore"):
                SCALARS[name].value(*(np.array([self.known[arg]]) for arg in args), out := np.empty(1))
            self.known[node] = float(out[0])
        return node

    def fold(self, name: str, operand: Any, axis: Any = None, keepdims: Any = False) -> Node:
        x = self.node(operand)
        op = Fold(name, tuple(sorted(axis + 1 for axis in self.axes(axis, x.shape))))
        left = tuple(size for axis, size in enumerate(x.shape, 1) if axis not in op.axes)
        return self.add(op, [x], op.kept(x.shape) if truth(keepdims, "keepdims") else left)

    def normalise(self, name: str, operand: Any, axis: Any) -> Node:
        z = self.node(operand)
        return self.add(Normalise(name, self.axis(axis, z.shape) + 1), [z], z.shape)

    def product(self, a: Node, left: Labels, b: Node, right: Labels, result: Labels) -> Node:
        sizes: dict[int, int] = {}
        for label, size in zip(left + right, a.shape + b.shape, strict=True):
            sizes[label] = max(size, sizes.get(label, 1))
        return self.add(Product(left, right, result), [a, b], tuple(sizes[label] for label in result))

    def matmul(self, first: Any, second: Any) -> Node:
        a, b = self.node(first), self.node(second)
        if not fits_matmul(a.shape, b.shape):
            raise Mistake("matmul" if a.shape and b.shape else "matmul_number", **both(a.shape, b.shape))
        batch = tuple(range(4, 4 + len(broadcast([a.shape[:-2], b.shape[:-2]]))))
        left, right = (*batch, 1, 2)[-len(a.shape) :], (*batch, 2, 3)[-len(b.shape) :] if len(b.shape) > 1 else (2,)
        return self.product(a, left, b, right, (*batch, *(label for label in (1, 3) if label in left + right)))

    def read(self, name: str, detail: Any, args: Sequence[Node], shape: Shape, *, traced: bool = True) -> Node:
        return self.add(Read(name, detail, tuple(arg.shape for arg in args)), args, shape, traced=traced)

    def reshape(self, a: Node, shape: Shape, *, traced: bool = True) -> Node:
        return self.read("reshape", shape, [a], shape, traced=traced)

    def transpose(self, a: Node, axes: Shape) -> Node:
        return self.read("transpose", axes, [a], tuple(a.shape[axis] for axis in axes))

    def join(self, name: str, operands: Any, axis: Any) -> Node:
        """`name` is "concat" or "stack"."""
        if not isinstance(operands, list | tuple) or not operands:
            raise Mistake("not_a_list", name=name)
        self.joined += len(operands)
        args = [self.node(operand) for operand in operands]
        first, stacks = args[0].shape, name == "stack"
        if not (stacks or first):
            raise Mistake("concat_numbers")
        at = self.axis(axis, first, stacks)
        after = at if stacks else at + 1
        for other in (arg.shape for arg in args):
            if len(other) != len(first) or other[:at] + other[after:] != first[:at] + first[after:]:
                raise Mistake("join", name=name, **both(first, other))
        length = len(args) if stacks else sum(arg.shape[at] for arg in args)
        return self.read(name, at, args, (*first[:at], length, *first[after:]))


def truth(given: Any, name: str) -> bool:
    if given not in (True, False):
        raise Mistake("not_a_truth", name=name)
    return bool(given)


def both(left: Shape, right: Shape) -> dict[str, str]:
    return {"left": spelled(left), "right": spelled(right)}


def fits_matmul(a: Shape, b: Shape) -> bool:
    return bool(a and b) and a[-1] == b[-2:][0]


def broadcast(shapes: Sequence[Shape]) -> Shape:
    found = shapes[0]
    for shape in shapes[1:]:
        if shape != found:
            length = max(len(found), len(shape))
            pairs = list(zip(*((1,) * (length - len(one)) + one for one in (found, shape)), strict=True))
            if any(a != b and 1 not in (a, b) for a, b in pairs):
                raise Mistake("broadcast", **both(found, shape))
            found = tuple(map(max, pairs))
    return found


def is_literal(operand: Any) -> bool:
    return all(map(is_literal, operand)) if isinstance(operand, list) else type(operand) in (float, int, bool)


def shape_of_literal(literal: Any) -> Shape:
    if not isinstance(literal, list):
        return ()
    shapes = [shape_of_literal(entry) for entry in literal]
    for shape in shapes:
        if shape != shapes[0]:
            raise Mistake("ragged", **both(shapes[0], shape))
    found = (len(literal), *(shapes[0] if shapes else ()))
    enforce("axes", len(found))
    return found
