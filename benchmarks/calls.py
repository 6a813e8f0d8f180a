"""Every call over HTTP, at a usual size and at ten times that, with the server's peak memory."""

from collections.abc import Iterator

import numpy as np

from backpath.document.encoding import encode

from .documents import dense, recurrent, written
from .servers import megabytes, post, serving, watching_memory
from .timing import duration

HEADINGS = ("Call", "Usual size", "Time", "Ten times that", "Time", "Peak memory")
GRADIENT = {"layer": 0, "name": "W", "index": [0, 0], "grad": True}


def feed_forward(times: int, **options):
    document = written(dense([2, 8, 8, 1] if times == 1 else [2, 30, 30, 1], 10))
    return f"2-{'8-8' if times == 1 else '30-30'}-1, 10 samples", {
        "network": document,
        **options,
    } if options else document


def by_hand(times: int, **options):
    document = written(dense([2, 2, 2] if times == 1 else [6, 9, 6]))
    return "2-2-2" if times == 1 else "6-9-6", {"network": document, **options} if options else document


def sequence(times: int, **options):
    document = written(recurrent("lstm", 16, 50 * times))
    return f"LSTM of 16, {50 * times} steps", {"network": document, **options} if options else document


def rows(times: int):
    return np.random.default_rng(0).normal(size=(500 * times, 5)).round(4).tolist()


def table_file(times: int):
    lines = ["a,b,c,d,e", *(",".join(map(str, row)) for row in rows(times))]
    return f"{500 * times:,} rows", "\n".join(lines).encode()


def table_columns(times: int):
    table = {"columns": list("abcde"), "rows": rows(times)}
    return f"{500 * times:,} rows", {"table": table, "inputs": list("abcd"), "targets": ["e"]}


def answers(times: int):
    size, body = by_hand(times, answers=[{"of": GRADIENT, "value": "0.1234"}] * 10 * times)
    return f"{size}, {10 * times} wrong answers", body


def updates(times: int):
    body = {"network": written(dense([2, 8, 8, 1], 250)), "steps": 100 * times, "batch_size": 10}
    return f"2-8-8-1, {100 * times:,} updates", body | {"report": {"picture": True}}


CALLS = {
    "trace": sequence,
    "network": feed_forward,
    "explain": lambda times: sequence(times, of=GRADIENT | {"name": "W_f"}),
    "gradcheck": feed_forward,
    "nudge": lambda times: feed_forward(times, of=GRADIENT),
    "paths": lambda times: feed_forward(times, of=GRADIENT),
    "layer-sizes": lambda times: feed_forward(times, compare=["relu"]),
    "bptt": lambda times: sequence(times, parameter="W_f", resolution=100),
    "bptt/jacobians": lambda times: sequence(times, resolution=100),
    "bptt/truncation": lambda times: sequence(times, parameter="W_f"),
    "bptt/chain": lambda times: sequence(times, of=GRADIENT | {"name": "W_f", "term": [50 * times - 1, 0]}),
    "train": updates,
    "update": lambda times: feed_forward(times, optimizer={"name": "adam"}),
    "check": answers,
    "worksheet": lambda times: by_hand(times, also=[]),
    "export/pytorch": feed_forward,
    "export/csv": feed_forward,
    "export/latex": by_hand,
    "dataset": lambda times: (f"{250 * times:,} points", {"set": "spirals", "size": 250 * times}),
    "table": table_file,
    "table/dataset": table_columns,
}


def every_call() -> Iterator[tuple[str, ...]]:
    with serving() as server:
        yield "(idle)", "", "", "", "", megabytes(server.memory())
        for call, draw in CALLS.items():
            cells, connection = [], server.connect()
            for times in (1, 10):
                size, body = draw(times)
                content = body if isinstance(body, bytes) else encode(body)
                with watching_memory(server) as memory:
                    post(connection, f"/api/{call}", content)
                seconds = min(post(connection, f"/api/{call}", content)[0] for _ in range(2))
                cells += [size, duration(seconds)]
            yield f"`{call}`", *cells, megabytes(max(memory))
