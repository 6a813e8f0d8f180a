"""Seeded practice networks, with numbers that are friendly to work with by hand."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..document.document import read_document, write_document
from ..document.schema import Schema, one_of
from ..engine.network import Network
from ..measure.trace import trace
from ..messages import LANGUAGES, message, say

TENTHS = [tenth / 10 for tenth in range(-9, 10) if tenth]
HALVES = [-2.0, -1.5, -1.0, -0.5, 0.5, 1.0, 1.5, 2.0]
WHOLE = [-2.0, -1.0, 1.0, 2.0]


def dense(units: int, activation: str) -> dict[str, Any]:
    return {"units": units, "activation": activation}


KINDS: dict[str, dict[str, Any]] = {
    "neuron": {"layers": [dense(1, "sigmoid")], "inputs": [0, 0]},
    "relu": {"layers": [dense(2, "relu"), dense(1, "linear")], "inputs": [0, 0]},
    "sigmoid": {"layers": [dense(2, "sigmoid"), dense(2, "sigmoid")], "inputs": [0, 0]},
    "softmax": {"layers": [dense(2, "tanh"), dense(3, "softmax")], "inputs": [0, 0], "loss": "cross_entropy"},
    "rnn": {"layers": [{"type": "rnn", "units": 1}], "inputs": [[0]] * 3},
    "truncated": {
        "layers": [{"type": "rnn", "units": 1, "activation": "linear"}],
        "inputs": [[0]] * 4,
        "truncation": {"mode": "window", "steps": 2},
    },
    "lstm": {"layers": [{"type": "lstm", "units": 1}], "inputs": [[0]] * 2},
}
"""Each kind's shape. Its numbers are drawn."""


class ExerciseOptions(Schema):
    kind: Annotated[str, one_of(KINDS)] = "sigmoid"
    seed: Annotated[int, Field(ge=0, lt=2**53)] = 1
    language: Annotated[str, one_of(LANGUAGES)] = "en"
    """Of the title."""


def exercise(**options: Any) -> Network:
    """The practice network of a `kind` and `seed`."""
    wanted = ExerciseOptions.read(options)
    title = message("exercise.title", seed=wanted.seed, kind=message(f"exercise.{wanted.kind}"))
    about = {"title": say(title, wanted.language), "training": {"optimizer": {"name": "sgd", "lr": 0.1}}}
    random = np.random.default_rng([wanted.seed, *wanted.kind.encode()])
    while True:
        network = read_document(draw(KINDS[wanted.kind], random) | about)
        if instructive(network):
            return network


def draw(shape: dict[str, Any], random: np.random.Generator) -> dict[str, Any]:
    network = read_document(shape)
    document = write_document(network)
    exact = all(layer.options.get("activation") in ("relu", "linear") for layer in network.layers)
    for layer, written in zip(network.layers, document["layers"], strict=True):
        for name, value in layer.parameters.items():
            written[name] = random.choice(HALVES if exact else TENTHS, value.shape, replace=False).tolist()
    inputs = random.choice(WHOLE, np.shape(document["inputs"]), replace=False)
    outputs = (*inputs.shape[:-1], network.layers[-1].units)
    if network.loss == "cross_entropy":
        targets = np.eye(outputs[-1])[random.integers(outputs[-1], size=outputs[:-1])]
    else:
        targets = random.choice(WHOLE if exact else [0.0, 1.0], outputs)
    return document | {"inputs": inputs.tolist(), "targets": targets.tolist()}


def instructive(network: Network) -> bool:
    """No unit is saturated or on a kink, no number is huge, and three decimals show every gradient."""
    for at, (layer, found) in enumerate(zip(network.layers, trace(network).layers, strict=True)):
        for node in network.graph.quantities(at).values():
            if node.function not in (None, "linear"):
                size = np.abs(found.values[node.args[0].name])
                if size.min() < 0.1 or size.max() > (5 if node.function == "relu" else 2):
                    return False
        if not all(
            0.005 <= np.abs(found.grads[name]).min() <= np.abs(found.grads[name]).max() < 30
            for name in layer.parameters
        ):
            return False
    return True
