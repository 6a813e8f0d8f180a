"""A network's data, equations and parameters as TeX: all that is needed to work it out by hand."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import isfinite, isnan

from ..document import symbols
from ..engine.activations import FUNCTIONS
from ..engine.arrays import Array
from ..engine.equations import INPUT, PREVIOUS, Activation, Matrix, Product, Term
from ..engine.network import Network
from ..explain.update import LETTERS
from ..messages import Message, message
from ..train.descent import Layout, State

GIVEN_DIGITS = 7
WIDEST_MATRIX = 60
"""In characters. A wider matrix is written a row at a time, so that it can break across lines."""


@dataclass
class Given:
    title: Message
    formulas: list[str]


def number_tex(value: float, digits: int) -> str:
    if not isfinite(value):
        return r"\text{NaN}" if isnan(value) else r"\infty" if value > 0 else r"-\infty"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 6:
        return f"{value:.0f}"
    return rf"{mantissa}\times 10^{{{int(exponent)}}}" if exponent else mantissa


def vector_tex(values: Array, reach: int) -> str:
    entries = [number_tex(value, GIVEN_DIGITS) for value in values[:reach]] + [r"\ldots"] * (len(values) > reach)
    return entries[0] if len(entries) == 1 else "(" + r",\allowbreak\ ".join(entries) + ")"


def array_tex(tex: str, values: Array, reach: int) -> list[str]:
    if values.ndim == 1 or values.size == 1:
        return [f"{tex} = {vector_tex(values.ravel(), reach)}"]
    if max(values.shape) <= min(reach, 10):
        rows = [" & ".join(number_tex(value, GIVEN_DIGITS) for value in row) for row in values]
        if max(map(len, rows)) <= WIDEST_MATRIX:
            return [tex + r" = \begin{pmatrix}" + r"\\ ".join(rows) + r"\end{pmatrix}"]
    each = [rf"({tex})_{{{k + 1},:}} = {vector_tex(row, reach)}" for k, row in enumerate(values[:reach])]
    return each + [r"\ldots"] * (len(values) > reach)


def equations_tex(network: Network, at: int) -> Iterator[str]:
    def read(name: str) -> str:
        step = None if not network.recurrent else "t-1" if name.endswith(PREVIOUS) else "t"
        if name != INPUT:
            return symbols.quantity(network, at, name.removesuffix(PREVIOUS), step=step)
        if at == 0:
            return symbols.quantity(network, None, "inputs", step=step)
        return symbols.quantity(network, at - 1, network.layers[at - 1].cell.output, step=step)

    def term_tex(term: Term) -> str:
        if isinstance(term, Product):
            return rf"{read(term.left)} \odot {read(term.right)}"
        return symbols.parameter(network, at, term.parameter) + (read(term.of) if isinstance(term, Matrix) else "")

    for equation in network.layers[at].cell.equations:
        if isinstance(equation, Activation):
            form = {"linear": "{1}", "complement": "{0}{1}"}.get(equation.function, "{0}({1})")
            yield f"{read(equation.name)} = " + form.format(FUNCTIONS[equation.function].tex, read(equation.of))
        else:
            yield f"{read(equation.name)} = " + " + ".join(map(term_tex, equation.terms))


def memory_tex(network: Network, state: State, reach: int) -> Iterator[str]:
    """What the optimizer remembers of each parameter that it moves, as the update's explanation names it."""
    layout = Layout(network.layers)
    for kind, flat in sorted(state.memory.items()):
        for at, (layer, arrays) in enumerate(zip(network.layers, layout.views(flat), strict=True)):
            for name in (name for name in arrays if name not in layer.frozen):
                tex = rf"{LETTERS[kind]}_{{\text{{old}}}}[{symbols.parameter(network, at, name)}]"
                yield from array_tex(tex, arrays[name], reach)


def givens(network: Network, reach: int, state: State | None = None) -> list[Given]:
    """Long lists end in dots after `reach` entries."""
    samples, steps = range(min(network.samples, reach)), range(min(network.steps, reach))
    data = [
        f"{symbols.quantity(network, None, name, sample, step if network.recurrent else None)}"
        f" = {vector_tex(array[step, sample], reach)}"
        for name, array in (("inputs", network.inputs), ("targets", network.targets))
        if array is not None
        for sample, step in product(samples, steps)
        if name == "inputs" or network.scored is None or network.scored[step, sample]
    ]
    found = [Given(message("sheet.data"), data + [r"\ldots"] * (max(network.samples, network.steps) > reach))]
    for at, layer in enumerate(network.layers):
        formulas = list(equations_tex(network, at))
        for name, values in layer.parameters.items():
            formulas += array_tex(symbols.parameter(network, at, name), values, reach)
        for name, values in layer.initial.items():
            for sample, row in enumerate(values[:reach]) if values.ndim == 2 else [(None, values)]:
                formulas.append(f"{symbols.quantity(network, at, name[:-1], sample, -1)} = {vector_tex(row, reach)}")
        key = "sheet.frozen" if layer.frozen else "place.layer"
        found.append(Given(message(key, layer=at + 1, names=", ".join(layer.frozen)), formulas))
    if state and state.memory:
        found.append(Given(message("sheet.memory"), list(memory_tex(network, state, reach))))
    return found
