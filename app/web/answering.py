"""A call over HTTP: its body is received, `lanes.py` runs it, and its answer is sent."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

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
HEADERS = {"X-Content-Type-Options": "nosniff"}

unanswered: set[asyncio.Task[Any] | None] = set()
stopping = asyncio.Event()


class Shortcut:
    """Takes POST calls past FastAPI's routing, which costs as much as tracing a small network."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and path_of(scope) in POSTS:
            response = await answer_call(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def path_of(scope: Scope) -> str:
    return str(scope["path"].removeprefix(scope.get("root_path", "")))


def stop() -> None:
    """Tell the sender of every call that is still unanswered that the server is stopping, and drop the work."""
    stopping.set()
    for task in filter(None, unanswered):
        task.cancel()
    lanes.training_process.kill()
    lanes.heavy_process.kill()


async def answer_call(request: Request) -> Response:
    unanswered.add(task := asyncio.current_task())
    try:
        if stopping.is_set():
            raise asyncio.CancelledError
        with Spool() as body:
            answer = await receive_body(request, body) or await lanes.choose_lane(request, path_of(request.scope), body)
    except ClientDisconnect:
        return Response(status_code=400)
    except (OSError, MemoryError):
        answer = refusal(InputError((), "error.server_full"), 503)
    except asyncio.CancelledError:
        answer = refusal(InputError((), "error.stopping"), 503)
    finally:
        unanswered.discard(task)
    if isinstance(answer, Spooled):
        return SpooledResponse(answer)
    return Response(answer.content, answer.status, HEADERS, answer.media_type)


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


class SpooledResponse(Response):
    """Is read from its spool no faster than it is taken."""

    def __init__(self, answer: Spooled) -> None:
        super().__init__(None, answer.status, HEADERS | {"Content-Length": str(answer.content.size)}, answer.media_type)
        self.content = answer.content

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self.content, suppress(TimeoutError):
            await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
            for piece in self.content.pieces():
                async with asyncio.timeout(PATIENCE):
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                # A fast reader never makes `send` wait, and others need a turn.
                await asyncio.sleep(0)
            await send({"type": "http.response.body"})
