"""The slips that are made with a function of one argument: in its slope, and in the base of a logarithm."""

from collections.abc import Callable, Iterator
from functools import partial
from math import e, log

import numpy as np

from ...engine.arrays import Array
from ...engine.folds import NORMALISERS
from ...engine.scalars import ACTIVATIONS, SCALARS
from ...engine.structures import Apply, Node, Normalise
from ..spots import Site
from ..varying.variation import Change, View
from .slip import Equations, Nested, Slip, instead, ones, scaled

BASES = {"log": e, "log_softmax": e, "log2": 2.0, "log10": 10.0}
BASES_TAKEN = {"ln": e, "log₁₀": 10.0, "log₂": 2.0}


def about_function(equations: Equations, node: Node, key: str, site: Site, change: Change) -> Slip:
    """The sentences speak of σ′(z) only if the function is an activation."""
    if node.function in ACTIVATIONS:
        return equations.slip(key, site, change, node, Nested((node.function,)))
    key = key if "." in key else f"{key}.function"
    return equations.slip(key, site, change, node, Nested((node.function,)), function=equations.text(node))


def taken_at_output(node: Node, view: View, grad: Array | None = None) -> Array:
    return view.share(node, 0, {0: view[node], 1: view.value(node, {0: view[node]})}, grad)


def in_function(equations: Equations, a: Node, op: Apply) -> Iterator[Slip]:
    (z,), slope, slip = a.as_written.args, Site("slope", a), partial(about_function, equations, a)
    yield slip("no_slope", slope, ones)
    yield slip("slope_at_a", slope, lambda values, view: taken_at_output(a, view, ones(values, view)))
    if from_result := SCALARS[op.name].from_result:
        yield slip("slope_formula", slope, instead(lambda view: from_result(view[z])))
        yield slip("slope_twice", slope, lambda values, _: values * values)
    if op.name in ACTIVATIONS:
        yield from other_slopes(equations, a, op)
    if op.name == "sigmoid":
        yield equations.slip("sign.exponent", Site("value", a), lambda values, _: 1 - values, a)
    if op.name == "square":
        yield slip("half.square", slope, scaled(0.5))


def other_slopes(equations: Equations, a: Node, op: Apply) -> Iterator[Slip]:
    """The slopes that are learnt by heart, as formulas of the output, get used for other activations."""

    def slips(name: str, from_result: Callable[[Array], Array]) -> Iterator[Slip]:
        def at_argument(view: View) -> Array:
            Apply(name).value(view[a.args[0]], out=(result := np.empty(view[a].shape)))
            return from_result(result)

        ways = {"formula": lambda view: from_result(view[a]), "argument": at_argument}
        for way, slope in ways.items():
            names = {"used": name, "function": op.name}
            yield equations.slip(f"other_slope.{way}", Site("slope", a), instead(slope), a, (op.name, name), **names)

    for name, other in SCALARS.items():
        if other.from_result and name != op.name:
            yield from slips(name, other.from_result)


def in_logarithm(equations: Equations, node: Node) -> Iterator[Slip]:
    own, share = BASES.get(node.function or ""), Site("share", node)
    for name, base in (BASES_TAKEN if own else {}).items():
        if own and base != own:
            factor = log(own) / log(base)
            yield equations.slip("log_base.value", Site("value", node), scaled(factor), node, name, used=name)
            yield equations.rescaled("log_base.both", share, factor, name, used=name)
            if base == e:
                yield equations.slip("log_base.slope", share, scaled(factor), node)


def in_normaliser(equations: Equations, a: Node, op: Normalise) -> Iterator[Slip]:
    def own_slope(view: View) -> Array:
        u, p = NORMALISERS[op.name].parts(op.axis, view[a.args[0]], view[a])
        return np.asarray(u * (1 - p))

    if a.function:
        share, slip = Site("share", a), partial(about_function, equations, a)
        yield slip("no_slope", share, instead(lambda view: view.grad(a)))
        yield slip("missed_path.softmax", share, instead(lambda view: view.grad(a) * own_slope(view)))
        yield equations.slip("no_upstream", share, instead(own_slope), a.args[0], Nested((op.name, 0)))
        yield slip("slope_at_a", share, instead(partial(taken_at_output, a)))
