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


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("published/graphs/*.json")), ids=lambda p: p.stem)
def test_published_graph(path):
    published = json.loads(path.read_text("utf-8"))
    assert_agrees(backpath.trace(backpath.load(published["network"])), published["trace"])
