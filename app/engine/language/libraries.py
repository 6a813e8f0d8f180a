"""Calls as they are written for NumPy, PyTorch or `math`. Each means what its library means, or is refused."""

from difflib import get_close_matches
from functools import cache
from inspect import Signature, signature
from math import e, inf, pi
from typing import Any

from ..structures import Node
from .builder import Builder, truth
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
    "tensor": "array",
}
KEYWORDS = {"dim": "axis", "dims": "axis", "keepdim": "keepdims", "correction": "ddof"}

EVERYWHERE = "exp log log2 log10 sqrt sin cos tan tanh pow"
ARRAYS = f"""{EVERYWHERE} add subtract multiply divide negative square abs absolute sign maximum minimum clip max min
    amax amin sum mean var std matmul dot outer reshape ravel squeeze transpose swapaxes flip tril triu"""
NO_METHODS = "concat concatenate stack zeros ones where"
"""A tensor has a method `where`, but it takes the condition second."""
TENSORS = f"""{ARRAYS} neg sub mul div clamp sigmoid relu softmax log_softmax norm mm mv bmm flatten unsqueeze permute
    detach t"""
HAS = {
    "math": f"{EVERYWHERE} fabs",
    "np": f"{ARRAYS} {NO_METHODS} power fabs expand_dims array",
    "torch": f"{TENSORS} {NO_METHODS} cat tensor",
    "linalg": "norm",
    "F": """sigmoid tanh relu leaky_relu elu softplus silu gelu softmax log_softmax layer_norm conv1d conv2d max_pool1d
        max_pool2d avg_pool1d avg_pool2d dropout""",
    METHOD: f"{TENSORS} view",
}
INSIDE = {("torch", "nn"): "torch", ("torch", "functional"): "F"}
INSIDE |= dict.fromkeys([("np", "linalg"), ("torch", "linalg")], "linalg")
CONSTANTS = {"pi": pi, "e": e, "inf": inf, "newaxis": None}


@cache
def signature_of(function: Function) -> Signature:
    whole = signature(function)
    return whole.replace(parameters=list(whole.parameters.values())[1:])


def call(build: Builder, library: str | None, typed: str, args: list[Any], keywords: dict[str, Any]) -> Any:
    """`library` is None for a function without a prefix."""
    name = "transpose" if library and typed == "t" else SPELLINGS.get(typed, typed)
    if name not in FUNCTIONS:
        name = name.lower() if library is None else name
        if name not in FUNCTIONS:
            nearest = get_close_matches(name, FUNCTIONS, 1, 0.7)
            # A library may well have the function, and one that is spelled alike is then another.
            if nearest and library is None:
                raise Mistake("function_like", name=typed, nearest=nearest[0])
            raise Mistake("function" if library is None else "no_such_call", name=typed)
    if (library, typed) == ("F", "linear"):
        raise Mistake("library_means", name=typed, spelling="W @ x + b")
    if library is not None and typed not in HAS[library].split():
        raise Mistake("not_in_library", name=typed, plain=name)
    name, keywords = as_meant(build, library, typed, name, args, keywords)
    renamed = {KEYWORDS.get(key, key): value for key, value in keywords.items()}
    if len(renamed) < len(keywords) or not fits(name, args, renamed):
        raise Mistake("arguments", name=typed, usage=usage(name))
    return FUNCTIONS[name](build, *args, **renamed)


def fits(name: str, args: list[Any], keywords: dict[str, Any]) -> bool:
    try:
        signature_of(FUNCTIONS[name]).bind(*args, **keywords)
    except TypeError:
        return False
    return True


def usage(name: str) -> str:
    parameters = signature_of(FUNCTIONS[name]).parameters.values()
    return f"{name}({', '.join(str(one.replace(annotation=one.empty)) for one in parameters)})"


def as_meant(
    build: Builder, library: str | None, typed: str, name: str, args: list[Any], keywords: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The function and its keywords, where the libraries differ from the language or from each other."""
    if library == METHOD and not keywords.keys().isdisjoint({*KEYWORDS, "unbiased"}):
        library = "torch"
    elif library == METHOD and "ddof" in keywords:
        library = "np"
    ndim = len(args[0].shape) if args and isinstance(args[0], Node) else None

    def refused(spelling: str) -> Mistake:
        return Mistake("library_means", name=typed, spelling=spelling)

    if library == "math" and any(isinstance(arg, list) or getattr(arg, "size", 1) > 1 for arg in args):
        raise refused(f"{name}(…)")
    if name in ("max", "min") and library is not None:
        # A whole number is an axis, and a tensor the other array to choose from. A line's constant may be either.
        by_axis = bool(keywords) or (len(args) > 1 and not isinstance(args[1], Node | list))
        if library != "np" and len(args) > 1 and isinstance(args[1], Node) and args[1] in build.known:
            raise refused(f"{name}(a, b) / {name}(a, axis=…)")
        if library == "torch" and by_axis:
            raise refused(f"{name}(a, axis=…)")
        name = f"a{name}" if by_axis or library == "np" else name
    elif name in ("var", "std") and library == METHOD:
        raise refused(f"{name}(a, ddof=0) / {name}(a, ddof=1)")
    elif name in ("var", "std") and library == "torch":
        if len(args) > 1 and isinstance(args[1], bool):
            raise refused(f"{name}(a, ddof=…)")
        keywords = dict(keywords)
        keywords.setdefault("correction", int(truth(keywords.pop("unbiased", True), "unbiased")))
    elif name.endswith("softmax") and library and len(args) + len(keywords) == 1 and ndim not in (1, 2):
        raise refused(f"{name}(a, axis=…)")
    elif name in ("sum", "mean") and library == "np" and len(args) > 2:
        raise refused(f"{name}(a, axis=…, keepdims=…)")
    elif typed == "transpose" and len(args) == 3:
        # PyTorch names the two axes to swap. NumPy lists the new order, in which (0, 1) would change nothing.
        if library in (METHOD, None) and ndim == 2 and build.wholes(args[1:]) == (0, 1):
            raise refused("a.T")
        name = "swapaxes"
    elif name == "dot" and library == "torch" and ndim != 1:
        raise refused("a @ b")
    # With an empty list of axes NumPy takes none, and PyTorch all.
    if library in ("torch", METHOD) and name != "reshape" and any(a in ([], ()) for a in (*args, *keywords.values())):
        raise refused(f"{name}(a)")
    return name, keywords
