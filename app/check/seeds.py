"""Numbers drawn from a name. They depend on no library's generator, so they are the same on every machine for good."""

import unicodedata
from collections.abc import Sequence
from hashlib import shake_256
from math import prod

import numpy as np

from ..engine.arrays import Array, Positions, Shape

UNSEEN = ("Cc", "Cf", "Cs")
"""Unicode's categories of control characters, invisible marks and halves of characters."""
ALIKE = str.maketrans(dict.fromkeys("‘’ʼ`", "'") | dict.fromkeys("‐‒–—−", "-") | dict.fromkeys("・•‧∙", "·"))
"""What different keyboards give for the same key."""


def tidied(name: str) -> str:
    """A name as it is shown: on one line, with single spaces and nothing invisible."""
    kept = (letter for letter in name if letter.isspace() or unicodedata.category(letter) not in UNSEEN)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def folded(name: str) -> str:
    """What stays the same however a name is typed: in capitals, with other spaces, in full width."""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tidied(name)).casefold())
    return "".join(plain.translate(ALIKE).split())


def words_of(count: int, *parts: str | int) -> Positions:
    """The first so many 32-bit words, high byte first, of SHAKE-256 over the parts in UTF-8, one on a line."""
    content = shake_256("\n".join(map(str, parts)).encode()).digest(4 * count)
    return np.frombuffer(content, ">u4").astype(np.int64)


class Draws:
    """Stands in for NumPy's generator. Each call takes the words of the same parts and the number of that call."""

    def __init__(self, *parts: str | int) -> None:
        self.parts, self.calls = parts, 0

    def _words(self, count: int) -> Positions:
        self.calls += 1
        return words_of(count, *self.parts, self.calls)

    def integers(self, high: int, size: Shape) -> Positions:
        return (self._words(prod(size)) % high).astype(np.intp).reshape(size)

    def choice(self, values: Sequence[float], size: Shape, replace: bool = True) -> Array:
        if replace:
            return np.take(values, self.integers(len(values), size))
        return np.take(values, np.argsort(self._words(len(values)), kind="stable")[: prod(size)]).reshape(size)
