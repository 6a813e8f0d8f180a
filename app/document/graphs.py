"""A document that is a graph: equations, and the values of their givens."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..engine.language.assembly import graph_of_equations
from ..engine.language.mistakes import spelled
from ..engine.layers import TYPED
from ..engine.network import NO_INPUTS, Layer, Network
from ..messages import InputError
from .about import VERSION, About, read_about
from .equations import MOST_NAMES, cell_in, drawn, read_numbers, read_parameters, refuse_unknown, write_parameters
from .limits import enforce_cost, estimate

Tokens = Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=1000)]


class GraphDocument(About):
    """Equations, with the numbers that they are given. The last line is the output."""

    equations: str
    values: dict[str, Any] = Field(default={})
    """The givens by name: numbers or arrays, or `{"shape", "init"}` to have them drawn."""
    upstream: Any = None
    """In the output's shape: the loss is Σ upstream · output. Without it, an output of one number is the loss."""
    frozen: Annotated[tuple[str, ...], Field(max_length=MOST_NAMES)] = ()
    """The givens that training leaves alone."""
    tokens: Annotated[dict[str, Tokens], Field(max_length=MOST_NAMES)] = Field(default={})
    """Names for the rows of some givens, one for each row. They label the picture."""


def read_graph(given: dict[str, Any]) -> Network:
    """Raises `Mistake` too."""
    document = GraphDocument.read(given)
    about, cell = read_about(document), cell_in(document.equations, 0, timed=False)
    about |= {"tokens": document.tokens} if document.tokens else {}
    values = read_parameters(document.values, ("values",))
    refuse_unknown(document.frozen, values, ("frozen",))
    refuse_unknown(tuple(document.tokens), values, ("tokens",))
    for name, words in document.tokens.items():
        rows = (*values[name].shape[-2:], 0)[0]
        if len(words) != rows:
            raise InputError(("tokens", name), "graph.tokens_count", name=name, found=len(words), rows=rows)
    shapes = tuple([(name, array.shape) for name, array in values.items()])
    graph = graph_of_equations(cell, shapes, document.upstream is not None)
    enforce_cost(estimate(graph, 1, 1))
    upstream, output = None, graph.output
    if document.upstream is not None:
        upstream = read_numbers(document.upstream, ("upstream",))
        if upstream.shape != output.shape and (upstream.size, output.size) != (1, 1):
            found, expected = spelled(upstream.shape), spelled(output.shape)
            raise InputError(("upstream",), "equations.upstream", found=found, name=cell.output, expected=expected)
        upstream = upstream.reshape(1, 1, -1)
    parameters = {
        node.name: array if isinstance(array, np.ndarray) else drawn(array, [document.seed, 0, at])
        for at, (node, array) in enumerate(zip(graph.parameters, values.values(), strict=True))
    }
    layer = Layer(TYPED, {}, cell, output.size, parameters, frozen=tuple(map(cell.traced_name, document.frozen)))
    return Network((layer,), graph, NO_INPUTS, upstream, about=about)


def write_graph(network: Network) -> dict[str, Any]:
    (layer,) = network.layers
    document = {
        "version": VERSION,
        **network.about,
        TYPED: layer.cell.text,
        "values": write_parameters(layer.parameters),
    }
    if network.targets is not None:
        document["upstream"] = network.targets.reshape(network.graph.output.shape).tolist()
    if layer.frozen:
        document["frozen"] = [name.removesuffix("#1") for name in layer.frozen]
    return document
