"""Puts the cells of a network's layers, and of its loss, together into one graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from ..arrays import Shape
from ..blocks import BLOCKS, Input, Text
from ..graph import Graph
from ..memory import Memory
from ..phases import looped_nodes, timed_nodes
from ..structures import Fold, Given, Node, Place, Previous, Read, Regroup, Rows, Total
from .builder import Builder
from .cell import INPUT, SEQUENCE, Cell, read_cell
from .mistakes import Mistake, spelled
from .reading import Reading
from .states import state_shapes


class Blueprint(NamedTuple):
    """All that the graph needs to know of a layer."""

    cell: Cell
    units: int | None = None
    """Of a built-in layer, whose shapes all follow from it."""
    parameters: tuple[tuple[str, Shape], ...] = ()
    initial: tuple[tuple[str, Shape], ...] = ()
    """The shapes that a typed layer's initial states are given in, by the states' names."""
    along_rows: Cell | None = None
    """A dense layer's text for an input of several axes."""
    buffers: tuple[tuple[str, Shape], ...] = ()

    @property
    def reads_sequence(self) -> bool:
        return self.units is None and SEQUENCE in self.cell.free and SEQUENCE not in dict(self.parameters)


class Block(NamedTuple):
    """A layer whose text is written once the shape of its input is known."""

    kind: str
    options: tuple[tuple[str, Any], ...]
    sizes: tuple[tuple[int, str, int], ...] = ()
    """An axis of the input, the option that gives its length, and that length."""


GRAPHS: Memory[object, Graph] = Memory(60_000)
"""Weighed in nodes. A compiled node takes a few kilobytes."""


def remember(key: object, graph: Graph) -> Graph:
    tables = sum(node.size for node in graph.nodes if isinstance(node.op, Read) or node.role == "constant")
    return GRAPHS.keep(key, graph, len(graph.nodes) + tables // 100)


@contextmanager
def within(build: Builder, layer: Place, cell: Cell | None = None) -> Iterator[None]:
    build.layer = layer
    try:
        yield
    except Mistake as mistake:
        mistake.layer, mistake.span = layer, mistake.span or (cell.lines[-1].span if cell else None)
        raise


def given(build: Builder, op: Given, name: str, shape: Shape, rows: Rows = "shared") -> Node:
    node = build.add(op, (), shape, rows)
    node.name, node.named = name, True
    return node


def parameters_of(build: Builder, cell: Cell, shapes: dict[str, Shape]) -> dict[str, Node]:
    return {name: given(build, Given("parameter"), cell.traced_name(name), shape) for name, shape in shapes.items()}


def graph_of_layers(
    outlines: tuple[Blueprint | Block, ...], features: Shape, steps: int | None, training: bool = True
) -> Graph:
    """The forward pass. `steps` is None if the inputs have no step axis. Raises `Mistake`."""
    whole = any(isinstance(outline, Block) or outline.reads_sequence for outline in outlines)
    key = outlines, features, (steps,) if whole else steps is None, training
    if found := GRAPHS.get(key):
        return found
    build, outputs, cells, texts = Builder(training), list[Node](), list[Cell](), dict[int, Text]()
    x = inputs = given(build, Given("inputs"), "inputs", features, "sample" if steps is None else "step")
    for at, outline in enumerate(outlines):
        with within(build, at):
            if isinstance(outline, Block):
                texts[at] = text = write(outline, Input(x.shape, steps if x.rows == "step" else None, training))
                cell = read_cell("\n".join(text.lines), timed=True)
                outline = Blueprint(cell, None, tuple(text.parameters.items()), buffers=tuple(text.buffers.items()))
            elif outline.units and len(x.shape) > 1 and not outline.cell.states:
                # As in PyTorch, a dense layer works along the last axis.
                outline = outline._replace(
                    along_rows=read_cell(outline.cell.text.replace("W @ x", "x @ W.T"), timed=True)
                )
        cells.append(outline.along_rows or outline.cell)
        with within(build, at, cells[-1]):
            outputs.append(add_layer(build, outline, x, steps or 1))
            x = passed_on(build, outputs[-1], steps if outline.reads_sequence else None)
            refuse_crossed_loops(build, at)
    remake = partial(graph_of_layers, outlines, features, steps)
    graph = Graph(tuple(build.nodes), tuple(outputs), x, inputs, cells=tuple(cells), texts=texts, remake=remake)
    return remember(key, replace(graph, followed=tuple(build.followed)))


def write(block: Block, x: Input) -> Text:
    for axis, option, length in block.sizes:
        if x.shape and x.shape[axis] != length and not (option == "in_channels" and length == 1 and len(x.shape) < 3):
            raise Mistake("block.size", option=option, found=length, shape=spelled(x.shape))
    return BLOCKS[block.kind](x, **dict(block.options))


def refuse_crossed_loops(build: Builder, layer: int) -> None:
    """The loop forward in time cannot wait for the loop backward, and neither for statistics of all its steps."""
    nodes = list(takewhile(lambda node: node.layer == layer, reversed(build.nodes)))[::-1]
    over_batch = {node for node in nodes if isinstance(node.op, Fold) and 0 in node.op.axes}
    if over_batch or any(node.op == Previous(-1) for node in nodes):
        rules = {node: node.rule for node in nodes}
        forward, backward = looped_nodes(rules, 1), looped_nodes(rules, -1)
        crossed, too_early = forward & timed_nodes(rules, -1), over_batch & (forward | backward)
        for node in nodes:
            if node in crossed or node in too_early:
                raise Mistake("crossed_loops" if node in crossed else "batch_in_loop", node.span, name=node.line)


def add_layer(build: Builder, outline: Blueprint, x: Node, steps: int) -> Node:
    cell, units = outline.cell, outline.units
    if (cell.states or outline.reads_sequence) and x.rows != "step":
        raise Mistake("no_more_steps")
    if units is not None:
        x = x if x.shape else build.reshape(x, (1,), traced=False)
        if len(x.shape) > 1 and cell.states:
            raise Mistake("needs_vector", shape=spelled(x.shape))
        names = parameters_of(build, cell, cell.shapes(x.shape[-1], units)) | {INPUT: x}
        states: dict[str, Shape | None] = dict.fromkeys(cell.states, (units,))
        return Reading(build, outline.along_rows or cell, names, states, in_full=False).run()
    names = parameters_of(build, cell, dict(outline.parameters))
    names |= {name: given(build, Given("buffer"), name, shape) for name, shape in outline.buffers if name in cell.free}
    if outline.reads_sequence:
        if INPUT in cell.free or cell.states:
            raise Mistake("step_and_sequence")
        names[SEQUENCE] = x = build.add(Regroup("sample"), [x], (steps, *x.shape), "sample", traced=False)
    else:
        names[INPUT] = x
    shapes = state_shapes(cell, names, dict(outline.initial)) if cell.states else {}
    return Reading(build, cell, names, dict(shapes), in_full=True).run(x.rows)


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

    def remake(training: bool) -> Graph:
        return with_loss(graph.remake(training) if graph.remake else graph, cell, target, built_in=built_in)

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
    return remember(key, totalled(build, replace(graph, targets=targets, remake=remake), losses, first))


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
        graph, first = Graph(tuple(build.nodes), (output,), output, cells=(cell,)), len(build.nodes)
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
