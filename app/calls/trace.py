"""The calls that give documents and traces."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

from pydantic import Field

from .. import examples
from ..document.address import Index
from ..document.document import parse_json, read_document, write_document
from ..document.encoding import dumps
from ..document.limits import cost_of, enforce
from ..document.schema import Schema, place, suggestion
from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.equations import Activation, Cell
from ..engine.network import Layer, Network
from ..engine.sweep import quietly
from ..engine.tracing import LayerTrace
from ..measure.trace import trace
from ..messages import InputError, quoted
from .call import JSON, Answer, Family, Job, json_body, refusal

calls = Family("trace")

ENCODING_WORK = 500
"""What writing one number as JSON counts for: twice its time, because no other thread can run meanwhile."""


class TraceQuery(Schema):
    sample: Index | None = None
    """Send only this sample's rows, as a batch of one. Parameters' gradients, `loss` and `losses` stay whole."""
    echo: bool = True
    """Whether `values` repeats the parameters."""
    slopes: bool = False
    """Adds `slopes`: for each layer that ends in an elementwise activation, σ′(z) under the name of its output."""


WHOLE = TraceQuery()


@calls.post("/api/trace", json_body(examples.read_example("lecture")), query=TraceQuery)
def trace_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Run a network forward and backward

    Answers `{"loss", "losses", "input_grads", "layers": [{"values", "grads"}], "warnings"}`.
    """
    network = read_document(parse_json(body))
    wanted = TraceQuery.read(query) if query else WHOLE
    if wanted.sample is not None and wanted.sample >= network.samples:
        raise InputError(("sample",), "error.index", name="sample", found=wanted.sample, shape=[network.samples])
    cost = cost_of(network)
    per_row = network.inputs.shape[2]
    for layer in network.layers:
        per_row += layer.units * (2 * len(layer.cell.equations) + wanted.slopes)
    numbers = 2 * cost.parameters + per_row * network.steps * (network.samples if wanted.sample is None else 1)
    numbers += network.steps * network.samples
    enforce("answer", numbers)
    return Job(cost.work + ENCODING_WORK * numbers, lambda: trace_answer(network, wanted))


def trace_answer(network: Network, wanted: TraceQuery) -> Answer | dict[str, Any]:
    traced = trace(network)
    rows = slice(None) if wanted.sample is None else slice(wanted.sample, wanted.sample + 1)
    input_grads, layers = (
        traced.input_grads,
        [{"values": found.values, "grads": found.grads} for found in traced.layers],
    )
    if wanted.sample is not None or not wanted.echo:
        input_grads = None if input_grads is None else input_grads[rows]
        layers = [cut(*pair, rows, wanted.echo) for pair in zip(network.layers, traced.layers, strict=True)]
    answer: dict[str, Any] = {"loss": traced.loss, "losses": traced.losses, "input_grads": input_grads}
    answer["layers"], answer["warnings"] = layers, []
    if wanted.slopes:
        pairs = zip(network.layers, traced.layers, strict=True)
        answer["slopes"] = [output_slope(layer.cell, found.values, rows) for layer, found in pairs]

    # Searching a small trace for overflow takes longer than making it, and an answer without a null has none.
    if wanted.sample is None and traced.loss is not None and isfinite(traced.loss):
        content = dumps(answer)
        if b"null" not in content:
            return Answer(200, JSON, content)
        del content
    if traced.overflow:
        answer |= {"warnings": traced.warnings, "overflow": traced.overflow}
    return answer


def cut(layer: Layer, found: LayerTrace, rows: slice, echo: bool) -> dict[str, dict[str, Array]]:
    whole = layer.parameters
    values = {name: array[rows] for name, array in found.values.items() if name not in whole}
    grads = {name: array if name in whole else array[rows] for name, array in found.grads.items()}
    return {"values": values | whole if echo else values, "grads": grads}


@quietly
def output_slope(cell: Cell, values: dict[str, Array], rows: slice) -> dict[str, Array]:
    last = cell.equations[-1]
    if not isinstance(last, Activation) or not FUNCTIONS[last.function].elementwise:
        return {}
    return {last.name: FUNCTIONS[last.function].slope(values[last.of][rows], values[last.name][rows])}


SEEDED = {"layers": [{"units": 3, "activation": "tanh"}, {"units": 1}], "inputs": [1, -1], "targets": [1], "seed": 7}


@calls.post("/api/network", json_body(SEEDED))
def complete_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Check a document and write it out in full

    Answers the document with every default, every sample axis and every seeded weight filled in.
    """
    return written_out(read_document(parse_json(body)))


def written_out(network: Network) -> Job:
    numbers = (
        cost_of(network).parameters + network.inputs.size + (0 if network.targets is None else network.targets.size)
    )
    enforce("answer", numbers)
    return Job(ENCODING_WORK * numbers, lambda: write_document(network))


@calls.get("/api/examples")
def list_examples(body: bytes, query: Mapping[str, str]) -> Job:
    """List the examples"""
    return Job(0, examples.listing)


class ExampleName(Schema):
    name: str = Field(examples=["lecture"])


@calls.get("/api/examples/{name}", query=ExampleName)
def get_example(body: bytes, query: Mapping[str, str]) -> Job:
    """Get an example's document"""
    name = query["name"]
    if name not in examples.NAMES:
        hint = suggestion(name, list(examples.NAMES))
        unknown = InputError(("name",), "error.unknown_value", place=place(("name",)), found=quoted(name), hint=hint)
        return Job(0, lambda: refusal(unknown, 404))
    return written_out(read_document(examples.read_example(name)))
