"""One layer of a document, read into a `Layer` and written back."""

from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import ConfigDict, Field, StrictBool

from ..engine.arrays import Array
from ..engine.blocks import BLOCKS
from ..engine.graph import Graph
from ..engine.initialisation import INITIALISATIONS
from ..engine.language.assembly import Block, Blueprint
from ..engine.language.cell import Cell
from ..engine.language.mistakes import spelled
from ..engine.layers import DIRECTIONS, LAYER_TYPES, OPTIONS, TYPED, declare
from ..engine.network import Layer
from ..engine.structures import Node
from ..messages import InputError, Location, quoted
from .arrays import depth_of, read_array
from .blocks import axes_of, complete_block, read_block
from .equations import (
    Drawn,
    cell_in,
    drawn,
    read_initial,
    read_numbers,
    read_parameters,
    refuse_unknown,
    write_parameters,
)
from .limits import enforce
from .schema import Schema, one_of, or_one_of, place, suggestion, unknown_key


class LayerSchema(Schema):
    """A layer. A built-in one's other keys are its parameters (`W`, `b`, `U_i`, …) and initial states (`h0`, `c0`)."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[str, one_of([*LAYER_TYPES, TYPED, *BLOCKS])] = "dense"
    equations: str | None = None
    """For the type `equations`: its text. `x` is the input, `q[t-1]` the step before and `X` the whole sequence."""
    parameters: dict[str, Any] | None = None
    """For the type `equations`: numbers or arrays by name, or `{"shape", "init"}` to have them drawn."""
    initial: dict[str, Any] | None = None
    """For the type `equations`: what each `q[t-1]` is at the first step. Default zeros."""
    activation: Annotated[str, one_of([*OPTIONS["activation"], "gelu"])] | None = None
    """`gelu` is for blocks."""
    reset: Annotated[str, one_of(OPTIONS["reset"])] | None = None
    """Whether a GRU's reset gate applies after or before the state's matrix."""
    units: Annotated[int, Field(ge=1)] | None = None
    """Draws the matrices that are left out, from the document's `seed`."""
    init: Annotated[str, one_of(INITIALISATIONS)] = "xavier"
    bias: Annotated[StrictBool | Literal["pair"], or_one_of("pair", besides=("true", "false"))] = True
    """With "pair", a recurrent layer has PyTorch's two biases."""
    direction: Annotated[str, one_of(DIRECTIONS)] = "forward"
    """Which way a recurrent layer goes through the steps."""
    frozen: Annotated[tuple[str, ...], Field(max_length=10_000)] = ()
    """Parameters that training leaves alone."""
    buffers: Any = None
    """For `batch_norm` and `equations`: arrays by name that are never descended on, such as running statistics."""
    torch_names: Annotated[dict[str, Annotated[str, Field(max_length=1000)]], Field(max_length=10_000)] | None = None
    """Where `from_torch` found each parameter: `"fc.weight"`, or some rows, `"lstm.weight_ih_l0[0:8]"`."""


class Sketch(NamedTuple):
    """A layer as far as the document gives it. Nothing has been drawn yet, so its cost can still be refused."""

    given: LayerSchema
    options: dict[str, Any]
    outline: Blueprint | Block
    arrays: dict[str, Array | Drawn]
    """The parameters, and a typed layer's initial states, by their names in the trace."""


TYPED_KEYS = ("equations", "parameters", "initial", "buffers")


def read_sketches(layers: list[LayerSchema]) -> list[Sketch]:
    found, axes = [], 2
    for at, layer in enumerate(layers):
        if layer.type not in BLOCKS:
            found.append(read_sketch(layer, at))
            continue
        given = {key: value for key, value in layer if key in layer.model_fields_set}
        axes = axes_of(layer.type, given, axes)
        block, options, arrays = read_block(layer.type, given, axes, ("layers", at))
        found.append(Sketch(layer, options, block, dict(arrays)))
    return found


def read_sketch(layer: LayerSchema, at: int) -> Sketch:
    loc, arrays, keys = ("layers", at), layer.__pydantic_extra__ or {}, layer.model_fields_set
    if layer.type == TYPED or (layer.equations is not None and "type" not in keys):
        return read_typed(layer, at)
    if not keys.isdisjoint(TYPED_KEYS):
        key = next(key for key in TYPED_KEYS if key in keys)
        raise InputError((*loc, key), "error.no_such_option", place=place(loc), type=layer.type, option=key)
    options, cell, known = cell_of(layer.type, layer.bias, layer.activation, layer.reset, layer.direction, at)
    if not known.issuperset(arrays):
        raise stray_key(layer, options, known, loc)
    if layer.frozen:
        refuse_unknown(layer.frozen, cell.parameters, (*loc, "frozen"))

    parameters: dict[str, Array | Drawn] = {}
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
    return Sketch(layer, options.copy(), Blueprint(cell, units), parameters)


def read_typed(layer: LayerSchema, at: int) -> Sketch:
    loc, known = ("layers", at), ["type", *TYPED_KEYS, "init", "frozen", "torch_names"]
    for key in sorted(layer.model_fields_set.difference(known)):
        if key in LayerSchema.model_fields:
            raise InputError((*loc, key), "error.no_such_option", place=place(loc), type=TYPED, option=key)
        raise unknown_key(loc, key, known)
    if layer.equations is None:
        raise InputError((*loc, "equations"), "error.missing", place=place(loc), key="equations")
    cell = cell_in(layer.equations, at)
    parameters = read_parameters(layer.parameters or {}, (*loc, "parameters"), layer.init, reserved="x")
    initial = read_initial(layer.initial or {}, cell, (*loc, "initial"))
    refuse_unknown(layer.frozen, parameters, (*loc, "frozen"))
    buffers = read_buffers(layer.buffers, [*parameters, *cell.assigned], (*loc, "buffers"))
    own, starts, kept = (
        tuple((name, array.shape) for name, array in found.items()) for found in (parameters, initial, buffers)
    )
    arrays = {cell.traced_name(name): array for name, array in parameters.items()} | buffers
    return Sketch(
        layer,
        {},
        Blueprint(cell, None, own, starts, buffers=kept),
        arrays | {f"{q}0": array for q, array in initial.items()},
    )


def read_buffers(given: Any, taken: list[str], loc: Location) -> dict[str, Array | Drawn]:
    if not isinstance(given := given or {}, dict):
        raise InputError(loc, "error.buffers", place=place(loc))
    for name in given.keys() & taken:
        raise InputError((*loc, name), "equations.buffer_name", place=place(loc), name=name)
    return read_parameters({name: read_numbers(one, (*loc, name)) for name, one in given.items()}, loc, reserved="x")


@lru_cache(maxsize=4096)
def cell_of(
    kind: str, bias: bool | str, activation: str | None, reset: str | None, direction: str, at: int
) -> tuple[dict[str, str], Cell, frozenset[str]]:
    """The options with their defaults, the cell, and the names of its parameters and initial states."""
    defaults, loc = LAYER_TYPES[kind].defaults, ("layers", at)
    given = {option: value for option, value in {"activation": activation, "reset": reset}.items() if value}
    for option in given.keys() - defaults.keys():
        raise InputError((*loc, option), "error.no_such_option", place=place(loc), type=kind, option=option)
    if activation and activation not in OPTIONS["activation"]:
        hint = suggestion(activation, list(OPTIONS["activation"]))
        raise InputError(
            (*loc, "activation"), "error.unknown_value", place=place(loc), found=quoted(activation), hint=hint
        )
    if not declare(kind).states and (bias == "pair" or direction != "forward"):
        key, option = ("bias", "bias: pair") if bias == "pair" else ("direction", "direction")
        raise InputError((*loc, key), "error.no_such_option", place=place(loc), type=kind, option=option)
    options = defaults | given | ({} if direction == "forward" else {"direction": direction})
    cell = declare(kind, bias, **options)
    return options, cell, frozenset([*cell.parameters, *(state + "0" for state in cell.states)])


def stray_key(layer: LayerSchema, options: dict[str, str], known: frozenset[str], loc: Location) -> InputError:
    key = next(key for key in layer.model_extra or {} if key not in known)
    if key in declare(layer.type, True, **options).parameters:
        return InputError((*loc, key), "error.bias_is_off", place=place(loc), name=key)
    settings = [
        name
        for name in LayerSchema.model_fields
        if name in options or name not in (*OPTIONS, *TYPED_KEYS, "torch_names")
    ]
    return unknown_key(loc, key, [*sorted(known), *settings])


def complete_layer(sketch: Sketch, at: int, graph: Graph, samples: int, seed: int) -> Layer:
    """Check the shapes of the parameters that were given, and draw the others."""
    layer, options, outline, found = sketch
    torch_names = layer.torch_names or {}
    if isinstance(outline, Block):
        own, buffers = complete_block(graph.texts[at], found, layer.init, layer.frozen, [seed, at], ("layers", at))
        return Layer(
            layer.type, options, graph.cells[at], width_of(graph, at), own, {}, True, layer.frozen, buffers, torch_names
        )
    cell, units = outline.cell, outline.units
    parameters: dict[str, Array] = {}
    initial: dict[str, Array] = {}
    for node in graph.givens(at):
        name, shape, array = node.name, node.shape, found.get(node.name)
        if node.rows != "shared":
            initial[name] = (
                state_of(array, node, samples) if units is None else read_state(layer, name, units, samples, at)
            )
            continue
        if not isinstance(array, np.ndarray):
            # Each matrix has its own stream, so that changing one layer leaves the others as they were.
            array = drawn(
                array or Drawn(shape, layer.init if len(shape) == 2 else "zeros"), [seed, at, len(parameters)]
            )
        elif array.shape != shape:
            raise wrong_shape(at, name, array.shape, shape, own=cell.parameters[name] == "units")
        parameters[name] = array
    frozen = layer.frozen and tuple(map(cell.traced_name, layer.frozen))
    return Layer(
        layer.type if units else TYPED,
        options,
        graph.cells[at],
        width_of(graph, at),
        parameters,
        initial,
        layer.bias,
        frozen,
        {name: np.asarray(found[name]) for name, _ in outline.buffers},
        torch_names,
    )


def width_of(graph: Graph, at: int) -> int:
    """The size of a layer's output at one step."""
    output = graph.outputs[at]
    return output.size // output.shape[0] if at in graph.reads_sequence and len(output.shape) > 1 else output.size


def state_of(given: Array | Drawn | None, node: Node, samples: int) -> Array:
    """A typed layer's initial state. One number stands for all its entries."""
    if not isinstance(given, np.ndarray) or not given.shape:
        return np.broadcast_to(given if isinstance(given, np.ndarray) else 0.0, node.shape)
    if given.shape not in (node.shape, (samples, *node.shape)):
        loc = ("layers", node.layer or 0, "initial", node.name[:-1])
        raise InputError(
            loc, "error.initial_shape", place=place(loc), found=spelled(given.shape), expected=spelled(node.shape)
        )
    return given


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
    if layer.type == TYPED:
        written |= {"equations": layer.cell.text, "parameters": write_parameters(layer.parameters)}
        written |= {"initial": {name[:-1]: h.tolist() for name, h in layer.initial.items()}} if layer.initial else {}
        written |= {"buffers": write_parameters(layer.buffers)} if layer.buffers else {}
    elif layer.type in BLOCKS:
        named = {"parameters": layer.parameters, "buffers": layer.buffers}
        written |= {key: write_parameters(arrays) for key, arrays in named.items() if arrays}
    else:
        written |= {name: array.tolist() for name, array in (layer.parameters | layer.initial).items()}
    if layer.bias is not True:
        written["bias"] = layer.bias
    if layer.frozen:
        written["frozen"] = [name.removesuffix("#1") for name in layer.frozen]
    return written | ({"torch_names": dict(layer.torch_names)} if layer.torch_names else {})
