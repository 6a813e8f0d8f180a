"""Times answer checking and the exports, and measures how often a made-up number is given a diagnosis."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from time import process_time
from typing import Any

import numpy as np

from backpath import load
from backpath.check.marking import Marked, check
from backpath.check.worksheet import Outline
from backpath.examples import example
from backpath.exchange.latex import to_latex
from backpath.exchange.script.writing import to_pytorch
from backpath.exchange.trace_csv import to_csv

TRIES = 320
EXAMPLES = ["mazur", "lecture", "softmax_classifier", "tanh_rnn", "gomez_lstm"]
EXAMPLES += ["cs231n_staged", "csc413_convolution", "csc413_attention"]


def dense(*sizes: int, samples: int = 1) -> dict[str, Any]:
    random = np.random.default_rng(0)
    layers = [{"units": units, "activation": "tanh"} for units in sizes[1:]]
    return {
        "layers": layers,
        "inputs": random.normal(size=(samples, sizes[0])),
        "targets": np.ones((samples, sizes[-1])),
    }


def recurrent(steps: int, **keys: Any) -> dict[str, Any]:
    inputs = np.random.default_rng(0).normal(size=(steps, 1))
    return {"layers": [{"type": "lstm", "units": 8}, {"units": 1}], "inputs": inputs, "targets": inputs, **keys}


NETWORKS = {
    "Mazur 2-2-2": example("mazur"),
    "LSTM, 2 steps": example("gomez_lstm"),
    "784-128-10": dense(784, 128, 10),
    "50 layers of 8": dense(*[8] * 51),
    "2-16-16-1, 5,000 samples": dense(2, 16, 16, 1, samples=5000),
    "LSTM of 8, 1,000 steps": recurrent(1000),
    "LSTM of 8, 100 steps, window of 20": recurrent(100, truncation={"mode": "window", "steps": 20}),
}


def milliseconds(run: Callable[[], object]) -> str:
    """Processor time, which other work on the machine disturbs less than time on the clock."""
    start = process_time()
    run()
    return f"{1000 * (process_time() - start):,.1f}"


def times() -> None:
    print("| Network | Right answer | Wrong answer | Every slip tried | LaTeX | PyTorch | CSV |")
    for name, document in NETWORKS.items():
        network = load(document)
        of = {"layer": 0, "name": next(iter(network.layers[0].parameters)), "index": [0, 0], "grad": True}
        wrong = [{"of": of, "value": "0.86421"}]
        result = check(network, wrong)
        right = [{"of": of, "value": repr(result.answers[0].expected)}]
        marking = [milliseconds(partial(check, network, answers)) for answers in (right, wrong)]
        exports = [milliseconds(partial(export, network)) for export in (to_latex, to_pytorch, to_csv)]
        print("|", " | ".join([name, *marking, "yes" if result.complete else "no", *exports]), "|")


def coincidences() -> None:
    """A made-up answer is the right one times a factor between 1.15 and 4, or divided by it."""
    random = np.random.default_rng(0)
    networks = [load(example(name)) for name in EXAMPLES]
    sheets = [[at.written() for part in Outline(one, 400).parts for row in part.rows for at in row] for one in networks]

    def made_up(at: int, count: int, digits: int) -> list[Marked]:
        chosen = [sheets[at][box] for box in random.permutation(len(sheets[at]))]
        right = check(networks[at], [{"of": of, "value": ""} for of in chosen]).answers
        answers = [
            {"of": of, "value": f"{mark.expected * random.uniform(1.15, 4) ** random.choice([-1, 1]):.{digits - 1}e}"}
            for of, mark in zip(chosen, right, strict=True)
            if mark.expected
        ]
        return check(networks[at], answers[:count]).answers

    print("| Digits typed | Answers at once | Made up | Certain | Possible | Excused |")
    for digits, count in product((2, 3, 4, 5, 6), (1, 10)):
        marks = [mark for at in range(TRIES // count) for mark in made_up(at % len(networks), count, digits)]
        named = Counter(mark.slips[0]["certain"] for mark in marks if mark.slips)
        excused = sum(mark.verdict != "wrong" for mark in marks)
        print(f"| {digits} | {count} | {len(marks)} | {named[True]} | {named[False]} | {excused} |")


if __name__ == "__main__":
    times()
    coincidences()
