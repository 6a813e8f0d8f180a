"""A gradient's rule for whole arrays, as courses write it: ∂L/∂W = ∂L/∂z xᵀ."""

from ..document import symbols
from ..engine.edges import Link
from ..engine.folds import FOLDS
from ..engine.scalars import SCALARS, Formula, Operand
from ..engine.structures import Apply, Fold, Node, Normalise, Previous, Product, Read, Regroup, Total
from .explanation import MatrixForm, fill, number_tex
from .naming import renumbered
from .routes import Chain, crosses_steps
from .traced import Traced

MOST_CHAINS = 6

PRODUCTS = {
    ((1, 2), (2,)): (r"{g}\,{b}^\top", r"{a}^\top {g}"),
    ((1, 2), (2, 3)): (r"{g}\,{b}^\top", r"{a}^\top {g}"),
    ((2,), (2, 3)): (r"{b}\,{g}", r"{a}\,{g}^\top"),
    ((2,), (2,)): (r"{g}\,{b}", r"{g}\,{a}"),
    ((1,), (2,)): (r"{g}\,{b}", r"{g}^\top {a}"),
}
"""How the gradient g of a product of a and b is written for each of the two, by their labels. A vector is a column."""


class NoForm(Exception):
    """An operation on the way, such as a window or a lookup, has no short form for whole arrays."""


class Writer:
    def __init__(self, traced: Traced) -> None:
        self.traced = traced
        self.shapes: dict[str, Node] = {}

    def symbol(self, node: Node, step: str = "t") -> str:
        if node.op == Previous(-1):
            raise NoForm
        while isinstance(node.op, Previous | Regroup) or (
            not node.traced and getattr(node.op, "name", "") == "reshape"
        ):
            node, step = node.args[0], {"t": "t-1", "t+1": "t"}[step] if isinstance(node.op, Previous) else step
        if not node.traced:
            if node.role != "constant":
                raise NoForm
            return number_tex(float(self.traced.values[node].item()), 6) if node.size == 1 else r"\mathrm{const}"
        tex = symbols.node_symbol(self.traced.network, node, "n", step)
        self.shapes[tex] = node
        return f"{{{tex}}}"

    def chain(self, chain: Chain) -> str:
        traced, step, source, target = (
            self.traced,
            "t+1" if crosses_steps(chain[0]) else "t",
            chain[0].source,
            chain[-1].target,
        )
        if traced.steps_over(target) or source.role == "state" or chain[0].rule.op == Previous(-1):
            raise NoForm
        last = target is traced.graph.loss or (target is traced.graph.losses and traced.network.scale == 1)
        g = "" if last else "{" + symbols.gradient(traced.network, target, self.symbol(target, step)) + "}"
        for link in reversed(chain):
            g = self.link(link, g, step)
        if source.rows == "shared" and target.rows != "shared":
            network = traced.network
            g = r"\sum_n " * (network.samples > 1) + r"\sum_t " * (target.rows == "step" and network.steps > 1) + g
        return g or "1"

    def link(self, link: Link, g: str, step: str) -> str:
        (op, args), node = link.rule, link.target

        def operand(at: int) -> str:
            return self.symbol((*args, node)[at], step)

        def times(factor: str, entrywise: bool = True) -> str:
            return factor if not g else rf"{factor} \odot {g}" if entrywise else rf"{factor}\,{g}"

        if isinstance(op, Apply):
            slope = SCALARS[op.name].slopes[link.argument]
            if isinstance(slope, Formula):
                form, used = renumbered(slope.tex)
                found = times(fill(form, *map(operand, used)), link.source.size > 1 or node.size > 1)
            elif isinstance(slope, Operand):
                found = times(operand(slope.position), (*args, node)[slope.position].size > 1)
            else:
                found = g if slope == 1 else f"(-{g or 1})"
            return rf"\operatorname{{sum}}\bigl({found}\bigr)" if link.source.size < node.size else found
        if isinstance(op, Product) and node is self.traced.graph.losses:
            return operand(0)
        if isinstance(op, Product) and (op.left, op.right) in PRODUCTS:
            other = operand(1 - link.argument)
            return PRODUCTS[op.left, op.right][link.argument].format(g=g, a=other, b=other)
        if isinstance(op, Fold) and 0 not in op.axes and not FOLDS[op.name].slope:
            share = rf"\tfrac{{1}}{{{args[0].size // node.size}}}" * FOLDS[op.name].averages
            return share + g if not node.traced or not args[0].traced else rf"{share}{g}\,\mathbf{{1}}"
        if isinstance(op, Normalise) and op.name == "cross_entropy":
            if abs(self.traced.values[args[2]].sum(axis=-1) - self.traced.sweep.weights.astype(bool)).max() > 1e-15:
                raise NoForm
            return times(f"({operand(1)}-{operand(2)})", False)
        if isinstance(op, Normalise) and op.name == "softmax" and op.axis == len(node.shape):
            y, total = operand(1), "rowsum" if len(node.shape) > 1 else "sum"
            return rf"{y} \odot \Bigl({g} - \operatorname{{{total}}}\bigl({y} \odot {g}\bigr)\Bigr)"
        if isinstance(op, Read) and op.name == "transpose" and op.detail == (1, 0):
            return rf"\left({g}\right)^\top"
        if isinstance(op, Read) and op.name in ("reshape", "flip"):
            return rf"\operatorname{{{op.name}}}\left({g}\right)" if node.traced and g else g
        if isinstance(op, Previous | Regroup | Total):
            return g
        raise NoForm


def matrix_form(traced: Traced, node: Node) -> MatrixForm | None:
    """None for a single number, for a gradient that a truncation cuts, and where there is no short form."""
    chains, writer, cut = list(traced.chains.out_of(node)), Writer(traced), traced.network.truncation
    if node.size == 1 or not 0 < len(chains) <= MOST_CHAINS or (cut and any(crosses_steps(c[0]) for c in chains)):
        return None
    try:
        rule = (
            symbols.gradient(traced.network, node, writer.symbol(node)) + " = " + " + ".join(map(writer.chain, chains))
        )
    except NoForm:
        return None
    shapes = (rf"{tex}\!: " + r" \times ".join(map(str, one.shape)) for tex, one in writer.shapes.items() if one.shape)
    return MatrixForm(rule, r",\quad ".join(shapes))
