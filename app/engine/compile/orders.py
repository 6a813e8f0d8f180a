"""Arrays whose axes need not lie in memory in the order of their shape, which saves copying them.

A transpose is then a view. A convolution's windows are stored as `[…, *place within the window, *place of the window]`,
so that it is one product. Pooling's have the place within the window first of all, so that it compares long runs.
"""

from ..graph import Graph
from ..structures import Fold, Node, Product, Read, Rule
from .slots import Slot


def reads(node: Node, name: str) -> bool:
    return isinstance(node.op, Read) and node.op.name == name


def is_pooled(node: Node) -> bool:
    """Whether it is windows, with the places within each made into one last axis."""
    if not (reads(node, "reshape") and reads(windows := node.args[0], "window")):
        return False
    assert isinstance(windows.op, Read)
    return node.shape[:-1] == windows.shape[: -len(windows.op.detail.size)]


def in_any_order(graph: Graph, rules: dict[Node, Rule]) -> set[Node]:
    """The transposes and windows that only products and pooling read, since those take axes in any order."""
    found: set[Node] = set()
    in_order = {*graph.previous, *graph.scoring, *graph.outputs}
    for node, (op, args) in reversed(rules.items()):
        passes_on = node not in in_order and (reads(node, "transpose") or is_pooled(node))
        if passes_on or (node not in in_order and reads(node, "window")):
            found.add(node)
        pools = isinstance(op, Fold) and is_pooled(args[0])
        if not (passes_on or pools or (isinstance(op, Product) and not any(map(is_pooled, args)))):
            in_order.update(args, node.written.args if node.written else ())
    return found - {node for node in found if is_pooled(node) and node.args[0] not in found}


def laid_out(node: Node, argument: Slot, pooled: bool) -> Slot:
    """The slot of one of those."""
    assert isinstance(node.op, Read)
    if node.op.name == "transpose":
        return argument.turned(tuple(node.op.detail))
    if node.op.name == "window":
        axes, count = list(range(len(node.shape))), len(node.op.detail.size)
        outer, place, within = axes[: -2 * count], axes[-2 * count : -count], axes[-count:]
        stored = within + outer + place if pooled else outer + within + place
        return Slot(tuple(node.shape[axis] for axis in stored), node.rows).turned(tuple(map(stored.index, axes)))
    assert argument.base
    last = len(node.shape) - 1
    return argument.base.shaped((node.shape[-1], *node.shape[:-1])).turned((*range(1, last + 1), 0))
