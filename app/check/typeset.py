"""A layer's equations as TeX, written from its nodes in the symbols that the worksheet uses."""

import re
from enum import IntEnum
from typing import Any, NamedTuple

from ..document.symbols import as_base, node_symbol, word_tex
from ..engine.arrays import Array, Shape
from ..engine.folds import FOLDS
from ..engine.network import Network
from ..engine.scalars import SCALARS
from ..engine.structures import Apply, Fold, Given, Lookup, Node, Normalise, Place, Previous, Product, Read, Regroup
from ..explain.explanation import number_tex

GIVEN_DIGITS = 7
WIDEST_MATRIX = 60
"""In characters. A wider matrix is written a row at a time, so that it can break across lines."""
LONGEST_PART = 400
"""In characters. A longer part of a line is written as its symbol."""
COMMA = r",\allowbreak\ "


class Binding(IntEnum):
    """How tightly a formula holds together."""

    SUM = 0
    PRODUCT = 1
    MATRIX = 2
    WHOLE = 3


class Formula(NamedTuple):
    tex: str
    binding: Binding = Binding.WHOLE

    def held(self, by: Binding) -> str:
        return self.tex if self.binding >= by else f"({self.tex})"


def vector_tex(values: Array, reach: int) -> str:
    entries = [number_tex(value, GIVEN_DIGITS) for value in values[:reach]] + [r"\ldots"] * (len(values) > reach)
    return entries[0] if len(entries) == 1 else f"({COMMA.join(entries)})"


def numbers_tex(values: Array, reach: int) -> str | None:
    """None if they are too many to write in one piece."""
    if values.ndim <= 1 or values.size == 1:
        return vector_tex(values.ravel(), reach)
    if values.ndim == 2 and max(values.shape) <= min(reach, 10):
        rows = [" & ".join(number_tex(value, GIVEN_DIGITS) for value in row) for row in values]
        if max(map(len, rows)) <= WIDEST_MATRIX:
            return r"\begin{pmatrix}" + r"\\ ".join(rows) + r"\end{pmatrix}"
    return None


def literal_tex(values: Array, reach: int) -> str:
    if tex := numbers_tex(values, reach):
        return tex
    rows = [literal_tex(row, max(2, reach // 2)) for row in values[:reach]] + [r"\ldots"] * (len(values) > reach)
    return f"({COMMA.join(rows)})"


def equations_tex(network: Network, layer: Place, reach: int) -> tuple[list[str], list[str]]:
    """Each line in full, and what each operation without a name stands for."""
    full: dict[Node, Formula] = {}
    lines, unnamed = list[str](), list[str]()

    def spelled(node: Node, inside: bool) -> Formula:
        """With `inside`, unnamed operations are written out."""
        if isinstance(node.op, Previous):
            return Formula(node_symbol(network, node.args[0], None, "t-1" if node.op.direction > 0 else "t+1"))
        if isinstance(node.op, Regroup) and node.op.into == "sample":
            return Formula(node_symbol(network, source_of(node), None, f"1{{:}}{network.steps}"))
        if node.traced and not (inside and not node.named and node in full and len(full[node].tex) <= LONGEST_PART):
            return Formula(node_symbol(network, node, None, "t"))
        return full[node] if inside and node in full else written(node, False)

    def written(node: Node, inside: bool) -> Formula:
        if window := window_under(node):
            return slid(node, window, [spelled(arg, inside) for arg in (*window.args, *node.as_written.args[1:])])
        return formula_of(node, [spelled(arg, inside) for arg in node.as_written.args], reach)

    for node in network.graph.nodes:
        if node.layer != layer or node.role not in (None, "constant") or isinstance(node.op, Previous | Regroup):
            continue
        full[node] = written(node, True)
        if node.named:
            lines.append(f"{spelled(node, False).tex} = {full[node].tex}")
        elif node.traced:
            unnamed.append(f"{spelled(node, False).tex} = {written(node, False).tex}")
    return lines, unnamed


def source_of(node: Node) -> Node:
    while not node.traced:
        node = node.args[0]
    return node


def window_under(node: Node) -> Node | None:
    """The windows that a convolution multiplies or a pool folds."""
    op, args = node.as_written
    if not isinstance(op, Product | Fold):
        return None
    seen = args[0]
    if isinstance(op, Fold) and not seen.traced and isinstance(seen.op, Read) and seen.op.name == "reshape":
        seen = seen.args[0]
    return seen if isinstance(seen.op, Read) and seen.op.name == "window" else None


def slid(node: Node, window: Node, parts: list[Formula]) -> Formula:
    """A convolution or a pool, by the name that it has in the language."""
    assert isinstance(window.op, Read)
    op, options = node.as_written.op, window_options(window.op)
    size = options.pop("size")
    if not isinstance(op, Fold):
        return called(function_tex(f"conv{len(size)}d"), parts, **options)
    name = {"first_max": "max", "mean": "avg"}.get(op.name, op.name)
    stride = window.op.detail.stride
    return called(function_tex(f"{name}_pool{len(size)}d"), parts, **{"size": size, "stride": stride} | options)


def window_options(op: Read) -> dict[str, Shape]:
    """Its size, and whatever else is not as usual."""
    size, stride, padding, dilation, _ = op.detail
    even = all(before == after for before, after in padding)
    pads = tuple(before for before, _ in padding) if even else sum(padding, ())
    options = {"stride": stride, "padding": pads, "dilation": dilation}
    usual = {"stride": {1}, "padding": {0}, "dilation": {1}}
    return {"size": size} | {name: value for name, value in options.items() if set(value) != usual[name]}


def formula_of(node: Node, parts: list[Formula], reach: int) -> Formula:
    op, args = node.as_written
    if isinstance(op, Given):
        assert op.constant is not None
        tex = literal_tex(op.constant, reach)
        return Formula(tex, Binding.SUM if tex[0] == "-" else Binding.PRODUCT if tex[-1] == "}" else Binding.WHOLE)
    if isinstance(op, Apply):
        form = SCALARS[op.name].tex
        return filled(form.replace(r"\cdot", r"\odot") if all(arg.shape for arg in args) else form, parts)
    if isinstance(op, Product):
        return multiplied(op, *parts)
    if isinstance(op, Fold):
        every = len(op.axes) == len(args[0].shape)
        over = r"\text{batch}" if 0 in op.axes else None
        axes = tuple(axis - 1 for axis in op.axes if axis)
        return called(FOLDS[op.name].tex, parts, over=over, axis=axes if axes and (over or not every) else None)
    if isinstance(op, Normalise):
        return called(function_tex(op.name), parts, axis=None if op.axis == len(node.shape) else op.axis - 1)
    if isinstance(op, Lookup):
        return indexed(parts[0], [*[":"] * (op.axis - 1), *(part.tex for part in parts[1:])])
    return moved(node, op, parts) if isinstance(op, Read) else parts[0]


def filled(form: str, parts: list[Formula]) -> Formula:
    """The table writes a sum in brackets. Here they are set only where the formula around it needs them."""
    if form == "#0":
        return parts[0]
    is_sum = form.startswith("(") and form.endswith(")")
    form = form[1:-1] if is_sum else form

    def fill(found: re.Match[str]) -> str:
        before, after, part = form[: found.start()], form[found.end() :], parts[int(found[1])]
        if after.startswith(("}^", "^")):
            return as_base(part.held(Binding.WHOLE))
        enclosed = before.endswith(("(", "{", ",", "lvert ")) and after.startswith((")", "}", ",", r"\rvert"))
        if enclosed or (is_sum and not before):
            return part.tex
        return part.held(Binding.WHOLE if part.binding == Binding.MATRIX and r"\odot" in form else Binding.PRODUCT)

    binding = Binding.SUM if is_sum else Binding.WHOLE if form.endswith((")", "]", "rvert")) else Binding.PRODUCT
    return Formula(re.sub(r"#(\d)", fill, form), binding)


def multiplied(op: Product, left: Formula, right: Formula) -> Formula:
    """A dot product, an outer product, a product with a matrix, or else a kernel's with its windows."""
    summed, sign = set(op.left + op.right) - set(op.result), r"\,"
    if op.left == op.right:
        sign = r"\cdot "
    elif not summed and len(op.left) == len(op.right) == 1:
        right = transposed(right)
    elif summed != {op.left[-1]} or op.left[-1] != op.right[-2:][0]:
        sign = r"\star "
    elif len(op.left) == 1:
        left = transposed(left)
    # A product with @ does not associate with one entry by entry, so only a like one goes without brackets.
    return Formula(
        left.held(Binding.MATRIX) + sign + right.held(Binding.MATRIX),
        Binding.PRODUCT if op.left == op.right else Binding.MATRIX,
    )


def transposed(array: Formula) -> Formula:
    return Formula(rf"{{{array.held(Binding.WHOLE)}}}^{{\top}}", Binding.MATRIX)


def moved(node: Node, op: Read, parts: list[Formula]) -> Formula:
    if op.name == "index":
        return indexed(parts[0], list(map(index_tex, op.detail)))
    if op.name == "transpose" and op.detail == (1, 0):
        return transposed(parts[0])
    if op.name == "reshape" and not node.traced:
        return parts[0]
    if op.name == "window":
        return called(function_tex("windows"), parts, **window_options(op))
    detail = op.detail if isinstance(op.detail, int | tuple) and op.detail else None
    return called(function_tex(op.name), parts, **{"shape" if op.name == "reshape" else "axis": detail})


def index_tex(part: slice | int | None) -> str:
    if not isinstance(part, slice):
        return r"\text{None}" if part is None else str(part)
    ends = (part.start, part.stop, *([part.step] if part.step else []))
    return "{:}".join("" if end is None else str(end) for end in ends)


def indexed(array: Formula, indexes: list[str]) -> Formula:
    return Formula(f"{array.held(Binding.WHOLE)}[{','.join(indexes)}]")


def function_tex(name: str) -> str:
    return word_tex(name, "operatorname")


def called(function: str, parts: list[Formula], **options: Any) -> Formula:
    given = {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value for name, value in options.items()
    }
    settings = [rf"\text{{{name}}}{{=}}{value}" for name, value in given.items() if value is not None]
    return Formula(f"{function}({COMMA.join([*(part.tex for part in parts), *settings])})")
