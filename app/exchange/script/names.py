"""Turns users' names into Python variables that clash neither with each other nor with the script's own."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

ALWAYS_TAKEN = (*keyword.kwlist, "torch", "F", "constant", "scan")


class Variables:
    """The names of one scope."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {*ALWAYS_TAKEN, *taken}

    def new(self, name: str) -> str:
        # Python reads x₁ as x1, and keeps names with two leading underscores for itself.
        letters = (letter if f"_{letter}".isidentifier() else "_" for letter in unicodedata.normalize("NFKC", name))
        stem = re.sub("^_+", "_", "".join(letters))
        variable = stem = stem if stem.isidentifier() else f"_{stem}"
        number = 1
        while variable in self.taken:
            variable, number = f"{stem}_" if number == 1 else f"{stem}_v{number}", number + 1
        self.taken.add(variable)
        return variable
