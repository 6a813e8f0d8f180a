"""Spells out a value of the forward pass: its operation, for one entry."""

from collections.abc import Callable

import numpy as np

from ..document import symbols
from ..document.address import Number, address_of
from ..engine.arrays import Array, Positions
from ..engine.edges import Edges, Link
from ..engine.folds import FOLDS
from ..engine.scalars import SCALARS
from ..engine.structures import ADD, COPY, MULTIPLY, Apply, Fold, Lookup, Node, Normalise, Product, Total
from .explanation import Factor, Written, computed
from .naming import EveryTerm, Namer, OneTerm, formed, side_by_side
from .sums import Run, add_up, single
from .traced import Traced

PLAIN_EXPONENT = 30
"""Beyond this, softmax is written with the largest z taken off, as it is computed."""
MOST_LISTED, MOST_INNER, MOST_ARGUMENTS = 8, 12, 2500


def run_of(
    traced: Traced,
    values: Array,
    factors: Callable[[Namer], list[Factor]],
    *summed: tuple[Node, Positions],
    letters: str,
) -> Run:
    every = EveryTerm(traced, *summed, letters=letters)
    return Run(every.sign + side_by_side(factors(every)), values, lambda at: factors(OneTerm(traced, at)))


def fraction(count: int) -> Factor:
    return Factor(1 / count, rf"\frac{{1}}{{{count}}}")


def edges_into(traced: Traced, node: Node, positions: Positions | int, argument: int = 0) -> Edges:
    return traced.routes.wiring.before(Link(node, node.as_written, argument), positions)


def value_runs(traced: Traced, number: Number) -> list[Run]:
    node, position = number
    op, args = node.as_written
    if not traced.is_scored(node, np.array([position]))[0]:
        return []
    if isinstance(op, Total):
        return total_runs(traced, args[0])
    if not isinstance(op, Apply | Product | Fold | Normalise):
        return [single(read_factor(traced, number))]
    edges = edges_into(traced, node, position)
    operands = [(arg, edges.operands(at)) for at, arg in enumerate(args)]
    if op == ADD:
        parts = [Number(arg, int(positions[0])) for arg, positions in operands]
        return [
            run
            for part in parts
            for run in (value_runs(traced, part) if is_term(part.node) else [summand(traced, part)])
        ]
    if isinstance(op, Product):
        values = traced.values[args[0]].flat[edges.sources] * edges.slopes
        return [run_of(traced, values, lambda name: [name(*one) for one in operands], *operands[::-1], letters="j")]
    if isinstance(op, Fold):
        return [fold_run(traced, number, op, edges)]
    if isinstance(op, Normalise):
        return softmax_runs(traced, number, edges)
    factors = applied(traced, node, np.array([position]))(OneTerm(traced, 0))
    return [single(*factors)._replace(rule=side_by_side(factors))]


def summand(traced: Traced, part: Number) -> Run:
    """A sum of products inside a function, such as a convolution before its bias, has no name that the reader knows."""
    factor = traced.factor(part)
    if "/" not in part.node.name or not isinstance(part.node.op, Product):
        return single(factor)
    rule, factor.terms = add_up(value_runs(traced, part), MOST_INNER)
    return single(factor)._replace(rule=rule)


def is_term(node: Node) -> bool:
    """Whether it is a part of a built-in layer's sum, and so is written out in its place."""
    return not node.traced and (node.op in (ADD, MULTIPLY) or isinstance(node.op, Product))


def applied(traced: Traced, node: Node, positions: Positions) -> Callable[[Namer], list[Factor]]:
    """The factors of an operation that works entry by entry."""
    op, args = node.as_written
    assert isinstance(op, Apply)
    edges = edges_into(traced, node, positions)
    operands = [(arg, edges.operands(at)) for at, arg in enumerate(args)]
    if op in (MULTIPLY, COPY):
        return lambda name: [name(*one) for one in operands]
    return lambda name: [
        formed(traced.values[node].flat[positions], name, SCALARS[op.name].tex, dict(enumerate(operands)))
    ]


def read_factor(traced: Traced, number: Number) -> Factor:
    """The number that was copied. A position that was computed is named beside it."""
    node, position = number
    for at, arg in enumerate(node.args):
        if len((edges := edges_into(traced, node, position, at)).sources):
            found = traced.factor(Number(arg, int(edges.sources[0])))
            break
    else:
        found = Factor(traced.value(number), r"\text{?}")
    if isinstance(node.op, Lookup):
        indexes = [
            traced.factor(Number(arg, int(edges_into(traced, node, position, at).sources[0])))
            for at, arg in enumerate(node.args)
            if at
        ]
        return Factor(found.value, found.tex, None, [one.of for one in (found, *indexes) if one.of], "#0", [found])
    return found


def addresses(traced: Traced, node: Node, positions: Positions) -> list[Written]:
    source, found, _ = traced.source_of(node, positions[:MOST_ARGUMENTS])
    return [address_of(traced.network, Number(source, at)).written() for at in found.tolist()] if source.traced else []


def mean_of(traced: Traced, x: Node, positions: Positions) -> Factor:
    letter = symbols.node_symbol(traced.network, x)
    return Factor(
        float(traced.values[x].flat[positions].mean()), rf"\overline{{{letter}}}", None, addresses(traced, x, positions)
    )


def fold_run(traced: Traced, number: Number, op: Fold, edges: Edges) -> Run:
    folding, x, positions = FOLDS[op.name], edges.link.source, edges.sources
    values, count = traced.values[x].flat[positions], len(positions)
    if folding.kinked:
        if count <= MOST_LISTED:
            form = rf"{folding.tex}({','.join(f'#{at}' for at in range(count))})"
            return single(
                computed(traced.value(number), form, *(traced.factor(Number(x, at)) for at in positions.tolist()))
            )
        every = EveryTerm(traced, (x, positions))
        tex = rf"{folding.tex}_{{{','.join(every.letters)}}} {every(x, positions).tex}"
        return single(Factor(traced.value(number), tex, None, addresses(traced, x, positions)))
    share = [fraction(count)] if folding.slope or (folding.averages and count > 1) else []
    if folding.slope:
        mean = mean_of(traced, x, positions)
        values = (values - mean.value) ** 2

        def entry(name: Namer) -> list[Factor]:
            return [computed(values[name.at], "(#0-#1)^2", name(x, positions), mean)]
    else:
        inlined = not x.traced and isinstance(x.as_written.op, Apply)
        entry = applied(traced, x, positions) if inlined else lambda name: [name(x, positions)]  # type: ignore[assignment]
    return run_of(
        traced, values / count if share else values, lambda name: share + entry(name), (x, positions), letters="k"
    )


def softmax_runs(traced: Traced, number: Number, edges: Edges) -> list[Run]:
    source, positions = edges.link.source, edges.sources
    every, z = traced.values[source].flat[positions], traced.factor(Number(source, number.position))
    z_k = EveryTerm(traced, (source, positions), letters="k")(source, positions).tex
    others, top = addresses(traced, source, positions[positions != number.position]), float(every.max())
    if abs(top) <= PLAIN_EXPONENT:
        shift, total = [], Factor(float(np.exp(every).sum()), rf"\sum_k e^{{{z_k}}}", None, others)
    else:
        shift = [Factor(top, r"z_{\max}")]
        total = Factor(float(np.exp(every - top).sum()), rf"\sum_k e^{{{z_k}-z_{{\max}}}}", None, others)
    exponent = "#0-#2" if shift else "#0"
    form = rf"\frac{{e^{{{exponent}}}}}{{#1}}" if number.node.function == "softmax" else rf"({exponent}-\ln(#1))"
    return [single(computed(traced.value(number), form, z, total, *shift))]


def total_runs(traced: Traced, losses: Node) -> list[Run]:
    network = traced.network
    if network.loss_rows == 1:
        return value_runs(traced, Number(losses, 0))
    rows = np.arange(network.loss_rows).reshape(-1, network.samples).T.ravel()
    rows = rows[traced.is_scored(losses, rows)]
    mean = [fraction(round(1 / network.scale))] if network.scale != 1 else []
    if not len(rows):
        return []
    run = run_of(
        traced, traced.sweep.losses[rows] * network.scale, lambda name: [name(losses, rows)], (losses, rows), letters=""
    )
    return [Run("".join(one.tex for one in mean) + run.rule, run.values, lambda at: mean + run.factors(at))]
