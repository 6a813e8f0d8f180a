"""Typed equations and blocks: beside the built-in layers, and beside PyTorch giving the same values and gradients."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F

import backpath

from .documents import SEEDS, dense, recurrent
from .engine import assert_same
from .timing import Row, duration, interleave, time_row


def typed_out(document):
    """The built-in network, and the same with each layer's text typed by hand."""
    network = backpath.load(document())
    layers = [{"equations": layer.cell.text, "parameters": layer.parameters} for layer in network.layers]
    return backpath.load(backpath.dump(network) | {"layers": layers}), network


def typed_layers() -> Iterator[Row]:
    cases = {"8-32-32-32-4, batch 32": partial(dense, [8, 32, 32, 32, 4], 32)}
    cases |= {f"{kind.upper()}, 8 units, 20 steps": partial(recurrent, kind, 8, 20) for kind in ("rnn", "lstm", "gru")}
    for name, document in cases.items():
        typed, built_in = typed_out(document)
        assert_same(backpath.trace(typed).input_grads, backpath.trace(built_in).input_grads)
        seconds = interleave(backpath.trace, backpath.trace, partial(typed_out, document))
        yield time_row(f"`backpath.trace`, {name}, typed out", "the built-in layers", seconds, 0.9)


OPERATIONS = [("{} * {}", torch.mul), ("{} + {}", torch.add), ("tanh({})", torch.tanh), ("{} - {}", torch.sub)]


def scalar_graph(count: int):
    """Each operation reads the one before, and perhaps one of four givens."""
    values = dict(zip("abcd", np.random.default_rng(next(SEEDS)).uniform(0.5, 1, 4).tolist(), strict=True))
    lines = [
        f"v{at} = " + OPERATIONS[at % 4][0].format(f"v{at - 1}" if at else "d", "abcd"[at % 3]) for at in range(count)
    ]
    tensors = [torch.tensor(value, dtype=torch.float64, requires_grad=True) for value in values.values()]
    return backpath.load({"equations": "\n".join(lines), "values": values}), (tensors, count)


def torch_scalars(case):
    (tensors, count), results = case, []
    last = tensors[3]
    for at in range(count):
        function = OPERATIONS[at % 4][1]
        results.append(last := function(last) if function is torch.tanh else function(last, tensors[at % 3]))
    return results, torch.autograd.grad(last, [*tensors, *results])


def scalar_graphs() -> Iterator[Row]:
    for count in (10, 100, 500):
        network, case = scalar_graph(count)
        assert_same(backpath.trace(network).layers[0].grads["a"], torch_scalars(case)[1][0])
        seconds = interleave(backpath.trace, torch_scalars, partial(scalar_graph, count))
        yield time_row(f"`backpath.trace`, a graph of {count} scalar operations", "PyTorch", seconds, 3)


def new_chain(lines: int):
    """No cache has seen this text."""
    return {
        "equations": f"# {next(SEEDS)}\n" + "\n".join(["v = tanh(v * w + 1)"] * lines),
        "values": {"v": 1, "w": 0.5},
    }


def long_chains() -> Iterator[Row]:
    def first_trace(document):
        return backpath.trace(backpath.load(document))

    long, short = interleave(first_trace, first_trace, lambda: (new_chain(2000), new_chain(200)), rounds=3)
    work, ratio = "Parsing, compiling and tracing 2,000 new lines", long / short
    yield Row(work, duration(long), "200 lines", duration(short), f"{ratio:.1f}×", "≤ 12×", ratio <= 12)


def with_tensors(layers, shape, samples):
    random = np.random.default_rng(seed := next(SEEDS))
    document = {"layers": layers, "input_shape": shape, "inputs": random.normal(size=(samples, *shape)), "seed": seed}
    targets = random.uniform(size=(samples, *backpath.load(document).graph.output.shape))
    network = backpath.load(document | {"targets": targets})
    weights = [
        {name: torch.tensor(array, requires_grad=True) for name, array in one.parameters.items()}
        for one in network.layers
    ]
    return network, (weights, torch.tensor(document["inputs"], requires_grad=True), torch.tensor(targets))


def gradients(case, results):
    """Those of every line, parameter and input, from one call."""
    weights, x, targets = case
    loss = 0.5 * ((results[-1] - targets) ** 2).sum()
    return torch.autograd.grad(loss, [x, *results, *(tensor for layer in weights for tensor in layer.values())])


CNN = [
    {"type": "conv2d", "out_channels": 4, "kernel_size": 3, "padding": 1, "activation": "relu"},
    {"type": "max_pool"},
    {"type": "conv2d", "out_channels": 8, "kernel_size": 3, "activation": "relu"},
    {"type": "flatten"},
    {"units": 10},
]


def torch_cnn(case):
    (first, _, second, _, last), x, _ = case
    z1 = F.conv2d(x, first["W"], first["b"], padding=1)
    pooled = F.max_pool2d(a1 := torch.relu(z1), 2)
    a2 = torch.relu(z2 := F.conv2d(pooled, second["W"], second["b"]))
    return gradients(case, [z1, a1, pooled, z2, a2, F.linear(a2.flatten(1), last["W"], last["b"])])


def torch_transformer(case):
    (p,), x, _ = case
    samples, tokens, width = x.shape
    q, k, v = (F.linear(x, p[f"W_{n}"], p[f"b_{n}"]).view(samples, tokens, 2, -1).transpose(1, 2) for n in "qkv")
    a = torch.softmax(s := q @ k.mT / (width // 2) ** 0.5, -1)
    o = F.linear(z := (a @ v).transpose(1, 2).reshape(x.shape), p["W_o"], p["b_o"])
    m = F.layer_norm(r1 := x + o, (width,), p["gamma_1"], p["beta_1"])
    d = F.linear(g := torch.relu(F.linear(m, p["W_1"], p["b_1"])), p["W_2"], p["b_2"])
    y = F.layer_norm(r2 := m + d, (width,), p["gamma_2"], p["beta_2"])
    return gradients(case, [q, k, v, s, a, z, o, r1, m, g, d, r2, y])


BLOCKS = {
    "a CNN of two layers, 8×8, batch 1": (CNN, [1, 8, 8], 1, torch_cnn, 2.5),
    "a CNN of two layers, 8×8, batch 32": (CNN, [1, 8, 8], 32, torch_cnn, 1.5),
    "a CNN of two layers, 28×28, batch 8": (CNN, [1, 28, 28], 8, torch_cnn, 1),
    "a transformer block, width 16, 8 tokens": (
        [{"type": "transformer", "nhead": 2}],
        [8, 16],
        1,
        torch_transformer,
        2.5,
    ),
}


def blocks() -> Iterator[Row]:
    for name, (layers, shape, samples, theirs, target) in BLOCKS.items():
        network, case = with_tensors(layers, shape, samples)
        assert_same(backpath.trace(network).input_grads, theirs(case)[0])
        seconds = interleave(backpath.trace, theirs, partial(with_tensors, layers, shape, samples))
        yield time_row(f"`backpath.trace`, {name}", "tuned PyTorch", seconds, target)
