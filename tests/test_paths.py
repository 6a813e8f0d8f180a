"""Paths add up to gradients and come largest first; the multiplication counts; gradient size by layer."""

import math
from itertools import product

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace
from typed import WITH_BLOCKS

import backpath
from backpath import examples, layer_sizes, paths
from backpath.engine.layers import LAYER_TYPES

FIRST = {"layer": 0, "name": "W", "index": [0, 0]}


def test_the_lecture_network(api):
    document = examples.example("lecture")
    answer = api.post("/api/paths", {"network": document, "of": FIRST}).json()
    assert (answer["count"]["exact"], len(answer["paths"]), answer["rest"]) == (4, 4, 0)
    gradient = reference_trace(document)["layers"][0]["grads"]["W"][0, 0]
    assert sum(path["value"] for path in answer["paths"]) == pytest.approx(gradient, rel=1e-12)
    assert [place["name"] for place in answer["paths"][0]["through"]] == [*"zazaza", "losses"]
    # By hand: 12 weights, and for the slopes and wires 2·(1 + 5 + 13), 2 + 8 + 14, and 14.
    assert [answer["effort"][name]["exact"] for name in ("recursion", "sweeps", "backpropagation")] == [50, 36, 26]
    assert answer["by_depth"][2] == answer["effort"]


def test_the_largest_paths_are_those_that_listing_all_finds():
    layers = [{"units": 4, "activation": "tanh"}] * 5
    document = backpath.dump(backpath.load({"layers": layers, "inputs": [1, -1], "targets": [1, 0, 0, 1]}))
    values, every = [layer["values"] for layer in reference_trace(document)["layers"]], []
    for units in product([0], *[range(4)] * 4):
        slopes = [1 - layer["a"][0, unit] ** 2 for layer, unit in zip(values, units, strict=True)]
        weights = [values[at]["W"][units[at], units[at - 1]] for at in range(1, 5)]
        every.append(math.prod(slopes + weights) * (values[-1]["a"][0] - document["targets"][0])[units[-1]])
    every.sort(key=abs, reverse=True)
    found = paths(backpath.load(document), FIRST, most=20)
    assert found.count.exact == 256
    assert [path.value for path in found.paths] == pytest.approx(every[:20])
    assert found.rest == pytest.approx(sum(every[20:]))


@pytest.mark.parametrize("truncation", [None, {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}])
@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_all_paths_of_all_uses_add_up_to_the_gradient(kind, truncation):
    rows = np.random.default_rng(0).uniform(size=(2, 3, 1) if kind != "dense" else (2, 1))
    layers = [{"type": kind, "units": 1}, {"units": 1, "activation": "sigmoid"}]
    document = {"layers": layers, "inputs": rows, "targets": rows[::-1], "loss": "binary_cross_entropy"}
    network = backpath.load(document | {"reduction": "mean", "truncation": truncation})
    grads = reference_trace(backpath.dump(network))["layers"][0]["grads"]
    for name, array in network.layers[0].parameters.items():
        of = {"layer": 0, "name": name, "index": [0] * array.ndim}
        uses = [paths(network, of, sample=n, step=t, most=64) for n, t in product(range(2), range(network.steps))]
        assert all(len(use.paths) == use.count.exact for use in uses)
        assert sum(path.value for use in uses for path in use.paths) == pytest.approx(grads[name].item(), rel=1e-9)


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_the_paths_of_whatever_is_typed_add_up(name):
    network = backpath.load(WITH_BLOCKS[name])
    for at, (layer, traced) in enumerate(zip(network.layers, backpath.trace(network).layers, strict=True)):
        if any(mixing >= at for mixing in network.graph.mixes_samples):
            with pytest.raises(backpath.InputError, match="normalises over the batch"):
                paths(network, FIRST | {"index": [0] * network.layers[0].parameters["W"].ndim})
            continue
        for parameter, array in layer.parameters.items():
            of, rows = {"layer": at, "name": parameter, "index": [0] * array.ndim}, network.graph.outputs[at].rows
            steps = range(network.steps if rows == "step" else 1)
            uses = [paths(network, of, sample=n, step=t, most=64) for n, t in product(range(network.samples), steps)]
            assert sum(use.total for use in uses) == pytest.approx(traced.grads[parameter].flat[0], abs=1e-12)
            for use in uses:
                sizes = [abs(path.value) for path in use.paths]
                assert len(sizes) == min(64, use.count.exact)
                assert sizes == pytest.approx(sorted(sizes, reverse=True))
                assert sum(path.value for path in use.paths) + use.rest == pytest.approx(use.total, abs=1e-12)


def test_paths_through_softmax():
    document = random_network(2, types=["dense", "dense"], activation="softmax", loss="squared_error", samples=1)
    document = backpath.load(document | {"layers": [{"units": 2, "activation": "softmax"}] * 2, "targets": [1, 0]})
    found = paths(document, FIRST)
    assert found.count.exact == 8
    assert sum(path.value for path in found.paths) == pytest.approx(found.gradient.value)


def test_more_paths_than_atoms(api):
    document = {"layers": [{"units": 30, "activation": "tanh"}] * 60, "inputs": [1], "targets": [0] * 30}
    answer = api.post("/api/paths", {"network": document, "of": FIRST}).json()
    assert answer["count"] == {"log10": pytest.approx(59 * math.log10(30))}
    sizes = [abs(path["value"]) for path in answer["paths"]]
    assert len(sizes) == 8
    assert sizes == sorted(sizes, reverse=True)
    assert math.prod(factor["value"] for factor in answer["paths"][0]["factors"]) == answer["paths"][0]["value"]


def test_a_search_that_would_take_too_long_is_refused(api):
    layers = [{"type": "rnn", "units": 1}, {"units": 2000, "activation": "softmax"}, {"units": 1}]
    document = {"layers": layers, "inputs": [[1]] * 500, "targets": [[0]] * 500}
    answer = api.post("/api/paths", {"network": document, "of": FIRST})
    assert answer.status_code == 422
    assert "multiplications" in answer.json()["detail"][0]["msg"]


def test_counts_through_time():
    layer = {"type": "rnn", "U": [[1]], "W": [[1]]}
    effort = paths(backpath.load({"layers": [layer], "inputs": [[1]] * 3, "targets": [[1]] * 3}), FIRST).effort
    # By hand: 6 uses of a weight; 1, 3 and 5 slopes and wires from steps 3, 2 and 1.
    assert (effort.recursion.exact, effort.sweeps.exact, effort.backpropagation.exact) == (15, 15, 11)


def test_ten_sigmoid_layers_vanish_and_relu_cures_it():
    document = examples.example("deep_sigmoid")
    found = layer_sizes(backpath.load(document), compare=["relu"])
    wanted = [math.hypot(*g["grads"]["W"].flat, *g["grads"]["b"]) for g in reference_trace(document)["layers"]]
    assert found.sizes == pytest.approx(wanted)
    assert found.sizes[0] / found.sizes[-1] < 1e-4
    assert 0.1 < found.compared["relu"][0] / found.compared["relu"][-1] < 10
