"""PyTorch's views, slices, joins and look-ups. A rule that asks for `shape` gets that of the result."""

from itertools import accumulate
from typing import Any

import numpy as np

from ...engine.arrays import Shape
from .arithmetic import Rule, multiply
from .tensors import Batch, Tensor, fold, join, made, move, permute, pointwise, reshape, swap, take, tensor
from .terms import COMPARISON, MixesSamples, Unsupported, indexed


def cast(a: Tensor, kinds: tuple[str, str]) -> Tensor:
    """`kinds` are those of the argument's numbers and the result's: float, int or bool."""
    if kinds == ("float", "int"):
        raise Unsupported("a cast to integers")
    return pointwise("{0:3} != 0", a, level=COMPARISON) if kinds[0] != kinds[1] == "bool" else a


def expand(a: Tensor, shape: Shape, samples: int) -> Tensor:
    a = reshape(a, (*[1] * (len(shape) - a.ndim), *a.shape))
    grown = [axis for axis, size in enumerate(shape) if size != a.shape[axis]]
    if not a.batch and (axis := next((axis for axis in grown if shape[axis] == samples), None)) is not None:
        # A learned first state or token, once for each sample.
        a = Tensor(indexed(a.term, axis, 0), (*a.shape[:axis], samples, *a.shape[axis + 1 :]), Batch(axis, samples))
    return a if a.shape == shape else multiply(a, np.ones(shape))


def repeat(a: Tensor, repeats: list[int], samples: int) -> Tensor:
    a = reshape(a, (*[1] * (len(repeats) - a.ndim), *a.shape))
    for dim, times in enumerate(repeats):
        if times > 1 and a.shape[dim] > 1:
            a = join("concat", [a] * times, dim)
        elif times > 1:
            a = expand(a, (*a.shape[:dim], times, *a.shape[dim + 1 :]), samples)
    return a


def split(a: Tensor, dim: int, shape: list[Shape]) -> list[Tensor]:
    ends = list(accumulate(part[dim] for part in shape))
    return [take(a, dim, slice(start, end)) for start, end in zip([0, *ends], ends, strict=False)]


def look_up(table: Tensor, dim: int, ids: Tensor) -> Tensor:
    dim %= table.ndim
    if table.batch and ids.batch:
        raise MixesSamples
    batch = ids.batch and ids.batch.at(ids.batch.axis + dim)
    if table.batch:
        batch = table.batch.at(table.batch.axis + (ids.ndim - 1) * (dim < table.batch.axis))
    shape = (*table.shape[:dim], *ids.shape, *table.shape[dim + 1 :])
    return made(f"{{0:0}}[{':, ' * table.axis(dim)}{{1}}]", [table.term, ids.term], shape, batch)


def index(a: Tensor, indices: list[Tensor | None], masks: bool) -> Tensor:
    given = [(dim, ids) for dim, ids in enumerate(indices) if ids is not None]
    if masks:
        raise Unsupported("a mask as an index")
    if len(given) == 1:
        return look_up(a, *given[0])
    (first, rows), (second, ids) = given[:2]
    # out[arange(B), ids]
    if (len(given), first, second) != (2, 0, 1) or not np.array_equal(np.asarray(rows.term.array), range(a.shape[0])):
        raise Unsupported("several index arrays")
    return fold("sum", multiply(a, reshape(one_hot(ids, a.shape[1]), (*a.shape[:2], *[1] * (a.ndim - 2)))), 1)


def one_hot(a: Tensor, num_classes: int) -> Tensor:
    return pointwise("{0:3} == {1:3}", reshape(a, (*a.shape, 1)), np.arange(num_classes), level=COMPARISON)


def gather(a: Tensor, dim: int, index: Tensor) -> Tensor:
    rows = move(a, dim, -1)
    chosen = multiply(reshape(rows, (*rows.shape[:-1], 1, a.shape[dim])), one_hot(move(index, dim, -1), a.shape[dim]))
    return move(fold("sum", chosen, -1), -1, dim)


def pad(a: Tensor, pad: list[int], mode: str = "constant", value: float | None = None) -> Tensor:
    for back, margins in enumerate(zip(pad[::2], pad[1::2], strict=True)):
        dim = a.ndim - 1 - back
        a = take(a, dim, slice(max(0, -margins[0]), a.shape[dim] + min(0, margins[1])))
        before, after = (max(0, margin) for margin in margins)
        if mode == "constant":
            ends = (np.full((*a.shape[:dim], size, *a.shape[dim + 1 :]), value or 0) for size in (before, after))
            first, last = map(tensor, ends)
            a = join("concat", [first, a, last], dim)
        else:
            how: Any = {"replicate": "edge", "circular": "wrap"}.get(mode, mode)
            places = np.pad(np.arange(a.shape[dim]), (before, after), how)
            a = look_up(a, dim, tensor(places))
    return a


def upsample(a: Tensor, shape: Shape) -> Tensor:
    for dim in range(2, a.ndim):
        a = look_up(a, dim, tensor(np.arange(shape[dim]) * a.shape[dim] // shape[dim]))
    return a


def triangle(name: str) -> Rule:
    def keep(a: Tensor, diagonal: int) -> Tensor:
        a.axis(-1), a.axis(-2)
        return made(f"{name}({{0}}, {diagonal})", [a.term], a.shape, a.batch)

    return keep


def written_into(base: Tensor, dim: int, part: int | slice, new: Tensor) -> Tensor:
    """`base` after `base[…, part] = new`."""
    dim %= base.ndim
    chosen = range(base.shape[dim])[part]
    if isinstance(chosen, int):
        chosen, new = range(chosen, chosen + 1), reshape(new, (*base.shape[:dim], 1, *base.shape[dim + 1 :]))
    if len(chosen) == base.shape[dim]:
        return new
    places = np.arange(base.shape[dim])
    if chosen.step > 1:
        places[list(chosen)] = base.shape[dim] + np.arange(len(chosen))
        return look_up(join("concat", [base, new], dim), dim, tensor(places))
    before = [take(base, dim, slice(chosen.start))] if chosen.start else []
    after = [take(base, dim, slice(chosen.stop, None))] if chosen.stop < len(places) else []
    return join("concat", [*before, new, *after], dim)


RESHAPES = ("view", "view_as", "reshape", "reshape_as", "_unsafe_view", "flatten", "unflatten", "squeeze", "unsqueeze")
COPIES = ("contiguous", "clone", "alias", "lift_fresh_copy", "to", "_to_copy", "type_as")

RULES: dict[str, Rule] = {
    **dict.fromkeys(RESHAPES, lambda a, shape: reshape(a, shape)),
    **dict.fromkeys(COPIES, cast),
    **dict.fromkeys(("transpose", "swapdims", "t"), swap),
    **dict.fromkeys(("expand", "expand_as", "broadcast_to"), expand),
    **dict.fromkeys(("split", "split_with_sizes", "chunk", "tensor_split"), split),
    **dict.fromkeys(("cat", "concat", "concatenate"), lambda parts, dim: join("concat", parts, dim)),
    **dict.fromkeys(("pad", "constant_pad_nd"), pad),
    **dict.fromkeys(("upsample_nearest1d", "upsample_nearest2d"), upsample),
    "stack": lambda parts, dim: join("stack", parts, dim),
    "permute": permute,
    "movedim": move,
    "swapaxes": lambda a, axis0, axis1: swap(a, axis0, axis1),
    "mT": lambda a: swap(a, -2, -1),
    "numpy_T": lambda a: permute(a, range(a.ndim)[::-1]),
    "select": lambda a, dim, index: take(a, dim, index),
    "slice": lambda a, dim, start, end, step: take(a, dim, slice(start, end, step)),
    "narrow": lambda a, dim, start, length: take(take(a, dim, slice(start, None)), dim, slice(length)),
    "unbind": lambda a, dim: [take(a, dim, at) for at in range(a.shape[dim])],
    "flip": lambda a, dims: made(f"flip({{0}}, {[a.axis(dim) for dim in dims]})", [a.term], a.shape, a.batch),
    "broadcast_tensors": lambda parts, shape, samples: [expand(part, shape[0], samples) for part in parts],
    "copy": lambda a, src, samples: expand(src, a.shape, samples),
    "repeat": repeat,
    "index": index,
    "index_select": lambda a, dim, index: look_up(a, dim, index),
    "gather": gather,
    "one_hot": one_hot,
    "tril": triangle("tril"),
    "triu": triangle("triu"),
}
