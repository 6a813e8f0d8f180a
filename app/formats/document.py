"""The document: a network with its data as one JSON value, read into a `Network` and written back."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import orjson
from pydantic import ConfigDict, Field, StrictBool

from ..engine.arrays import Array
from ..engine.equations import Activation, Cell
from ..engine.initialisation import INITIALISATIONS
from ..engine.layers import LAYER_TYPES, OPTIONS, declare
from ..engine.losses import LOSSES
from ..engine.network import Layer, Network, Truncation
from ..messages import InputError, Location, message, quoted
from .arrays import depth_of, read_array
from .data import DataSchema, HeldOutSchema, drawn_into, read_held_out, write_set
from .limits import enforce, estimate
from .samples import read_inputs, read_targets, write_samples
from .schema import Schema, nested, one_of, place, suggestion, unknown_key
from .training import TrainingSchema

VERSION = 1

TypeName = Annotated[str, one_of(LAYER_TYPES)]
Text = Annotated[str, Field(max_length=2000)]


class LayerSchema(Schema):
    """A layer. Its other keys are its parameters (`W`, `b`, `U_i`, …) and initial states (`h0`, `c0`)."""

    model_config = ConfigDict(extra="allow")

    type: TypeName = "dense"
    activation: Annotated[str, one_of(OPTIONS["activation"])] | None = None
    reset: Annotated[str, one_of(OPTIONS["reset"])] | None = None
    """Whether a GRU's reset gate applies after or before the state's matrix."""
    units: Annotated[int, Field(ge=1)] | None = None
    """Draws the matrices that are left out, from the document's `seed`."""
    init: Annotated[str, one_of(INITIALISATIONS)] = "xavier"
    bias: StrictBool = True
    frozen: list[str] = Field(default=[], max_length=100)
    """Parameters that training leaves alone."""


class TruncationSchema(Schema):
    mode: Annotated[str, one_of(("chunks", "window"))]
    steps: Annotated[int, Field(ge=1, le=1_000_000)]


class Document(Schema):
    """A network with its data."""

    version: Annotated[int, Field(ge=1)] = VERSION
    title: Text | None = None
    source: Text | None = None
    """Whom the example is credited to."""
    layers: Annotated[list[LayerSchema], Field(min_length=1)]
    inputs: Annotated[Any, nested(2, "[sample][feature], or [sample][step][feature] once a layer is recurrent.")] = None
    """May be left out when `data` names a built-in set, which is then drawn."""
    targets: Annotated[Any, nested(2, "Like inputs, over output units; null for no loss there.")] = None
    loss: Annotated[str, one_of(LOSSES)] = "half_squared_error"
    reduction: Annotated[str, one_of(("sum", "mean"))] = "sum"
    truncation: TruncationSchema | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    test: HeldOutSchema | None = None
    training: TrainingSchema | None = None
    data: DataSchema | None = None


ABOUT = ("title", "source", "seed", "training", "data")
"""The keys that are kept as given, in `Network.about`. `test` is there too, as `Samples`."""


def load(source: "dict[str, Any] | str | PathLike[str] | Network") -> Network:
    """Check a document, given as a dict or as the path of a JSON file, and make it ready to run."""
    if isinstance(source, Network):
        return source
    if isinstance(source, str | PathLike):
        return read_document(parse_json(Path(source).read_bytes()))
    return read_document(source)


def parse_json(content: bytes) -> Any:
    try:
        return orjson.loads(content.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError((), "error.json", line=error.lineno, column=error.colno, cause=error.msg) from None


def read_document(given: object) -> Network:
    if isinstance(given, dict):
        # These come first: a later format may have keys unknown here, and a long list should not be gone through.
        if isinstance(given.get("version"), int) and given["version"] > VERSION:
            raise InputError(("version",), "error.version", found=quoted(given["version"]), known=VERSION)
        if isinstance(given.get("layers"), list):
            enforce("layers", len(given["layers"]), ("layers",))
    document = Document.read(given)
    if "inputs" not in document.model_fields_set:
        document = document.model_copy(update=drawn_into(document.data, document.model_fields_set))
    if document.training and document.training.optimizer:
        document.training.optimizer.build(("training", "optimizer"))
    cells = [read_cell(layer, ("layers", at)) for at, layer in enumerate(document.layers)]
    recurrent = any(cell.states for cell, _ in cells)
    inputs = read_inputs(document.inputs, recurrent)
    steps, samples, features = inputs.shape
    truncation = Truncation(**document.truncation.model_dump()) if document.truncation else None

    arrays = [read_parameters(document.layers[at], cell, ("layers", at)) for at, (cell, _) in enumerate(cells)]
    sizes = [(cell, units) for (cell, _), (_, units) in zip(cells, arrays, strict=True)]
    cost = estimate(sizes, features, steps, samples, truncation)
    for limit in ("parameters", "numbers", "work"):
        enforce(limit, getattr(cost, limit))

    layers: list[Layer] = []
    for at, (layer, (cell, options), (found, units)) in enumerate(zip(document.layers, cells, arrays, strict=True)):
        shapes = cell.shapes(layers[-1].units if layers else features, units)
        parameters = complete_parameters(found, shapes, cell, layer.init, document.seed, at)
        initial = {f"{state}0": read_state(layer, f"{state}0", units, samples, at) for state in cell.states}
        layers.append(Layer(layer.type, options, cell, units, parameters, initial, layer.bias, tuple(layer.frozen)))

    targets = scored = None
    if document.targets is not None:
        check_loss(document.loss, layers[-1], len(layers))
        targets, scored = read_targets(document.targets, inputs, layers[-1].units, recurrent)
    kept = document.model_fields_set.intersection(ABOUT)
    about = document.model_dump(mode="json", include=kept, exclude_unset=True, exclude_none=True) if kept else {}
    if document.test:
        about["test"] = read_held_out(document.test, sizes, features, recurrent)
    reduction: Any = document.reduction
    return Network(tuple(layers), inputs, targets, scored, document.loss, reduction, truncation, recurrent, about)


def read_cell(layer: LayerSchema, loc: Location) -> tuple[Cell, dict[str, str]]:
    defaults = LAYER_TYPES[layer.type].defaults
    for option in OPTIONS:
        if option not in defaults and getattr(layer, option) is not None:
            raise InputError((*loc, option), "error.no_such_option", place=place(loc), type=layer.type, option=option)
    options = {option: getattr(layer, option) or default for option, default in defaults.items()}
    cell = declare(layer.type, layer.bias, **options)
    known = [*cell.parameters, *(state + "0" for state in cell.states)]
    for key in layer.model_extra or {}:
        if key not in known and key in declare(layer.type, True, **options).parameters:
            raise InputError((*loc, key), "error.bias_is_off", place=place(loc), name=key)
        if key not in known:
            raise unknown_key(
                loc, key, [*known, *(name for name in LayerSchema.model_fields if name not in OPTIONS), *defaults]
            )
    for at, name in enumerate(layer.frozen):
        if name not in cell.parameters:
            hint = suggestion(name, list(cell.parameters))
            where = place((*loc, "frozen"))
            raise InputError((*loc, "frozen", at), "error.unknown_value", place=where, found=quoted(name), hint=hint)
    return cell, options


def read_parameters(layer: LayerSchema, cell: Cell, loc: Location) -> tuple[dict[str, Array], int]:
    """The parameters that the layer gives, and its number of units."""
    given = layer.model_extra or {}
    found: dict[str, Array] = {}
    for name, reads in cell.parameters.items():
        if given.get(name) is not None:
            found[name] = read_array(given[name], (*loc, name), ("unit",) if reads == "nothing" else ("row", "column"))
        elif reads != "nothing" and layer.units is None:
            raise InputError((*loc, name), "error.missing_matrix", place=place(loc), name=name)
    units = layer.units or next(len(array) for array in found.values() if array.ndim == 2)
    enforce("units", units, loc)
    return found, units


def complete_parameters(
    found: dict[str, Array], shapes: dict[str, tuple[int, ...]], cell: Cell, init: str, seed: int, at: int
) -> dict[str, Array]:
    """Check the shapes of the parameters that were given, and draw the others."""
    parameters: dict[str, Array] = {}
    for number, (name, shape) in enumerate(shapes.items()):
        loc, array = ("layers", at, name), found.get(name)
        if array is None:
            # Each matrix has its own stream, so that changing one layer leaves the others as they were.
            matrix = len(shape) == 2
            array = (
                INITIALISATIONS[init](np.random.default_rng([seed, at, number]), *shape) if matrix else np.zeros(shape)
            )
            array.flags.writeable = False
        elif len(array) != shape[0]:
            key = "error.rows" if array.ndim == 2 else "error.entries"
            raise InputError(loc, key, layer=at + 1, name=name, found=len(array), expected=shape[0])
        elif array.shape != shape:
            reads = (
                "error.columns_own"
                if cell.parameters[name] == "units"
                else "error.columns"
                if at
                else "error.columns_input"
            )
            raise InputError(loc, reads, layer=at + 1, name=name, found=array.shape[1], expected=shape[1], before=at)
        parameters[name] = array
    return parameters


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


def check_loss(loss: str, last: Layer, number: int) -> None:
    needs, equation = LOSSES[loss].after, last.cell.equations[-1]
    if needs and not (isinstance(equation, Activation) and equation.function == needs):
        found = equation.function if isinstance(equation, Activation) else last.type
        raise InputError(
            ("loss",), "error.loss_after", loss=message(f"loss.{loss}"), needs=needs, layer=number, found=found
        )


def write_document(network: Network) -> dict[str, Any]:
    """The document of a network, with every default and every drawn weight written out."""
    document: dict[str, Any] = {"version": VERSION, **network.about}
    document["layers"] = [write_layer(layer) for layer in network.layers]
    document["inputs"] = write_samples(network.inputs, None, network.recurrent)
    if network.targets is not None:
        document["targets"] = write_samples(network.targets, network.scored, network.recurrent)
    document |= {"loss": network.loss, "reduction": network.reduction}
    if network.truncation:
        document["truncation"] = {"mode": network.truncation.mode, "steps": network.truncation.steps}
    if "test" in document:
        document["test"] = write_set(document.pop("test"), network.recurrent)
    return document


def write_layer(layer: Layer) -> dict[str, Any]:
    written: dict[str, Any] = {"type": layer.type, **layer.options}
    written |= {name: array.tolist() for name, array in (layer.parameters | layer.initial).items()}
    if not layer.bias:
        written["bias"] = False
    if layer.frozen:
        written["frozen"] = list(layer.frozen)
    return written
