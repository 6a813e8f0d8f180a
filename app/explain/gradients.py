"""Spells out a gradient by the chain rule: one term for each place that the forward pass took the number to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..document import symbols
from ..document.address import Address
from ..document.symbols import Mark
from ..engine.arrays import Array
from ..engine.equations import PREVIOUS, grad
from ..time.triangle import use_of
from .explanation import Factor, Share, computed, fill
from .losses import first_gradient, mean_tex
from .sums import Run, add_up, largest, over, single
from .traced import Traced
from .wiring import Spot, Wire, address_of, is_cut, is_scored, output_at, read_by, wires_from

MOST_SHARES = 64


class Arriving(NamedTuple):
    """The gradient that comes back along a wire, by the target's units."""

    values: Array
    symbol: Callable[[Mark], str]
    factor: Callable[[int], Factor]


def dropped_step(traced: Traced, wire: Wire) -> int | None:
    """Under a window: the step whose loss reaches the wire's target, but is one too far for its source."""
    network, source = traced.network, wire.source
    truncation = network.truncation
    if not truncation or truncation.mode != "window" or source.step in (-1, wire.target.step):
        return None
    step = source.step + truncation.steps
    return step if step < network.steps and is_scored(network, source._replace(step=step)) else None


def steps_over(traced: Traced, wire: Wire) -> bool:
    """Whether this is the output's activation under a loss that is computed from z, and so goes around it."""
    return traced.sweep.from_z and wire.target == output_at(traced.network, wire.target)


def carries_back(traced: Traced, wire: Wire) -> bool:
    """Whether any gradient comes back along a wire."""
    network = traced.network
    if steps_over(traced, wire):
        return any(not is_cut(network, onward) for onward in wires_from(network, wire.target))
    return not is_cut(network, wire)


def arriving(traced: Traced, wire: Wire) -> Arriving:
    network, target = traced.network, wire.target
    if steps_over(traced, wire):
        later = traced.rows(wire.layer, grad(target.name))[target.step, target.sample]

        def later_symbol(unit: Mark) -> str:
            return rf"\left.{traced.symbol(target, unit, True)}\right|_{{t>{target.step + 1}}}"

        def later_factor(unit: int) -> Factor:
            whole = address_of(network, target, unit, True).written()
            return Factor(float(later[unit]), later_symbol(unit), None, [whole])

        return Arriving(later, later_symbol, later_factor)

    step = dropped_step(traced, wire)
    if step is None:
        whole = traced.vector(target, True)
        return Arriving(whole, lambda k: traced.symbol(target, k, True), lambda k: traced.factor(target, k, True))

    # The difference is shown, but its value is the sum of what is kept: subtracting would lose a small remainder.
    kept, dropped = (part[traced.row(target)] for part in traced.window[wire.layer, target.name])
    form, loss = r"\left(#0-#1\right)", symbols.row_loss(network, target.sample, step)

    def dropped_symbol(unit: Mark) -> str:
        return mean_tex(traced) + symbols.derivative(loss, traced.symbol(target, unit))

    return Arriving(
        kept,
        lambda k: fill(form, traced.symbol(target, k, True), dropped_symbol(k)),
        lambda k: computed(kept[k], form, traced.factor(target, k, True), Factor(float(dropped[k]), dropped_symbol(k))),
    )


def gradient_runs(traced: Traced, spot: Spot, unit: int, most: int, *, expand: bool = True) -> list[Run]:
    """∂L/∂ of a quantity, an input or an initial state."""
    first = first_gradient(traced, spot, unit)
    wires = [wire for wire in wires_from(traced.network, spot) if carries_back(traced, wire)]
    runs = [wire_run(traced, wire, unit, most if expand and len(wires) == 1 and not first else 0) for wire in wires]
    return [single(*first), *runs] if first else runs


def wire_run(traced: Traced, wire: Wire, unit: int, most: int) -> Run:
    """With `most`, the gradient that an activation multiplies is written out too, as in σ′(z) Σₖ wₖᵢ ∂C/∂zₖ."""
    back, slopes, link = arriving(traced, wire), traced.slopes(wire), wire.link
    if link.mixes:
        column = slopes[:, unit]
        sign, k = over("k", len(column))
        local = (
            symbols.parameter(traced.network, wire.layer, link.matrix, k, unit)
            if link.matrix
            else symbols.derivative(traced.symbol(wire.target, k), traced.symbol(wire.source, unit))
        )
        return Run(
            rf"{sign}{local}\,{back.symbol(k)}",
            column * back.values,
            lambda to: [*traced.slope_factors(wire, unit, to, column[to]), back.factor(to)],
        )
    local_factors, incoming = traced.slope_factors(wire, unit, unit, slopes[unit]), back.factor(unit)
    run = single(*local_factors, incoming)
    if not (most and link.function and incoming.of):
        return run
    inner = gradient_runs(traced, wire.target, unit, most, expand=False)
    if not inner:
        return run
    rule, incoming.terms = add_up(inner, most)
    # Plain brackets, unlike \left and \right, let a long rule wrap.
    rule = rf"\Bigl[{rule}\Bigr]" if len(inner) > 1 and local_factors else rule
    return run._replace(rule=r"\,".join([*(factor.tex for factor in local_factors), rule]))


def forward_and_backward(traced: Traced, address: Address) -> tuple[Array | None, Array]:
    """The two numbers that meet at a parameter's entry, each `[sample, step]`. A bias has no forward number."""
    assert address.layer is not None
    total, read = use_of(traced.network.layers[address.layer].cell, address.name)
    backward = traced.rows(address.layer, grad(total))[:, :, address.index[0]].T
    return None if read is None else traced.rows(address.layer, read)[:, :, address.index[1]].T, backward


def added_by_row(traced: Traced, address: Address) -> Array:
    forward, backward = forward_and_backward(traced, address)
    return backward if forward is None else forward * backward


def parameter_runs(traced: Traced, address: Address) -> list[Run]:
    """A forward number times a backward number, for each sample and step."""
    network, layer, index = traced.network, address.layer, address.index
    assert layer is not None
    total, read = use_of(network.layers[layer].cell, address.name)
    (by_sample, n), (by_step, t) = over("n", network.samples), over("t", network.steps)
    step = t if network.recurrent else None
    rule = symbols.gradient(network, symbols.quantity(network, layer, total, n, step, index[0]))
    if read is not None:
        source = read_by(network, Spot(layer, total, 0, 0), read)
        if read.endswith(PREVIOUS):
            step = "t-1" if network.steps > 1 else -1
        rule = rf"{symbols.quantity(network, source.layer, source.name, n, step, index[1])}\,{rule}"

    def factors(at: int) -> list[Factor]:
        spot = Spot(layer, total, *divmod(at, network.steps))
        forward = [] if read is None else [traced.factor(read_by(network, spot, read), index[1])]
        return [*forward, traced.factor(spot, index[0], True)]

    return [Run(by_sample + by_step + rule, added_by_row(traced, address).ravel(), factors)]


def sample_shares(traced: Traced, address: Address) -> list[Share]:
    """What each sample adds to a parameter's gradient, over all its steps."""
    network, layer = traced.network, address.layer
    assert layer is not None
    total, _ = use_of(network.layers[layer].cell, address.name)
    added = added_by_row(traced, address)
    totals = added.sum(axis=1)
    kept, shares = largest(totals, MOST_SHARES), []
    for sample in kept:
        spot = Spot(layer, total, sample, largest(added[sample], 1)[0])
        shares.append(Share(float(totals[sample]), sample, address_of(network, spot, address.index[0], True).written()))
    if len(kept) < len(totals):
        shares.append(Share(float(np.delete(totals, kept).sum()), folded=len(totals) - len(kept)))
    return shares
