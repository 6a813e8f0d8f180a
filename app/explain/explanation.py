"""What an explanation is made of: a sum of terms, each a product of factors. An address is held as its JSON."""

import re
from dataclasses import dataclass, field
from math import isfinite, isnan, prod
from typing import Any

from ..document.symbols import as_base
from ..engine.arrays import Array
from ..messages import Message
from ..readable import Readable

Written = dict[str, Any]
"""An address as JSON; see `Address.written`."""


@dataclass
class Factor:
    value: float
    tex: str
    of: Written | None = None
    """Its address, if the factor is itself in the trace."""
    arguments: list[Written] = field(default_factory=list)
    """Otherwise, the addresses that it is computed from."""
    form: str | None = None
    r"""How it is computed, as TeX in which #0, #1, … stand for `operands`: `\sigma'(#0)`."""
    operands: "list[Factor] | None" = None
    terms: "list[Term] | None" = None
    """The sum that it stands for, where the rule writes that sum out in its place."""


@dataclass
class Term:
    value: float
    factors: list[Factor]
    folded: int | None = None
    """If this stands for the small terms of a long sum: how many."""


@dataclass
class Curve:
    """An activation around the z that it is given."""

    function: str
    z: Array
    a: Array
    at: Factor
    value: float
    slope: float


@dataclass
class Share:
    """What one sample adds to a parameter's gradient. Without `sample`, what `folded` samples add together."""

    value: float
    sample: int | None = None
    of: Written | None = None
    """The backward number that this share is mostly made of."""
    folded: int | None = None


@dataclass(repr=False)
class Explanation(Readable):
    """The `terms` add up to `value`. Over HTTP, a field that is None is left out."""

    of: Written
    value: float
    tex: str
    meaning: Message
    rule: str
    """The right-hand side in symbols. It is empty for a number that is given."""
    terms: list[Term]
    used_by: list[Written] = field(default_factory=list)
    users: list[Factor] = field(default_factory=list)
    """The symbol and value of each address in `used_by`."""
    more_users: bool = False
    """Whether there are too many for `used_by` to list them all."""
    notes: list[Message] = field(default_factory=list)
    """A note about another number has it as a factor under "about"."""
    curve: Curve | None = None
    shares: list[Share] | None = None
    steps: "list[Step] | None" = None
    slopes: "list[Step] | None" = None
    """For a gradient in typed equations: each local slope, if there are only a few."""
    matrix: "MatrixForm | None" = None


@dataclass
class MatrixForm:
    """A gradient's rule for the whole array, and the shapes in it, as TeX."""

    rule: str
    shapes: str


@dataclass
class Step:
    """A number worked out on the way, such as an optimizer's running mean."""

    value: float
    tex: str
    rule: str
    terms: list[Term]


def product(*factors: Factor) -> Term:
    return Term(prod(factor.value for factor in factors), list(factors))


def number_tex(value: float, digits: int) -> str:
    if not isfinite(value):
        return r"\text{NaN}" if isnan(value) else r"\infty" if value > 0 else r"-\infty"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 6:
        return f"{value:.0f}"
    return rf"{mantissa}\times 10^{{{int(exponent)}}}" if exponent else mantissa


def fill(form: str, *symbols: str) -> str:
    """A form with symbols in it. They stand side by side where numbers need a dot."""

    def symbol(found: re.Match[str]) -> str:
        return as_base(symbols[int(found[1])]) if found[2] else symbols[int(found[1])]

    return re.sub(r"#(\d)(?=(\}\^)?)", symbol, form.replace(r"\cdot ", r"\,"))


def computed(value: float, form: str, *operands: Factor) -> Factor:
    """A factor that is not in the trace, but follows from `operands`."""
    arguments = [address for operand in operands for address in ([operand.of] if operand.of else operand.arguments)]
    tex = fill(form, *(operand.tex for operand in operands))
    return Factor(float(value), tex, None, arguments, form, list(operands))
