"""Spells out the loss, and the first gradient that it hands to the backward pass. The numbers are the engine's."""

from typing import NamedTuple

import numpy as np

from ..document import symbols
from ..document.address import Address
from ..engine.losses import LOSSES
from .explanation import Factor, computed, fill
from .sums import Run, over, single
from .traced import Traced
from .wiring import Spot, address_of, is_scored, output_at


class Forms(NamedTuple):
    """#0 is an output and #1 its target. M is the number of outputs."""

    share: str
    """One output's share of C."""
    grad: str
    """∂C/∂output."""
    z_grad: str = "(#0-#1)"
    """∂C/∂z, for a loss that is computed from z."""
    grad_reads_output: bool = True


FORMS = {
    "half_squared_error": Forms(r"\tfrac{1}{2}(#0-#1)^2", "(#0-#1)"),
    "squared_error": Forms("(#0-#1)^2", r"2\cdot (#0-#1)"),
    "mean_squared_error": Forms(r"\tfrac{1}{M}(#0-#1)^2", r"\tfrac{2}{M}(#0-#1)"),
    "absolute_error": Forms(r"\lvert #0-#1\rvert", r"\operatorname{sign}(#0-#1)"),
    "binary_cross_entropy": Forms(
        r"[-#1\cdot \ln(#0)-(1-#1)\cdot \ln(1-#0)]", r"\left(\frac{1-#1}{1-#0}-\frac{#1}{#0}\right)"
    ),
    "cross_entropy": Forms(r"[-#1\cdot \ln(#0)]", r"\left(-\frac{#1}{#0}\right)"),
    "weighted_sum": Forms(r"#1\cdot #0", "#1", grad_reads_output=False),
}


def target_at(spot: Spot) -> Spot:
    return Spot(None, "targets", spot.sample, spot.step)


def loss_at(spot: Spot) -> Spot:
    return Spot(None, "losses", spot.sample, spot.step)


def sized(traced: Traced, form: str) -> str:
    return form.replace("{M}", f"{{{traced.network.layers[-1].units}}}")


def mean_tex(traced: Traced) -> str:
    """The 1/N of a mean with N written out, or nothing where the factor is 1."""
    scale = traced.network.scale
    return "" if scale == 1 else rf"\frac{{1}}{{{round(1 / scale)}}}"


def row_loss_runs(traced: Traced, spot: Spot) -> list[Run]:
    """C of one sample and step, as a sum over the outputs."""
    network = traced.network
    if not is_scored(network, spot):
        return []
    output, target, form = output_at(network, spot), target_at(spot), sized(traced, FORMS[network.loss].share)
    shares, _ = LOSSES[network.loss].score(traced.vector(traced.scored_at(spot)), traced.vector(target))
    sign, k = over("k", len(shares))
    return [
        Run(
            sign + fill(form, traced.symbol(output, k), traced.symbol(target, k)),
            shares,
            lambda unit: [computed(shares[unit], form, traced.factor(output, unit), traced.factor(target, unit))],
        )
    ]


def total_loss_runs(traced: Traced) -> list[Run]:
    network = traced.network
    if network.samples * network.steps == 1:
        return row_loss_runs(traced, Spot(None, "losses", 0, 0))
    scored = np.ones((network.steps, network.samples), bool) if network.scored is None else network.scored
    samples, steps = np.nonzero(scored.T)
    (by_sample, n), (by_step, t) = over("n", network.samples), over("t", network.steps)
    mean = [Factor(network.scale, mean_tex(traced))] if network.scale != 1 else []
    return [
        Run(
            mean_tex(traced) + by_sample + by_step + symbols.row_loss(network, n, t),
            traced.sweep.losses.reshape(scored.shape)[steps, samples] * network.scale,
            lambda at: [*mean, traced.factor(Spot(None, "losses", int(samples[at]), int(steps[at])), None)],
        )
    ]


def weighs_by_target_sum(traced: Traced, spot: Spot) -> bool:
    """After softmax ∂C/∂z is a·Σŷ − ŷ, which is written a − ŷ when the targets add up to 1."""
    after = LOSSES[traced.network.loss].after
    return after == "softmax" and abs(float(traced.vector(target_at(spot)).sum()) - 1) > 1e-15


def first_gradient(traced: Traced, spot: Spot, unit: int) -> list[Factor]:
    """The factors of what the loss at a spot's own step passes to it. There are none unless it reads that spot."""
    network = traced.network
    output, target, scored = output_at(network, spot), target_at(spot), traced.scored_at(spot)
    if spot not in (output, scored) or not is_scored(network, spot):
        return []
    loss, forms = LOSSES[network.loss], FORMS[network.loss]
    given = traced.vector(scored), traced.vector(target)
    operands = traced.factor(output, unit), traced.factor(target, unit)
    if spot != scored:
        assert loss.output_grad
        found = computed(loss.output_grad(*given)[unit], forms.grad, *operands)
    elif spot != output and weighs_by_target_sum(traced, spot):
        others = [address_of(network, target, k).written() for k in range(len(given[1])) if k != unit]
        total = Factor(float(given[1].sum()), rf"{{\textstyle\sum_k}} {traced.symbol(target, 'k')}", None, others)
        found = computed(loss.score(*given)[1][unit], r"(#0\cdot #2-#1)", *operands, total)
    elif forms.grad_reads_output:
        form = sized(traced, forms.grad if spot == output else forms.z_grad)
        found = computed(loss.score(*given)[1][unit], form, *operands)
    else:
        found = operands[1]
    if network.scale == 1:
        return [found]
    return [Factor(network.scale, mean_tex(traced), address_of(network, loss_at(spot), None, True).written()), found]


def loss_grad_runs(traced: Traced, address: Address) -> list[Run]:
    """∂L/∂L, or ∂L/∂C: 1, the 1/N of a mean, or nothing where there is no target."""
    value = traced.at(address).value
    return [single(Factor(value, "1" if value == 1 else mean_tex(traced)))] if value else []
