"""Whether a column holds labels or numbers, and which of its cells do not belong there."""

from collections import Counter
from collections.abc import Collection
from math import isfinite
from typing import Any
from unicodedata import normalize

from .cells import is_absent

FEW_LABELS, MOST_CLASSES = 12, 100
NO_NUMBER = frozenset(
    ("none", "missing", "unknown", "error", "inf", "-inf", ".", "..", "--", "/", "缺失", "未知", "无")
)
"""Among words these are labels like any other, but among numbers they stand for one that is missing."""


def is_number(cell: Any) -> bool:
    return isfinite(cell) if isinstance(cell, float) else type(cell) is int and cell.bit_length() < 1024


def tally(cells: list[Any]) -> tuple[Counter[float], Counter[str]]:
    """How often each number and each text occurs."""
    texts = Counter(cell for cell in cells if isinstance(cell, str))
    return Counter(filter(is_number, cells)), texts


def missing_among(texts: Collection[str]) -> set[str]:
    """The texts that may mean a missing value. Beside a plus, a dash is a minus."""
    signs = "-–—−" if any(set(text) in ({"+"}, {"＋"}) for text in texts) else ""
    return {text for text in texts if is_absent(text) and not (text and text in signs)}


def are_few(numbers: Counter[float]) -> bool:
    return len(numbers) <= FEW_LABELS and 2 * len(numbers) <= numbers.total() + 1


def holds_labels(numbers: Counter[float], texts: Counter[str]) -> bool:
    """Words do, and so do a few numbers beside a word that recurs as they do, as in 2, 3 and "5more"."""
    if not numbers:
        return True
    missing, least = missing_among(texts), max(2, (numbers.total() + texts.total()) / 100)
    recurring = sum(
        n for text, n in texts.items() if n >= least and text not in missing and text.lower() not in NO_NUMBER
    )
    return recurring > 0 and (are_few(numbers) or recurring > 2 * numbers.total())


def doubtful_labels(numbers: Counter[float], texts: Counter[str]) -> set[Any]:
    """In a column of labels: a word such as NA, a stray word among numbers, or a stray number among words."""
    doubtful: set[Any] = missing_among(texts)
    if (numbers and are_few(numbers) and numbers.total() > 1) or numbers.total() > texts.total():
        return doubtful | {text for text, count in texts.items() if count == 1}
    return doubtful | {number for number, count in numbers.items() if count == 1 and texts.keys() - doubtful}


def spelled_alike(cells: list[Any]) -> list[Any]:
    """Words that differ only in case, width or a full stop get their commonest spelling. “A” and “a” stay apart."""
    spellings: dict[str, str] = {}
    chosen: dict[str, str] = {}
    for text, _ in Counter(cell for cell in cells if isinstance(cell, str)).most_common():
        plain = normalize("NFKC", text).strip().rstrip(".。")
        chosen[text] = spellings.setdefault(plain.casefold() if len(plain) > 2 else plain, text)
    return [chosen[cell] if isinstance(cell, str) else cell for cell in cells]
