"""Runs a float64 copy of the user's model: under `torch.export` for its graph, and as it is for the reference."""

import linecache
import logging
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr
from copy import deepcopy
from inspect import currentframe
from io import StringIO
from os import sep
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.distributions import Distribution
from torch.fx.traceback import annotate, preserve_node_meta
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

from ...messages import InputError, Message, message

NARROW = (torch.float32, torch.float16, torch.bfloat16)
OURS = (f"{Path(torch.__file__).parent}{sep}", f"{Path(__file__).parents[2]}{sep}", "<frozen", "<eval")


class Wide(TorchFunctionMode):
    """Keeps `x.float()`, `dtype=torch.float32` and tensors from outside the model in float64 too.

    `copies` stand in for tensors, by their ids. A loss may read the user's own model, as a penalty on its weights does.
    """

    def __init__(self, copies: dict[int, Any]) -> None:
        super().__init__()
        self.copies, self.detaching = copies, False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch._C._set_grad_enabled and torch.compiler.is_exporting():
            # Under `no_grad`, the graph gets a `detach` of each result, and not a graph within it.
            self.detaching = not args[0]
            return None

        def widened(given: Any) -> Any:
            if type(given) in (list, tuple):
                return type(given)(map(widened, given))
            if isinstance(given, torch.Tensor):
                given = self.copies.get(id(given), given)
                return given.double() if given.dtype in NARROW else given
            return torch.float64 if isinstance(given, torch.dtype) and given in NARROW else given

        func = torch.Tensor.double if func in (torch.Tensor.float, torch.Tensor.half) else func
        # The exporter's own record has only the lines of methods named `forward`.
        with annotate({"source": users_line(traceback.walk_stack(currentframe()))}):
            found = func(*map(widened, args), **{name: widened(value) for name, value in (kwargs or {}).items()})
            return tree_map_only(torch.Tensor, torch.detach, found) if self.detaching else found


class WithoutDropout(TorchDispatchMode):
    """Every dropout draws Bernoulli(1 − p) and divides by 1 − p. With the draw's mean in its place, the mask is 1."""

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return (
            args[0].fill_((*args, 0.5)[1]) if func is torch.ops.aten.bernoulli_.float else func(*args, **(kwargs or {}))
        )


@contextmanager
def in_float64() -> Iterator[None]:
    """The default type and the random state are put back afterwards."""
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        torch.set_default_dtype(before)


def wide(given: Any) -> Any:
    """A tensor's copy, on the CPU and in float64 unless it holds integers."""
    if not isinstance(given, torch.Tensor | np.ndarray):
        return given
    found = torch.as_tensor(given.copy() if isinstance(given, np.ndarray) else given).detach().cpu().clone()
    return found.double() if found.is_floating_point() else found


def copy_of(model: Any) -> Any:
    if not isinstance(model, nn.Module):
        return model
    # Tensors that are plain attributes may hang on a graph, which `deepcopy` refuses, and `double` passes them by.
    held = (leaf for module in model.modules() for leaf in tree_leaves(list(vars(module).values())))
    known = {id(one) for one in (*model.parameters(), *model.buffers())}
    memo = {id(one): wide(one) for one in held if isinstance(one, torch.Tensor) and id(one) not in known}
    copy = deepcopy(model, memo).cpu().double()
    for module in copy.modules():
        if isinstance(module, nn.TransformerEncoder | nn.TransformerDecoder):
            module.register_forward_pre_hook(without_guessing, with_kwargs=True)
    return copy


def tensors_of(model: nn.Module) -> dict[str, Any]:
    """Its parameters and buffers, each under every name that it has."""
    return dict(model.named_parameters(remove_duplicate=False)) | dict(model.named_buffers(remove_duplicate=False))


def without_guessing(module: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """These modules look at a mask's numbers to tell if it is causal, which cannot be exported and only saves time."""
    hint, place = ("is_causal", 3) if isinstance(module, nn.TransformerEncoder) else ("tgt_is_causal", 6)
    return args, kwargs if len(args) > place else kwargs | {hint: bool(kwargs.get(hint))}


class Chain(nn.Sequential):
    """Modules in a row. Of a recurrent one, the outputs go on and the last states do not."""

    def forward(self, input: Any) -> Any:
        for module in self:
            input = first_of(module(input))
        return input


def first_of(result: Any) -> Any:
    return result if isinstance(result, torch.Tensor) else next(iter(tree_leaves(result)), None)


def as_module(given: Any, loc: tuple[str | int, ...] = ("model",)) -> nn.Module:
    if type(given) in (nn.Sequential, nn.ModuleList) and not (given._forward_hooks or given._forward_pre_hooks):
        chain = Chain()
        for name, module in given._modules.items():
            chain.add_module(name, as_module(module))
        return chain
    if isinstance(given, nn.Module):
        return given
    if not isinstance(given, list | tuple | Iterator):
        raise InputError(loc, "torch.not_a_module", found=type(given).__name__)
    return Chain(*(as_module(module, (*loc, at)) for at, module in enumerate(given)))


class Wrapped(nn.Module):
    """The model with its further arguments and its loss, as a function of the inputs and the targets."""

    def __init__(self, model: nn.Module, more: tuple[Any, ...], score: Callable[..., Any] | None, own: bool) -> None:
        super().__init__()
        self.model = copy_of(model)
        self.stock = type(score).__module__.startswith("torch.nn.")
        """Whether the loss is one of PyTorch's own criteria."""
        # In a closure, so that the exporter takes none of it for a part of the model.
        others = tree_map(wide, more), copy_of(score), own, tensors_of(model)
        self.others: Callable[[], Any] = lambda: others

    def forward(self, x: Any, y: Any = None) -> Any:
        more, score, own, originals = self.others()
        # The exporter has put tensors of its own into the copy by now.
        copies = tensors_of(self.model)
        with Wide({id(one): copies[name] for name, one in originals.items()}):
            if not own:
                out = self.model(x, *more)
                if score is None:
                    return first_of(out)
                # PyTorch's own losses take one tensor, and any other function gets all that the model returns.
                return score(first_of(out) if str(getattr(score, "__module__", "")).startswith("torch.") else out, y)
            found = [one for one in tree_leaves(self.model(x, y, *more)) if getattr(one, "ndim", None) == 0]
        if not found:
            raise InputError(("loss",), "torch.no_own_loss")
        return found[0]


def users_line(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int] | None:
    """The first that is neither PyTorch's nor Backpath's, inside the run of the model."""
    for frame, line in frames:
        if frame.f_code is Wrapped.forward.__code__:
            break
        if not frame.f_code.co_filename.startswith(OURS):
            return frame.f_code.co_filename, line
    return None


def source_at(place: tuple[str, int] | None) -> Message:
    if place is None:
        return message("torch.at_no_line")
    return message("torch.at_line", file=Path(place[0]).name, line=place[1], code=linecache.getline(*place).strip())


def failure(key: str, error: Exception) -> InputError:
    where = source_at(users_line(reversed(list(traceback.walk_tb(error.__traceback__)))))
    return InputError(("model",), key, where=where, cause=str(error).strip().split("\n")[0][:300])


def run_eagerly(run: Wrapped, *data: Any) -> Any:
    try:
        with WithoutDropout(), warnings.catch_warnings(action="ignore"):
            # The network will have the same broadcast, which is seldom meant.
            warnings.filterwarnings("always", "Using a target size")
            return run(*data)
    except InputError:
        raise
    except Exception as error:
        raise failure("torch.fails", error) from error


def exported(run: Wrapped, *data: Any) -> Any:
    quiet, validating = logging.root.manager.disable, Distribution._validate_args
    logging.disable(logging.CRITICAL)
    # A distribution checks its numbers with an `if`, which cannot be exported. The eager run has done that.
    Distribution.set_default_validate_args(False)
    try:
        # On failing, the exporter prints the graph that it had got to.
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()), preserve_node_meta():
            return torch.export.export(run, data, strict=False)
    except Exception as error:
        by_data = "DataDependent" in type(error).__name__
        raise failure("torch.depends_on_data" if by_data else "torch.not_captured", error) from error
    finally:
        logging.disable(quiet)
        Distribution.set_default_validate_args(validating)
