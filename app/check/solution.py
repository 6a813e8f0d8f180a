"""The worked solution: the worksheet, with each number's explanation written out on one line."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import Field

from ..document.address import Address
from ..document.limits import cost_of
from ..document.schema import Schema, one_of
from ..document.symbols import symbol
from ..engine.network import Network
from ..explain.explainer import Explainer
from ..explain.explanation import Factor, Term, number_tex
from ..messages import LANGUAGES, InputError, Message, message
from ..train.options import UpdateOptions
from .givens import Given, givens
from .worksheet import Outline, conditions, update_of

EXTENTS = {"short": (120, 6), "long": (1500, 40)}
"""About how many numbers are listed, and how many terms of a sum are written out."""
MOST_LINES = EXTENTS["long"][0]
WHOLE = 400
"""Unless an extent is asked for, a solution with no more numbers than this is whole, and any other short."""
LINE_WORK = 800_000


class SheetOptions(Schema):
    answers: bool = True
    """Without them it is an exercise sheet: the given numbers, and a blank for each of the others."""
    digits: Annotated[int, Field(ge=2, le=15)] = 4
    """Significant digits."""
    language: Annotated[str, one_of(LANGUAGES)] = "en"
    extent: Annotated[str, one_of(EXTENTS)] | None = None
    """How much of a large network is listed: a few pages, or up to 1,500 lines. By default, a few pages."""
    layer: Annotated[int, Field(ge=0)] | None = None
    """The one layer to work through, counted from 0."""


class SolutionOptions(SheetOptions, UpdateOptions):
    """How the solution is written, and how its weights are updated."""


@dataclass
class Section:
    phase: str
    place: Message | None
    lines: list[str]
    """TeX: "symbol = rule = numbers = result", or the symbol alone if there are no answers."""


@dataclass
class Solution:
    given: list[Given]
    conditions: list[Message]
    sections: list[Section]
    large: bool
    """Whether all of it would be too long to be the default."""


def solution_work(network: Network) -> int:
    cost = cost_of(network)
    return 2 * cost.work + min(MOST_LINES, cost.numbers) * (LINE_WORK + 20 * network.samples * network.steps)


def solve(network: Network, options: SolutionOptions) -> Solution:
    update = update_of(network, options)
    if options.layer is not None and options.layer >= len(network.layers):
        raise InputError(("layer",), "error.no_such_layer", found=options.layer, last=len(network.layers) - 1)
    outline_of = partial(Outline, network, every=options.answers, updates=update is not None)
    large = bool(outline_of(WHOLE).abridgements())
    most, terms = EXTENTS[options.extent or ("short" if large else "long")]
    outline = outline_of(most, layer=options.layer)
    explainer, speller = Explainer(network, options, terms), Speller(options.digits)

    def lines(address: Address) -> list[str]:
        if not options.answers:
            return [symbol(network, address)]
        if not address.updated:
            number = explainer.traced.at(address)
            return [speller.line(number.tex, *explainer.working(address), number.value)]
        found = explainer.explain(address)
        # A step is small beside its weight, and takes more digits to show.
        finer = Speller(min(options.digits + 2, 15))
        return [finer.line(step.tex, step.rule, step.terms, step.value) for step in (*(found.steps or ()), found)]

    sections = [
        Section(part.phase, part.place, [line for row in part.rows for at in row for line in lines(at)])
        for part in outline.parts
    ]
    said = conditions(network, update) + outline.abridgements()
    said += [] if options.layer is None else [message("sheet.one_layer", layer=options.layer + 1)]
    said += (
        [message("sheet.digits" if update else "sheet.digits_alone", digits=options.digits)] if options.answers else []
    )
    only = options.layer if options.answers else None
    given = givens(network, min(outline.reach or 200, 200), most, update and update[1], only)
    return Solution(given, said, sections, large)


@dataclass(frozen=True)
class Speller:
    """Puts the numbers into an explanation's terms."""

    digits: int

    def line(self, tex: str, rule: str, terms: list[Term], value: float) -> str:
        stages = [tex, rule, self.sum(terms, True)]
        if len(terms) == 1 and len(terms[0].factors) > 1:
            stages.append(self.sum(terms, False))
        result = number_tex(value, self.digits)
        shown = [stage for stage in dict.fromkeys(stages) if stage not in ("", result, f"({result})")]
        return " = ".join([*shown, result])

    def sum(self, terms: list[Term], inside: bool) -> str:
        """With `inside`, a computed factor shows what it is computed from."""
        text = ""
        for term in terms:
            factors = [self.factor(factor, inside) for factor in term.factors]
            sign = " + "
            if term.factors and term.factors[0].tex.startswith("-") and term.factors[0].value < 0:
                sign, factors[0] = " - ", self.operand(-term.factors[0].value)
            spelled = r" \cdot ".join(factors)
            text += sign + (rf"\underbrace{{{spelled}}}_{{+{term.folded}}}" if term.folded else spelled)
        return text.removeprefix(" + ")

    def factor(self, factor: Factor, inside: bool) -> str:
        if inside and factor.terms:
            inner = self.sum(factor.terms, True)
            return rf"\bigl[{inner}\bigr]" if len(factor.terms) > 1 else inner
        if not (inside and factor.form and factor.operands):
            return self.operand(factor.value)
        operands = factor.operands

        def fill(found: re.Match[str]) -> str:
            value = operands[int(found["at"])].value
            number = number_tex(value, self.digits)
            if found["power"]:
                return f"{found['open']}{number if number.replace('.', '').isdigit() else f'({number})'}^"
            return found["open"] + (number if found["open"] else self.operand(value))

        return re.sub(r"(?P<open>[({]?)#(?P<at>\d)(?P<power>\^?)", fill, factor.form)

    def operand(self, value: float) -> str:
        number = number_tex(value, self.digits)
        return f"({number})" if number.startswith("-") or "times" in number else number
