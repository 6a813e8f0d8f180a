"""The triangle, its sums and its views, against an independent autodiff and against closed forms."""

import math

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace
from reference_time import reference_jacobians, reference_triangle

import backpath
from backpath import examples
from backpath.engine.layers import LAYER_TYPES, declare
from backpath.time.jacobian_sizes import jacobians
from backpath.time.tables import bptt
from backpath.time.truncation import compare_truncation

RECURRENT = [kind for kind in LAYER_TYPES if declare(kind).states]
STACKS = [*([kind] for kind in RECURRENT), ["dense", "gru", "dense", "lstm", "rnn", "dense"]]
every_stack = pytest.mark.parametrize("types", STACKS, ids="-".join)


def close(found, expected):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-13)


def frobenius(table):
    return np.sqrt((table**2).reshape(*table.shape[:2], -1).sum(axis=2))


def linear(w, steps, *, units=1, targets=None, inputs=None):
    layer = {"type": "rnn", "activation": "linear", "U": [[1]] * units, "W": (w * np.eye(units)).tolist()}
    document = {"layers": [layer], "inputs": inputs or [[1]] * steps, "targets": targets or [[1] * units] * steps}
    return document | {"loss": "weighted_sum"}


def assert_triangle_matches(document, at, sample):
    network = backpath.load(document)
    terms, grads = reference_triangle(document, at, sample)
    cell, last = network.layers[at].cell, network.steps - 2
    for name, expected in terms.items():
        index = [size - 1 for size in expected.shape[2:]]
        for t, rows in ((None, slice(None)), (last, last)):
            asked = {"layer": at, "sample": sample, "parameter": name, "t": t}
            found = bptt(network, **asked)
            close(found.terms, frobenius(expected)[rows])
            close(bptt(network, **asked, index=index).terms, expected[:, :, *index][rows])
            close(found.flow, frobenius(grads[cell.output])[rows])
            assert (found.cell_flow is None) == ("c" not in grads)
            if "c" in grads:
                close(found.cell_flow, frobenius(grads["c"])[rows])


@pytest.mark.parametrize("sample", [None, 1])
@every_stack
def test_triangle_of_every_layer(types, sample):
    document = random_network(3, types=types, loss="squared_error", samples=2, steps=4, activation="tanh")
    for at in range(len(types)):
        assert_triangle_matches(document, at, sample)


@pytest.mark.parametrize("seed", range(12))
def test_triangle_of_a_random_network(seed):
    document = random_network(seed, types=[RECURRENT[seed % 3], list(LAYER_TYPES)[seed % 4]], steps=3)
    assert_triangle_matches(document, seed % 2, None)


@pytest.mark.parametrize("types", [["rnn"], ["gru", "dense"]], ids="-".join)
@pytest.mark.parametrize("loss", ["binary_cross_entropy", "cross_entropy"])
def test_flow_into_an_output_whose_loss_is_taken_from_z(types, loss):
    document = random_network(2, types=types, loss=loss, samples=2, steps=3) | {"reduction": "mean"}
    assert_triangle_matches(document, len(types) - 1, 1)


@pytest.mark.parametrize("k", [1, 2, 4])
@pytest.mark.parametrize("mode", ["chunks", "window"])
@every_stack
def test_kept_terms_add_up_to_the_gradient_of_a_detached_state(types, mode, k):
    document = random_network(k, types=types, steps=5, truncation={"mode": mode, "steps": k})
    network = backpath.load(document)
    traced, detached = backpath.trace(network), reference_trace(document)
    full = backpath.trace(backpath.load(document | {"truncation": None}))
    for at, layer in enumerate(network.layers):
        for name, value in layer.parameters.items():
            index = (0,) * value.ndim
            found = bptt(network, layer=at, parameter=name, index=index)
            close(found.terms[found.kept].sum(), detached["layers"][at]["grads"][name][index])
            close(found.kept_total, traced.layers[at].grads[name][index])
            close(found.total, full.layers[at].grads[name][index])
            close([found.row_sums, found.column_sums], [found.terms.sum(1), found.terms.sum(0)])
            kept = found.terms * found.kept
            close([found.kept_row_sums, found.kept_column_sums], [kept.sum(1), kept.sum(0)])


@pytest.mark.parametrize(("mode", "expected", "kept_terms"), [("chunks", 11.22, 12), ("window", 13.74, 15)])
def test_the_three_figures_of_the_leaky_sum(api, mode, expected, kept_terms):
    document = linear(0.9, 6) | {"truncation": {"mode": mode, "steps": 3}}
    asked = {"network": document, "layer": 0, "parameter": "U"}
    found = api.post("/api/bptt", asked | {"index": [0, 0]}).json()
    close([found["total"], found["kept_total"]], [17.82969, expected])
    assert np.sum(found["kept"]) == kept_terms
    effect = api.post("/api/bptt/truncation", asked).json()
    close([effect["full"], effect["truncated"]], [[[17.82969]], [[expected]]])
    close([effect["relative_error"], effect["work_saved"]], [1 - expected / 17.82969, 1 - kept_terms / 21])
    assert (effect["angle"], effect["terms"], effect["kept_terms"], effect["steps_held"]) == (0, 21, kept_terms, 3)


@pytest.mark.parametrize("mode", ["chunks", "window"])
def test_error_and_angle_over_all_parameters(mode):
    document = random_network(5, types=STACKS[-1], steps=5, activation="tanh", truncation={"mode": mode, "steps": 2})
    network = backpath.load(document)
    truncated, full = (
        np.concatenate(
            [
                found["grads"][name].ravel()
                for found, layer in zip(reference_trace(given)["layers"], network.layers, strict=True)
                for name in layer.parameters
            ]
        )
        for given in (document, document | {"truncation": None})
    )
    effect, size = compare_truncation(network), np.linalg.norm
    close(effect.relative_error, size(truncated - full) / size(full))
    assert effect.angle == pytest.approx(math.degrees(math.acos(truncated @ full / size(truncated) / size(full))))


@pytest.mark.parametrize("units", [1, 3])
@pytest.mark.parametrize("w", [0.5, 2])
def test_flow_is_true_from_1e_minus_300_to_1e300(w, units):
    network = backpath.load(linear(w, 1000, units=units))
    expected = math.sqrt(units) * float(w) ** np.arange(999, -1, -1)
    found = bptt(network, parameter="U")
    for row in (found.flow[-1], found.terms[-1], bptt(network, t=999).flow):
        np.testing.assert_allclose(row, expected, rtol=1e-12)
    assert found.warnings == []


def test_a_long_window_stops_where_nothing_is_left():
    document = linear(1e-20, 80) | {"truncation": {"mode": "window", "steps": 70}}
    network = backpath.load(document)
    np.testing.assert_allclose(bptt(network).flow[-1, -16:], 1e-20 ** np.arange(15, -1, -1), rtol=1e-12)
    assert backpath.trace(network).layers[0].grads["U"][0, 0] == 80


@pytest.mark.parametrize("row", [{}, {"t": 7}])
def test_overflow_is_infinite_from_where_it_began(api, row):
    document = linear(1e100, 8, units=2, inputs=[[0]] * 8)
    document["inputs"] = [[1e-300]] + [[0]] * 7
    answer = api.post("/api/bptt", {"network": document, "parameter": "U", "index": [0, 0], **row})
    found = answer.json()
    flow, terms = (found[name] if row else found[name][7] for name in ("flow", "terms"))
    assert flow[:4] == ["Infinity"] * 4
    close(flow[4:], math.sqrt(2) * np.array([1e300, 1e200, 1e100, 1]))
    assert terms == ["Infinity"] + [0] * 7
    assert "NaN" not in answer.text
    assert (found["overflow"]["t"], found["overflow"]["s"]) == ((7, 3) if row else (4, 0))
    assert "outgrows" in found["warnings"][-1]


def test_steps_before_a_forward_overflow_are_untouched():
    targets = [[0], [0], None, None, None, None, None, [0]]
    network = backpath.load(linear(1e100, 8, targets=targets) | {"loss": "half_squared_error"})
    found = bptt(network)
    close(found.flow[1, :2], [1e200, 1e100])
    close(bptt(network, t=1).flow, found.flow[1])
    assert not found.flow[2:7].any()
    assert np.isinf(found.flow[7]).all()
    assert "z of layer 1 at step 5" in found.warnings[0]


def test_pooling_keeps_the_largest_norm_and_the_sum_of_terms():
    network = backpath.load(random_network(1, types=["lstm"], steps=10, truncation={"mode": "window", "steps": 2}))
    asked = {"parameter": "W_f", "index": [0, 0]}
    whole, pooled = bptt(network, **asked), bptt(network, **asked, resolution=3)
    assert pooled.row_edges.tolist() == pooled.column_edges.tolist() == [0, 3, 6, 10]
    spans = [slice(0, 3), slice(3, 6), slice(6, 10)]
    for name, combine in (("flow", np.max), ("cell_flow", np.max), ("terms", np.sum), ("kept", np.any)):
        close(getattr(pooled, name), [[combine(getattr(whole, name)[t, s]) for s in spans] for t in spans])
    close(pooled.row_sums, pooled.terms.sum(axis=1))
    assert pooled.kept_total == whole.kept_total
    close(bptt(network, t=9, resolution=3).flow, [whole.flow[9, s].max() for s in spans])
    cropped = bptt(network, **asked, rows=(6, 9), columns=(2, 7), resolution=50)
    close(cropped.terms, whole.terms[6:9, 2:7])
    close(cropped.column_sums, whole.column_sums[2:7])


@every_stack
def test_jacobians_over_the_whole_carried_state(types):
    document = random_network(7, types=types, loss="squared_error", samples=2, steps=3, activation="tanh")
    for at in range(max(1, len(types) - 1)):
        found = jacobians(backpath.load(document), layer=at, sample=1, matrices=True)
        expected = reference_jacobians(document, at, 1)
        close(found.matrices, expected)
        close(found.sizes, np.linalg.norm(expected, 2, axis=(1, 2)))
        assert (found.weight_share is not None) == (types[at] == "rnn")


def test_shares_of_w_and_of_the_slope():
    found = jacobians(backpath.load(examples.example("vanishing")))
    h = backpath.trace(backpath.load(examples.example("vanishing"))).layers[0].values["h"].ravel()
    close(found.slope_share, 1 - h**2)
    close([found.weight_share, found.spectral_radius["W"]], [0.8, 0.8])

    document = linear(1, 10, units=2)
    document["layers"][0]["W"] = [[0, -4], [0.25, 0]]
    found = jacobians(backpath.load(document), resolution=2)
    close([found.weight_share, found.spectral_radius["W"], *found.slope_share], [4, 1, 1, 1])
    assert found.steps.tolist() == [4, 9]


def test_what_does_not_apply_is_left_out(api):
    found = api.post("/api/bptt", {"network": examples.example("tanh_rnn")}).json()
    assert found.keys() == {"layer", "flow", "kept", "warnings"}
    assert found["kept"] == np.tri(4, dtype=bool).tolist()


WIDE = {"layers": [{"type": "lstm", "units": 128}], "inputs": [[1]] * 600, "targets": [[0] * 128] * 600}


@pytest.mark.parametrize(
    ("path", "body", "loc", "words"),
    [
        ("", {"network": examples.example("lecture")}, ["network"], "no recurrent layer"),
        ("", {"network": examples.example("vanishing") | {"targets": None}}, ["network", "targets"], "no targets"),
        ("", {"layer": 2}, ["layer"], "0 to 1"),
        ("", {"sample": 1}, ["sample"], "0 to 0"),
        ("", {"t": 4}, ["t"], "0 to 3"),
        ("", {"t": -1}, ["t"], "at least 0"),
        ("", {"parameter": "w"}, ["parameter"], "Did you mean “W”"),
        ("", {"index": [0, 0]}, ["index"], "“parameter”"),
        ("", {"parameter": "b", "index": [0, 0]}, ["index"], "shape is [2]"),
        ("", {"resolution": 0}, ["resolution"], "at least 1"),
        ("", {"rows": [2, 2]}, ["rows"], "later end"),
        ("", {"rows": [0, 2], "t": 1}, ["rows"], "one of the two"),
        ("", {"network": WIDE}, [], "one sample or one row"),
        ("/jacobians", {"layer": 1}, ["layer"], "carries a state"),
        ("/jacobians", {"network": WIDE}, [], "multiplications"),
        ("/truncation", {"parameter": "V"}, ["parameter"], "U, W, b"),
        ("/chain", {"of": {"name": "loss"}}, ["of", "term"], "missing"),
    ],
)
def test_bad_input_names_place_and_cause(api, path, body, loc, words):
    answer = api.post("/api/bptt" + path, {"network": examples.example("tanh_rnn")} | body)
    assert answer.status_code == 422
    (detail,) = answer.json()["detail"]
    assert [part for part in detail["loc"] if part != "body"] == loc
    assert words in detail["msg"]


@pytest.mark.parametrize("factor", [1e307, 1e150, 1e-200, 1e-320, 0])
@pytest.mark.parametrize("seed", range(6))
def test_extreme_weights_give_an_answer_without_nan(api, seed, factor):
    document = random_network(
        seed, types=[RECURRENT[seed % 3], "rnn"], steps=8, activation=["relu", "linear"][seed // 3]
    )
    for layer in document["layers"]:
        layer |= {name: (np.array(value) * factor).tolist() for name, value in layer.items() if name[0] in "UW"}
    name = next(name for name in document["layers"][0] if name[0] == "W")
    term = {"layer": 0, "name": name, "index": [0, 0], "grad": True, "term": [7, 1]}
    for path, asked in [
        ("", {"parameter": name}),
        ("", {"parameter": name, "index": [0, 0], "resolution": 3}),
        ("/jacobians", {}),
        ("/jacobians", {"layer": 1}),
        ("/truncation", {}),
        ("/chain", {"of": term}),
    ]:
        answer = api.post("/api/bptt" + path, {"network": document, **asked})
        assert answer.status_code == 200
        assert path in ("/truncation", "/chain") or "NaN" not in answer.text
        assert "by nan" not in answer.text
