"""Rewrites sibling equations, such as a cell's gates, as one wide equation, so that a step makes fewer NumPy calls."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby

from .activations import FUNCTIONS
from .equations import INPUT, PREVIOUS, Activation, Cell, Equation, Product, Sum, Term


@dataclass
class Fused:
    """Equations that compute the same as a cell's. Positions are counted in blocks of one layer's width."""

    equations: list[Equation]
    stacks: dict[str, list[str]] = field(default_factory=dict)
    """Each wide parameter, and the parameters that lie one under another in it."""
    parts: dict[str, tuple[str, int, int]] = field(default_factory=dict)
    """Each quantity that is a run of columns in a wide one: its name, the first block and the block after the last."""


def joined(names: list[str]) -> str:
    return "|".join(names)


def siblings(cell: Cell) -> list[list[tuple[Sum, Activation]]]:
    """Groups of gates that differ only in their parameters and function, and need nothing from their own step."""
    readers = Counter(name.removesuffix(PREVIOUS) for equation in cell.equations for name in equation.reads)
    groups: dict[tuple[tuple[str, ...], ...], list[tuple[Sum, Activation]]] = {}
    for activation in cell.equations[:-1]:
        if not isinstance(activation, Activation) or not FUNCTIONS[activation.function].elementwise:
            continue
        total = cell.quantities.get(activation.of)
        if (
            isinstance(total, Sum)
            and readers[total.name] == 1
            and activation.name not in cell.states
            and not any(isinstance(term, Product) for term in total.terms)
            and all(name == INPUT or name.endswith(PREVIOUS) for name in total.reads)
        ):
            groups.setdefault(tuple(term.reads for term in total.terms), []).append((total, activation))
    return [sorted(group, key=lambda gate: gate[1].function) for group in groups.values() if len(group) > 1]


def fuse(cell: Cell) -> Fused:
    fused = Fused([])
    for gates in siblings(cell):
        sums = [total for total, _ in gates]
        wide = joined([total.name for total in sums])
        terms: list[Term] = []
        for alike in zip(*(total.terms for total in sums), strict=True):
            names = [term.parameter for term in alike if not isinstance(term, Product)]
            fused.stacks[joined(names)] = names
            terms.append(replace(alike[0], parameter=joined(names)))
        fused.equations.append(Sum(wide, tuple(terms)))
        fused.parts |= {total.name: (wide, at, at + 1) for at, total in enumerate(sums)}

        start = 0
        for function, run in groupby((activation for _, activation in gates), lambda gate: gate.function):
            activations = list(run)
            name, of = joined([a.name for a in activations]), joined([a.of for a in activations])
            fused.equations.append(Activation(name, function, of))
            if of != wide:
                fused.parts[of] = (wide, start, start + len(activations))
            if len(activations) > 1:
                fused.parts |= {a.name: (name, at, at + 1) for at, a in enumerate(activations)}
            start += len(activations)

    done = {*fused.parts, *(equation.name for equation in fused.equations)}
    fused.equations += [equation for equation in cell.equations if equation.name not in done]
    return fused
