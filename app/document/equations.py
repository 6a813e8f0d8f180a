"""What a graph, a typed layer and a typed loss share: their text, their named numbers, and located errors."""

from collections.abc import Collection
from math import isfinite, prod
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from ..engine.arrays import Array, Shape
from ..engine.initialisation import INITIALISATIONS
from ..engine.language.cell import Cell, read_cell
from ..engine.language.mistakes import LIMITS, Mistake
from ..engine.language.tokens import is_name
from ..engine.layers import TYPED
from ..engine.structures import Place
from ..messages import InputError, Location, message, quoted
from .arrays import depth_of, read_array
from .limits import afford
from .schema import Schema, one_of, place, suggestion

MOST_NAMES = 10_000


def cell_in(text: str, layer: Place, *, timed: bool | None = None) -> Cell:
    """Raises `Mistake`."""
    try:
        return read_cell(text, timed=layer != "loss" if timed is None else timed, afford=afford)
    except Mistake as mistake:
        mistake.layer = layer
        raise


def located(mistake: Mistake, document: Any) -> InputError:
    """`start` and `end` count characters from 0, for an editor to underline; `line` and `column` count from 1."""
    loc: Location = (
        () if "layers" not in document else ("loss",) if mistake.layer == "loss" else ("layers", mistake.layer or 0)
    )
    holder = document
    for key in loc:
        holder = holder.get(key, "") if isinstance(holder, dict) else holder[key]
    cause = message(f"equations.{mistake.key}", **mistake.details)
    text = holder.get(TYPED) if isinstance(holder, dict) else None
    if not isinstance(text, str):
        return InputError(loc, "equations.in_place", place=place(loc), cause=cause)
    start, end = mistake.span or (0, 0)
    lines = text[:start].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    where = {"line": len(lines), "column": len(lines[-1]) + 1, "start": start, "end": end, "cause": cause}
    if loc:
        return InputError((*loc, TYPED), "equations.at_in_place", place=place(loc), **where)
    return InputError((TYPED,), "equations.at", **where)


class DrawnSchema(Schema):
    shape: Annotated[tuple[Annotated[int, Field(ge=1, le=10**9)], ...], Field(max_length=LIMITS["axes"])]
    init: Annotated[str, one_of(INITIALISATIONS)] | None = None


class Drawn(NamedTuple):
    """A parameter that is yet to be drawn."""

    shape: Shape
    init: str


def drawn(parameter: Drawn, stream: list[int]) -> Array:
    """The first axis counts as the rows of a matrix, and all the others as its columns."""
    shape, init = parameter
    if init in ("zeros", "ones"):
        array = np.full(shape, float(init == "ones"))
    else:
        array = INITIALISATIONS[init](np.random.default_rng(stream), prod(shape[:1]), prod(shape[1:])).reshape(shape)
    array.setflags(write=False)
    return array


def read_numbers(given: Any, loc: Location) -> Array:
    """A number, or an array of as many axes as it has."""
    if type(given) is float and isfinite(given):
        array = np.array(given)
        array.setflags(write=False)
        return array
    depth = depth_of(given)
    return read_array(given, loc, (*["row"] * (depth - 1), "column")[:depth])


def read_parameters(
    given: dict[str, Any], loc: Location, init: str = "xavier", reserved: str = ""
) -> dict[str, Array | Drawn]:
    if len(given) > MOST_NAMES:
        raise InputError(loc, "error.most", place=place(loc), bound=f"{MOST_NAMES:,}")
    found: dict[str, Array | Drawn] = {}
    for name, value in given.items():
        if len(name) > LIMITS["name"] or not is_name(name):
            raise InputError((*loc, name[:100]), "equations.not_a_name", place=place(loc), found=quoted(name))
        if name == reserved:
            raise InputError((*loc, name), "equations.reserved", place=place(loc), name=name)
        if not isinstance(value, dict):
            found[name] = read_numbers(value, (*loc, name))
            continue
        wanted = DrawnSchema.read(value, (*loc, name))
        found[name] = Drawn(wanted.shape, wanted.init or (init if len(wanted.shape) > 1 else "zeros"))
    return found


def read_initial(given: dict[str, Any], cell: Cell, loc: Location) -> dict[str, Array]:
    for name in given:
        if name not in cell.states:
            raise InputError((*loc, name[:100]), "equations.not_a_state", place=place(loc), found=quoted(name))
    return {name: read_numbers(value, (*loc, name)) for name, value in given.items()}


def refuse_unknown(names: Collection[str], known: Collection[str], loc: Location) -> None:
    for position, name in enumerate(names):
        if name not in known:
            hint = suggestion(name, list(known)[:100])
            raise InputError((*loc, position), "error.unknown_value", place=place(loc), found=quoted(name), hint=hint)


def write_parameters(parameters: dict[str, Array]) -> dict[str, Any]:
    return {name.removesuffix("#1"): array.tolist() for name, array in parameters.items()}
