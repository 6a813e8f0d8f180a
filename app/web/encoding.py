"""Answers as JSON, in which numbers that are not finite travel as "Infinity", "-Infinity" and "NaN"."""

from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np
import orjson
from fastapi import Response

NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}


def encode(answer: Any) -> bytes:
    content = orjson.dumps(answer, default=np.ascontiguousarray, option=orjson.OPT_SERIALIZE_NUMPY)
    # orjson writes such numbers as null, so an answer without a null has none.
    if b"null" in content:
        return orjson.dumps(spelled_out(answer), default=np.ascontiguousarray, option=orjson.OPT_SERIALIZE_NUMPY)
    return content


def spelled_out(value: Any) -> Any:
    if isinstance(value, float):
        return value if isfinite(value) else NOT_FINITE[str(float(value))]
    if isinstance(value, np.ndarray):
        if value.dtype.kind != "f" or np.isfinite(value).all():
            return value
        mixed = value.astype(object)
        mixed[np.isnan(value)], mixed[value == np.inf], mixed[value == -np.inf] = "NaN", "Infinity", "-Infinity"
        return mixed.tolist()
    if isinstance(value, dict):
        return {key: spelled_out(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [spelled_out(entry) for entry in value]
    if is_dataclass(value):
        return {field.name: spelled_out(getattr(value, field.name)) for field in fields(value)}
    return value


def json_response(answer: Any, status: int = 200) -> Response:
    return Response(encode(answer), status, media_type="application/json")
