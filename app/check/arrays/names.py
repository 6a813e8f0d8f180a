"""The arrays of a network by the names that programs give them: dW1, z2, W.grad, 0.weight."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from ...document.address import Address, node_at
from ...document.schema import suggestion
from ...document.torch_parts import torch_parts
from ...engine.network import Network
from ...engine.structures import Node
from ...messages import InputError, quoted

SPELLINGS: list[tuple[str, str, dict[str, Any]]] = [
    (r"(.+)", r"\1", {}),
    (r"(?:d_?|grad_?|nabla_?|∂|∇)(.+)", r"\1", {"grad": True}),
    (r"[d∂](?:\w+/|(?:[CEJL]|[Ll]oss|[Cc]ost)_?)[d∂](.+)", r"\1", {"grad": True}),
    (r"(.+)[._]grad", r"\1", {"grad": True}),
    (r"(.+)[._]new", r"\1", {"updated": True}),
    (r"(?:delta|δ)(_?\d*)", r"z\1", {"grad": True}),
]
"""Each pattern with the name in it, and what is meant. The first that names an array counts."""
INDEXED = re.compile(r"(.+)\[(\d{1,6}(?:, ?\d{1,6}){0,9})\]")


def loosely(name: str) -> str:
    return name.replace("_", "").lower()


def stems(network: Network, node: Node) -> list[str]:
    """Layers count from 1, and a name that only one layer has needs no number. The last is always this node's alone."""
    name, layer = node.name, node.layer
    if not isinstance(layer, int) or network.is_graph:
        return [name] if layer == 0 else [name, f"{name}@{layer or 'network'}"]
    numbered = [f"{name}{layer + 1}", f"{name}_{layer + 1}"]
    return [*([name, *numbered] if len(network.layers) == 1 else [*numbered, name]), f"{name}@{layer + 1}"]


def table(network: Network, fold: Callable[[str], str]) -> dict[str, list[Node]]:
    graph = network.graph
    if (table, fold) not in graph.remembered:
        found: defaultdict[str, list[Node]] = defaultdict(list)
        for node in (node for node in graph.nodes if node.traced):
            for stem in dict.fromkeys(map(fold, stems(network, node)[node.layer is None :])):
                found[stem].append(node)
        usual = dict.fromkeys(("J", "cost"), graph.traced.get(None, {}).get("loss")) | {"x": graph.inputs}
        usual |= dict.fromkeys(("y", "y_hat", "ŷ", "AL"), graph.outputs[-1] if graph.inputs else None)
        # The network's own names, and these usual ones, give way to a name that the user has chosen.
        usual |= graph.traced.get(None, {})
        graph.remembered[table, fold] = {fold(name): [node] for name, node in usual.items() if node} | found
    return graph.remembered[table, fold]  # type: ignore[no-any-return]


def meant_by(network: Network, name: str) -> list[Address]:
    """More than one if the name is ambiguous. A parameter's own name means its gradient."""
    for fold in (str, loosely):
        for pattern, stem, meaning in SPELLINGS:
            if (found := re.fullmatch(pattern, name)) and (nodes := table(network, fold).get(fold(found.expand(stem)))):
                return [
                    Address(layer=node.layer, name=node.name, **(meaning or {"grad": node.role == "parameter"}))
                    for node in nodes
                ]
    return []


def name_of(network: Network, address: Address) -> str:
    """The shortest usual name of the whole array that an address is in."""
    whole = Address(layer=address.layer, name=address.name, grad=address.grad, updated=address.updated)
    forms = ("d{}", "{}.grad") if address.grad else ("{}.new",) if address.updated else ("{}",)
    names = [form.format(stem) for stem in stems(network, node_at(network, address)) for form in forms]
    return next((name for name in names if meant_by(network, name) == [whole]), names[0])


def usual_names(network: Network) -> Iterator[str]:
    for node in network.graph.nodes:
        if node.traced and node.named and node.layer is not None and node.role in (None, "parameter"):
            stem = stems(network, node)[0]
            yield from [f"d{stem}"] if node.role else [stem, f"d{stem}"]
    yield from ["loss"] * network.has_loss


def parts_named(network: Network, name: str) -> list[Address]:
    """One array, or those that PyTorch packs into one. Raises `InputError` unless the name says which."""
    packed = torch_parts(network)
    if parts := packed.get(name.removesuffix(".grad")):
        return [Address(layer=at, name=own, grad=True) for at, own in parts]
    indexed = INDEXED.fullmatch(name)
    found = meant_by(network, indexed[1] if indexed else name)
    if len(found) > 1:
        choices = ", ".join(name_of(network, one) for one in found[:8])
        raise InputError((), "array.ambiguous", name=quoted(name), choices=choices)
    if not name:
        raise InputError((), "array.nameless", example=next(usual_names(network), "dx"))
    if not found:
        raise InputError(
            (), "array.unknown", name=quoted(name), hint=suggestion(name, [*packed, *usual_names(network)][:60])
        )
    return [found[0].model_copy(update={"index": tuple(map(int, indexed[2].split(",")))}) if indexed else found[0]]
