"""The engine's tables as data, from which the page draws its menus and cells."""

from dataclasses import asdict
from functools import cache
from itertools import product
from typing import Any

from .. import examples
from ..document.limits import LIMITS
from ..engine.activations import FUNCTIONS
from ..engine.equations import Activation, Equation
from ..engine.initialisation import INITIALISATIONS
from ..engine.layers import LAYER_TYPES, OPTIONS, declare
from ..engine.losses import LOSSES


def describe(equation: Equation) -> dict[str, Any]:
    if isinstance(equation, Activation):
        return asdict(equation)
    return {"name": equation.name, "terms": [asdict(term) for term in equation.terms]}


@cache
def catalog() -> dict[str, Any]:
    cells = []
    for kind, layer_type in LAYER_TYPES.items():
        for bias, *values in product((True, False), *(OPTIONS[option] for option in layer_type.defaults)):
            options = dict(zip(layer_type.defaults, map(str, values), strict=True))
            cell = declare(kind, bool(bias), **options)
            declared: dict[str, Any] = {
                "equations": [describe(equation) for equation in cell.equations],
                "output": cell.output,
            }
            declared |= {"parameters": cell.parameters, "states": cell.states}
            cells.append({"type": kind, "bias": bias, "options": options, **declared})
    return {
        "types": {kind: layer_type.defaults for kind, layer_type in LAYER_TYPES.items()},
        "options": OPTIONS,
        "cells": cells,
        "functions": {name: function.tex for name, function in FUNCTIONS.items()},
        "losses": {name: {"after": loss.after} for name, loss in LOSSES.items()},
        "initialisations": list(INITIALISATIONS),
        "limits": LIMITS,
        "examples": examples.listing(),
    }
