"""In the browser: answers a worker's calls from the table."""

from math import inf
from urllib.parse import unquote

from ..calls.call import BackgroundWork, refusal
from ..calls.table import respond
from ..document.limits import LIMITS, TooMuchWork
from ..messages import InputError, message

QUICK_WORK = 10_000_000
"""Up to so many multiplications, a call takes a frame or two."""

TOO_LONG, UNREACHABLE = 0, 503
"""Statuses that the worker's page acts on."""


def answer(address: str, body: bytes, quick: bool) -> tuple[int, bytes]:
    """The status and the content. If it has to be `quick`, a long call is turned down before it has cost much."""
    path, _, query = address.partition("?")
    try:
        if len(body) > LIMITS["body"]:
            found = refusal(InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}"), 413)
        else:
            found = respond("/" + unquote(path), query, body, QUICK_WORK if quick else inf, background=not quick)
    except (TooMuchWork, BackgroundWork):
        return TOO_LONG, b""
    except ConnectionError:
        return UNREACHABLE, b""
    except MemoryError:
        found = refusal(InputError((), "error.server_full"))
    return found.status, found.content
