"""Explanations add up to the traced numbers, and their links lead where they say."""

import json
import math
import re

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace
from typed import GRAPHS, WITH_BLOCKS

import backpath
from backpath import examples, explain
from backpath.document.address import Address, number_at, seen_shape
from backpath.document.symbols import symbol
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.losses import LOSSES
from backpath.engine.scalars import ACTIVATIONS
from backpath.explain.explainer import Explainer

LECTURE = examples.example("lecture")


def at(layer, name, *index, grad=False, **more):
    return ({} if layer is None else {"layer": layer}) | {"name": name, "index": list(index), "grad": grad} | more


def key(address):
    return json.dumps(address, sort_keys=True)


def close(found, wanted):
    return math.isclose(found, wanted, rel_tol=1e-9, abs_tol=1e-12)


def independent_numbers(document):
    """Every address, and its number by the independent autodiff."""
    traced = reference_trace(document)
    arrays = [(None, "inputs", False, document["inputs"]), (None, "inputs", True, traced["input_grads"])]
    arrays += [(None, "losses", False, traced["losses"]), (None, "loss", False, traced["loss"])]
    arrays += [
        (layer, name, side == "grads", array)
        for layer, sides in enumerate(traced["layers"])
        for side, named in sides.items()
        for name, array in named.items()
    ]
    found = {
        key(at(layer, name, *index, grad=grad)): value
        for layer, name, grad, array in arrays
        for index, value in np.ndenumerate(array)
    }
    units, targets = len(traced["layers"][-1]["values"][next(iter(traced["layers"][-1]["values"]))].T), {}
    for index in np.ndindex(traced["losses"].shape):
        row = document["targets"][index[0]]
        targets[index] = row[index[1]] if len(index) == 2 else row
    scale = 1 / sum(row is not None for row in targets.values()) if document["reduction"] == "mean" else 1
    for index, row in targets.items():
        found[key(at(None, "losses", *index, grad=True))] = 0 if row is None else scale
        found |= {key(at(None, "targets", *index, unit)): row[unit] if row else 0 for unit in range(units)}
    return found | {key(at(None, "loss", grad=True)): 1}


def evaluate(factor):
    """Work a factor's form out as a student would, from its operands."""
    text = re.sub(r"\[#(\d)=#?(\d)\]", lambda m: f"(#{m[1]}=={m[0][4:-1]})", factor.form).replace(r"\ne", "!=")
    text = re.sub(r"\[#(\d)([<>])#(\d)\]", r"(0.5 if #\1==#\3 else #\1\2#\3)", text)
    for tex, python in [(r"\left", ""), (r"\right", ""), (r"\cdot", "*"), (r"\lvert", "abs("), (r"\rvert", ")")]:
        text = text.replace(tex, python)
    text = re.sub(r"\{(#\d)\}\^\{([^{}]*)\}", r"(\1)**(\2)", text)
    text = re.sub(r"e\^\{([^{}]*)\}", r"exp(\1)", text).replace("^{2}", "**2").replace("^", "**")
    text = re.sub(r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)", text)
    text = re.sub(r"\\t?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text).replace(")(", ")*(")
    text = re.sub(r"\\operatorname\{(\w+)\}|\\(\w+)", r"\1\2", text).replace("[", "(").replace("]", ")")
    text = re.sub(r"(\w+)'\(", r"slope(\1, ", re.sub(r"#(\d)", r"x[\1]", text))
    names = {
        "sigma": lambda z: 1 / (1 + math.exp(-z)),
        "ReLU": lambda z: max(z, 0),
        "LReLU": lambda z: max(z, 0.01 * z),
        "ELU": lambda z: z if z > 0 else math.expm1(z),
        "softplus": lambda z: math.log1p(math.exp(z)),
        "SiLU": lambda z: z / (1 + math.exp(-z)),
        "slope": lambda f, z: (f(z) - f(z - 1e-7)) / 1e-7,
        "ln": math.log,
        "sign": np.sign,
        "detach": float,
        "where": lambda holds, a, b: a if holds else b,
    }
    return eval(text, vars(math) | names | {"x": [operand.value for operand in factor.operands]})


def assert_adds_up(value, terms, numbers, name):
    assert close(sum(term.value for term in terms), value), name
    for term in terms:
        assert close(math.prod(factor.value for factor in term.factors), term.value), name
        for factor in term.factors:
            for linked in [factor, *(factor.operands or [])]:
                assert linked.of is None or close(linked.value, numbers[key(linked.of)]), name
            assert all(key(argument) in numbers for argument in factor.arguments), name
            if factor.form and not ("ln" in factor.form and factor.operands[0].value in (0, 1)):
                assert evaluate(factor) == pytest.approx(factor.value, rel=1e-5, abs=1e-6), (name, factor.form)
            if factor.terms:
                assert_adds_up(factor.value, factor.terms, numbers, name)


def traced_numbers(network):
    """Every address, and its number in the trace."""
    traced = backpath.trace(network)
    addresses = (
        at(node.layer, node.name, *index, grad=grad)
        for nodes in network.graph.traced.values()
        for node in nodes.values()
        for index in np.ndindex(seen_shape(network, node))
        for grad in (False, True)[: 1 if node.role == "targets" else 2]
    )
    return {key(address): number_at(network, traced, Address.read(address)) for address in addresses}


def assert_everything_is_explained(document, numbers=None):
    network, numbers = backpath.load(document), numbers or independent_numbers(document)
    explainer, named, used = Explainer(network, most=1000), set(), set()
    for name, number in numbers.items():
        found = explainer.explain(Address.read(json.loads(name)))
        assert close(found.value, number), name
        assert_adds_up(number, found.terms, numbers, name)
        assert [user.value for user in found.users] == pytest.approx([numbers[key(user)] for user in found.used_by])
        factors = [factor for term in found.terms for factor in term.factors]
        named |= {(key(of), name) for factor in factors for of in ([factor.of] if factor.of else factor.arguments)}
        used |= {(name, key(user)) for user in found.used_by}
    if network.loss_rows == 1 and not network.is_graph:
        # The loss is then its only C, and is spelled out as that is.
        only = at(None, "losses", *[0] * (1 + (network.graph.output.rows == "step")))
        used.remove((key(only), key(at(None, "loss"))))
    assert named == used


@pytest.mark.parametrize("seed", range(24))
def test_random_networks(seed):
    truncation = [None, {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}][seed % 3]
    assert_everything_is_explained(
        random_network(seed, truncation=truncation, samples=1 + seed % 2, steps=1 + seed % 4)
    )


@pytest.mark.parametrize("name", WITH_BLOCKS)
def test_whatever_is_typed(name):
    assert_everything_is_explained(WITH_BLOCKS[name], traced_numbers(backpath.load(WITH_BLOCKS[name])))


@pytest.mark.parametrize("z", [800, -800, 30])
def test_a_typed_logarithm_adds_up_where_its_probability_has_rounded(z):
    equations = "p = softmax(z)\nq = sigmoid(z[0])\nL = -log(p[1]) - log(q) - log(1 - q) + p[0]"
    network = backpath.load({"equations": equations, "values": {"z": [z, 0]}})
    found = explain(network, at(0, "z", 1, grad=True))
    assert sum(term.value for term in found.terms) == pytest.approx(found.value)
    assert found.value == pytest.approx(-1 if z > 0 else 0)
    found = explain(network, at(0, "q.1", grad=True))
    assert sum(term.value for term in found.terms) == pytest.approx(math.copysign(1, z))


@pytest.mark.parametrize(
    ("document", "address", "rule"),
    [
        (LECTURE, at(1, "W", 0, 0), r"{\frac{\partial C}{\partial {z^{[2]}}}}\,{a^{[1]}}^\top"),
        (GRAPHS["attention"], at(0, "V", 0, 0), r"{A}^\top {\frac{\partial L}{\partial {Y}}}"),
    ],
)
def test_the_rule_as_matrices(document, address, rule):
    assert explain(backpath.load(document), address | {"grad": True}).matrix.rule.endswith(" = " + rule)


def test_a_value_used_twice_names_both_local_slopes():
    found = explain(backpath.load(GRAPHS["fan_out"]), at(0, "y", grad=True))
    assert [[factor.value for factor in term.factors] for term in found.terms] == [[3, 2], [1, 2]]
    assert [(slope.tex, slope.value) for slope in found.slopes] == [
        (r"\frac{\partial p}{\partial y}", 3),
        (r"\frac{\partial m}{\partial y}", 1),
    ]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("kind", ["dense", "lstm"])
def test_every_activation(kind, activation):
    seed = list(ACTIVATIONS).index(activation)
    options = {"activation": activation, "loss": "squared_error", "samples": 1, "steps": 2}
    assert_everything_is_explained(random_network(seed, types=[kind, "dense"], **options))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kind", ["dense", "rnn"])
def test_every_loss(kind, loss):
    window = {"mode": "window", "steps": 2}
    assert_everything_is_explained(random_network(4, types=[kind], loss=loss, samples=2, steps=4, truncation=window))


@pytest.mark.parametrize(("mode", "k"), [("window", 1), ("window", 3), ("chunks", 1), ("chunks", 3)])
@pytest.mark.parametrize("kind", [kind for kind in LAYER_TYPES if kind != "dense"])
def test_truncated_stacks(kind, mode, k):
    options = {"truncation": {"mode": mode, "steps": k}, "reset": "before" if k == 3 else "after"}
    assert_everything_is_explained(random_network(k, types=[kind, "rnn"], samples=1, steps=5, **options))


def test_a_window_adds_up_when_the_dropped_loss_dwarfs_the_rest():
    layer = {"type": "rnn", "activation": "linear", "U": [[1]], "W": [[3]]}
    document = {"layers": [layer], "inputs": [[1]] * 3, "targets": [[0], [1], [1e20]], "loss": "weighted_sum"}
    found = explain(
        backpath.load(document | {"truncation": {"mode": "window", "steps": 2}}), at(0, "h", 0, 0, 0, grad=True)
    )
    assert found.value == sum(term.value for term in found.terms) == 3
    assert [note["key"] for note in found.notes][:1] == ["note.window"]


def test_the_lectures_rule_for_a_hidden_unit():
    found = explain(backpath.load(LECTURE), at(0, "z", 0, 0, grad=True))
    assert found.tex == r"\frac{\partial C}{\partial z^{[1]}_{1}}"
    assert found.rule == r"\sigma'(z^{[1]}_{1})\,\sum_{k} w^{[2]}_{k1}\,\frac{\partial C}{\partial z^{[2]}_{k}}"
    assert found.notes[0]["text"] == "This unit is saturated: it passes back only 1.8% of the gradient that reaches it."
    np.testing.assert_allclose(found.curve.a, 1 / (1 + np.exp(-found.curve.z)))
    assert found.curve.slope == pytest.approx(math.exp(-4) / (1 + math.exp(-4)) ** 2)


@pytest.mark.parametrize(
    ("example", "address", "tex"),
    [
        ("lecture", at(1, "W", 0, 1, grad=True), r"\frac{\partial C}{\partial w^{[2]}_{12}}"),
        ("xor", at(0, "z", 2, 1, grad=True), r"\frac{\partial L}{\partial z^{[1](3)}_{2}}"),
        ("xor", at(None, "losses", 1), "C^{(2)}"),
        ("gomez_lstm", at(0, "z_f", 0, 1, 0), "z_{f,2}"),
        ("gomez_lstm", at(0, "c0", 0, 0), "c_{0}"),
        ("lecture_rnn", at(1, "a", 0, 2, 1), "y_{3,2}"),
        ("gomez_lstm", at(0, "U_i", 0, 1), "U_{i,12}"),
        ("gomez_lstm", at(None, "losses", 0, 1), "C_{2}"),
    ],
)
def test_symbols(example, address, tex):
    assert symbol(backpath.load(examples.example(example)), Address.read(address)) == tex


def test_no_two_numbers_share_a_symbol():
    document = random_network(2, types=["gru", "lstm", "rnn", "dense"], samples=2, steps=11, loss="squared_error")
    network, addresses = backpath.load(document), list(independent_numbers(document))
    assert len({symbol(network, Address.read(json.loads(name))) for name in addresses}) == len(addresses)


RELU = {"layers": [{"activation": "relu", "W": [[1, 1], [-1, 1], [0, 0]]}], "targets": [[0, 1, 1]] * 2}


@pytest.mark.parametrize(
    ("inputs", "address", "note"),
    [
        ([[1, 0], [2, 0]], at(0, "z", 0, 1, grad=True), "note.dead"),
        ([[1, 0], [2, 0]], at(0, "W", 1, 0, grad=True), "note.dead"),
        ([[1, 0], [-2, 0]], at(0, "a", 0, 1), "note.off"),
        ([[1, 0], [2, 0]], at(0, "W", 0, 1, grad=True), "note.zero_input"),
        ([[1, 0], [2, 0]], at(0, "z", 0, 2, grad=True), "note.at_kink"),
        ([[1, 0], [2, 0]], at(0, "W", 0, 0, grad=True), None),
    ],
)
def test_notes(inputs, address, note):
    keys = [found["key"] for found in explain(backpath.load(RELU | {"inputs": inputs}), address).notes]
    assert note in keys if note else not keys


def test_long_sums_are_folded_and_still_add_up():
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(300, 784)), random.normal(size=(300, 2))
    network = backpath.load({"layers": [{"units": 2}], "inputs": inputs, "targets": targets, "reduction": "mean"})
    for address, terms in [(at(0, "z", 7, 1), 785), (at(0, "W", 1, 5, grad=True), 300), (at(None, "loss"), 300)]:
        found, whole = explain(network, address, most=10), explain(network, address, most=1000)
        assert (len(found.terms), found.terms[-1].folded, len(whole.terms)) == (10, terms - 9, terms)
        assert close(sum(term.value for term in found.terms), found.value)
        assert sorted(abs(t.value) for t in found.terms[:-1]) == sorted(abs(t.value) for t in whole.terms)[-9:]
    found = explain(network, at(0, "W", 1, 5), most=10)
    assert (len(found.used_by), found.more_users) == (10, True)


@pytest.mark.parametrize("samples", [3, 70])
def test_each_samples_share_is_its_own_gradient(samples):
    document = random_network(5, types=["gru", "dense"], samples=samples, steps=3) | {"reduction": "sum"}
    document["layers"][0].pop("h0")
    found = explain(backpath.load(document), at(0, "U_n", 0, 0, grad=True))
    assert close(sum(share.value for share in found.shares), found.value)
    assert sum(share.folded or 1 for share in found.shares) == samples
    for share in found.shares[:3]:
        alone = {name: document[name][share.sample : share.sample + 1] for name in ("inputs", "targets")}
        assert close(share.value, backpath.trace(backpath.load(document | alone)).layers[0].grads["U_n"][0, 0])


@pytest.mark.parametrize("extras", [{}, {"l1": 0.01, "l2": 0.1, "clip_norm": 0.05}])
@pytest.mark.parametrize(
    "optimizer",
    [
        {"name": "sgd"},
        {"momentum": 0.9},
        {"name": "rmsprop"},
        {"name": "adam"},
        {"name": "adamw"},
        {"momentum": 0.9, "nesterov": True, "weight_decay": 0.1},
    ],
)
def test_an_update_is_spelled_out_as_training_takes_it(api, optimizer, extras):
    method = {"optimizer": optimizer | {"lr": 0.1}, **extras}
    before = api.post("/api/train", {"network": LECTURE, "steps": 3, **method}).json()
    after = api.post("/api/train", {"network": LECTURE, "steps": 4, **method}).json()["network"]["layers"][2]
    network, numbers = backpath.load(before["network"]), independent_numbers(before["network"])
    for address, wanted in [(at(2, "W", 1, 0), after["W"][1][0]), (at(2, "b", 1), after["b"][1])]:
        found = explain(network, address | {"updated": True}, state=before["state"], **method)
        assert close(found.value, wanted)
        for part in [found, *found.steps]:
            assert_adds_up(part.value, part.terms, numbers, part.tex)
        assert found.of in explain(network, address | {"grad": True}, **method).used_by


def test_http_gives_the_fixed_shape(api):
    answer = api.post("/api/explain", {"network": LECTURE, "of": at(0, "z", 0, 0, grad=True)}).json()
    slope, onward = answer["terms"][0]["factors"]
    assert "of" not in slope
    assert slope["arguments"] == [at(0, "z", 0, 0)]
    assert onward["of"] == at(0, "a", 0, 0, grad=True)
    assert answer["value"] == pytest.approx(slope["value"] * onward["value"])
    assert at(0, "W", 0, 1, grad=True) in answer["used_by"]


@pytest.mark.parametrize("loss", ["cross_entropy", "binary_cross_entropy"])
def test_cross_entropy_adds_up_at_800(loss):
    layer = {"activation": LOSSES[loss].after, "W": [[800], [-800]]}
    network = backpath.load({"layers": [layer], "inputs": [1], "targets": [0, 1], "loss": loss})
    for address, wanted in [(at(None, "loss"), 1600), (at(0, "z", 0, 1, grad=True), -1), (at(0, "a", 0, 0), 1)]:
        assert sum(term.value for term in explain(network, address).terms) == wanted


def test_overflow_is_explained(api):
    network = {"layers": [{"W": [[1e200]], "activation": "relu"}] * 3, "inputs": [1], "targets": [0]}
    for address in (at(0, "W", 0, 0, grad=True), at(2, "z", 0, 0, grad=True), at(None, "loss")):
        answer = api.post("/api/explain", {"network": network, "of": address}).json()
        assert answer["value"] == "Infinity"
        assert answer["notes"][0]["about"]["of"] == at(1, "z", 0, 0)


def test_a_network_without_targets_explains_its_values(api):
    network = {name: value for name, value in LECTURE.items() if name != "targets"}
    answer = api.post("/api/explain", {"network": network, "of": at(1, "a", 0, 0)}).json()
    assert answer["used_by"] == [at(2, "z", 0, 0), at(2, "z", 0, 1)]
    assert api.post("/api/explain", {"network": network, "of": at(1, "a", 0, 0, grad=True)}).status_code == 422


@pytest.mark.parametrize("path", ["explain", "nudge", "paths"])
@pytest.mark.parametrize("of", [None, {}, at(9, "W", 0, 0), at(0, "W", 0, 2), at(0, "w", 0, 0), at(0, "W", 0)])
def test_bad_addresses_are_refused(api, path, of):
    answer = api.post(f"/api/{path}", {"network": LECTURE, "of": of})
    assert answer.status_code == 422
    assert answer.json()["detail"][0]["loc"][0] == "of"


def test_rounding_noise_is_told_from_a_gradient_that_is_only_small():
    def is_noise(network, of):
        return "note.rounding" in [note["key"] for note in explain(network, of | {"grad": True}).notes]

    left_over = backpath.load({"equations": "f = x * 0.1 + x * 0.2 - x * 0.3", "values": {"x": 1}})
    small = backpath.load({"equations": "f = x * 1e-17 + x * 2e-17 - x * 4e-17", "values": {"x": 1}})
    assert [is_noise(one, {"layer": 0, "name": "x", "index": []}) for one in (left_over, small)] == [True, False]
    # A shift of every key moves all of a query's scores alike, which softmax does not see.
    attention = backpath.load(examples.read_example("block_attention"))
    grads = backpath.trace(attention).layers[1].grads
    for name in ("b_k", "b_q"):
        for at in np.flatnonzero(grads[name]).tolist():
            assert is_noise(attention, {"layer": 1, "name": name, "index": [at]}) == (name == "b_k")
