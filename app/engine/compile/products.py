"""A sum of products as one call to BLAS. Its gradients are such sums too, with the roles changed."""

from collections.abc import Sequence
from math import prod

import numpy as np

from ..arrays import Array, Shape, add_up
from ..structures import Labels
from .slots import Call, Slot, call

ROW = 0
Factor = tuple[Slot, Labels]
"""An array, and the labels of one row's axes."""
MOST_ONES = 4096
"""A sum of up to so many numbers is a product with ones, which BLAS finds in a third of the time."""


def as_stored(slot: Slot, labels: Labels) -> Factor:
    """A transposed view is its base, with the labels in another order."""
    if not (slot.base and slot.order):
        return slot, labels
    return as_stored(slot.base, tuple(labels[slot.order.index(axis)] for axis in range(len(labels))))


def is_run(part: list[int], labels: list[int]) -> bool:
    return any(labels[at : at + len(part)] == part for at in range(len(labels) + 1))


class Contraction:
    """result = Σ left · right, over the labels that the result lacks, the rows among them."""

    def __init__(self, *factors: Factor) -> None:
        self.sizes, self.slots, self.labels = {ROW: -1}, list[Slot](), list[list[int]]()
        for slot, own in (as_stored(*factor) for factor in factors):
            # An axis of length 1 is broadcast or summed alone, and can be left out either way.
            long = {label: size for label, size in zip(own, slot.shape, strict=True) if size > 1}
            self.sizes |= long
            self.slots.append(slot)
            self.labels.append([ROW] * (slot.rows != "shared") + list(long))
        a, b, out = self.labels
        self.summed = [label for label in a if label not in out]
        self.batch = [label for label in out if label in a and label in b]
        self.own = [[label for label in out if label in one and label not in self.batch] for one in (a, b)]
        """The result's labels that come from the left alone, and those from the right."""

    def size(self, labels: Sequence[int]) -> int:
        return -1 if ROW in labels else prod(self.sizes[label] for label in labels)

    def matrix(self, which: int, down: list[int], across: list[int]) -> Slot | None:
        """The array as a matrix, if that takes no copy."""
        slot, labels, shape = self.slots[which], self.labels[which], (self.size(down), self.size(across))
        if labels == down + across:
            return slot if (shape[0], *slot.shape) == (-1, shape[1]) else slot.seen(lambda x: x.reshape(shape))
        if labels == across + down:
            return slot.seen(lambda x: x.reshape(shape[::-1]).T)
        return None

    def as_matrices(self) -> Call | None:
        for first, second in () if self.batch else ((0, 1), (1, 0)):
            down, across = self.own[first], self.own[second]
            if self.labels[2] == down + across and ROW not in across:
                one, other = self.matrix(first, down, self.summed), self.matrix(second, self.summed, across)
                if one and other and (found := self.matrix(2, down, across)):
                    return call(np.ndarray.dot, one, other, found)
        return None

    def stack(self, which: int, groups: list[list[int]]) -> Slot:
        """The array as `[row, *groups]`. A group that it lacks has length 1."""
        labels = self.labels[which]
        places = [labels.index(group[0]) if group and group[0] in labels else -1 for group in groups]
        stored = sorted(range(len(groups)), key=places.__getitem__)
        shape = [self.size(groups[at]) if places[at] >= 0 else 1 for at in stored]
        axes = [0, *(stored.index(at) + 1 for at in range(len(groups)))]
        return self.slots[which].seen(lambda x: x.reshape(-1, *shape).transpose(axes))

    def as_stacks(self) -> Call | None:
        """Each row as a stack of matrices, if that takes no copy."""
        a, b, out, summed, *own = (
            [one for one in some if one != ROW] for some in (*self.labels, self.summed, *self.own)
        )
        if not (is_run(summed, a) and is_run(summed, b) and {*a, *b} == {*out, *summed}):
            return None
        down, across = own
        if not (is_run(down, a) and is_run(down, out) and is_run(across, b) and is_run(across, out)):
            return None
        outer = [[label] for label in self.batch if label != ROW]
        ends = (down, summed), (summed, across), (down, across)
        stacks = [self.stack(which, [*outer, *last]) for which, last in enumerate(ends)]
        if ROW not in self.summed:
            return call(np.matmul, *stacks) if ROW in self.labels[2] or ROW not in self.labels[1] else None
        if self.size(out) > 2 * (self.size(a) + self.size(b)):
            return None
        return call(summed_stacks, *stacks)

    def by_copying(self) -> Call:
        """The axes are first put into three groups each."""

        def grouping(labels: list[int], *groups: list[int]) -> tuple[list[int], list[int], list[int]]:
            order = [labels.index(label) for group in groups for label in group]
            return [self.sizes[label] for label in labels], order, list(map(self.size, groups))

        (a, b, out), (from_a, from_b) = self.labels, self.own
        a_shape, a_order, a_groups = grouping(a, self.batch, from_a, self.summed)
        b_shape, b_order, b_groups = grouping(b, self.batch, self.summed, from_b)
        shape, order, groups = grouping(out, self.batch, from_a, from_b)
        as_grouped, in_place = [shape[axis] for axis in order], order == sorted(order)

        def stacked(x: Array, y: Array, found: Array) -> None:
            x = x.reshape(a_shape).transpose(a_order).reshape(a_groups)
            y = y.reshape(b_shape).transpose(b_order).reshape(b_groups)
            if in_place:
                np.matmul(x, y, found.reshape(groups))
            else:
                found.reshape(shape).transpose(order)[...] = np.matmul(x, y).reshape(as_grouped)

        return call(stacked, *self.slots)


def summed_stacks(x: Array, y: Array, out: Array) -> None:
    add_up(np.matmul(x, y), 0, None, out, True)


def contract(left: Factor, right: Factor, result: Factor) -> Call:
    found = Contraction(left, right, result)
    return found.as_matrices() or found.as_stacks() or found.by_copying()


def summing(full: Slot, axes: Shape, out: Slot) -> Call:
    """`out` has a 1 for each of `axes`, where the rows are axis 0."""
    labels = tuple(range(1, len(full.shape) + 1))
    within = tuple(axis for axis in axes if axis)
    lengths = tuple(full.shape[axis - 1] for axis in within)
    # BLAS takes whole arrays only, which a gate's part of a wide one is not.
    if prod(lengths) <= MOST_ONES and not (full.itself.base or out.itself.base):
        ones = Slot(lengths, full.rows if 0 in axes else "shared", 1.0)
        if found := Contraction((full, labels), (ones, within), (out, labels)).as_matrices():
            return found
        if 0 in axes and within == labels[-len(within) :] and not full.order:
            # A convolution's bias, which is summed over both ends.
            last, size = np.ones(prod(lengths)), prod(out.shape)
            operands = full.seen(lambda x: x.reshape(-1, len(last))), Slot((), full.rows, 1.0), out.seen(np.ravel)
            return call(lambda x, first, y: first.dot(x.dot(last).reshape(-1, size), y), *operands)
    return call(lambda x, y: add_up(x, axes, None, y, True), full, out)
