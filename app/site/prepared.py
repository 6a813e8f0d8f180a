"""Answers that are worked out at build time, so that an example or a lesson opens before Python has loaded."""

import json
from typing import Any

from .. import examples, manual
from ..calls.table import CALLS, respond
from ..course import lessons
from ..document.encoding import encode

DRAWING_CALLS = ["api/network", "api/graph", "api/trace?echo=false&slopes=true&packed=true&sample=0"]
"""What the page asks about a document before it can draw it. Their body is the document."""
BESIDE: dict[str, dict[str, Any] | None] = {
    "api/symptoms": None,
    "api/layer-sizes": {"compare": []},
    "api/update": {},
    "api/graph/flow": {"layer": 0, "sample": 0, "step": 0, "but": [], "part": 0, "sheets": []},
}
"""What the rest of the first screen and playback ask, with the options that they send beside the document."""
LONGEST = 200_000
"""A longer answer is left to the browser, since every reader fetches all of these for use offline."""


def first_requests(document: str) -> list[tuple[str, str]]:
    """The calls of a first edit, with their bodies. Clicking a weight to edit it also explains it."""
    weight = {"layer": 0, "name": "W", "index": [0, 0]}
    asked = ({"network": json.loads(document), "of": weight | {"grad": grad}} for grad in (False, True))
    return [(call, document) for call in DRAWING_CALLS] + [("api/explain", json.dumps(body)) for body in asked]


def prepare(path: str) -> dict[str, Any]:
    """The text that a GET gives and, if that is a document, the text that each of those calls gives for it."""
    got = respond("/" + path)
    if got.status != 200:
        raise RuntimeError(f"{path}: {got.content.decode()}")
    posts = []
    for call in [*DRAWING_CALLS, *BESIDE] if path.startswith("api/examples/") else []:
        (address, _, query), options = call.partition("?"), BESIDE.get(call)
        body = got.content if options is None else encode({"network": json.loads(got.content), **options})
        # It is kept as text, which the page reads as well.
        answer = respond("/" + address, query.replace("packed=true", "packed=false"), body)
        if answer.status == 200 and len(answer.content) <= LONGEST:
            posts.append({"path": call, "options": options, "answer": answer.content.decode()})
    return {"text": got.content.decode(), "posts": posts}


def prepared_paths() -> list[str]:
    names = [f"api/examples/{entry['name']}" for entry in examples.listing()]
    constant = [path[1:] for path, call in CALLS.items() if not call.body and not call.query]
    pages = [f"api/manual/{name}" for name in manual.sources()]
    return constant + names + [f"api/lessons/{name}" for name in lessons()] + pages
