"""Errors as the API sends them."""

from fastapi import Response

from ..messages import InputError
from .encoding import json_response


def error_response(error: InputError, status: int = 422) -> Response:
    """`message` is `msg` before it is put into words, so that the page can show it in its own language."""
    return json_response({"detail": [{"loc": error.loc, "msg": str(error), "message": error.message}]}, status)
