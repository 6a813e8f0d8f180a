"""The engine's numbers against published examples and an independent autodiff."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace

import backpath
from backpath import examples
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.losses import LOSSES
from backpath.engine.scalars import ACTIVATIONS

RECURRENT = [kind for kind in LAYER_TYPES if kind != "dense"]


def trace(document):
    return backpath.trace(backpath.load(document))


def assert_agrees(traced, expected):
    def close(found, wanted, name):
        assert np.shape(found) == np.shape(wanted), name
        np.testing.assert_allclose(found, wanted, rtol=1e-9, atol=1e-12, err_msg=name)

    for name in expected.keys() - {"layers"}:
        close(getattr(traced, name), expected[name], name)
    for at, (layer, wanted) in enumerate(zip(traced.layers, expected["layers"], strict=True)):
        for side, arrays in wanted.items():
            for name, array in arrays.items():
                close(getattr(layer, side)[name], array, f"layer {at} {side} {name}")


def assert_matches_autodiff(document):
    traced, expected = trace(document), reference_trace(document)
    assert_agrees(traced, expected)
    for layer, wanted in zip(traced.layers, expected["layers"], strict=True):
        assert layer.values.keys() == layer.grads.keys() == wanted["grads"].keys()


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "published").glob("*.json")), ids=lambda p: p.stem)
def test_published_example(path):
    assert_agrees(trace(examples.example(path.stem)), json.loads(path.read_text("utf-8"))["trace"])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_every_layer_with_every_activation(kind, activation):
    seed = list(ACTIVATIONS).index(activation)
    assert_matches_autodiff(random_network(seed, types=[kind, kind], activation=activation, loss="squared_error"))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_every_loss_after_every_layer(kind, loss):
    assert_matches_autodiff(random_network(1, types=[kind], loss=loss, samples=2, steps=3))


@pytest.mark.parametrize("seed", range(60))
def test_random_stack(seed):
    assert_matches_autodiff(random_network(seed))


@pytest.mark.parametrize("k", [1, 2, 3, 5, 9])
@pytest.mark.parametrize("mode", ["chunks", "window"])
@pytest.mark.parametrize(
    "types", [*([kind] for kind in RECURRENT), ["dense", "gru", "dense", "lstm", "rnn"]], ids="-".join
)
def test_truncation_is_detaching_the_state(types, mode, k):
    assert_matches_autodiff(random_network(k, types=types, steps=5, truncation={"mode": mode, "steps": k}))


@pytest.mark.parametrize("mode", ["chunks", "window"])
@pytest.mark.parametrize("loss", ["binary_cross_entropy", "cross_entropy"])
def test_truncation_with_a_loss_taken_from_z(loss, mode):
    assert_matches_autodiff(random_network(4, types=["rnn"], loss=loss, steps=5, truncation={"mode": mode, "steps": 2}))


@pytest.mark.parametrize(
    ("truncation", "expected"),
    [(None, 17.82969), ({"mode": "chunks", "steps": 3}, 11.22), ({"mode": "window", "steps": 3}, 13.74)],
)
def test_truncated_gradient_of_a_leaky_sum(truncation, expected):
    layer = {"type": "rnn", "activation": "linear", "U": [[0.5]], "W": [[0.9]]}
    document = {"layers": [layer], "inputs": [[1]] * 6, "targets": [[1]] * 6, "loss": "weighted_sum"}
    assert trace(document | {"truncation": truncation}).layers[0].grads["U"][0, 0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("activation", "loss", "target", "expected"),
    [("sigmoid", "binary_cross_entropy", [0, 1], 1600), ("softmax", "cross_entropy", [0, 1], 1600)],
)
def test_cross_entropy_is_finite_at_huge_z(activation, loss, target, expected):
    layer = {"activation": activation, "W": [[800], [-800]]}
    traced = trace({"layers": [layer], "inputs": [1], "targets": target, "loss": loss})
    assert traced.loss == expected
    assert traced.layers[0].grads["z"].tolist() == [[1, -1]]


@pytest.mark.parametrize(("activation", "expected"), [("sigmoid", math.exp(-100)), ("tanh", 4 * math.exp(-200))])
def test_a_saturated_slope_is_tiny_and_not_zero(activation, expected):
    document = {"layers": [{"activation": activation, "W": [[100]]}], "inputs": [1], "targets": [1]}
    found = trace(document | {"loss": "weighted_sum"}).layers[0].grads["z"][0, 0]
    assert found == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize(("activation", "slope"), [("relu", 0), ("leaky_relu", 0.01), ("elu", 1)])
def test_slope_at_zero(activation, slope):
    document = {"layers": [{"activation": activation, "W": [[1]]}], "inputs": [0], "targets": [1]}
    assert trace(document | {"loss": "weighted_sum"}).layers[0].grads["z"][0, 0] == slope


def test_without_targets_only_the_forward_pass_runs():
    traced = trace({"layers": [{"W": [[2, 3]]}], "inputs": [1, 1]})
    assert (traced.loss, traced.layers[0].grads, traced.layers[0].values["a"].tolist()) == (None, {}, [[5]])


def test_overflow_is_named_where_it_began():
    layer = {"type": "rnn", "activation": "linear", "U": [[1]], "W": [[1e100]]}
    traced = trace({"layers": [layer, {"W": [[1]]}], "inputs": [[1]] * 8, "targets": [[0]] * 8})
    assert traced.overflow["of"] == {"name": "losses", "index": [0, 2], "grad": False}
    traced = trace({"layers": [layer, {"W": [[1]]}], "inputs": [[1]] * 8})
    assert "z of layer 1 at step 5" in traced.warnings[0]
