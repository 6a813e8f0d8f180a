"""The layers whose text depends on the shape that they are given: convolution, attention, normalisation and the like.

Each is written in the language that users type, so none has a derivative, an explanation or an export of its own.
Options are named as in `torch.nn`, and a matrix has PyTorch's layout.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .arrays import Shape
from .language.mistakes import Mistake, spelled


class Input(NamedTuple):
    shape: Shape
    """Of `x`."""
    steps: int | None
    """How many there are, if `x` is one of a sequence."""
    training: bool


@dataclass
class Text:
    """A block's lines, with the shapes of what they read."""

    lines: list[str] = field(default_factory=list)
    parameters: dict[str, Shape] = field(default_factory=dict)
    starts: dict[str, str] = field(default_factory=dict)
    """How some parameters start. Other matrices are drawn by the layer's `init`, and other vectors are zeros."""
    buffers: dict[str, Shape] = field(default_factory=dict)
    """Running statistics: saved, updated by training, and never descended on."""

    def parameter(self, name: str, *shape: int, start: str | None = None) -> str:
        self.parameters[name] = shape
        self.starts |= {name: start} if start else {}
        return name

    def linear(self, of: str, tag: str, inputs: int, outputs: int, bias: bool) -> str:
        """For each row of a matrix."""
        product = f"{of} @ {self.parameter(f'W{tag}', outputs, inputs)}.T"
        return f"{product} + {self.parameter(f'b{tag}', outputs)}" if bias else product

    def end(self, expression: str, activation: str) -> "Text":
        self.lines += [f"z = {expression}"] + [f"a = {activation}(z)"] * (activation != "linear")
        return self


def arguments(**options: tuple[Any, Any]) -> str:
    """Each option with its default, which is left out."""
    return "".join(f", {name}={value!r}" for name, (value, default) in options.items() if value != default)


def needs_axes(x: Input, kind: str, *counts: int) -> None:
    if len(x.shape) not in counts:
        raise Mistake(f"block.{kind}", shape=spelled(x.shape))


def convolution(axes: int) -> Callable[..., Text]:
    def write(
        x: Input,
        *,
        out_channels: int,
        kernel_size: Any,
        stride: Any,
        padding: Any,
        dilation: Any,
        bias: bool,
        activation: str,
    ) -> Text:
        needs_axes(x, f"conv{axes}d", axes, axes + 1)
        text, size = Text(), (kernel_size,) * axes if isinstance(kernel_size, int) else kernel_size
        kernel = text.parameter("W", out_channels, x.shape[0] if len(x.shape) > axes else 1, *size)
        offset = f", {text.parameter('b', out_channels)}" if bias else ""
        more = arguments(stride=(stride, 1), padding=(padding, 0), dilation=(dilation, 1))
        return text.end(f"conv{axes}d(x, {kernel}{offset}{more})", activation)

    return write


def pooling(name: str) -> Callable[..., Text]:
    def write(x: Input, *, axes: int, kernel_size: Any, stride: Any, padding: Any, dilation: Any = 1) -> Text:
        needs_axes(x, f"conv{axes}d", axes, axes + 1)
        more = arguments(stride=(stride, kernel_size), padding=(padding, 0), dilation=(dilation, 1))
        return Text([f"a = {name}{axes}d(x, {kernel_size!r}{more})"])

    return write


def flatten(x: Input) -> Text:
    return Text(["a = flatten(x)"])


def embedding(x: Input, *, num_embeddings: int, embedding_dim: int) -> Text:
    text = Text()
    table = text.parameter("E", num_embeddings, embedding_dim, start="normal")
    text.lines = [f"a = {table}[x[0]]" if x.shape == (1,) else f"a = {table}[x]"]
    return text


def scaled(text: Text, shape: Shape, index: str = "", bias: bool = True) -> str:
    gamma = text.parameter("gamma", *shape, start="ones")
    return f"a = {gamma}{index} * n" + (f" + {text.parameter('beta', *shape, start='zeros')}{index}" if bias else "")


def layer_norm(x: Input, *, normalized_shape: Shape | None, eps: float, elementwise_affine: bool, bias: bool) -> Text:
    shape = normalized_shape or x.shape[-1:]
    if not shape or x.shape[-len(shape) :] != shape:
        raise Mistake("layer_norm", left=spelled(x.shape), right=spelled(shape))
    over = (
        "" if shape == x.shape else f", axis={-1 if len(shape) == 1 else tuple(range(-len(shape), 0))}, keepdims=True"
    )
    text = Text([f"mu = mean(x{over})", f"v = var(x{over})", f"n = (x - mu) / sqrt(v + {eps!r})"])
    text.lines += [scaled(text, shape, bias=bias)] if elementwise_affine else []
    return text


RUNNING = {"running_mean": "mu", "running_var": "v"}
"""Batch norm's buffers, and the lines that they follow."""


def batch_norm(x: Input, *, eps: float, momentum: float, affine: bool) -> Text:
    needs_axes(x, "batch_norm", 1, 2, 3)
    channels, rest = x.shape[:1], len(x.shape) - 1
    text, index = Text(buffers=dict.fromkeys(RUNNING, channels)), f"[:{', None' * rest}]" if rest else ""
    over = f", axis={1 if rest == 1 else (1, 2)}" if rest else ""
    text.lines = [f"mu = batch_mean(x{over})", f"v = batch_var(x{over})"] if x.training else []
    mean, variance = RUNNING.values() if x.training else RUNNING
    text.lines.append(f"n = (x - {mean}{index}) / sqrt({variance}{index} + {eps!r})")
    text.lines += [scaled(text, channels, index)] if affine else []
    return text


def dropout(x: Input, *, p: float) -> Text:
    return Text([f"mask = dropout_mask(x, {p!r})", "a = x * mask"])


def residual(x: Input, *, activation: str, units: int | None, kernel_size: int, bias: bool) -> Text:
    """Two dense layers, or on an image two convolutions, with the input added to what they give."""
    text, width = Text(), x.shape[0 if len(x.shape) == 3 else -1] if x.shape else 0
    needs_axes(x, "residual", 1, 2, 3)

    def layer(of: str, tag: str, inputs: int, outputs: int) -> str:
        if len(x.shape) == 2:
            return text.linear(of, tag, inputs, outputs, bias)
        weight = text.parameter(f"W{tag}", outputs, inputs, *[kernel_size] * (len(x.shape) - 1))
        offset = text.parameter(f"b{tag}", outputs) if bias else ""
        if len(x.shape) == 1:
            return f"{weight} @ {of}" + f" + {offset}" * bias
        return f"conv2d({of}, {weight}{f', {offset}' * bias}, padding='same')"

    text.lines = [f"z = {layer('x', '_1', width, units or width)}", f"a = {activation}(z)"]
    text.lines += [f"f = {layer('a', '_2', units or width, width)}", "y = x + f"]
    return text


def tokens(text: Text, x: Input, positions: str) -> tuple[str, int, int]:
    """The name of the `[token][feature]` matrix, and its two lengths. It is `x` itself, or a sequence of vectors."""
    if len(x.shape) != (1 if x.steps and len(x.shape) < 2 else 2):
        raise Mistake("block.attention", shape=spelled(x.shape))
    name, (count, width) = ("x", x.shape) if len(x.shape) == 2 else ("X", (x.steps or 1, x.shape[0]))
    if positions == "none":
        return name, count, width
    if positions == "learned":
        text.parameter("P", count, width, start="uniform")
    else:
        text.lines.append(f"P = sinusoids({count}, {width})")
    text.lines.append(f"H = {name} + P")
    return "H", count, width


def dropped(expression: str, p: float) -> str:
    return f"dropout({expression}, {p!r})" if p else expression


def attend(text: Text, of: str, count: int, width: int, heads: int, causal: bool, bias: bool, p: float) -> str:
    """Adds the lines up to the heads' results, and gives the expression that mixes those."""
    if width % heads:
        raise Mistake("block.heads", width=width, heads=heads)
    for name in "QKV":
        projected = text.linear(of, f"_{name.lower()}", width, width, bias)
        split = f"swapaxes(reshape({projected}, {count}, {heads}, {width // heads}), 0, 1)"
        text.lines.append(f"{name} = {split if heads > 1 else projected}")
    scores, mixed = f"Q @ K.{'mT' if heads > 1 else 'T'} / sqrt({width // heads})", f"{dropped('A', p)} @ V"
    text.lines += [f"S = causal({scores})" if causal else f"S = {scores}", "A = softmax(S)"]
    text.lines.append(f"Z = reshape(swapaxes({mixed}, 0, 1), {count}, {width})" if heads > 1 else f"Z = {mixed}")
    return text.linear("Z", "_o", width, width, bias)


def attention(x: Input, *, num_heads: int, causal: bool, positions: str, bias: bool, dropout: float) -> Text:
    text = Text()
    output = attend(text, *tokens(text, x, positions), num_heads, causal, bias, dropout)
    text.lines.append(f"Y = {output}")
    return text


def transformer(
    x: Input,
    *,
    nhead: int,
    dim_feedforward: int | None,
    activation: str,
    norm_first: bool,
    layer_norm_eps: float,
    causal: bool,
    positions: str,
    bias: bool,
    dropout: float,
) -> Text:
    """As `nn.TransformerEncoderLayer`."""
    text = Text()
    name, count, width = tokens(text, x, positions)
    hidden = dim_feedforward or 4 * width

    def normed(of: str, tag: int) -> str:
        gamma = text.parameter(f"gamma_{tag}", width, start="ones")
        beta = f", {text.parameter(f'beta_{tag}', width)}" if bias else ""
        return f"layer_norm({of}, {width}, {gamma}{beta}{arguments(eps=(layer_norm_eps, 1e-5))})"

    def with_skip(skip: str, branch: Callable[[str], str], tag: int, result: str) -> None:
        if norm_first:
            text.lines.append(f"N_{tag} = {normed(skip, tag)}")
        total = f"{skip} + {dropped(branch(f'N_{tag}' if norm_first else skip), dropout)}"
        text.lines += (
            [f"{result} = {total}"] if norm_first else [f"R_{tag} = {total}", f"{result} = {normed(f'R_{tag}', tag)}"]
        )

    def attending(of: str) -> str:
        output = attend(text, of, count, width, nhead, causal, bias, dropout)
        text.lines.append(f"O = {output}")
        return "O"

    def feeding(of: str) -> str:
        text.lines.append(f"G = {activation}({text.linear(of, '_1', width, hidden, bias)})")
        text.lines.append(f"D = {text.linear(dropped('G', dropout), '_2', hidden, width, bias)}")
        return "D"

    with_skip(name, attending, 1, "M")
    with_skip("M", feeding, 2, "Y")
    return text


BLOCKS: dict[str, Callable[..., Text]] = {
    "conv1d": convolution(1),
    "conv2d": convolution(2),
    "max_pool": pooling("max_pool"),
    "avg_pool": pooling("avg_pool"),
    "flatten": flatten,
    "embedding": embedding,
    "layer_norm": layer_norm,
    "batch_norm": batch_norm,
    "dropout": dropout,
    "residual": residual,
    "attention": attention,
    "transformer": transformer,
}
"""Each takes its input, and then the options that `document/blocks.py` lists."""
