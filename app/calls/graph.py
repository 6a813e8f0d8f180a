"""The calls behind the picture of a graph."""

from collections.abc import Mapping

from ..document.document import open_document
from ..document.limits import cost_of, enforce
from ..explain.drawing.flow import Flow, FlowOptions
from ..explain.drawing.structure import structure
from ..measure.forward_mode import ForwardOptions, forward_mode, forward_work
from .call import Family, Job, document_in, json_body, read_network_and

calls = Family("graph")

EXAMPLE = {"equations": "q = x + y\nf = q * z", "values": {"x": -2, "y": 5, "z": -4}}

NODE_WORK = 20_000
"""Describing one node takes about as long as this many multiplications."""


@calls.post("/api/graph", json_body(EXAMPLE))
def describe_graph(body: bytes, query: Mapping[str, str]) -> Job:
    """Describe a document's equations without running them

    Answers `{"layers": [{"text", "nodes", "output", "states", "reads_sequence"}], "loss", …}`. A node is
    `{"name", "op", "args", "shape", "rows", "role", "line", "named", "span", "tex"}`.
    """
    network = open_document(document_in(body))
    return Job(NODE_WORK * len(network.graph.nodes), lambda: structure(network))


@calls.post("/api/graph/flow", json_body({"network": EXAMPLE}, FlowOptions))
def flow_through_graph(body: bytes, query: Mapping[str, str]) -> Job:
    """Get the numbers on the picture of a graph

    Answers `{"nodes", "wires", "gates", "sweeps", …}` for one layer at one sample and step. Each wire has its own
    `share` of its source's gradient and, between single numbers, its local `slope`.
    """
    flow = Flow(*read_network_and(FlowOptions, body))
    return Job(flow.work(), flow.answer)


@calls.post("/api/forward-mode", json_body({"network": EXAMPLE, "of": {"layer": 0, "name": "x"}}, ForwardOptions))
def differentiate_forward(body: bytes, query: Mapping[str, str]) -> Job:
    """Differentiate every number by one

    Answers `{"loss", "layers": [{name: derivative}], "loss_layer", "sweeps": {"forward", "reverse"}}`.
    """
    network, options = read_network_and(ForwardOptions, body)
    enforce("answer", cost_of(network).numbers // 2)
    return Job(forward_work(network), lambda: forward_mode(network, options.of))
