"""Times the BPTT tables on long sequences. Run `python -m benchmarks.through_time`."""

import os
import tracemalloc
from functools import partial
from timeit import repeat

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import backpath
from backpath.time.jacobian_sizes import jacobians
from backpath.time.tables import bptt


def network_of(kind, units, steps):
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(steps, 4)), random.normal(size=(steps, units))
    return backpath.load({"layers": [{"type": kind, "units": units}], "inputs": inputs, "targets": targets})


def best_ms(run, times):
    return 1000 * min(repeat(run, number=1, repeat=times))


def main():
    print("1,000 steps: one row, the table pooled to 200, the Jacobians of 200 steps, the table's peak memory")
    for kind, units in (("rnn", 1), ("rnn", 16), ("lstm", 1), ("lstm", 16)):
        network = network_of(kind, units, 1000)
        entry = {"parameter": next(iter(network.layers[0].parameters)), "index": (0, 0)}
        table = partial(bptt, network, **entry, resolution=200)
        calls = partial(bptt, network, t=999), table, partial(jacobians, network, resolution=200)
        times = "".join(f"{best_ms(call, 3):8.1f} ms" for call in calls)
        tracemalloc.start()
        table()
        print(f"  {kind:5}{units:3} units{times}{tracemalloc.get_traced_memory()[1] / 1e6:7.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
