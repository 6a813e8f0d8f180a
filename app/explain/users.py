"""“Used by”: the numbers whose explanations name a given one. Those of the forward pass come first."""

from collections.abc import Iterable, Iterator
from itertools import islice, product

from ..document.address import Address, Kind
from ..time.triangle import use_of
from .gradients import carries_back
from .losses import FORMS, loss_at, target_at, weighs_by_target_sum
from .traced import CONSTANT_SLOPES, Traced
from .wiring import Spot, Wire, address_of, is_cut, is_scored, output_at, read_by, spot_of, wires_from

User = tuple[Spot, int | None, bool] | tuple[int, str, tuple[int, ...]] | None
"""A spot, its unit and whether its gradient is meant; the gradient of (layer, parameter, index); or the total loss.
These are far cheaper than addresses, of which only a few are needed."""

LOOKED_AT = 20_000
"""A parameter has a user in every sample and step. This many are enough to fill any list."""


def users(traced: Traced, address: Address, kind: Kind, most: int) -> tuple[list[Address], bool]:
    """At most `most` of them, and whether there are more."""
    network = traced.network
    found: Iterable[User] = ()
    if kind == "parameter":
        found = () if address.grad else islice(parameter_users(traced, address), LOOKED_AT)
    elif kind == "losses":
        found = row_loss_users(traced, spot_of(network, address), address.grad)
    elif kind != "loss":
        walk = gradient_users if address.grad else value_users
        found = walk(traced, spot_of(network, address), address.index[-1])
    unique = dict.fromkeys(found)
    forward: list[User] = [user for user in unique if user is None or user[2] is False]
    backward = [user for user in unique if user is not None and user[2] is not False and network.targets is not None]
    kept = forward[: max(most - len(backward), (most + 1) // 2)]
    kept += backward[: most - len(kept)]
    return [addressed(traced, user) for user in kept], len(kept) < len(forward) + len(backward)


def addressed(traced: Traced, user: User) -> Address:
    match user:
        case (Spot() as spot, int() | None as unit, bool() as grad):
            return address_of(traced.network, spot, unit, grad)
        case (int() as layer, str() as name, tuple() as index):
            return Address(layer=layer, name=name, index=index, grad=True)
    return Address(name="loss")


def reached(traced: Traced, wire: Wire, unit: int, spot: Spot) -> Iterable[int]:
    """The units of `spot`, one end of the wire, that are joined to a unit of the other end."""
    return range(len(traced.vector(spot))) if wire.link.mixes else (unit,)


def parameter_users(traced: Traced, address: Address) -> Iterator[User]:
    network, layer = traced.network, address.layer
    assert layer is not None
    total, read = use_of(network.layers[layer].cell, address.name)
    truncation = network.truncation
    for sample, step in product(range(network.samples), range(network.steps)):
        spot = Spot(layer, total, sample, step)
        yield spot, address.index[0], False
        if read is not None:
            source = read_by(network, spot, read)
            if not truncation or source.step < 0 or truncation.keeps(step, source.step):
                yield source, address.index[1], True


def row_loss_users(traced: Traced, spot: Spot, grad: bool) -> Iterator[User]:
    network = traced.network
    if not is_scored(network, spot):
        return
    if not grad:
        yield None
    elif network.scale != 1:
        for start in (output_at(network, spot), traced.scored_at(spot)):
            yield from ((start, unit, True) for unit in range(network.layers[-1].units))


def value_users(traced: Traced, spot: Spot, unit: int) -> Iterator[User]:
    network = traced.network
    for wire in wires_from(network, spot):
        link, targets = wire.link, reached(traced, wire, unit, wire.target)
        yield from ((wire.target, to, False) for to in targets)
        if link.matrix:
            yield from ((wire.layer, link.matrix, (to, unit)) for to in targets)
        elif link.partner:
            partner = read_by(network, wire.target, link.partner)
            if not is_cut(network, wire._replace(source=partner)):
                yield partner, unit, True
        elif not link.mixes and link.function not in CONSTANT_SLOPES and carries_back(traced, wire):
            yield spot, unit, True
    for wire in wires_into(traced, spot):
        if wire.link.function and wire.link.mixes and carries_back(traced, wire):
            yield from ((wire.source, other, True) for other in reached(traced, wire, unit, wire.source))

    output = output_at(network, spot)
    if spot in (output, target_at(spot)) and is_scored(network, spot):
        yield loss_at(spot), None, False
        if network.samples * network.steps == 1:
            yield None
        if spot != output or FORMS[network.loss].grad_reads_output:
            yield output, unit, True
            whole = spot != output and weighs_by_target_sum(traced, spot)
            units = range(network.layers[-1].units) if whole else (unit,)
            yield from ((traced.scored_at(spot), other, True) for other in units)


def gradient_users(traced: Traced, spot: Spot, unit: int) -> Iterator[User]:
    if spot.layer is None or spot.step < 0:
        return
    layer = traced.network.layers[spot.layer]
    for name, array in layer.parameters.items():
        if use_of(layer.cell, name)[0] == spot.name:
            columns = [()] if array.ndim == 1 else [(column,) for column in range(array.shape[1])]
            yield from ((spot.layer, name, (unit, *column)) for column in columns)
    for wire in wires_into(traced, spot):
        if carries_back(traced, wire):
            yield from ((wire.source, other, True) for other in reached(traced, wire, unit, wire.source))


def wires_into(traced: Traced, spot: Spot) -> list[Wire]:
    if spot.layer is None or spot.step < 0:
        return []
    network = traced.network
    equation = network.layers[spot.layer].cell.quantities[spot.name]
    sources = dict.fromkeys(read_by(network, spot, name) for name in equation.reads)
    return [wire for source in sources for wire in wires_from(network, source) if wire.target == spot]
