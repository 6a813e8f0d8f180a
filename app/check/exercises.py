"""Seeded practice networks, with numbers that are friendly to work with by hand."""

from contextlib import suppress
from math import nextafter, prod
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter, WithJsonSchema, field_validator

from ..document.address import Number
from ..document.document import read_document, write_document
from ..document.schema import Schema, one_of
from ..engine.arrays import Array, Shape
from ..engine.network import Network
from ..measure.trace import trace
from ..messages import LANGUAGES, message, say
from .hazards import SHY, Survey
from .seeds import Draws, folded, tidied

TENTHS = [tenth / 10 for tenth in range(-9, 10) if tenth]
HALVES = [-2.0, -1.5, -1.0, -0.5, 0.5, 1.0, 1.5, 2.0]
WHOLE = [-2.0, -1.0, 1.0, 2.0]


def dense(units: int, activation: str) -> dict[str, Any]:
    return {"units": units, "activation": activation}


NETWORKS: dict[str, dict[str, Any]] = {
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


class Equations(NamedTuple):
    text: str
    shapes: dict[str, Shape]
    values: list[float]
    """What the givens are drawn from."""
    upstream: Shape | None = None


SCALAR_GRAPHS = (
    "p = x * y\nq = max(y, z)\nf = (p + q) * x",
    "p = x + y\nq = y * z\nf = p / q",
    "p = x * y\nq = sigmoid(p + z)\nf = q * x",
    "p = x - y\nq = p^2 + z\nf = q * y",
)
"""In each a value is used twice."""
SMALL = [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0]
ATTENTION = "S = Q @ K.T / sqrt(2)\nA = softmax(S)\nY = A @ V"

GRAPHS = {
    "graph": [Equations(text, dict.fromkeys("xyz", ()), [-4.0, -3.0, -2.0, 2.0, 3.0, 4.0]) for text in SCALAR_GRAPHS],
    "convolution": [Equations("Y = conv2d(X, K)", {"X": (3, 3), "K": (2, 2)}, SMALL, (2, 2))],
    "attention": [Equations(ATTENTION, {"Q": (1, 2), "K": (2, 2), "V": (2, 2)}, HALVES, (1, 2))],
}
KINDS = (*NETWORKS, *GRAPHS)

NUMBER: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**53)])
TEXT: TypeAdapter[str] = TypeAdapter(Annotated[str, Field(min_length=1, max_length=200)])


class ExerciseOptions(Schema):
    kind: Annotated[str, one_of(KINDS)] = "sigmoid"
    seed: Annotated[int | str, WithJsonSchema({"type": "string"})] = 1
    """A whole number, or text such as a student's name, in which letter case and spaces do not matter."""
    language: Annotated[str, one_of(LANGUAGES)] = "en"
    """Of the title."""

    @field_validator("seed", mode="wrap")
    @classmethod
    def _read_seed(cls, given: Any, handler: Any) -> int | str:
        if not isinstance(given, str):
            return NUMBER.validate_python(given)
        with suppress(ValueError):
            return NUMBER.validate_python(folded(given))
        return TEXT.validate_python(tidied(given))


def exercise(kind: str | None = None, **options: Any) -> Network:
    """The practice network of a `kind` and `seed`."""
    wanted = ExerciseOptions.read(options if kind is None else options | {"kind": kind})
    kind, seed = wanted.kind, wanted.seed
    about = {"title": say(message("exercise.title", seed=seed, kind=message(f"exercise.{kind}")), wanted.language)}
    draws = Draws("exercise", kind, folded(str(seed)))
    if kind in GRAPHS:
        return draw_graph(GRAPHS[kind][int(draws.integers(len(GRAPHS[kind]), ()))], draws, about)
    # Whole numbers go on seeding NumPy's generator, so that a seed that a course has handed out keeps its exercise.
    released = isinstance(seed, int)
    random = np.random.default_rng([int(seed), *kind.encode()]) if released else draws
    while True:
        training = {"optimizer": {"name": "sgd", "lr": 0.1}}
        network = read_document(draw(NETWORKS[kind], random) | about | {"training": training})
        if instructive(network, 1 if released else SHY):
            return network


def draw_graph(shape: Equations, draws: Draws, about: dict[str, Any]) -> Network:
    """Scalars all differ, and so do the entries of a small array. No given's gradient is 0."""
    while True:
        if shape.upstream is None:
            drawn = dict(zip(shape.shapes, draws.choice(shape.values, (len(shape.shapes),), False), strict=True))
        else:
            sizes = shape.shapes.items()
            drawn = {name: draws.choice(shape.values, size, prod(size) > len(shape.values)) for name, size in sizes}
        document = {"equations": shape.text, "values": {name: values.tolist() for name, values in drawn.items()}}
        upstream = shape.upstream and draws.choice(WHOLE, shape.upstream, False).tolist()
        network = read_document(document | about | {"upstream": upstream})
        givens = [Number(node, at) for node in network.graph.parameters for at in range(node.size)]
        if not any(Survey(network, [], givens)(network)):
            return network


def draw(shape: dict[str, Any], random: np.random.Generator | Draws) -> dict[str, Any]:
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


def instructive(network: Network, shy: float) -> bool:
    """No unit is saturated or on a kink, no number is huge, and three decimals show every gradient.

    Each bound gives way by the factor `shy`.
    """

    def within(array: Array, least: float, most: float) -> bool:
        return bool(least * shy <= np.abs(array).min() and np.abs(array).max() <= most / shy)

    for at, (layer, found) in enumerate(zip(network.layers, trace(network).layers, strict=True)):
        for node in network.graph.quantities(at).values():
            most = 5 if node.function == "relu" else 2
            if node.function not in (None, "linear") and not within(found.values[node.args[0].name], 0.1, most):
                return False
        if not all(within(found.grads[name], 0.005, nextafter(30, 0)) for name in layer.parameters):
            return False
    return True
