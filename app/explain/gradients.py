"""Spells out a gradient by the chain rule: upstream times local, for each place that the number was taken to."""

from dataclasses import replace

import numpy as np

from ..document import symbols
from ..document.address import Number, address_of, coordinates
from ..engine.arrays import Array
from ..engine.structures import ADD, Node
from .explanation import Factor, Share, Step, computed, product
from .naming import EveryTerm, Namer, OneTerm, side_by_side
from .routes import Route
from .slopes import slope_factors
from .sums import Run, add_up, largest, single
from .traced import Traced
from .values import fraction

MOST_SHARES = 64
MOST_LOCAL_SLOPES = 4


def by_sample(traced: Traced, route: Route) -> Route:
    """People go through the steps of one sample, and then the next."""
    if route.target.rows != "step" or traced.network.samples == 1:
        return route
    return route.only(np.argsort(route.targets // route.target.size % traced.network.samples, kind="stable"))


def ends_the_pass(traced: Traced, route: Route) -> bool:
    return route.target in (traced.graph.losses, traced.graph.loss)


def seen_as(traced: Traced, node: Node) -> Node:
    """Inside a function, what only has a bias added to it has the gradient of that sum, which has the better name."""
    users = [link.target for link in traced.routes.wiring.out_of[node]] if "/" in node.name else []
    alike = len(users) == 1 and (users[0].op, users[0].shape, users[0].rows) == (ADD, node.shape, node.rows)
    return users[0] if alike and users[0].named else node


def upstream_factor(traced: Traced, route: Route, name: Namer, values: Array) -> list[Factor]:
    """The gradient that comes back along an edge. That of a loss is left out where it is 1."""
    network, value = traced.network, float(values[name.at])
    if ends_the_pass(traced, route) and (network.scale == 1 or route.target is traced.graph.loss):
        return []
    whole = name(route.target, route.targets, True)
    if (line := seen_as(traced, route.target)) is not route.target:
        whole = replace(whole, tex=name(line, route.targets, True).tex)
    if ends_the_pass(traced, route):
        return [Factor(value, fraction(round(1 / network.scale)).tex, whole.of)]
    sample, step, _ = coordinates(network, Number(route.target, int(route.targets[name.at])))
    if traced.steps_over(route.target):
        others = rf"t>{step + 1}" if step is not None and route.target in traced.graph.previous else r"\setminus\ln"
        return [Factor(value, rf"\left.{whole.tex}\right|_{{{others}}}", None, [whole.of or {}])]
    if (last := traced.dropped_step(route)) is None:
        return [whole]
    # The difference is shown, but its value is the sum of what is kept: subtracting would lose a small remainder.
    mean = "" if network.scale == 1 else fraction(round(1 / network.scale)).tex
    tex = mean + symbols.derivative(symbols.row_loss(network, sample, last), name(route.target, route.targets).tex)
    dropped = Factor(float(traced.window[route.target][1].flat[route.targets[name.at]]), tex)
    return [computed(value, r"\left(#0-#1\right)", whole, dropped)]


def local_factors(traced: Traced, route: Route, name: Namer) -> list[Factor]:
    """In typed equations a slope of 1 is written too, since to see it is to see that + copies."""
    found = slope_factors(traced, route, name)
    return found or ([Factor(1.0, "1")] if traced.is_typed(route.target) or route.target is traced.graph.loss else [])


def route_run(traced: Traced, route: Route) -> Run:
    upstream = traced.upstream(route)

    def factors(name: Namer) -> list[Factor]:
        local, back = local_factors(traced, route, name), upstream_factor(traced, route, name, upstream)
        return (back + local if ends_the_pass(traced, route) else local + back) or [Factor(1.0, "1")]

    every = EveryTerm(traced, (route.target, route.targets))
    rule = side_by_side(factors(every))
    sign = "".join(rf"\sum_{{{letter}}} " for letter in every.letters)
    return Run(sign + rule, route.slopes * upstream, lambda at: factors(OneTerm(traced, at)))


def gradient_runs(traced: Traced, number: Number, most: int = 0) -> list[Run]:
    """With `most`, the gradient that a built-in activation multiplies is written out too: σ′(z) Σₖ wₖᵢ ∂C/∂zₖ."""
    graph = traced.graph
    if number.node in (graph.loss, graph.losses):
        value = traced.value(number, True)
        return [single(Factor(1.0, "1") if value == 1 else fraction(round(1 / value)))] if value else []
    routes = [by_sample(traced, route) for route in traced.onward(number)]
    routes.sort(key=lambda route: (not ends_the_pass(traced, route), route.crosses_steps))
    runs = [route_run(traced, route) for route in routes]
    if not (most and len(routes) == 1 == len(runs[0].values) and routes[0].target.function):
        return runs
    *local, incoming = runs[0].factors(0)
    if traced.is_typed(routes[0].target) or not incoming.of:
        return runs
    if not (inner := gradient_runs(traced, Number(routes[0].target, int(routes[0].targets[0])))):
        return runs
    rule, incoming.terms = add_up(inner, most)
    # Plain brackets, unlike \left and \right, let a long rule wrap.
    rule = rf"\Bigl[{rule}\Bigr]" if len(inner) > 1 and local else rule
    return [single(*local, incoming)._replace(rule=r"\,".join([*(factor.tex for factor in local), rule]))]


def local_slopes(traced: Traced, number: Number) -> list[Step] | None:
    """Each slope on a line of its own, where a number of typed equations has only a few."""
    routes = [route for route in traced.onward(number) if not ends_the_pass(traced, route)]
    if not routes or sum(len(route.slopes) for route in routes) > MOST_LOCAL_SLOPES:
        return None
    steps = []
    for route in (route for route in routes if traced.is_typed(route.target)):
        for name in (OneTerm(traced, at) for at in range(len(route.slopes))):
            factors = local_factors(traced, route, name)
            tex = symbols.derivative(name(route.target, route.targets).tex, traced.factor(number).tex)
            steps.append(Step(float(route.slopes[name.at]), tex, side_by_side(factors), [product(*factors)]))
    return steps or None


def sample_shares(traced: Traced, number: Number) -> list[Share] | None:
    """What each sample adds to a parameter's gradient, over all its steps, if it is used sample by sample."""
    network, routes = traced.network, list(traced.onward(number))
    if not routes or any(route.target.rows == "shared" for route in routes):
        return None
    added = [route.slopes * traced.upstream(route) for route in routes]
    owners = [route.targets // route.target.size % network.samples for route in routes]
    totals = np.bincount(np.concatenate(owners), np.concatenate(added), network.samples)
    kept, shares = largest(np.asarray(totals, np.float64), MOST_SHARES), []
    for sample in kept:
        own = np.flatnonzero(owners[0] == sample)
        main = len(own) and Number(routes[0].target, int(routes[0].targets[own[largest(added[0][own], 1)[0]]]))
        shares.append(Share(float(totals[sample]), sample, address_of(network, main, True).written() if main else None))
    if len(kept) < len(totals):
        shares.append(Share(float(np.delete(totals, kept).sum()), folded=len(totals) - len(kept)))
    return shares
