"""Times answer checking and the exports, and measures how often a made-up number is given a diagnosis."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import numpy as np

from backpath import load
from backpath.check.marking import check
from backpath.check.worksheet import Outline
from backpath.examples import example
from backpath.exchange.latex import to_latex
from backpath.exchange.torch_script import to_pytorch
from backpath.exchange.trace_csv import to_csv

TRIES = 200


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
    networks = [load(example(name)) for name in ("mazur", "lecture", "softmax_classifier", "gomez_lstm")]
    print(f"| Digits typed | Given a slip, of {TRIES} | Excused |")
    for digits in (2, 3, 4, 6):
        found: Counter[str] = Counter()
        while found["tried"] < TRIES:
            network = networks[found["tried"] % len(networks)]
            addresses = [at for part in Outline(network, 400).parts for row in part.rows for at in row]
            of = addresses[random.integers(len(addresses))].written()
            if expected := check(network, [{"of": of, "value": ""}]).answers[0].expected:
                typed = expected * random.uniform(1.15, 4) ** random.choice([-1, 1])
                [mark] = check(network, [{"of": of, "value": f"{typed:.{digits - 1}e}"}]).answers
                found.update(tried=1, slip=bool(mark.slips), excused=mark.verdict != "wrong")
        print(f"| {digits} | {found['slip']} | {found['excused']} |")


if __name__ == "__main__":
    times()
    coincidences()
