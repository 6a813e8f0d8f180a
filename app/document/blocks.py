"""The options of each block, named as in `torch.nn`, and a block's layer read from a document and written back."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, StrictBool

from ..engine.arrays import Array, Shape
from ..engine.blocks import Text
from ..engine.language.assembly import Block
from ..engine.language.mistakes import spelled
from ..engine.scalars import ACTIVATIONS
from ..messages import InputError, Location
from .equations import Drawn, drawn, read_numbers, refuse_unknown
from .schema import Schema, one_of, or_one_of, place, unknown_key

Count = Annotated[int, Field(ge=1, le=1_000_000)]
Share = Annotated[float, Field(ge=0, le=1)]
Epsilon = Annotated[float, Field(ge=0)]
Activation = Annotated[str, one_of([*(name for name in ACTIVATIONS if name != "softmax"), "gelu"])]


def as_tuple(given: object) -> object:
    return tuple(given) if isinstance(given, list | tuple) else (given,)


Lengths = Annotated[tuple[Count, ...], Field(min_length=1, max_length=2), BeforeValidator(as_tuple)]
Margins = Annotated[
    tuple[Annotated[int, Field(ge=0, le=10_000)], ...], Field(min_length=1, max_length=2), BeforeValidator(as_tuple)
]
Positions = Annotated[
    str,
    one_of(("none", "learned", "sinusoidal")),
    BeforeValidator(lambda given: {True: "learned", False: "none"}[given] if isinstance(given, bool) else given),
]


class Convolution(Schema):
    out_channels: Count
    kernel_size: Lengths
    stride: Lengths = (1,)
    padding: Annotated[Margins | Literal["same", "valid"], or_one_of("same", "valid")] = (0,)
    dilation: Lengths = (1,)
    bias: StrictBool = True
    activation: Activation = "linear"


class AveragePool(Schema):
    kernel_size: Lengths = (2,)
    stride: Lengths | None = None
    """Default: the kernel's size."""
    padding: Margins = (0,)


class MaxPool(AveragePool):
    dilation: Lengths = (1,)


class Embedding(Schema):
    num_embeddings: Count
    embedding_dim: Count


class LayerNorm(Schema):
    normalized_shape: Annotated[tuple[Count, ...], Field(max_length=8), BeforeValidator(as_tuple)] | None = None
    """Default: the last axis."""
    eps: Epsilon = 1e-5
    elementwise_affine: StrictBool = True
    bias: StrictBool = True


class BatchNorm(Schema):
    eps: Epsilon = 1e-5
    momentum: Share = 0.1
    affine: StrictBool = True


class Dropout(Schema):
    p: Share = 0.5


class Residual(Schema):
    activation: Activation = "relu"
    units: Count | None = None
    """Between the two halves. Default: as many as come in."""
    kernel_size: Count = 3
    bias: StrictBool = True


class Attending(Schema):
    causal: StrictBool = False
    positions: Positions = "none"
    bias: StrictBool = True
    dropout: Share = 0.0


class Attention(Attending):
    num_heads: Count = 1


class Transformer(Attending):
    nhead: Count = 1
    dim_feedforward: Count | None = None
    """Default: four times the width."""
    activation: Activation = "relu"
    norm_first: StrictBool = False
    layer_norm_eps: Epsilon = 1e-5


class NoOptions(Schema):
    pass


OPTIONS_OF: dict[str, type[Schema]] = {
    "conv1d": Convolution,
    "conv2d": Convolution,
    "max_pool": MaxPool,
    "avg_pool": AveragePool,
    "flatten": NoOptions,
    "embedding": Embedding,
    "layer_norm": LayerNorm,
    "batch_norm": BatchNorm,
    "dropout": Dropout,
    "residual": Residual,
    "attention": Attention,
    "transformer": Transformer,
}

INPUT_SIZES = {"in_channels": 0, "num_features": 0, "embed_dim": -1, "d_model": -1}
"""Options that PyTorch needs and Backpath can tell by itself. One that is given must be the length of this axis."""
SPELLINGS = {"is_causal": "causal", "num_heads": "nhead", "nhead": "num_heads", "heads": "num_heads"}
COMMON = ("type", "parameters", "buffers", "init", "frozen", "torch_names")
TABLES = {"conv1d": "W", "conv2d": "W", "embedding": "E"}


def read_block(
    kind: str, given: dict[str, Any], axes: int, loc: Location
) -> tuple[Block, dict[str, Any], dict[str, Array]]:
    """The block, its options as they are written back, and the arrays that are given. `axes` is what a pool spans."""
    schema, options = OPTIONS_OF[kind], {key: value for key, value in given.items() if key not in COMMON}
    options = {
        SPELLINGS[key] if key not in schema.model_fields and SPELLINGS.get(key) in schema.model_fields else key: value
        for key, value in options.items()
    }
    sizes = {key: options.pop(key) for key in INPUT_SIZES if key in options}
    named = dict(given.get("parameters") or {})
    arrays = {name: read_numbers(value, (*loc, "parameters", name)) for name, value in named.items()}
    # As in a dense layer, a parameter may also stand beside the options.
    for name in [
        key
        for key in options
        if key not in schema.model_fields and key[:1] in "WbEPg" and isinstance(options[key], list | np.ndarray)
    ]:
        arrays[name] = read_numbers(options.pop(name), (*loc, name))
    if not isinstance(buffers := given.get("buffers") or {}, dict):
        raise InputError((*loc, "buffers"), "error.buffers", place=place((*loc, "buffers")))
    arrays |= {name: read_numbers(value, (*loc, "buffers", name)) for name, value in buffers.items()}
    if (table := arrays.get(TABLES.get(kind, ""))) is not None and table.ndim > 1:
        told = (table.shape[0], table.shape[1]) if kind == "embedding" else (table.shape[0], table.shape[-axes:])
        options = dict(zip(schema.model_fields, told, strict=False)) | options
    found = dict(schema.read(options, loc))
    if kind.endswith("pool"):
        found["stride"] = found["stride"] or found["kernel_size"]
    for key in ("kernel_size", "stride", "padding", "dilation"):
        if isinstance(lengths := found.get(key), tuple):
            if len(lengths) > axes:
                raise InputError((*loc, key), "error.most", place=place((*loc, key)), bound=axes)
            found[key] = lengths[0] if len(set(lengths)) == 1 else lengths
    written = {
        key: list(value) if isinstance(value, tuple) else value for key, value in found.items() if value is not None
    }
    if kind.endswith("pool"):
        found["axes"] = axes
        written["kernel_size"] = (
            [written["kernel_size"]] * axes if isinstance(found["kernel_size"], int) else written["kernel_size"]
        )
    checked = tuple((INPUT_SIZES[key], key, size) for key, size in sizes.items() if isinstance(size, int))
    return Block(kind, tuple(found.items()), checked), written, arrays


def axes_of(kind: str, given: dict[str, Any], before: int) -> int:
    """How many axes a window spans. A pool's follow from its kernel, or else from the convolution before it."""
    size = given.get("kernel_size")
    if kind.endswith("pool") and isinstance(size, list | tuple) and len(size) in (1, 2):
        return len(size)
    return {"conv1d": 1, "conv2d": 2}.get(kind, before)


def complete_block(
    text: Text, found: dict[str, Any], init: str, frozen: tuple[str, ...], stream: list[int], loc: Location
) -> tuple[dict[str, Array], dict[str, Array]]:
    """The parameters and the buffers: those that are given checked, and the others drawn."""
    shapes: dict[str, Shape] = text.parameters | text.buffers
    for name, array in found.items():
        if name not in shapes:
            raise unknown_key((*loc, "parameters"), name, list(shapes))
        if array.shape != shapes[name]:
            where = (*loc, "parameters" if name in text.parameters else "buffers", name)
            raise InputError(
                where,
                "error.block_shape",
                place=place(loc),
                name=name,
                found=spelled(array.shape),
                expected=spelled(shapes[name]),
            )
    refuse_unknown(frozen, text.parameters, (*loc, "frozen"))
    if "running_var" in found and found["running_var"].min() < 0:
        where = (*loc, "buffers", "running_var")
        raise InputError(where, "error.at_least", place=place(where), found=f"{found['running_var'].min():g}", bound=0)
    starts = text.starts | {"running_var": "ones"}
    arrays = {
        name: found[name]
        if name in found
        else drawn(Drawn(shape, starts.get(name, init if len(shape) > 1 else "zeros")), [*stream, at])
        for at, (name, shape) in enumerate(shapes.items())
    }
    return {name: arrays[name] for name in text.parameters}, {name: arrays[name] for name in text.buffers}
