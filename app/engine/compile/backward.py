"""The chain rule as a list of calls: take the nodes in reverse, and let each one's gradient be the sum of what the
nodes that read it pass back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial

import numpy as np

from ..arrays import add, put
from ..graph import Graph
from ..structures import Node, Previous, Rule, passes_back
from .fusion import Rewritten
from .lowering import Filler, Passing
from .slots import Call, Slot, call

Share = tuple[Node | None, int, Slot | Filler]
"""The node that passes it back, to which argument, and the share. A share that comes from outside has no node."""


class Backward:
    """Writes each node's calls into the list that `stage` gives for it.

    `own` has the slots that some gradients must be in. With `apart`, every share has its own slot, and so has every
    gradient that is more than one share; otherwise a gradient that is passed on unchanged is one array under two names.
    """

    def __init__(
        self,
        rewritten: Rewritten,
        passing: Passing,
        wanted: Collection[Node],
        own: dict[Node, Slot],
        apart: bool = False,
    ) -> None:
        self.rules, self.parts, self.passing = rewritten.rules, rewritten.parts, passing
        self.wanted, self.apart = wanted, apart
        self.grads: dict[Node, Slot] = dict(own)
        """What each node passes back from."""
        self.totals: dict[Node, Slot] = {}
        """The traced gradient, where a steadied logarithm makes it more than that."""
        self.shares: dict[tuple[Node, int], Slot] = {}
        """With `apart`: what each node passes to each argument."""
        self.above: dict[Node, Slot] = {}
        """For a node in a time loop: the sum of what comes from outside the loop."""
        self.waiting: defaultdict[Node, list[Share]] = defaultdict(list)
        self.live: set[Node] = set()
        """The nodes that the loss depends on."""

    def seed(self, node: Node, share: Slot | Filler) -> None:
        self.waiting[node].append((None, 0, share))

    def slot(self, node: Node) -> Slot:
        if node not in self.grads:
            part = self.parts.get(node)
            self.grads[node] = self.slot(part.whole).part(*part[1:]) if part else Slot(node.shape, node.rows, 0.0)
        return self.grads[node]

    def visit(
        self, node: Node, stage: list[Call], loop: Collection[Node] = (), before: list[Call] | None = None
    ) -> None:
        """`loop` holds the nodes that run once a step along with this one, and `before` runs ahead of them."""
        shares = self.waiting.pop(node, [])
        if shares:
            outside = [share for share in shares if share[0] and share[0] not in loop] if loop else []
            if outside and before is not None:
                self.above[node] = self._add_up(before, node, outside)
                shares = [(None, 0, self.above[node]), *(one for one in shares if not one[0] or one[0] in loop)]
            self.passing.looping = bool(loop)
            summed = self.apart and (len(shares) > 1 or shares[0][0] is None)
            fixed = node in self.grads or node in self.parts or summed or node.role == "parameter"
            self.grads[node] = self._add_up(stage, node, shares, self.slot(node) if fixed else None)
            self.passing.looping = False
            self.live.add(node)
        elif node.role == "parameter" and node not in self.parts:
            stage.append(call(partial(put, 0.0), self.slot(node)))
        if node not in self.live:
            return
        if node in self.parts:
            self.live.add(self.parts[node].whole)
        elif not isinstance(node.op, Previous):
            self._pass_on(node, self.rules[node], self.grads[node], self.waiting)

    def _pass_on(self, node: Node, rule: Rule, grad: Slot, waiting: Mapping[Node, list[Share]], most: int = -1) -> None:
        for at, arg in enumerate(rule.args if most < 0 else rule.args[:most]):
            if arg in self.wanted and passes_back(rule, at):
                waiting[arg].append((node, at, self.passing.share(node, rule, at, grad)))

    def _add_up(self, stage: list[Call], node: Node, shares: list[Share], out: Slot | None = None) -> Slot:
        ready: list[Slot] = []
        fillers: list[Filler] = []
        for user, at, share in shares:
            if self.apart and user:
                ready.append(self.shares.setdefault((user, at), Slot(node.shape, node.rows)))
                stage += [call(np.positive, share, ready[-1])] if isinstance(share, Slot) else share(ready[-1])
            elif isinstance(share, Slot):
                ready.append(share)
            else:
                fillers.append(share)
        if out is None and len(shares) == 1 and ready:
            return ready[0]
        out = out or self.passing.like(node)
        if fillers:
            stage += fillers.pop(0)(out)
        else:
            stage.append(call(add, ready.pop(), ready.pop(), out) if ready[1:] else call(put, ready.pop(), out))
        stage += [call(add, out, share, out) for share in ready]
        for fill in fillers:
            stage += [*fill(spare := self.passing.spare("term", node)), call(add, out, spare, out)]
        return out

    def set_aside(self, graph: Graph, stage: list[Call]) -> None:
        """A steadied logarithm's gradient goes around its sigmoid or softmax. This gives those their share back."""
        aside: defaultdict[Node, list[Share]] = defaultdict(list)
        apart, self.apart = self.apart, False
        for node in reversed(graph.nodes if graph.stepped_over else ()):
            if shares := aside.pop(node, None):
                self.totals[node] = found = self._add_up(stage, node, shares)
                if not node.function:
                    self._pass_on(node, node.rule, found, aside)
                if node in self.live:
                    self.totals[node] = Slot(node.shape, node.rows)
                    stage.append(call(add, found, self.grads[node], self.totals[node]))
            if node.written and node in self.live and self.rules[node] != node.written:
                self._pass_on(node, node.written, self.grads[node], aside, 1)
        self.apart = apart


def with_gradients(rules: Mapping[Node, Rule], admitted: Callable[[Node], bool] = lambda _: True) -> set[Node]:
    """The nodes whose gradient is traced, and those that it passes through. Literals and targets have none."""
    found: set[Node] = set()
    for node, (op, args) in rules.items():
        asked = (node.traced and node.role != "targets") or node.role == "parameter" or isinstance(op, Previous)
        if admitted(node) and (asked or any(arg in found for arg in args)):
            found.add(node)
    return found
