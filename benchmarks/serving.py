"""The HTTP interface beside plain FastAPI."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from itertools import cycle
from statistics import median

from backpath.document.encoding import encode

from .documents import dense, recurrent, written
from .servers import Server, post, serving
from .timing import Row, ratio_row, time_row

CONNECTIONS = 200


class Caller(asyncio.Protocol):
    """Sends its next request as soon as an answer is in. A client library would take longer than the server does."""

    def __init__(self, requests: Iterator[bytes], statuses: list[bytes]) -> None:
        self.requests, self.statuses, self.received = requests, statuses, b""
        self.stopping, self.stopped = False, asyncio.Event()

    def connection_made(self, transport) -> None:
        self.transport = transport

    def send(self) -> None:
        self.transport.write(next(self.requests))

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, complete, body = self.received.partition(b"\r\n\r\n")
        if complete and len(body) == int(re.search(rb"content-length: (\d+)", head)[1]):
            self.statuses.append(head[9:12])
            self.received = b""
            self.transport.close() if self.stopping else self.send()

    def connection_lost(self, error: Exception | None) -> None:
        if not self.stopping:
            self.statuses.append(b"lost")
        self.stopped.set()


async def answers_a_second(server: Server, path: str, bodies: list[bytes], seconds: float) -> float:
    head = b"POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    requests, statuses = cycle([head % (path.encode(), len(body)) + body for body in bodies]), []
    callers = [Caller(requests, statuses) for _ in range(CONNECTIONS)]
    for caller in callers:
        await asyncio.get_running_loop().create_connection(lambda caller=caller: caller, "127.0.0.1", server.port)
    started = time.perf_counter()
    for caller in callers:
        caller.send()
    await asyncio.sleep(seconds)
    for caller in callers:
        caller.stopping = True
    for caller in callers:
        await caller.stopped.wait()
    assert set(statuses) == {b"200"}, set(statuses)
    return len(statuses) / (time.perf_counter() - started)


def rates(sides: list[tuple[Server, str]], rounds: int = 7) -> list[float]:
    bodies = [encode(written(dense([2, 2, 2, 2], 1, "sigmoid"))) for _ in range(1000)]
    found = [[asyncio.run(answers_a_second(*side, bodies, 0.6)) for side in sides] for _ in range(rounds)]
    return [median(side) for side in zip(*found, strict=True)]


def over_http() -> Iterator[Row]:
    with serving() as ours, serving(module="benchmarks.plain_fastapi") as plain:
        connections, times = (ours.connect(), plain.connect()), []
        for _ in range(31):
            body = encode(written(recurrent("lstm", 16, 50)))
            (our_time, answer), (plain_time, expected) = (post(side, "/api/trace", body) for side in connections)
            assert json.loads(answer) == json.loads(expected)
            times.append((our_time, plain_time))
        seconds = tuple(median(side) for side in zip(*times, strict=True))
        yield time_row("`POST /api/trace`, LSTM, 16 units, 50 steps", "FastAPI's default encoder", seconds, 5)

        traces, empty = rates([(ours, "/api/trace"), (plain, "/empty")])
        work = f"2-2-2-2 traces, {CONNECTIONS} connections, no errors"
        yield ratio_row(
            work, f"{traces:,.0f}/s", "an empty FastAPI POST route", f"{empty:,.0f}/s", traces / empty, 0.55
        )
