"""Puts the cells of a network's layers, and of its loss, together into one graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from ..arrays import Shape
from ..graph import Graph
from ..memory import Memory
from ..structures import Given, Node, Place, Read, Regroup, Rows, Total
from .builder import Builder
from .cell import INPUT, SEQUENCE, Cell
from .mistakes import Mistake, spelled
from .reading import Reading
from .states import state_shapes


class Outline(NamedTuple):
    """All that the graph needs to know of a layer."""

    cell: Cell
    units: int | None = None
    """Of a built-in layer, whose shapes all follow from it."""
    parameters: tuple[tuple[str, Shape], ...] = ()
    initial: tuple[tuple[str, Shape], ...] = ()
    """The shapes that a typed layer's initial states are given in, by the states' names."""

    @property
    def reads_sequence(self) -> bool:
        return self.units is None and SEQUENCE in self.cell.free and SEQUENCE not in dict(self.parameters)


GRAPHS: Memory[object, Graph] = Memory(60_000)
"""Weighed in nodes. A compiled node takes a few kilobytes."""


def remember(key: object, graph: Graph) -> Graph:
    tables = sum(node.size for node in graph.nodes if isinstance(node.op, Read) or node.role == "constant")
    return GRAPHS.keep(key, graph, len(graph.nodes) + tables // 100)


@contextmanager
def within(build: Builder, layer: Place, cell: Cell) -> Iterator[None]:
    build.layer = layer
    try:
        yield
    except Mistake as mistake:
        mistake.layer, mistake.span = layer, mistake.span or cell.lines[-1].span
        raise


def given(build: Builder, op: Given, name: str, shape: Shape, rows: Rows = "shared") -> Node:
    node = build.add(op, (), shape, rows)
    node.name, node.named = name, True
    return node


def parameters_of(build: Builder, cell: Cell, shapes: dict[str, Shape]) -> dict[str, Node]:
    return {name: given(build, Given("parameter"), cell.traced_name(name), shape) for name, shape in shapes.items()}


def graph_of_layers(outlines: tuple[Outline, ...], features: Shape, steps: int | None) -> Graph:
    """The forward pass. `steps` is None if the inputs have no step axis. Raises `Mistake`."""
    key = outlines, features, steps if any(outline.reads_sequence for outline in outlines) else steps is None
    if found := GRAPHS.get(key):
        return found
    build, outputs = Builder(), []
    x = inputs = given(build, Given("inputs"), "inputs", features, "sample" if steps is None else "step")
    for at, outline in enumerate(outlines):
        with within(build, at, outline.cell):
            outputs.append(add_layer(build, outline, x, steps or 1))
            x = passed_on(build, outputs[-1], steps if outline.reads_sequence else None)
    return remember(key, Graph(tuple(build.nodes), tuple(outputs), x, inputs))


def add_layer(build: Builder, outline: Outline, x: Node, steps: int) -> Node:
    cell, units = outline.cell, outline.units
    if (cell.states or outline.reads_sequence) and x.rows != "step":
        raise Mistake("no_more_steps")
    if units is not None:
        if len(x.shape) != 1:
            raise Mistake("needs_vector", shape=spelled(x.shape))
        names = parameters_of(build, cell, cell.shapes(x.size, units)) | {INPUT: x}
        return Reading(build, cell, names, dict.fromkeys(cell.states, (units,)), in_full=False).run()
    names = parameters_of(build, cell, dict(outline.parameters))
    if outline.reads_sequence:
        if INPUT in cell.free or cell.states:
            raise Mistake("step_and_sequence")
        names[SEQUENCE] = x = build.add(Regroup("sample"), [x], (steps, *x.shape), "sample", traced=False)
    else:
        names[INPUT] = x
    states = state_shapes(cell, names, dict(outline.initial)) if cell.states else {}
    return Reading(build, cell, names, dict(states), in_full=True).run(x.rows)


def passed_on(build: Builder, output: Node, steps: int | None) -> Node:
    """What the next layer reads. After a whole sequence, an output with a step axis is taken step by step again."""
    if steps is not None and len(output.shape) > 1:
        if output.shape[0] != steps:
            raise Mistake("sequence_output", shape=spelled(output.shape), steps=steps)
        return build.add(Regroup("step"), [output], output.shape[1:], "step", traced=False)
    return output if output.shape else build.reshape(output, (1,), traced=False)


def with_loss(graph: Graph, cell: Cell, target: Shape, *, built_in: bool) -> Graph:
    """The same graph, scored. Raises `Mistake`."""
    key = graph, cell, target, built_in
    if found := GRAPHS.get(key):
        return found
    build = continued(graph)
    targets = given(build, Given("targets"), "targets", target, graph.output.rows)
    first = len(build.nodes)
    with within(build, "loss", cell):
        names = {"y": graph.output, "target": targets}
        losses = Reading(build, cell, names, {}, in_full=not built_in).run(targets.rows)
        if losses.size != 1:
            raise Mistake("loss_shape", name=cell.output, shape=spelled(losses.shape))
        losses = losses if built_in else build.reshape(losses, ())
    losses.layer, losses.name, losses.named = None, "losses", True
    return remember(key, totalled(build, replace(graph, targets=targets), losses, first))


def continued(graph: Graph) -> Builder:
    build = Builder()
    build.nodes, build.entries = list(graph.nodes), sum(node.size for node in graph.nodes if node.role != "parameter")
    return build


def totalled(build: Builder, graph: Graph, losses: Node, first: int) -> Graph:
    build.layer, scoring = None, frozenset(build.nodes[first:])
    loss = build.add(Total(), [losses], (), "shared")
    loss.name, loss.named = "loss", True
    return replace(graph, nodes=tuple(build.nodes), losses=losses, loss=loss, scoring=scoring, remembered={})


def graph_of_equations(cell: Cell, givens: tuple[tuple[str, Shape], ...], upstream: bool) -> Graph:
    """A document that is a graph. With `upstream`, the loss is Σ upstream · output. Raises `Mistake`."""
    key = cell, givens, upstream
    if found := GRAPHS.get(key):
        return found
    build = Builder()
    with within(build, 0, cell):
        output = Reading(build, cell, parameters_of(build, cell, dict(givens)), {}, in_full=True).run()
        graph, first = Graph(tuple(build.nodes), (output,), output), len(build.nodes)
        build.layer = None
        if upstream:
            targets = given(build, Given("targets"), "upstream", output.shape)
            labels = tuple(range(1, len(output.shape) + 1))
            losses = build.product(targets, labels, output, labels, ())
            losses.traced = False
            graph = totalled(build, replace(graph, targets=targets), losses, first + 1)
        elif output.size == 1:
            graph = totalled(build, graph, build.reshape(output, (), traced=False), first)
    return remember(key, graph)
