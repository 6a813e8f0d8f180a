"""All the slips to try on a network: throughout, in one layer or equation, and at one number."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from ..engine.equations import INPUT, PREVIOUS, grad
from ..engine.losses import LOSSES as LOSS_RULES
from ..engine.network import Network, Truncation
from .slips import FEW, WIDEST, LayerSlips, Moved, Slip, less, negated
from .spots import LOSS, LOSSES, SEED, Node, Spot, Stage
from .variation import TARGETS, WEIGHT, Change, Edit, Variation

LARGEST_NODE = 64
"""The entries of a larger array are not tried one by one."""

HALVES = {
    "half_squared_error": ("half.left_out", 2.0),
    "squared_error": ("half.put_in", 0.5),
    "mean_squared_error": ("half.put_in", 0.5),
}


def slips_reaching(network: Network, spots: Sequence[Spot], moved: Moved, rate: float) -> list[Slip]:
    """The slips that could change any of these spots. Common ones come first, and those nearest the first spot."""
    reached = {(spot.stage, spot.node.layer) for spot in spots if spot.node}
    local = [slip for at in range(len(network.layers)) for slip in LayerSlips(network, at, moved, rate)]
    found = [*in_loss(network), *in_truncation(network), *habits(local, len(network.layers)), *local]
    first = spots[0]
    layer = len(network.layers) if first.node is None or first.node.layer is None else first.node.layer
    backward = first.stage >= Stage.BACKWARD

    def distance(slip: Slip) -> tuple[int, ...]:
        away = abs(slip.place["layer"] - layer) + 1 if "layer" in slip.place else 0
        return (
            slip.narrow,
            not slip.common,
            away,
            slip.name not in ("no_carry", "window"),
            backward and slip.stage < Stage.LOSS,
        )

    return sorted((slip for slip in found if any(reaches(slip, *there) for there in reached)), key=distance)


def reaches(slip: Slip, stage: Stage, layer: int | None) -> bool:
    own = slip.place.get("layer")
    if slip.stage > stage or own is None or layer is None:
        return slip.stage <= stage
    if slip.stage == Stage.FORWARD:
        return stage > Stage.FORWARD or own <= layer
    return bool(own >= layer if slip.stage == Stage.BACKWARD else own == layer)


def scaled(factor: float) -> Change:
    return lambda values, _: factor * values


def in_loss(network: Network) -> Iterator[Slip]:
    def slip(key: str, *edits: Edit, narrow: bool = False, **args: Any) -> Slip:
        return Slip(key, Stage.LOSS, Variation(edits), args, narrow=narrow)

    def rescaled(key: str, node: Node, factor: float, **args: Any) -> Slip:
        return slip(key, Edit(SEED, scaled(factor)), Edit(node, scaled(factor)), **args)

    yield slip("sign.error", Edit(SEED, negated))
    yield slip("sign.loss", Edit(LOSSES, negated))
    if network.loss in HALVES:
        key, factor = HALVES[network.loss]
        yield rescaled(key, LOSSES, factor)
    units, rows = network.layers[-1].units, network.samples * network.steps
    scored = rows if network.scored is None else int(network.scored.sum())
    if units > 1 and network.loss == "mean_squared_error":
        yield rescaled("mean_for_sum.sum", LOSSES, units, count=units)
        yield rescaled("half.for_mean", LOSSES, units / 2)
    elif units > 1:
        yield rescaled("mean_for_sum.mean", LOSSES, 1 / units, count=units)
    for count in sorted({scored, rows, network.samples, network.steps, scored * units} - {0, 1}):
        if network.reduction == "sum":
            yield rescaled("mean_for_sum.mean", LOSS, 1 / count, count=count)
        elif count <= rows:
            yield rescaled("mean_for_sum.sum", LOSS, count, count=count)

    def missed_output(unit: int) -> Slip:
        rule, last = LOSS_RULES[network.loss], network.layers[-1].cell.equations[-1]
        y = last.reads[0] if rule.after else last.name
        part = less(lambda view: rule.score(view[y], view[TARGETS])[0][:, unit, None] * np.sign(view[WEIGHT]))
        others = np.arange(units) != unit
        edits = Edit(LOSSES, part), Edit(SEED, lambda values, _: values * others)
        return slip("missed_path.output", *edits, narrow=units > FEW, number=unit + 1)

    def missed_rows(axis: str, number: int, count: int) -> Slip:
        row = np.arange(rows)[:, None]
        missed = (row % network.samples if axis == "sample" else row // network.samples) == number
        part = less(lambda view: (view[LOSSES.name] * view[WEIGHT])[missed].sum(keepdims=True))
        edits = Edit(LOSS, part), Edit(SEED, scaled(0), missed)
        return slip(f"missed_path.loss_{axis}", *edits, narrow=count > FEW, number=number + 1)

    yield from map(missed_output, range(units if 1 < units <= WIDEST else 0))
    for axis, count in (("sample", network.samples), ("step", network.steps)):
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
        if other.steps:
            yield Slip(key, Stage.BACKWARD, Variation(truncation=other), {"found": other.steps, "steps": cut.steps})


def habits(local: Sequence[Slip], layers: int) -> Iterator[Slip]:
    """The same slip in several equations: in all, in all with one function, in all but the last layer, in one layer."""
    groups: dict[Hashable, list[Slip]] = {}
    for slip in local:
        if slip.habit is not None:
            layer, function = slip.place["layer"], slip.key.startswith(("no_slope", "slope_"))
            for habit in [None, slip.habit] if function else [slip.habit]:
                for extent in ["all", layer, *(["hidden"] if layer < layers - 1 else [])]:
                    groups.setdefault((slip.key, slip.stage, habit, extent), []).append(slip)
    seen: set[tuple[int, ...]] = set()
    for group in groups.values():
        members = tuple(map(id, group))
        if len(group) > 1 and members not in seen:
            seen.add(members)
            one_layer = layers > 1 and len({slip.place["layer"] for slip in group}) == 1
            variation = reduce(add, (slip.variation for slip in group))
            place = {"layer": group[0].place["layer"]} if one_layer else {}
            yield replace(group[0], variation=variation, place=place, narrow=any(slip.narrow for slip in group))


def at_one_number(network: Network, slip: Slip) -> Iterator[Slip]:
    """A slip in one equation, made only at one step, at one unit, or at one number."""
    edits = [edit for edit in slip.variation.edits if edit.node not in (LOSS, LOSSES)]
    if len(edits) != 1 or edits[0].where is not None or slip.stage > Stage.BACKWARD:
        return
    node, samples, steps = edits[0].node, network.samples, network.steps
    widths = [network.inputs.shape[2], *(layer.units for layer in network.layers)]
    units = widths[-1] if node.layer is None else widths[node.layer + (node.name != grad(INPUT))]
    if steps * samples * units > LARGEST_NODE:
        return
    sizes = {"step": steps, "sample": samples, "unit": units}
    axes = [axis for axis, size in sizes.items() if size > 1]
    choices = [[axis] for axis in axes] + ([axes] if len(axes) > 1 else [])
    for chosen in choices:
        for index in np.ndindex(*(sizes[axis] for axis in chosen)):
            place = dict(zip(chosen, index, strict=True))
            if node.name.endswith(PREVIOUS) and place.get("step") == 0:
                continue
            where = np.zeros((steps, samples, units), dtype=bool)
            where[tuple(place.get(axis, slice(None)) for axis in sizes)] = True
            edit = replace(edits[0], where=where.reshape(-1, units))
            yield replace(slip, variation=Variation((edit,)), place=slip.place | place, narrow=True)
