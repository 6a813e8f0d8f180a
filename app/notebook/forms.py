"""What a trace, an explanation and a check say when they are printed. Whatever their size, it is about a screenful."""

from math import isnan
from typing import Any

import numpy as np

from ..check.marking import Checked, MarkedArray
from ..check.solution import Speller
from ..document.printing import Formula, Sheet, Symbol, Table
from ..document.symbols import symbol
from ..engine.arrays import Array
from ..engine.compile.readout import LayerTrace
from ..explain.explanation import Explanation, Term, number_tex
from ..measure.gradcheck import GradientCheck
from ..measure.trace import Trace
from ..messages import say
from ..readable import form_of

DIGITS = 4
MOST_NUMBERS = 48
"""In an array that is written out whole."""
MOST_ROWS = 40
MOST_TERMS = 6


def number(value: float) -> str:
    return f"{value + 0.0:.{DIGITS}g}"


def numbers(array: Array | None) -> str:
    """Each to its own digits, so that a small gradient beside a large one does not read as 0."""
    if array is None:
        return ""
    if array.size > MOST_NUMBERS:
        undefined = int(np.isnan(array).sum())
        if undefined == array.size:
            return "all nan"
        return f"{number(np.nanmin(array))} to {number(np.nanmax(array))}" + f", {undefined:,} nan" * bool(undefined)
    width = max((len(number(value)) for value in array.flat), default=0)
    text = np.array2string(
        array, 48, formatter={"float_kind": lambda value: number(float(value)).rjust(width)}, threshold=array.size
    )
    return text.replace("\n\n", "\n")


def shortened(heads: list[str], rows: list[list[str]]) -> list[str | Formula | Table]:
    return [Table(heads, rows[:MOST_ROWS]), *[f"… and {len(rows) - MOST_ROWS:,} more."] * (len(rows) > MOST_ROWS)]


@form_of.register
def _(trace: Trace) -> Sheet:
    title = trace.network and trace.network.about.get("title")
    outcome = "forward only" if trace.loss is None else f"loss = {number(trace.loss)}"
    rows: list[list[Any]] = []

    def add(place: str, layer: LayerTrace) -> None:
        for at, (name, value) in enumerate(layer.values.items()):
            rows.append(["" if at else place, name, str(np.shape(value)), value, layer.grads.get(name)])

    for at, layer in enumerate(trace.layers):
        add(f"layers[{at}]", layer)
    if trace.loss_layer:
        add("loss_layer", trace.loss_layer)
    if trace.losses is not None and trace.input_grads is not None:
        rows.append(["losses", "", str(trace.losses.shape), trace.losses, None])
        rows.append(["input_grads", "", str(trace.input_grads.shape), None, trace.input_grads])
    # Only the rows that are shown are worth going through.
    cells = [[*row[:3], *map(numbers, row[3:])] if at < MOST_ROWS else [] for at, row in enumerate(rows)]
    heads = ["", "name", "shape", "values", "grads"][: 4 if trace.loss is None else 5]
    table = shortened(heads, [row[: len(heads)] for row in cells])
    return Sheet(f"Trace of {title}: {outcome}" if title else f"Trace: {outcome}", [*trace.warnings, *table])


def largest(terms: list[Term]) -> tuple[list[Term], list[Term]]:
    """The terms that are written out, in their order, and the others."""
    order = sorted(range(len(terms)), key=lambda at: (bool(terms[at].folded), -abs(terms[at].value)))
    kept = order[:MOST_TERMS] if len(terms) > MOST_TERMS + 1 else order
    return [terms[at] for at in sorted(kept)], [term for at, term in enumerate(terms) if at not in kept]


@form_of.register
def _(found: Explanation) -> Sheet:
    speller, (shown, others) = Speller(DIGITS), largest(found.terms)
    working = speller.sum(shown, False)
    if others:
        working += f" + {speller.operand(sum(term.value for term in others))}"
    result = number_tex(found.value, DIGITS)
    sides = [side for side in dict.fromkeys([found.rule, working]) if side not in ("", result, f"({result})")]
    parts: list[str | Formula | Table] = [Formula([found.tex, *sides, result]), say(found.meaning)]
    if others:
        parts.append(f"The last number is the sum of {sum(term.folded or 1 for term in others):,} smaller terms.")
    factors = {factor.tex: factor for term in shown if not term.folded for factor in term.factors}
    named = [[Symbol(tex), number(factor.value)] for tex, factor in factors.items() if factor.of or factor.arguments]
    if found.rule and named:
        parts += shortened(["where", "is"], named)
    return Sheet("Explanation", [*parts, *map(say, found.notes)])


@form_of.register
def _(checked: Checked) -> Sheet:
    network, asked = checked._asked
    right = sum(answer.correct for answer in checked.answers)
    title = f"Check: {right} of {len(checked.answers)} right"
    if checked.first_wrong is not None:
        first = checked.answers[checked.first_wrong]
        where = first.name if isinstance(first, MarkedArray) else f"answers[{checked.first_wrong}]"
        title += f"; the first mistake is in {where}"
    order = list(range(len(checked.answers)))
    if len(order) > MOST_ROWS:
        order.sort(key=lambda at: (at != checked.first_wrong, checked.answers[at].correct))
    rows = []
    for at in order:
        marked = checked.answers[at]
        verdict = "\n".join([marked.msg, *(slip["msg"] for slip in marked.slips[:3])])
        if isinstance(marked, MarkedArray):
            shown = marked.read is not None and marked.difference
            entry = f" at {marked.difference['entry']}" if marked.difference and marked.difference["entry"] else ""
            given = [marked.name, *([number(marked.read or 0) + entry, number(marked.expected)] if shown else ["", ""])]
        else:
            named = [Symbol(symbol(network, asked[at].of)), asked[at].value] if network else ["", ""]
            given = [*named, number(marked.expected)]
        rows.append([f"{at} {'✓' if marked.correct else '✗'}", *given, verdict])
    parts = shortened(["", "number", "answer", "expected", "verdict"], rows)
    if not checked.complete:
        parts.append("The network is too large for every slip to have been tried.")
    return Sheet(title, parts)


@form_of.register
def _(found: GradientCheck) -> Sheet:
    counts = ", ".join(f"{status}: {count:,}" for status, count in found.counts.items() if count)
    summary = f"Of {found.parameters:,} parameters, {found.checked:,} were checked ({counts})."
    if not isnan(found.max_error):
        summary += f" The largest error is {found.max_error:.2g}, and the tolerance {found.tolerance:.2g}."
    rows = [
        [Symbol(entry.tex), number(entry.analytic), number(entry.numeric), f"{entry.error:.2g}", entry.status]
        for entry in found.entries[: 3 if found.ok else None]
    ]
    table = Table(["", "analytic", "numeric", "error", "status"], rows)
    return Sheet(f"Gradient check: {'ok' if found.ok else 'not ok'}", [summary, *map(say, found.notes), table])
