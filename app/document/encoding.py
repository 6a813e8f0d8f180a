"""Values as JSON, in which numbers that are not finite travel as "Infinity", "-Infinity" and "NaN"."""

from operator import methodcaller
from typing import Any

from pydantic_core import to_json


def encode(value: Any) -> bytes:
    """Takes dataclasses, and NumPy's arrays and numbers, too."""
    return to_json(value, inf_nan_mode="strings", fallback=methodcaller("tolist"))
