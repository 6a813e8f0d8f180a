"""What the heaviest requests cost a server, and what they do to someone else's edits meanwhile."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median

import psutil

from backpath.document.encoding import encode
from backpath.document.limits import LIMITS

from .documents import dense, recurrent, written
from .servers import Server, megabytes, post, serving, watching_memory
from .serving import rates
from .timing import duration

HEADINGS = ("Request", "Status", "Time", "Peak memory", "Others' edits, median", "Slowest edit")
TRAINING_HEADINGS = ("Edited network", "Alone", "While four people train, median", "Slowest edit")
WORKER_HEADINGS = ("Workers", "Traces a second", "Memory")
MEMORY_CAP = 10**9


def training(steps: int):
    return {"network": written(dense([2, 8, 8, 1], 250)), "batch_size": 10, "steps": steps}


def overflowing(document):
    return document | {"layers": [{"W": [[1e308, 1e308]] * 97}, {"units": 1}], "inputs": document["inputs"] * 1e9}


def on_most_numbers(**options):
    return {"network": dense([2, 148, 148, 1], 20_000), **options}


def by_adam(sizes: list[int]):
    return {"network": dense(sizes, 10), "optimizer": {"name": "adam"}}


REQUESTS = {
    "784-128-10, as the page sends it": ("trace?echo=false&sample=0", lambda: written(dense([784, 128, 10], 10)), 200),
    "Largest answer from a thread: 2-20-1, 20,000 samples": ("trace", lambda: dense([2, 20, 1], 20_000), 200),
    "Largest body: 784-128-10, 1,900 samples": ("trace", lambda: written(dense([784, 128, 10], 1900)), 200),
    "Largest answer: 2-97-1, 20,000 samples": ("trace", lambda: dense([2, 97, 1], 20_000), 200),
    "The same, overflowed": ("trace", lambda: overflowing(dense([2, 97, 1], 20_000)), 200),
    "Most numbers: 2-148-148-1, 20,000 samples": ("trace?sample=0", lambda: dense([2, 148, 148, 1], 20_000), 200),
    "Most work: 19,000 updates": ("train", lambda: training(19_000), 200),
    "Training on the most numbers": ("train", lambda: on_most_numbers(steps=2, report={}), 200),
    "Most numbers in the training lane: 2-39-39-1": (
        "train",
        lambda: {"network": dense([2, 39, 39, 1], 20_000), "steps": 5, "report": {}},
        200,
    ),
    "Most weights: an update of 990-990-10 by Adam": ("update", lambda: by_adam([990, 990, 10]), 200),
    "Most weights in the thread: 690-690-10": ("update", lambda: by_adam([690, 690, 10]), 200),
    "Most weights in the training lane": ("train", lambda: by_adam([690, 690, 10]), 200),
    "Longest CSV: 990-990-10": ("export/csv", lambda: dense([990, 990, 10], 10), 200),
    "Most lists: 2.2 million, in a wrong place": ("trace", lambda: {"inputs": [[]] * 2_200_000}, 422),
    "Too many lists": ("trace", lambda: [[]] * 10_000_000, 422),
    "Too much work: a million updates": ("train", lambda: training(1_000_000), 422),
    "Too many numbers: LSTM of 400, 100 × 2,000 steps": ("trace", lambda: recurrent("lstm", 400, 2000, 100), 422),
    "Too many bytes": ("trace", lambda: " " * LIMITS["body"], 413),
}


def as_json(document) -> bytes:
    return encode(document)


def send(server: Server, call: str, body: bytes, status: int = 200) -> float:
    with closing(server.connect()) as connection:
        return post(connection, f"/api/{call}", body, status)[0]


def crowd(server: Server, requests: list[tuple[str, bytes, int]]) -> tuple[str, ...]:
    """Sends the requests at once, and edits until they are answered."""
    edit, edits = as_json(written(dense([2, 2, 2, 2], 1, "sigmoid"))), []
    with ThreadPoolExecutor(len(requests)) as others, watching_memory(server) as memory:
        connection, heavy = server.connect(), [others.submit(send, server, *request) for request in requests]
        while not edits or not all(request.done() for request in heavy):
            edits.append(post(connection, "/api/trace", edit)[0])
            time.sleep(0.01)
    seconds = max(request.result() for request in heavy)
    return duration(seconds), megabytes(max(memory)), duration(median(edits)), duration(max(edits))


def heaviest() -> Iterator[tuple[str, ...]]:
    requests = {name: (call, as_json(document()), status) for name, (call, document, status) in REQUESTS.items()}
    with serving() as server:
        if hasattr(psutil, "RLIMIT_AS"):
            server.process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        for name, request in requests.items():
            yield name, str(request[2]), *crowd(server, [request])
        yield "All of these at once, twice over", "the same", *crowd(server, 2 * list(requests.values()))


EDITED = {
    "2-2-2-2": lambda: dense([2, 2, 2, 2], 1, "sigmoid"),
    "2-30-30-1, 2,500 samples": lambda: dense([2, 30, 30, 1], 2500),
    "784-128-10, 10 samples": lambda: dense([784, 128, 10], 10),
}


def beside_training() -> Iterator[tuple[str, ...]]:
    stretch = as_json(training(1500))

    def edit(body: bytes) -> list[float]:
        connection, times = server.connect(), []
        for _ in range(20):
            times.append(post(connection, "/api/trace?echo=false&sample=0", body)[0])
            time.sleep(0.03)
        return times

    def train(done: threading.Event) -> None:
        while not done.is_set():
            send(server, "train?echo=false", stretch)

    with serving() as server, ThreadPoolExecutor(4) as others:
        send(server, "train", stretch)
        for name, document in EDITED.items():
            body, done = as_json(written(document())), threading.Event()
            alone, trainers = edit(body), [others.submit(train, done) for _ in range(4)]
            try:
                crowded = edit(body)
            finally:
                done.set()
            for trainer in trainers:
                trainer.result()
            yield name, duration(median(alone)), duration(median(crowded)), duration(max(crowded))


def workers() -> Iterator[tuple[str, ...]]:
    with serving() as one, serving("--workers", "2") as two:
        found = rates([(one, "/api/trace"), (two, "/api/trace")], rounds=5)
        for count, (server, rate) in enumerate(zip((one, two), found, strict=True), 1):
            yield str(count), f"{rate:,.0f}", megabytes(server.memory())
