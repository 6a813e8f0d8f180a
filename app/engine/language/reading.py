"""Goes through a cell's lines, and turns each part of each into a named node."""

from dataclasses import dataclass
from difflib import get_close_matches
from math import inf
from typing import Any

from ..arrays import Shape
from ..scalars import SCALARS
from ..structures import COPY, Given, Node, Previous, Rows
from . import libraries
from .builder import Builder, both, broadcast, fits_matmul
from .cell import INPUT, PREFIXES, Cell
from .functions import FUNCTIONS, swapaxes, transpose
from .indexing import index, within
from .mistakes import Mistake
from .stability import ENTROPIES
from .syntax import COMPARISONS, Expression, Line

OPERATORS = {"+": "add", "-": "subtract", "/": "divide", "negative": "negative"} | COMPARISONS
OPERATORS |= dict.fromkeys("*⊙×·", "multiply") | dict.fromkeys(("^", "**"), "power")
MEANT = {"e": "exp(…)", "pi": "math.pi", "π": "math.pi", "T": ".T"}


@dataclass(frozen=True)
class Library:
    name: str


class Unknown:
    """Stands for whatever depends on a state whose shape is still being looked for."""


class Reading:
    """`names` holds what the text may read. `states` gives each state's shape, or None while it is looked for.

    With `in_full`, every operation is traced; otherwise the lines alone are, as in a built-in layer.
    """

    def __init__(
        self, build: Builder, cell: Cell, names: dict[str, Any], states: dict[str, Shape | None], *, in_full: bool
    ) -> None:
        self.build, self.cell, self.names, self.states, self.in_full = build, cell, dict(names), states, in_full
        self.previous: dict[str, Node] = {}
        self.seen = {name: 1 for name, node in names.items() if node.name == f"{name}#1"}
        self.lasts = dict(self.seen)

    def run(self, rows: Rows | None = None) -> Node:
        """The output. With `rows`, it and the states have such rows even if they depend on parameters alone."""
        for line in self.cell.lines:
            self.seen[line.name] = number = self.seen.get(line.name, 0) + 1
            last = number == self.cell.assigned[line.name] + self.lasts.get(line.name, 0)
            spread = last and (line is self.cell.lines[-1] or line.name in self.states)
            name = line.name if last else f"{line.name}#{number}"
            self.names[line.name] = self._line(line, name, rows if spread else None)
        for name, node in self.previous.items():
            node.args = (self.names[name], *node.args)
        output: Node = self.names[self.cell.output]
        return output

    def _line(self, line: Line, name: str, rows: Rows | None) -> Any:
        build, first = self.build, len(self.build.nodes)
        found: dict[Expression, Any] = {}
        operations: list[tuple[Node, list[Node]]] = []
        """Each operation that was typed, with those that its definition is made of."""
        try:
            for step in line.steps:
                before = len(build.nodes)
                found[step] = result = self._evaluate(step, [found.pop(part) for part in step.parts])
                self._note(operations, result, before, step)
            if result is Unknown:
                return result
            before = len(build.nodes)
            node = build.node(result)
            self._note(operations, node, before, step)
            own = node in build.nodes[first:] and (node.traced or node.role == "constant")
            if not own or (rows and node.rows == "shared"):
                before = len(build.nodes)
                node = build.add(COPY, [node], node.shape, rows if rows and node.rows == "shared" else None)
                build.known |= {node: build.known[node.args[0]]} if node.args[0] in build.known else {}
                self._note(operations, node, before, step)
        except Mistake as mistake:
            mistake.span = mistake.span or step.span
            raise
        for number, (operation, inner) in enumerate(operations, 1):
            operation.name = name if operation is node else f"{name}.{number}"
            for at, part in enumerate(inner, 1):
                part.name = f"{operation.name}/{at}"
        for made in build.nodes[first:]:
            if made.role != "state":
                made.line, made.traced = name, made.traced and self.in_full
        node.name, node.traced, node.named, node.span = name, True, True, (line.span[0], step.span[1])
        return node

    def _note(self, operations: list[tuple[Node, list[Node]]], result: Any, before: int, step: Expression) -> None:
        made = [node for node in self.build.nodes[before:] if node.role != "state"]
        for node in made:
            node.span = step.span
        if made and result is made[-1] and result.traced:
            operations.append((result, [node for node in made[:-1] if node.traced]))

    def _evaluate(self, step: Expression, parts: list[Any]) -> Any:
        build, kind, what = self.build, step.kind, step.what
        if kind == "literal":
            return what
        if kind == "name":
            return self._name(what)
        if kind in ("previous", "next"):
            return self._previous(what, 1 if kind == "previous" else -1)
        if any(part is Unknown for part in parts):
            return self._guess(step, parts)
        if kind == "operator":
            return self._operator(what, parts)
        if kind in ("list", "tuple", "slice"):
            return slice(*parts) if kind == "slice" else parts if kind == "list" else tuple(parts)
        if kind == "index":
            if isinstance(parts[0], tuple) and len(parts) == 2 and not isinstance(parts[1], slice):
                return parts[0][within(build.whole(parts[1]), len(parts[0]))]
            return index(build, self._operand(parts[0]), parts[1:])
        if kind == "attribute":
            return self._attribute(parts[0], what)
        count = len(parts) - len(step.keywords)
        args, keywords = parts[:count], dict(zip(step.keywords, parts[count:], strict=True))
        if kind == "method" and isinstance(args[0], Library):
            return libraries.call(build, args[0].name, what, list(map(self._operand, args[1:])), keywords)
        args = list(map(self._operand, args))
        if kind == "method":
            return libraries.call(build, libraries.METHOD, what, [build.node(args[0]), *args[1:]], keywords)
        if what in self.names:
            after = self.cell.text[step.span[0] + len(what) : step.span[1]].strip()
            spelling = f"{what} * {after if len(after) <= 40 else '(…)'}"
            raise Mistake("hidden_function" if what in FUNCTIONS else "times_left_out", name=what, spelling=spelling)
        if not self.in_full and what in SCALARS and not SCALARS[what].typed:
            return ENTROPIES[what](build, *args) if what in ENTROPIES else build.apply(what, *args)
        return libraries.call(build, None, what, args, keywords)

    def _name(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if name == "inf":
            return inf
        if name in PREFIXES and name not in self.cell.free:
            return Library(PREFIXES[name])
        if name in self.cell.assigned:
            by_step = self.build.layer != "loss" and INPUT in self.names and self.names[INPUT].role != "parameter"
            raise Mistake("not_yet" if by_step else "defined_later", name=name)
        if self.build.layer == "loss":
            raise Mistake("undefined_in_loss", name=name)
        if name in MEANT:
            raise Mistake("undefined_like", name=name, nearest=MEANT[name])
        nearest = get_close_matches(name, list(self.names)[:1000], 1, 0.6)
        raise Mistake("undefined_like", name=name, nearest=nearest[0]) if nearest else Mistake("undefined", name=name)

    @staticmethod
    def _operand(part: Any) -> Any:
        if isinstance(part, Library):
            raise Mistake("not_a_number")
        return part

    def _previous(self, name: str, direction: int) -> Any:
        if name not in self.states:
            raise Mistake("no_such_state", name=name)
        shape, build = self.states[name], self.build
        if shape is None:
            return Unknown
        if name not in self.previous:
            initial = build.add(Given("state"), (), shape, "sample")
            initial.name, initial.named = f"{name}0", True
            if initial.name in self.names or initial.name in self.cell.assigned:
                raise Mistake("initial_name", name=name)
            self.previous[name] = build.add(Previous(direction), [initial], shape, "step", traced=False)
        if self.previous[name].op != Previous(direction):
            raise Mistake("both_ways", name=name)
        return self.previous[name]

    def _operator(self, sign: str, parts: list[Any]) -> Node | float:
        build = self.build
        if sign == "@":
            return build.matmul(*parts)
        if sign == "negative" and type(parts[0]) is float:
            return -parts[0]
        if OPERATORS[sign] == "power" and type(parts[1]) is float and parts[1] == 2:
            return build.apply("square", parts[0])
        args = [build.node(part) for part in parts]
        if sign in "×·" and fits_matmul(args[0].shape, args[1].shape):
            raise Mistake("which_product", sign=sign, **both(args[0].shape, args[1].shape))
        node = build.apply(OPERATORS[sign], *args)
        if sign in COMPARISONS:
            build.truths.add(node)
        return node

    def _attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Library):
            if (owner.name, name) in libraries.INSIDE:
                return Library(libraries.INSIDE[owner.name, name])
            if name in libraries.CONSTANTS and owner.name in ("np", "torch", "math"):
                return libraries.CONSTANTS[name]
        elif name == "T":
            return transpose(self.build, owner)
        elif name == "mT":
            return swapaxes(self.build, owner, -2, -1)
        elif name == "shape":
            return tuple(map(float, self.build.node(owner).shape))
        raise Mistake("attribute", name=name)

    def _guess(self, step: Expression, parts: list[Any]) -> Any:
        """A stand-in with the shape that a result would have if the unknown state were a vector, where that tells."""
        shapes = [part.shape for part in parts if isinstance(part, Node)]
        shape: Shape = ()
        if step.what in ("@", "dot", "matmul") and shapes:
            shape = shapes[0][:-1] if parts[-1] is Unknown else shapes[0][1:]
        elif shapes and (step.kind == "operator" or step.what in ("max", "min", "maximum", "minimum", "where")):
            shape = broadcast(shapes)
        if not shape:
            return Unknown
        return self.build.add(Given("inputs"), (), shape, "step")
