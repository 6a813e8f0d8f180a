"""All the slips to try on a network: throughout, in one layer or equation, and at one number."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.folds import FOLDS
from ...engine.network import Network, Truncation
from ...engine.structures import Fold, Node, Place, Previous
from ..order import depth
from ..spots import Site, Spot, Stage
from ..varying.variation import Edit, Variation, View
from .operations import slips_in
from .slip import FEW, WIDEST, Equations, Moved, Slip, less, negated, scaled

LARGEST_NODE = 64
"""The entries of a larger array are not tried one by one."""

HALVES = {
    "half_squared_error": ("half.left_out", 2.0),
    "squared_error": ("half.put_in", 0.5),
    "mean_squared_error": ("half.put_in", 0.5),
}


def slips_reaching(network: Network, spots: Sequence[Spot], moved: Moved, rate: float) -> list[Slip]:
    """The slips that could change any of these spots. Common ones come first, and those nearest the first spot."""
    graph, sites = network.graph, [(spot.stage, spot.site.node) for spot in spots if spot.site]
    reached = {(stage, 0 if node is graph.inputs else node.layer) for stage, node in sites}
    by_layer: defaultdict[Place, list[Node]] = defaultdict(list)
    for node in graph.nodes:
        by_layer[node.layer].append(node)
    own = [at for at in graph.traced if at is not None]
    local = [slip for at in own for slip in slips_in(Equations(network, at, by_layer[at], moved, rate))]
    found = [*in_loss(network), *in_truncation(network), *habits(local, len(network.layers)), *local]
    stage, first = sites[0]
    layer = 0 if first is graph.inputs else depth(network, first.layer)

    def distance(slip: Slip) -> tuple[int, ...]:
        away = abs(depth(network, slip.place["layer"]) - layer) + 1 if "layer" in slip.place else 0
        if network.is_graph and "name" in slip.place:
            away += abs(graph.position[slip.variation.edits[0].site.like] - graph.position[first])
        earlier = stage >= Stage.BACKWARD and slip.stage < Stage.LOSS
        return slip.narrow, not slip.common, away, slip.name not in ("no_carry", "window"), earlier

    return sorted((slip for slip in found if any(reaches(slip, *there) for there in reached)), key=distance)


def reaches(slip: Slip, stage: Stage, layer: Place) -> bool:
    own = slip.place.get("layer")
    if slip.stage > stage or not isinstance(own, int) or not isinstance(layer, int):
        return slip.stage <= stage
    if slip.stage == Stage.FORWARD:
        return stage > Stage.FORWARD or own <= layer
    return bool(own >= layer if slip.stage == Stage.BACKWARD else own == layer)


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


def habits(local: Sequence[Slip], layers: int) -> Iterator[Slip]:
    """The same slip in several equations: in all, in all with one function, in all but the last layer, in one layer."""
    groups: dict[Hashable, list[Slip]] = {}
    for slip in local:
        if slip.habit is not None:
            layer, function = slip.place["layer"], slip.key.startswith(("no_slope", "slope_"))
            for habit in [None, slip.habit] if function else [slip.habit]:
                for extent in ["all", layer, *(["hidden"] if layer in range(layers - 1) else [])]:
                    groups.setdefault((slip.key, slip.stage, habit, extent), []).append(slip)
    seen: set[tuple[int, ...]] = set()
    for group in groups.values():
        members = tuple(map(id, group))
        if len(group) > 1 and members not in seen:
            seen.add(members)
            one_layer = layers > 1 and len({slip.place["layer"] for slip in group}) == 1
            variation = Variation(tuple(edit for slip in group for edit in slip.variation.edits))
            place = {"layer": group[0].place["layer"]} if one_layer else {}
            yield replace(group[0], variation=variation, place=place, narrow=any(slip.narrow for slip in group))


def at_one_number(network: Network, slip: Slip) -> Iterator[Slip]:
    """A slip in one equation, made only at one step, at one unit, or at one number."""
    graph = network.graph
    edits = [edit for edit in slip.variation.edits if edit.site.kind != "value" or edit.site.node.layer is not None]
    if len(edits) != 1 or edits[0].where is not None or slip.stage > Stage.BACKWARD:
        return
    site = edits[0].site
    node = site.node.args[0] if site.kind == "slope" and isinstance(site.node.op, Fold) else site.like
    rows = graph.count(node, network.steps, network.samples)
    samples = min(rows, network.samples)
    sizes = {"step": rows // samples, "sample": samples, "unit": node.size}
    if prod(sizes.values()) > LARGEST_NODE:
        return
    axes = [axis for axis, size in sizes.items() if size > 1]
    for chosen in [[axis] for axis in axes] + ([axes] if len(axes) > 1 else []):
        for index in np.ndindex(*(sizes[axis] for axis in chosen)):
            place: dict[str, Any] = dict(zip(chosen, index, strict=True))
            if isinstance(node.op, Previous) and place.get("step") == 0:
                continue
            where = np.zeros(tuple(sizes.values()), dtype=bool)
            where[tuple(place.get(axis, slice(None)) for axis in sizes)] = True
            if "unit" in place and (network.is_graph or len(node.shape) > 1):
                place["entry"] = [int(at) for at in np.unravel_index(place.pop("unit"), node.shape)]
            edit = replace(edits[0], where=where.reshape(rows, *node.shape))
            yield replace(slip, variation=Variation((edit,)), place=slip.place | place, narrow=True)
