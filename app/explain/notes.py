"""What is said in words about a number: what it means, what is striking about it, and its activation's curve."""

from collections.abc import Iterator
from functools import cache
from math import inf, isfinite

import numpy as np

from ..document.address import Address, Kind, Number, coordinates
from ..engine.arrays import Array
from ..engine.edges import Edges, Link
from ..engine.scalars import ACTIVATIONS, SCALARS, slope_of
from ..engine.structures import ADD, MULTIPLY, Apply, Node, Normalise
from ..measure.trace import first_trouble
from ..messages import Message, message, sentence
from .explanation import Curve, Factor, Term
from .gradients import ends_the_pass
from .routes import Route, chains_of
from .traced import Traced

SATURATED = 0.1
"""A unit is saturated below this share of its function's steepest slope."""
ROUNDING = 16 * 2.0**-52
"""What a few operations can leave of terms that cancel, as a share of their size."""
CURVE_REACH, CURVE_POINTS = 5.0, 161
CURVED = {*ACTIVATIONS, "gelu"} - {"linear"}


def meaning(traced: Traced, number: Number, kind: Kind, grad: bool) -> Message:
    network, node = traced.network, number.node
    if traced.is_typed(node) and kind != "state":
        return typed_meaning(traced, number, grad)
    name: str = kind
    if network.is_graph:
        name = "upstream" if kind == "targets" else "graph_loss" if not grad else kind
    elif kind == "loss" and not grad and network.loss_rows > 1:
        name = network.reduction
    elif kind == "losses" and node.rows == "step":
        name = "step_loss"
    elif kind == "parameter":
        name = "weight" if len(node.shape) == 2 else "bias"
        name += "_shared" if grad and network.samples * network.steps > 1 else ""
    elif kind == "quantity":
        name = (
            "output" if node is traced.graph.outputs[-1] and node not in traced.graph.previous else role(traced, node)
        )
    loss = network.loss if isinstance(network.loss, str) else "typed"
    return sentence(f"meaning.{'grad' if grad else 'value'}.{name}", loss=message(f"loss.{loss}"))


def typed_meaning(traced: Traced, number: Number, grad: bool) -> Message:
    node = number.node
    if not grad:
        given = "given" if traced.network.is_graph else "parameter"
        name = given if node.role == "parameter" else node.role or ("line" if node.named else "operation")
        return sentence(f"meaning.typed.{name}", name=node.name, line=node.line)
    routes = list(traced.onward(number))
    uses = sum(len(route.slopes) for route in routes)
    name = {0: "unused", 1: "used_once", 2: "used_twice"}.get(uses, "used_often")
    name = "output" if uses == 1 and ends_the_pass(traced, routes[0]) else name
    which = message("meaning.typed.entry", name=node.name) if node.size > 1 and name.startswith("used") else node.name
    return sentence(f"meaning.typed.{name}", name=which, count=uses)


def role(traced: Traced, node: Node) -> str:
    """What a line of a built-in layer is for, as far as its operation and its readers tell."""
    graph, chains = traced.graph, chains_of(traced.graph, "values")
    if node in graph.previous:
        given_out = (part for output in graph.outputs for part in (output.args if output.is_read else (output,)))
        return "hidden" if node in given_out else "memory"
    if node.op == Apply("subtract"):
        return "complement"
    if node.is_read:
        return "joined"
    if not node.function:
        terms = node.args if node.op == ADD else (node,)
        return "gated" if all(term.op == MULTIPLY for term in terms) else "sum_of_inputs"
    if node.args[0] in graph.previous:
        return "readout"
    if any(link.rule.op == MULTIPLY and link.target.layer == node.layer for link in chains.links_out_of(node)):
        return "gate" if node.function == "sigmoid" else "candidate"
    return "activation"


def activation_near(traced: Traced, number: Number, grad: bool) -> Edges | None:
    """The edge from z to its own a, of the activation that reads a number or, for a value, of the one that gave it."""
    node, position = number
    own = [node] if not grad else []
    for target in [*own, *(link.target for link in chains_of(traced.graph, "values").links_out_of(node))]:
        if target.function in CURVED and target.traced and target.as_written.args[0].rows == target.rows:
            edges = traced.routes.wiring.before(Link(target, target.as_written, 0), position)
            at = np.flatnonzero(edges.sources == position)
            return edges._replace(sources=edges.sources[at], targets=edges.targets[at], slopes=edges.slopes[at])
    return None


def applied(op: Apply | Normalise, z: Array) -> Array:
    op.value(z, out=(found := np.empty(z.shape)))
    return found


def curve(traced: Traced, edge: Edges) -> Curve | None:
    """The unit's output as its z moves and the other units' stay."""
    link, position = edge.link, int(edge.sources[0])
    op, mixed = link.rule.op, traced.routes.wiring.before(link, position).sources
    assert isinstance(op, Apply | Normalise)
    every, unit = traced.values[link.source].flat[mixed], int(np.flatnonzero(mixed == position)[0])
    reach = max(CURVE_REACH, 1.25 * float(np.abs(every[every != -np.inf]).max(initial=0)))
    if not (reach < 1e300 and isfinite(every[unit])):
        return None
    # Half of the points stay near 0, so that the bend is drawn well however far out z lies.
    z = np.union1d(np.linspace(-reach, reach, CURVE_POINTS // 2), np.linspace(-CURVE_REACH, CURVE_REACH, CURVE_POINTS))
    moved = np.tile(every, (len(z), 1))
    moved[:, unit] = z
    a = applied(op if isinstance(op, Apply) else Normalise(op.name, 1), moved)[:, unit].copy()
    at, value = traced.factor(Number(link.source, position)), traced.value(Number(link.target, position))
    return Curve(op.name, z, a, at, value, float(edge.slopes[0]))


@cache
def steepest(name: str) -> float:
    z = np.linspace(-CURVE_REACH, CURVE_REACH, CURVE_POINTS)
    return float(slope_of(SCALARS[name].slopes[0], [z, applied(Apply(name), z)]).max()) if name in SCALARS else 0.25


def percent(share: float) -> str:
    text = f"{100 * abs(share):.2g}"
    return text.replace("e-0", "e-").replace("-", "−")


def about(note: Message, factor: Factor) -> Message:
    return note | {"about": factor}


def activation_notes(traced: Traced, edge: Edges) -> Iterator[Message]:
    source, target, position, slope = edge.link.source, edge.link.target, int(edge.sources[0]), float(edge.slopes[0])
    name, z = str(target.function), traced.factor(Number(source, position))
    kinked = name in SCALARS and SCALARS[name].kink
    if kinked and z.value == 0:
        yield sentence("note.at_kink", slope=f"{slope:g}")
    elif kinked and slope == 0:
        everywhere = (
            source.rows != "shared"
            and (traced.values[source].reshape(-1, source.size)[:, position % source.size] <= 0).all()
        )
        yield about(sentence("note.dead" if everywhere else "note.off"), z)
    elif abs(slope) < SATURATED * steepest(name) and z.value != -np.inf:
        onward = traced.onward(Number(target, position))
        if traced.steps_over(target) and any(
            hop.link.rule != hop.link.target.rule for route in onward for hop in route.hops
        ):
            yield sentence("note.saturated_harmless")
        else:
            yield sentence("note.leaking" if kinked else "note.saturated", percent=percent(slope))


def kink_notes(traced: Traced, route: Route) -> Iterator[Message]:
    """For the operations that are no activations."""
    for hop in route.hops:
        op, args = hop.link.rule
        if isinstance(op, Apply) and (kink := SCALARS[op.name].kink) and op.name not in CURVED and op.name != "where":
            on_it = np.flatnonzero(
                kink(*(traced.values[arg].flat[hop.operands(at)] for at, arg in enumerate(args))) == 0
            )
            if len(on_it):
                yield sentence("note.at_kink", slope=f"{hop.slopes[on_it[0]]:g}")


def notes(traced: Traced, number: Number, kind: Kind, grad: bool) -> Iterator[Message]:
    network, node = traced.network, number.node
    if not isfinite(traced.value(number, grad)):
        for trouble in first_trouble(network, traced.sweep).values():
            began = trouble["message"]
            yield about(sentence(began["key"], **began["args"]), traced.at(Address.read(trouble["of"])))
    if kind == "parameter":
        yield from parameter_notes(traced, number, grad)
    elif kind in ("loss", "losses", "targets"):
        if kind != "targets" and traced.steady and not grad:
            yield sentence("note.from_z")
        if kind != "loss" and not has_target(traced, number):
            yield sentence("note.no_target")
    else:
        if edge := activation_near(traced, number, grad):
            yield from activation_notes(traced, edge)
        if node.layer == "loss" and node.rows != "shared" and not has_target(traced, number):
            yield sentence("note.no_target")
        elif grad:
            yield from gradient_notes(traced, number)


def rounding_notes(value: float, terms: list[Term]) -> Iterator[Message]:
    """It is said, and not shown as 0: 1 − 1 + 1e-20 is as small beside its terms, and is true."""
    if 0 < abs(value) <= ROUNDING * sum(abs(term.value) for term in terms) < inf:
        yield sentence("note.rounding")


def has_target(traced: Traced, number: Number) -> bool:
    sample, step, _ = coordinates(traced.network, number)
    return traced.network.scored is None or bool(traced.network.scored[step or 0, sample or 0])


def gradient_notes(traced: Traced, number: Number) -> Iterator[Message]:
    network, graph, node = traced.network, traced.graph, number.node
    routes, through = list(traced.onward(number, cut_too=True)), number
    # The rule of a built-in layer's ∂C/∂z writes out that of ∂C/∂a, so it takes the same notes.
    readers = [route.target for route in routes if not ends_the_pass(traced, route)]
    if len(readers) == 1 and readers[0].function and readers[0].layer == node.layer and not traced.is_typed(node):
        through = Number(readers[0], number.position)
        routes += traced.onward(through, cut_too=True)
    step = coordinates(network, number)[1] or 0
    if any(traced.is_cut(route).any() for route in routes):
        yield sentence("note.cut", step=step + 2)
    for last in {traced.dropped_step(route) for route in routes if len(traced.carrying(route).slopes)} - {None}:
        yield sentence("note.window", step=int(last or 0) + 1, steps=int(last or 0) - step)
    if any(link.rule.op == Apply("detach") for link in chains_of(graph, "values").links_out_of(node)):
        yield sentence("note.detached")
    is_output = through.node is graph.output and not network.is_graph
    if is_output and not has_target(traced, through):
        yield sentence("note.no_target")
        return
    if traced.steps_over(node) or traced.steps_over(through.node):
        yield sentence("note.stepped_over" if traced.steps_over(node) else "note.slope_cancels")
    yield from list({note["text"]: note for route in routes for note in kink_notes(traced, route)}.values())
    if is_output and graph.losses and graph.loss:
        loss = (
            Number(graph.loss, 0)
            if network.loss_rows == 1
            else Number(graph.losses, through.position // through.node.size)
        )
        yield about(sentence("note.starts"), traced.factor(loss))


def parameter_notes(traced: Traced, number: Number, grad: bool) -> Iterator[Message]:
    network, node = traced.network, number.node
    if node.name in network.layers[int(node.layer or 0)].frozen:
        yield sentence("note.frozen")
    if not grad:
        return
    if traced.is_typed(node):
        if edge := activation_near(traced, number, grad):
            yield from activation_notes(traced, edge)
        yield from gradient_notes(traced, number)
    else:
        for route in traced.onward(number):
            backward = traced.upstream(route)
            if not route.slopes.any():
                yield sentence("note.zero_input")
            elif not backward.any():
                yield sentence("note.zero_backward")
            edge = activation_near(traced, Number(route.target, int(route.targets[0])), True)
            if edge and (backward.size == 1 or not backward.any()):
                yield from activation_notes(traced, edge)
    if network.truncation and network.truncation.steps < network.steps:
        yield sentence("note.truncated")
