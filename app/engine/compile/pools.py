"""Lays small arrays end to end, so that one call finds the slopes of an activation in all layers."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from itertools import accumulate
from math import prod

from ..arrays import Array
from .slots import Call, Slot

WIDEST = 16
"""For a wider layer, a call's own cost no longer counts."""


def pooled(calls: list[Call], taken: Collection[Slot]) -> list[Call]:
    """The calls work entry by entry, and none reads what another fills. Slots that are `taken` stay where they are."""
    groups: defaultdict[object, list[Call]] = defaultdict(list)
    seen, found = set(taken), list[Call]()
    for one in calls:
        out, own = one.operands[-1], set(one.operands)
        alike = all((slot.shape, slot.rows) == (out.shape, out.rows) for slot in own)
        free = not any(slot.base or slot.fill is not None or slot in seen for slot in own)
        if alike and free and len(own) == len(one.operands) and prod(out.shape) <= WIDEST:
            groups[one.function, out.rows].append(one)
            seen |= own
        else:
            found.append(one)
    for first, *others in groups.values():
        columns = zip(*(one.operands for one in (first, *others)), strict=True)
        found.append(Call(first.function, tuple(map(pool_of, columns))) if others else first)
    return found


def pool_of(members: tuple[Slot, ...]) -> Slot:
    """Each member becomes a run of the pool's memory, with all its rows."""
    ends = [0, *accumulate(prod(slot.shape) for slot in members)]
    pool = Slot((ends[-1],), members[0].rows)
    for slot, start, stop in zip(members, ends, ends[1:], strict=False):
        slot.base, slot.view = pool, partial(run_of, start, stop, slot.shape)
    return pool


def run_of(start: int, stop: int, shape: tuple[int, ...], pool: Array) -> Array:
    return pool.reshape(-1)[len(pool) * start : len(pool) * stop].reshape(-1, *shape)
