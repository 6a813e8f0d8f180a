"""The document: a network with its data as one JSON value, read into a `Network` and written back."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from ..data.recipes import DataSchema, HeldOutSchema, drawn_into
from ..data.sets import Samples
from ..engine.graph import Graph
from ..engine.language.assembly import graph_of_layers, with_loss
from ..engine.language.cell import Cell, read_cell
from ..engine.language.mistakes import Mistake
from ..engine.layers import TYPED
from ..engine.losses import LOSSES
from ..engine.network import Layer, Network, Truncation
from ..messages import InputError, message, quoted
from .about import VERSION, About, read_about
from .equations import cell_in, located
from .graphs import read_graph, write_graph
from .inputs import layout_of, read_shaped
from .json_text import parse_json
from .layers import LayerSchema, complete_layer, read_sketches, write_layer
from .limits import enforce, enforce_cost, estimate
from .samples import write_samples
from .schema import Schema, nested, one_of
from .targets import outside_domain, read_targets_for

__all__ = ["VERSION", "Document", "load", "parse_json", "read_document", "write_document", "write_layer"]


class TruncationSchema(Schema):
    mode: Annotated[str, one_of(("chunks", "window"))]
    steps: Annotated[int, Field(ge=1, le=1_000_000)]


class NamedLoss(Schema):
    loss: Annotated[str, one_of(LOSSES)]


class TypedLoss(Schema):
    equations: str


class LossOfText(Schema):
    loss: TypedLoss


LOSS = {"anyOf": [{"type": "string", "enum": list(LOSSES)}, TypedLoss.model_json_schema()]}


class Document(About):
    """A network with its data."""

    layers: Annotated[list[LayerSchema], Field(min_length=1)]
    inputs: Annotated[Any, nested(2, "[sample][feature], or [sample][step][feature] once a layer is recurrent.")] = None
    """May be left out when `data` names a built-in set, which is then drawn."""
    input_shape: Annotated[tuple[Annotated[int, Field(ge=1, le=1_000_000)], ...], Field(max_length=6)] | None = None
    """The shape of one input, such as [channel, row, column]. Default: [feature]."""
    mode: Annotated[str, one_of(("train", "eval"))] = "train"
    """In `eval` dropout is off, and batch norm uses its running statistics."""
    targets: Annotated[Any, nested(2, "Like inputs, over output units; null for no loss there.")] = None
    loss: Annotated[Any, WithJsonSchema(LOSS)] = "half_squared_error"
    """A built-in loss, or `{"equations"}` that give C for one sample at one step from `y` and its `target`."""
    reduction: Annotated[str, one_of(("sum", "mean"))] = "sum"
    truncation: TruncationSchema | None = None
    test: HeldOutSchema | None = None
    data: DataSchema | None = None


def load(source: "dict[str, Any] | str | PathLike[str] | Network") -> Network:
    """Check a document, given as a dict or as the path of a JSON file, and make it ready to run."""
    if isinstance(source, Network):
        return source
    if hasattr(source, "named_modules"):
        raise InputError((), "torch.not_a_document")
    return open_document(parse_json(Path(source).read_bytes()) if isinstance(source, str | PathLike) else source)


def read_document(given: object) -> Network:
    """A network that is about to be run."""
    network = open_document(given)
    if network.fault:
        raise network.fault
    return network


def open_document(given: object) -> Network:
    """Targets that the loss cannot take are no reason to lose a saved file: they are refused once it is run."""
    try:
        if isinstance(given, dict):
            # These come first: a later format may have keys unknown here, and a long list should not be gone through.
            if type(given.get("version")) in (int, float) and given["version"] > VERSION:
                raise InputError(("version",), "error.version", found=quoted(given["version"]), known=VERSION)
            if isinstance(given.get("layers"), list):
                enforce("layers", len(given["layers"]), ("layers",))
            elif "layers" not in given and ("equations" in given or "values" in given):
                return read_graph(given)
        return read_network(Document.read(given))
    except Mistake as mistake:
        raise located(mistake, given) from None


def read_loss(given: object) -> str | Cell:
    if isinstance(given, dict):
        return cell_in(LossOfText.read({"loss": given}).loss.equations, "loss")
    return given if isinstance(given, str) and given in LOSSES else NamedLoss.read({"loss": given}).loss


def read_network(document: Document) -> Network:
    if "inputs" not in document.model_fields_set:
        document = document.model_copy(update=drawn_into(document.data, document.model_fields_set))
    about, loss = read_about(document), read_loss(document.loss)
    sketches = read_sketches(document.layers)
    outlines = tuple([sketch.outline for sketch in sketches])
    input_shape, stepped = layout_of(document.inputs, outlines, document.input_shape)
    inputs = read_shaped(document.inputs, input_shape, stepped)
    steps, samples, features = inputs.shape
    if input_shape is not None:
        about["input_shape"] = list(input_shape)
    truncation = Truncation(**document.truncation.model_dump()) if document.truncation else None
    shape = (features,) if input_shape is None else input_shape
    graph = graph_of_layers(outlines, shape, steps if stepped else None, document.mode == "train")
    enforce_cost(estimate(graph, steps, samples, truncation))
    if truncation and graph.runs_backward:
        raise InputError(("truncation",), "error.truncation_backward", layer=graph.runs_backward[0] + 1)
    if truncation and truncation.mode == "window" and graph.previous and graph.mixes_steps:
        raise InputError(("truncation",), "error.window_and_sequence", layer=graph.mixes_steps[0] + 1)
    layers = tuple([complete_layer(sketch, at, graph, samples, document.seed) for at, sketch in enumerate(sketches)])

    targets = scored = fault = None
    if document.targets is not None:
        if isinstance(loss, str) and LOSSES[loss].after:
            scored_graph(graph, loss, graph.output.shape, layers[-1])
        targets, scored, shape = read_targets_for(document.targets, graph.output, loss, steps, samples, ("targets",))
        graph, fault = (
            scored_graph(graph, loss, shape, layers[-1]),
            outside_domain(targets, loss, graph.output, ("targets",)),
        )
        if isinstance(loss, Cell):
            enforce_cost(estimate(graph, steps, samples, truncation))
    if document.test:
        about["test"] = test = read_held_out(document.test, graph, loss, steps, input_shape)
        fault = fault or outside_domain(test.targets, loss, graph.output, ("test", "targets"))
    reduction: Any = document.reduction
    return Network(layers, graph, inputs, targets, scored, loss, reduction, truncation, about, fault)


def scored_graph(graph: Graph, loss: str | Cell, target: tuple[int, ...], last: Layer) -> Graph:
    if isinstance(loss, Cell):
        return with_loss(graph, loss, target, built_in=False)
    try:
        return with_loss(graph, read_cell(LOSSES[loss].text, timed=False), target, built_in=True)
    except Mistake as mistake:
        if mistake.key != "loss_after":
            raise
        found, needs = mistake.details["found"] or last.type, LOSSES[loss].after
        key = "error.loss_after_logits" if found in ("linear", TYPED) else "error.loss_after"
        raise InputError(
            ("loss",), key, loss=message(f"loss.{loss}"), needs=needs, layer=len(graph.outputs), found=found
        ) from None


def read_held_out(
    test: HeldOutSchema, graph: Graph, loss: str | Cell, own_steps: int, input_shape: tuple[int, ...] | None
) -> Samples:
    assert graph.inputs is not None
    inputs, loc = (
        read_shaped(test.inputs, input_shape, graph.inputs.rows == "step", ("test", "inputs")),
        ("test", "targets"),
    )
    steps, samples, found = inputs.shape
    if found != graph.inputs.size:
        raise InputError(("test", "inputs"), "error.test_features", found=found, expected=graph.inputs.size)
    if graph.reads_sequence and steps != own_steps:
        raise InputError(("test", "inputs"), "error.test_steps", found=steps, expected=own_steps)
    enforce_cost(estimate(graph, steps, samples), ("test",))
    targets, scored, shape = read_targets_for(test.targets, graph.output, loss, steps, samples, loc)
    if graph.targets and shape != graph.targets.shape:
        raise InputError(loc, "error.test_targets", found=targets.shape[2], expected=graph.targets.size)
    return Samples(inputs, targets, scored)


def version_of(network: Network) -> int:
    """The earliest format that can say it, so that a file opens in as many versions as it can."""
    layers = any(
        layer.in_full or layer.torch_names or layer.bias == "pair" or "direction" in layer.options
        for layer in network.layers
    )
    return 2 if layers or isinstance(network.loss, Cell) or network.about.keys() & {"mode", "input_shape"} else 1


def write_document(network: Network) -> dict[str, Any]:
    """The document of a network, with every default and every drawn weight written out."""
    if network.is_graph:
        return write_graph(network)
    graph, loss = network.graph, network.loss
    shape = (graph.targets or graph.output).shape

    def data(inputs: Any, targets: Any, scored: Any) -> dict[str, Any]:
        inputs = inputs.reshape(*inputs.shape[:2], *network.about.get("input_shape", [-1]))
        written = {"inputs": write_samples(inputs, None, network.stepped)}
        if targets is not None:
            shaped = targets.reshape(*targets.shape[:2], *(shape if len(shape) > 1 else [-1]))
            written["targets"] = write_samples(shaped, scored, graph.output.rows == "step")
        return written

    document: dict[str, Any] = {"version": version_of(network), **network.about}
    document["layers"] = [write_layer(layer) for layer in network.layers]
    document |= data(network.inputs, network.targets, network.scored)
    document |= {"loss": loss if isinstance(loss, str) else {"equations": loss.text}, "reduction": network.reduction}
    if network.truncation:
        document["truncation"] = {"mode": network.truncation.mode, "steps": network.truncation.steps}
    if test := document.pop("test", None):
        document["test"] = data(test.inputs, test.targets, test.scored)
    return document
