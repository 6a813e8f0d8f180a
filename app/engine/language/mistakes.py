"""What can be wrong with equations, and the limits on their size."""

from typing import Any

from ..arrays import Shape

LIMITS = {"characters": 500_000, "nesting": 100, "operations": 30_000, "axes": 8, "entries": 12_000_000, "name": 64}
"""`operations` and `entries` count all the equations of a network, the entries for one sample at one step."""

Span = tuple[int, int]


class Mistake(ValueError):
    """`key` names a sentence in the locales, under "equations.", and `details` fill it in."""

    def __init__(self, key: str, span: Span | None = None, /, **details: Any) -> None:
        super().__init__(key)
        self.key, self.span, self.details = key, span, details
        self.layer: int | str | None = None
        """Whose text it is in: a layer's position, or "loss"."""


def enforce(limit: str, found: int, span: Span | None = None) -> None:
    if found > LIMITS[limit]:
        raise Mistake(f"limit.{limit}", span, most=f"{LIMITS[limit]:,}")


def spelled(shape: Shape) -> str:
    """A shape as NumPy prints it."""
    return str(tuple(shape))
