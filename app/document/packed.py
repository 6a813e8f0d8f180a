"""JSON whose large arrays follow it as bytes, since writing and reading digits takes longer than tracing them.

A packet is `MARK`, the length of the JSON in four bytes, the JSON, and float64 numbers, all little-endian. In the JSON,
`{"$numbers": [start, *shape]}` stands for an array of those numbers. `static/js/model/packed.js` is the other end.
"""

from collections.abc import Callable
from itertools import count
from math import prod
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..messages import InputError
from .encoding import encode

MARK, KEY, PACKED = b"\x93BPK", "$numbers", "application/vnd.backpath.packed"
FEWEST = 256
"""A smaller array is written out."""
MOST_AXES = 16


def pack(value: Any, skip: str = "") -> bytes:
    """Plain JSON if no array is large. The large ones are counted in `at`; where `skip` has a 1, the start is null."""
    arrays: list[Array] = []
    counter, filled = count(), 0

    def stand_in(array: Any) -> Any:
        nonlocal filled
        if array.size < FEWEST or array.dtype != np.float64:
            return array.tolist()
        at, start = next(counter), None
        if skip[at : at + 1] != "1":
            arrays.append(np.ascontiguousarray(array, "<f8"))
            start, filled = filled, filled + array.size
        return {KEY: [start, *array.shape], "at": at}

    text = encode(value, stand_in)
    if not next(counter):
        return text
    # A browser reads numbers in place only from a multiple of eight.
    text += b" " * (-len(text) % 8)
    return b"".join([MARK, len(text).to_bytes(4, "little"), text, *(array.data for array in arrays)])


def unpack(content: bytes, parse: Callable[[bytes], Any]) -> Any:
    """The value, with NumPy arrays in it. `parse` reads the JSON."""
    end = 8 + int.from_bytes(content[4:8], "little")
    if end > len(content) or (len(content) - end) % 8:
        raise InputError((), "error.packed")
    numbers = np.frombuffer(content, "<f8", offset=end)
    taken = 0

    def filled(given: Any) -> Any:
        nonlocal taken
        if type(given) is list:
            return [*map(filled, given)] if given and type(given[0]) is dict else given
        if type(given) is not dict:
            return given
        if KEY not in given:
            return {key: filled(entry) for key, entry in given.items()}
        place = given[KEY]
        if type(place) is not list or not 1 < len(place) <= 1 + MOST_AXES or {*map(type, place)} != {int}:
            raise InputError((), "error.packed")
        start, *shape = place
        # No number stands for several, or a small body could make a great deal of work.
        taken += (size := prod(shape))
        if start < 0 or min(shape) < 1 or max(start + size, taken) > len(numbers):
            raise InputError((), "error.packed")
        return numbers[start : start + size].reshape(shape)

    return filled(parse(content[8:end]))
