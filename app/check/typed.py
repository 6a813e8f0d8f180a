"""A typed answer, with how precisely it was typed."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import isfinite, isnan
from typing import Any

import numpy as np

from ..document.numerals import meanings

NOISE = 1e-10
"""Two ways of computing a number in 64 bits may differ by this share of it."""


@dataclass(frozen=True)
class Typed:
    value: float
    decimals: int
    """The place of its last digit: 3 for 0.250, and −2 for 4.1e3."""
    digits: int
    """How many are significant; none in a zero."""
    evidence: int
    """How many digits were written. A fraction has all its digits, but ½ is no rarer a guess than 0.50."""

    @property
    def tolerance(self) -> float:
        """Half a unit in the last place."""
        return 0.5 * 10.0**-self.decimals

    def matches(self, value: Any, slack: float = 0.0) -> Any:
        """Whether a number, or each of an array, rounds to this one. A tie may be rounded either way."""
        if not isfinite(self.value):
            return np.isnan(value) if isnan(self.value) else np.equal(value, self.value)
        return np.abs(value - self.value) <= self.tolerance + slack + NOISE * abs(self.value)

    def equals(self, value: Any) -> Any:
        """Whether it is that number to every digit, typed or not."""
        return np.abs(value - self.value) <= NOISE * abs(self.value)


def readings(text: str) -> list[Typed]:
    """What the text may mean: nothing if it is not a number, and two things if it is like "1,234"."""
    return [as_typed(number) for number in meanings(text)]


def as_typed(number: Decimal | Fraction) -> Typed:
    """A fraction is taken as exact."""
    value = float(number)
    if isinstance(number, Fraction):
        written = len(f"{abs(number.numerator)}{number.denominator}")
        return Typed(value, 9 - Decimal(value).adjusted() if value else 15, 10, min(written, 10))
    if not number.is_finite():
        return Typed(value, 0, 17, 0)
    _, digits, exponent = number.as_tuple()
    count = len(digits) if number else 0
    return Typed(value, -min(int(exponent), 308), count, count)
