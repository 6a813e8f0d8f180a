"""Models with a `forward` of their own are imported, and compared with PyTorch here, apart from the import's check."""

import json
from copy import deepcopy

import numpy as np
import pytest

import backpath

torch = pytest.importorskip("torch")
from torch import nn  # noqa: E402
from torch.nn import functional as F  # noqa: E402
from torch.utils._pytree import tree_map  # noqa: E402
from torch_models import GPT, Model, cases, resnet  # noqa: E402

pytestmark = pytest.mark.torch
with torch.random.fork_rng():
    torch.manual_seed(0)
    CASES = cases()


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11)


def double(given):
    return tree_map(lambda one: one.double() if one.is_floating_point() else one, given)


def loss_of(model, x, y, loss):
    x = x if isinstance(x, tuple) else (x,)
    return loss(model(*x), y) if loss else model(*x, y)[1]


@pytest.mark.parametrize("name", CASES)
def test_a_model_comes_in_as_the_layers_it_has_with_pytorchs_gradients(name):
    model, x, y, loss, types = CASES[name]
    network = backpath.from_torch(model, x, y, loss=loss)
    assert [layer.type for layer in network.layers] == types.split()
    model = deepcopy(model)
    total = loss_of(model, x, y, loss)
    total.backward()
    saved = backpath.load(json.loads(json.dumps(backpath.dump(network))))
    assert backpath.trace(saved).loss == pytest.approx(total.item(), rel=1e-5)
    grads = backpath.torch_grads(saved)
    assert grads.keys() == dict(model.named_parameters()).keys()
    for key, parameter in model.named_parameters():
        np.testing.assert_allclose(grads[key], parameter.grad, rtol=1e-3, atol=2e-5, err_msg=key)


@pytest.mark.parametrize(
    ("name", "kind", "settings"),
    [
        ("ResNet", "SGD", {"lr": 0.1, "momentum": 0.9, "nesterov": True, "weight_decay": 0.05}),
        ("tied GPT", "AdamW", {"lr": 0.01, "eps": 1e-4}),
        ("bidirectional", "Adam", {"lr": 0.01, "weight_decay": 0.1}),
        ("encoder", "RMSprop", {"weight_decay": 0.1, "eps": 1e-4}),
    ],
)
def test_training_follows_pytorch_and_its_weights_go_back(name, kind, settings):
    model, x, y, loss, _ = CASES[name]
    ours, theirs = deepcopy(model).double(), deepcopy(model).double()
    network = backpath.from_torch(model, x, y, loss=loss)
    trained = backpath.train(network, steps=4, optimizer={"name": kind.lower(), **settings}).network
    optimizer = getattr(torch.optim, kind)(theirs.parameters(), **settings)
    for _ in range(4):
        optimizer.zero_grad()
        loss_of(theirs, double(x), y, loss).backward()
        optimizer.step()
    backpath.copy_to_torch(backpath.load(backpath.dump(trained)), ours)
    for key, expected in theirs.state_dict().items():
        if "num_batches" not in key:
            close(ours.state_dict()[key], expected)
    close(backpath.trace(trained.evaluated()).loss, loss_of(theirs.eval(), double(x), y, loss).item())


@pytest.mark.parametrize("name", ["ResNet", "GPT", "two outputs"])
def test_an_imported_network_is_explained_checked_and_exported(name):
    network = backpath.from_torch(*CASES[name][:4])
    script = {}
    exec(backpath.to_pytorch(network), script)
    torch.set_default_dtype(torch.float32)
    traced = backpath.trace(network)
    close(script["loss"].item(), traced.loss)
    at = next(at for at, layer in enumerate(network.layers) if layer.type == "equations" and layer.parameters)
    key, array = next(iter(network.layers[at].parameters.items()))
    found = backpath.explain(network, {"layer": at, "name": key, "index": [0] * array.ndim, "grad": True})
    close(found.value, traced.layers[at].grads[key].flat[0])


def test_equations_are_named_after_the_modules():
    text = backpath.from_torch(*CASES["ResNet"][:4]).layers[2].cell.text
    assert "a_conv1 = conv2d(x, W_conv1, stride=2, padding=1)" in text
    assert "mu_bn2 = batch_mean(a_conv2, axis=(1, 2), running=mean_bn2, momentum=0.3)" in text
    assert "A_attn = softmax(S_attn)" in backpath.from_torch(*CASES["GPT"][:4]).layers[2].cell.text


def test_the_model_and_pytorchs_state_are_left_as_they_were():
    model, x, y = nn.Sequential(resnet(), nn.Dropout(0.5)), torch.randn(3, 1, 6, 6), torch.tensor([0, 1, 2])
    model(x).sum().backward()
    model.kept = model(x)
    before, grads = deepcopy(model.state_dict()), [one.grad.clone() for one in model.parameters()]
    random, inputs = torch.get_rng_state(), x.clone()
    with torch.no_grad():
        network = backpath.from_torch(model, x, y, loss=nn.CrossEntropyLoss())
    with pytest.raises(backpath.InputError):
        backpath.from_torch(model, x[0], y)
    assert (network.layers[-2].type, network.layers[-2].options) == ("dropout", {"p": 0.5})
    assert torch.get_default_dtype() is torch.float32
    assert torch.equal(torch.get_rng_state(), random)
    assert torch.equal(x, inputs)
    assert model.training
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    torch.testing.assert_close([one.grad for one in model.parameters()], grads, rtol=0, atol=0)


def test_dropout_inside_pytorchs_modules_is_kept():
    model = Model(lambda m, x: m.encoder(m.rnn(x)[0]), rnn=nn.GRU(2, 4, 2, dropout=0.2))
    model.encoder = nn.TransformerEncoderLayer(4, 2, 6)
    network = backpath.from_torch(model, torch.randn(3, 2, 2), torch.randn(3, 2, 4), loss=nn.MSELoss())
    assert [layer.type for layer in network.layers] == ["gru", "dropout", "gru", "transformer"]
    assert (network.layers[1].options["p"], network.layers[3].options["dropout"]) == (0.2, 0.1)


class Doubled(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * 1

    @staticmethod
    def backward(context, gradient):
        return 2 * gradient


def branching(self, x):
    if x.sum() > 0:
        return self.fc(x)
    return -self.fc(x)


@pytest.mark.parametrize(
    ("run", "named"),
    [
        (lambda m, x: torch.cumprod(m.fc(x), 1), r"model uses cumprod.*test_torch_models.py, line \d+: .*cumprod"),
        (branching, r"depends on its numbers.*line \d+: if x.sum\(\) > 0:"),
        (lambda m, x: m.fc(x) + torch.randn_like(x), "random numbers with randn_like"),
        (lambda m, x: Doubled.apply(m.fc(x)), "would not be the same as the model: ∂L/∂fc.weight"),
        (lambda m, x: m.fc(x.T), "PyTorch itself fails"),
    ],
)
def test_what_would_be_another_network_is_refused(run, named):
    with pytest.raises(backpath.InputError, match=named):
        backpath.from_torch(Model(run, fc=nn.Linear(2, 2)), torch.randn(3, 2), torch.randn(3, 2))


def penalised(model):
    return lambda z, y: F.mse_loss(z, y) + 0.1 * torch.cat([one.flatten() for one in model.parameters()]).square().sum()


LOSSES = {
    "a penalty on the weights": penalised,
    "a second run of the model": lambda model: lambda z, y: F.mse_loss(z, model(y)),
    "batchmean": lambda _: lambda z, y: F.kl_div(z.log_softmax(1), y.softmax(1), reduction="batchmean"),
    "divided by the length": lambda _: lambda z, y: torch.cosh(z - y).log().sum() / len(y),
    "one over m": lambda _: lambda z, y: 1 / len(y) * ((z - y) ** 2).sum(),
    "over 2m": lambda _: lambda z, y: ((z - y) ** 2).sum() / (2 * len(y)),
    "over m within the sum": lambda _: lambda z, y: ((z - y) ** 2 / len(y)).sum(),
    "over the number of entries": lambda _: lambda z, y: -1 / y.numel() * (y * z).sum(),
    "over a 4 that is not m": lambda _: lambda z, y: ((z - y) ** 2).sum() / 4,
    "normal": lambda _: lambda z, y: -torch.distributions.Normal(z, 2.0).log_prob(y).mean(),
    "categorical": lambda _: lambda z, y: (torch.distributions.Categorical(logits=z).entropy() * y[:, 0]).mean(),
    "cosine": lambda _: lambda z, y: 1 - F.cosine_similarity(z, y).mean(),
    "distance": lambda _: lambda z, y: F.pairwise_distance(z.sinh(), y).mean(),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_of_ones_own_trains_batch_by_batch_as_in_pytorch(name):
    torch.manual_seed(0)
    model, (x, y) = nn.Sequential(nn.Linear(3, 3), nn.Tanh()).double(), torch.randn(2, 4, 3).double()
    loss, optimizer, expected = LOSSES[name](model), torch.optim.SGD(model.parameters(), 0.1), []
    trained = backpath.train(backpath.from_torch(model, x, y, loss=loss), steps=2, batch_size=2, shuffle=False)
    for batch in (slice(2), slice(2, 4)):
        optimizer.zero_grad()
        expected.append(loss(model(x[batch]), y[batch]))
        expected[-1].backward()
        optimizer.step()
    close(trained.losses, [one.item() for one in expected])
    backpath.copy_to_torch(trained.network, ours := deepcopy(model))
    torch.testing.assert_close(ours.state_dict(), model.state_dict(), rtol=1e-9, atol=1e-11)
    assert (trained.warnings, torch.distributions.Distribution._validate_args) == ([], True)


def test_a_tensor_is_handed_in_as_its_number():
    graph = backpath.load({"equations": "q = x + y", "values": {"x": -2, "y": 5}})
    task = backpath.assign(graph, ask=[{"layer": 0, "name": "q"}], vary=[])
    [student] = backpath.mark(task, backpath.hand_in(task, "s1", [torch.tensor(3.0)])).students
    assert student.answers[0].verdict == "right"


def test_a_batch_that_cannot_be_divided_says_so():
    network = backpath.from_torch(*CASES["class weights"][:4])
    assert ["no effect" in "".join(backpath.train(network, batch_size=size).warnings) for size in (2, None)] == [
        True,
        False,
    ]


def test_flat_targets_for_a_column_of_outputs_broadcast_as_in_pytorch():
    model, x, y = nn.Linear(2, 1).double(), torch.randn(4, 2).double(), torch.randn(4).double()
    with pytest.warns(UserWarning, match="Using a target size"):
        network = backpath.from_torch(model, x, y, loss=nn.MSELoss())
    close(backpath.trace(network).loss, (model(x) - y).square().mean().item())


class Scoring(nn.Linear):
    def forward(self, x, y=None):
        z = super().forward(x)
        return z, F.l1_loss(z, y)


def test_arguments_are_taken_as_the_model_takes_them():
    model, (x, y), ids = Scoring(2, 2).double(), torch.randn(2, 3, 2).double(), torch.tensor([0, 2, 1])
    close(backpath.trace(backpath.from_torch(model, x, y)).loss, model(x, y)[1].item())
    table = nn.Sequential(Model(lambda m, i: m.C[i], C=nn.Parameter(x)), nn.Tanh())
    close(backpath.trace(backpath.from_torch(table, ids, y, nn.MSELoss())).loss, F.mse_loss(table(ids), y).item())
    for arguments, named in [
        ({"loss": F.mse_loss}, "there are no targets"),
        ({"targets": (y, ids), "loss": F.mse_loss}, "one tensor"),
        ({"targets": ids, "criterion": nn.CrossEntropyLoss()}, "as loss="),
    ]:
        with pytest.raises(backpath.InputError, match=named):
            backpath.from_torch(nn.Linear(2, 2), x, **arguments)


def test_edited_weights_go_back_and_a_changed_structure_writes_nothing():
    model = nn.Sequential(nn.LSTM(2, 3), nn.Linear(3, 1))
    document = backpath.dump(backpath.from_torch(model, torch.randn(4, 2, 2)))
    document["layers"][0]["W_g"][1][2] = 7
    backpath.copy_to_torch(backpath.load(document), model)
    assert model[0].weight_hh_l0[7, 2] == 7
    document["layers"][0]["W_g"][1][2] = 8
    wider = {"W": [[1, 2, 3], [4, 5, 6]], "b": [0, 0]}
    for layers, target, named in [
        ([*document["layers"], {"units": 1}], model, "layer 3 has no place"),
        ([document["layers"][0], document["layers"][1] | wider], model, r"“1.bias” has the shape \[2\]"),
        (document["layers"], GPT(False), "no parameter or buffer"),
        ([{"type": "rnn", "units": 1}], model, "did not come from"),
    ]:
        with pytest.raises(backpath.InputError, match=named):
            backpath.copy_to_torch(backpath.load(document | {"layers": layers}), target)
    assert model[0].weight_hh_l0[7, 2] == 7


@pytest.mark.parametrize("samples", [1, 2])
def test_a_mean_is_told_from_a_sum_in_the_smallest_batches(samples):
    model, (x, y) = nn.Linear(3, 3), torch.randn(2, samples, 3)
    losses = lambda z, y: ((z - y) ** 2).sum() / 2, lambda z, y: ((z - y) ** 2).sum() / len(y)
    assert [backpath.from_torch(model, x, y, loss=loss).reduction for loss in losses] == ["sum", "mean"]


def test_what_lies_behind_a_detach_does_not_decay():
    model = Model(lambda self, x: self.head(self.body(x).detach()), body=nn.Linear(2, 2), head=nn.Linear(2, 2))
    network = backpath.from_torch(model, *torch.randn(2, 3, 2), loss=nn.MSELoss())
    trained = backpath.train(network, optimizer={"name": "adamw", "lr": 0.1}, steps=5)
    backpath.copy_to_torch(trained.network, ours := deepcopy(model))
    moved = [name for name, one in ours.named_parameters() if not one.equal(model.get_parameter(name))]
    assert (moved, model.body.weight.requires_grad) == (["head.weight", "head.bias"], True)


def test_a_truncation_that_would_cut_nothing_is_refused():
    data, cut = torch.randn(2, 2, 4, 2), {"mode": "chunks", "steps": 2}
    skipping = Model(lambda self, x: self.gru(x)[0] + x, gru=nn.GRU(2, 2, batch_first=True))
    with pytest.raises(backpath.InputError, match="no state to cut"):
        backpath.from_torch(skipping, *data, loss=nn.MSELoss(), truncation=cut)
    scaled = Model(lambda self, x: self.gru(x)[0].exp(), gru=skipping.gru)
    grads = (backpath.torch_grads(backpath.from_torch(scaled, *data, truncation=one)) for one in (cut, None))
    assert not np.allclose(*(one["gru.weight_hh_l0"] for one in grads))


@pytest.mark.parametrize("last", [False, True])
def test_a_test_set_has_time_first_if_the_inputs_do(last):
    model = Model(lambda self, x: self.fc(self.gru(x)[0][-1 if last else ...]), gru=nn.GRU(2, 2), fc=nn.Linear(2, 1))
    x, y = torch.randn(5, 4, 2), torch.randn(4, 1) if last else torch.randn(5, 4, 1)
    network = backpath.from_torch(model, x, y, loss=nn.MSELoss(), test={"inputs": x, "targets": y})
    report = backpath.train(network, steps=0, report={}).report
    assert report.test_loss == pytest.approx(F.mse_loss(model(x), y).item(), rel=1e-5)


def test_the_mode_may_be_given_as_a_key():
    model, (x, y) = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2)), torch.randn(2, 4, 2)
    network = backpath.from_torch(model, x, y, loss=nn.MSELoss(), mode="eval")
    assert backpath.trace(network).loss == pytest.approx(F.mse_loss(model.eval()(x), y).item(), rel=1e-5)
