"""Writes a trace as CSV: a line for each number, with its value beside its gradient."""

from collections.abc import Iterator
from itertools import compress, product, repeat
from math import prod

import numpy as np

from ..document.address import seen_shape
from ..document.encoding import encode
from ..engine.arrays import Array
from ..engine.compile.readout import as_seen
from ..engine.graph import Graph
from ..engine.network import Network
from ..engine.structures import Node
from ..measure.trace import trace
from ..messages import InputError, message

ROWS = {"shared": (), "sample": ("sample",), "step": ("sample", "step")}
AXES = ("unit", "from")
"""An array's own first two axes: for a weight, the row and the column. Any others are `axis3`, `axis4` and so on."""
MOST_LINES = 2_000_000


def listed_nodes(graph: Graph) -> Iterator[Node]:
    yield from filter(None, [graph.inputs])
    for at in range(len(graph.outputs)):
        yield from graph.givens(at)
        yield from graph.quantities(at).values()
    yield from filter(None, [graph.targets])
    yield from graph.quantities("loss").values()
    yield from filter(None, [graph.losses if graph.inputs else None, graph.loss])


def count_lines(network: Network) -> int:
    """How many numbers the table has at most. Raises `InputError` if that is too many."""
    count = sum(prod(seen_shape(network, node)) for node in listed_nodes(network.graph))
    if count > MOST_LINES:
        raise InputError((), "error.limit", what=message("limit.csv"), found=f"{count:,}", most=f"{MOST_LINES:,}")
    return count


def to_csv(network: Network) -> str:
    """Every value and gradient, in full precision.

    A name starts with a letter and has no comma or quote, so a spreadsheet finds nothing in it to run.
    """
    count_lines(network)
    most = max(len(node.shape) for node in listed_nodes(network.graph))
    own = (*AXES, *(f"axis{number}" for number in range(3, most + 1)))
    parts = [",".join(("layer", "name", *ROWS["step"], *own, "value", "gradient"))]
    for node, values, grads in arrays_of(network):
        layer = str(node.layer + 1) if isinstance(node.layer, int) else node.layer or ""
        sizes = dict(zip((*ROWS[node.rows], *own), values.shape, strict=False))
        axes = (counted(sizes[axis]) if axis in sizes else [""] for axis in (*ROWS["step"], *own))
        rows = zip(product([layer], [node.name], *axes), spelled(values), spelled(grads), strict=False)
        if node is network.graph.targets and network.scored is not None:
            parts += (",".join((*place, value, "")) for place, value, _ in compress(rows, given(network, node)))
        else:
            parts.append("\r\n".join(",".join((*place, value, grad)) for place, value, grad in rows))
    return "\r\n".join(parts) + "\r\n"


def given(network: Network, targets: Node) -> list[bool]:
    assert network.scored is not None
    found: list[bool] = np.repeat(network.scored.T.ravel(), targets.size).tolist()
    return found


def counted(size: int) -> list[str]:
    return [str(number) for number in range(1, size + 1)]


def spelled(array: Array | None) -> Iterator[str]:
    return repeat("") if array is None else iter(encode(np.ravel(array)).decode()[1:-1].replace('"', "").split(","))


def arrays_of(network: Network) -> Iterator[tuple[Node, Array, Array | None]]:
    graph, traced = network.graph, trace(network)
    for node in listed_nodes(graph):
        if node.layer is not None:
            layer = traced.loss_layer if node.layer == "loss" else traced.layers[node.layer]
            assert layer is not None
            yield node, layer.values[node.name], layer.grads.get(node.name)
        elif node.role:
            values = as_seen(node, network.given(node), network.steps)
            yield node, values, traced.input_grads if node is graph.inputs else None
        else:
            yield node, np.asarray(traced.loss if node is graph.loss else traced.losses), None
