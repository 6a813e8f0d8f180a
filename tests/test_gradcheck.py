"""The gradient check passes right gradients, however awkward, and catches wrong ones. So does a nudge."""

from dataclasses import replace

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace
from typed import GRAPHS, WITH_BLOCKS, graph

import backpath
from backpath import examples, gradcheck, nudge
from backpath.engine.language import assembly
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.memory import Memory
from backpath.engine.scalars import SCALARS, Formula


def check(document):
    return gradcheck(backpath.load(document))


def neuron(activation, w, x=1, target=0.5, **more):
    return {"layers": [{"activation": activation, "W": [[w]]}], "inputs": [x], "targets": [target], **more}


@pytest.mark.parametrize("seed", range(30))
def test_random_networks_pass(seed):
    found = check(random_network(seed, steps=3))
    assert found.ok
    assert found.max_error < 1e-6
    assert found.checked == found.parameters == sum(found.counts.values())


@pytest.mark.parametrize("name", ["lecture", "deep_sigmoid", "lecture_w999", "gomez_lstm", "exploding", "vanishing"])
def test_examples_pass_and_are_really_compared(name):
    found = check(examples.example(name))
    assert found.ok
    assert found.counts["agrees"] >= 0.6 * found.checked


@pytest.mark.parametrize(
    "document",
    [
        neuron("sigmoid", 30),
        neuron("sigmoid", -700),
        neuron("tanh", 12),
        neuron("linear", 0.5),
        neuron("linear", 1e9, 1e9),
        neuron("linear", 1e-9, 1e-9, 1e9),
        neuron("sigmoid", 1e-6, 1e6),
        neuron("elu", 0),
        neuron("relu", 1e-6),
        neuron("sigmoid", 800, loss="binary_cross_entropy"),
    ],
)
def test_tiny_saturated_and_badly_scaled_gradients_pass(document):
    found = check(document)
    assert found.ok
    assert found.max_error < 1e-6


@pytest.mark.parametrize(
    "document", [neuron("relu", 0), neuron("leaky_relu", 0), neuron("linear", 0.5, loss="absolute_error")]
)
def test_a_kink_is_explained(document):
    found = check(document)
    assert (found.ok, found.counts, found.notes[0]["key"]) == (False, {"kink": 2}, "gradcheck.kink")


def test_a_chaotic_network_is_not_called_wrong():
    layer = {"type": "rnn", "U": [[0.1]] * 12, "W": np.random.default_rng(0).normal(0, 1.5, (12, 12))}
    found = check({"layers": [layer], "inputs": [[1]] * 400, "targets": [None] * 399 + [[0] * 12]})
    assert "wrong" not in found.counts
    assert found.ok == bool(found.counts.keys() & {"agrees", "tiny"})


@pytest.mark.parametrize("mode", ["chunks", "window"])
def test_truncation_is_explained(mode):
    found = check(random_network(0, types=["lstm"], steps=5, truncation={"mode": mode, "steps": 2}))
    assert found.ok
    assert found.notes[-1]["key"] == "gradcheck.truncated"


@pytest.fixture
def plant(monkeypatch):
    """Scales the slope of one operation, in graphs built from now on."""

    def scale_slope(name, by):
        right, *others = SCALARS[name].slopes

        def wrong(*arrays):
            right.compute(*arrays)
            arrays[-1][...] *= by

        monkeypatch.setitem(SCALARS, name, replace(SCALARS[name], slopes=(Formula("", wrong), *others)))
        monkeypatch.setattr(assembly, "GRAPHS", Memory(60_000))

    return scale_slope


@pytest.mark.parametrize("by", [0, -1, 1.0001])
@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_a_planted_wrong_derivative_fails(plant, kind, by):
    document = random_network(3, types=[kind], activation="tanh", loss="squared_error", steps=3)
    assert check(document).ok
    plant("tanh", by)
    found = check(document)
    assert not found.ok
    assert found.max_error > found.tolerance
    assert found.entries[0].status == "wrong"


def test_a_planted_wrong_derivative_fails_in_a_saturated_unit_and_beside_kinks(plant):
    plant("sigmoid", 1.1)
    assert not check(neuron("sigmoid", 12)).ok
    plant("relu", 1.1)
    assert not check({"layers": [{"activation": "relu", "W": [[0], [2]]}], "inputs": [1], "targets": [1, 1]}).ok


def test_a_planted_wrong_loss_derivative_fails(plant):
    plant("squared_error", 0.5)
    assert not check(neuron("tanh", 1, loss="squared_error")).ok


def test_a_large_network_is_sampled_the_same_way_each_time(api):
    document = {"layers": [{"units": 60, "activation": "tanh"}, {"units": 2}], "inputs": [0.1] * 30, "targets": [1, 0]}
    first, second = (api.post("/api/gradcheck", document | {"seed": 5}).json() for _ in range(2))
    assert first == second
    assert (first["ok"], first["checked"], first["parameters"], first["seed"]) == (True, 1000, 1982, 5)
    assert "seed 5" in first["notes"][-1]["text"]


def test_overflow_and_missing_targets(api):
    answer = api.post("/api/gradcheck", neuron("linear", 1e200)).json()
    assert (answer["ok"], answer["max_error"], answer["notes"][0]["key"]) == (False, "NaN", "gradcheck.no_loss")
    assert api.post("/api/gradcheck", neuron("linear", 1) | {"targets": None}).status_code == 422


@pytest.mark.parametrize("kind", LAYER_TYPES)
def test_nudging_any_number_measures_its_gradient(kind):
    document = random_network(1, types=[kind, kind], activation="tanh", loss="squared_error", samples=2, steps=3)
    network, traced = backpath.load(document), reference_trace(document)
    arrays = [({"layer": 0, "name": name}, grads) for name, grads in traced["layers"][0]["grads"].items()]
    for address, grads in [*arrays, ({"name": "inputs"}, traced["input_grads"])]:
        index = tuple(min(1, size - 1) for size in grads.shape)
        found = nudge(network, address | {"index": index})
        assert found.numeric == pytest.approx(grads[index], rel=1e-5, abs=1e-9), address
        assert found.losses[len(found.losses) // 2] == pytest.approx(traced["loss"])


def test_the_nudged_curve_is_the_loss(api):
    body = {"network": neuron("linear", 2, 3, 1), "of": {"layer": 0, "name": "W", "index": [0, 0]}, "span": 0.5}
    answer = api.post("/api/nudge", body).json()
    assert (answer["values"][0], answer["values"][-1], answer["analytic"]) == (1.5, 2.5, 15)
    assert answer["losses"] == pytest.approx([(3 * w - 1) ** 2 / 2 for w in answer["values"]])
    assert api.post("/api/nudge", body | {"of": {"name": "loss"}}).status_code == 422


def test_a_nudge_tells_the_truncated_gradient_from_the_full_one():
    layer = {"type": "rnn", "activation": "linear", "U": [[0.5]], "W": [[0.9]]}
    document = {"layers": [layer], "inputs": [[1]] * 6, "targets": [[1]] * 6, "loss": "weighted_sum"}
    network = backpath.load(document | {"truncation": {"mode": "window", "steps": 3}})
    found = nudge(network, {"layer": 0, "name": "U", "index": [0, 0]})
    assert (found.numeric, found.analytic, found.truncated) == pytest.approx((17.82969, 17.82969, 13.74))
    assert found.note["key"] == "nudge.truncated"


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_whatever_is_typed_passes_and_any_of_its_numbers_can_be_nudged(name):
    network = backpath.load(WITH_BLOCKS[name])
    found = gradcheck(network)
    assert found.ok
    assert set(found.counts) <= {"agrees", "tiny"}
    traced = backpath.trace(replace(network, truncation=None))
    for layer, numbers in [*enumerate(traced.layers), *([("loss", traced.loss_layer)] if traced.loss_layer else [])]:
        for result, grads in numbers.grads.items():
            index = tuple(size - 1 for size in grads.shape)
            try:
                nudged = nudge(network, {"layer": layer, "name": result, "index": index}, span=0.1)
            except backpath.InputError as error:
                refused = {("looked_up", "ids"), ("looked_up", "k"), ("network_state_then_sequence", "a")}
                assert (name, result) in refused, error  # noqa: PT017
                continue
            if nudged.status != "kink" and np.isfinite(nudged.at):
                assert nudged.numeric == pytest.approx(grads[index], rel=1e-5, abs=1e-8), result


@pytest.mark.parametrize(
    ("equations", "kinks"),
    [
        ("f = max(x, y) + z", 2),
        ("f = max([x, y]) + z", 2),
        ("f = min([x, y, z])", 2),
        ("f = abs(x - 1) + y * z", 1),
        ("f = where(x > 1, y, z)", 1),
        ("f = max([x, y, z])", 0),
    ],
)
def test_ties_and_typed_kinks_are_not_compared(equations, kinks):
    found = check(graph(equations, x=1, y=1, z=3))
    assert (found.ok, found.counts.get("kink", 0), found.checked) == (True, kinks, 3)


def test_a_graph_at_its_minimum_passes():
    assert check(graph("f = (3 * x - 0.3)^2 + (y / 7 - 0.1)^2", x=0.1, y=0.7)).ok


def test_detached_values_are_held_fixed_and_indexes_left_alone():
    network = backpath.load(GRAPHS["detached"])
    assert [note["key"] for note in gradcheck(network).notes] == ["gradcheck.detached"]
    found = nudge(network, {"layer": 0, "name": "x"})
    assert found.losses == pytest.approx(found.values * 6 + 3)
    assert "held fixed" in found.held["text"]
    found = check(GRAPHS["looked_up"])
    assert (found.checked, found.parameters) == (6, 10)
    assert found.notes[-1]["text"].startswith("ids, k are used as indexes")


def test_a_graph_with_nothing_to_move_is_not_ok():
    assert not check(graph("k = 3\nf = k * k")).ok


def test_layer_sizes_can_try_another_activation_beside_a_typed_layer():
    document = WITH_BLOCKS["network_stacked"]
    document = document | {"layers": [*document["layers"], {"W": [[1, 2], [3, 4]]}]}
    swapped = [layer | {"activation": "relu"} if layer.get("type") == "rnn" else layer for layer in document["layers"]]
    found = backpath.layer_sizes(backpath.load(document), compare=["relu"])
    assert found.compared["relu"] == backpath.layer_sizes(backpath.load(document | {"layers": swapped})).sizes
    assert found.compared["relu"] != found.sizes
