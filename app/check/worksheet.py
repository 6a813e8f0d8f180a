"""The numbers that a student works out, in the order of working, and the numbers that they are given."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from pydantic import Field

from ..document.address import Address, locate
from ..document.symbols import symbol
from ..engine.network import Network
from ..engine.optimizers import RULES, Method
from ..explain.update import LETTERS
from ..messages import Message, message
from ..train.descent import State
from ..train.options import UpdateOptions
from .givens import Given, givens

MOST_BOXES = 400
REACHES = (1_000_000, 12, 8, 6, 4, 3, 2, 1)
"""A network with too many numbers is shown as far as the first so many samples, steps and units."""


@dataclass(frozen=True)
class Row:
    """The entries of one array that differ only in their last axes."""

    first: dict[str, Any]
    """An address, but for the end of its index."""
    shape: tuple[int, ...]

    def addresses(self) -> Iterator[Address]:
        for index in product(*map(range, self.shape)):
            yield Address.read(self.first | {"index": (*self.first.get("index", ()), *index)})


@dataclass(frozen=True)
class Part:
    phase: str
    """One of forward, loss, backward, weights and update."""
    place: Message | None
    rows: list[Row]


def outline(network: Network, most: int) -> tuple[list[Part], int | None]:
    """The parts of the work, and how far they reach along each axis if that is not to the end."""
    rows = [network.samples, network.steps]
    for reach in REACHES:
        count = sum(
            2 * len(layer.cell.equations) * prod(min(size, reach) for size in (*rows, layer.units))
            + sum(2 * prod(min(size, reach) for size in value.shape) for value in layer.parameters.values())
            for layer in network.layers
        )
        if count <= most:
            break
    longest = max(*rows, network.inputs.shape[2], *(layer.units for layer in network.layers))
    return list(parts(network, reach)), reach if reach < longest else None


def parts(network: Network, reach: int) -> Iterator[Part]:
    layers = list(enumerate(network.layers))
    samples, steps = range(min(network.samples, reach)), range(min(network.steps, reach))

    def place(layer: int, sample: int | None = None, step: int | None = None) -> Message:
        said = message("place.layer", layer=layer + 1)
        for axis, at, size in (("step", step, network.steps), ("sample", sample, network.samples)):
            if at is not None and size > 1:
                said = message("place.in", outer=said, inner=message(f"place.{axis}", number=at + 1))
        return said

    def index(sample: int, step: int) -> tuple[int, ...]:
        return (sample, step) if network.recurrent else (sample,)

    def quantities(phase: str, way: int) -> Iterator[Part]:
        for sample, step, (at, layer) in product(samples, steps[::way], layers[::way]):
            first = {"layer": at, "index": index(sample, step), "grad": way < 0}
            rows = [Row(first | {"name": name}, (min(layer.units, reach),)) for name in layer.cell.quantities]
            yield Part(phase, place(at, sample, step), rows[::way])

    def parameters(phase: str, flag: str) -> Iterator[Part]:
        for at, layer in layers[::-1]:
            rows = [
                Row({"layer": at, "name": name, flag: True}, tuple(min(size, reach) for size in value.shape))
                for name, value in layer.parameters.items()
                if flag == "grad" or name not in layer.frozen
            ]
            yield from [Part(phase, place(at), rows)] if rows else ()

    yield from quantities("forward", 1)
    if network.targets is not None:
        scored = [row for row in product(samples, steps) if network.scored is None or network.scored[row[::-1]]]
        each = [Row({"name": "losses", "index": index(*row)}, ()) for row in scored]
        yield Part("loss", None, [*(each if network.samples * network.steps > 1 else ()), Row({"name": "loss"}, ())])
        yield from quantities("backward", -1)
        yield from parameters("weights", "grad")
        yield from parameters("update", "updated")


def conditions(network: Network, method: Method, state: State) -> list[Message]:
    """What must be known besides the numbers: the loss, the truncation and the optimizer."""
    said = [message("sheet.loss", loss=message(f"loss.{network.loss}"))]
    if network.samples * network.steps > 1:
        said.append(message(f"sheet.{network.reduction}"))
    if network.truncation and network.recurrent:
        said.append(message(f"sheet.{network.truncation.mode}", steps=network.truncation.steps))
    optimizer = method.optimizer
    settings = {key: getattr(optimizer, key) for key in RULES[optimizer.name].defaults}
    settings |= {"l1": method.l1, "l2": method.l2, "clip_norm": method.clip_norm}
    listed = ", ".join(
        f"{'η' if key == 'lr' else key} = {value}" for key, value in settings.items() if value or key == "lr"
    )
    said.append(message("sheet.optimizer", name=message(f"sheet.{optimizer.name}"), settings=listed))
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
    """Each is `{"phase", "place", "rows"}`, and a row is a list of `{"of", "tex"}`."""
    reach: int | None
    rate: float | None
    """The learning rate of the update."""


def worksheet(network: Network, options: WorksheetOptions) -> Worksheet:
    """It holds no answers."""
    for at, address in enumerate(options.also):
        locate(network, address, ("also", at))
    found, reach = outline(network, MOST_BOXES)
    listed = [(part.phase, part.place, [list(row.addresses()) for row in part.rows]) for part in found]
    others = {address.model_dump_json(): address for address in options.also}
    for address in (address for _, _, rows in listed for row in rows for address in row):
        others.pop(address.model_dump_json(), None)
    if others:
        listed.append(("other", None, [list(others.values())]))

    def boxes(row: list[Address]) -> list[dict[str, Any]]:
        return [{"of": address.written(), "tex": symbol(network, address)} for address in row]

    written = [{"phase": phase, "place": place, "rows": list(map(boxes, rows))} for phase, place, rows in listed]
    shown = min(reach or 12, 12)
    if network.targets is None:
        return Worksheet(givens(network, shown), [], written, reach, None)
    method, state = options.resolve(network)
    said = conditions(network, method, state)
    return Worksheet(givens(network, shown, state), said, written, reach, method.optimizer.lr)
