"""What people try first in Python works, or is told what would."""

import json
import pickle

import pytest

import backpath
from backpath.examples import read_example

NEURON = read_example("one_neuron")


def test_a_call_takes_whatever_load_takes(tmp_path):
    (tmp_path / "neuron.json").write_text(json.dumps(NEURON))
    for given in (NEURON, tmp_path / "neuron.json", backpath.load(NEURON)):
        assert backpath.trace(given).loss == pytest.approx(0.5 * (1 - 0.7310585786) ** 2)
        assert backpath.gradcheck(network=given).ok
        assert backpath.train(given, steps=2).losses[1] < 0.036
    with pytest.raises(backpath.InputError, match="layers"):
        backpath.to_csv({})
    assert pickle.loads(pickle.dumps(backpath.trace)) is backpath.trace


@pytest.mark.torch
def test_a_pytorch_users_first_mistakes_are_named():
    import torch
    from torch import nn

    model, inputs, classes = nn.Linear(3, 2), torch.ones(4, 3), torch.tensor([0, 1, 1, 0])
    with pytest.raises(backpath.InputError, match="from_torch"):
        backpath.trace(model)
    with pytest.raises(backpath.InputError, match=r"class indices, pass loss=nn.CrossEntropyLoss\(\)"):
        backpath.from_torch(model, inputs, classes)
    with pytest.raises(backpath.InputError, match=r"Add brackets .* CrossEntropyLoss\(\)"):
        backpath.from_torch(model, inputs, classes, loss=nn.CrossEntropyLoss)
