"""Reads nested lists of numbers, and names the entry that is wrong."""

from collections.abc import Iterator
from itertools import chain
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..messages import InputError, Location, Message, message, quoted
from .schema import place


def listed(given: Any) -> Any:
    """An array or tensor as lists; anything else as it is."""
    return given.tolist() if hasattr(given, "tolist") else given


def is_list(given: object) -> bool:
    return isinstance(given, list | tuple)


def depth_of(given: Any) -> int:
    """How deeply lists are nested, going by the first entry that is not null."""
    depth = 0
    while is_list(given := listed(given)) and depth < 8:
        depth += 1
        given = next((entry for entry in given if entry is not None), None)
    return depth


def position(loc: Location, axes: tuple[str, ...], index: tuple[int, ...]) -> Message:
    where = place(loc)
    for axis, at in zip(axes, index, strict=False):
        where = message("place.in", outer=where, inner=message(f"place.{axis}", number=at + 1))
    return where


def read_array(given: Any, loc: Location, axes: tuple[str, ...]) -> Array:
    """A read-only array with the named axes, every entry a finite number."""
    given = listed(given)
    try:
        entries: Iterator[Any] = iter([given])
        for _ in axes:
            entries = chain.from_iterable(entries)
        # NumPy alone would take "3" and true for numbers.
        plain = set(map(type, entries)) <= {float, int}
        array = np.array(given, dtype=np.float64) if plain else None
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.ndim != len(axes) or not array.size or not np.isfinite(array).all():
        check_entries(given, loc, axes, (), {})
        array = np.array(given, dtype=np.float64)
    array.flags.writeable = False
    return array


def check_entries(
    given: Any, loc: Location, axes: tuple[str, ...], index: tuple[int, ...], lengths: dict[int, int]
) -> None:
    def wrong(key: str, **args: Any) -> InputError:
        return InputError((*loc, *index), key, place=position(loc, axes, index), **args)

    given, depth = listed(given), len(index)
    if depth == len(axes):
        if isinstance(given, bool) or not isinstance(given, Real):
            raise wrong("error.type", found=quoted(given), expected=message("expected.number"))
        if (isinstance(given, int) and given.bit_length() > 1023) or not isfinite(given):
            raise wrong("error.not_finite")
        return
    if not is_list(given):
        raise wrong("error.type", found=quoted(given), expected=message(f"expected.list_of_{axes[depth]}"))
    if not given:
        raise wrong("error.empty")
    if lengths.setdefault(depth, len(given)) != len(given):
        raise wrong("error.ragged", found=len(given), expected=lengths[depth])
    for at, entry in enumerate(given):
        check_entries(entry, loc, axes, (*index, at), lengths)
