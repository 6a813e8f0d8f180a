"""A gate that slides a window, as a convolution or a pool does: the routes through it, read from its edges."""

from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...document.address import Number
from ...engine.activations import weigh
from ...engine.arrays import Array, Positions
from ...engine.edges import Wiring
from ...engine.structures import ADD, Apply, Fold, Node, Product, Read
from .axes import is_window
from .gates import Gate
from .sheets import Sheets


class WindowRoutes(NamedTuple):
    """All the arrays are equally long."""

    asked: Positions
    """Which of the positions that were asked about each route starts from."""
    ends: Positions
    slopes: Array
    met: Positions
    """Where the other factor of the product is read, in the kernel or among the windows."""


class Sliding(NamedTuple):
    gate: Gate
    core: Node
    """The product with the kernel, or the fold of each window."""
    chains: list[list[Node]]
    """The nodes from the image to the result, and those from the kernel if there is one."""

    @property
    def image(self) -> Node:
        return self.chains[0][0]

    @property
    def window(self) -> Node:
        return self.chains[0][1]

    @property
    def kernel(self) -> Node | None:
        return self.chains[1][0] if len(self.chains) > 1 else None

    @property
    def only_adds(self) -> bool:
        """Whether the result is what the window gives, plus a bias at most."""
        chain = self.chains[0]
        return all(node.op == ADD or is_reshape(node) for node in chain[chain.index(self.core) + 1 :])

    def routes(self, wiring: Wiring, source: Node, positions: Positions, forward: bool) -> WindowRoutes:
        """From entries of the image or the kernel to the result or, if not `forward`, from the core's to those."""
        chain = self.chains[source is not self.image]
        chain = chain if forward else chain[: chain.index(self.core) + 1]
        links = [next(link for link in wiring.into(node) if link.source is before) for before, node in pairwise(chain)]
        found = WindowRoutes(np.arange(len(positions)), positions, np.ones(len(positions)), np.full(len(positions), -1))
        for link in links if forward else reversed(links):
            edges = (wiring.after if forward else wiring.before)(link, found.ends)
            met = edges.operands(1 - link.argument) if isinstance(link.rule.op, Product) else found.met[edges.asked]
            ends = edges.targets if forward else edges.sources
            found = WindowRoutes(found.asked[edges.asked], ends, found.slopes[edges.asked] * edges.slopes, met)
        return found


def is_reshape(node: Node) -> bool:
    return isinstance(node.op, Read) and node.op.name == "reshape"


def chain_from(gate: Gate, source: Node) -> list[Node]:
    """The way from a source to the gate's result; empty if it forks."""
    chain = [source]
    while chain[-1] is not gate.node:
        users = [node for node in gate.members for arg in node.args if arg is chain[-1]]
        if len(users) != 1:
            return []
        chain += users
    return chain


def sliding_of(gate: Gate) -> Sliding | None:
    """None also for a folded line that does more than slide one window and work on each result by itself."""
    windows = [node for node in gate.members if is_window(node)]
    if len(windows) != 1 or windows[0].args[0] not in gate.sources:
        return None
    chain = chain_from(gate, windows[0].args[0])
    core = next((node for node in chain[2:] if not is_reshape(node)), None)
    if core is None or not isinstance(core.op, Product | Fold):
        return None
    chains, result = [chain], gate.node
    if isinstance(core.op, Product):
        kernel = core.args[1]
        kernel = kernel.args[0] if kernel in gate.members and is_reshape(kernel) else kernel
        chains.append(chain_from(gate, kernel) if kernel in gate.sources else [])
    entrywise = all(isinstance(node.op, Apply) or is_reshape(node) for node in chain[chain.index(core) + 1 :])
    alike = (core.size, core.rows, core.shape[-1:]) == (result.size, result.rows, result.shape[-1:])
    return Sliding(gate, core, chains) if entrywise and alike and all(chains) else None


def outline_places(sliding: Sliding, sheets: Sheets) -> dict[str, Any]:
    """For each drawn cell of the result, the cells that stand for what it `reads`. This takes no edges."""
    window, image = sliding.window.op, sliding.image
    assert isinstance(window, Read)
    windows = window.sources.reshape(-1, prod(window.detail.size))
    pixels = windows[sheets.entries(sliding.gate.node) % len(windows)]
    if sliding.kernel and len(window.detail.size) == 1:
        # A signal's channels are the rows of one matrix, and a convolution reads them all.
        pixels = np.hstack([np.where(pixels < 0, -1, pixels + at) for at in range(0, image.size, image.shape[-1])])
    return {"reads": [np.unique(sheets.cells_near(image, one[one >= 0])) for one in pixels]}


def describe_places(sliding: Sliding, wiring: Wiring, sheets: Sheets, row: int) -> dict[str, Any]:
    """For each drawn cell of the result, the drawn cells of the image that it `reads`, and its `slopes` by them."""
    result = sliding.gate.node
    entries = sheets.entries(result)
    routes = sliding.routes(wiring, sliding.image, row * result.size + entries, forward=False)
    cells = sheets.cells_at(sliding.image, routes.ends)
    drawn = cells >= 0
    cuts = routes.asked[drawn].searchsorted(np.arange(1, len(entries)))
    return {"reads": np.split(cells[drawn], cuts), "slopes": np.split(routes.slopes[drawn], cuts)}


def describe_uses(
    sliding: Sliding, wiring: Wiring, sheets: Sheets, row: int, of: Number, upstream: Array
) -> list[dict[str, Any]]:
    """Each use of one pixel or weight in one row: the `place` in the result, and the cell that it `met` there."""
    result, (source, position) = sliding.gate.node, of
    routes = sliding.routes(wiring, source, np.array([position]), forward=True)
    here = np.flatnonzero(routes.ends // result.size == row)
    order = here[routes.ends[here].argsort()]
    ends, slopes, met = routes.ends[order], routes.slopes[order], routes.met[order]
    if source is sliding.kernel:
        assert isinstance(sliding.window.op, Read)
        pixels = sliding.window.op.sources[met % sliding.window.size]
        met = np.where(pixels < 0, -1, sheets.cells_at(sliding.image, pixels))
    elif sliding.kernel:
        met = sheets.cells_at(sliding.kernel, met)
    above = upstream[ends % result.size]
    columns = sheets.cells_at(result, ends), met, above, slopes, weigh(above, slopes)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [dict(zip(("place", "met", "upstream", "slope", "share"), one, strict=True)) for one in rows]
