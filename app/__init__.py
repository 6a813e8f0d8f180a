"""Backpath: watch backpropagation run, and ask any number where it came from."""

from .engine.network import Network
from .formats.document import load
from .formats.document import write_document as dump
from .messages import InputError
from .teach.trace import Trace, trace

__all__ = ["InputError", "Network", "Trace", "dump", "load", "trace"]
