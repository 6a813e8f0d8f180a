"""A graph as lists of NumPy calls, in stages. What does not depend on the step before is done for all steps at once."""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import put
from ..graph import Graph
from ..phases import phases
from ..structures import ADD, MULTIPLY, Apply, Given, Node, Previous, Product, Rule, Total
from .backward import Backward, with_gradients
from .fusion import Fusion, Rewritten
from .lowering import Passing, value_call
from .orders import in_any_order, is_pooled, laid_out, reads
from .pools import pooled
from .slots import Call, Slot, call

Style = Literal["fast", "plain", "written"]
"""`plain` keeps every value, slope and share in an array of its own, to be looked at or changed. `written`
also takes each logarithm as it was typed, and not together with the sigmoid or softmax before it."""


class Block(NamedTuple):
    calls: list[Call]
    direction: int = 0
    """1 or −1 for calls that run once a step, in that order of steps."""


def program_of(graph: Graph, style: Style = "fast") -> "Program":
    found: Program | None = graph.remembered.get(style)
    return found or graph.remembered.setdefault(style, Program(graph, style))


class Program:
    def __init__(self, graph: Graph, style: Style) -> None:
        self.graph, self.fast = graph, style == "fast"
        rules = {node: node.as_written if style == "written" else node.rule for node in graph.nodes}
        rewritten = Fusion(graph).run() if self.fast and graph.previous else Rewritten(rules)
        rewritten.rules = self.rules = in_order(graph, rewritten.rules, everything=not self.fast)
        self.parts, self.stacks = rewritten.parts, rewritten.stacks
        self.groups = list(phases(self.rules))
        self.values: dict[Node, Slot] = {}
        """In the fast style, an untraced term of a sum may be missing here, or be overwritten by that sum."""
        self.stages: dict[str, list[Block]] = {}
        """By name, in the order in which they run: forward, score, slopes, backward, inputs, parameters, aside."""
        self._in_any_order = in_any_order(graph, self.rules) if self.fast else set()
        self._place_values()
        self._compile_forward()

        self.carried: dict[Node, Slot] = {}
        """What each state receives from the next step."""
        self.scoring: list[Slot] = [self.values[node] for node in self.rules if self._is_scoring(node)]
        """What must be 0 in a row without a target."""
        self.passing = Passing(self.values, every_slope=not self.fast)
        self.backward = Backward(rewritten, self.passing, with_gradients(self.rules), {}, apart=not self.fast)
        if graph.losses:
            self._compile_backward(graph.losses)
            for node, total in rewritten.same_grad.items():
                if node not in self.backward.live:
                    self.backward.grads[node] = self.backward.slot(total)

    def grad(self, node: Node) -> Slot:
        """The traced gradient."""
        return self.backward.totals.get(node) or self.backward.slot(node)

    def _is_scoring(self, node: Node) -> bool:
        """Whether it has a row for each loss. A steadied logarithm may reach back to a whole sequence."""
        return node in self.graph.scoring and "shared" != node.rows == self.graph.output.rows

    def _is_view(self, node: Node) -> bool:
        """A reshaped array is the same numbers, and needs no copy. Nor does a transposed one that BLAS alone reads."""
        if reads(node, "transpose"):
            return node in self._in_any_order
        scored = node in self.graph.scoring
        return reads(node, "reshape") and self.fast and node not in self.graph.previous and not scored

    def _place_values(self) -> None:
        values = self.values
        for state, previous in self.graph.previous.items():
            values[state], values[previous], values[previous.args[1]] = history(previous)
        uses = Counter(arg for rule in self.rules.values() for arg in rule.args)
        looped = {node for nodes, loops in self.groups if loops for node in nodes}
        for node, (op, args) in reversed(self.rules.items()):
            if node not in self.parts and node not in values:
                values[node] = Slot(node.shape, node.rows, op.constant if isinstance(op, Given) else None)
            for at, term in enumerate(args if op == ADD and self.fast else ()):
                own = self.rules[term].op
                passes = (own in (ADD, MULTIPLY) or isinstance(own, Product)) and term not in self.parts
                alike = (term.shape, term.rows) == (node.shape, node.rows)
                # No slope reads such a term, so the first can be found where the sum will be.
                if passes and alike and not term.traced and uses[term] == 1 and (not at or {term, node} <= looped):
                    values[term] = Slot(term.shape, "one step") if at else values[node]
        for_pooling = {node.args[0] for node in self._in_any_order if is_pooled(node)}
        for node in self.rules:
            if part := self.parts.get(node):
                values[node] = values[part.whole].part(*part[1:])
            elif node in self._in_any_order:
                values[node] = laid_out(node, values[node.args[0]], node in for_pooling)
            elif self._is_view(node):
                values[node] = values[node.args[0]].shaped(node.shape)

    def _compile_forward(self) -> None:
        forward, score = list[Block](), list[Call]()
        for nodes, loops in self.groups:
            calls: list[Call] = []
            for node in nodes:
                rule = self.rules[node]
                if (
                    not isinstance(rule.op, Given | Previous | Total)
                    and node not in self.parts
                    and not self._is_view(node)
                ):
                    found = value_call(rule, [self.values[arg] for arg in rule.args], self.values[node])
                    (score if node in self.graph.scoring else calls).append(found)
            forward += in_loop(calls, loops) if loops else [Block(calls)]
        self.stages |= {"forward": forward, "score": [Block(score)]}

    def _compile_backward(self, losses: Node) -> None:
        backward = self.backward
        self.weights = Slot(losses.shape, losses.rows)
        backward.seed(losses, self.weights)
        for state, previous in self.graph.previous.items():
            self.carried[state], backward.grads[previous], backward.grads[previous.args[1]] = history(previous, 0.0)
            backward.seed(state, self.carried[state])
            backward.slot(state)

        static: set[Node] = set()
        for node, rule in self.rules.items():
            if node.rows == "shared" and static.issuperset(rule.args):
                static.add(node)
        blocks, inputs, parameters, aside = list[Block](), list[Call](), list[Call](), list[Call]()
        for nodes, loops in reversed(self.groups):
            before, calls, loop = list[Call](), list[Call](), set(nodes if loops else ())
            for node in reversed(nodes):
                stage = parameters if node in static else inputs if node.role == "inputs" else calls
                backward.visit(node, stage, loop, before)
            blocks += [Block(before), *in_loop(calls, -loops)] if loops else [Block(calls)]
        backward.set_aside(self.graph, aside)

        slopes: list[Call] = []
        for (node, _, written), found in self.passing.slopes.items():
            if self._is_scoring(node):
                self.scoring.append(found.operands[-1])
                self.stages["score"][0].calls.append(found)
            else:
                (aside if written and self.fast else slopes).insert(0 if written else len(slopes), found)
        if self.fast:
            entrywise = {one for (node, *_), one in self.passing.slopes.items() if isinstance(node.op, Apply)}
            givens = [self.values[node] for node in self.rules if isinstance(node.op, Given)]
            others = [one for one in slopes if one not in entrywise]
            slopes = others + pooled([one for one in slopes if one in entrywise], givens)
        self.stages |= {"slopes": [Block(slopes)], "backward": blocks, "inputs": [Block(inputs)]}
        self.stages |= {"parameters": [Block(parameters)], "aside": [Block(aside)]}


def history(previous: Node, fill: float | None = None) -> tuple[Slot, Slot, Slot]:
    """One array with a step more than the sequence, seen as a state, as that state a step before, and as its start."""
    assert isinstance(previous.op, Previous)
    whole = Slot(previous.shape, "history", fill)
    later, earlier = whole.steps(slice(1, None)), whole.steps(slice(-1))
    return (later, earlier, whole.step(0)) if previous.op.direction > 0 else (earlier, later, whole.step(-1))


def in_loop(calls: list[Call], direction: int) -> list[Block]:
    """A product with a transposed view is slower than with a copy, and in a loop there is one at every step."""
    copies: list[Call] = []
    for at, (function, operands) in enumerate(calls):
        if function is np.ndarray.dot and (matrix := operands[1]).rows == "shared":
            copy = Slot(matrix.shape[::-1], "shared").seen(lambda array: array[0])
            if (
                len(matrix.shape) == 2
                and matrix.view
                and matrix.view(np.empty((1, *matrix.shape), [])).shape == copy.shape
            ):
                copies.append(call(put, matrix, copy))
                calls[at] = call(function, operands[0], copy, operands[2])
    return [Block(copies), Block(calls, direction)]


def in_order(graph: Graph, rules: dict[Node, Rule], everything: bool) -> dict[Node, Rule]:
    """Each node after its arguments, leaving out those that nothing traced depends on."""
    found: dict[Node, Rule] = {}
    for start in graph.nodes:
        waiting = [start] if everything or start.traced or start is graph.output or start.written else []
        while waiting:
            node = waiting[-1]
            op, args = rules[node]
            needed = args[1:] if isinstance(op, Previous) else (*args, *(node.written.args if node.written else ()))
            missing = [arg for arg in needed if arg not in found]
            waiting += missing[::-1]
            if not missing:
                found.setdefault(waiting.pop(), rules[node])
    return found
