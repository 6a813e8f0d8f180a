"""Runs each call in one of four lanes, by its cost, so that nobody's edit waits behind training or a big request.

A light call runs at once, on the event loop. A middling one waits for a thread; training and heavy calls wait for a
process each. Those three lanes take one call at a time, which bounds a worker's memory.
"""

from asyncio import Lock
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from anyio import to_thread
from anyio.lowlevel import RunVar
from fastapi import Request
from starlette.requests import ClientDisconnect

from ..calls.call import Answer, BackgroundWork
from ..calls.table import respond
from ..document.limits import TooMuchWork
from .side_process import SideProcess
from .spool import Spool, Spooled

LIGHT_BODY, LIGHT_WORK = 100_000, 10_000_000
"""Up to these sizes, in bytes and multiplications, a call takes a few milliseconds."""
MIDDLING_BODY, MIDDLING_WORK = 3_000_000, 1_000_000_000
"""And up to these, a few tenths of a second."""

Result = TypeVar("Result")

training_process, heavy_process = SideProcess(), SideProcess(niceness=10, idle_seconds=60)

queues: RunVar[defaultdict[str | tuple[str, str], Lock]] = RunVar("queues")
"""Each event loop has its own, since `backpath.show` can serve on several ports."""


async def choose_lane(request: Request, path: str, body: Spool) -> Answer | Spooled:
    """A call's cost shows as it is read, so it is offered to one lane after another."""
    query = request.scope["query_string"].decode("latin-1")
    try:
        if body.size <= LIGHT_BODY and (answer := respond_within(LIGHT_WORK, path, query, body)):
            return answer
        if body.size <= MIDDLING_BODY and (
            spooled := await take_turn("middling", path, request, lambda: respond_in_thread(path, query, body))
        ):
            return spooled
        lane, process = "heavy", heavy_process
    except BackgroundWork:
        lane, process = "training", training_process
    return await take_turn(lane, path, request, lambda: process.respond(path, query, body))


def respond_within(most: int, path: str, query: str, body: Spool) -> Answer | None:
    try:
        return respond(path, query, body.read(), most, background=False)
    except TooMuchWork:
        return None


def respond_in_thread(path: str, query: str, body: Spool) -> Spooled | None:
    if (answer := respond_within(MIDDLING_WORK, path, query, body)) is None:
        return None
    content = Spool()
    content.write(answer.content)
    return Spooled(answer.status, answer.media_type, content)


async def take_turn(lane: str, path: str, request: Request, work: Callable[[], Result]) -> Result:
    """Calls queue by path first, so a trace waits for at most one of each other kind, however many there are."""
    if queues.get(None) is None:
        queues.set(defaultdict(Lock))
    async with queues.get()[lane, path], queues.get()[lane]:
        if await request.is_disconnected():
            raise ClientDisconnect
        return await to_thread.run_sync(work, abandon_on_cancel=True)
