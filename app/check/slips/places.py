"""All the slips to try on a network: throughout, in one layer or equation, and at one number."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from ...engine.network import Network
from ...engine.structures import Fold, Node, Place, Previous
from ..order import depth
from ..spots import Spot, Stage
from ..varying.variation import Variation
from .loss import in_loss, in_truncation
from .operations import slips_in
from .slip import Equations, Moved, Nested, Slip

LARGEST_NODE = 64
"""The entries of a larger array are not tried one by one."""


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
    (stage, first), asked = sites[0], {node for _, node in sites}
    updates = any(stage == Stage.UPDATE for stage, _ in sites)
    layer = 0 if first is graph.inputs else depth(network, first.layer)

    def distance(slip: Slip) -> tuple[int, ...]:
        away = abs(depth(network, slip.place["layer"]) - layer) + 1 if "layer" in slip.place else 0
        within = (
            abs(graph.position[slip.variation.edits[0].site.like] - graph.position[first])
            if "name" in slip.place
            else 0
        )
        earlier = stage >= Stage.BACKWARD and slip.stage < Stage.LOSS
        return slip.narrow, not slip.common, away, slip.name not in ("no_carry", "window"), earlier, within

    def leads_on(slip: Slip) -> bool:
        """A parameter's gradient leads only to its update, and by clipping to those of the others."""
        changed = [edit.site.like for edit in slip.variation.edits]
        return not changed or updates or any(node.role != "parameter" or node in asked for node in changed)

    found = [slip for slip in found if leads_on(slip) and any(reaches(slip, *there) for there in reached)]
    return sorted(found, key=distance)


def reaches(slip: Slip, stage: Stage, layer: Place) -> bool:
    own = slip.place.get("layer")
    if slip.stage > stage or not isinstance(own, int) or not isinstance(layer, int):
        return slip.stage <= stage
    if slip.stage == Stage.FORWARD:
        return stage > Stage.FORWARD or own <= layer
    return bool(own >= layer if slip.stage == Stage.BACKWARD else own == layer)


def habits(local: Sequence[Slip], layers: int) -> Iterator[Slip]:
    """The same slip in several equations: in all, in all with one function, in all but the last layer, in one layer."""
    groups: dict[Hashable, list[Slip]] = {}
    for slip in local:
        if slip.habit is not None:
            layer, own = slip.place["layer"], slip.habit
            for habit in [own[:end] for end in range(len(own) + 1)] if isinstance(own, Nested) else [own]:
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
    if site.kind == "share" and site.like.role == "parameter":
        return  # No other gradient is computed from it, so the slip at all its numbers has given each of them.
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
