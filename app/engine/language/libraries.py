"""Calls as they are written for NumPy, PyTorch or `math`. Each means what its library means, or is refused."""

from difflib import get_close_matches
from functools import cache
from inspect import Signature, signature
from math import e, inf, pi
from typing import Any

from ..structures import Node
from .builder import Builder
from .functions import FUNCTIONS, Function
from .mistakes import Mistake

METHOD = "method"
"""Stands for the library of `x.relu()`, which may be either."""

SPELLINGS = {
    "σ": "sigmoid",
    "ln": "log",
    "pow": "power",
    "absolute": "abs",
    "fabs": "abs",
    "neg": "negative",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "clip": "clamp",
    "cat": "concat",
    "concatenate": "concat",
    "view": "reshape",
    "ravel": "flatten",
    "permute": "transpose",
    "expand_dims": "unsqueeze",
    "mm": "matmul",
    "mv": "matmul",
    "bmm": "matmul",
    "t": "transpose",
}
KEYWORDS = {"dim": "axis", "dims": "axis", "keepdim": "keepdims", "correction": "ddof"}

EVERYWHERE = "exp log log2 log10 sqrt sin cos tan tanh pow"
ARRAYS = f"""{EVERYWHERE} add subtract multiply divide negative square abs absolute sign maximum minimum clip where max
    min amax amin sum mean var std matmul dot outer concat concatenate stack reshape ravel squeeze transpose swapaxes
    flip tril triu"""
TENSORS = f"""{ARRAYS} neg sub mul div clamp sigmoid relu softmax log_softmax norm mm mv bmm cat flatten unsqueeze
    permute detach t"""
HAS = {
    "math": f"{EVERYWHERE} fabs",
    "np": f"{ARRAYS} power fabs expand_dims zeros ones",
    "torch": f"{TENSORS} zeros ones",
    "linalg": "norm",
    "F": """sigmoid tanh relu leaky_relu elu softplus silu gelu softmax log_softmax layer_norm conv1d conv2d max_pool1d
        max_pool2d avg_pool1d avg_pool2d""",
    # A tensor's `where` takes the condition second.
    METHOD: f"{TENSORS.replace(' where', '')} view",
}
INSIDE = {("torch", "nn"): "torch", ("torch", "functional"): "F"}
INSIDE |= dict.fromkeys([("np", "linalg"), ("torch", "linalg")], "linalg")
CONSTANTS = {"pi": pi, "e": e, "inf": inf}


@cache
def signature_of(function: Function) -> Signature:
    whole = signature(function)
    return whole.replace(parameters=list(whole.parameters.values())[1:])


def call(build: Builder, library: str | None, typed: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    """`library` is None for a function without a prefix."""
    name = SPELLINGS.get(typed, typed)
    if name not in FUNCTIONS:
        name = name.lower() if library is None else name
        if name not in FUNCTIONS:
            nearest = get_close_matches(name, FUNCTIONS, 1, 0.7)
            if nearest:
                raise Mistake("function_like", name=typed, nearest=nearest[0])
            raise Mistake("function", name=typed)
    if library is not None and typed not in HAS[library].split():
        raise Mistake("not_in_library", name=typed, plain=name)
    name, args, keywords = as_meant(build, library, typed, name, args, keywords)
    own = signature_of(FUNCTIONS[name])
    renamed = {KEYWORDS.get(key, key): value for key, value in keywords.items()}
    try:
        own.bind(*args, **renamed)
    except TypeError:
        renamed = {}
    else:
        if len(renamed) == len(keywords):
            return FUNCTIONS[name](build, *args, **renamed)
    raise Mistake("arguments", name=typed, usage=usage(name))


def usage(name: str) -> str:
    parameters = signature_of(FUNCTIONS[name]).parameters.values()
    return f"{name}({', '.join(str(one.replace(annotation=one.empty)) for one in parameters)})"


def as_meant(
    build: Builder, library: str | None, typed: str, name: str, args: list[Any], keywords: dict[str, Any]
) -> tuple[str, list[Any], dict[str, Any]]:
    """Where the libraries differ from the language, or from each other."""
    if library == METHOD and not keywords.keys().isdisjoint({*KEYWORDS, "unbiased"}):
        library = "torch"
    elif library == METHOD and not keywords.keys().isdisjoint({"axis", "keepdims", "ddof"}):
        library = "np"
    ndim = len(args[0].shape) if args and isinstance(args[0], Node) else None

    def refused(spelling: str) -> Mistake:
        return Mistake("library_means", name=typed, spelling=spelling)

    if library == "math" and any(isinstance(arg, list) or getattr(arg, "size", 1) > 1 for arg in args):
        raise refused(f"{name}(…)")
    if name in ("max", "min") and library is not None:
        by_axis = bool(keywords) or (len(args) > 1 and not isinstance(args[1], Node | list))
        if library == "torch" and by_axis:
            raise refused(f"{name}(a, axis=…)")
        name = f"a{name}" if by_axis or library == "np" else name
    elif name in ("var", "std") and library == METHOD:
        raise refused(f"{name}(a, ddof=0) / {name}(a, ddof=1)")
    elif name in ("var", "std") and library == "torch":
        if len(args) > 1 and isinstance(args[1], bool):
            raise refused(f"{name}(a, ddof=…)")
        keywords = dict(keywords)
        unbiased = keywords.pop("unbiased", True)
        keywords.setdefault("correction", 1 if unbiased else 0)
    elif name.endswith("softmax") and library and len(args) + len(keywords) == 1 and ndim not in (1, 2):
        raise refused(f"{name}(a, axis=…)")
    elif name in ("sum", "mean") and library == "np" and len(args) > 2:
        raise refused(f"{name}(a, axis=…, keepdims=…)")
    elif typed == "transpose" and len(args) == 3 and (library == "torch" or (library == METHOD and ndim != 2)):
        name = "swapaxes"
    elif typed == "transpose" and len(args) == 3 and library == METHOD:
        # NumPy lists the new order, and PyTorch the two axes to swap.
        if build.axes(args[1:], args[0].shape) == (0, 1):
            if min(build.wholes(args[1:])) >= 0:
                raise refused("a.T")
            name = "swapaxes"
    elif name == "dot" and library == "torch" and ndim != 1:
        raise refused("a @ b")
    return name, args, keywords
