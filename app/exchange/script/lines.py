"""Writes nodes as lines of Python: one for each line of the equations, with only the brackets that it needs.

Python's parser is shown the tables' spellings alone. A user's text reaches the script only as a variable or a number.
"""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ...document.encoding import encode
from ...engine.arrays import Array, Mask
from ...engine.structures import COPY, Given, Node, Rule
from .names import Variables
from .operations import Spelling, spell

MOST_IN_A_LINE = 40
"""Operations. A longer line is cut into parts, since Python cannot compile one that is nested without limit."""
INFIX = re.compile(r"#0 \S+ #1|\(#0 \S+ #1\)\.double\(\)")
"""The spellings in which a plain number may stand beside a tensor."""
WORDS = {",": ", ", "true": "True", "false": "False", '"Infinity"': "torch.inf", '"-Infinity"': "-torch.inf"}


def literal(array: Array | Mask) -> str:
    """Every digit of an array, a row to a line unless it is short."""
    text = in_one_line(array)
    if len(text) <= 80 or array.ndim == 1:
        return text
    return "[\n    " + text[1:-1].replace("], [", "],\n    [").replace("]],\n    [[", "]],\n\n    [[") + ",\n]"


def in_one_line(array: Array | Mask) -> str:
    text = encode(array).decode()
    for json, python in WORDS.items():
        text = text.replace(json, python)
    return text


def constant_of(node: Node) -> Array | None:
    return node.op.constant if isinstance(node.op, Given) else None


def steadiest(node: Node, own: Collection[Node]) -> Rule:
    """A logarithm is taken together with its sigmoid or softmax if that is among the `own` nodes of the function."""
    if not node.written or node.op != COPY:
        return node.rule
    before = node.written.args[0]
    while before.function in (None, COPY.name):
        before = next(arg for arg in before.args if constant_of(arg) is None)
    return node.rule if before in own else node.written


class Code(NamedTuple):
    tree: ast.expr
    operations: int = 0


class Filling(ast.NodeTransformer):
    def __init__(self, args: dict[int, ast.expr]) -> None:
        self.args = args

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.args[int(node.id[1:])] if node.id[0] == "_" else node


class Scope:
    """One function of the script, or a graph's whole script. `given` has the variables that are there already."""

    def __init__(self, variables: Variables, given: dict[Node, str], own: Collection[Node]) -> None:
        self.variables, self.own = variables, set(own)
        self.code = {node: Code(ast.Name(variable)) for node, variable in given.items()}

    def __getitem__(self, node: Node) -> str:
        """The code for one of the nodes that `lines` was asked for."""
        return ast.unparse(self.code[node].tree)

    def needed(self, nodes: Sequence[Node], wanted: Collection[Node]) -> tuple[dict[Node, Spelling], Counter[Node]]:
        """The operations among `nodes` that the `wanted` take, and how often each node is used."""
        uses, spellings = Counter(wanted), dict[Node, Spelling]()
        for node in reversed(nodes):
            if uses[node] and node not in self.code and constant_of(node) is None:
                spellings[node] = spell(node, steadiest(node, self.own))
                uses.update(spellings[node].used)
        return spellings, uses

    def lines(self, nodes: Sequence[Node], names: dict[Node, str], wanted: Collection[Node]) -> Iterator[str]:
        """Compute the `wanted` from `nodes`. Those with `names` get lines, as does what is long or needed twice."""
        (spellings, uses), parts = self.needed(nodes, wanted), count(1)
        # The user's own names are served first.
        variables = {
            node: self.variables.new(name) for node, name in names.items() if uses[node] and node not in self.code
        }
        for node in nodes:
            if not uses[node] or node in self.code:
                continue
            constant = constant_of(node)
            code = self._filled(spellings[node]) if constant is None else Code(as_tensor(constant))
            if node not in variables and code.operations and (uses[node] > 1 or code.operations > MOST_IN_A_LINE):
                variables[node] = self.variables.new(f"{node.line}_part{next(parts)}")
            if node in variables:
                yield f"{variables[node]} = {ast.unparse(code.tree)}"
                code = Code(ast.Name(variables[node]))
            self.code[node] = code

    def _filled(self, spelling: Spelling) -> Code:
        used = {at: spelling.args[at] for at in spelling.places}
        trees = {at: self.code[arg].tree for at, arg in used.items()}
        for at, arg in used.items() if INFIX.fullmatch(spelling.code) else ():
            if (constant := constant_of(arg)) is not None and not constant.ndim and not arg.named:
                trees[at] = as_number(constant)
                break
        tree = Filling(trees).visit(ast.parse(spelling.code.replace("#", "_"), mode="eval")).body
        return Code(tree, (spelling.code != "#0") + sum(self.code[arg].operations for arg in used.values()))


def as_tensor(constant: Array) -> ast.expr:
    return ast.Name(f"constant({in_one_line(constant)})")


def as_number(constant: Array) -> ast.expr:
    text = in_one_line(constant)
    size = ast.Name(text.lstrip("-") if text == "-0.0" else text.lstrip("-").removesuffix(".0"))
    return ast.UnaryOp(ast.USub(), size) if text[0] == "-" else size
