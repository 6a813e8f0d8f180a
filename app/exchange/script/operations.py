"""Spells one node in PyTorch, for one sample. In a spelling, #0, #1, … stand for the nodes that come with it."""

import re
from string import ascii_lowercase
from typing import NamedTuple

from ...engine.arrays import Shape
from ...engine.folds import FOLDS, NORMALISERS
from ...engine.moves import Window
from ...engine.scalars import SCALARS
from ...engine.structures import Apply, Fold, Lookup, Node, Normalise, Product, Read, Regroup, Rule


class Spelling(NamedTuple):
    code: str
    args: tuple[Node, ...]

    @property
    def places(self) -> list[int]:
        return list(map(int, re.findall(r"#(\d+)", self.code)))

    @property
    def used(self) -> list[Node]:
        return [self.args[at] for at in self.places]


def spell(node: Node, rule: Rule) -> Spelling:
    op, args = rule
    match op:
        case Apply():
            return Spelling(SCALARS[op.name].torch, args)
        case Normalise():
            return Spelling(NORMALISERS[op.name].torch.format(axis=op.axis - 1 - len(node.shape)), args)
        case Fold() if (window := flattened_window(args[0])) and is_plain_pooling(op, window):
            return pooling(node, op, window, args[0].args[0].args[0])
        case Fold():
            return Spelling(folding(node, op, args[0]), args)
        case Product() if window := window_of(args[0]):
            return convolution(node, window, args[0].args[0], args[1])
        case Product():
            return Spelling(product(op), args)
        case Lookup():
            indexes = [":"] * (op.axis - 1) + [f"#{at}.long()" for at in range(1, len(args))]
            return Spelling(f"#0[{', '.join(indexes)}]", args)
        case Read():
            return Spelling(moving(op), args)
    # The script's arrays are [sample][step], whether they are read step by step or as a whole.
    assert isinstance(op, Regroup)
    return Spelling("#0", args)


def one_or_all(numbers: Shape) -> str:
    return str(numbers[0] if len(numbers) == 1 else numbers)


def listed(numbers: Shape) -> str:
    return ", ".join(map(str, numbers)) or "()"


def folding(node: Node, op: Fold, a: Node) -> str:
    code = FOLDS[op.name].torch
    if 0 in op.axes:
        rows = 1 + (a.rows == "step")
        return code.replace("#1", f"dim={one_or_all((*range(rows), *(rows + axis - 1 for axis in op.axes[1:])))}")
    if not node.shape:
        return code.replace("#1, ", "").replace("#1", "")
    if not op.axes:
        return code.replace("#0", "#0[..., None]").replace("#1", "dim=-1")
    keep = ", keepdim=True" * (len(node.shape) == len(a.shape))
    return code.replace("#1", f"dim={one_or_all(tuple(axis - 1 for axis in op.axes))}{keep}")


def product(op: Product) -> str:
    summed = set(op.left + op.right).difference(op.result)
    if len(summed) == 1 and summed == {op.left[-1]} == {op.right[-2:][0]}:
        return "#0 @ #1"
    if not summed:
        return "torch.outer(#0, #1)"
    left, right, result = ("".join(ascii_lowercase[label] for label in one) for one in (op.left, op.right, op.result))
    return f'torch.einsum("{left},{right}->{result}", #0, #1)'


def moving(op: Read) -> str:
    match op.name:
        case "window":
            return unfolding(op.detail)
        case "index":
            return indexing(op.detail, op.shapes[0])
        case "transpose":
            return "#0.T" if op.detail == (1, 0) else f"#0.permute({listed(op.detail)})"
        case "reshape" if op.detail == op.shapes[0]:
            return "#0"
        case "reshape" | "flip":
            return f"#0.{op.name}({listed(op.detail)})"
    function = {"concat": "cat", "stack": "stack"}[op.name]
    axis = f", dim={op.detail}" if op.detail else ""
    return f"torch.{function}([{', '.join(f'#{at}' for at in range(len(op.shapes)))}]{axis})"


def indexing(parts: tuple[int | slice | None, ...], shape: Shape) -> str:
    """PyTorch has no slice that runs backward, so such an axis is flipped first."""
    written, flipped, axis = [], [], -1
    for part in parts:
        axis += part is not None
        if not isinstance(part, slice):
            written.append(str(part))
            continue
        start, stop, step = part.start, part.stop, part.step or 1
        if step < 0:
            flipped.append(axis)
            start, stop = (shape[axis] - 1 - at for at in part.indices(shape[axis])[:2])
        written.append(f"{start or ''}:{'' if stop is None else stop}" + (f":{abs(step)}" if abs(step) > 1 else ""))
    flip = f".flip({listed(tuple(flipped))})" if flipped else ""
    return f"#0{flip}[{', '.join(written) or '...'}]"


def flattened_window(node: Node) -> Window | None:
    """A convolution reads windows too, but is traced."""
    return window_of(node.args[0]) if node.args and not node.traced else None


def window_of(node: Node) -> Window | None:
    return node.op.detail if isinstance(node.op, Read) and node.op.name == "window" else None


def window_options(window: Window, stride: Shape) -> str:
    """Those that differ from PyTorch's defaults."""
    before, after = zip(*window.padding, strict=True)
    options = {"stride": window.stride} if window.stride != stride else {}
    options |= {"padding": before} if any(after) and before == after else {}
    options |= {"dilation": window.dilation} if max(window.dilation) > 1 else {}
    uneven = ', padding="same"' if before != after else ""
    return "".join(f", {name}={one_or_all(value)}" for name, value in options.items()) + uneven


def unfolding(window: Window) -> str:
    """For the options that the two shorter spellings below do not have."""
    pads = tuple(pad for pair in reversed(window.padding) for pad in pair)
    code = f"F.pad(#0, {pads}, value={'-torch.inf' if window.fill else 0})" if any(pads) else "#0"
    for size, stride, gap in zip(window.size, window.stride, window.dilation, strict=True):
        code += f".unfold({-len(window.size)}, {(size - 1) * gap + 1}, {stride})"
    return code + f"[..., {', '.join(f'::{gap}' for gap in window.dilation)}]" * (max(window.dilation) > 1)


def is_plain_pooling(op: Fold, window: Window) -> bool:
    return op.name != "sum" and all(before == after for before, after in window.padding)


def pooling(node: Node, op: Fold, window: Window, a: Node) -> Spelling:
    axes = len(window.size)
    function = f"F.{'avg' if FOLDS[op.name].averages else 'max'}_pool{axes}d"
    options = one_or_all(window.size) + window_options(window, window.size)
    if len(a.shape) - axes in (1, 2):
        return Spelling(f"{function}(#0, {options})", (a,))
    return Spelling(
        f"{function}(#0.reshape(-1, {listed(a.shape[-axes:])}), {options}).reshape({listed(node.shape)})", (a,)
    )


def convolution(node: Node, window: Window, a: Node, kernel: Node) -> Spelling:
    """A plain image or kernel gets the axes of its one channel."""
    axes = len(window.size)
    image, weight = "#0" + "[None]" * (len(a.shape) == axes), "#1" + "[None]" * (axes + 2 - len(kernel.shape))
    code = f"F.conv{axes}d({image}, {weight}{window_options(window, (1,) * axes)})"
    whole = len(node.shape) == max(len(a.shape), axes + 1)
    return Spelling(code if whole else f"{code}.squeeze({-axes - 1})", (a, kernel))
