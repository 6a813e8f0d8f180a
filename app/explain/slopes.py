"""The local slope of an edge, as factors: the formula of the tables, with this network's numbers in its places."""

from functools import lru_cache

import numpy as np

from ..document.symbols import word_tex
from ..engine.edges import Link
from ..engine.folds import FOLDS
from ..engine.scalars import SCALARS, Formula, Operand
from ..engine.structures import Apply, Fold, Normalise, Product
from ..notations import notation
from .explanation import Factor, computed
from .naming import EveryTerm, Namer, formed, placed
from .routes import Hop, Route
from .traced import Traced
from .values import addresses, edges_into, fraction, mean_of


def slope_factors(traced: Traced, route: Route, name: Namer) -> list[Factor]:
    """They multiply to the slope of one edge of the route. A slope that is always 1 has none."""
    return [factor for hop in route.hops for factor in factors_of_hop(traced, hop, name)]


def reads_of(link: Link) -> list[int]:
    """The operands that the slope along a link is made of: arguments, and after those the result."""
    op = link.rule.op
    return operands_of_slope(op, link.argument) if isinstance(op, Apply | Product | Fold | Normalise) else []


@lru_cache(maxsize=1024)
def operands_of_slope(op: Apply | Product | Fold | Normalise, argument: int) -> list[int]:
    if isinstance(op, Apply):
        slope = SCALARS[op.name].slopes[argument]
        return (
            placed(slope.tex) if isinstance(slope, Formula) else [slope.position] if isinstance(slope, Operand) else []
        )
    if isinstance(op, Product):
        return [1 - argument]
    if isinstance(op, Fold):
        return [at for at in placed(FOLDS[op.name].slope_tex) if at < 2]
    return {"cross_entropy": [1, 2]}.get(op.name, [1])


def factors_of_hop(traced: Traced, hop: Hop, name: Namer) -> list[Factor]:
    link, (op, args) = hop.link, hop.link.rule
    if isinstance(op, Normalise):
        return [normaliser_factor(traced, hop, op, name)]
    operands = {at: ((*args, link.target)[at], hop.operands(at)) for at in reads_of(link)}
    if isinstance(op, Apply):
        slope = SCALARS[op.name].slopes[link.argument]
        if isinstance(slope, Formula):
            return [formed(hop.slopes, name, slope.tex, operands)]
        if isinstance(slope, float):
            return [] if slope == 1 else [Factor(slope, f"({slope:g})")]
    if not isinstance(op, Fold):
        return [name(*operand) for operand in operands.values()]
    folding, count = FOLDS[op.name], traced.values[args[0]].size // traced.values[link.target].size
    form = folding.slope_tex.replace("{n}", str(count))
    if "#2" in form:
        mean = mean_of(traced, args[0], edges_into(traced, link.target, int(hop.targets[name.at])).sources)
        return [computed(hop.slopes[name.at], form.replace("#2", "#1"), name(*operands[0]), mean)]
    if not form:
        return [fraction(count)] if folding.averages and count > 1 else []
    # Those that tie for a maximum share its gradient.
    slope = float(hop.slopes[name.at])
    ties = [fraction(round(1 / slope))] if 0 < slope < 1 and not name.general else []
    return [*ties, formed(float(slope > 0), name, form, operands)]


def has_whole_target(traced: Traced, hop: Hop, at: int) -> bool:
    """After softmax ∂C/∂z is a·Σy* − y*, which is written a − y* when the targets add up to 1."""
    target = hop.link.rule.args[2]
    return bool(
        abs(traced.values[target].reshape(-1, target.shape[-1])[hop.sources[at] // target.shape[-1]].sum() - 1) <= 1e-15
    )


def normaliser_factor(traced: Traced, hop: Hop, op: Normalise, name: Namer) -> Factor:
    args, value, sources = hop.link.rule.args, hop.slopes[name.at], hop.sources
    same = sources[name.at] == hop.targets[name.at]
    own = name((*args, hop.link.target)[1], sources)
    if op.name == "cross_entropy":
        target = name(args[2], sources)
        if has_whole_target(traced, hop, name.at):
            return computed(value, "(#0-#1)", own, target)
        width, position = args[2].shape[-1], int(sources[name.at])
        row = np.arange(width) + position // width * width
        tex = rf"{{\textstyle\sum_k}} {EveryTerm(traced, (args[2], row), letters='k')(args[2], row).tex}"
        total = Factor(
            float(traced.values[args[2]].flat[row].sum()), tex, None, addresses(traced, args[2], row[row != position])
        )
        return computed(value, r"(#0\cdot #2-#1)", own, target, total)
    p = "e^{#0}" if op.name == "log_softmax" else "#0"
    if name.general and len(sources) > 1:
        assert isinstance(name, EveryTerm)
        place = np.unravel_index(sources[0], traced.values[args[0]].shape)[op.axis]
        change = f"({word_tex(notation().kronecker)}_{{{list(name.letters)[-1]}{place + 1}}}-{p})"
    else:
        change = f"(1-{p})" if same else ""
    if op.name != "softmax":
        return computed(value, change or f"(-{p})", own)
    if same and not (name.general and len(sources) > 1):
        return computed(value, rf"#0\cdot {change}", own)
    other = name(hop.link.target, hop.targets)
    return (
        computed(value, rf"#1\cdot {change}", own, other) if change else computed(value, r"(-#0\cdot #1)", other, own)
    )
