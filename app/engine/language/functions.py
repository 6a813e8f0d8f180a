"""The functions that equations can call. Each takes a `Builder` and then what was typed, and gives a node.

Every entry of `SCALARS` is one of them without being listed here. These are the others, and those that take options.
"""

from collections.abc import Callable
from math import e, pi, prod, sqrt
from typing import Any

import numpy as np

from ..activations import LEAK
from ..scalars import SCALARS
from ..structures import Node
from . import batches, blocks
from .builder import Builder, both, is_literal
from .mistakes import Mistake, enforce, spelled
from .stability import logarithm

Function = Callable[..., Any]


def scalar(name: str) -> Function:
    by_count: dict[int, Function] = {
        1: lambda build, a: build.apply(name, a),
        2: lambda build, a, b: build.apply(name, a, b),
        3: lambda build, a, b, c: build.apply(name, a, b, c),
    }
    return by_count[len(SCALARS[name].slopes)]


def folding(name: str) -> Function:
    return lambda build, a, axis=None, keepdims=False: build.fold(name, a, axis, keepdims)


def extreme(name: str) -> Function:
    """max(a, b) chooses entry by entry, and max(a) folds."""

    def choose(build: Builder, a: Any, b: Any = None, *, axis: Any = None, keepdims: Any = False) -> Node:
        if b is None:
            return build.fold(name, a, axis, keepdims)
        if axis is not None or keepdims:
            raise Mistake("two_and_axis", name=name)
        return build.apply(f"{name}imum", a, b)

    return choose


def var(build: Builder, a: Any, axis: Any = None, *, keepdims: Any = False, ddof: Any = 0) -> Node:
    a = build.node(a)
    found, fewer = build.fold("var", a, axis, keepdims), build.whole(ddof)
    count = a.size // found.size
    if not 0 <= fewer < count:
        raise Mistake("too_few", count=count)
    return build.apply("multiply", found, count / (count - fewer)) if fewer else found


def std(build: Builder, a: Any, axis: Any = None, *, keepdims: Any = False, ddof: Any = 0) -> Node:
    return build.apply("root", var(build, a, axis, keepdims=keepdims, ddof=ddof))


def norm(build: Builder, a: Any, *, axis: Any = None, keepdims: Any = False) -> Node:
    return build.apply("root", build.fold("sum", build.apply("square", a), axis, keepdims))


def leaky_relu(build: Builder, a: Any, negative_slope: Any = LEAK) -> Node:
    if negative_slope == LEAK:
        return build.apply("leaky_relu", a)
    a = build.node(a)
    return build.apply("where", build.apply("greater", a, 0), a, build.apply("multiply", negative_slope, a))


def gelu(build: Builder, a: Any, approximate: Any = "none") -> Node:
    if approximate == "none":
        return build.apply("gelu", a)
    if approximate != "tanh":
        raise Mistake("option", name="approximate", choices='"none", "tanh"')
    a, apply = build.node(a), build.apply
    inner = apply("multiply", sqrt(2 / pi), apply("add", a, apply("multiply", 0.044715, apply("power", a, 3))))
    return apply("multiply", apply("multiply", 0.5, a), apply("add", 1, apply("tanh", inner)))


def clamp(build: Builder, a: Any, min: Any = None, max: Any = None) -> Node:
    return build.apply("clamp", a, -np.inf if min is None else min, np.inf if max is None else max)


def dot(build: Builder, a: Any, b: Any) -> Node:
    a, b = build.node(a), build.node(b)
    if len(b.shape) > 2 and len(a.shape) > 1:
        raise Mistake("dot_axes", **both(a.shape, b.shape))
    return build.matmul(a, b) if a.shape and b.shape else build.apply("multiply", a, b)


def outer(build: Builder, a: Any, b: Any) -> Node:
    a, b = (v if len(v.shape) == 1 else build.reshape(v, (v.size,), traced=False) for v in map(build.node, (a, b)))
    return build.product(a, (1,), b, (2,), (1, 2))


def one_list(given: tuple[Any, ...]) -> Any:
    """f(a, 2, 3) is f(a, (2, 3))."""
    return given[0] if len(given) == 1 else given


def reshape(build: Builder, a: Any, *shape: Any) -> Node:
    a, wanted = build.node(a), build.wholes(one_list(shape))
    enforce("axes", len(wanted))
    known = prod(size for size in wanted if size != -1)
    found = tuple(a.size // known if size == -1 and known else size for size in wanted)
    if wanted.count(-1) > 1 or prod(found) != a.size or min(found, default=1) < 1:
        raise Mistake("reshape", **both(a.shape, wanted))
    return build.reshape(a, found)


def flatten(build: Builder, a: Any, start_dim: Any = 0, end_dim: Any = -1) -> Node:
    a = build.node(a)
    shape = a.shape or (1,)
    first, last = build.axis(start_dim, shape), build.axis(end_dim, shape)
    if first > last:
        raise Mistake("axis", axis=first, shape=spelled(shape))
    return build.reshape(a, (*shape[:first], prod(shape[first : last + 1]), *shape[last + 1 :]))


def squeeze(build: Builder, a: Any, axis: Any = None) -> Node:
    a = build.node(a)
    axes = build.axes(axis, a.shape)
    return build.reshape(a, tuple(size for at, size in enumerate(a.shape) if size > 1 or at not in axes))


def unsqueeze(build: Builder, a: Any, axis: Any) -> Node:
    a = build.node(a)
    at = build.axis(axis, a.shape, 1)
    return build.reshape(a, (*a.shape[:at], 1, *a.shape[at:]))


def transpose(build: Builder, a: Any, *axes: Any) -> Node:
    a = build.node(a)
    order = build.axes(None, a.shape)[::-1] if axes in ((), (None,)) else build.axes(one_list(axes), a.shape)
    if len(order) != len(a.shape):
        raise Mistake("all_axes", shape=spelled(a.shape))
    return build.transpose(a, order)


def swapaxes(build: Builder, a: Any, first: Any, second: Any) -> Node:
    a = build.node(a)
    one, other = build.axis(first, a.shape), build.axis(second, a.shape)
    return build.transpose(a, tuple({one: other, other: one}.get(axis, axis) for axis in range(len(a.shape))))


def flip(build: Builder, a: Any, axis: Any = None) -> Node:
    a = build.node(a)
    return build.read("flip", build.axes(axis, a.shape), [a], a.shape)


def length(build: Builder, a: Any) -> float:
    shape = build.node(a).shape
    return float(shape[build.axis(0, shape)])


def array(build: Builder, numbers: Any) -> Node:
    if not is_literal(numbers):
        raise Mistake("not_a_literal")
    return build.node(numbers)


def filled(value: float) -> Function:
    def make(build: Builder, *shape: Any) -> Node:
        sizes = build.wholes(one_list(shape))
        enforce("axes", len(sizes))
        if min(sizes, default=1) < 1:
            raise Mistake("no_entries", shape=spelled(sizes))
        enforce("entries", build.entries + prod(sizes))
        return build.constant(np.broadcast_to(float(value), sizes))

    return make


def triangle(lower: bool) -> Function:
    def keep(build: Builder, a: Any, diagonal: Any = 0) -> Node:
        a, offset = build.node(a), build.whole(diagonal)
        rows, columns = a.shape[build.axis(-2, a.shape) :]
        enforce("entries", build.entries + a.size)
        below = np.tri(rows, columns, offset if lower else offset - 1)
        return build.apply("where", build.constant(below if lower else 1 - below), a, 0)

    return keep


FUNCTIONS: dict[str, Function] = {name: scalar(name) for name, entry in SCALARS.items() if entry.typed} | {
    "log": logarithm("log", e),
    "log2": logarithm("log2", 2),
    "log10": logarithm("log10", 10),
    "leaky_relu": leaky_relu,
    "gelu": gelu,
    "clamp": clamp,
    "where": lambda build, condition, a, b: build.apply("where", condition, a, b),
    "max": extreme("max"),
    "min": extreme("min"),
    "amax": folding("max"),
    "amin": folding("min"),
    "sum": folding("sum"),
    "mean": folding("mean"),
    "var": var,
    "std": std,
    "norm": norm,
    "softmax": lambda build, a, axis=-1: build.normalise("softmax", a, axis),
    "log_softmax": lambda build, a, axis=-1: build.normalise("log_softmax", a, axis),
    "matmul": lambda build, a, b: build.matmul(a, b),
    "dot": dot,
    "outer": outer,
    "concat": lambda build, arrays, axis=0: build.join("concat", arrays, axis),
    "stack": lambda build, arrays, axis=0: build.join("stack", arrays, axis),
    "reshape": reshape,
    "flatten": flatten,
    "squeeze": squeeze,
    "unsqueeze": unsqueeze,
    "transpose": transpose,
    "swapaxes": swapaxes,
    "flip": flip,
    "len": length,
    "array": array,
    "zeros": filled(0),
    "ones": filled(1),
    "tril": triangle(True),
    "triu": triangle(False),
    **blocks.FUNCTIONS,
    **batches.FUNCTIONS,
}
