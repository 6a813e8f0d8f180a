"""The calls behind the picture of a graph."""

from collections.abc import Mapping

from ..document.document import open_document, parse_json
from ..explain.structure import structure
from .call import Family, Job, json_body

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
    network = open_document(parse_json(body))
    return Job(NODE_WORK * len(network.graph.nodes), lambda: structure(network))
