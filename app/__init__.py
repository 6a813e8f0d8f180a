"""Backpath: watch backpropagation run, and ask any number where it came from."""

from .engine.network import Network
from .formats.columns import from_table
from .formats.data import dataset
from .formats.document import load
from .formats.document import write_document as dump
from .formats.table import read_table
from .formats.torch_import import from_torch
from .formats.torch_script import to_pytorch
from .formats.trace_csv import to_csv
from .messages import InputError
from .showing import show
from .teach.bptt import bptt
from .teach.check import check
from .teach.exercises import exercise
from .teach.explain import explain
from .teach.generation import generate
from .teach.gradcheck import gradcheck
from .teach.jacobian_sizes import jacobians
from .teach.latex import to_latex
from .teach.layer_sizes import layer_sizes
from .teach.nudge import nudge
from .teach.paths import paths
from .teach.trace import Trace, trace
from .teach.training import train
from .teach.truncation import compare_truncation
from .teach.update import update

__all__ = [
    "InputError",
    "Network",
    "Trace",
    "bptt",
    "check",
    "compare_truncation",
    "dataset",
    "dump",
    "exercise",
    "explain",
    "from_table",
    "from_torch",
    "generate",
    "gradcheck",
    "jacobians",
    "layer_sizes",
    "load",
    "nudge",
    "paths",
    "read_table",
    "show",
    "to_csv",
    "to_latex",
    "to_pytorch",
    "trace",
    "train",
    "update",
]
