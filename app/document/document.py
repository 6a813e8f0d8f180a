"""The document: a network with its data as one JSON value, read into a `Network` and written back."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ..data.recipes import DataSchema, HeldOutSchema, drawn_into, read_held_out, write_set
from ..engine.equations import Activation
from ..engine.losses import LOSSES
from ..engine.network import Layer, Network, Truncation
from ..messages import InputError, message, quoted
from .json_text import parse_json
from .layers import LayerSchema, complete_layer, read_outline, write_layer
from .limits import enforce, estimate
from .samples import read_inputs, read_targets, write_samples
from .schema import Schema, nested, one_of
from .training import TrainingSchema

__all__ = ["VERSION", "Document", "load", "parse_json", "read_document", "write_document", "write_layer"]

VERSION = 1

Text = Annotated[str, Field(max_length=2000)]


class TruncationSchema(Schema):
    mode: Annotated[str, one_of(("chunks", "window"))]
    steps: Annotated[int, Field(ge=1, le=1_000_000)]


class Document(Schema):
    """A network with its data."""

    version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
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


def read_document(given: object) -> Network:
    if isinstance(given, dict):
        # These come first: a later format may have keys unknown here, and a long list should not be gone through.
        if type(given.get("version")) in (int, float) and given["version"] > VERSION:
            raise InputError(("version",), "error.version", found=quoted(given["version"]), known=VERSION)
        if isinstance(given.get("layers"), list):
            enforce("layers", len(given["layers"]), ("layers",))
    document = Document.read(given)
    if "inputs" not in document.model_fields_set:
        document = document.model_copy(update=drawn_into(document.data, document.model_fields_set))
    if document.training and document.training.optimizer:
        document.training.optimizer.build(("training", "optimizer"))

    outlines = [read_outline(layer, at) for at, layer in enumerate(document.layers)]
    sizes = [(outline.cell, outline.units) for outline in outlines]
    recurrent = any(cell.states for cell, _ in sizes)
    inputs = read_inputs(document.inputs, recurrent)
    steps, samples, features = inputs.shape
    truncation = Truncation(**document.truncation.model_dump()) if document.truncation else None
    cost = estimate(sizes, features, steps, samples, truncation)
    enforce("parameters", cost.parameters)
    enforce("numbers", cost.numbers)
    enforce("work", cost.work)

    layers: list[Layer] = []
    for at, outline in enumerate(outlines):
        layers.append(complete_layer(outline, at, layers[-1].units if layers else features, samples, document.seed))
    targets = scored = None
    if document.targets is not None:
        check_loss(document.loss, layers[-1], len(layers))
        targets, scored = read_targets(document.targets, inputs, layers[-1].units, recurrent)
    about = read_about(document)
    if document.test:
        about["test"] = read_held_out(document.test, sizes, features, recurrent)
    reduction: Any = document.reduction
    return Network(tuple(layers), inputs, targets, scored, document.loss, reduction, truncation, recurrent, about)


def read_about(document: Document) -> dict[str, Any]:
    about, given = {}, document.model_fields_set
    for key in ABOUT:
        if key in given and (value := getattr(document, key)) is not None:
            is_object = isinstance(value, Schema)
            about[key] = value.model_dump(mode="json", exclude_unset=True, exclude_none=True) if is_object else value
    return about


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
