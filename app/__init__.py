"""Backpath: watch backpropagation run, and ask any number where it came from."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any

from .check.exercises import exercise
from .check.marking import check
from .data.columns import from_table
from .data.recipes import dataset
from .data.table import read_table
from .document.document import load
from .document.document import write_document as dump
from .engine.network import Network
from .exchange.latex import to_latex
from .exchange.script.writing import to_pytorch
from .exchange.torch_import import from_torch
from .exchange.torch_weights import copy_to_torch, torch_grads
from .exchange.trace_csv import to_csv
from .explain.explainer import explain
from .explain.paths import paths
from .homework.interface import assign, hand_in, mark, variant
from .measure.forward_mode import forward_mode
from .measure.gradcheck import gradcheck
from .measure.layer_sizes import layer_sizes
from .measure.nudge import nudge
from .measure.trace import Trace, trace
from .messages import InputError
from .notations import use_notation
from .notebook import forms  # noqa: F401  It gives results their readable forms.
from .showing import show
from .symptoms.examination import symptoms
from .time.jacobian_sizes import jacobians
from .time.rivals import compare_cells
from .time.tables import bptt
from .time.truncation import compare_truncation
from .train.generation import generate
from .train.run import train
from .train.step import update

__all__ = [
    "InputError",
    "Network",
    "Trace",
    "assign",
    "bptt",
    "check",
    "compare_cells",
    "compare_truncation",
    "copy_to_torch",
    "dataset",
    "dump",
    "exercise",
    "explain",
    "forward_mode",
    "from_table",
    "from_torch",
    "generate",
    "gradcheck",
    "hand_in",
    "jacobians",
    "layer_sizes",
    "load",
    "mark",
    "nudge",
    "paths",
    "read_table",
    "show",
    "symptoms",
    "to_csv",
    "to_latex",
    "to_pytorch",
    "torch_grads",
    "trace",
    "train",
    "update",
    "use_notation",
    "variant",
]


def _loading(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
    """Lets a function of a network take whatever `load` takes."""

    @wraps(call)
    def loaded(network: Any, *arguments: Any, **options: Any) -> Any:
        return call(load(network), *arguments, **options)

    # Pickle, and so multiprocessing, finds a function by these.
    loaded.__module__, loaded.__qualname__ = __name__, name
    return loaded


for _name in __all__:
    if isfunction(globals()[_name]) and globals()[_name].__annotations__.get("network") is Network:
        globals()[_name] = _loading(_name, globals()[_name])
