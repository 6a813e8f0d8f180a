"""The bytes of a file or a request, as a JSON value."""

import json
from typing import Any

from pydantic_core import from_json

from ..messages import InputError, message, quoted
from .limits import LIMITS, enforce
from .packed import MARK, unpack


def parse_json(content: bytes) -> Any:
    """Takes UTF-8, UTF-16 and UTF-32, with or without a byte order mark, and the page's packed arrays."""
    return unpack(content, parse_text) if content.startswith(MARK) else parse_text(content)


def parse_text(content: bytes) -> Any:
    if len(content) > LIMITS["values"]:
        # As Python objects, a text full of "[0]," is forty times its size.
        enforce("values", sum(map(content.count, b",:[{")))
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise InputError((), "error.json_encoding", line=content.count(b"\n", 0, error.start) + 1) from None
    try:
        return from_json(text, allow_inf_nan=False, cache_strings="keys")
    except ValueError as error:
        raise syntax_error(text, str(error)) from None


def syntax_error(text: str, said: str) -> InputError:
    """The parser says "CAUSE at line 2 column 14", and counts its columns in bytes."""
    cause, _, place = said.rpartition(" at line ")
    line, column = map(int, place.split(" column "))
    written = text.split("\n", line)[line - 1]
    before = len(written.encode()[: max(0, column - 1)].decode(errors="ignore"))
    if cause.startswith("EOF"):
        return InputError((), "error.json", line=line, column=len(written) + 1, cause=message("error.json_ends"))
    near = written[before : before + 20].strip()
    where = {"line": line, "column": before + 1, "cause": cause, "near": quoted(near)}
    return InputError((), "error.json_near" if near else "error.json", **where)
