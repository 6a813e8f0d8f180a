"""Times the BPTT tables: against PyTorch, and on long sequences. Run `python benchmarks/through_time.py`."""

import os
import tracemalloc
from functools import partial
from timeit import repeat

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import torch

import backpath
from backpath.teach.bptt import bptt
from backpath.teach.jacobian_sizes import jacobians


def network_of(kind, units, steps):
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(steps, 4)), random.normal(size=(steps, units))
    return backpath.load({"layers": [{"type": kind, "units": units}], "inputs": inputs, "targets": targets})


def torch_flow(network):
    """The flow table in one backward pass: the sequence is copied T times, and copy t has only the loss at t."""
    layer, steps = network.layers[0], network.steps
    p = {name: torch.tensor(value) for name, value in layer.parameters.items()}
    x, targets = torch.tensor(network.inputs[:, 0]), torch.tensor(network.targets[:, 0])
    gates = {"rnn": [""], "lstm": ["_i", "_f", "_o", "_g"], "gru": ["_r", "_u", "_n"]}[layer.type]
    u, w, b = (torch.cat([p[name + gate] for gate in gates]) for name in "UWb")
    w, n = w.T.contiguous(), layer.units

    def run():
        h = c = torch.zeros(steps, n, dtype=torch.float64, requires_grad=True)
        states = []
        for projected in torch.addmm(b, x, u.T).unbind():
            if layer.type == "rnn":
                h = torch.addmm(projected, h, w).tanh()
            elif layer.type == "lstm":
                z, g = torch.addmm(projected, h, w).split([3 * n, n], 1)
                i, f, o = z.sigmoid().chunk(3, 1)
                c = torch.addcmul(f * c, i, g.tanh())
                h = o * c.tanh()
            else:
                z, candidate = (h @ w).split([2 * n, n], 1)
                r, keep = (z + projected[: 2 * n]).sigmoid().chunk(2, 1)
                h = torch.lerp(torch.addcmul(projected[2 * n :], r, candidate + p["b_hn"]).tanh(), h, keep)
            states.append(h)
        loss = (torch.stack(states).diagonal().T - targets).square().sum() / 2
        return torch.stack(torch.autograd.grad(loss, states), 1).norm(dim=2)

    return run


def best_ms(run, times):
    return 1000 * min(repeat(run, number=1, repeat=times))


def main():
    torch.set_num_threads(1)
    print("Flow table, 16 units, 50 steps")
    for kind in ("rnn", "lstm", "gru"):
        network = network_of(kind, 16, 50)
        theirs = torch_flow(network)
        np.testing.assert_allclose(bptt(network).flow, theirs(), rtol=1e-9)
        ours, other = best_ms(partial(bptt, network), 100), best_ms(theirs, 100)
        print(f"  {kind:5} {ours:6.2f} ms, PyTorch {other:6.2f} ms: {other / ours:.1f}×")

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
