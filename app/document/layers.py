"""One layer of a document, read into a `Layer` and written back."""

from functools import cache, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import ConfigDict, Field, StrictBool

from ..engine.arrays import Array
from ..engine.equations import Cell
from ..engine.initialisation import INITIALISATIONS
from ..engine.layers import LAYER_TYPES, OPTIONS, declare
from ..engine.network import Layer
from ..messages import InputError, Location, quoted
from .arrays import depth_of, read_array
from .limits import enforce
from .schema import Schema, one_of, place, suggestion, unknown_key


class LayerSchema(Schema):
    """A layer. Its other keys are its parameters (`W`, `b`, `U_i`, …) and initial states (`h0`, `c0`)."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[str, one_of(LAYER_TYPES)] = "dense"
    activation: Annotated[str, one_of(OPTIONS["activation"])] | None = None
    reset: Annotated[str, one_of(OPTIONS["reset"])] | None = None
    """Whether a GRU's reset gate applies after or before the state's matrix."""
    units: Annotated[int, Field(ge=1)] | None = None
    """Draws the matrices that are left out, from the document's `seed`."""
    init: Annotated[str, one_of(INITIALISATIONS)] = "xavier"
    bias: StrictBool = True
    frozen: Annotated[tuple[str, ...], Field(max_length=100)] = ()
    """Parameters that training leaves alone."""


class Outline(NamedTuple):
    """A layer as far as the document gives it. Nothing has been drawn yet, so its cost can still be refused."""

    given: LayerSchema
    options: dict[str, str]
    cell: Cell
    units: int
    parameters: dict[str, Array]


def read_outline(layer: LayerSchema, at: int) -> Outline:
    loc, arrays = ("layers", at), layer.__pydantic_extra__ or {}
    options, cell, known = cell_of(layer.type, layer.bias, layer.activation, layer.reset, at)
    if not known.issuperset(arrays):
        raise stray_key(layer, options, known, loc)
    for position, name in enumerate(layer.frozen):
        if name not in cell.parameters:
            where, hint = place((*loc, "frozen")), suggestion(name, list(cell.parameters))
            raise InputError(
                (*loc, "frozen", position), "error.unknown_value", place=where, found=quoted(name), hint=hint
            )

    parameters: dict[str, Array] = {}
    units = layer.units
    for name, reads in cell.parameters.items():
        given = arrays.get(name)
        if reads == "nothing":
            if given is not None:
                parameters[name] = read_array(given, ("layers", at, name), ("unit",))
        elif given is not None:
            parameters[name] = read_array(given, ("layers", at, name), ("row", "column"))
            units = units or len(given)
        elif layer.units is None:
            raise InputError((*loc, name), "error.missing_matrix", place=place(loc), name=name)
    assert units is not None
    enforce("units", units, loc)
    return Outline(layer, options.copy(), cell, units, parameters)


@cache
def cell_of(
    kind: str, bias: bool, activation: str | None, reset: str | None, at: int
) -> tuple[dict[str, str], Cell, frozenset[str]]:
    """The options with their defaults, the cell, and the names of its parameters and initial states."""
    defaults, loc = LAYER_TYPES[kind].defaults, ("layers", at)
    given = {option: value for option, value in {"activation": activation, "reset": reset}.items() if value}
    for option in given.keys() - defaults.keys():
        raise InputError((*loc, option), "error.no_such_option", place=place(loc), type=kind, option=option)
    options = defaults | given
    cell = declare(kind, bias, **options)
    return options, cell, frozenset([*cell.parameters, *(state + "0" for state in cell.states)])


def stray_key(layer: LayerSchema, options: dict[str, str], known: frozenset[str], loc: Location) -> InputError:
    key = next(key for key in layer.model_extra or {} if key not in known)
    if key in declare(layer.type, True, **options).parameters:
        return InputError((*loc, key), "error.bias_is_off", place=place(loc), name=key)
    settings = [name for name in LayerSchema.model_fields if name in options or name not in OPTIONS]
    return unknown_key(loc, key, [*sorted(known), *settings])


def complete_layer(outline: Outline, at: int, inputs: int, samples: int, seed: int) -> Layer:
    """Check the shapes of the parameters that were given, and draw the others."""
    layer, options, cell, units, found = outline
    parameters: dict[str, Array] = {}
    for name, shape in shapes_of(cell, inputs, units):
        array = found.get(name)
        if array is None:
            # Each matrix has its own stream, so that changing one layer leaves the others as they were.
            stream, draw = [seed, at, len(parameters)], INITIALISATIONS[layer.init]
            array = draw(np.random.default_rng(stream), *shape) if len(shape) == 2 else np.zeros(shape)
            array.setflags(write=False)
        elif array.shape != shape:
            raise wrong_shape(at, name, array.shape, shape, own=cell.parameters[name] == "units")
        parameters[name] = array
    initial = {}
    for state in cell.states:
        initial[state + "0"] = read_state(layer, state + "0", units, samples, at)
    return Layer(layer.type, options, cell, units, parameters, initial, layer.bias, layer.frozen)


@lru_cache(maxsize=1024)
def shapes_of(cell: Cell, inputs: int, units: int) -> tuple[tuple[str, tuple[int, ...]], ...]:
    return tuple(cell.shapes(inputs, units).items())


def wrong_shape(at: int, name: str, found: tuple[int, ...], expected: tuple[int, ...], *, own: bool) -> InputError:
    """`own` tells that the matrix multiplies the layer's own state."""
    if found[0] != expected[0]:
        axis, key = 0, "error.rows" if len(found) == 2 else "error.entries"
    else:
        axis, key = 1, "error.columns_own" if own else "error.columns" if at else "error.columns_input"
    return InputError(
        ("layers", at, name), key, layer=at + 1, name=name, found=found[axis], expected=expected[axis], before=at
    )


def read_state(layer: LayerSchema, name: str, units: int, samples: int, at: int) -> Array:
    given, loc = (layer.model_extra or {}).get(name), ("layers", at, name)
    if given is None:
        given = [0.0] * units
    state = read_array(given, loc, ("sample", "unit") if depth_of(given) > 1 else ("unit",))
    if state.shape[-1] != units:
        raise InputError(loc, "error.entries", layer=at + 1, name=name, found=state.shape[-1], expected=units)
    if state.ndim == 2 and len(state) != samples:
        raise InputError(loc, "error.target_samples", place=place(loc), found=len(state), expected=samples)
    return state


def write_layer(layer: Layer) -> dict[str, Any]:
    written: dict[str, Any] = {"type": layer.type, **layer.options}
    written |= {name: array.tolist() for name, array in (layer.parameters | layer.initial).items()}
    if not layer.bias:
        written["bias"] = False
    if layer.frozen:
        written["frozen"] = list(layer.frozen)
    return written
