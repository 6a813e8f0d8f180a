"""The compiled sweeps give what the plain interpreter gives, and what PyTorch gave for published graphs."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from networks import random_network
from test_engine import assert_agrees
from typed import WITH_BLOCKS

import backpath
from backpath.engine import interpreter
from backpath.engine.compile.sweep import run_sweeps


def assert_compiled_as_interpreted(document):
    network = replace(backpath.load(document), truncation=None)
    with np.errstate(all="ignore"):
        values = interpreter.forward(network)
        grads = interpreter.backward(network, values)
    graph, counted = network.graph, network.weights() != 0
    for style in ("fast", "plain", "written"):
        sweep = run_sweeps(network, style)
        assert sweep.loss == pytest.approx(values[graph.loss][0], rel=1e-9)
        for node in graph.nodes:
            if node.traced and node is not graph.loss and node.role != "targets":
                rows = counted if node in graph.scoring and node.rows != "shared" else slice(None)
                for found, wanted in ((sweep.values, values), (sweep.grads, grads)):
                    np.testing.assert_allclose(found[node][rows], wanted[node][rows], 1e-9, 1e-12, err_msg=node.name)


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_typed(name):
    assert_compiled_as_interpreted(WITH_BLOCKS[name])


@pytest.mark.parametrize("seed", range(30))
def test_built_in(seed):
    assert_compiled_as_interpreted(random_network(seed))


def windowed(equations, shape, samples, **parameters):
    random = np.random.default_rng(0)
    layer = {"equations": equations, "parameters": {name: random.normal(size=s) for name, s in parameters.items()}}
    steps = (3,) * ("[t-1]" in equations)
    # Rounded, so that pooling meets ties.
    document = {
        "layers": [layer],
        "input_shape": shape,
        "inputs": random.normal(size=(samples, *steps, *shape)).round(),
    }
    return document | {"targets": random.normal(size=(samples, *steps, *backpath.load(document).graph.output.shape))}


@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize(
    ("equations", "shape", "parameters"),
    [
        ("y = conv2d(x, K, b, padding=1)", [2, 9, 10], {"K": (3, 2, 3, 3), "b": 3}),
        ("y = conv2d(x, K, dilation=[1, 2])", [1, 12, 20], {"K": (2, 1, 2, 3)}),
        ("y = conv2d(x, K, stride=2, padding=1)", [2, 5, 18], {"K": (2, 2, 3, 3)}),
        ("y = conv2d(x, K)", [11, 12], {"K": (2, 2)}),
        ("y = conv1d(x, K, padding=2)", [2, 20], {"K": (3, 2, 4)}),
        ("y = conv2d(M, K) * sum(x)", [2], {"M": (10, 10), "K": (2, 2)}),
        ("y = max_pool2d(relu(x), 2, stride=1) + avg_pool2d(x, 2, stride=1)", [2, 18, 18], {}),
        ("y = max_pool1d(x, 3, padding=1)", [2, 12], {}),
        ("h = tanh(conv1d(h[t-1], K, padding=1) + x)", [2, 12], {"K": (2, 2, 3)}),
        ("u = x.T\ny = u @ W.T.T + (W.T @ x).T @ V.T", [3, 4], {"W": (3, 2), "V": (2, 2)}),
    ],
)
def test_arrays_that_are_stored_in_another_order(equations, shape, parameters, samples):
    assert_compiled_as_interpreted(windowed(equations, shape, samples, **parameters))


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("published/graphs/*.json")), ids=lambda p: p.stem)
def test_published_graph(path):
    published = json.loads(path.read_text("utf-8"))
    assert_agrees(backpath.trace(backpath.load(published["network"])), published["trace"])
