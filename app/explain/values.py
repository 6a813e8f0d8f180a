"""Spells out a value of the forward pass: its declared equation, for one unit."""

import numpy as np

from ..document import symbols
from ..engine.activations import FUNCTIONS
from ..engine.equations import Activation, Bias, Product, Term
from .explanation import Factor, computed
from .sums import Run, over, single
from .traced import Traced
from .wiring import Spot, address_of, read_by

PLAIN_EXPONENT = 30
"""Beyond this, softmax is written with the largest z taken off, as it is computed."""


def value_runs(traced: Traced, spot: Spot, unit: int) -> list[Run]:
    assert spot.layer is not None
    equation = traced.network.layers[spot.layer].cell.quantities[spot.name]
    if isinstance(equation, Activation):
        return [single(activation_factor(traced, spot, equation, unit))]
    return [term_run(traced, spot, term, unit) for term in equation.terms]


def term_run(traced: Traced, spot: Spot, term: Term, unit: int) -> Run:
    network, layer = traced.network, spot.layer
    assert layer is not None
    if isinstance(term, Bias):
        return single(traced.parameter(layer, term.parameter, unit))
    if isinstance(term, Product):
        return single(*(traced.factor(read_by(network, spot, name), unit) for name in term.reads))
    source = read_by(network, spot, term.of)
    weights = network.layers[layer].parameters[term.parameter][unit]
    sign, j = over("j", len(weights))
    return Run(
        rf"{sign}{symbols.parameter(network, layer, term.parameter, unit, j)}\,{traced.symbol(source, j)}",
        weights * traced.vector(source),
        lambda column: [traced.parameter(layer, term.parameter, unit, column), traced.factor(source, column)],
    )


def activation_factor(traced: Traced, spot: Spot, equation: Activation, unit: int) -> Factor:
    function, source = FUNCTIONS[equation.function], read_by(traced.network, spot, equation.of)
    value, z = traced.vector(spot)[unit], traced.factor(source, unit)
    if equation.function == "linear":
        return z
    if function.elementwise:
        return computed(value, "(1-#0)" if equation.function == "complement" else function.tex + "(#0)", z)
    every, z_k = traced.vector(source), traced.symbol(source, "k")
    others = [address_of(traced.network, source, k).written() for k in range(len(every)) if k != unit]
    top = float(every.max())
    if abs(top) <= PLAIN_EXPONENT:
        total = Factor(float(np.exp(every).sum()), rf"\sum_k e^{{{z_k}}}", None, others)
        return computed(value, r"\frac{e^{#0}}{#1}", z, total)
    total = Factor(float(np.exp(every - top).sum()), rf"\sum_k e^{{{z_k}-z_{{\max}}}}", None, others)
    return computed(value, r"\frac{e^{#0-#2}}{#1}", z, total, Factor(top, r"z_{\max}"))
