"""Runs each POST call in one of three lanes, by its cost, so that nobody's edit waits behind a big request.

A light call runs at once, on the event loop. A middling one waits for a thread, and a heavy one for a second
process. Those two lanes take one call at a time, which also bounds a worker's memory.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from anyio import CapacityLimiter, move_on_after, to_thread
from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from ..document.limits import LIMITS
from ..messages import InputError, message
from .encoding import json_response
from .errors import error_response
from .heavy_process import HeavyProcess

LIGHT_BODY, LIGHT_WORK = 100_000, 10_000_000
"""Up to these sizes, in bytes and multiplications, a call takes a few milliseconds."""
MIDDLING_BODY, MIDDLING_WORK = 3_000_000, 1_000_000_000
"""And up to these, a few tenths of a second."""
UPLOAD_SECONDS = 120
"""How long a big body may take to arrive, since others may be waiting for its place."""


@dataclass(slots=True)
class Job:
    """A checked request. `run` gives a `Response`, or a value to send as JSON."""

    work: int
    """About how many multiplications `run` takes; see `document/limits.py`."""
    run: Callable[[], Any]


Prepare = Callable[[bytes, Mapping[str, str]], Job]
"""Turns a body and a query string into a job, or raises `InputError`."""

CALLS: dict[str, Prepare] = {}
"""Every POST call, by its path."""

middling, heavy = CapacityLimiter(1), CapacityLimiter(1)
big_bodies = CapacityLimiter(3)
"""Further big bodies stay unread, in their senders' memory."""
second_process = HeavyProcess()


class Shortcut:
    """Takes POST calls past FastAPI's routing, which costs as much as tracing a small network."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and path_of(scope) in CALLS:
            response = await answer_call(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def path_of(scope: Scope) -> str:
    return str(scope["path"].removeprefix(scope.get("root_path", "")))


async def answer_call(request: Request) -> Response:
    try:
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
                return error_response(InputError((), "error.slow_upload", seconds=UPLOAD_SECONDS), 408)
            return refuse_body() if len(body) > LIMITS["body"] else await choose_lane(request, body)
    except ClientDisconnect:
        return Response(status_code=400)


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


def refuse_body() -> Response:
    return error_response(InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}"), 413)


async def choose_lane(request: Request, body: bytes) -> Response:
    call = path_of(request.scope), body, dict(request.query_params) if request.scope["query_string"] else {}
    response = None
    # A short body can still leave a million weights, or its data, to be drawn, which happens before its work is known.
    if len(body) <= LIGHT_BODY and b'"units"' not in body and b'"inputs"' in body:
        response = respond(*call, most_work=LIGHT_WORK)
    if response is None and len(body) <= MIDDLING_BODY:
        response = await take_turn(request, middling, lambda: respond(*call, most_work=MIDDLING_WORK))
    return response or await take_turn(request, heavy, lambda: respond_apart(*call))


async def take_turn(request: Request, lane: CapacityLimiter, work: Callable[[], Any]) -> Any:
    async with lane:
        if await request.is_disconnected():
            raise ClientDisconnect
        return await to_thread.run_sync(work)


def respond(path: str, body: bytes, query: Mapping[str, str], most_work: int | None = None) -> Response | None:
    """The answer to a call, or None if it would take more work than is allowed here."""
    try:
        job = CALLS[path](body, query)
        if most_work is not None and job.work > most_work:
            return None
        answer = job.run()
    except InputError as error:
        return error_response(error)
    return answer if isinstance(answer, Response) else json_response(answer)


def respond_apart(path: str, body: bytes, query: Mapping[str, str]) -> Response | None:
    try:
        return second_process.run(respond, path, body, query)
    except ChildProcessError:
        return error_response(InputError((), "error.process_ended"), 503)
