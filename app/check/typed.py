"""Reads a number as a person types it, and keeps how precisely it was typed."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from math import inf, isfinite, isnan, nan
from typing import Any

import numpy as np

NOISE = 1e-10
"""Two ways of computing a number in 64 bits may differ by this share of it."""

RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
SIGNS = str.maketrans(dict.fromkeys("−–—‐‒", "-") | dict.fromkeys("×·⋅∙x", "*") | {"⁄": "/", "。": "."})
DECIMAL = r"(?:\d[\d.,' ]*|[.,]\d+)"
POWER = r"(?:\^|\*\*) ?[({]? ?(?P<power>[+-]? ?\d{1,3}) ?[)}]?"
SCIENTIFIC = re.compile(rf"(?P<digits>{DECIMAL})(?:e(?P<e>[+-]?\d{{1,3}})|\* ?10 ?{POWER})?")
FRACTION = re.compile(rf"(?:(?P<whole>\d+) (?=\d+/))?(?P<above>{DECIMAL})/ ?(?P<minus>-?)(?P<below>{DECIMAL})")
WORDS = {"∞": inf, "inf": inf, "infinity": inf, "nan": nan}


@dataclass(frozen=True)
class Typed:
    value: float
    decimals: int
    """The place of its last digit: 3 for 0.250, and −2 for 4.1e3."""
    digits: int
    """How many are significant; none in a zero."""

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
    # Compatibility forms would make 10⁻⁴ into 10−4, and 1½ into 11/2.
    text = RAISED.sub(r"^\g<0>", re.sub("[¼-¾⅐-⅞]", r" \g<0>", text))
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    text = " ".join(unicodedata.normalize("NFKC", text).lower().translate(SIGNS).split()).lstrip("=≈~ ")
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
    sign = -1 if text.startswith("-") else 1
    text = re.sub(r"^[+-] ?", "", text)
    if text in WORDS:
        return [Typed(sign * WORDS[text], 0, 17)]
    if found := FRACTION.fullmatch(text):
        above, below = decimals_in(found["above"]), decimals_in(found["below"])
        if not above or not below or not below[0]:
            return []
        value = sign * (-1 if found["minus"] else 1) * (int(found["whole"] or 0) + above[0] / below[0])
        return [Typed(float(value), 9 - value.adjusted() if value else 15, 10)]
    if found := SCIENTIFIC.fullmatch(re.sub(r"^(?=10 ?(\^|\*\*))", "1*", text)):
        power = int((found["e"] or found["power"] or "0").replace(" ", ""))
        numbers = [number.scaleb(power) for number in decimals_in(found["digits"])]
        return [as_typed(number, sign) for number in numbers if number.adjusted() < 308]
    return []


def decimals_in(text: str) -> list[Decimal]:
    """A point or a comma may be the decimal mark. The other, a space or an apostrophe may group the thousands."""
    found = []
    for mark, groups in ((".", ",' "), (",", ".' ")):
        whole = rf"\d*|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+"
        parts = re.fullmatch(rf"({whole})(?:[{mark}]((?:\d{{3}} )*\d*))?", text.strip())
        # A lone point is always the decimal mark.
        if parts and (mark == "." or "," in text or text.count(".") > 1):
            found.append(Decimal(re.sub(r"\D", "", parts[1]) + "." + (parts[2] or "").replace(" ", "")))
    return found


def as_typed(number: Decimal, sign: int) -> Typed:
    _, digits, exponent = number.as_tuple()
    return Typed(sign * float(number), -int(exponent), len(digits) if number else 0)
