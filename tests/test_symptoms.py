"""Each kind of trouble is named where it has been put, with true numbers, and healthy networks hear nothing."""

import numpy as np
import pytest
from typed import WITH_BLOCKS, graph

import backpath
from backpath import examples
from backpath.messages import LANGUAGES, say

ILL = {
    "deep_sigmoid": ["vanishing"],
    "lecture_rnn": ["identical"],
    "vanishing": ["vanishing"],
    "exploding": ["exploding"],
    "saturating": ["vanishing"],
    "lecture_w999": ["exploding"],
}
RANDOM = np.random.default_rng(0)
ROWS, WANTED = RANDOM.normal(size=(12, 2)), RANDOM.normal(size=(12, 1))
OUTPUT = {"units": 1}


def dense(*layers, inputs=ROWS, targets=WANTED, **keys):
    return {
        "layers": list(layers),
        "inputs": np.asarray(inputs).tolist(),
        "targets": np.asarray(targets).tolist(),
    } | keys


def typed(equations, **parameters):
    return {"type": "equations", "equations": equations, "parameters": parameters}


def sequence(layer, steps=30):
    """Only the last step has a loss."""
    return {"layers": [layer], "inputs": [[[0.5]] * steps], "targets": [[None] * (steps - 1) + [[-3]]]}


def found_in(document):
    return backpath.symptoms(backpath.load(document))


def test_of_the_examples_only_those_made_ill_have_symptoms():
    networks = {name: backpath.load(examples.read_example(name)) for name in examples.names()}
    kinds = {name: [one.kind for one in backpath.symptoms(net)] for name, net in networks.items() if net.has_loss}
    assert {name: found for name, found in kinds.items() if found} == ILL


@pytest.mark.parametrize(
    "name", [name for name in examples.names() if name.startswith("learn_") and name != "learn_text"]
)
def test_other_draws_of_the_training_examples_are_healthy(name):
    assert [seed for seed in range(5) if found_in(examples.read_example(name) | {"seed": seed})] == []


IMAGES = {"inputs": RANDOM.normal(size=(3, 1, 4, 4)), "targets": WANTED[:3], "input_shape": [1, 4, 4]}
CONVOLUTION = "a = relu(conv2d(x, K, b))"
KERNELS = RANDOM.normal(size=(2, 1, 2, 2)).tolist()
CLASSES = np.eye(2)[RANDOM.integers(2, size=12)]
WORDS = {"inputs": RANDOM.normal(size=(2, 4, 2)), "targets": RANDOM.normal(size=(2, 4, 2))}
CHAIN = "\n".join(f"a{at + 1} = sigmoid(w * a{at})" for at in range(8))

CASES = {
    "lone_sample": dense({"units": 2}, {"type": "batch_norm"}, OUTPUT, inputs=ROWS[:1], targets=WANTED[:1]),
    "vanishing.at": dense({"units": 2}, {"units": 2}, {"type": "layer_norm", "eps": 1e-9}, OUTPUT),
    "dead.all": dense({"units": 3, "activation": "relu", "b": [-9] * 3}, OUTPUT),
    "dead.some": dense({"units": 3, "activation": "relu", "b": [1, -9, -9]}, OUTPUT),
    "dead.off graph": graph("h = max(0, w * x)\nL = (v * h - 1)^2", w=-1, x=2, v=1),
    "dead.some channel": dense(typed(CONVOLUTION, K=KERNELS, b=[0, -50]), {"type": "flatten"}, OUTPUT, **IMAGES),
    "saturated.units": dense({"units": 3, "activation": "tanh", "b": [9, -9, 9]}, OUTPUT),
    "saturated.units typed": dense(typed("h = sigmoid(W @ x + 9)", W={"shape": [3, 2]}), OUTPUT),
    "saturated.output": dense({"activation": "sigmoid", "W": [[2]], "b": [2]}, inputs=[[1]], targets=[[0]]),
    "saturated.softmax": dense(typed("A = softmax(s * X @ X.T)\nY = A @ X", s=500), **WORDS),
    "identical.all": dense({"activation": "tanh", "W": [[0.5, 0.5]] * 3}, {"W": [[0.5] * 3]}),
    "identical.all zeros": dense({"activation": "sigmoid", "W": [[0, 0]] * 3}, {"W": [[0] * 3]}),
    "identical.two columns": dense(typed("h = tanh(x @ W)", W=[[1, 0.2, 1], [0.5, 1, 0.5]]), {"W": [[1, 2, 1]]}),
    "identical.all kernels": dense(
        typed(CONVOLUTION, K=KERNELS[:1] * 2, b=[1, 1]), {"type": "flatten"}, {"W": [[0.1] * 18]}, **IMAGES
    ),
    "unscaled.one": dense({"units": 3, "activation": "tanh"}, OUTPUT, inputs=ROWS * [1, 5000]),
    "applied_twice.loss": dense(
        {"units": 2, "activation": "softmax"}, targets=CLASSES, loss={"equations": "C = -sum(target * log_softmax(y))"}
    ),
    "applied_twice.again": dense(
        {"units": 2, "activation": "softmax"}, typed("p = softmax(x)"), targets=CLASSES, loss="cross_entropy"
    ),
    "vanishing.sigmoid graph": graph(CHAIN, w=1, a0=0.5),
    "vanishing.weights": dense(*[{"activation": "tanh", "W": [[0.05, 0], [0.01, 0.05]]}] * 4, OUTPUT),
    "exploding.layers": dense(*[{"W": [[3, 1], [-1, 3]]}] * 6, OUTPUT),
    "vanishing.time_weights": sequence({"type": "rnn", "activation": "linear", "U": [[1]], "W": [[0.6]]}),
    "vanishing.time_weights to 0": sequence({"type": "rnn", "activation": "linear", "U": [[1]], "W": [[0.1]]}, 400),
    "vanishing.time_gate": sequence({"type": "lstm", "units": 1, "b_f": [-1]}),
    "vanishing.time typed": sequence(typed("h = h[t-1] / 2 + tanh(U @ x)", U=[[1]])),
    "exploding.time typed": sequence(typed("h = 1.5 * h[t-1] + tanh(U @ x)", U=[[1]])),
}


@pytest.mark.parametrize("case", CASES)
def test_trouble_is_named_first_with_evidence_that_can_be_explained(case):
    network = backpath.load(CASES[case])
    first = backpath.symptoms(network)[0]
    assert first.message["key"] == f"symptom.{case.split()[0]}"
    assert all("{" not in say(first.message, language) for language in LANGUAGES)
    shown = backpath.explain(network, first.evidence)
    if first.kind == "dead":
        assert shown.value == 0
    if case.startswith("saturated") and "softmax" not in case:
        assert shown.curve.slope < first.message["args"]["limit"]


LOOK_ALIKES = {
    "a ReLU off for one sample": dense(
        {"activation": "relu", "W": [[1], [-1], [-2]]}, OUTPUT, inputs=[[1]], targets=[[5]]
    ),
    "a hinge that is met": graph("L = max(0, 1 - w * x)", w=2, x=2),
    "equal weights in, unequal out": dense({"activation": "tanh", "W": [[0.5, 0.5]] * 2}, {"W": [[1, -2]]}),
    "equal weights, unequal biases": dense({"W": [[0.5, 0.5]] * 2, "b": [0, 1]}, {"W": [[1, 1]]}),
    "regression from zeros": dense({"activation": "softmax", "W": [[0, 0]] * 2}, targets=CLASSES, loss="cross_entropy"),
    "large inputs, normalised": dense({"type": "batch_norm"}, OUTPUT, inputs=ROWS * 5000),
    "large token ids": dense(
        {"type": "embedding", "num_embeddings": 99, "embedding_dim": 1}, inputs=[98] * 12, input_shape=[]
    ),
    "a flat output before a cross-entropy": dense(
        {"activation": "sigmoid", "W": [[9]]}, inputs=[[1]], targets=[[0]], loss="binary_cross_entropy"
    ),
    "flat units that have learned": dense(
        {"activation": "tanh", "W": [[9]]}, {"W": [[1]]}, inputs=[[1], [-1]], targets=[[1], [-1]]
    ),
    "sigmoids with a way round them": dense(
        *[typed("a = x + sigmoid(W @ x) - 0.5", W=[[0.5, 0], [0.2, -0.5]])] * 10, OUTPUT
    ),
}


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_what_only_looks_like_trouble_is_not_named(case):
    assert found_in(LOOK_ALIKES[case]) == []


def test_the_factors_of_ten_sigmoid_layers_are_those_worked_by_hand(api):
    document = backpath.dump(backpath.load(examples.read_example("deep_sigmoid")))
    outputs = [np.array(document["inputs"][0])]
    for layer in document["layers"]:
        outputs.append(1 / (1 + np.exp(-(layer["W"] @ outputs[-1] + layer["b"]))))
    gradient, slopes, weights = np.ones(1), 1, 1
    for layer, a in zip(document["layers"][:0:-1], outputs[-2:0:-1], strict=True):
        summed = gradient @ layer["W"]
        weights *= np.linalg.norm(summed) / np.linalg.norm(gradient)
        gradient = summed * a * (1 - a)
        slopes *= np.linalg.norm(gradient) / np.linalg.norm(summed)
    (found,) = api.post("/api/symptoms", document).json()["symptoms"]
    assert "at most 0.25" in found["message"]["text"]
    by_hand = {"count": 9, "slopes": slopes ** (1 / 9), "weights": weights ** (1 / 9), "left": np.linalg.norm(gradient)}
    assert found["message"]["args"] == pytest.approx(by_hand, rel=5e-3)


def test_a_recurrent_weight_is_the_factor_of_each_step():
    said = found_in(CASES["vanishing.time_weights"])[0].message["args"]
    assert (said["weights"], said["slopes"], said["count"]) == (0.6, 1, 29)
    assert said["left"] == pytest.approx(0.6**29, rel=5e-3)


@pytest.mark.parametrize("name", WITH_BLOCKS)
@pytest.mark.parametrize("scale", [0, 1, 40])
def test_every_kind_of_network_can_be_examined(name, scale):
    network = backpath.load(WITH_BLOCKS[name])
    for layer in network.layers:
        layer.parameters.update({key: scale * array for key, array in layer.parameters.items()})
    if not network.has_loss:
        with pytest.raises(backpath.InputError):
            backpath.symptoms(network)
        return
    for found in backpath.symptoms(network):
        assert backpath.explain(network, found.evidence).of == found.evidence


@pytest.mark.torch
def test_a_softmax_before_pytorchs_cross_entropy():
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Softmax(dim=1)).double()
    data = torch.tensor(ROWS), torch.tensor(CLASSES.argmax(axis=1))
    twice, once = (backpath.from_torch(one, *data, loss=torch.nn.CrossEntropyLoss()) for one in (model, model[:1]))
    assert ([one.kind for one in backpath.symptoms(twice)], backpath.symptoms(once)) == (["applied_twice"], [])
