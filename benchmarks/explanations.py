"""How long an explanation and its tools take, beside the trace that each needs: `python -m benchmarks.explanations`."""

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
    "LSTM of 8, 1,000 steps": partial(recurrent, "lstm", 8, 1000),
}


def main() -> None:
    print("| Network | trace | explain | nudge | paths | gradcheck | entries checked |\n|" + " --- |" * 7)
    for name, document in NETWORKS.items():
        network = backpath.load(document())
        weight = {"layer": 0, "name": next(iter(network.layers[0].parameters)), "index": [0, 0], "grad": True}
        of_weight = [partial(call, of=weight) for call in (backpath.explain, backpath.nudge, backpath.paths)]
        calls = [backpath.trace, *of_weight, backpath.gradcheck]
        times = [
            f"{1000 * min(repeat(partial(call, network), timer=process_time, number=1, repeat=3)):,.1f}"
            for call in calls
        ]
        check = backpath.gradcheck(network)
        print("|", " | ".join([name, *times, f"{check.checked:,} of {check.parameters:,}"]), "|")


if __name__ == "__main__":
    main()
