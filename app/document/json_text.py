"""The bytes of a file or a request, as a JSON value."""

import json
from typing import Any

import orjson

from ..messages import InputError, quoted
from .limits import LIMITS, enforce


def parse_json(content: bytes) -> Any:
    """Takes UTF-8, UTF-16 and UTF-32, with or without a byte order mark."""
    if len(content) > LIMITS["values"]:
        # As Python objects, a text full of "[0]," is forty times its size.
        enforce("values", sum(map(content.count, b",:[{")))
    try:
        return orjson.loads(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        raise InputError((), "error.json_encoding", line=content.count(b"\n", 0, error.start) + 1) from None
    except orjson.JSONDecodeError as error:
        near = error.doc[error.pos : error.pos + 20].partition("\n")[0].strip()
        where = {"line": error.lineno, "column": error.colno, "cause": error.msg, "near": quoted(near)}
        raise InputError((), "error.json_near" if near else "error.json", **where) from None
