"""An array as a student gives it, with how precisely it is meant."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any, Self

import numpy as np

from ...document.arrays import listed
from ...engine.arrays import Array, Mask, Shape, quietly
from ...messages import InputError
from .pasted import readings

OWN_NOISE, SHARED_NOISE = 1e-4, 1e-5
"""Code in 32 bits may be off by these shares: of an entry itself, and of the largest in its array."""
MOST_DECIMALS, MOST_DIGITS = 12, 5
"""Past these, rounding is lost in that noise."""
MOST_AXES = 4
"""The axes of an array with more are not tried in other orders."""


@dataclass(frozen=True)
class Submitted:
    values: Array
    half: Array
    """For each entry, half a unit in the last place that the array gives."""
    decimals: int
    digits: int
    """The most significant digits of any entry."""

    @property
    def coarse(self) -> bool:
        """Whole numbers, and numbers of one digit, are taken as exact."""
        return self.decimals == 0 or self.digits < 2

    @cached_property
    def tolerance(self) -> Array:
        size = np.abs(np.nan_to_num(self.values, posinf=0, neginf=0))
        return np.asarray((not self.coarse) * self.half + OWN_NOISE * size + SHARED_NOISE * size.max())

    def differs(self, other: Array, slack: Array | float = 0.0) -> Mask:
        close = np.abs(self.values - other) <= self.tolerance + slack
        return np.asarray(~(close | (self.values == other) | (np.isnan(self.values) & np.isnan(other))))

    def matches(self, other: Array, slack: Array | float = 0.0) -> bool:
        return not self.differs(other, slack).any()

    def arranged(self, shape: Shape, axes: Shape | None = None) -> Self:
        values, half = (one.squeeze().transpose(axes) if axes else one for one in (self.values, self.half))
        return replace(self, values=values.reshape(shape), half=half.reshape(shape))

    def units_last(self) -> Self:
        """From `[unit, sample, …]`."""
        values, half = (np.moveaxis(np.atleast_1d(one), 0, -1) for one in (self.values, self.half))
        return replace(self, values=values, half=half)

    def times(self, factor: float) -> Self:
        return replace(self, values=self.values * factor, half=self.half * factor)

    def fits(self, shape: Shape) -> bool:
        """Axes of length 1 do not matter, and a flat list is read row by row."""
        own = self.values.squeeze().shape
        return self.values.size == np.prod(shape) and (len(own) < 2 or own == long_axes(shape))

    def turned(self, shape: Shape) -> list[Self]:
        """The array with its axes in each other order that gives this shape."""
        own = self.values.squeeze().shape
        orders = list(permutations(range(len(own))))[1:] if len(own) <= MOST_AXES else []
        return [self.arranged(shape, axes) for axes in orders if tuple(own[at] for at in axes) == long_axes(shape)]


def long_axes(shape: Shape) -> Shape:
    return tuple(size for size in shape if size > 1)


def submitted(given: Any) -> list[Submitted]:
    """What a text, a list, an array or a tensor may mean. Raises `InputError` if it is no array of numbers."""
    if isinstance(given, str):
        return [with_precision(as_array(one.numbers), one.decimals) for one in readings(given)]
    return [with_precision(as_array(given), 0)]


def as_array(given: Any) -> Array:
    def lists(one: Any, depth: int) -> Any:
        """A tensor may stand at any depth, on any device, and may require a gradient."""
        inner = isinstance(one, list | tuple) and one and depth < 12 and not isinstance(one[0], float | int)
        return [lists(entry, depth + 1) for entry in one] if inner else listed(one)

    try:
        array = np.array(given if isinstance(given, np.ndarray) else lists(given, 0))
    except ValueError:
        raise InputError((), "array.ragged") from None
    if array.dtype.kind not in "fiu" or not array.size:
        raise InputError((), "array.none" if given is None else "array.no_numbers")
    return array.astype(np.float64)


@quietly
def with_precision(values: Array, written: int) -> Submitted:
    """An array is rounded as a whole, to so many decimals or digits: 0.5 beside 0.1234 means 0.5000."""
    size = np.abs(np.nan_to_num(values, posinf=0, neginf=0))
    power = np.floor(np.log10(np.where(size > 0, size, 1)) + 1e-7)

    def is_rounded(unit: Array | float) -> bool:
        # A rounded number in 32 bits is off in its eighth digit.
        return bool((np.abs(np.round(size / unit) * unit - size) <= 1e-7 * size).all())

    decimals = next((places for places in range(MOST_DECIMALS) if is_rounded(10.0**-places)), 300)
    digits = next((count for count in range(1, MOST_DIGITS + 1) if is_rounded(10 ** (power + 1 - count))), 17)
    if written > decimals:
        decimals, digits = written, digits + written - decimals
    half = 0.5 * np.maximum(10.0**-decimals, np.where(size > 0, 10 ** (power + 1 - digits), 0))
    return Submitted(values, np.asarray(half), decimals, digits)
