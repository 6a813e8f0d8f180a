"""What is said in words about a number: what it means, what is striking about it, and its activation's curve."""

from collections.abc import Iterator
from functools import cache
from math import isfinite

import numpy as np

from ..document.address import Address, Kind
from ..engine.activations import FUNCTIONS
from ..engine.equations import Activation, Cell, Product
from ..engine.losses import LOSSES
from ..engine.network import Network
from ..measure.trace import first_overflow
from ..messages import Message, message
from ..time.triangle import use_of
from .explanation import Curve, Factor, sentence
from .gradients import carries_back, dropped_step, forward_and_backward, steps_over
from .losses import loss_at, target_at
from .traced import CONSTANT_SLOPES, Traced
from .users import wires_into
from .wiring import Spot, Wire, is_cut, is_scored, links, output_at, spot_of, wires_from

SATURATED = 0.1
"""A unit is saturated below this share of its function's steepest slope."""
CURVE_REACH, CURVE_POINTS = 5.0, 161


def meaning(network: Network, address: Address, kind: Kind) -> Message:
    side = "grad" if address.grad else "value"
    name: str = kind
    if kind == "loss" and not address.grad and network.samples * network.steps > 1:
        name = network.reduction
    elif kind == "losses" and network.recurrent:
        name = "step_loss"
    elif address.layer is not None and kind == "parameter":
        name = "weight" if len(address.index) == 2 else "bias"
        name += "_shared" if address.grad and network.samples * network.steps > 1 else ""
    elif address.layer is not None and kind == "quantity":
        cell = network.layers[address.layer].cell
        last = address.layer == len(network.layers) - 1 and address.name == cell.output
        name = "output" if last and not cell.states else role(cell, address.name)
    return sentence(f"meaning.{side}.{name}", loss=message(f"loss.{network.loss}"))


def role(cell: Cell, name: str) -> str:
    """What a quantity is for, as far as its equation and its readers tell."""
    equation = cell.quantities[name]
    if name in cell.states:
        return "hidden" if name == cell.output else "memory"
    if not isinstance(equation, Activation):
        return "gated" if all(isinstance(term, Product) for term in equation.terms) else "sum_of_inputs"
    if equation.function == "complement":
        return "complement"
    if equation.of in cell.states:
        return "readout"
    if any(link.partner for link in links(cell).get(name, ())):
        return "gate" if equation.function == "sigmoid" else "candidate"
    return "activation"


def activation_near(traced: Traced, spot: Spot, grad: bool) -> Wire | None:
    """The activation that reads a number or, for a value, the one that gave it."""
    wires = ([] if grad else wires_into(traced, spot)) + wires_from(traced.network, spot)
    return next((wire for wire in wires if wire.link.function not in (None, *CONSTANT_SLOPES)), None)


def slope_at(traced: Traced, wire: Wire, unit: int) -> float:
    return float(traced.slopes(wire)[(unit, unit) if wire.link.mixes else unit])


def curve(traced: Traced, wire: Wire, unit: int) -> Curve | None:
    """The unit's output as its z moves and the other units' stay."""
    assert wire.link.function
    every, function = traced.vector(wire.source), FUNCTIONS[wire.link.function]
    reach = max(CURVE_REACH, 1.25 * float(np.abs(every if wire.link.mixes else every[unit]).max()))
    if not (reach < 1e300 and isfinite(every[unit])):
        return None
    # Half of the points stay near 0, so that the bend is drawn well however far out z lies.
    z = np.union1d(np.linspace(-reach, reach, CURVE_POINTS // 2), np.linspace(-CURVE_REACH, CURVE_REACH, CURVE_POINTS))
    moved = np.tile(every, (len(z), 1))
    moved[:, unit] = z
    a, value = function.apply(moved)[:, unit].copy(), float(traced.vector(wire.target)[unit])
    return Curve(wire.link.function, z, a, traced.factor(wire.source, unit), value, slope_at(traced, wire, unit))


@cache
def steepest(name: str) -> float:
    function = FUNCTIONS[name]
    z = np.linspace(-CURVE_REACH, CURVE_REACH, CURVE_POINTS)
    return float(function.slope(z, function.apply(z)).max()) if function.elementwise else 0.25


def percent(share: float) -> str:
    text = f"{100 * abs(share):.2g}"
    return text.replace("e-0", "e-").replace("-", "−")


def about(note: Message, factor: Factor) -> Message:
    return note | {"about": factor}


def activation_notes(traced: Traced, wire: Wire, unit: int) -> Iterator[Message]:
    name, z = wire.link.function, traced.factor(wire.source, unit)
    assert name
    slope = slope_at(traced, wire, unit)
    if FUNCTIONS[name].kinked and z.value == 0:
        yield sentence("note.at_kink", slope=f"{slope:g}")
    elif FUNCTIONS[name].kinked and slope == 0:
        everywhere = bool((traced.rows(wire.layer, wire.source.name)[:, :, unit] <= 0).all())
        yield about(sentence("note.dead" if everywhere else "note.off"), z)
    elif abs(slope) < SATURATED * steepest(name):
        if steps_over(traced, wire) and is_scored(traced.network, wire.source):
            yield sentence("note.saturated_harmless")
        else:
            key = "note.leaking" if FUNCTIONS[name].kinked else "note.saturated"
            yield sentence(key, percent=percent(slope))


def notes(traced: Traced, address: Address, kind: Kind, value: float) -> Iterator[Message]:
    network = traced.network
    overflow = None if isfinite(value) else first_overflow(traced.numbers)
    if overflow:
        began = overflow["message"]
        yield about(sentence(began["key"], **began["args"]), traced.at(Address.read(overflow["of"])))
    if kind == "parameter":
        yield from parameter_notes(traced, address)
        return
    if kind in ("loss", "losses") and traced.sweep.from_z and not address.grad:
        yield sentence("note.from_z")
    if kind == "loss":
        return
    spot = spot_of(network, address)
    if kind in ("losses", "targets"):
        yield from () if is_scored(network, spot) else (sentence("note.no_target"),)
        return
    wire = activation_near(traced, spot, address.grad)
    if wire:
        yield from activation_notes(traced, wire, address.index[-1])
    if address.grad:
        yield from gradient_notes(traced, spot, address.index[-1])


def gradient_notes(traced: Traced, spot: Spot, unit: int) -> Iterator[Message]:
    network = traced.network
    wires = wires_from(network, spot)
    # The rule of ∂C/∂z writes out that of ∂C/∂a, so it takes the same notes.
    through = wires[0].target if len(wires) == 1 and wires[0].link.function else spot
    wires += wires_from(network, through)
    if any(is_cut(network, wire) for wire in wires):
        yield sentence("note.cut", step=spot.step + 2)
    steps = {dropped_step(traced, wire) for wire in wires if carries_back(traced, wire)}
    for step in steps - {None}:
        assert step is not None
        yield sentence("note.window", step=step + 1, steps=step - spot.step)
    output = output_at(network, spot)
    if output not in (spot, through):
        return
    if not is_scored(network, spot):
        yield sentence("note.no_target")
        return
    if traced.sweep.from_z:
        yield sentence("note.stepped_over" if spot == output else "note.slope_cancels")
    if LOSSES[network.loss].kinked and traced.vector(output)[unit] == traced.vector(target_at(spot))[unit]:
        yield sentence("note.at_kink", slope="0")
    alone = network.samples * network.steps == 1
    loss = traced.at(Address(name="loss")) if alone else traced.factor(loss_at(spot), None)
    yield about(sentence("note.starts"), loss)


def parameter_notes(traced: Traced, address: Address) -> Iterator[Message]:
    network = traced.network
    assert address.layer is not None
    layer = network.layers[address.layer]
    if address.name in layer.frozen:
        yield sentence("note.frozen")
    if not address.grad:
        return
    forward, backward = forward_and_backward(traced, address)
    total = Spot(address.layer, use_of(layer.cell, address.name)[0], 0, 0)
    wire, unit = activation_near(traced, total, True), address.index[0]
    if forward is not None and not forward.any():
        yield sentence("note.zero_input")
    elif not backward.any():
        yield sentence("note.zero_backward")
    if wire and (backward.size == 1 or not backward.any()):
        yield from activation_notes(traced, wire, unit)
    if network.truncation and network.truncation.steps < network.steps:
        yield sentence("note.truncated")
