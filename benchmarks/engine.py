"""The Python calls beside PyTorch."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch

import backpath

from . import tuned_torch
from .documents import dense, recurrent
from .timing import Row, interleave, time_row

torch.set_num_threads(1)

TRACES = {
    "2-2-2-2": (partial(dense, [2, 2, 2, 2], 1, "sigmoid"), 7),
    "8-32-32-32-4, batch 32": (partial(dense, [8, 32, 32, 32, 4], 32), 2.8),
    "64-128-128-10, batch 128": (partial(dense, [64, 128, 128, 10], 128), 1),
} | {
    f"{kind.upper()}, {units} units, {steps} steps": (partial(recurrent, kind, units, steps), target)
    for kind, target in (("rnn", 7), ("lstm", 8), ("gru", 8))
    for units, steps in ((8, 20), (32, 100))
}


def assert_same(ours, theirs) -> None:
    theirs = theirs.detach().numpy() if isinstance(theirs, torch.Tensor) else theirs
    np.testing.assert_allclose(np.reshape(ours, np.shape(theirs)), theirs, rtol=1e-9, atol=1e-12)


def both_sides(document, convert):
    network = backpath.load(document())
    return network, convert(network)


def traces() -> Iterator[Row]:
    for name, (document, target) in TRACES.items():
        draw = partial(both_sides, document, tuned_torch.tensors_of)
        network, tensors = draw()
        ours, (loss, layers, input_grads) = backpath.trace(network), tuned_torch.trace(tensors)
        assert_same(ours.loss, loss)
        assert_same(ours.input_grads, input_grads)
        for layer, (values, grads) in zip(ours.layers, layers, strict=True):
            for shared in layer.values.keys() & values.keys() - {"b_hn"}:
                assert_same(layer.values[shared], values[shared])
                assert_same(layer.grads[shared], grads[shared])
        seconds = interleave(backpath.trace, tuned_torch.trace, draw)
        yield time_row(f"`backpath.trace`, {name}", "tuned PyTorch", seconds, target)


def flow_table() -> Iterator[Row]:
    def ours(network):
        return backpath.bptt(network, layer=0).flow

    for kind in ("rnn", "lstm"):
        draw = partial(both_sides, partial(recurrent, kind, 16, 50), tuned_torch.copied)
        network, tensors = draw()
        assert_same(ours(network), tuned_torch.flow(tensors))
        seconds = interleave(ours, tuned_torch.flow, draw)
        yield time_row(f"BPTT `flow`, {kind.upper()}, 16 units, 50 steps", "PyTorch, 50 copies in a batch", seconds, 5)


POINTS, BATCH, UPDATES, RATE = 250, 10, 100, 0.03


def as_modules(network: backpath.Network):
    modules = []
    for layer in network.layers:
        linear = torch.nn.Linear(*layer.parameters["W"].shape[::-1], dtype=torch.float64)
        linear.load_state_dict(
            {"weight": torch.tensor(layer.parameters["W"]), "bias": torch.tensor(layer.parameters["b"])}
        )
        modules += [linear, torch.nn.Tanh()]
    model = torch.nn.Sequential(*modules)
    batches = zip(*(torch.tensor(array[0]).split(BATCH) for array in (network.inputs, network.targets)), strict=True)
    return model, torch.optim.SGD(model.parameters(), lr=RATE), list(batches)


def train_modules(prepared) -> list[float]:
    model, optimizer, batches = prepared
    losses = []
    for update in range(UPDATES):
        inputs, targets = batches[update % len(batches)]
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(inputs), targets)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def training() -> Iterator[Row]:
    def document(sizes):
        return dense(sizes, POINTS) | {"loss": "mean_squared_error", "reduction": "mean"}

    def ours(network):
        options = {"steps": UPDATES, "batch_size": BATCH, "shuffle": False}
        return backpath.train(network, optimizer={"name": "sgd", "lr": RATE}, **options).losses

    for sizes in ([2, 4, 2, 1], [2, 8, 8, 8, 8, 8, 8, 1]):
        draw = partial(both_sides, partial(document, sizes), as_modules)
        network, prepared = draw()
        assert_same(ours(network), train_modules(prepared))
        our_time, their_time = interleave(ours, train_modules, draw, rounds=7)
        work = f"One update of {'-'.join(map(str, sizes))}, {POINTS} points, batch {BATCH}"
        yield time_row(work, "`torch.nn` with SGD", (our_time / UPDATES, their_time / UPDATES), 12)
