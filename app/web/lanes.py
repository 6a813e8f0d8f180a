"""Runs each call in one of three lanes, by its cost, so that nobody's edit waits behind a big request.

A light call runs at once, on the event loop. A middling one waits for a thread, and a heavy one for a second
process. Those two lanes take one call at a time, which also bounds a worker's memory.
"""

from collections.abc import Callable
from contextlib import suppress

from anyio import CapacityLimiter, move_on_after, to_thread
from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from ..calls.call import Answer, refusal
from ..calls.table import CALLS, respond
from ..document.limits import LIMITS, TooMuchWork
from ..messages import InputError, message
from .heavy_process import HeavyProcess

LIGHT_BODY, LIGHT_WORK = 100_000, 10_000_000
"""Up to these sizes, in bytes and multiplications, a call takes a few milliseconds."""
MIDDLING_BODY, MIDDLING_WORK = 3_000_000, 1_000_000_000
"""And up to these, a few tenths of a second."""
UPLOAD_SECONDS = 120
"""How long a big body may take to arrive, since others may be waiting for its place."""


POSTS = {path for path, call in CALLS.items() if call.method == "POST"}

middling, heavy = CapacityLimiter(1), CapacityLimiter(1)
big_bodies = CapacityLimiter(3)
"""Further big bodies stay unread, in their senders' memory."""
second_process = HeavyProcess()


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


async def answer_call(request: Request) -> Response:
    try:
        status, media_type, content = await receive_call(request)
    except ClientDisconnect:
        return Response(status_code=400)
    # An answer can hold the user's title, so no browser may take it for a page.
    return Response(content, status, {"X-Content-Type-Options": "nosniff"}, media_type)


async def receive_call(request: Request) -> Answer:
    if request.method == "GET":
        return await choose_lane(request, b"")
    # A body of unknown length is taken for a big one.
    length = int(dict(request.scope["headers"]).get(b"content-length", LIMITS["body"]))
    if length > LIMITS["body"]:
        return refuse_body()
    if length <= MIDDLING_BODY:
        return await choose_lane(request, await read_body(request))
    async with big_bodies:
        with move_on_after(UPLOAD_SECONDS) as upload:
            body = await read_body(request)
        if upload.cancelled_caught:
            return refusal(InputError((), "error.slow_upload", seconds=UPLOAD_SECONDS), 408)
        return refuse_body() if len(body) > LIMITS["body"] else await choose_lane(request, body)


async def read_body(request: Request) -> bytes:
    """The body, or enough of it to tell that it is past the limit."""
    chunks, size, more = [], 0, True
    while more and size <= LIMITS["body"]:
        received = await request.receive()
        if received["type"] == "http.disconnect":
            raise ClientDisconnect
        chunks.append(received.get("body", b""))
        size, more = size + len(chunks[-1]), received.get("more_body", False)
    return b"".join(chunks)


def refuse_body() -> Answer:
    return refusal(InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}"), 413)


async def choose_lane(request: Request, body: bytes) -> Answer:
    call = path_of(request.scope), request.scope["query_string"].decode("latin-1"), body
    if len(body) <= LIGHT_BODY:
        with suppress(TooMuchWork):
            return respond(*call, LIGHT_WORK)
    if len(body) <= MIDDLING_BODY:
        with suppress(TooMuchWork):
            return await take_turn(request, middling, lambda: respond(*call, MIDDLING_WORK))
    try:
        return await take_turn(request, heavy, lambda: second_process.run(respond, *call))
    except ChildProcessError:
        return refusal(InputError((), "error.process_ended"), 503)


async def take_turn(request: Request, lane: CapacityLimiter, work: Callable[[], Answer]) -> Answer:
    async with lane:
        if await request.is_disconnected():
            raise ClientDisconnect
        return await to_thread.run_sync(work)
