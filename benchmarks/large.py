"""The Python calls on networks that are wide, deep, long or have many samples."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from timeit import repeat

import backpath

from .documents import dense, recurrent

NETWORKS = {
    "2-2-2-2": partial(dense, [2, 2, 2, 2], 1, "sigmoid"),
    "784-128-10, batch 32": partial(dense, [784, 128, 10], 32),
    "50 layers of 16": partial(dense, [16] * 51),
    "2-16-16-1, 5,000 samples": partial(dense, [2, 16, 16, 1], 5000),
    "RNN of 16, 1,000 steps": partial(recurrent, "rnn", 16, 1000),
    "LSTM of 16, 1,000 steps": partial(recurrent, "lstm", 16, 1000),
}
CALLS = {
    "trace": lambda network, of: backpath.trace(network),
    "explain": backpath.explain,
    "nudge": backpath.nudge,
    "paths": backpath.paths,
    "gradcheck": lambda network, of: backpath.gradcheck(network),
    "check": lambda network, of: backpath.check(network, [{"of": of, "value": "0.86421"}]),
    "to_latex": lambda network, of: backpath.to_latex(network),
    "to_csv": lambda network, of: backpath.to_csv(network),
}
THROUGH_TIME = {
    "bptt": lambda network, of: backpath.bptt(network, parameter=of["name"], index=(0, 0), resolution=200),
    "jacobians": lambda network, of: backpath.jacobians(network, resolution=200),
}
HEADINGS = ("Network", *(f"`{name}`" for name in CALLS | THROUGH_TIME))


def milliseconds(run: Callable[[], object]) -> str:
    least = 1000 * min(repeat(run, timer=process_time, number=1, repeat=2))
    return f"{least:,.0f}" if least >= 10 else f"{least:.2g}"


def large_networks() -> Iterator[tuple[str, ...]]:
    for name, document in NETWORKS.items():
        network = backpath.load(document())
        of = {"layer": 0, "name": next(iter(network.layers[0].parameters)), "index": [0, 0], "grad": True}
        calls = CALLS | THROUGH_TIME if network.recurrent else CALLS
        times = [milliseconds(partial(call, network, of=of)) for call in calls.values()]
        yield name, *times, *[""] * (len(HEADINGS) - 1 - len(times))
