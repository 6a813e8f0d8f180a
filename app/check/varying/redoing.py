"""One operation done again, forward or backward, on other numbers. The calls are the compiler's own."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.compile.lowering import Passing, value_call
from ...engine.compile.slots import Arrays, Call, Slot, call
from ...engine.structures import Node

Values = Callable[[Node], Array]


class Redo:
    """Gives a node's value or, with `argument`, what it passes back to that argument."""

    def __init__(self, node: Node, argument: int | None = None) -> None:
        rule = node.as_written
        self.nodes, self.grad = (*rule.args, node), Slot(node.shape, node.rows)
        # An argument that is read twice has two slots, so that one reading can be changed alone.
        stand_ins = [Node(one.op, (), one.shape, one.rows, one.layer) for one in rule.args]
        self.slots = [Slot(one.shape, one.rows) for one in self.nodes]
        self.calls: list[Call]
        self._bound: dict[int, tuple[Arrays, list[partial[object]]]] = {}
        if argument is None:
            self.out = Slot(node.shape, node.rows)
            self.calls = [value_call(rule, self.slots[:-1], self.out)]
            return
        passing = Passing(dict(zip((*stand_ins, node), self.slots, strict=True)))
        share = passing.share(node, rule._replace(args=tuple(stand_ins)), argument, self.grad)
        self.out = Slot(rule.args[argument].shape, rule.args[argument].rows)
        filling = [call(np.positive, share, self.out)] if isinstance(share, Slot) else share(self.out)
        self.calls = [*passing.slopes.values(), *filling]

    def __call__(self, values: Values, others: Mapping[int, Array], grad: Array | None = None) -> Array:
        """`others` stand in for some arguments or, after those, the result. The next call overwrites the answer."""
        given = [others[at] if at in others else values(node) for at, node in enumerate(self.nodes)]
        rows = len(given[-1])
        if rows not in self._bound:
            arrays = Arrays(1, rows)
            calls = [partial(function, *map(arrays.__getitem__, slots)) for function, slots in self.calls]
            self._bound[rows] = arrays, calls
        arrays, calls = self._bound[rows]
        for slot, array in zip((*self.slots, self.grad), (*given, grad), strict=True):
            if slot in arrays:
                arrays[slot][...] = array
        for bound in calls:
            bound()
        return arrays[self.out]
