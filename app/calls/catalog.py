"""The engine's tables as data, from which the page draws its menus and the built-in layers' own pictures."""

from functools import cache
from itertools import product
from typing import Any

from .. import examples
from ..course import lessons
from ..document.blocks import OPTIONS_OF
from ..document.limits import LIMITS
from ..document.schema import Schema
from ..engine.initialisation import INITIALISATIONS
from ..engine.language.assembly import Blueprint, graph_of_layers
from ..engine.layers import LAYER_TYPES, OPTIONS, declare
from ..engine.losses import LOSSES
from ..engine.scalars import ACTIVATIONS, SCALARS
from ..engine.structures import ADD, Apply, Node, Previous, Product
from ..notations import NOTATIONS


def read_as(node: Node) -> str:
    return "x" if node.layer is None else node.args[0].name + "₋" if isinstance(node.op, Previous) else node.name


def terms_of(node: Node) -> list[dict[str, str]]:
    if node.role:
        return [{"parameter": node.name}]
    if node.op == ADD:
        return [term for arg in node.args for term in terms_of(arg)]
    keys = ("parameter", "of") if isinstance(node.op, Product) else ("left", "right")
    return [dict(zip(keys, map(read_as, node.args), strict=True))]


def describe(node: Node) -> dict[str, Any]:
    """A line of a built-in layer, which is a function of one result or a sum of products."""
    if function := "complement" if node.op == Apply("subtract") else node.function:
        return {"name": node.name, "function": function, "of": node.args[-1].name}
    return {"name": node.name, "terms": terms_of(node)}


def defaults_of(schema: type[Schema]) -> dict[str, Any]:
    """A block's options. One that must be given, or that follows from the input, has None."""
    return {name: None if field.is_required() else field.default for name, field in schema.model_fields.items()}


@cache
def catalog() -> dict[str, Any]:
    cells = []
    for kind, layer_type in LAYER_TYPES.items():
        biases = (True, False, "pair") if declare(kind).states else (True, False)
        for bias, *values in product(biases, *(OPTIONS[option] for option in layer_type.defaults)):
            options = dict(zip(layer_type.defaults, map(str, values), strict=True))
            cell = declare(kind, bias if bias == "pair" else bool(bias), **options)
            lines = graph_of_layers((Blueprint(cell, 1),), (1,), 1).quantities(0).values()
            declared: dict[str, Any] = {"text": cell.text, "equations": list(map(describe, lines))}
            declared |= {"output": cell.output, "parameters": cell.parameters, "states": cell.states}
            cells.append({"type": kind, "bias": bias, "options": options, **declared})
    functions = {name: SCALARS[name].tex.removesuffix("(#0)") for name in ACTIVATIONS if name in SCALARS}
    functions |= {"linear": r"\operatorname{id}", "softmax": r"\operatorname{softmax}", "complement": "1-"}
    return {
        "types": {kind: layer_type.defaults for kind, layer_type in LAYER_TYPES.items()},
        "options": {option: list(values) for option, values in OPTIONS.items()},
        "cells": cells,
        "blocks": {kind: defaults_of(schema) for kind, schema in OPTIONS_OF.items()},
        "functions": functions,
        "losses": {name: {"after": loss.after, "text": loss.spelled} for name, loss in LOSSES.items()},
        "notations": {name: table._asdict() for name, table in NOTATIONS.items()},
        "initialisations": list(INITIALISATIONS),
        "limits": LIMITS,
        "examples": examples.listing(),
        "lessons": [{"name": name, "title": lesson["title"]} for name, lesson in lessons().items()],
    }
