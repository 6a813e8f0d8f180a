"""Setting an assignment: what a lecturer can choose from, and a trial of what they chose."""

from itertools import product
from math import ceil, floor, inf, log10, prod
from typing import Any

import numpy as np
from pydantic import Field

from ..check.givens import MORE, givens
from ..check.hazards import Hazards
from ..check.worksheet import MOST_BOXES, WorksheetOptions, worksheet
from ..document.address import Address, node_at, seen_shape
from ..document.document import write_document
from ..document.schema import Schema
from ..document.symbols import node_symbol
from ..engine.network import Network
from ..engine.structures import Node
from ..messages import InputError, Message, sentence
from ..notations import of_call, use_notation
from .assignment import MOST_ASKED, Assignment, Terms, can_vary, numbers_of, written
from .marks import is_right, right_answers
from .task import REACH
from .variants import draw_variant

TRIAL_STUDENTS = 10
FEW_VARIANTS = 1000
"""With fewer sets of numbers than this, two students of one class are likely to have the same."""


class ChoiceOptions(Schema):
    also: list[Address] = Field(default=[], max_length=MOST_ASKED)
    """Numbers to list even if the worksheet of a large network would leave them out."""


def choices(network: Network, options: ChoiceOptions) -> dict[str, Any]:
    sheet = worksheet(network, WorksheetOptions(also=options.also))
    boxes = [box for part in sheet.parts for row in part["rows"] for box in row]
    for box, value in zip(boxes, right_answers(network, [Address.read(box["of"]) for box in boxes]), strict=True):
        box["value"] = value
    for part in sheet.parts:
        # A masked −∞ is nothing to work out.
        part["rows"] = [kept for row in part["rows"] if (kept := [box for box in row if box["value"] != -inf])]
    ranges = [{"tex": node_symbol(network, node), "range": range_for(network, node)} for node in can_vary(network)]
    return {"parts": sheet.parts, "abridged": sheet.abridged, "givens": ranges}


def range_for(network: Network, node: Node) -> dict[str, Any]:
    """One to start from: as wide as the given's own numbers, and in whole numbers if they are."""
    values = numbers_of(network, node)
    size = float(np.abs(values).max(initial=0)) or 1.0
    whole = bool((values == values.round()).all()) and (size > 1 or network.is_graph or node.role == "targets")
    places = 0 if whole else 1 - floor(log10(max(0.5 if 0.1 <= size < 0.5 else size, 1e-9)) + 0.4)
    step = 1 if whole else 10.0**-places
    fewest = 1 if node.role == "targets" and not network.is_graph else 3 if whole and not network.is_graph else 5
    high = round(max(ceil(round(size / step, 6)), fewest) * step, places)
    low = 0 if node.role == "targets" and values.min() >= 0 else -high
    where = {} if node.layer is None else {"layer": node.layer}
    return where | {"name": node.name, "low": low, "high": high, "step": step}


def every_entry(network: Network, ask: list[Address]) -> list[Address]:
    """An address whose index stops short stands for all the numbers under it."""
    found: list[Address] = []
    for at, address in enumerate(ask):
        rest = seen_shape(network, node_at(network, address, ("ask", at)))[len(address.index) :]
        if len(found) + prod(rest) > MOST_ASKED:
            raise InputError(("ask", at), "homework.too_many_asked", most=MOST_ASKED)
        entries = product(*map(range, rest))
        found += [address.model_copy(update={"index": (*address.index, *entry)}) for entry in entries]
    return found


def write_assignment(network: Network, terms: Terms) -> dict[str, Any]:
    """With every weight written out, so that nothing depends on how a later release would draw it."""
    title, ask = terms.title or network.about.get("title", "")[:200], every_entry(network, terms.ask)
    notation = terms.notation or of_call.get() or use_notation.chosen
    return written(terms.model_copy(update={"title": title, "ask": ask, "notation": notation}), write_document(network))


def try_out(assignment: Assignment) -> list[Message]:
    """What is amiss with the numbers of some made-up students. Raises `InputError` if they cannot be worked out."""
    count, terms = TRIAL_STUDENTS if assignment.varied else 1, assignment.terms
    variants = [draw_variant(assignment, f"trial {number}") for number in range(count)]
    if any(hazards.undefined for _, hazards in variants):
        raise InputError(("vary" if assignment.varied else "ask",), "homework.undefined")
    warnings = []
    for kind in Hazards._fields[1:-1]:
        if hit := sum(getattr(hazards, kind) > 0 for _, hazards in variants):
            key = "homework.hazard.some" if assignment.varied else "homework.hazard.all"
            warnings.append(sentence(key, what=sentence(f"homework.hazard.{kind}"), hit=hit, count=count))
    if any(MORE in tex for given in givens(assignment.network, REACH, MOST_BOXES) for tex in given.formulas):
        warnings.append(sentence("homework.unseen", reach=REACH))
    if any(hides_an_update(network, terms) for network, _ in variants):
        warnings.append(sentence("homework.unmoved", digits=terms.digits))
    sizes = ((len(one.choices), one.part_of(assignment.network).size) for one in assignment.varied)
    if assignment.varied and (sets := prod(choices ** min(size, 10) for choices, size in sizes)) < FEW_VARIANTS:
        warnings.append(sentence("homework.few_variants", count=sets))
    return warnings


def hides_an_update(network: Network, terms: Terms) -> bool:
    """Whether copying an old weight would pass for updating it."""
    updated = [address for address in terms.ask if address.updated]
    olds = (float(network.given(node_at(network, address))[address.index]) for address in updated)
    pairs = zip(olds, right_answers(network, updated) if updated else [], strict=True)
    return any(old != new and is_right(old, new, terms.digits) for old, new in pairs)
