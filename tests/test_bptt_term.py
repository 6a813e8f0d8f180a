"""The explanation of one term of the triangle, and the examples that are about time."""

from functools import reduce
from itertools import product
from math import prod

import numpy as np
import pytest
from networks import random_network
from reference_time import reference_triangle

import backpath
from backpath import examples
from backpath.document.address import Address, number_at
from backpath.time.jacobian_sizes import jacobians
from backpath.time.tables import bptt
from backpath.time.term import explain_term
from backpath.time.truncation import compare_truncation


def near(value):
    return pytest.approx(value, rel=1e-9, abs=1e-14)


def example(name):
    return backpath.load(examples.example(name))


def explained(network, name, index, t, s, layer=0, sample=None):
    return explain_term(network, Address(layer=layer, name=name, index=index, grad=True, term=(t, s)), sample)


def assert_adds_up(network, found):
    assert sum(term.value for term in found.terms) == near(found.value)
    traced = backpath.trace(network)
    for term in found.terms:
        assert prod(factor.value for factor in term.factors) == near(term.value)
        for factor in term.factors:
            assert not factor.of or factor.value == near(number_at(network, traced, Address(**factor.of)))


@pytest.mark.parametrize(
    ("types", "loss"),
    [
        (["rnn"], "binary_cross_entropy"),
        (["lstm"], "squared_error"),
        (["gru", "dense"], "cross_entropy"),
        (["dense", "lstm", "dense", "gru"], "weighted_sum"),
    ],
)
def test_both_the_terms_and_the_chain_give_the_autodiff_term(types, loss):
    document = random_network(6, types=types, loss=loss, samples=2, steps=8, activation="tanh") | {"reduction": "mean"}
    network = backpath.load(document)
    for at in range(len(types)):
        (batch, _), (one, _) = reference_triangle(document, at), reference_triangle(document, at, 1)
        for name, (t, s) in product(batch, [(7, 0), (7, 5), (7, 7), (2, 4)]):
            index = tuple(size - 1 for size in batch[name].shape[2:])
            found = explained(network, name, index, t, s, at, 1)
            assert found.value == near(batch[name][t, s, *index])
            assert_adds_up(network, found)
            if s <= t and set(types[at:]) != {"dense"}:
                multiplied = reduce(np.dot, (link.values for link in found.chain.links))
                assert found.chain.scale * multiplied.item() == near(one[name][t, s, *index])


def test_a_state_of_one_number_is_written_factor_by_factor(api):
    of = {"layer": 0, "name": "U", "index": [0, 0], "grad": True, "term": [5, 3]}
    found = api.post("/api/explain", {"network": examples.example("vanishing"), "of": of}).json()
    (term,) = found["terms"]
    assert [round(factor["value"], 3) for factor in term["factors"]] == [0.929, 0.109, 0.268, 0.351]
    assert round(found["value"], 5) == 0.00954
    assert found["notes"][0]["text"] == "2 steps back, 2.92% of the gradient is left."
    assert found["chain"]["by_weights"] == near(0.8**2)
    assert found["chain"]["by_slopes"] * found["chain"]["by_weights"] == near(found["chain"]["left"])


def test_a_long_product_is_folded():
    found = explained(example("lecture_w999"), "U", (0, 0), 999, 0)
    assert [link.count for link in found.chain.links if link.count] == [995]
    assert len(found.terms[0].factors) == 7
    assert found.value == near(1.01**999)


def test_a_dropped_term_says_so_and_is_used_by_nothing():
    found = explained(example("vanishing"), "U", (0, 0), 3, 2)
    assert (found.kept, found.used_by, found.notes[0]["key"]) == (False, [], "bptt.term.dropped")
    assert found.value == near(bptt(example("vanishing"), parameter="U", index=(0, 0)).terms[3, 2])


def test_many_samples_and_a_wide_state_still_add_up():
    inputs = np.random.default_rng(0).normal(size=(70, 3, 1))
    network = backpath.load(
        {"layers": [{"type": "rnn", "units": 30}, {"units": 1}], "inputs": inputs, "targets": inputs}
    )
    found = explained(network, "W", (1, 2), 2, 1)
    assert found.terms[-1].folded == 21
    assert all(link.values is None for link in found.chain.links)
    assert_adds_up(network, found)


def test_vanishing_shrinks_at_every_step_back():
    flow = bptt(example("vanishing"), t=5).flow
    assert (np.diff(flow) > 0).all()
    assert flow[0] < flow[5] / 100


def test_exploding_grows_at_every_step_back():
    flow = bptt(example("exploding"), t=7).flow
    assert (np.diff(flow) < 0).all()
    assert flow[0] > 50 * flow[7]


def test_saturating_vanishes_although_w_is_large():
    network = example("saturating")
    flow = bptt(network, t=network.steps - 1).flow
    assert jacobians(network).spectral_radius["W"] == 1.5
    assert flow[0] < flow[-1] / 50


def test_the_truncation_misses_the_whole_dependency():
    effect = compare_truncation(example("missed_dependency"), parameter="U")
    assert effect.truncated.item() == 0
    assert abs(effect.full.item()) > 0.05


def test_the_open_forget_gate_carries_the_gradient_and_a_half_open_one_does_not():
    document = examples.example("lstm_memory")
    found = bptt(backpath.load(document), t=49)
    assert found.cell_flow[0] > 0.5 * found.cell_flow[49]
    assert found.flow[0] < 0.05 * found.cell_flow[0]
    document["layers"][0]["b_f"] = [0]
    closed = bptt(backpath.load(document), t=49).cell_flow
    assert closed[0] < 1e-12 * closed[49]


def test_the_small_gru_has_gates_that_are_neither_shut_nor_open():
    values = backpath.trace(example("small_gru")).layers[0].values
    assert all(((values[gate] > 0.1) & (values[gate] < 0.9)).all() for gate in "ru")
