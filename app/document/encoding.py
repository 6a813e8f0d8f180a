"""Values as JSON, in which numbers that are not finite travel as "Infinity", "-Infinity" and "NaN"."""

from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np
import orjson

from ..engine.arrays import Array

NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}


def dumps(value: Any) -> bytes:
    """Writes whatever is not finite as null."""
    return orjson.dumps(value, default=contiguous, option=orjson.OPT_SERIALIZE_NUMPY)


def contiguous(array: Array) -> Array | float:
    return np.ascontiguousarray(array) if array.ndim else array.item()


def encode(answer: Any) -> bytes:
    content = dumps(answer)
    if b"null" in content and not all_finite(answer):
        del content
        return dumps(spelled_out(answer))
    return content


def all_finite(value: Any) -> bool:
    if isinstance(value, float | np.ndarray):
        return np.asarray(value).dtype.kind != "f" or bool(np.isfinite(value).all())
    if isinstance(value, list | tuple) and value and type(value[0]) is float:
        # A list that starts with a number is as a rule a long list of them. A false alarm costs only time.
        return b"null" not in dumps(value)
    if isinstance(value, list | tuple | dict):
        return all(map(all_finite, value.values() if isinstance(value, dict) else value))
    return not is_dataclass(value) or all(all_finite(getattr(value, field.name)) for field in fields(value))


def spelled_out(value: Any) -> Any:
    if isinstance(value, float):
        return value if isfinite(value) else NOT_FINITE[str(float(value))]
    if isinstance(value, np.ndarray):
        return value if all_finite(value) else orjson.Fragment(spelled_out_array(value))
    if isinstance(value, dict):
        return {key: spelled_out(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [spelled_out(entry) for entry in value]
    if is_dataclass(value):
        return {field.name: spelled_out(getattr(value, field.name)) for field in fields(value)}
    return value


def spelled_out_array(array: Array) -> bytes:
    """Lists of Python objects would take ten times the memory, so a number that is not there stands in for ∞."""
    mark = np.finfo(np.float64).max
    while (np.abs(array) == mark).any():
        mark = np.nextafter(mark, 0)
    text = dumps(np.nan_to_num(array, nan=np.nan, posinf=mark, neginf=-mark)).replace(b"null", b'"NaN"')
    return text.replace(dumps(-mark), b'"-Infinity"').replace(dumps(mark), b'"Infinity"')
