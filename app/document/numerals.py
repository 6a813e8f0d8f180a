"""Numbers as people type them and spreadsheets write them. The page reads the same in `model/numerals.js`."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from sys import float_info
from typing import Literal

Mark = Literal["point", "comma"]
"""The decimal mark. The other of the two, a space or an apostrophe may group the thousands."""

LONGEST = 400
PLAIN = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("−–—‐‑‒﹣", "-")
    | dict.fromkeys("×·⋅∙", "*")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff", "")
    | {letter: " " + unicodedata.normalize("NFKC", letter).replace("⁄", "/") for letter in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
    | dict(zip("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹⁄。’￥", "+-0123456789/.'¥", strict=True))
)
RAISED = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
WORDS = {"∞": "inf", "inf": "inf", "infinity": "inf", "nan": "nan"}


def numeral(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d{{3}}(?P=group))*\d{{3}}"
    digits = rf"(?P<whole>\d+|{grouped}|(?=[{decimal}]\d))(?:[{decimal}](?P<part>\d*))?"
    power = r"(?:e| ?[x*] ?10 ?(?:\^|\*\*) ?(?P<open>[({])?)(?P<power>[-+]?\d{1,4})(?(open)[)}])"
    before, after = r"(?P<sign>[-+]?) ?(?:[$€£¥₹] ?(?P<late_sign>-?))?", r"(?: ?(?:(?P<percent>%)|[$€£¥元]))?"
    return re.compile(rf"{before}{digits}(?:{power})?{after}", re.ASCII)


NUMERALS: dict[Mark, re.Pattern[str]] = {"point": numeral(".", ","), "comma": numeral(",", ".")}
BARE_POWER = re.compile(r"^([-+]? ?)(?=10 ?(?:\^|\*\*))")
FRACTION = re.compile(r"([-+]?) ?(?:(\d+) (?=\d+/\d+$))?([^-+/][^/]*?) ?/ ?([^/]+)", re.ASCII)
LEDGER_MINUS = re.compile(r"\((.+)\)|(.+)-")
USUAL = re.compile(r"-?\d{1,99}(\.\d{0,99})?(?:[eE][-+]?\d\d?)?", re.ASCII)
"""Nearly every cell of a table, which `float` reads at once."""


def plain(text: str) -> str:
    """In small letters, with single spaces and ASCII signs. Unicode's own folding would make 10⁻⁴ into 10−4."""
    if len(text) > LONGEST:
        return ""
    text = text if text.isascii() else RAISED.sub(r"^\g<0>", text).translate(PLAIN)
    return re.sub(" +", " ", text.strip()).lower()


def decimal_in(text: str, mark: Mark) -> Decimal | None:
    """What a plain text means with this mark, to the digits that it gives."""
    found = NUMERALS[mark].fullmatch(BARE_POWER.sub(r"\g<1>1*", text) if "^" in text or "*" in text else text)
    if not found:
        return None
    sign, late_sign, whole, group, part, _, power, percent = found.groups("")
    if sign and late_sign:
        return None
    return Decimal(f"{sign}{late_sign}{whole.replace(group, '')}.{part}e{int(power or 0) - 2 * len(percent)}")


def read_numeral(text: str, mark: Mark) -> float | None:
    """The finite number in a table's cell. There "(3)" and "3-" are negative, and "1/2" may be a date."""
    text = plain(text)
    ledger = LEDGER_MINUS.fullmatch(text)
    number = decimal_in(f"-{ledger[1] or ledger[2]}" if ledger else text, mark)
    return float(number) + 0.0 if number is not None and isfinite(number) else None


Readings = tuple[float | None, float | None]
"""What a cell means with a decimal point, and with a decimal comma."""


def readings_of(text: str) -> Readings:
    if usual := USUAL.fullmatch(text):
        value, part = float(text) + 0.0, usual[1]
        return value, value if not part else read_numeral(text, "comma") if len(part) == 4 else None
    return read_numeral(text, "point"), read_numeral(text, "comma")


def decimals_in(text: str) -> list[Decimal]:
    """A typed point is the decimal mark, unless there are more."""
    marks: list[Mark] = ["point", "comma"] if "," in text or text.count(".") > 1 else ["point"]
    return [number for mark in marks if (number := decimal_in(text, mark)) is not None]


def representable(number: Decimal | Fraction) -> bool:
    return -float_info.max <= number <= float_info.max and (not number or float(number) != 0)


def meanings(text: str) -> list[Decimal | Fraction]:
    """What a typed text may mean: nothing if it is not a number, and two things if it is like "1,234"."""
    text = plain(text).lstrip("=≈~ ")
    if bracketed := re.fullmatch(r"\( ?(.+?) ?\)", text):
        # Around an unsigned decimal, brackets are a spreadsheet's minus as often as they are nothing.
        if not bracketed[1].startswith(("-", "+")) and decimals_in(bracketed[1]):
            return []
        text = bracketed[1]
    if (word := re.fullmatch(r"([-+]?) ?(.+)", text)) and word[2] in WORDS:
        return [Decimal(word[1] + WORDS[word[2]])]
    numbers: list[Decimal | Fraction]
    if fraction := FRACTION.fullmatch(text):
        sign, whole, above, below = fraction.groups("")
        shares = [
            Fraction(one) / Fraction(other) for one in decimals_in(above) for other in decimals_in(below) if other
        ]
        numbers = [(int(whole or 0) + share) * (-1 if sign == "-" else 1) for share in shares]
    else:
        # Textbooks group the decimals too: 0.000 32.
        numbers = [
            *decimals_in(re.sub(r"(?<=[.,])(\d{3} )+\d{1,3}(?![\d.,])", lambda run: run[0].replace(" ", ""), text))
        ]
    return [number for number in dict.fromkeys(numbers) if representable(number)]
