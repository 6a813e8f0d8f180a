"""Answers that are worked out at build time, so that an example or a lesson opens before Python has loaded."""

from typing import Any

from .. import examples
from ..calls.table import respond
from ..course import lessons

OPENING_CALLS = ["api/network", "api/graph", "api/trace?echo=false&slopes=true&sample=0"]
"""What the page asks about a document before it can draw it."""
LONGEST = 200_000
"""A longer answer is left to the browser, since every reader fetches all of these for use offline."""


def prepare(path: str) -> dict[str, Any]:
    """The text that a GET gives and, if that is a document, the text that each opening call gives for it."""
    got = respond("/" + path)
    if got.status != 200:
        raise RuntimeError(f"{path}: {got.content.decode()}")
    posts = {}
    for call in OPENING_CALLS if path.startswith("api/examples/") else []:
        address, _, query = call.partition("?")
        answer = respond("/" + address, query, got.content)
        if answer.status == 200 and len(answer.content) <= LONGEST:
            posts[call] = answer.content.decode()
    return {"text": got.content.decode(), "posts": posts}


def prepared_paths() -> list[str]:
    names = [f"api/examples/{entry['name']}" for entry in examples.listing()]
    return names + [f"api/lessons/{name}" for name in lessons()]
