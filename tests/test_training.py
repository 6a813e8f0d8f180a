"""Training: against PyTorch, cut into calls, on the examples, and when it diverges."""

import copy
import json

import numpy as np
import pytest
from networks import random_network
from reference import reference_trace

import backpath
from backpath import examples
from backpath.engine.layers import LAYER_TYPES
from backpath.train.generation import generate
from backpath.train.run import train
from backpath.train.step import update

OPTIMIZERS = {
    "sgd": {"name": "sgd", "lr": 0.1},
    "momentum": {"name": "sgd", "lr": 0.05, "momentum": 0.9},
    "rmsprop": {"name": "rmsprop"},
    "nesterov": {"name": "sgd", "lr": 0.05, "momentum": 0.9, "nesterov": True, "weight_decay": 0.1},
    "adam": {"name": "adam"},
    "adamw": {"name": "adamw", "lr": 0.02},
    "tuned adam": {"name": "adam", "lr": 0.02, "betas": [0.8, 0.9], "eps": 1e-3},
}
LINE = {"layers": [{"W": [[1.0]]}], "inputs": [[1.0], [2.0]], "targets": [[3.0], [6.0]]}


def parameters(network):
    return [layer.parameters for layer in network.layers]


def assert_same(found, expected, tolerance):
    for ours, theirs in zip(found, expected, strict=True):
        for name, value in ours.items():
            np.testing.assert_allclose(value, theirs[name], rtol=tolerance, atol=tolerance, err_msg=name)


def torch_step(layer, p, x, state):
    """One step of one layer, written out in PyTorch."""
    import torch

    def affine(k):
        return x @ p[f"U{k}"].T + state["h"] @ p[f"W{k}"].T + p.get(f"b{k}", 0)

    if layer["type"] == "dense":
        return torch.tanh(x @ p["W"].T + p.get("b", 0)), {}
    if layer["type"] == "rnn":
        h = torch.tanh(affine(""))
        return h, {"h": h}
    if layer["type"] == "lstm":
        c = affine("_f").sigmoid() * state["c"] + affine("_i").sigmoid() * affine("_g").tanh()
        h = affine("_o").sigmoid() * c.tanh()
        return h, {"h": h, "c": c}
    r, u = affine("_r").sigmoid(), affine("_u").sigmoid()
    n = torch.tanh(x @ p["U_n"].T + p.get("b_n", 0) + r * (state["h"] @ p["W_n"].T + p.get("b_hn", 0)))
    h = (1 - u) * n + u * state["h"]
    return h, {"h": h}


def train_in_torch(document, optimizer, updates, *, batch_size=None, chunk=None, l1=0, l2=0, clip_norm=None):
    """The usual loop, over batches in order, for tanh layers and half the squared error."""
    import torch

    def tensor(value):
        return torch.tensor(value, dtype=torch.float64)

    network, layers = backpath.load(document), document["layers"]
    weights = [
        {name: tensor(layer[name]).requires_grad_(name not in layer.get("frozen", ())) for name in found}
        for layer, found in zip(layers, parameters(network), strict=True)
    ]
    learned = [value for found in weights for value in found.values() if value.requires_grad]
    kind = {
        "sgd": torch.optim.SGD,
        "rmsprop": torch.optim.RMSprop,
        "adam": torch.optim.Adam,
        "adamw": torch.optim.AdamW,
    }[optimizer["name"]]
    stepper = kind(learned, **{key: value for key, value in optimizer.items() if key != "name"})
    x, y = tensor(network.inputs), tensor(network.targets)
    scored = tensor(np.ones(x.shape[:2]) if network.scored is None else network.scored)
    size, chunk, losses = batch_size or network.samples, chunk or network.steps, []
    while True:
        for rows in torch.arange(network.samples).split(size):
            states = [
                {name[0]: tensor(value).expand(network.samples, -1)[rows] for name, value in layer.initial.items()}
                for layer in network.layers
            ]
            for steps in torch.arange(network.steps).split(chunk):
                loss, states = 0, [{name: value.detach() for name, value in state.items()} for state in states]
                for t in steps:
                    a = x[t, rows]
                    for at, layer in enumerate(layers):
                        a, states[at] = torch_step(layer, weights[at], a, states[at])
                    loss = loss + (((a - y[t, rows]) ** 2).sum(1) / 2 * scored[t, rows]).sum()
                if document["reduction"] == "mean":
                    loss = loss / max(1, scored[steps][:, rows].sum())
                stepper.zero_grad()
                (loss + sum(l1 * w.abs().sum() + l2 / 2 * (w**2).sum() for w in learned if w.ndim == 2)).backward()
                if clip_norm:
                    torch.nn.utils.clip_grad_norm_(learned, clip_norm)
                stepper.step()
                losses.append(loss.item())
                if len(losses) == updates:
                    return [{name: w.detach().numpy() for name, w in found.items()} for found in weights], losses


def plain_network(seed, types, **fixed):
    return random_network(seed, types=types, loss="half_squared_error", activation="tanh", reset="after", **fixed)


@pytest.mark.torch
@pytest.mark.parametrize("kind", LAYER_TYPES)
@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_ten_steps_match_pytorch(kind, optimizer):
    document = plain_network(3, [kind, "dense"], samples=3, steps=4)
    trained = train(backpath.load(document), optimizer=optimizer, steps=10)
    expected, losses = train_in_torch(document, optimizer, 10)
    assert_same(parameters(trained.network), expected, 1e-10)
    np.testing.assert_allclose(trained.losses, losses, rtol=1e-10)


@pytest.mark.torch
@pytest.mark.parametrize("seed", range(6))
def test_batches_chunks_penalties_clipping_and_freezing_match_pytorch(seed):
    chunks = {"mode": "chunks", "steps": 2}
    document = plain_network(seed, ["lstm", "gru", "dense"], samples=5, steps=5, truncation=chunks)
    document["layers"][0]["frozen"] = ["W_f"]
    optimizer = list(OPTIMIZERS.values())[seed % len(OPTIMIZERS)]
    options = {"batch_size": 2, "l1": 0.01, "l2": 0.1, "clip_norm": 0.5}
    network = backpath.load(document)
    trained = train(network, optimizer=optimizer, steps=14, shuffle=False, update_each_chunk=True, **options)
    expected, losses = train_in_torch(document, optimizer, 14, chunk=2, **options)
    assert_same(parameters(trained.network), expected, 1e-9)
    np.testing.assert_allclose(trained.losses, losses, rtol=1e-9)
    assert trained.network.layers[0].parameters["W_f"].tolist() == document["layers"][0]["W_f"]


@pytest.mark.parametrize("seed", range(12))
def test_steps_follow_the_reference_gradient_under_any_loss_and_truncation(seed):
    truncation = [None, {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}][seed % 3]
    document = random_network(seed, truncation=truncation, steps=4)
    network = backpath.load(document)
    for _ in range(3):
        found = reference_trace(document)["layers"]
        for layer, traced, names in zip(document["layers"], found, parameters(network), strict=True):
            layer.update({name: (traced["values"][name] - 0.01 * traced["grads"][name]).tolist() for name in names})
    assert_same(parameters(train(network, optimizer={"lr": 0.01}, steps=3).network), document["layers"], 1e-10)


def test_mazur_after_one_step(api):
    document = examples.example("mazur")
    answer = api.post("/api/train", {"network": document, "optimizer": {"name": "sgd", "lr": 0.5}, "steps": 1}).json()
    assert answer["losses"] == [pytest.approx(0.298371109, abs=1e-9)]
    assert api.post("/api/trace", answer["network"]).json()["loss"] == pytest.approx(0.291027774, abs=1e-9)
    step = api.post("/api/update", {"network": document}).json()
    assert step["loss_after"] == pytest.approx(0.291027774, abs=1e-9)
    assert step["layers"][1]["updated"]["W"][0][0] == pytest.approx(0.35891648, abs=1e-8)
    assert step["layers"][1]["change"]["b"] == [0, 0]


@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_an_update_in_the_open_is_the_next_step_of_training(optimizer):
    options = {"optimizer": optimizer, "l2": 0.1, "clip_norm": 0.3}
    so_far = train(backpath.load(random_network(5, types=["gru", "dense"])), steps=3, **options)
    step = update(so_far.network, state=so_far.state, **options)
    next_one = train(so_far.network, state=so_far.state, **options)
    assert_same([layer.updated for layer in step.layers], parameters(next_one.network), 1e-14)
    assert step.loss_after == pytest.approx(backpath.trace(next_one.network).loss, rel=1e-12)


def test_the_predicted_loss_is_right_to_first_order():
    # L = 2.5 (w − 3)² + 3 (w − 3) b + b², so at w = 1 and b = 0 the gradient is (−10, −6).
    step = update(backpath.load(LINE), optimizer={"lr": 0.001})
    assert (step.loss_before, step.loss_predicted) == pytest.approx((10, 10 - 0.001 * 136))
    assert step.loss_after - step.loss_predicted == pytest.approx(1e-6 * (250 + 180 + 36))


@pytest.mark.parametrize("each_chunk", [False, True])
@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_a_run_cut_into_calls_equals_one_long_call(api, optimizer, each_chunk):
    document = random_network(8, types=["lstm", "rnn"], samples=7, steps=5, truncation={"mode": "chunks", "steps": 2})
    options = {"optimizer": optimizer, "batch_size": 3, "clip_norm": 1, "update_each_chunk": each_chunk}
    whole = api.post("/api/train", {"network": document, "steps": 23, **options}).json()
    answer, losses = {"network": document, "state": None}, []
    for steps in (1, 4, 0, 7, 2, 9):
        body = {"network": answer["network"], "state": answer["state"], "steps": steps, **options}
        answer = api.post("/api/train", body).json()
        losses += answer["losses"]
    assert (answer["network"], answer["state"], losses) == (whole["network"], whole["state"], whole["losses"])


def test_each_epoch_takes_every_sample_once_in_a_seeded_order():
    # With no learning and one sample a batch, each loss names its sample.
    samples = {"inputs": [[n] for n in range(9)], "targets": [[1]] * 9, "loss": "weighted_sum"}

    def orders(**options):
        trained = train(backpath.load(LINE | samples), optimizer={"lr": 0}, batch_size=1, steps=18, **options)
        return trained.losses.reshape(2, 9).tolist()

    first, second = orders()
    assert sorted(first) == sorted(second) == list(range(9))
    assert first != second
    assert orders(seed=0) == [first, second] != orders(seed=1)
    assert orders(shuffle=False) == [list(range(9))] * 2


@pytest.mark.parametrize("optimizer", [{"lr": 10}, {"lr": 1e308}, {"lr": 10, "momentum": 0.5}])
def test_divergence_stops_at_the_last_finite_weights(api, optimizer):
    answer = api.post("/api/train", {"network": LINE, "optimizer": optimizer, "steps": 500, "report": {}}).json()
    done = answer["diverged"]["step"]
    assert done == len(answer["losses"]) == answer["state"]["step"] < 500
    assert all(words in answer["warnings"][0] for words in ("overflow began in", "learning rate below", "clip"))
    shorter = api.post("/api/train", {"network": LINE, "optimizer": optimizer, "steps": done}).json()
    assert (shorter["network"], shorter["state"], shorter["diverged"]) == (answer["network"], answer["state"], None)
    assert api.post("/api/trace", answer["network"]).status_code == 200


def test_divergence_names_the_layer_and_clipping_survives_a_huge_gradient():
    steep = {"layers": [{"W": [[1e200]]}, {"W": [[1e200]]}], "inputs": [[1]], "targets": [[0]]}
    assert "z of layer 2" in train(backpath.load(steep)).warnings[0]
    huge = LINE | {"inputs": [[1e200]], "targets": [[1]], "loss": "weighted_sum"}
    trained = train(backpath.load(huge), optimizer={"lr": 0.25}, clip_norm=1)
    assert trained.network.layers[0].parameters["W"][0, 0] == pytest.approx(0.75)


def learned(name, steps, **changes):
    network = backpath.load(examples.example(name) | changes)
    return train(network, steps=steps, report={})


@pytest.mark.parametrize("name", ["xor", "circles", "moons", "spirals", "blobs", "echo", "parity", "shapes", "reverse"])
def test_an_example_learns_its_classes(name):
    assert learned(f"learn_{name}", 0).report.test_accuracy < 0.7
    assert learned(f"learn_{name}", 400 if name in ("echo", "shapes", "reverse") else 2000).report.test_accuracy >= 0.95


@pytest.mark.parametrize("name", ["curve", "sine"])
def test_an_example_learns_its_numbers(name):
    variance = np.var(examples.example(f"learn_{name}")["test"]["targets"])
    assert 2 * learned(f"learn_{name}", 2000).report.test_loss < 0.07 * variance


@pytest.mark.parametrize("window", [1, 2, 4])
def test_the_echo_is_not_learned_through_a_window_shorter_than_its_delay(window):
    trained = learned("learn_echo", 400, truncation={"mode": "window", "steps": window})
    assert trained.report.test_accuracy < 0.75


def test_the_text_example_writes_its_text(api):
    network = learned("learn_text", 300).network
    written = generate(network, prompt="gradients", length=30, temperature=0)
    assert written.prompt + written.text in network.about["data"]["text"]
    assert generate(network, temperature=3).text != generate(network, temperature=3, seed=1).text
    refused = api.post("/api/generate", {"network": backpath.dump(network), "prompt": "Q"})
    assert "“Q”" in refused.json()["detail"][0]["msg"]


def test_the_report_agrees_with_traces():
    trained = learned("learn_blobs", 20)
    document, report = backpath.dump(trained.network), trained.report
    on_training, on_test = reference_trace(document), reference_trace(document | document["test"])
    assert (report.train_loss, report.test_loss) == pytest.approx((on_training["loss"], on_test["loss"]))
    right = on_test["layers"][-1]["values"]["a"].argmax(1) == np.argmax(document["test"]["targets"], 1)
    assert report.test_accuracy == right.mean()
    sizes = [np.hypot(*(np.linalg.norm(layer["grads"][n]) for n in "Wb")) for layer in on_training["layers"]]
    assert report.gradients == pytest.approx(sizes)


def test_the_surface_and_the_unit_maps_are_the_network_on_a_grid():
    layers = [{"W": [[1, 0, 0], [0, 0, 2]]}, {"W": [[1, 1]], "b": [5]}]
    network = backpath.load({"layers": layers, "data": {"set": "xor", "features": ["product"]}, "loss": "weighted_sum"})
    picture = train(network, steps=0, report={"picture": True}).report.picture
    x1, x2 = np.meshgrid(*(np.linspace(*picture[axis], picture["resolution"]) for axis in ("x1", "x2")))
    np.testing.assert_allclose(picture["outputs"][0], (x1 + 2 * x1 * x2 + 5).ravel(), atol=1e-5)
    hidden = picture["maps"][1]
    np.testing.assert_allclose(hidden["levels"][0] * hidden["scales"][0] / 100, x1[::3, ::3].ravel(), atol=0.02)


def test_a_surface_that_overflows_is_a_result(api):
    huge = {"layers": [{"W": [[1e300, 1e300]]}], "inputs": [[1e9, 1], [-1e9, 2]], "targets": [[1], [0]]}
    answer = api.post("/api/train", {"network": huge, "steps": 0, "report": {"picture": True}}).json()
    row = answer["report"]["picture"]["outputs"][0]
    assert (row[0], row[-1], answer["report"]["train_loss"]) == ("-Infinity", "Infinity", "Infinity")


@pytest.mark.parametrize("name", examples.NAMES)
def test_every_example_can_be_trained_and_pictured(api, name):
    body = {"network": examples.example(name), "steps": 2, "report": {"picture": True}, "optimizer": {"lr": 1e-6}}
    answer = api.post("/api/train?echo=false", body).json()
    assert list(answer["network"]) == ["layers"]
    kinds = ("surface", "curve", "sequences", "confusion", "predictions") if "layers" in body["network"] else (None,)
    assert (answer["report"]["picture"] or {}).get("kind") in kinds


@pytest.mark.parametrize(
    ("body", "loc", "words"),
    [
        ({"optimizer": {"name": "adm"}}, ["optimizer", "name"], "adam"),
        ({"optimizer": {"name": "adam", "momentum": 0.9}}, ["optimizer", "momentum"], "betas"),
        ({"optimizer": {"lr": -1}}, ["optimizer", "lr"], "at least"),
        ({"steps": 5_000_000}, ["steps"], "several calls"),
        ({"batch_size": 0}, ["batch_size"], "at least 1"),
        ({"update_each_chunk": True}, ["update_each_chunk"], "chunks"),
        ({"state": {"memory": {"square": [1, 1]}}}, ["state", "memory"], "another optimizer"),
        (
            {"optimizer": {"name": "rmsprop"}, "state": {"memory": {"square": [1]}}},
            ["state", "memory", "square"],
            "fit",
        ),
        ({"state": {"carried": []}}, ["state", "carried"], "fit"),
        ({"network": LINE | {"targets": None}}, ["network", "targets"], "no targets"),
        ({"network": LINE | {"training": {"lr": 1}}}, ["network", "training", "lr"], "no key"),
        ({"network": LINE | {"test": {"inputs": [[1, 2]], "targets": [[1]]}}}, ["network", "test", "inputs"], "2 feat"),
    ],
)
def test_bad_options_are_refused_by_place_and_cause(api, body, loc, words):
    answer = api.post("/api/train", {"network": LINE} | body)
    assert answer.status_code == 422
    assert answer.json()["detail"][0]["loc"] == loc
    assert words in answer.json()["detail"][0]["msg"]


def test_a_document_keeps_its_test_set_settings_and_recipe():
    document = examples.example("learn_echo")
    assert {"test", "training", "data"} <= set(document)
    assert backpath.dump(backpath.load(json.loads(json.dumps(document)))) == document
    before = copy.deepcopy(document)
    after = backpath.dump(train(backpath.load(document), steps=2).network)
    assert document == before
    assert after | {"layers": None} == before | {"layers": None}


def test_a_network_that_sees_later_characters_trains_on_text_and_writes_none():
    layers = [{"type": "gru", "units": 2, "direction": "both"}, {"units": 2, "activation": "softmax"}]
    network = backpath.load({"layers": layers, "data": {"set": "text", "text": "abba" * 9, "steps": 3}})
    trained = backpath.train(network, steps=2, report={"generate": {}})
    assert (len(trained.losses), trained.report.generated) == (2, None)
