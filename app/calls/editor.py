"""The calls behind the editor of equations."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, StrictBool

from ..document.document import parse_json
from ..document.equations import MOST_NAMES, cell_in, located
from ..document.limits import LIMITS, afford, enforce_cost, estimate
from ..document.schema import Schema
from ..document.shapes import Surroundings, guesses
from ..engine.arrays import Shape
from ..engine.graph import Graph
from ..engine.language import mistakes
from ..engine.language.assembly import Blueprint, graph_of_equations, graph_of_layers
from ..engine.language.cell import CHARACTER_WORK, INPUT, Cell
from ..engine.language.functions import FUNCTIONS
from ..engine.language.libraries import usage
from ..engine.language.mistakes import Mistake
from ..engine.language.reading import OPERATORS
from ..engine.scalars import ACTIVATIONS, SCALARS
from ..explain.drawing.structure import describe_layer
from .call import Body, Family, Job

calls = Family("editor")

GivenShape = Annotated[
    tuple[Annotated[int, Field(ge=1, le=LIMITS["parameters"])], ...], Field(max_length=mistakes.LIMITS["axes"])
]
Shapes = Annotated[dict[str, GivenShape], Field(max_length=MOST_NAMES)]


class LayerOptions(Schema):
    input: GivenShape
    """The shape of `x`."""
    steps: Annotated[int, Field(ge=1, le=LIMITS["steps"])] = 1
    units: Annotated[int, Field(ge=1, le=LIMITS["parameters"])] = 2
    """The length of an axis that nothing else decides."""


class ShapesOptions(Schema):
    equations: str
    fixed: Shapes = Field(default={})
    """Shapes that must stay."""
    loose: Shapes = Field(default={})
    """Shapes that stay if they fit."""
    buffers: Shapes = Field(default={})
    """A layer's, which are no parameters and so are left out of the answer's shapes."""
    layer: LayerOptions | None = None
    """Left out for a graph."""
    closed: StrictBool = False
    """Whether a name that is not in `fixed` is a mistake, as it is in a loss."""


@calls.post("/api/shapes", Body(ShapesOptions, {"equations": "z = W @ x + b", "fixed": {"x": [3]}}))
def find_shapes(body: bytes, query: Mapping[str, str]) -> Job:
    """Find shapes for the names that no line defines

    Answers `{"shapes", "layer", "output", "has_loss"}`: the shape of each such name, and the rest as /api/graph does.
    An editor asks at every keystroke, so a text that cannot be read is answered too: `{"mistake": message}`.
    """
    options = ShapesOptions.read(parse_json(body))
    return Job(CHARACTER_WORK * len(options.equations), lambda: shapes_answer(options))


def shapes_answer(options: ShapesOptions) -> dict[str, Any]:
    layer, first = Surroundings(**options.layer.model_dump()) if options.layer else None, None
    try:
        cell = cell_in(options.equations, 0, timed=layer is not None)
        tried = (
            [options.fixed] if options.closed else guesses(cell, options.fixed | options.buffers, options.loose, layer)
        )
        for attempts, found in enumerate(tried, 1):
            afford(attempts * CHARACTER_WORK * len(cell.text))
            try:
                if isinstance(found, Mistake):
                    raise found
                names = found if options.closed else [name for name in cell.free if name in found]
                shapes = {name: found[name] for name in names if not (layer and name == INPUT)}
                shapes = {name: shape for name, shape in shapes.items() if name not in options.buffers}
                graph = graph_of(cell, shapes, layer, options.buffers)
            except Mistake as mistake:
                # Only a clash of shapes can be mended by others.
                if mistake.details.keys().isdisjoint({"left", "shape", "size"}):
                    raise
                first = first or mistake
                continue
            enforce_cost(estimate(graph, 1, 1))
            ends = {"output": {"shape": graph.output.shape, "rows": graph.output.rows}, "has_loss": bool(graph.loss)}
            return {"shapes": shapes, "layer": describe_layer(graph, 0, cell), **ends}
        assert first
        raise first
    except Mistake as mistake:
        return {"mistake": located(mistake, {"equations": options.equations}).message}


def graph_of(cell: Cell, shapes: dict[str, Shape], layer: Surroundings | None, buffers: dict[str, Shape]) -> Graph:
    if layer is None:
        return graph_of_equations(cell, tuple(shapes.items()), False)
    outline = Blueprint(cell, None, tuple(shapes.items()), buffers=tuple(buffers.items()))
    return graph_of_layers((outline,), layer.input, layer.steps if cell.states or outline.reads_sequence else None)


@calls.get("/api/functions")
def list_functions(body: bytes, query: Mapping[str, str]) -> Job:
    """List the functions that equations can call

    Answers `[{"name", "usage", "kind"}]`. The kind is `activation`, `entry` (entry by entry), `axes` (along an axis)
    or `other`.
    """
    return Job(0, lambda: [{"name": name, "usage": usage(name), "kind": kind_of(name)} for name in FUNCTIONS])


def kind_of(name: str) -> str:
    if name in ACTIVATIONS:
        return "activation"
    if name in SCALARS:
        return "other" if name in OPERATORS.values() else "entry"
    return "axes" if "axis=" in usage(name) else "other"
