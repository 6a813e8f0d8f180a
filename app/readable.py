"""Gives a result a readable `repr`, and a rich form in a notebook."""

from functools import singledispatch
from typing import Protocol


class Form(Protocol):
    def text(self) -> str: ...

    def rich(self) -> dict[str, str]:
        """By media type."""


@singledispatch
def form_of(result: object) -> Form:
    """`notebook/forms.py` registers one for each kind of result."""
    raise TypeError(f"{type(result).__name__} has no readable form.")


class Readable:
    def __repr__(self) -> str:
        return form_of(self).text()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return form_of(self).rich()
