"""How a wrong array differs from the right one, in the plainest terms that are true."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...engine.arrays import Array, Shape
from ...messages import Message, message
from .submitted import Submitted

Difference = tuple[str, dict[str, Any], Message]
"""Its kind, the numbers that go with that, and its sentence."""


def spelled(shape: Shape) -> str:
    return " × ".join(map(str, shape)) or "1"


def said(kind: str, facts: dict[str, Any] | None = None, /, **args: Any) -> Difference:
    return kind, facts or {}, message(f"array.{kind}", **args)


def as_written(each: Sequence[int], in_columns: bool) -> Shape:
    """A number for each axis, in the student's order of axes."""
    return (each[-1], *each[:-1]) if in_columns and len(each) else tuple(each)


def of_shape(given: Submitted, expected: Array, in_columns: bool) -> Difference:
    """For an array that fits in no order of its axes."""
    found = given.values
    own, needed = (as_written(array.shape, in_columns) for array in (found, expected))
    for axis in (0, -1) if found.size > expected.size and found.ndim else ():
        if found.size == found.shape[axis] * expected.size:
            total = found.sum(axis).reshape(expected.shape)
            if (np.abs(total - expected) <= given.tolerance.sum(axis).reshape(expected.shape)).all():
                return said("not_summed", {"shape": list(own)}, count=found.shape[axis])
    return said("shape", {"shape": list(own)}, found=spelled(own), expected=spelled(needed))


def of_numbers(given: Submitted, expected: Array, axes: tuple[str, ...], in_columns: bool) -> Difference:
    """The sentences give no right number away."""
    found, wrong = given.values, given.differs(expected)
    places = np.argwhere(wrong)
    if not np.isfinite(found[wrong]).all():
        return said("not_finite")
    if not found.any():
        return said("zero")
    if len(places) == 1:
        counted = [at + 1 for at, size in zip(places[0], found.shape, strict=True) if size > 1]
        entry = ", ".join(map(str, as_written(counted, in_columns)))
        return said("entry", entry=entry) if entry else ("entry", {}, message("verdict.wrong"))
    if (factor := common_factor(given, expected)) is not None:
        return said("factor", {"factor": factor}, factor=factor_text(factor))
    for axis, name in enumerate(axes):
        if found.shape[axis] > 1 and (places[:, axis] == (at := int(places[0, axis]))).all():
            return said("row", {"axis": axis, "at": at}, part=message(f"array.axis.{name}", number=at + 1))
    if (np.abs(np.sort(found, None) - np.sort(expected, None)) <= given.tolerance.max()).all():
        return said("order")
    if wrong.all():
        return "entries", {}, message("array.every_entry")
    return said("entries", wrong=f"{len(places):,}", count=f"{found.size:,}")


def common_factor(given: Submitted, expected: Array) -> float | None:
    largest = np.abs(expected).argmax()
    if np.count_nonzero(expected) < 2 or not np.isfinite(expected).all():
        return None
    factor = float(given.values.flat[largest] / expected.flat[largest])
    slack = given.tolerance.flat[largest] * np.abs(expected / expected.flat[largest])
    if not factor or not given.matches(factor * expected, slack):
        return None
    # The simplest factor that fits is the one that was meant.
    simple = [round(factor), 1 / (round(1 / factor) or 1), *(float(f"{factor:.{digits}g}") for digits in range(2, 7))]
    return float(next((one for one in simple if given.matches(one * expected)), factor))


def factor_text(factor: float) -> str:
    size = abs(factor)
    text = f"1/{1 / size:.0f}" if size < 1 and abs(1 / size - round(1 / size)) < 1e-9 else f"{size:.4g}"
    return "−" * (factor < 0) + text
