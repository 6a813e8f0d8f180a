"""Requests and answers as a widget's messages. `static/js/notebook/widget.js` is the other end.

A request is `{"backpath": id, "path", "last"}` and its answer `{"backpath": id, "status", "last"}`, each with a piece
of the body as its buffer. `{"backpath": id}` alone takes a request back.
"""

import logging
from collections.abc import Callable, Sequence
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
    def __init__(self, send: Callable[[dict[str, Any], list[bytes]], None], accept: Callable[[str, bytes], Work]):
        """`accept` is given each path and body in the order that they come, and returns the work for a thread."""
        self.send, self.accept = send, accept
        self.arriving: dict[str, bytearray] = {}
        self.waiting: dict[str, Future[None]] = {}

    def receive(self, content: dict[str, Any], buffers: Sequence[Any]) -> None:
        ticket = content["backpath"]
        if "path" not in content:
            self.arriving.pop(ticket, None)
            if job := self.waiting.get(ticket):
                job.cancel()
            return
        body = self.arriving.setdefault(ticket, bytearray())
        if len(body) <= LIMITS["body"]:
            body += b"".join(buffers)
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
            last = start + PIECE >= len(content)
            self.send({"backpath": ticket, "status": status, "last": last}, [content[start : start + PIECE]])


def too_big() -> Answer:
    return refusal(InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}"), 413)
