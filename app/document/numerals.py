"""Numbers as spreadsheets write them: with either decimal mark, grouped digits, a true minus, a currency or percent."""

import re
from math import isfinite
from typing import Literal

Mark = Literal["point", "comma"]

PLAIN = str.maketrans("−–‐‑﹣－＋０１２３４５６７８９．，％’\u00a0\u202f\u2009", "------+0123456789.,%'   ")
CURRENCY = r"(?:[$€£¥￥₹] ?)?"


def numeral(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d{{3}}(?P=group))*\d{{3}}"
    number = (
        rf"(?P<whole>\d+|{grouped}|(?=[{decimal}]\d))(?:[{decimal}](?P<part>\d*))?(?:[eE](?P<power>[-+]?\d{{1,4}}))?"
    )
    before = rf"(?P<open>\()?(?P<sign>[-+]?){CURRENCY}(?P<late_sign>-?)"
    return re.compile(rf"{before}{number}(?P<last_sign>-?)(?: ?(?:(?P<percent>%)|[$€£¥元]))?(?(open)\))", re.ASCII)


NUMERALS: dict[Mark, re.Pattern[str]] = {"point": numeral(".", ","), "comma": numeral(",", ".")}
LONGEST = 400


def read_numeral(text: str, mark: Mark) -> float | None:
    """The finite number that the text writes with this decimal mark, if it does."""
    found = len(text) <= LONGEST and NUMERALS[mark].fullmatch(text if text.isascii() else text.translate(PLAIN))
    if not found:
        return None
    bracket, sign, late_sign, whole, group, part, power, last_sign, percent = found.groups("")
    signs = bracket + sign + late_sign + last_sign
    if len(signs) > 1:
        return None
    exponent = int(power or 0) - 2 * len(percent)
    value = float(f"{whole.replace(group, '') if group else whole}.{part}e{exponent}")
    return (0.0 - value if signs in ("(", "-") else value) if isfinite(value) else None


Readings = tuple[float | None, float | None]
"""What a text means with a decimal point, and with a decimal comma."""


def readings_of(text: str) -> Readings:
    with_point = read_numeral(text, "point")
    if with_point is not None and "." not in text and "," not in text and text.isascii():
        return with_point, with_point
    return with_point, read_numeral(text, "comma")
