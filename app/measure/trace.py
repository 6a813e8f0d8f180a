"""The trace that users get: the engine's numbers, and a warning that names the first that is not finite, and why."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..document.address import Number, address_of, coordinates
from ..document.symbols import gradient_text
from ..engine.arrays import quietly
from ..engine.compile.readout import Numbers, read_numbers
from ..engine.compile.sweep import Sweep, run_sweeps
from ..engine.edges import Link
from ..engine.graph import Graph
from ..engine.network import Network
from ..engine.scalars import SCALARS
from ..engine.structures import Apply, Given, Lookup, Node, Normalise, Product
from ..messages import Message, message, say
from ..readable import Readable


@dataclass(repr=False)
class Trace(Readable, Numbers):
    """Every value and gradient of a network. A gradient is the total derivative of `loss`."""

    network: Network | None = field(default=None, repr=False, compare=False)

    @cached_property
    def _trouble(self) -> dict[str, Any]:
        layers = [*self.layers, *filter(None, [self.loss_layer])]
        arrays = [array for layer in layers for side in (layer.values, layer.grads) for array in side.values()]
        if self.network is None or all(
            a is None or np.isfinite(a).all() for a in (self.loss, self.input_grads, *arrays)
        ):
            return {}
        return first_trouble(self.network, run_sweeps(self.network))

    @property
    def overflow(self) -> dict[str, Any] | None:
        """The first number in the order of computation that is too large: `{"of": address, "message"}`."""
        return self._trouble.get("overflow")

    @property
    def domain_error(self) -> dict[str, Any] | None:
        """The same, if that number is not too large but undefined, as log(−1) and 0/0 are."""
        return self._trouble.get("domain_error")

    @property
    def trouble(self) -> dict[str, Any] | None:
        """Whichever of the two there is."""
        return self.overflow or self.domain_error

    @property
    def warnings(self) -> list[str]:
        return [say(self.trouble["message"])] if self.trouble else []


def trace(network: Network) -> Trace:
    """Run a network forward and backward."""
    return trace_of(network, run_sweeps(network))


def trace_of(network: Network, sweep: Sweep) -> Trace:
    """The sweep is used up."""
    found = Trace(*read_numbers(network, sweep, sweep.reusable), network)
    sweep.release()
    return found


def meant_infinite(sweep: Sweep) -> set[Node]:
    """Where an ∞ may be a mask that was typed, and so no overflow."""
    found: set[Node] = set()
    for node in sweep.graph.nodes:
        if node.traced and node.layer is not None and np.isfinite(sweep.values[node]).all():
            continue
        op = node.op
        typed = isinstance(op, Given) and op.constant is not None and bool(np.isinf(op.constant).any())
        keeps = not isinstance(op, Product) and node.function not in ("softmax", "sigmoid", "tanh", "exp")
        if typed or (keeps and node.layer is not None and not found.isdisjoint(node.args)):
            found.add(node)
    return found


def of_literals(graph: Graph) -> set[Node]:
    """The constants, and what is computed from them alone."""
    found: set[Node] = set()
    for node in graph.nodes:
        if node.role == "constant" or (node.args and found.issuperset(node.args)):
            found.add(node)
    return found


@quietly
def first_trouble(network: Network, sweep: Sweep) -> dict[str, Any]:
    """Under the key "overflow" or "domain_error"; empty if every number is finite or meant not to be."""
    graph, masks = network.graph, meant_infinite(sweep)
    traced = [node for node in graph.nodes if node.traced and node.role != "targets"]
    # The backward pass steps over these, or ends in them, as in the exponent of x^(1 + 2). Nothing follows from them.
    harmless = {graph.loss, *graph.stepped_over, *(node for node in of_literals(graph) if not node.named)}
    for backward in (False, True) if graph.loss else (False,):
        found: list[tuple[tuple[int, ...], Number]] = []
        for order, node in enumerate(reversed(traced) if backward else traced):
            if backward and node in harmless:
                continue
            array = np.array([sweep.loss]) if node is graph.loss else (sweep.grads if backward else sweep.values)[node]
            wrong = np.flatnonzero(np.isnan(array) if node in masks and not backward else ~np.isfinite(array))
            if len(wrong):
                # Time outranks the order within a step: forward the first step comes first, and backward the last.
                size, timed = node.size * network.samples, node.rows == "step" and not graph.mixes_steps
                step = int(wrong[-1 if backward else 0]) // size if timed else 0
                late = node is graph.loss or (backward and not timed and not graph.mixes_steps)
                position = int(wrong[wrong.searchsorted(step * size)])
                found.append(((late and network.stepped, -step if backward else step, order), Number(node, position)))
        if found:
            return describe(network, sweep, min(found, key=lambda entry: entry[0])[1], backward)
    return {}


def describe(network: Network, sweep: Sweep, number: Number, backward: bool) -> dict[str, Any]:
    node, step = number.node, coordinates(network, number)[1]
    name = gradient_text(network, node) if backward else node.name
    where = message("place.path", path=name)
    if isinstance(node.layer, int) and not network.is_graph:
        where = message("overflow.in_layer", name=name, layer=node.layer + 1)
    elif node.layer == "loss":
        where = message("overflow.in_loss", name=name)
    if step is not None:
        where = message("overflow.at_step", place=where, step=step + 1)
    of = address_of(network, number, backward).written()
    if cause := (slope_undefined if backward else value_undefined)(sweep, number):
        return {"domain_error": {"of": of, "message": message("domain.began", place=where, cause=cause)}}
    return {"overflow": {"of": of, "message": message("overflow.began", place=where)}}


def shown(operands: list[float]) -> str:
    return ", ".join(f"{value:.4g}".replace("-", "−").replace("inf", "∞") for value in operands)


def value_undefined(sweep: Sweep, number: Number) -> Message | None:
    """All that this number is computed from is finite, or a mask."""
    wiring, (node, position) = sweep.wiring(), number
    op = node.as_written.op
    if isinstance(op, Lookup):
        return message("domain.index")
    args = node.as_written.args
    masked = not meant_infinite(sweep).isdisjoint(args)
    if isinstance(op, Normalise | Product) and masked:
        return message("domain.all_masked" if isinstance(op, Normalise) else "domain.mask")
    if not isinstance(op, Apply) or not ((undefined := SCALARS[op.name].undefined) or masked):
        return None
    edges = wiring.before(Link(node, node.as_written, 0), position)
    operands = [sweep.values[arg].flat[edges.operands(at)] for at, arg in enumerate(args)]
    if (undefined and undefined(*operands).any()) or np.isinf(operands).any():
        key = f"domain.{op.name}" if op.name in ("divide", "power") and undefined else "domain.function"
        listed = [shown([float(one[0])]) for one in operands]
        return message(key, name=op.name, of=", ".join(listed), left=listed[0], right=listed[-1])
    return None


def slope_undefined(sweep: Sweep, number: Number) -> Message | None:
    """Whether the gradient came along an edge that has no finite slope, as √x has none at 0."""
    wiring = sweep.wiring(steady=True)
    for link in wiring.out_of[number.node]:
        op, edges = link.rule.op, wiring.after(link, number.position)
        if (
            isinstance(op, Apply)
            and SCALARS[op.name].undefined
            and len(wrong := np.flatnonzero(~np.isfinite(edges.slopes)))
        ):
            args = enumerate(link.rule.args)
            operands = [float(sweep.values[arg].flat[edges.operands(at)[wrong[0]]]) for at, arg in args]
            if min(operands) <= 0:
                return message("domain.slope", name=op.name, of=shown(operands))
    return None
