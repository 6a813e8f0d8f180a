"""Finds shapes for the names that equations use and do not define, so that an editor can make them givens."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any, NamedTuple

from ..engine.arrays import Shape
from ..engine.language.assembly import given, parameters_of
from ..engine.language.builder import Builder
from ..engine.language.cell import INPUT, PREFIXES, SEQUENCE, Cell
from ..engine.language.libraries import SPELLINGS
from ..engine.language.mistakes import Mistake
from ..engine.language.reading import Library, Reading
from ..engine.language.syntax import Expression
from ..engine.scalars import SCALARS
from ..engine.structures import Given, Node

USUAL_WIDTH = 2
MOST_TRIALS = 40
"""Of shapes for the names that one operation reads."""
MOST_WIDTHS = 4


class Surroundings(NamedTuple):
    """What a layer is given. `units` is the length of an axis that nothing else decides."""

    input: Shape
    steps: int
    units: int


class Open(NamedTuple):
    """A name whose shape is settled by the first operation that reads it."""

    name: str
    turned: bool = False


def axes_needed(step: Expression, own: int) -> list[int]:
    """How many axes each part should have at least, if the result is to have `own`. By custom, W is a matrix."""
    what, parts = function_of(step), step.parts
    if step.kind == "method" and is_prefix(parts[0]):
        return [0, *axes_needed(replace(step, kind="call", parts=parts[1:]), own)]
    if what in ("@", "dot", "matmul"):
        return [1 + is_matrix(part) for part in parts]
    if step.kind == "index":
        return [len(parts) - 1, *[0] * len(parts[1:])]
    if step.kind == "attribute":
        return [max(own, 1 + is_matrix(step))]
    if step.kind in ("operator", "list") or what in SCALARS or (what in ("max", "min") and len(parts) == 2):
        return [min(own, 1)] * len(parts)
    if step.kind not in ("call", "method"):
        return [0] * len(parts)
    first = 2 if what.endswith("2d") or step.keywords or is_matrix(parts[0] if parts else step) else 1
    return [first if at == 0 or (at == 1 and what.startswith(("conv", "outer"))) else 0 for at in range(len(parts))]


def function_of(step: Expression) -> str:
    return SPELLINGS.get(step.what, step.what) if isinstance(step.what, str) else ""


def is_prefix(step: Expression) -> bool:
    """Such as `np` or `torch.nn.functional`."""
    return is_prefix(step.parts[0]) if step.kind == "attribute" else step.kind == "name" and step.what in PREFIXES


def is_matrix(step: Expression) -> bool:
    """Courses write `w.T @ x` for two vectors."""
    if step.kind == "attribute":
        return step.parts[0].kind != "name" or is_matrix(step.parts[0])
    return bool(step.kind == "name" and step.what[0].isupper())


def least_axes(cell: Cell) -> dict[str, int]:
    """Goes through the text backwards, so that in `W @ tanh(x)` the product's need reaches x."""
    by_name: dict[str, int] = {}
    for line in reversed(cell.lines):
        needs = {line.steps[-1]: by_name.pop(line.name, 0)}
        for step in reversed(line.steps):
            own = needs.get(step, 0)
            if step.kind == "name":
                by_name[step.what] = max(own, by_name.get(step.what, 0))
            needs |= zip(step.parts, axes_needed(step, own), strict=False)
    return by_name


class Guessing(Reading):
    """Reads a text with open names. The engine itself says which shapes fit, so none of its rules is repeated here."""

    def __init__(
        self, cell: Cell, shapes: dict[str, Shape], liked: dict[str, Shape], width: int, layer: Surroundings | None
    ) -> None:
        build = Builder()
        super().__init__(build, cell, parameters_of(build, cell, shapes), {}, in_full=True)
        self.found, self.liked, self.width, self.axes = dict(shapes), liked, width, least_axes(cell)
        self.ends, self.free = {line.steps[-1] for line in cell.lines}, set(cell.free)
        if layer:
            # There, a name that is read before its line is most likely a state whose [t-1] is missing.
            self.free -= cell.assigned.keys() - liked.keys()
            self.states = dict.fromkeys(cell.states, (width,))
            for name, shape in ((INPUT, layer.input), (SEQUENCE, (layer.steps, *layer.input))):
                if name in cell.free:
                    self.names.setdefault(name, self._node(Open(name), shape))

    def _name(self, name: str) -> Any:
        return Open(name) if name not in self.names and name in self.free else super()._name(name)

    def _evaluate(self, step: Expression, parts: list[Any]) -> Any:
        if step.what == "T" and step.kind == "attribute" and isinstance(parts[0], Open):
            found: Any = Open(parts[0].name, not parts[0].turned)
        elif any(isinstance(part, Open) for part in parts):
            found = self._settle(step, parts)
        else:
            found = super()._evaluate(step, parts)
        if isinstance(found, Open) and step in self.ends:
            return self._node(found, self._keep(found, next(self._shapes(found, step, [found]))))
        return found

    def _settle(self, step: Expression, parts: list[Any]) -> Any:
        parts = [self._known(part) for part in parts]
        opened = list({part.name: part for part in parts if isinstance(part, Open)}.values())
        first = None
        for shapes in islice(product(*(self._shapes(one, step, parts) for one in opened)), MOST_TRIALS):
            tried = {one.name: shape[::-1] if one.turned else shape for one, shape in zip(opened, shapes, strict=True)}
            try:
                nodes = [self._node(part, tried[part.name]) if isinstance(part, Open) else part for part in parts]
                found = super()._evaluate(step, nodes)
            except Mistake as mistake:
                first = first or mistake
                continue
            for one, shape in zip(opened, shapes, strict=True):
                self._keep(one, shape)
            return found
        assert first
        raise first

    def _known(self, part: Any) -> Any:
        """In `x + tanh(x)`, x was settled after it was first read."""
        return self._node(part, self.found[part.name]) if isinstance(part, Open) and part.name in self.found else part

    def _node(self, part: Open, shape: Shape) -> Node:
        return given(self.build, Given("parameter"), part.name, shape[::-1] if part.turned else shape)

    def _keep(self, part: Open, seen: Shape) -> Shape:
        self.found[part.name] = shape = seen[::-1] if part.turned else seen
        self.names.setdefault(part.name, self._node(Open(part.name), shape))
        return shape

    def _shapes(self, part: Open, step: Expression, parts: list[Any]) -> Iterator[Shape]:
        """As the operation sees them, the likeliest first."""
        parts = [other for other in parts if not isinstance(other, Library)]
        beside = [other.shape for other in parts if isinstance(other, Node) and other.shape]
        lengths = [self.width, *(length for shape in beside for length in shape[::-1]), self.width + 1]
        axes, what = self.axes.get(part.name, 0), function_of(step)
        rest: Shape = (self.width,)
        if (liked := self.liked.get(part.name)) is not None and len(liked) >= axes:
            liked = liked[::-1] if part.turned else liked
            yield liked
            axes, rest = len(liked), liked[:-1] if part is parts[0] else rest
        if step.kind == "index" and part is parts[0]:
            lengths = [max(self.width, 1 + int(at)) for at in parts[1:] if isinstance(at, float)][::-1] + lengths
        if what.endswith(("1d", "2d")) and part is parts[0]:
            lengths = [4, *lengths]
        if step.kind == "operator" and what != "@" and beside:
            # A bias has one entry for each column; a capital stands for the whole array; a factor may be one number.
            if part.name[0].isupper() or axes > 1:
                yield beside[0]
            if axes or what in "+-" or (what in "*⊙" and len(beside[0]) == 1):
                yield beside[0][-1:]
        for length in dict.fromkeys(lengths):
            if axes == 2 and what in ("@", "dot", "matmul"):
                columns = liked[1:] if liked and len(liked) == 2 else (self.width,)
                yield (rest[-1], length) if part is parts[0] else (length, *columns)
            else:
                yield (length,) * axes


def guesses(
    cell: Cell, fixed: dict[str, Shape], loose: dict[str, Shape], layer: Surroundings | None
) -> Iterator[dict[str, Shape] | Mistake]:
    """Shapes for all the names, from those that change least to those that change most. `fixed` ones never change."""
    fixed, loose = ({name: some[name] for name in cell.free if name in some} for some in (fixed, loose))
    plans: list[tuple[dict[str, Shape], dict[str, Shape]]] = [(fixed, loose), (fixed, {})] if loose else []
    if {*fixed, *loose, *((INPUT, SEQUENCE) if layer else ())}.issuperset(cell.free):
        yield loose | fixed
    else:
        plans.insert(0, (loose | fixed, {}))
    for shapes, liked in plans:
        widths = [layer.units if layer else USUAL_WIDTH]
        for width in islice(widths, MOST_WIDTHS):
            guessing = Guessing(cell, shapes, liked, width, layer)
            try:
                guessing.run()
                yield guessing.found
            except Mistake as mistake:
                yield mistake
            # The lengths that came up on the way are the likeliest to do better.
            lengths = dict.fromkeys(length for node in guessing.build.nodes for length in node.shape)
            widths += [length for length in lengths if length not in widths]
