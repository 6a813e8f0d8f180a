"""Imported modules are compared with what PyTorch computes for them."""

import subprocess
import sys

import numpy as np
import pytest

import backpath
from backpath.exchange.torch_import import from_torch


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def test_backpath_works_without_pytorch():
    code = "import sys, backpath.web.server, backpath.exchange.torch_import; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    yield torch
    torch.set_default_dtype(torch.float32)


def through(modules, x):
    for module in modules:
        x = module(x)
        x = x[0] if isinstance(x, tuple) else x
    return x


def assert_import_matches(network, loss, x, time_first=False):
    loss.backward()
    trace = backpath.trace(network)
    close(trace.loss, loss.item())
    close(trace.input_grads, (x.grad.swapaxes(0, 1) if time_first else x.grad).reshape(trace.input_grads.shape))
    return trace


@pytest.mark.torch
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize(
    ("kind", "gates"), [("RNN", [""]), ("LSTM", ["_i", "_f", "_g", "_o"]), ("GRU", ["_r", "_u", "_n"])]
)
def test_stacked_recurrent_modules_come_in(torch, kind, gates, batch_first, bias):
    nn = torch.nn
    cell = getattr(nn, kind)(2, 3, num_layers=2, batch_first=batch_first, bias=bias)
    modules = [nn.Linear(2, 2), nn.ELU(), cell, nn.Tanh(), nn.Linear(3, 2)]
    x, y = torch.randn(4, 4, 2, requires_grad=True), torch.randn(4, 4, 2)
    loss = ((through(modules, x) - y) ** 2).sum() / 2
    trace = assert_import_matches(from_torch(modules, x, y), loss, x, not batch_first)
    for level in range(2):
        for ours, theirs in [("U", "weight_ih"), ("W", "weight_hh"), ("b", "bias_ih")][: 2 + bias]:
            found = np.concatenate([trace.layers[1 + level].grads[ours + gate] for gate in gates])
            close(found, getattr(cell, f"{theirs}_l{level}").grad)


@pytest.mark.torch
def test_every_activation_comes_in_wherever_it_stands(torch):
    nn = torch.nn
    for kind in (nn.Sigmoid, nn.Tanh, nn.ReLU, nn.LeakyReLU, nn.ELU, nn.Softplus, nn.SiLU, lambda: nn.Softmax(1)):
        inner = nn.Sequential(nn.Linear(6, 3), nn.Dropout().eval(), kind(), kind())
        model = nn.Sequential(nn.Flatten(), kind(), inner, nn.Identity(), nn.Linear(3, 2, bias=False))
        x, y = torch.randn(5, 2, 3, requires_grad=True), torch.randn(5, 2)
        assert_import_matches(from_torch(model, x, y, loss=nn.MSELoss()), nn.MSELoss()(model(x), y), x)


@pytest.mark.torch
@pytest.mark.parametrize("reduction", ["sum", "mean"])
def test_classifiers_come_in(torch, reduction):
    nn = torch.nn
    labels, shares, bits = torch.tensor([0, 2, -100, 1]), torch.rand(4, 3), torch.rand(4, 1)
    entropy, logits = nn.CrossEntropyLoss(reduction=reduction), nn.BCEWithLogitsLoss(reduction=reduction)
    for ending, criterion, name, y in [
        ([], entropy, "cross_entropy", labels),
        ([], entropy, "cross_entropy", shares),
        ([], logits, "binary_cross_entropy", bits),
        ([], nn.CrossEntropyLoss(reduction=reduction, label_smoothing=0.1), None, labels),
        ([nn.Softmax(-1)], entropy, None, labels),
        ([nn.LogSoftmax(-1)], nn.NLLLoss(reduction=reduction), None, labels),
        ([nn.Sigmoid()], nn.BCELoss(reduction=reduction), "binary_cross_entropy", bits),
        ([], nn.L1Loss(reduction=reduction), "absolute_error", bits),
    ]:
        model = nn.Sequential(nn.Linear(2, 1 if y is bits else 3), *ending)
        for loss in filter(None, (criterion, name)):
            x = torch.randn(4, 2, requires_grad=True)
            assert_import_matches(from_torch(model, x, y, loss, reduction), criterion(model(x), y), x)


@pytest.mark.torch
def test_sequence_targets_come_in_as_pytorch_lays_them_out(torch):
    nn = torch.nn
    modules, criterion = [nn.RNN(2, 3, nonlinearity="relu"), nn.Linear(3, 4)], nn.CrossEntropyLoss()
    labels = torch.randint(4, (5, 3))
    one_hot = nn.functional.one_hot(labels[-1], 4).double()
    for shape, targets, loss in [
        ((5, 3, 2), labels, lambda z: criterion(z.flatten(0, 1), labels.flatten())),
        ((5, 3, 2), labels[-1], lambda z: criterion(z[-1], labels[-1])),
        ((5, 3, 2), one_hot, lambda z: criterion(z[-1], one_hot)),
        ((5, 3, 2), [None] * 4 + [one_hot.tolist()], lambda z: criterion(z[-1], one_hot)),
        ((5, 2), labels[:, 0], lambda z: criterion(z, labels[:, 0])),
    ]:
        x = torch.randn(*shape, requires_grad=True)
        assert_import_matches(from_torch(modules, x, targets, criterion), loss(through(modules, x)), x, len(shape) == 3)


@pytest.mark.torch
def test_parameters_that_do_not_train_are_frozen(torch):
    module = torch.nn.Linear(2, 1).float()
    module.bias.requires_grad = False
    network = from_torch(module, [1, 2], [0], title="One")
    assert network.layers[0].frozen == ("b",)
    assert network.about["title"] == "One"


@pytest.mark.torch
def test_options_of_modules_and_losses_come_in(torch):
    nn = torch.nn
    twice, hooked = nn.Linear(2, 2), nn.Linear(2, 2)
    hooked.register_forward_hook(lambda module, x, y: 2 * y)
    activations = [nn.LeakyReLU(0.2), nn.ELU(2), nn.Softplus(2), nn.SELU(), nn.Mish(), nn.GELU("tanh"), nn.Hardtanh()]
    for modules, loss in [
        ([twice, nn.Sequential(nn.BatchNorm1d(2)), twice], nn.L1Loss()),
        ([hooked, *activations, nn.Hardswish(), nn.ReLU6(), nn.RMSNorm(2, 1e-6)], nn.HuberLoss()),
        ([twice, nn.Softmax(0)], nn.BCELoss()),
        ([twice], nn.BCEWithLogitsLoss(pos_weight=torch.rand(2))),
        ([twice, nn.LogSoftmax(1)], nn.KLDivLoss(reduction="batchmean")),
    ]:
        x, y = torch.randn(3, 2, requires_grad=True), torch.rand(3, 2)
        assert_import_matches(from_torch(modules, x, y, loss), loss(through(modules, x), y), x)


@pytest.mark.torch
def test_what_cannot_be_represented_is_named(torch):
    nn = torch.nn
    for modules, loss, named in [
        ([nn.LSTM(2, 3, proj_size=2)], "squared_error", "proj_size"),
        ([], "squared_error", "no module"),
        ([nn.Tanh(), "relu"], "squared_error", "not str"),
        ([nn.Linear(2, 2)], nn.MSELoss(reduction="none"), "one number"),
        ([nn.Linear(2, 2)], 3, "not int"),
        ([nn.Linear(2, 2)], nn.NLLLoss(), "PyTorch itself fails"),
        ([nn.Linear(2, 5)], "squared_error", "shape"),
    ]:
        with pytest.raises(backpath.InputError, match=named):
            from_torch(modules, torch.zeros(3, 2), torch.zeros(3, 2), loss)


@pytest.mark.torch
@pytest.mark.parametrize(("shape", "batch_first"), [((2, 3, 2), True), ((3, 3, 2), False), ((3, 2), True)])
def test_one_hot_targets_are_never_taken_for_classes_when_steps_and_classes_are_as_many(torch, shape, batch_first):
    nn = torch.nn
    modules, criterion = [nn.RNN(2, 4, batch_first=batch_first), nn.Linear(4, 3)], nn.CrossEntropyLoss()
    x = torch.randn(*shape)
    z = through(modules, x)
    last = z[:, -1] if batch_first and z.ndim == 3 else z[-1]
    one_hot = nn.functional.one_hot(torch.randint(3, last.shape[:-1]), 3)

    def loss(targets):
        return pytest.approx(backpath.trace(from_torch(modules, x, targets, criterion)).loss)

    def by_step(classes):
        return criterion(z.reshape(-1, 3), classes.flatten()).item()

    for name in (criterion, "cross_entropy"):
        with pytest.raises(backpath.InputError, match="one-hot rows for the last step or a class index"):
            from_torch(modules, x, one_hot, name)
    assert criterion(last, one_hot.double()).item() == loss(one_hot.float())
    with pytest.raises(backpath.InputError, match="where a number is needed"):
        loss(one_hot.bool())
    assert by_step(one_hot) == loss(nn.functional.one_hot(one_hot, 3).float())
    assert by_step(2 * one_hot) == loss(2 * one_hot)
