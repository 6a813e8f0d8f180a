"""Runs the engine as a person might have: with something done differently, or with their own numbers carried on.

The sweep is the ordinary one, in the style that keeps every value, slope, share and gradient apart. After the call that
finishes an array, a tap may change that array in place, and all that is computed later then follows from the change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...engine.arrays import ZERO, Array, Mask
from ...engine.compile.program import program_of
from ...engine.compile.slots import Slot
from ...engine.compile.stages import ALL
from ...engine.compile.sweep import Sweep
from ...engine.graph import Graph
from ...engine.network import Network, Truncation
from ...engine.structures import Node
from ..spots import Site, Spot, Stage
from .redoing import Redo

Parameters = list[dict[str, Array]]
Updater = Callable[[Parameters], Parameters]
"""From each layer's gradients to its updated parameters."""


def sites_of(graph: Graph) -> dict[Site, Slot]:
    """Every array that a sweep fills. A slope or a share is among them only if a gradient passes that way."""
    if "sites" not in graph.remembered:
        program = program_of(graph, "written")
        found = {Site("value", node): program.values[node] for node in graph.nodes if not node.role}
        found |= {Site("grad", node): program.backward.slot(node) for node in graph.nodes if graph.loss}
        found |= {Site("slope", node, at): call.operands[-1] for (node, at, _), call in program.passing.slopes.items()}
        found |= {Site("share", node, at): slot for (node, at), slot in program.backward.shares.items()}
        graph.remembered["sites"] = found
    return graph.remembered["sites"]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class View:
    """A sweep's arrays, at the rows that are being computed."""

    varied: "VariedSweep"
    rows: slice

    def __getitem__(self, node: Node) -> Array:
        return self.cut(node, self.varied.sweep.values[node])

    @property
    def whole(self) -> "View":
        return View(self.varied, ALL)

    def grad(self, node: Node) -> Array:
        return self.cut(node, self.varied.sweep.grads[node])

    def at(self, site: Site) -> Array:
        return self.cut(site.like, self.varied.sweep.arrays[self.varied.sites[site]])

    def cut(self, node: Node, array: Array) -> Array:
        return array if node.rows == "shared" else array[self.rows]

    def value(self, node: Node, others: Mapping[int, Array]) -> Array:
        """What a node would be with other arguments."""
        return self.varied.redo(node, None)(self.__getitem__, others)

    def share(self, node: Node, argument: int, others: Mapping[int, Array], grad: Array | None = None) -> Array:
        """What a node would pass back to an argument, with other operands or from another gradient."""
        return self.varied.redo(node, argument)(self.__getitem__, others, self.grad(node) if grad is None else grad)

    def gathered(self, parameter: Node) -> Array:
        """What the rows in view add to a parameter's gradient, also by way of what is made of parameters alone."""
        found: dict[Node, Array] = {}
        for node, uses in self.varied.uses(parameter):
            parts = (self.share(user, at, {}, found.get(user)) for user, at in uses)
            found[node] = sum(parts, np.zeros((1, *node.shape)))
        return found[parameter]


Change = Callable[[Array, View], Array]


@dataclass(frozen=True)
class Edit:
    site: Site
    change: Change
    """From what the engine found to what is used instead."""
    where: Mask | None = None
    """The entries that it applies to. None means all."""


@dataclass(frozen=True)
class Variation:
    edits: tuple[Edit, ...] = ()
    """What is done differently."""
    copies: tuple[Edit, ...] = ()
    """How a result is written down for later use. A result is read as it was before this."""
    truncation: Truncation | None = None
    """Stands in for the network's."""

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(self.edits + other.edits, self.copies + other.copies, other.truncation or self.truncation)


def by_site(edits: Iterable[Edit]) -> dict[Site, list[Edit]]:
    found: dict[Site, list[Edit]] = {}
    for edit in edits:
        found.setdefault(edit.site, []).append(edit)
    return found


class VariedSweep:
    """Runs variations of one network, each as far as `spots` need."""

    def __init__(self, network: Network, spots: Sequence[Spot], update: Updater) -> None:
        self.network, self.spots, self.update, graph = network, spots, update, network.graph
        self.sites, self.stage = sites_of(graph), max(spot.stage for spot in spots)
        self.wanted: defaultdict[Site, list[int]] = defaultdict(list)
        for at, spot in enumerate(spots):
            assert spot.site
            self.wanted[spot.site].append(at)
        self.positions = {site: [spots[at].position for at in ats] for site, ats in self.wanted.items()}
        self.carries = {Site("grad", previous) for previous in graph.previous.values() if graph.loss}
        self.terms = [site for site in self.wanted if site.term]
        self.shared = any(site.kind != "value" and site.node.rows == "shared" for site in self.wanted)
        self.sweep = Sweep(program_of(graph, "written"), network.steps, network.samples)
        self.sweep.load(network)
        self.varied_forward = True
        """Whether the values at hand are not those of the plain forward pass."""
        self._redone: dict[tuple[Node, int | None], Redo] = {}
        self._uses: dict[Node, list[tuple[Node, list[tuple[Node, int]]]]] = {}

    def run(self, variation: Variation, until: Stage = Stage.UPDATE) -> Array:
        """Each spot's number. Those after the stage `until` are left out, and NaN."""
        network, stage = self.network, min(self.stage, until)
        self.edits, self.copies = by_site(variation.edits), by_site(variation.copies)
        self.tapped = self.edits.keys() | self.copies.keys() | {Site("grad", term.node) for term in self.terms}
        self.truncation = variation.truncation or network.truncation
        self.tapped |= self.carries if self.truncation else set()
        self.found: dict[Site, Array] = {}
        """The arrays that the sweep does not hold, and those that were changed in copying, as they were."""
        self.copying, self.cuts = True, range(0)
        """The steps from which nothing is carried further back."""
        self.carried: dict[Site, Array] = {}
        """Stands in for what each step passes back to the one before."""
        self.miscopied: dict[Site, Array] = {}
        """What the wrong copies of its terms add to a parameter's gradient."""
        self._tap_at(self.tapped & self.sites.keys())
        varies_forward = any(site.kind == "value" and site.node not in network.graph.scoring for site in self.tapped)
        if varies_forward or self.varied_forward:
            self.sweep.forward()
        self.varied_forward = varies_forward
        if stage >= Stage.LOSS:
            self._score()
        if stage >= Stage.BACKWARD:
            self.sweep.run("slopes")
            self._find_terms()
            self._backward()
        if self.shared and stage >= Stage.BACKWARD:
            self.sweep.parameter_grads()
        if stage >= Stage.UPDATE:
            self._update()
        numbers = np.full(len(self.spots), np.nan)
        for site, ats in self.wanted.items():
            if self.spots[ats[0]].stage <= stage:
                numbers[ats] = self.array(site).take(self.positions[site])
        return numbers

    def array(self, site: Site) -> Array:
        """As the last run left it. The next run overwrites it."""
        return self.found[site] if site in self.found else self.sweep.arrays[self.sites[site]]

    def redo(self, node: Node, argument: int | None) -> Redo:
        if (node, argument) not in self._redone:
            self._redone[node, argument] = Redo(node, argument)
        return self._redone[node, argument]

    def uses(self, parameter: Node) -> list[tuple[Node, list[tuple[Node, int]]]]:
        """A parameter and what is made of it without data, the last first, each with what passes a gradient to it."""
        if parameter not in self._uses:
            found: dict[Node, list[tuple[Node, int]]] = {parameter: []}
            for node in self.network.graph.nodes:
                for at, arg in enumerate(node.as_written.args):
                    if arg in found and Site("share", node, at) in self.sites:
                        found[arg].append((node, at))
                        found |= {node: []} if node.rows == "shared" else {}
            self._uses[parameter] = list(reversed(found.items()))
        return self._uses[parameter]

    def _tap_at(self, sites: Iterable[Site]) -> None:
        """A gradient that is a single share is the same array. The share is then changed first."""
        by_slot: dict[Slot, list[Site]] = {}
        for site in sorted(sites, key=lambda site: site.kind != "share"):
            by_slot.setdefault(self.sites[site], []).append(site)
        self.sweep.stages.retap({slot: partial(self._tap_each, own) for slot, own in by_slot.items()})

    def _tap_each(self, sites: list[Site], values: Array, rows: slice) -> None:
        for site in sites:
            self._tap(site, values, rows)

    def _tap(self, site: Site, values: Array, rows: slice) -> None:
        view = View(self, rows)
        if site in self.carries and rows.start // self.network.samples in self.cuts:
            values.fill(0)
        if site in self.carried:
            values[...] = self.carried[site][rows]
        else:
            change(values, self.edits.get(site, ()), view)
        if site in self.miscopied:
            values += self.miscopied[site]
        if self.copying and site in self.copies:
            if site not in self.found:
                self.found[site] = np.empty(values.shape if rows == ALL else View(self, ALL).at(site).shape)
            self.found[site][rows] = values
            change(values, self.copies[site], view)

    def _finish(self, site: Site, values: Array) -> None:
        """Edit and keep an array that no call makes."""
        self._tap(site, values, ALL)
        self.found.setdefault(site, values)

    def _score(self) -> None:
        sweep, graph = self.sweep, self.network.graph
        assert graph.loss
        self._finish(Site("value", graph.loss), np.array([sweep.score()]))
        for site, values in self.found.items() if sweep.unscored is not None else ():
            if site.node in graph.scoring and site.node.rows != "shared":
                values[sweep.unscored] = 0

    def _back_from(self, steps: slice) -> None:
        """The backward pass of some steps' losses alone."""
        weights = self.sweep.weights.reshape(-1, self.network.samples)
        whole = weights.copy()
        weights.fill(0)
        weights[steps] = whole[steps]
        self.sweep.run("backward")
        self.sweep.run("inputs")
        weights[...] = whole

    def _find_terms(self) -> None:
        """A term is the gradient of one step's loss, summed over the rows of one step only."""
        samples, cut = self.network.samples, self.truncation
        for t in {site.term[0] for site in self.terms if site.term}:
            self.copying = False
            self._back_from(slice(t, t + 1))
            self.copying = True
            for site in self.terms:
                if site.term and site.term[0] == t:
                    s = site.term[1]
                    right = View(self, slice(s * samples, (s + 1) * samples)).gathered(site.node)
                    self._finish(site, copied := right.copy())
                    if cut.keeps(t, s) if cut else s <= t:
                        total = Site("grad", site.node)
                        self.miscopied[total] = self.miscopied.get(total, ZERO) + copied - right

    def _backward(self) -> None:
        cut, steps = self.truncation, self.network.steps
        if cut and cut.steps < steps and cut.mode == "chunks":
            self.cuts = range(cut.steps, steps, cut.steps)
        elif cut and cut.steps < steps and self.carries:
            # The engine's own window does not run the program, and so would miss the taps. But the losses that are a
            # whole window apart have windows that do not overlap, and these are chunks.
            self.copying, totals = False, dict.fromkeys(self.carries, ZERO)
            for first in range(cut.steps):
                self.cuts = range(first + 1, steps, cut.steps)
                self._back_from(slice(first, None, cut.steps))
                totals = {site: total + View(self, ALL).at(site) for site, total in totals.items()}
            # With all that is carried between steps known, one more pass gives the totals within each step.
            self.copying, self.carried = True, totals
        self.sweep.run("backward")
        self.sweep.run("inputs")

    def _update(self) -> None:
        layers, traced = self.network.layers, self.network.graph.traced
        grads = [
            {name: self.sweep.grads[traced[at][name]][0, ...] for name in layer.parameters}
            for at, layer in enumerate(layers)
        ]
        for at, parameters in enumerate(self.update(grads)):
            for name, values in parameters.items():
                self._finish(Site("updated", traced[at][name]), values[None].copy())


def change(values: Array, edits: Iterable[Edit], view: View) -> None:
    for edit in edits:
        np.copyto(values, edit.change(values, view), where=True if edit.where is None else edit.where[view.rows])
