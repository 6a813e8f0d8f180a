"""Finds the shapes of a typed layer's states. A state is read before its line is, so this is done by trying."""

from ..arrays import Shape
from ..structures import Node
from .builder import Builder, both
from .cell import Cell
from .mistakes import Mistake
from .reading import Reading

NEEDS_NO_SHAPE = ("undefined", "function", "not_yet", "no_such_state", "limit", "times_left_out", "hidden_function")
"""How the keys begin of the mistakes that no other shape of a state would mend."""


def state_shapes(cell: Cell, names: dict[str, Node], initial: dict[str, Shape]) -> dict[str, Shape]:
    """What comes round must be what went in. `initial` has the shapes that the first states are given in."""

    def attempt(states: dict[str, Shape | None]) -> dict[str, Shape]:
        reading = Reading(Builder(), cell, names, states, in_full=True)
        reading.run()
        return {name: getattr(reading.names[name], "shape", ()) for name in states}

    first = None
    try:
        shapes = attempt(dict.fromkeys(cell.states))
    except Mistake as mistake:
        if mistake.key.startswith(NEEDS_NO_SHAPE):
            raise
        shapes, first = dict.fromkeys(cell.states, ()), mistake
    for name, given in initial.items():
        if given and given != shapes[name] and not (len(given) > 1 and given[1:] == shapes[name]):
            shapes[name] = given
    for _ in range(3):
        try:
            before, shapes = shapes, attempt(dict(shapes))
        except Mistake as mistake:
            unknown = [name for name in shapes if not shapes[name] and "()" in mistake.details.values()]
            if not unknown:
                raise
            raise first or Mistake("state_unknown", mistake.span, name=unknown[0], shape="()") from None
        if shapes == before:
            return shapes
    name = next(name for name in shapes if shapes[name] != before[name])
    span = next(line.span for line in reversed(cell.lines) if line.name == name)
    raise Mistake("state_shape", span, name=name, **both(before[name], shapes[name]))
