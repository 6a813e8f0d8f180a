"""Rewrites the sums in a time loop so that a step makes fewer NumPy calls.

Terms that do not depend on the step before are added first, for all steps at once. Sibling sums, such as a cell's
gates, become one wide sum whose parameters lie one under another.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ..graph import Graph
from ..phases import timed_nodes
from ..structures import ADD, COPY, Apply, Given, Node, Product, Rule

MATRIX_TIMES_VECTOR = Product((1, 2), (2,), (1,))


class Part(NamedTuple):
    """A run along the first axis of a wider node."""

    whole: Node
    start: int
    stop: int


@dataclass
class Rewritten:
    rules: dict[Node, Rule]
    parts: dict[Node, Part] = field(default_factory=dict)
    """These are never computed, and their rule only says what they depend on."""
    same_grad: dict[Node, Node] = field(default_factory=dict)
    """Terms and partial sums that nothing reads any more, with the sum whose gradient they have."""
    stacks: dict[Node, list[Node]] = field(default_factory=dict)
    """Each wide parameter, and those that lie in it."""


class Fusion:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.found = graph, Rewritten({node: node.rule for node in graph.nodes})
        self.timed = timed_nodes(self.found.rules, 1) | timed_nodes(self.found.rules, -1)
        self.users: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in graph.nodes:
            for arg in (*node.args, *(node.written.args if node.written else ())):
                self.users[arg].append(node)

    def run(self) -> Rewritten:
        groups: dict[object, list[tuple[Node, list[Node]]]] = {}
        for node in self.graph.nodes:
            if node in self.timed and node.op == ADD and not self._is_partial(node):
                terms = self._terms(node)
                if all(term.shape == node.shape for term in terms):
                    groups.setdefault(self._likeness(node, terms) or node, []).append((node, terms))
        for group in groups.values():
            if len(group) > 1:
                self._fuse(sorted(group, key=lambda gate: str(self.users[gate[0]][0].function)))
            elif len(group[0][1]) > 2:
                self._add_up(*group[0], self.timed)
        return self.found

    def _alone(self, node: Node) -> bool:
        return len(self.users[node]) == 1

    def _is_partial(self, node: Node) -> bool:
        if node.op != ADD or node.named or not self._alone(node):
            return False
        (user,) = self.users[node]
        return user.op == ADD and (user.shape, user.rows) == (node.shape, node.rows)

    def _terms(self, total: Node) -> list[Node]:
        terms, waiting = [], list(total.args[::-1])
        while waiting:
            node = waiting.pop()
            if self._is_partial(node):
                self.found.same_grad[node] = total
                waiting += node.args[::-1]
            else:
                terms.append(node)
        return terms

    def _likeness(self, total: Node, terms: list[Node]) -> object:
        """What sibling gates have in common, or None for a sum that is no gate's."""
        if len(total.shape) != 1 or not self._alone(total) or total in self.graph.outputs:
            return None
        (gate,) = self.users[total]
        # A part of a wide array is not contiguous, which only the operations that work entry by entry can bear.
        plain = all(isinstance(user.op, Apply) and not user.written for user in self.users[gate])
        if not (isinstance(gate.op, Apply) and gate.function and plain) or gate in self.graph.outputs:
            return None
        reads: list[Node | None] = []
        for term in terms:
            is_product = term.op == MATRIX_TIMES_VECTOR and not term.named and term.args[1].rows == "step"
            parameter = term.args[0] if is_product else term
            if parameter.role != "parameter" or not self._alone(parameter) or not self._alone(term):
                return None
            reads.append(term.args[1] if is_product else None)
        return total.layer, total.shape, tuple(reads)

    def _make(self, rule: Rule, like: Node, width: int | None = None) -> Node:
        rows = "step" if any(arg.rows == "step" for arg in rule.args) else "shared"
        node = Node(*rule, like.shape if width is None else (width, *like.shape[1:]), rows, like.layer)  # type: ignore[arg-type]
        self.found.rules[node] = rule
        return node

    def _add_up(self, total: Node, terms: list[Node], late: set[Node]) -> None:
        first, *others, last = sorted(terms, key=lambda term: (term in late, term.rows == "shared"))
        for term in others:
            first = self._make(Rule(ADD, (first, term)), total)
        self.found.rules[total] = Rule(ADD, (first, last))

    def _split(self, whole: Node, members: list[Node], first: int = 0) -> None:
        for at, member in enumerate(members, first):
            self._part(member, whole, at * member.shape[0], (at + 1) * member.shape[0])

    def _part(self, node: Node, whole: Node, start: int, stop: int) -> None:
        self.found.rules[node], self.found.parts[node] = Rule(COPY, (whole,)), Part(whole, start, stop)

    def _fuse(self, gates: list[tuple[Node, list[Node]]]) -> None:
        sums = [total for total, _ in gates]
        units, terms, late = sums[0].size, [], set()
        for alike in zip(*(terms for _, terms in gates), strict=True):
            is_product = alike[0].role is None
            parameters = [term.args[0] if is_product else term for term in alike]
            wide = self._make(Rule(Given("parameter")), parameters[0], units * len(gates))
            self.found.stacks[wide] = parameters
            self._split(wide, parameters)
            if is_product:
                wide = self._make(Rule(MATRIX_TIMES_VECTOR, (wide, alike[0].args[1])), alike[0], units * len(gates))
                self._split(wide, list(alike))
                self.found.same_grad |= zip(alike, sums, strict=True)
                late |= {wide} if alike[0] in self.timed else set()
            terms.append(wide)
        total = self._make(Rule(ADD, tuple(terms)), sums[0], units * len(gates))
        self._add_up(total, terms, late)
        self._split(total, sums)

        start = 0
        for op, run in groupby((self.users[one][0] for one in sums), lambda gate: gate.op):
            alike_gates = list(run)
            stop = start + units * len(alike_gates)
            if len(alike_gates) > 1:
                argument = self._make(Rule(COPY, (total,)), total, stop - start)
                self._part(argument, total, start, stop)
                self._split(self._make(Rule(op, (argument,)), argument), alike_gates)
            start = stop
