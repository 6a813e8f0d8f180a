"""Attention among the rival cells, measured at the inputs."""

import numpy as np
import pytest
from typed import EMBEDDING, blocks

import backpath
from backpath import examples


@pytest.mark.parametrize("sample", [None, 1])
def test_each_curve_is_the_gradient_of_the_inputs_by_finite_differences(sample):
    document = blocks([{"type": "rnn", "units": 3}, {"units": 1}], (2,), steps=4, reduction="mean")
    found = backpath.compare_cells(backpath.load(document), attention=True, draws=1, t=2, sample=sample)
    assert [rival.type for rival in found.rivals] == ["rnn", "lstm", "gru", "attention"]
    inputs, samples = np.array(document["inputs"]), slice(None) if sample is None else sample
    for rival in found.rivals:
        own = document | {"layers": rival.layers + document["layers"][1:]}
        grads = np.zeros(inputs.shape)
        for index in np.ndindex(inputs.shape):
            nudge = np.zeros(inputs.shape)
            nudge[index] = 1e-6
            up, down = (backpath.trace(backpath.load(own | {"inputs": inputs + by})).losses for by in (nudge, -nudge))
            grads[index] = np.sum((up - down)[samples, 2]) / 2e-6 / 8
        np.testing.assert_allclose(rival.median, np.sqrt((grads**2).sum(axis=(0, 2)))[:3], rtol=1e-5)


def test_attention_reaches_the_first_step_as_well_as_the_last_but_one():
    found = backpath.compare_cells(backpath.load(examples.example("vanishing")), attention=True, draws=5)
    rnn, *_, attention = (rival.median[0] / rival.median[-2] for rival in found.rivals)
    assert rnn < 0.1 < attention


def test_token_ids_are_measured_at_their_embeddings():
    document = blocks([EMBEDDING, {"type": "gru", "units": 2}], (), steps=3, ids=3)
    found = backpath.compare_cells(backpath.load(document), layer=1, attention=True, draws=1)
    assert all((rival.median > 0).all() for rival in found.rivals)
