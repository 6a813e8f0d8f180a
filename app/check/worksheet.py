"""The numbers that a student works out, in the order of working, and the numbers that they are given."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from pydantic import Field

from ..document.address import Address, locate, seen_shape
from ..document.symbols import symbol
from ..engine.network import Network
from ..engine.optimizers import RULES, Method
from ..engine.structures import Node, Place, Product, Read
from ..explain.update import LETTERS
from ..measure.probe import indexes_of
from ..messages import Message, message
from ..notations import notation
from ..train.descent import State
from ..train.options import UpdateOptions
from .arrays.names import name_of
from .givens import Given, givens
from .order import stretches, turn
from .typeset import window_under

MOST_BOXES = 400
REACHES = (1_000_000, 12, 8, 6, 4, 3, 2, 1)
"""A network with too many numbers is shown as far as the first so many samples, steps and units."""


@dataclass(frozen=True)
class Part:
    phase: str
    """One of forward, loss, backward, weights (in a graph, givens) and update."""
    place: Message | None
    rows: list[list[Address]]
    """A row holds the entries of one array, for one sample at one step."""


class Outline:
    """The parts of the work, for about `most` numbers.

    Unless `every` is asked for, operations without a name are listed only in a graph, and only if all of them fit.
    Those that only move numbers, such as a transpose, are not.
    With a `layer`, the others are left out.
    """

    def __init__(
        self, network: Network, most: int, *, every: bool = False, updates: bool = True, layer: int | None = None
    ) -> None:
        self.network, graph = network, network.graph
        varying: set[Node] = set()
        for node in graph.nodes:
            if node.named or not varying.isdisjoint(node.args):
                varying.add(node)
        results = [node for node in graph.nodes if node.traced and node.layer is not None and not node.role]
        results = [node for node in results if layer in (None, node.layer)]
        worked_out = (node for node in results if node in varying and (node.named or not isinstance(node.op, Read)))
        self.results = results if every else [node for node in worked_out if "/" not in node.name]
        indexes = indexes_of(graph)
        self.parameters = [node for node in graph.parameters if node not in indexes and layer in (None, node.layer)]
        if not every and (not network.is_graph or self._count(REACHES[0]) > most):
            self.results = [node for node in results if node.named]
        self._reach = next((reach for reach in REACHES if self._count(reach) <= most), 1)
        shapes = (seen_shape(network, node) for node in graph.nodes if node.traced)
        self.reach = self._reach if any(size > self._reach for shape in shapes for size in shape) else None
        """How far the parts reach along each axis, if that is not to the end."""
        self.kept = most // 2 if max(len(self.results), len(self.parameters)) > most else None
        """Of very many results, only so many are listed in each direction."""
        self.parts = [part for part in self._parts(updates) if part.rows]

    def _count(self, reach: int) -> int:
        shapes = (seen_shape(self.network, node) for node in (*self.results, *self.parameters))
        return sum(2 * prod(min(size, reach) for size in shape) for shape in shapes)

    def _parts(self, updates: bool) -> Iterator[Part]:
        network, graph = self.network, self.network.graph
        in_loss = [node for node in self.results if node.layer == "loss"]
        yield from self._results("forward", [node for node in self.results if node.layer != "loss"][: self.kept], 1)
        if not (graph.loss and graph.losses):
            return
        yield from (typed := list(self._results("loss", in_loss[: self.kept], 1)))
        if graph.targets:
            each = [self._row(graph.losses, *row) for row in self._rows(graph.losses)] if network.loss_rows > 1 else []
            # A typed loss whose last line is called C has had its box.
            named = {symbol(network, row[0]) for part in typed for row in part.rows}
            totals = [*each, [Address(name="loss")]]
            yield Part("loss", None, [row for row in totals if symbol(network, row[0]) not in named])
        yield from self._results("backward", self.results[-(self.kept or 0) :], -1)
        for phase, flag in [("givens" if network.is_graph else "weights", "grad"), *[("update", "updated")] * updates]:
            for at, layer in reversed(list(enumerate(network.layers))):
                own = [node for node in self.parameters[: self.kept] if node.layer == at]
                listed = [node for node in own if flag == "grad" or node.name not in layer.frozen]
                yield Part(phase, self._place(at), [self._row(node, None, None, **{flag: True}) for node in listed])

    def _results(self, phase: str, nodes: list[Node], way: int) -> Iterator[Part]:
        """Sample by sample. What all samples share comes before them, and on the way back after them."""
        found: defaultdict[tuple[int, ...], list[tuple[Node, int | None, int | None]]] = defaultdict(list)
        for node in nodes[::way]:
            for sample, step in self._rows(node):
                batches = way * stretches(self.network.graph)[node].batches
                first = (batches, -way, 0) if sample is None else (batches, 0, sample)
                found[*first, *(way * part for part in turn(self.network, node, step))].append((node, sample, step))
        for _, rows in sorted(found.items()):
            node, sample, step = rows[0]
            yield Part(phase, self._place(node.layer, sample, step), [self._row(*row, grad=way < 0) for row in rows])

    def _rows(self, node: Node) -> Iterator[tuple[int | None, int | None]]:
        network = self.network
        samples = range(min(network.samples, self._reach)) if node.rows != "shared" else [None]
        steps = range(min(network.steps, self._reach)) if node.rows == "step" else [None]
        for sample, step in product(samples, steps):
            if (
                sample is None
                or node not in network.graph.scoring
                or network.scored is None
                or network.scored[step or 0, sample]
            ):
                yield sample, step

    def _row(self, node: Node, sample: int | None, step: int | None, **flags: Any) -> list[Address]:
        first = tuple(at for at in (sample, step) if at is not None)
        entries = product(*(range(min(size, self._reach)) for size in node.shape))
        return [Address(layer=node.layer, name=node.name, index=first + entry, **flags) for entry in entries]

    def _place(self, layer: Place, sample: int | None = None, step: int | None = None) -> Message | None:
        network = self.network
        said = message("place.layer", layer=layer + 1) if isinstance(layer, int) else message("sheet.loss_phase")
        for axis, at, size in (("step", step, network.steps), ("sample", sample, network.samples)):
            if at is not None and size > 1:
                said = message("place.in", outer=said, inner=message(f"place.{axis}", number=at + 1))
        return None if network.is_graph else said

    def abridgements(self) -> list[Message]:
        key = "sheet.abridged_arrays" if self.network.is_graph else "sheet.abridged"
        said = [message(key, reach=self.reach)] if self.reach else []
        return said + ([message("sheet.cut", count=self.kept)] if self.kept else [])


def update_of(network: Network, options: UpdateOptions) -> tuple[Method, State] | None:
    """An exercise on a graph ends with the gradients, unless the document or the call says how to descend."""
    if not network.has_loss:
        return None
    found = options.resolve(network)
    return None if network.is_graph and options.settings(network).optimizer is None else found


def conditions(network: Network, update: tuple[Method, State] | None) -> list[Message]:
    """What must be known besides the numbers: the loss, the truncation and the optimizer."""
    said = []
    if network.is_graph and network.has_loss:
        key = "sheet.of_output" if network.targets is None else "sheet.of_upstream"
        said.append(message(key, name=network.graph.output.name))
    elif network.has_loss and isinstance(network.loss, str):
        said.append(message("sheet.loss", loss=message(f"loss.{network.loss}")))
    if any(isinstance(node.op, Product) and window_under(node) for node in network.graph.nodes):
        said.append(message("sheet.unflipped"))
    if update is None:
        return said
    if network.loss_rows > 1:
        said.append(message(f"sheet.{network.reduction}"))
    if network.truncation and network.recurrent:
        said.append(message(f"sheet.{network.truncation.mode}", steps=network.truncation.steps))
    method, state = update
    optimizer = method.optimizer
    settings = {key: getattr(optimizer, key) for key in RULES[optimizer.name].defaults}
    name = "nesterov" if settings.pop("nesterov", False) and optimizer.momentum else optimizer.name
    settings |= {"l1": method.l1, "l2": method.l2, "clip_norm": method.clip_norm}
    listed = ", ".join(
        f"{notation().rate if key == 'lr' else key} = {value}"
        for key, value in settings.items()
        if value or key == "lr"
    )
    said.append(message("sheet.optimizer", name=message(f"sheet.{name}"), settings=listed))
    if optimizer.remembers:
        letters = [LETTERS[name] for name in optimizer.remembers]
        key = "sheet.remembers" if state.memory else "sheet.afresh"
        said.append(message(key, t=state.count + 1, letters=(", " if state.memory else " = ").join(letters)))
    return said


class WorksheetOptions(UpdateOptions):
    also: list[Address] = Field(default=[], max_length=2000)
    """Numbers to give a box even if the worksheet would leave them out."""


@dataclass
class Worksheet:
    given: list[Given]
    conditions: list[Message]
    parts: list[dict[str, Any]]
    """Each is `{"phase", "place", "rows"}`, and a row is a list of `{"of", "tex", "array"}`."""
    reach: int | None
    abridged: list[Message]
    """What was left out of a large network."""
    rate: float | None
    """The learning rate of the update."""


def worksheet(network: Network, options: WorksheetOptions) -> Worksheet:
    """It holds no answers."""
    for at, address in enumerate(options.also):
        locate(network, address, ("also", at))
    update = update_of(network, options)
    outline = Outline(network, MOST_BOXES, updates=update is not None)
    others = {address.model_dump_json(): address for address in options.also}
    for address in (address for part in outline.parts for row in part.rows for address in row):
        others.pop(address.model_dump_json(), None)
    parts = [*outline.parts, *([Part("other", None, [list(others.values())])] if others else [])]

    def whole(address: Address) -> tuple[object, ...]:
        return address.layer, address.name, address.grad, address.updated

    def boxes(row: list[Address]) -> list[dict[str, Any]]:
        names = {key: name_of(network, one) for key, one in {whole(one): one for one in row}.items()}
        return [{"of": one.written(), "tex": symbol(network, one), "array": names[whole(one)]} for one in row]

    written = [{"phase": part.phase, "place": part.place, "rows": list(map(boxes, part.rows))} for part in parts]
    given = givens(network, min(outline.reach or 12, 12), MOST_BOXES, update and update[1])
    rate = update[0].optimizer.lr if update else None
    return Worksheet(given, conditions(network, update), written, outline.reach, outline.abridgements(), rate)
