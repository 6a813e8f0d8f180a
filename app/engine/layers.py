"""The built-in layers, written in the language that users type. A new cell is one more text here.

`x` is the layer's input, `h[t-1]` is h at the step before, and the last line is the output. Every other name that no
line defines is a parameter: a matrix if it stands before `@`, and otherwise a bias.
"""

import re
from dataclasses import dataclass
from functools import cache
from textwrap import dedent

from .language.cell import Cell, read_cell
from .scalars import ACTIVATIONS

DENSE = """
    z = W @ x + b
    a = {activation}(z)
"""

RNN = """
    z = U @ x + W @ h[t-1] + b
    h = {activation}(z)
"""

LSTM = """
    z_i = U_i @ x + W_i @ h[t-1] + b_i
    i = sigmoid(z_i)
    z_f = U_f @ x + W_f @ h[t-1] + b_f
    f = sigmoid(z_f)
    z_g = U_g @ x + W_g @ h[t-1] + b_g
    g = {activation}(z_g)
    z_o = U_o @ x + W_o @ h[t-1] + b_o
    o = sigmoid(z_o)
    c = f * c[t-1] + i * g
    a_c = {activation}(c)
    h = o * a_c
"""

GRU = """
    z_r = U_r @ x + W_r @ h[t-1] + b_r
    r = sigmoid(z_r)
    z_u = U_u @ x + W_u @ h[t-1] + b_u
    u = sigmoid(z_u)
    {reset}
    n = tanh(z_n)
    v = 1 - u
    h = v * n + u * h[t-1]
"""

RESETS = {
    "after": "z_hn = W_n @ h[t-1] + b_hn\nz_n = U_n @ x + b_n + r * z_hn",
    "before": "h_r = r * h[t-1]\nz_n = U_n @ x + b_n + W_n @ h_r",
}


@dataclass(frozen=True)
class LayerType:
    text: str
    defaults: dict[str, str]
    """The options that the text has places for, with their default values."""


LAYER_TYPES: dict[str, LayerType] = {
    "dense": LayerType(DENSE, {"activation": "linear"}),
    "rnn": LayerType(RNN, {"activation": "tanh"}),
    "lstm": LayerType(LSTM, {"activation": "tanh"}),
    "gru": LayerType(GRU, {"reset": "after"}),
}

OPTIONS: dict[str, dict[str, str]] = {"activation": {name: name for name in ACTIVATIONS}, "reset": RESETS}
"""The values that each option can take, and what each puts into the text."""

TYPED = "equations"
"""The type of a layer that brings its own text."""


DIRECTIONS = ("forward", "backward", "both")


@cache
def declare(kind: str, bias: bool | str = True, direction: str = "forward", **options: str) -> Cell:
    """With `bias="pair"`, each sum that reads the step before has a second bias, as in PyTorch."""
    layer_type = LAYER_TYPES[kind]
    chosen = {option: OPTIONS[option][value] for option, value in (layer_type.defaults | options).items()}
    text = dedent(layer_type.text).strip().format(**chosen)
    if bias == "pair":
        text = re.sub(
            r"( \+ b_?([a-z]?))$", r"\1 + b_h\2", text.replace("b_n + W_n @ h_r", "W_n @ h_r + b_n"), flags=re.M
        )
    elif not bias:
        text = re.sub(r" \+ b\w*", "", text)
    backward = text.replace("[t-1]", "[t+1]")
    if direction == "both":
        output = text.splitlines()[-1].split()[0]
        mirrored = re.sub(r"\b(?!x\b|t\b)([A-Za-z]\w*)\b(?!\()", r"\1_rev", backward)
        text = f"{text}\n{mirrored}\ny = concat([{output}, {output}_rev])"
    return read_cell(backward if direction == "backward" else text, timed=True)
