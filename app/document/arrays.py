"""Reads nested lists of numbers, and names the entry that is wrong."""

from itertools import chain
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..messages import InputError, Location, Message, message, quoted
from .schema import place

LISTS, NUMBERS = {list, tuple}, {float, int}


def listed(given: Any) -> Any:
    """An array or tensor as lists; anything else as it is."""
    return given.tolist() if type(given) is not list and hasattr(given, "tolist") else given


def is_list(given: object) -> bool:
    return isinstance(given, (list, tuple))


def depth_of(given: Any) -> int:
    """How deeply lists are nested, going by the first entry that is not null."""
    depth = 0
    while isinstance(given, (list, tuple)) and depth < 8:
        depth += 1
        entries, given = given, None
        for given in entries:
            if given is not None:
                break
    return depth + int(getattr(given, "ndim", 0))


def position(loc: Location, axes: tuple[str, ...], index: tuple[int, ...]) -> Message:
    where = place(loc)
    for axis, at in zip(axes, index, strict=False):
        where = message("place.in", outer=where, inner=message(f"place.{axis}", number=at + 1))
    return where


def read_array(given: Any, loc: Location, axes: tuple[str, ...]) -> Array:
    """A read-only array with the named axes, every entry a finite number."""
    array = plain_array(given, len(axes))
    if array is None:
        given = check_entries(given, loc, axes, (), {})
        array = np.array(given, dtype=np.float64)
    array.setflags(write=False)
    return array


def plain_array(given: Any, depth: int) -> Array | None:
    """The quick way, or None where something may be wrong."""
    if isinstance(given, np.ndarray):
        fits = given.dtype.kind in "fiu" and given.ndim == depth and given.size and np.isfinite(given).all()
        return np.array(given, dtype=np.float64, order="C") if fits and not np.ma.is_masked(given) else None
    entries = given if type(given) is list else listed(given)
    if type(entries) is not list:
        return None
    shape = [len(entries)]
    try:
        for _ in range(1, depth):
            if not LISTS.issuperset(map(type, entries)):
                return None
            (length,) = set(map(len, entries))
            shape.append(length)
            entries = [*chain.from_iterable(entries)]
        # NumPy alone would take "3" and true for numbers.
        if entries and NUMBERS.issuperset(map(type, entries)) and isfinite(sum(entries)):
            array = np.array(entries, np.float64)
            return array if depth == 1 else array.reshape(shape)
    except (ValueError, OverflowError):
        pass
    return None


def check_entries(
    given: Any, loc: Location, axes: tuple[str, ...], index: tuple[int, ...], lengths: dict[int, int]
) -> Any:
    """The entries, ready for `np.array`. `lengths` holds the length first seen along each axis."""

    def wrong(key: str, **args: Any) -> InputError:
        return InputError((*loc, *index), key, place=position(loc, axes, index), **args)

    given, depth = listed(given), len(index)
    if depth == len(axes):
        if isinstance(given, bool) or not isinstance(given, Real):
            raise wrong("error.type", found=quoted(given), expected=message("expected.number"))
        if (isinstance(given, int) and given.bit_length() > 1023) or not isfinite(given):
            raise wrong("error.not_finite")
        return float(given)
    if not is_list(given):
        raise wrong("error.type", found=quoted(given), expected=message(f"expected.list_of_{axes[depth]}"))
    if not given:
        raise wrong("error.empty")
    if lengths.setdefault(depth, len(given)) != len(given):
        raise wrong("error.ragged", found=len(given), expected=lengths[depth])
    row = plain_array(given, 1) if depth == len(axes) - 1 else None
    if row is not None:
        return row
    return [check_entries(entry, loc, axes, (*index, at), lengths) for at, entry in enumerate(given)]
