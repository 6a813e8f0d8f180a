"""A document's graph as data: what each traced node is computed from, with the untraced nodes read through."""

from collections.abc import Iterator
from typing import Any

from ...document.symbols import marked, name_tex
from ...engine.graph import Graph
from ...engine.language.cell import INPUT, SEQUENCE, Cell
from ...engine.moves import Window
from ...engine.network import Network
from ...engine.structures import Apply, Fold, Given, Lookup, Node, Normalise, Place, Previous, Product, Read
from .axes import is_window

LONGEST_LITERAL = 64
"""Of a literal with more numbers than this, only the shape is told."""


def is_source(node: Node, layer: Place) -> bool:
    """Whether a layer's picture shows the node for itself: it has a name there, is a literal, or comes from outside."""
    outside = node.layer != layer or isinstance(node.op, Previous) or node.role is not None
    return node.traced or outside or not node.line


def sources(node: Node, layer: Place) -> Iterator[Node]:
    """What a node is computed from, in the order of the text. What is used twice comes twice."""
    for arg in node.as_written.args:
        if is_source(arg, layer):
            yield arg
        else:
            yield from sources(arg, layer)


def operation(node: Node) -> str | None:
    op = node.as_written.op
    if isinstance(op, Apply | Fold | Normalise | Read):
        return op.name
    if isinstance(op, Product):
        if window_of(node):
            return "conv"
        return "outer" if len(op.result) == len(op.left) + len(op.right) else "matmul"
    return "index" if isinstance(op, Lookup) else None


def window_of(node: Node) -> Window | None:
    """The window that a convolution or a pool slides."""
    if isinstance(node.op, Read) and is_window(node):
        window: Window = node.op.detail
        return window
    inner = (window_of(arg) for arg in node.as_written.args if not is_source(arg, node.layer))
    return next(filter(None, inner), None)


def source_name(graph: Graph, node: Node, layer: Place) -> str:
    """As the layer's text spells it."""
    if isinstance(node.op, Previous):
        return f"{node.args[0].name}[t{-node.op.direction:+d}]"
    if node.traced and node.layer == layer:
        return node.name
    if layer == "loss":
        return "target" if node is graph.targets else "y"
    return SEQUENCE if layer in graph.reads_sequence else INPUT


def describe_source(graph: Graph, node: Node, layer: Place) -> dict[str, Any]:
    if isinstance(node.op, Given) and node.op.constant is not None and not node.traced:
        literal = node.op.constant.tolist() if node.size <= LONGEST_LITERAL else None
        return {"kind": "literal", "value": literal, "shape": node.shape}
    name = source_name(graph, node, layer)
    if isinstance(node.op, Previous):
        return {"kind": "previous", "name": name, "state": node.args[0].name, "shape": node.shape}
    if node.traced and node.layer == layer:
        return {"kind": "node", "name": name}
    return {"kind": "target" if node is graph.targets else "input", "name": name, "shape": node.shape}


def describe_node(graph: Graph, node: Node) -> dict[str, Any]:
    letter, tag = name_tex(node.name)
    found: dict[str, Any] = {
        "name": node.name,
        "op": operation(node),
        "args": [describe_source(graph, source, node.layer) for source in sources(node, node.layer)],
        "shape": node.shape,
        "rows": node.rows,
        "role": node.role,
        "line": node.line or None,
        "named": node.named,
        "span": node.span if node.line else None,
        "tex": marked(letter, [], [tag]),
    }
    if any(not is_source(arg, node.layer) and not isinstance(arg.op, Read) for arg in node.as_written.args):
        found["whole"] = True
    if window := window_of(node):
        found["window"] = {key: getattr(window, key) for key in ("size", "stride", "padding", "dilation")}
    return found


def describe_layer(graph: Graph, layer: Place, cell: Cell) -> dict[str, Any]:
    return {
        "text": cell.text,
        "nodes": [describe_node(graph, node) for node in graph.traced[layer].values()],
        "output": cell.output,
        "states": cell.states,
        "reads_sequence": layer in graph.reads_sequence,
    }


def structure(network: Network) -> dict[str, Any]:
    graph = network.graph
    loss = network.loss if "loss" in graph.traced else None
    return {
        "is_graph": network.is_graph,
        "has_loss": network.has_loss,
        "recurrent": network.recurrent,
        "stepped": network.stepped,
        "output": {"shape": graph.output.shape, "rows": graph.output.rows},
        "layers": [describe_layer(graph, at, layer.cell) for at, layer in enumerate(network.layers)],
        "loss": describe_layer(graph, "loss", loss) if isinstance(loss, Cell) else None,
    }
