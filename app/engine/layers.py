"""The layer types, declared as the equations that a textbook gives for them. A new cell is one more entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from .activations import ACTIVATIONS
from .equations import Activation, Bias, Cell, Equation, Matrix, Product, Sum


def dense(activation: str) -> list[Equation]:
    return [
        Sum("z", (Matrix("W", "x"), Bias("b"))),
        Activation("a", activation, "z"),
    ]


def rnn(activation: str) -> list[Equation]:
    return [
        Sum("z", (Matrix("U", "x"), Matrix("W", "h₋"), Bias("b"))),
        Activation("h", activation, "z"),
    ]


def gate(k: str, function: str) -> list[Equation]:
    return [
        Sum(f"z_{k}", (Matrix(f"U_{k}", "x"), Matrix(f"W_{k}", "h₋"), Bias(f"b_{k}"))),
        Activation(k, function, f"z_{k}"),
    ]


def lstm(activation: str) -> list[Equation]:
    return [
        *gate("i", "sigmoid"),
        *gate("f", "sigmoid"),
        *gate("g", activation),
        *gate("o", "sigmoid"),
        Sum("c", (Product("f", "c₋"), Product("i", "g"))),
        Activation("a_c", activation, "c"),
        Sum("h", (Product("o", "a_c"),)),
    ]


def gru(reset: str) -> list[Equation]:
    candidate: dict[str, list[Equation]] = {
        "after": [
            Sum("z_hn", (Matrix("W_n", "h₋"), Bias("b_hn"))),
            Sum("z_n", (Matrix("U_n", "x"), Bias("b_n"), Product("r", "z_hn"))),
        ],
        "before": [
            Sum("h_r", (Product("r", "h₋"),)),
            Sum("z_n", (Matrix("U_n", "x"), Bias("b_n"), Matrix("W_n", "h_r"))),
        ],
    }
    return [
        *gate("r", "sigmoid"),
        *gate("u", "sigmoid"),
        *candidate[reset],
        Activation("n", "tanh", "z_n"),
        Activation("v", "complement", "u"),
        Sum("h", (Product("v", "n"), Product("u", "h₋"))),
    ]


@dataclass(frozen=True)
class LayerType:
    declare: Callable[..., list[Equation]]
    defaults: dict[str, str]
    """The options that `declare` takes, with their default values."""


LAYER_TYPES: dict[str, LayerType] = {
    "dense": LayerType(dense, {"activation": "linear"}),
    "rnn": LayerType(rnn, {"activation": "tanh"}),
    "lstm": LayerType(lstm, {"activation": "tanh"}),
    "gru": LayerType(gru, {"reset": "after"}),
}

OPTIONS: dict[str, tuple[str, ...]] = {"activation": tuple(ACTIVATIONS), "reset": ("after", "before")}
"""The values that each option can take."""


@cache
def declare(kind: str, bias: bool = True, **options: str) -> Cell:
    """The cell of a layer type. The same arguments give the same object, so that it is compiled only once."""
    layer_type = LAYER_TYPES[kind]
    equations = layer_type.declare(**(layer_type.defaults | options))
    return Cell(tuple(equation if bias else without_bias(equation) for equation in equations))


def without_bias(equation: Equation) -> Equation:
    if isinstance(equation, Activation):
        return equation
    return Sum(equation.name, tuple(term for term in equation.terms if not isinstance(term, Bias)))
