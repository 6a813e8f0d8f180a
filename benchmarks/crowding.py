"""What the heaviest requests cost a server, and what they do to someone else's edits meanwhile."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import orjson
import psutil

from backpath.document.limits import LIMITS

from .documents import dense, recurrent, written
from .servers import megabytes, post, serving, watching_memory
from .serving import rates
from .timing import duration

HEADINGS = ("Request", "Status", "Time", "Peak memory", "Others' edits, median", "Slowest edit")
WORKER_HEADINGS = ("Workers", "Traces a second", "Memory")
MEMORY_CAP = 10**9


def training(steps: int):
    return {"network": written(dense([2, 8, 8, 1], 250)), "batch_size": 10, "steps": steps}


REQUESTS = {
    "784-128-10, as the page sends it": ("trace?echo=false&sample=0", lambda: written(dense([784, 128, 10], 10)), 200),
    "Largest answer from a thread: 2-20-1, 20,000 samples": ("trace", lambda: dense([2, 20, 1], 20_000), 200),
    "Largest body: 784-128-10, 1,900 samples": ("trace", lambda: written(dense([784, 128, 10], 1900)), 200),
    "Largest answer: 2-97-1, 20,000 samples": ("trace", lambda: dense([2, 97, 1], 20_000), 200),
    "Most numbers: 2-148-148-1, 20,000 samples": ("trace?sample=0", lambda: dense([2, 148, 148, 1], 20_000), 200),
    "Most work: 19,000 updates": ("train", lambda: training(19_000), 200),
    "Most lists: 2.2 million, in a wrong place": ("trace", lambda: {"inputs": [[]] * 2_200_000}, 422),
    "Too many lists": ("trace", lambda: [[]] * 10_000_000, 422),
    "Too much work: a million updates": ("train", lambda: training(1_000_000), 422),
    "Too many numbers: LSTM of 400, 100 × 2,000 steps": ("trace", lambda: recurrent("lstm", 400, 2000, 100), 422),
    "Too many bytes": ("trace", lambda: " " * LIMITS["body"], 413),
}


def heaviest() -> Iterator[tuple[str, ...]]:
    edit = orjson.dumps(written(dense([2, 2, 2, 2], 1, "sigmoid")))
    with serving() as server, ThreadPoolExecutor(1) as other:
        if hasattr(psutil, "RLIMIT_AS"):
            server.process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        for name, (call, document, status) in REQUESTS.items():
            body, connection, edits = orjson.dumps(document(), option=orjson.OPT_SERIALIZE_NUMPY), server.connect(), []
            with watching_memory(server) as memory:
                heavy = other.submit(post, server.connect(), f"/api/{call}", body, status)
                while not edits or not heavy.done():
                    edits.append(post(connection, "/api/trace", edit)[0])
                    time.sleep(0.01)
            cost = duration(heavy.result()[0]), megabytes(max(memory))
            yield name, str(status), *cost, duration(median(edits)), duration(max(edits))


def workers() -> Iterator[tuple[str, ...]]:
    with serving() as one, serving("--workers", "2") as two:
        found = rates([(one, "/api/trace"), (two, "/api/trace")], rounds=5)
        for count, (server, rate) in enumerate(zip((one, two), found, strict=True), 1):
            yield str(count), f"{rate:,.0f}", megabytes(server.memory())
