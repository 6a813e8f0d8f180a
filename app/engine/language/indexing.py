"""`a[…]`, as NumPy means it: positions, slices, new axes, lists of positions, and positions that are computed."""

from typing import Any

import numpy as np

from ..structures import Given, Lookup, Node
from .builder import Builder, broadcast
from .mistakes import Mistake, spelled


def index(build: Builder, operand: Any, parts: list[Any]) -> Node:
    a = build.node(operand)
    used = sum(part is not None and part is not Ellipsis for part in parts)
    if not parts or used > len(a.shape) or sum(part is Ellipsis for part in parts) > 1:
        raise Mistake("indexes", found=used, shape=spelled(a.shape))
    every = [slice(None)] * (len(a.shape) - used)
    parts = [one for part in parts for one in (every if part is Ellipsis else [part])]
    sizes, plain, shape = iter(a.shape), list[Any](), list[int]()
    arrays: dict[int, Node] = {}
    """The indexes that are arrays or computed, by the axis that is left for each."""
    picked = []
    for at, part in enumerate(parts):
        size = 1 if part is None else next(sizes)
        if isinstance(part, slice):
            part = slice(*(None if one is None else build.whole(one) for one in (part.start, part.stop, part.step)))
            if part.step == 0:
                raise Mistake("step_zero")
            size = len(range(size)[part])
        elif isinstance(part, list) or (isinstance(part, Node) and part not in build.known) or is_mask(build, part):
            arrays[len(shape)], part = positions(build, part, size), slice(None)
            picked.append(at)
        elif part is not None:
            plain.append(within(build.whole(part), size))
            picked.append(at)
            continue
        plain.append(part)
        shape.append(size)
    shape += sizes
    if not arrays:
        return build.read("index", tuple(plain), [a], tuple(shape))

    # NumPy moves the picked axes to the front when a slice stands between them, which is rarely what was meant.
    together = picked if any(node.shape for node in arrays.values()) else list(arrays)
    if together[-1] - together[0] >= len(together):
        raise Mistake("indexes_apart")
    if tuple(shape) != a.shape or any(part != slice(None) for part in plain):
        a = build.read("index", tuple(plain), [a], tuple(shape), traced=False)
    first, own = min(arrays), broadcast([node.shape for node in arrays.values()])
    return build.add(Lookup(first + 1), [a, *arrays.values()], (*shape[:first], *own, *shape[first + len(arrays) :]))


def positions(build: Builder, part: Any, size: int) -> Node:
    node = build.node(part)
    if is_mask(build, part):
        raise Mistake("mask_index")
    if isinstance(node.op, Given) and node.op.constant is not None:
        for position in np.unique(node.op.constant).tolist():
            within(build.whole(position), size)
    return node


def is_mask(build: Builder, part: Any) -> bool:
    """NumPy would keep the entries where it is true, and so the shape would depend on the numbers."""
    if isinstance(part, list):
        return any(is_mask(build, entry) for entry in part)
    return isinstance(part, bool) or (isinstance(part, Node) and part in build.truths)


def within(position: int, size: int) -> int:
    if not -size <= position < size:
        raise Mistake("position", found=position, size=size, last=size - 1)
    return position
