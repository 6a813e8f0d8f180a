"""Cuts the terms into layers, wherever one array carries everything and no parameter is used on both sides."""

from dataclasses import dataclass
from typing import Any

from .terms import Offer, Term, Written, reached
from .writing import Text, built_in


def cuts_between(x: Term, end: Term) -> list[Term]:
    terms = reached(end)
    varying = [term for term in terms if term.varies]
    behind: dict[Term, set[Term]] = {}
    spans: dict[Term, list[int]] = {}
    for term in (term for term in terms if not term.varies):
        own = {term} if term.kind in ("parameter", "buffer") else set()
        behind[term] = own.union(*(behind[arg] for arg in term.args))
    for at, term in enumerate(varying):
        spans[term] = [at + 1, at]
        for used in (one for arg in term.args for one in behind.get(arg, [arg])):
            spans.setdefault(used, [at, at])[1] = at
    crossed = [0] * (len(varying) + 1)
    for first, last in spans.values():
        if first < last:
            crossed[first] += 1
            crossed[last] -= 1
    found, open_spans = [], 0
    for term, change in zip(varying, crossed, strict=False):
        open_spans += change
        found += [term] * (not open_spans)
    return found or [x, end]


@dataclass
class Stretch:
    start: Term
    end: Term
    stepped: bool
    """Whether what it reads comes step by step."""
    offer: Offer | None = None

    @property
    def pointwise(self) -> bool:
        inner = (term for term in reached(self.end, stop=[self.start]) if term is not self.start)
        return all(term.kind == "pointwise" if term.varies else len(term.shape) < 2 for term in inner)

    def layer(self) -> dict[str, Any]:
        if self.offer:
            return built_in(self.offer)
        if self.end.form == "flatten({0})" and self.end.args == (self.start,) and not self.stepped:
            return {"type": "flatten"}
        whole = self.stepped and not (self.pointwise and len(self.start.shape) > 1)
        return Text(self.end, {self.start: Written("X" if whole else "x")}).layer()


@dataclass
class Plan:
    stretches: list[Stretch]
    stepped: bool
    """Whether the output comes step by step."""
    last_only: bool = False
    """Whether the model keeps the last step alone, and the network leaves the others without a target."""


def plan(x: Term, end: Term, steps: int | None, training: bool, may_leave_steps: bool) -> Plan | None:
    """None if a sequence of `steps` cannot end in the output's shape."""
    cuts, stretches, stepped = cuts_between(x, end), list[Stretch](), steps is not None
    place = {term: at for at, term in enumerate(cuts)}
    offers: dict[Term, list[tuple[Term, Offer]]] = {}
    for term in cuts:
        for offer in term.offers:
            if offer.layer.get("training", training) == training and offer.source in place:
                offers.setdefault(offer.source, []).append((term, offer))

    def still_stepped(term: Term) -> bool:
        return stepped and len(term.shape) > 1

    def may_cut(term: Term) -> bool:
        return bool(term.shape) and (not still_stepped(term) or term.shape[0] == steps)

    def best(term: Term, by_step: bool) -> tuple[Term, Offer] | None:
        usable = (one for one in offers.get(term, []) if (one[1].stepwise if by_step else not one[1].needs_steps))
        return max(reversed(list(usable)), key=lambda one: place[one[0]], default=None)

    start = x
    while start is not end or not stretches:
        if chosen := best(start, stepped):
            stretches.append(Stretch(start, chosen[0], stepped, chosen[1]))
        else:
            later = (term for term in cuts[place[start] + 1 :] if may_cut(term))
            stop = next((term for term in later if term.closes or best(term, still_stepped(term))), end)
            if stop.shape and not may_cut(stop):
                return None
            stretches.append(Stretch(start, stop, stepped))
        start = stretches[-1].end
        stepped = still_stepped(start)
    for at, one in enumerate(stretches if may_leave_steps else []):
        rest = stretches[at + 1 :]
        plain = all(own.offer.layer["type"] in ("dense", "dropout") if own.offer else own.pointwise for own in rest)
        if one.stepped and one.end.form == "{0:0}[-1]" and one.end.args == (one.start,) and at and plain:
            return Plan(stretches[:at] + rest, True, True)
    return Plan(stretches, stepped)
