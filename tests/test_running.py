"""Running statistics in a typed layer."""

import numpy as np
import pytest

import backpath

TEXT = "mu = batch_mean(x, running=m, momentum=0.25)\nv = batch_var(x, running=s)\ny = w * (x - mu) / sqrt(v)"
LAYER = {"type": "equations", "equations": TEXT, "parameters": {"w": 1}, "buffers": {"m": [2], "s": [4]}}
DOCUMENT = {"layers": [LAYER], "inputs": [[1], [2], [6]], "targets": [[0], [0], [1]]}


def test_buffers_follow_the_batch_and_stand_in_for_it_in_evaluation():
    trained = backpath.train(backpath.load(DOCUMENT), steps=1).network
    assert backpath.dump(trained)["layers"][0]["buffers"] == {
        "m": [pytest.approx(0.75 * 2 + 0.25 * 3)],
        "s": [pytest.approx(0.9 * 4 + 0.1 * 7)],
    }
    evaluated = backpath.trace(backpath.load(DOCUMENT | {"mode": "eval"}))
    np.testing.assert_allclose(evaluated.layers[0].values["y"], [[-0.5], [0], [2]])


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"equations": TEXT.replace("running=m", "running=w")}, "Line 1.*one of the layer's buffers"),
        ({"buffers": {"m": [2, 2], "s": [4]}}, r"of the shape \(1,\)"),
        ({"equations": TEXT.replace("0.25", "2")}, "momentum must be"),
        ({"buffers": {"m": [2], "s": [4], "w": 1}}, "already the name"),
        ({"buffers": [1]}, "buffers"),
    ],
)
def test_a_buffer_that_cannot_be_one_is_named(changes, named):
    with pytest.raises(backpath.InputError, match="(?i)" + named):
        backpath.load(DOCUMENT | {"layers": [LAYER | changes]})
