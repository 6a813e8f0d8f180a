"""The slips that belong to no one equation: those of the loss as a whole, and of truncation."""

from collections.abc import Iterator
from math import e, log
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.folds import FOLDS
from ...engine.losses import LOSSES
from ...engine.network import Network, Truncation
from ...engine.structures import MULTIPLY, Apply, Fold, Node
from ..spots import Site, Stage
from ..varying.variation import Edit, Variation, View, sites_of
from .functions import BASES_TAKEN
from .products import before_activation
from .slip import FEW, WIDEST, Slip, less, negated, scaled

HALVES = {
    "half_squared_error": ("half.left_out", 2.0),
    "squared_error": ("half.put_in", 0.5),
    "mean_squared_error": ("half.put_in", 0.5),
}


def in_loss(network: Network) -> Iterator[Slip]:
    """Those of the loss as a whole. A graph has no error and no samples."""
    graph, each, total = network.graph, network.graph.losses, network.graph.loss
    if network.is_graph or not (each and total):
        return
    # A built-in loss adds up one share for each output.
    shares = each.args[0] if isinstance(each.op, Fold) else each
    losses, loss, seed = Site("value", each), Site("value", total), Site("grad", shares)

    def slip(key: str, *edits: Edit, narrow: bool = False, **args: Any) -> Slip:
        return Slip(key, Stage.LOSS, Variation(edits), args, narrow=narrow)

    def rescaled(key: str, site: Site, factor: float, **args: Any) -> Slip:
        return slip(key, Edit(seed, scaled(factor)), Edit(site, scaled(factor)), **args)

    yield slip("sign.error", Edit(seed, negated))
    yield slip("sign.loss", Edit(losses, negated))
    if isinstance(network.loss, str) and network.loss in HALVES:
        key, factor = HALVES[network.loss]
        yield rescaled(key, losses, factor)
    if isinstance(network.loss, str) and LOSSES[network.loss].after:
        for name, base in (one for one in BASES_TAKEN.items() if one[1] != e):
            yield slip("log_base.value", Edit(losses, scaled(1 / log(base))), used=name)
            yield rescaled("log_base.both", losses, 1 / log(base), used=name)
    if isinstance(network.loss, str) and isinstance(shares.as_written.op, Apply) and shares.op != MULTIPLY:
        yield from in_error(network, shares)
    units, rows, averages = shares.size, network.loss_rows, isinstance(each.op, Fold) and FOLDS[each.op.name].averages
    samples, steps = network.samples, rows // network.samples
    scored = rows if network.scored is None else int(network.scored.sum())
    if units > 1 and averages:
        yield rescaled("mean_for_sum.sum", losses, units, count=units)
        yield rescaled("half.for_mean", losses, units / 2)
    elif units > 1:
        yield rescaled("mean_for_sum.mean", losses, 1 / units, count=units)
    for count in sorted({scored, rows, samples, steps, scored * graph.output.size} - {0, 1}):
        if network.reduction == "sum":
            yield rescaled("mean_for_sum.mean", loss, 1 / count, count=count)
        elif count <= rows:
            yield rescaled("mean_for_sum.sum", loss, count, count=count)

    def missed_output(unit: int) -> Slip:
        others = (np.arange(units) != unit).reshape(shares.shape)

        def without(_: Array, view: View) -> Array:
            return view.value(each, {0: np.where(others, view[shares], 0.0)})

        edits = Edit(losses, without), Edit(seed, lambda values, _: values * others)
        return slip("missed_path.output", *edits, narrow=units > FEW, number=unit + 1)

    def missed_rows(axis: str, number: int, count: int) -> Slip:
        row = np.arange(rows)
        missed = (row % samples if axis == "sample" else row // samples) == number
        part = less(lambda view: (view[each] * network.weights())[missed].sum(keepdims=True))
        edits = Edit(loss, part), Edit(Site("grad", each), scaled(0), missed)
        return slip(f"missed_path.loss_{axis}", *edits, narrow=count > FEW, number=number + 1)

    yield from map(missed_output, range(units if 1 < units <= WIDEST else 0))
    for axis, count in (("sample", samples), ("step", steps)):
        yield from (missed_rows(axis, number, count) for number in range(count if 1 < count <= WIDEST else 0))


def in_error(network: Network, shares: Node) -> Iterator[Slip]:
    """Those in the error, output − target, of a built-in loss."""
    (y, target, *_), back, sites = shares.as_written.args, Site("share", shares), sites_of(network.graph)

    def slip(key: str, *edits: Edit) -> Iterator[Slip]:
        if all(edit.site in sites for edit in edits):
            yield Slip(key, Stage.LOSS, Variation(edits), place={"layer": "loss"})

    if before := before_activation(y):
        there = Edit(Site("value", shares), lambda _, view: view.value(shares, {0: before(view)}))
        yield from slip("z_for_a.loss", there, Edit(back, lambda _, view: view.share(shares, 0, {0: before(view)})))
    if shares.op == Apply("squared_error"):
        twice = Edit(Site("slope", shares), lambda _, view: 2 * view[y] - view[target])
        yield from slip("brackets.square", twice)
    slope = Site("slope", y)
    if shares.op == Apply("half_squared_error") and slope in sites and y.function and y.args[0].rows == shares.rows:
        # y − target·slope is the right share, and y·(1 − slope) more.
        more = less(lambda view: view.grad(shares) * view[y] * (view.at(slope) - 1))
        yield from slip("brackets.error", Edit(Site("share", y), more))


def in_truncation(network: Network) -> Iterator[Slip]:
    cut = network.truncation
    if cut is None or not network.recurrent:
        return
    others = {
        f"window.{cut.mode}_{way}": Truncation(cut.mode, cut.steps + more) for way, more in (("long", 1), ("short", -1))
    }
    others[f"truncation.not_{cut.mode}"] = Truncation("window" if cut.mode == "chunks" else "chunks", cut.steps)
    others["truncation.ignored"] = Truncation("chunks", network.steps)
    for key, other in others.items():
        if other.steps and not (other.mode == "window" and network.graph.mixes_steps):
            yield Slip(key, Stage.BACKWARD, Variation(truncation=other), {"found": other.steps, "steps": cut.steps})
