"""Values as JSON, in which numbers that are not finite travel as "Infinity", "-Infinity" and "NaN"."""

from collections.abc import Callable
from operator import methodcaller
from typing import Any

from pydantic_core import to_json

AS_LISTS = methodcaller("tolist")


def encode(value: Any, write_array: Callable[[Any], Any] = AS_LISTS) -> bytes:
    """Takes dataclasses, and NumPy's arrays and numbers, too."""
    return to_json(value, inf_nan_mode="strings", fallback=write_array)
