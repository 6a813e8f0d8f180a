"""The calls that give documents and traces."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response

from .. import examples
from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.equations import Activation, Cell
from ..engine.network import Network
from ..engine.sweep import quietly
from ..formats.address import Index
from ..formats.document import parse_json, read_document, write_document
from ..formats.limits import cost_of, enforce
from ..formats.schema import Schema, place, suggestion
from ..messages import InputError, quoted
from ..teach.trace import trace
from .calls import Job, json_body, post
from .encoding import json_response
from .errors import error_response

router = APIRouter(prefix="/api", tags=["trace"])

ENCODING_WORK = 200
"""Writing one number as JSON takes about as long as this many multiplications."""


class TraceQuery(Schema):
    sample: Index | None = None
    """Send only this sample's rows, as a batch of one. Parameters' gradients, `loss` and `losses` stay whole."""
    echo: bool = True
    """Whether `values` repeats the parameters."""
    slopes: bool = False
    """Adds `slopes`: for each layer that ends in an elementwise activation, σ′(z) under the name of its output."""


@post(router, "/trace", json_body(examples.read_example("lecture")), query=TraceQuery)
def trace_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Run a network forward and backward

    Answers `{"loss", "losses", "input_grads", "layers": [{"values", "grads"}], "warnings"}`.
    """
    network = read_document(parse_json(body))
    wanted = TraceQuery.read(dict(query))
    if wanted.sample is not None and wanted.sample >= network.samples:
        raise InputError(("sample",), "error.index", name="sample", found=wanted.sample, shape=[network.samples])
    cost = cost_of(network)
    per_row = network.inputs.shape[2] + sum(2 * layer.units * len(layer.cell.equations) for layer in network.layers)
    numbers = 2 * cost.parameters + per_row * network.steps * (network.samples if wanted.sample is None else 1)
    enforce("answer", numbers)
    return Job(cost.work + ENCODING_WORK * numbers, lambda: trace_answer(network, wanted))


def trace_answer(network: Network, wanted: TraceQuery) -> dict[str, Any]:
    traced = trace(network)
    answer = {"loss": traced.loss, "losses": traced.losses, "input_grads": traced.input_grads}
    notes: dict[str, Any] = {"warnings": traced.warnings} | ({"overflow": traced.overflow} if traced.overflow else {})
    rows = slice(None) if wanted.sample is None else slice(wanted.sample, wanted.sample + 1)
    if wanted.slopes:
        notes["slopes"] = [
            output_slope(layer.cell, found.values, rows)
            for layer, found in zip(network.layers, traced.layers, strict=True)
        ]
    if wanted.sample is not None:
        answer["input_grads"] = None if traced.input_grads is None else traced.input_grads[rows]
        for layer, found in zip(network.layers, traced.layers, strict=True):
            for arrays in (found.values, found.grads):
                arrays |= {name: array[rows] for name, array in arrays.items() if name not in layer.parameters}
    if not wanted.echo:
        for layer, found in zip(network.layers, traced.layers, strict=True):
            found.values = {name: array for name, array in found.values.items() if name not in layer.parameters}
    return {**answer, "layers": traced.layers, **notes}


@quietly
def output_slope(cell: Cell, values: dict[str, Array], rows: slice) -> dict[str, Array]:
    last = cell.equations[-1]
    if not isinstance(last, Activation) or not FUNCTIONS[last.function].elementwise:
        return {}
    return {last.name: FUNCTIONS[last.function].slope(values[last.of][rows], values[last.name][rows])}


SEEDED = {"layers": [{"units": 3, "activation": "tanh"}, {"units": 1}], "inputs": [1, -1], "targets": [1], "seed": 7}


@post(router, "/network", json_body(SEEDED))
def complete_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Check a document and write it out in full

    Answers the document with every default, every sample axis and every seeded weight filled in.
    """
    network = read_document(parse_json(body))
    return Job(ENCODING_WORK * cost_of(network).parameters, lambda: write_document(network))


@router.get("/examples", summary="List the examples")
def list_examples() -> Response:
    return json_response(examples.listing())


@router.get(
    "/examples/{name}", summary="Get an example's document", responses={404: {"description": "No such example."}}
)
def get_example(name: Annotated[str, Path(examples=["lecture"])]) -> Response:
    if name not in examples.NAMES:
        hint = suggestion(name, list(examples.NAMES))
        unknown = InputError(("name",), "error.unknown_value", place=place(("name",)), found=quoted(name), hint=hint)
        return error_response(unknown, 404)
    return json_response(examples.example(name))
