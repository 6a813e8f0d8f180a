"""The TeX symbol of every number, in the lecture's notation. People count from 1, so the marks do too.

A superscript is the layer, followed in brackets by the sample. A subscript is the gate, the step and the unit.
Marks that tell nothing apart are left out: the sample when there is one, and in a recurrent network the layer when
there is one and the unit when there is one.
"""

from ..engine.network import Network
from .address import Address

Mark = int | str | None
"""A position counted from 0, the letter that a sum runs over, or None to leave the mark out."""


def symbol(network: Network, address: Address) -> str:
    """The symbol of a located address."""
    name, index = address.name, address.index
    if address.layer is not None and name in network.layers[address.layer].parameters:
        tex = parameter(network, address.layer, name, *index)
        if address.term:
            t, s = address.term
            return rf"\left.{derivative(row_loss(network, None, t), tex)}\right|_{{s={s + 1}}}"
        if address.updated:
            return rf"\left({tex}\right)_{{\text{{new}}}}" if "_" in tex or "^" in tex else rf"{tex}_{{\text{{new}}}}"
    elif name == "loss":
        tex = total_loss(network)
    elif name == "losses":
        tex = row_loss(network, *index)
    elif address.layer is not None and name in network.layers[address.layer].initial:
        tex = quantity(network, address.layer, name.removesuffix("0"), index[0], -1, index[1])
    else:
        tex = quantity(network, address.layer, name, index[0], index[1] if network.recurrent else None, index[-1])
    return gradient(network, tex) if address.grad else tex


def derivative(of: str, by: str) -> str:
    return rf"\frac{{\partial {of}}}{{\partial {by}}}"


def gradient(network: Network, tex: str) -> str:
    """A traced gradient is always that of the total, so under a mean it includes the 1/N."""
    return derivative(total_loss(network), tex)


def total_loss(network: Network) -> str:
    """C while there is one sample and one step; otherwise L, the total of many a C."""
    return "C" if network.samples * network.steps == 1 else "L"


def row_loss(network: Network, sample: Mark = None, step: Mark = None) -> str:
    """The loss of one sample at one step. With no layer to tell it from, the sample needs no brackets: Cⁿ."""
    return marked("C", [shown(sample) if network.samples > 1 else ""], [shown(step) if network.steps > 1 else ""])


def quantity(
    network: Network, layer: int | None, name: str, sample: Mark = None, step: Mark = None, unit: Mark = None
) -> str:
    """A layer's quantity or, without a layer, "inputs" or "targets". Step −1 is the initial state, h₀."""
    if layer is None:
        letter, tag = ("x" if name == "inputs" else r"\hat{y}"), ""
        width = network.inputs.shape[2] if name == "inputs" else network.layers[-1].units
    else:
        letter, _, tag = name.partition("_")
        width = network.layers[layer].units
        if is_readout(network, layer, name):
            letter, layer = "y", None
    below = [tag, shown(step), shown(unit) if width > 1 else ""] if network.recurrent else [tag, shown(unit)]
    return marked(letter, [layer_mark(network, layer), sample_mark(network, sample)], below)


def parameter(network: Network, layer: int, name: str, row: Mark = None, column: Mark = None) -> str:
    """One entry of a parameter or, without a row, all of it. The entries of a dense layer's W are a small w."""
    found = network.layers[layer]
    letter, _, tag = name.partition("_")
    if row is not None and not found.cell.states:
        letter = letter.lower()
    marks = [shown(mark) for mark in (row, column) if mark is not None]
    entry = ("" if all(len(mark) == 1 for mark in marks) else ",").join(marks)
    alone = network.recurrent and found.parameters[name].size == 1
    return marked(letter, [layer_mark(network, layer)], [tag, "" if alone else entry])


def is_readout(network: Network, layer: int, name: str) -> bool:
    """Whether this is the output of a last, stateless layer above a recurrent one, which the lecture calls y."""
    cell = network.layers[layer].cell
    return network.recurrent and layer == len(network.layers) - 1 and not cell.states and name == cell.output


def shown(mark: Mark) -> str:
    return "" if mark is None else mark if isinstance(mark, str) else str(mark + 1)


def layer_mark(network: Network, layer: int | None) -> str:
    return "" if network.recurrent and len(network.layers) == 1 else shown(layer)


def sample_mark(network: Network, sample: Mark) -> str:
    return f"({shown(sample)})" if network.samples > 1 and sample is not None else ""


def marked(letter: str, above: list[str], below: list[str]) -> str:
    upper, lower = "".join(above), ",".join(filter(None, below))
    return letter + (f"^{{{upper}}}" if upper else "") + (f"_{{{lower}}}" if lower else "")
