"""A network's data, equations and parameters as TeX: all that is needed to work it out by hand."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from ..document.symbols import node_symbol, row_loss
from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.structures import Node
from ..explain.update import LETTERS
from ..messages import Message, message
from ..train.descent import Layout, State
from .typeset import equations_tex, numbers_tex

MORE = r"\ldots"
LOSS_TERMS = {
    "half_squared_error": r"\tfrac12 SUM(#0-#1)^2",
    "squared_error": r"SUM(#0-#1)^2",
    "mean_squared_error": r"MEAN SUM(#0-#1)^2",
    "absolute_error": r"SUM\lvert #0-#1\rvert",
    "binary_cross_entropy": r"-SUM[#1\ln #0+(1-#1)\ln(1-#0)]",
    "cross_entropy": r"-SUM #1\ln #0",
    "weighted_sum": r"SUM #1\,#0",
}
"""Each built-in loss as a textbook writes it, with #0 for an output and #1 for its target."""


@dataclass
class Given:
    title: Message
    formulas: list[str]


def array_tex(tex: str, values: Array, reach: int, within: str = "") -> list[str]:
    """An array that is too large for one piece is taken apart along its first axes."""
    if numbers := numbers_tex(values, reach):
        return [f"({tex})_{{{within}{','.join(':' * values.ndim)}}} = {numbers}" if within else f"{tex} = {numbers}"]
    each = (array_tex(tex, part, reach, f"{within}{at + 1},") for at, part in enumerate(values[:reach]))
    lines = list(islice((line for part in each for line in part), 3 * reach + 1))
    return [*lines[: 3 * reach], MORE] if len(values) > reach or len(lines) > 3 * reach else lines


def rows_tex(network: Network, node: Node, reach: int) -> Iterator[str]:
    """A given that each sample has, perhaps at each step."""
    values = network.given(node).reshape(-1, network.samples, *node.shape)
    for sample, step in product(range(min(network.samples, reach)), range(min(len(values), reach))):
        if node.role != "targets" or network.scored is None or network.scored[step, sample]:
            yield from array_tex(node_symbol(network, node, sample, step), values[step, sample], reach)


def data_tex(network: Network, reach: int) -> Iterator[str]:
    for node in filter(None, (network.graph.inputs, network.graph.targets)):
        yield from rows_tex(network, node, reach)
    yield from [MORE] * (max(network.samples, network.steps) > reach)


def numbers_of_layer(network: Network, at: int, reach: int) -> Iterator[str]:
    graph = network.graph
    for node in (*graph.givens(at), *(node for node in graph.traced[at].values() if node.role in ("buffer", "mask"))):
        values = network.given(node)
        if node.role == "mask":
            yield from rows_tex(network, node, reach)
            continue
        by_sample = values.ndim > len(node.shape)
        for sample, own in enumerate(values[:reach]) if by_sample else [(None, values)]:
            yield from array_tex(node_symbol(network, node, sample), own, reach)


def loss_tex(network: Network) -> list[str]:
    """A built-in loss. Its name alone does not say whether it adds or averages over the outputs."""
    graph = network.graph
    if network.is_graph or not (isinstance(network.loss, str) and graph.targets):
        return []
    count, tex = graph.targets.size, LOSS_TERMS[network.loss]
    entry, over, mean = (["k"], r"\textstyle\sum_k", rf"\tfrac1{{{count}}}") if count > 1 else ([], "", "")
    sample = "n" if network.samples > 1 else None
    output, target = (node_symbol(network, node, sample, "t", *entry) for node in (graph.outputs[-1], graph.targets))
    for mark, part in {"SUM": over, "MEAN": mean, "#0": output, "#1": target}.items():
        tex = tex.replace(mark, part)
    return [f"{row_loss(network, sample, 't')} = {tex}"]


def memory_tex(network: Network, state: State, reach: int) -> Iterator[str]:
    """What the optimizer remembers of each parameter that it moves, as the update's explanation names it."""
    layout = Layout(network)
    for kind, flat in sorted(state.memory.items()):
        for at, (layer, arrays) in enumerate(zip(network.layers, layout.views(flat), strict=True)):
            for name in (name for name in arrays if name not in layer.frozen):
                tex = rf"{LETTERS[kind]}_{{\text{{old}}}}[{node_symbol(network, network.graph.traced[at][name])}]"
                yield from array_tex(tex, arrays[name], reach)


def givens(
    network: Network, reach: int, most: int, state: State | None = None, layer: int | None = None
) -> list[Given]:
    """Long lists end in dots after `reach` entries, and equations after `most`. `layer` leaves the others out."""

    def cut(formulas: list[str]) -> list[str]:
        return formulas[:most] + [MORE] * (len(formulas) > most)

    found = [Given(message("sheet.upstream" if network.is_graph else "sheet.data"), list(data_tex(network, reach)))]
    operations: list[str] = []
    for at in (at for at in network.graph.traced if at is not None and layer in (None, at)):
        lines, unnamed = equations_tex(network, at, reach)
        numbers = list(numbers_of_layer(network, at, reach)) if isinstance(at, int) else []
        operations += unnamed
        if not isinstance(at, int):
            found.append(Given(message("sheet.loss_phase"), cut(lines)))
        elif network.is_graph:
            found[:0] = Given(message("sheet.values"), cut(numbers)), Given(message("sheet.equations"), cut(lines))
        else:
            frozen = network.layers[at].frozen
            title = message("sheet.frozen" if frozen else "place.layer", layer=at + 1, names=", ".join(frozen))
            found.append(Given(title, cut(lines) + numbers))
    found.append(Given(message("sheet.loss_phase"), loss_tex(network)))
    found.append(Given(message("sheet.unnamed"), cut(operations)))
    if state and state.memory:
        found.append(Given(message("sheet.memory"), list(memory_tex(network, state, reach))))
    return [given for given in found if given.formulas]
