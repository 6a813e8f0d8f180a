"""Writes a stretch of terms as lines of equations, named after the modules, and a built-in layer from its offer."""

import re
from collections import Counter
from itertools import takewhile
from typing import Any

import numpy as np

from ...engine.blocks import BLOCKS
from ...engine.language.cell import PREFIXES
from ...engine.language.functions import FUNCTIONS
from ...engine.language.mistakes import LIMITS
from .terms import PRODUCT, MixesSamples, Offer, Piece, Term, Written, listed, reached

TAKEN = (*FUNCTIONS, *PREFIXES, "x", "X", "t", "inf", "pi", "True", "False", "None")
LONGEST = 60
"""A longer expression gets a line of its own."""
LETTERS = {"weight": "W", "bias": "b", "running_mean": "mean", "running_var": "var"}


def literal(numbers: Any) -> str:
    return f"[{listed(map(literal, numbers))}]" if isinstance(numbers, list) else repr(numbers).removesuffix(".0")


def with_arrays(layer: dict[str, Any], pieces: dict[str, Piece], beside: bool = False) -> dict[str, Any]:
    """The layer with its numbers, and with PyTorch's name for each array that has one."""
    found: dict[str, Any] = {"parameters": {}, "buffers": {}, "frozen": [], "torch_names": {}}
    for name, (term, rows) in pieces.items():
        array = np.asarray(term.array)
        found["buffers" if term.kind == "buffer" else "parameters"][name] = array[rows] if rows else array
        if term.kind == "constant" or (term.frozen and term.kind == "parameter"):
            found["frozen"].append(name)
        if term.kind != "constant":
            found["torch_names"][name] = term.name + (f"[{rows.start}:{rows.stop}]" if rows else "")
    arrays = found.pop("parameters") if beside else {}
    return layer | arrays | {key: value for key, value in found.items() if value}


def built_in(offer: Offer) -> dict[str, Any]:
    layer = {key: value for key, value in offer.layer.items() if key != "training"}
    return with_arrays(layer, offer.pieces, beside=layer["type"] not in BLOCKS)


class Text:
    """The lines that compute `end` from the terms that `known` has an expression for."""

    def __init__(self, end: Term, known: dict[Term, Written], *, loss: bool = False) -> None:
        self.written, self.loss, self.taken = dict(known), loss, {*TAKEN, *(("y", "target", "C") if loss else ())}
        self.lines: list[str] = []
        self.pieces: dict[str, Piece] = {}
        terms = [term for term in reached(end, stop=known) if term not in known]
        paths = [term.module.split(".") for term in terms if term.module is not None]
        paths += [term.name.split(".")[:-1] for term in terms if term.kind == "parameter"]
        self.shared = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))]
        uses = Counter(term.args[int(at)] for term in terms for at in re.findall(r"\{(\d+)", term.form))
        leaves = {term.module for term in terms if term.name == "a"}
        group: str | None = None
        for term in terms:
            if term.kind == "mixes" or term.by_sample:
                raise MixesSamples
            found = self.expression(term)
            longest = LONGEST * (2 if term.module in leaves else 1)
            if term is end or (term.args and (term.name or uses[term] > 1 or len(found.text) > longest)):
                owner = (term.module or "").rpartition(".")[0] if term.module in leaves else term.module
                if owner and owner != group and not loss:
                    self.lines.append(f"# {(group := owner)}".replace("\n", " "))
                found = self.line("C" if loss and term is end else self.new(term.name or "u", term.module), found.text)
            self.written[term] = found
        if end in known:
            self.line("C" if loss else "y", known[end].text)

    def line(self, name: str, text: str) -> Written:
        self.lines.append(f"{name} = {text}")
        return Written(name)

    def new(self, letter: str, module: str | None) -> str:
        path = module.split(".") if module else []
        own = path[len(self.shared) :] if path[: len(self.shared)] == self.shared else path
        stem = re.sub(r"\W", "_", "_".join([letter, *own]), flags=re.ASCII)[: LIMITS["name"] - 8]
        name, number = stem, 1
        while name in self.taken:
            number += 1
            name = f"{stem}_{number}"
        self.taken.add(name)
        return name

    def expression(self, term: Term) -> Written:
        if term.args:
            return Written(term.form.format(*(self.written[arg] for arg in term.args)), term.level)
        array, (module, _, own) = np.asarray(term.array), term.name.rpartition(".")
        if term.kind == "constant" and not term.shape:
            return Written(literal(array.item()), PRODUCT * bool(array < 0))
        if term.kind == "constant" and array.min() == array.max() and array.max() in (0, 1):
            return Written(f"{'ones' if array.max() else 'zeros'}({listed(term.shape)})")
        name = self.new(LETTERS.get(own, own or "c"), module)
        short = array.size <= (32 if (array == array.round()).all() else 4)
        if term.kind == "constant" and (self.loss or short or not np.isfinite(array).all()):
            return self.line(name, literal(array.tolist()))
        self.pieces[name] = Piece(term)
        return Written(name)

    def layer(self) -> dict[str, Any]:
        return with_arrays({"type": "equations", "equations": "\n".join(self.lines)}, self.pieces)
