"""A call over HTTP: its body is received, `lanes.py` runs it, and its answer is sent."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from ..calls.call import Answer, refusal
from ..calls.table import CALLS
from ..document.limits import LIMITS
from ..messages import InputError, message
from . import lanes
from .spool import PIECE, Spool, Spooled

PATIENCE = 120
"""Seconds that a big body may take to arrive, and that the reader of a big answer may stand still."""
POSTS = {path for path, call in CALLS.items() if call.method == "POST"}
# An answer can hold the user's title, so no browser may take it for a page.
NO_SNIFFING = b"x-content-type-options", b"nosniff"

unanswered: set[asyncio.Task[Any] | None] = set()
stopping = asyncio.Event()


class Application(FastAPI):
    """Takes POST calls past FastAPI's middleware and routing, which cost as much as tracing a small network."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and path_of(scope) in POSTS:
            await answer_call(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


class Answering(Response):
    """What a route returns, to have its call answered in the same way."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await answer_call(scope, receive, send)


async def endpoint() -> Response:
    return Answering()


def path_of(scope: Scope) -> str:
    return str(scope["path"].removeprefix(scope.get("root_path", "")))


def stop() -> None:
    """Tell the sender of every call that is still unanswered that the server is stopping, and drop the work."""
    stopping.set()
    for task in filter(None, unanswered):
        task.cancel()
    lanes.training_process.kill()
    lanes.heavy_process.kill()


async def answer_call(scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope, receive)
    unanswered.add(task := asyncio.current_task())
    try:
        if stopping.is_set():
            raise asyncio.CancelledError
        with Spool() as body:
            answer = await receive_body(request, body) or await lanes.choose_lane(request, path_of(scope), body)
    except ClientDisconnect:
        answer = Answer(400, "text/plain", b"")
    except (OSError, MemoryError):
        answer = refusal(InputError((), "error.server_full"), 503)
    except asyncio.CancelledError:
        answer = refusal(InputError((), "error.stopping"), 503)
    finally:
        unanswered.discard(task)
    if isinstance(answer, Spooled):
        await send_spooled(answer, send)
    else:
        await send(head_of(answer, len(answer.content)))
        await send({"type": "http.response.body", "body": answer.content})


async def receive_body(request: Request, body: Spool) -> Answer | None:
    """Gives a refusal if the body is too big or too slow."""
    # A body of unknown length is taken for a big one.
    length = int(dict(request.scope["headers"]).get(b"content-length", LIMITS["body"]))
    if length <= PIECE:
        await read_into(body, request)
    elif length <= LIMITS["body"]:
        try:
            async with asyncio.timeout(PATIENCE):
                await read_into(body, request)
        except TimeoutError:
            return refusal(InputError((), "error.slow_upload", seconds=PATIENCE), 408)
    if max(length, body.size) > LIMITS["body"]:
        return refusal(InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}"), 413)
    return None


async def read_into(body: Spool, request: Request) -> None:
    """The body, or enough of it to tell that it is past the limit."""
    more = True
    while more and body.size <= LIMITS["body"]:
        received = await request.receive()
        if received["type"] == "http.disconnect":
            raise ClientDisconnect
        body.write(received.get("body", b""))
        more = received.get("more_body", False)


def head_of(answer: Answer | Spooled, length: int) -> Message:
    kind = answer.media_type + ("; charset=utf-8" if answer.media_type.startswith("text/") else "")
    headers = [(b"content-length", b"%d" % length), (b"content-type", kind.encode()), NO_SNIFFING]
    return {"type": "http.response.start", "status": answer.status, "headers": headers}


async def send_spooled(answer: Spooled, send: Send) -> None:
    """Reads it no faster than it is taken."""
    with answer.content, suppress(TimeoutError):
        await send(head_of(answer, answer.content.size))
        for piece in answer.content.pieces():
            async with asyncio.timeout(PATIENCE):
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            # A fast reader never makes `send` wait, and others need a turn.
            await asyncio.sleep(0)
        await send({"type": "http.response.body"})
