"""A sum of products as one call to BLAS. Its gradients are such sums too, with the roles changed."""

from math import prod

import numpy as np

from ..arrays import Array
from ..structures import Labels
from .slots import Call, Slot, call

ROW = 0
Factor = tuple[Slot, Labels]
"""An array, and the labels of one row's axes."""


def contract(left: Factor, right: Factor, result: Factor) -> Call:
    """result = Σ left · right, over the labels that the result lacks, the rows among them."""
    sizes = {ROW: -1}
    each: list[list[int]] = []
    for slot, own in (left, right, result):
        # An axis of length 1 is broadcast or summed alone, and can be left out either way.
        long = {label: size for label, size in zip(own, slot.shape, strict=True) if size > 1}
        sizes |= long
        each.append([ROW] * (slot.rows != "shared") + list(long))
    a, b, out = each

    def size(labels: list[int]) -> int:
        return -1 if ROW in labels else prod(sizes[label] for label in labels)

    def matrix(slot: Slot, labels: list[int], down: list[int], across: list[int]) -> Slot | None:
        """The array as a matrix, if that takes no copy."""
        if labels == down + across:
            shape = size(down), size(across)
            return slot if (shape[0], *slot.shape) == (-1, shape[1]) else slot.seen(lambda x: x.reshape(shape))
        if labels == across + down:
            return slot.seen(lambda x: x.reshape(size(across), size(down)).T)
        return None

    summed = [label for label in a if label not in out]
    batch = [label for label in out if label in a and label in b]
    from_a, from_b = ([label for label in out if label in one and label not in batch] for one in (a, b))
    pairs = [(left[0], a, from_a), (right[0], b, from_b)]
    for (first, labels, down), (second, others, across) in () if batch else (pairs, pairs[::-1]):
        if out == down + across and ROW not in across:
            one, other = matrix(first, labels, down, summed), matrix(second, others, summed, across)
            if one and other and (found := matrix(result[0], out, down, across)):
                return call(np.ndarray.dot, one, other, found)

    # Otherwise the axes are first put into three groups each, for a stack of products.
    def grouping(labels: list[int], *groups: list[int]) -> tuple[list[int], list[int], list[int]]:
        order = [labels.index(label) for group in groups for label in group]
        return [sizes[label] for label in labels], order, [size(group) for group in groups]

    a_shape, a_order, a_groups = grouping(a, batch, from_a, summed)
    b_shape, b_order, b_groups = grouping(b, batch, summed, from_b)
    shape, order, groups = grouping(out, batch, from_a, from_b)
    as_grouped, in_place = [shape[axis] for axis in order], order == sorted(order)

    def stacked(x: Array, y: Array, found: Array) -> None:
        x = x.reshape(a_shape).transpose(a_order).reshape(a_groups)
        y = y.reshape(b_shape).transpose(b_order).reshape(b_groups)
        if in_place:
            np.matmul(x, y, found.reshape(groups))
        else:
            found.reshape(shape).transpose(order)[...] = np.matmul(x, y).reshape(as_grouped)

    return call(stacked, left[0], right[0], result[0])
