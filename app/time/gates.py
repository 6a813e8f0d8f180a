"""The gate that decides how much of a state survives a step, found by the shape of the equations and not by name."""

from typing import NamedTuple

from ..engine.graph import Graph
from ..engine.structures import ADD, MULTIPLY, Node


class Band(NamedTuple):
    """state = gate ⊙ state₋ + …, along which a gradient meets no matrix and no slope."""

    state: Node
    gate: Node
    others: list[Node]
    """The factors of the sum's other products, such as the gate that lets new content in."""


def terms_of(node: Node) -> list[Node]:
    return [term for arg in node.args for term in terms_of(arg)] if node.op == ADD else [node]


def band_of(graph: Graph, layer: int) -> Band | None:
    for state in graph.states(layer):
        products, previous = [term for term in terms_of(state) if term.op == MULTIPLY], graph.previous[state]
        for kept in products:
            gate = kept.args[kept.args[0] is previous]
            if previous in kept.args and gate.traced and (gate.shape, gate.rows) == (state.shape, state.rows):
                return Band(state, gate, [arg for term in products if term is not kept for arg in term.args])
    return None


def bias_of(gate: Node) -> Node | None:
    """The b of a gate σ(… + b)."""
    terms = terms_of(gate.args[0]) if gate.function == "sigmoid" else []
    return next((term for term in terms if term.role == "parameter"), None)
