"""Requests and answers as a widget's messages. `static/js/notebook/widget.js` is the other end.

A request is one or more of `{"backpath": id, "path", "piece", "last"}`; in its answer "status" replaces "path".
The pieces are in base64, since Colab drops a message's binary buffers. `{"backpath": id}` alone takes a request back.
"""

import logging
from base64 import b64decode, b64encode
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ..calls.call import Answer, refusal
from ..document.limits import LIMITS
from ..messages import InputError, message

PIECE = 1 << 20

workers = ThreadPoolExecutor(4, "backpath-widget")
"""A long call holds up neither the notebook nor an edit."""

Work = Callable[[], Answer]


class Channel:
    def __init__(self, send: Callable[[dict[str, Any]], None], accept: Callable[[str, bytes], Work]):
        """`accept` is given each path and body in the order that they come, and returns the work for a thread."""
        self.send, self.accept = send, accept
        self.arriving: dict[str, bytearray] = {}
        self.waiting: dict[str, Future[None]] = {}

    def receive(self, content: dict[str, Any]) -> None:
        ticket = content["backpath"]
        if "path" not in content:
            self.arriving.pop(ticket, None)
            if job := self.waiting.get(ticket):
                job.cancel()
            return
        body = self.arriving.setdefault(ticket, bytearray())
        if len(body) <= LIMITS["body"]:
            body += b64decode(content["piece"])
        if content["last"]:
            del self.arriving[ticket]
            work = too_big if len(body) > LIMITS["body"] else self.accept(content["path"], bytes(body))
            self.waiting[ticket] = job = workers.submit(self.answer, ticket, work)
            job.add_done_callback(lambda _: self.waiting.pop(ticket, None))

    def answer(self, ticket: str, work: Work) -> None:
        try:
            status, _, content = work()
        except MemoryError:
            status, _, content = refusal(InputError((), "error.server_full"), 503)
        except Exception:
            logging.getLogger(__name__).exception("A call failed")
            status, content = 500, b""
        for start in range(0, len(content) or 1, PIECE):
            piece, last = b64encode(content[start : start + PIECE]).decode(), start + PIECE >= len(content)
            self.send({"backpath": ticket, "status": status, "piece": piece, "last": last})


def too_big() -> Answer:
    return refusal(InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}"), 413)
