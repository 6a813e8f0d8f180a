"""A gate that slides a window, as a convolution or a pool does: the routes through it, read from its edges."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..document.address import Number
from ..engine.activations import weigh
from ..engine.arrays import Array, Positions
from ..engine.edges import Wiring
from ..engine.structures import ADD, Apply, Fold, Node, Product, Read
from .axes import is_window
from .gates import Gate
from .sheets import Sheets


class Routes(NamedTuple):
    """All the arrays are equally long."""

    asked: Positions
    """Which of the positions that were asked about each route starts from."""
    ends: Positions
    slopes: Array
    met: Positions
    """Where the other factor of the product is read, in the kernel or among the windows."""


class Sliding(NamedTuple):
    gate: Gate
    window: Node
    core: Node
    """The product with the kernel, or the fold of each window."""

    @property
    def image(self) -> Node:
        return self.window.args[0]

    @property
    def kernel(self) -> Node | None:
        return self.core.args[1] if isinstance(self.core.op, Product) else None

    def routes(self, wiring: Wiring, source: Node, positions: Positions, forward: bool) -> Routes:
        """From entries of the image or the kernel to the result or, if not `forward`, from the result's to those."""
        chain = [source]
        for node in self.gate.members[self.gate.members.index(self.window if source is self.image else self.core) :]:
            chain += [node] * (chain[-1] in node.args)
        links = [next(link for link in wiring.into(node) if link.source is before) for before, node in pairwise(chain)]
        found = Routes(np.arange(len(positions)), positions, np.ones(len(positions)), np.full(len(positions), -1))
        for link in links if forward else reversed(links):
            edges = (wiring.after if forward else wiring.before)(link, found.ends)
            met = edges.operands(1 - link.argument) if isinstance(link.rule.op, Product) else found.met[edges.asked]
            ends = edges.targets if forward else edges.sources
            found = Routes(found.asked[edges.asked], ends, found.slopes[edges.asked] * edges.slopes, met)
        return found


def sliding_of(gate: Gate) -> Sliding | None:
    """None also for a folded line that does more than slide one window and add to the result."""
    windows = [node for node in gate.members if is_window(node)]
    cores = [node for node in gate.members if isinstance(node.op, Product | Fold)]
    if len(windows) != 1 or len(cores) != 1 or any(isinstance(n.op, Apply) and n.op != ADD for n in gate.members):
        return None
    found = Sliding(gate, windows[0], cores[0])
    plain = all(not node.traced for node in gate.members if isinstance(node.op, Read))
    wired = found.image in gate.sources and found.kernel in (None, *gate.sources) and found.kernel is not found.image
    return found if plain and wired and found.core.shape == gate.node.shape else None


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
