"""The calls that give documents and traces."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from .. import examples
from ..document.address import Index
from ..document.document import open_document, read_document, write_document
from ..document.encoding import encode
from ..document.limits import cost_of, enforce, estimate
from ..document.packed import FEWEST, MARK, PACKED, pack
from ..document.schema import Schema
from ..engine.arrays import Array, quietly
from ..engine.compile.readout import LayerTrace
from ..engine.compile.sweep import Sweep, run_sweeps
from ..engine.network import Network
from ..engine.scalars import SCALARS, slope_of
from ..engine.structures import Node, Place
from ..measure.trace import trace_of
from ..messages import InputError
from ..time.arriving import arriving
from .call import JSON, Answer, Family, Job, document_in, json_body

calls = Family("trace")

ENCODING_WORK = 500
"""What writing one number as JSON counts for: twice its time, because no other thread can run meanwhile."""

MOST_IN_JACOBIAN = 8


class TraceQuery(Schema):
    sample: Index | None = None
    """Send only this sample's rows, as a batch of one. Parameters' gradients, `loss` and `losses` stay whole."""
    echo: bool = True
    """Whether `values` repeats the parameters."""
    slopes: bool = False
    """Adds `slopes`: for each layer that ends in an elementwise activation, σ′(z) under the name of its output.
    And `arriving`: for each layer, each state's gradient in two parts, from `above` and from `later`.
    With `sample`, also `jacobians`: ∂aₖ/∂zᵢ of each softmax of up to 8 units that has no steps."""
    packed: bool = False
    """For the page: large arrays follow the JSON as bytes, in a form that may change with any version."""
    skip: str = ""
    """With `packed`: a 1 for each large array to leave out, and a 0 for each to send."""


WHOLE = TraceQuery()


@calls.post("/api/trace", json_body(examples.read_example("lecture")), query=TraceQuery)
def trace_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Run a network forward and backward

    Answers `{"loss", "losses", "input_grads", "layers": [{"values", "grads"}], "warnings"}`.
    """
    network = read_document(document_in(body))
    wanted = TraceQuery.read(query) if query else WHOLE
    if wanted.sample is not None and wanted.sample >= network.samples:
        raise InputError(("sample",), "error.index", name="sample", found=wanted.sample, shape=[network.samples])
    cost, samples = cost_of(network), network.samples if wanted.sample is None else 1
    numbers = estimate(network.graph, network.steps, samples).numbers + network.steps * network.samples
    if wanted.slopes:
        numbers += (
            network.steps
            * samples
            * sum(node.size for node in (*network.graph.outputs, *network.graph.previous, *network.graph.previous))
        )
    enforce("answer", numbers)
    return Job(cost.work + ENCODING_WORK * numbers, lambda: trace_answer(network, wanted))


def trace_answer(network: Network, wanted: TraceQuery) -> Answer:
    sweep, graph = run_sweeps(network), network.graph
    parts = arriving(network, sweep, wanted.sample) if wanted.slopes else None
    jacobians = [softmax_jacobian(output, sweep, wanted.sample) for output in graph.outputs] if wanted.slopes else None
    traced = trace_of(network, sweep)
    rows = slice(None) if wanted.sample is None else slice(wanted.sample, wanted.sample + 1)

    def sent(found: LayerTrace, layer: Place) -> dict[str, dict[str, Any]]:
        if wanted.sample is None and wanted.echo:
            return {"values": small_as_lists(found.values), "grads": small_as_lists(found.grads)}
        nodes = graph.traced[layer]
        values = {name: a for name, a in found.values.items() if wanted.echo or nodes[name].role != "parameter"}
        return {
            side: {name: array if nodes[name].rows == "shared" else array[rows] for name, array in arrays.items()}
            for side, arrays in (("values", values), ("grads", found.grads))
        }

    input_grads = None if traced.input_grads is None else traced.input_grads[rows]
    answer: dict[str, Any] = {
        "loss": traced.loss,
        **small_as_lists({"losses": traced.losses, "input_grads": input_grads}),
    }
    answer["layers"], answer["warnings"] = [sent(found, at) for at, found in enumerate(traced.layers)], []
    if traced.loss_layer:
        answer["loss_layer"] = sent(traced.loss_layer, "loss")
    if wanted.slopes:
        answer["arriving"], answer["jacobians"] = parts, jacobians
        answer["slopes"] = [output_slope(*pair, rows) for pair in zip(graph.outputs, traced.layers, strict=True)]

    # Searching a small trace for overflow takes longer than making it, and an answer of finite numbers has none.
    if wanted.sample is None and not wanted.packed and traced.loss is not None and isfinite(traced.loss):
        content = encode(answer)
        if b'Infinity"' not in content and b'"NaN"' not in content:
            return Answer(200, JSON, content)
        del content
    for key in ("overflow", "domain_error"):
        if found := getattr(traced, key):
            answer |= {"warnings": traced.warnings, key: found}
    content = pack(answer, wanted.skip) if wanted.packed else encode(answer)
    return Answer(200, PACKED if content.startswith(MARK) else JSON, content)


def small_as_lists(arrays: Mapping[str, Array | None]) -> dict[str, Any]:
    """The encoder takes longer to recognise a small array than to write it. As lists, large ones would fill memory."""
    return {name: a.tolist() if a is not None and a.size < FEWEST else a for name, a in arrays.items()}


@quietly
def output_slope(output: Node, found: LayerTrace, rows: slice) -> dict[str, Array]:
    slope = SCALARS[output.function].slopes[0] if output.function in SCALARS else None
    z = output.as_written.args[0] if output.function else output
    if slope is None or z.layer != output.layer or not z.traced or z.rows == "shared":
        return {}
    operands = [found.values[node.name][rows] for node in (z, output)]
    return {output.name: slope_of(slope, operands)}


@quietly
def softmax_jacobian(output: Node, sweep: Sweep, sample: int | None) -> dict[str, Array]:
    """∂aₖ/∂zᵢ as `[1][k][i]`, for one sample of a softmax that is small enough to draw."""
    if sample is None or output.function != "softmax" or output.rows != "sample" or output.size > MOST_IN_JACOBIAN:
        return {}
    wiring, size = sweep.wiring(), output.size
    edges = wiring.before(wiring.into(output)[0], sample * size + np.arange(size))
    found = np.zeros((1, size, size))
    np.add.at(found[0], (edges.targets % size, edges.sources % size), edges.slopes)
    return {output.name: found}


SEEDED = {"layers": [{"units": 3, "activation": "tanh"}, {"units": 1}], "inputs": [1, -1], "targets": [1], "seed": 7}


@calls.post("/api/network", json_body(SEEDED))
def complete_network(body: bytes, query: Mapping[str, str]) -> Job:
    """Check a document and write it out in full

    Answers the document with every default, every sample axis and every seeded weight filled in.
    """
    return written_out(open_document(document_in(body)))


def written_out(network: Network) -> Job:
    numbers = (
        cost_of(network).parameters + network.inputs.size + (0 if network.targets is None else network.targets.size)
    )
    enforce("answer", numbers)
    return Job(ENCODING_WORK * numbers, lambda: write_document(network))
