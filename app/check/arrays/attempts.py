"""One array that was given as an answer, and how it compares with the right one."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from ...document.address import Address
from ...engine.arrays import Array
from ...engine.network import Network
from ...messages import InputError, Location, Message, message
from ..diagnosis import Verdict
from ..slips.slip import Slip
from ..spots import spot_of
from ..varying.variation import Variation
from .asked import Part, part_at
from .differences import Difference, of_numbers, of_shape, said
from .names import name_of, parts_named
from .submitted import Submitted, long_axes, submitted


@dataclass(eq=False)
class ArrayAttempt:
    position: int
    name: str
    parts: list[Part] = field(default_factory=list)
    meanings: list[Submitted] = field(default_factory=list)
    trouble: Message | None = None
    """Why it cannot be read."""
    verdict: Verdict = "unreadable"
    expected: Array = field(default_factory=lambda: np.array(np.nan))
    layouts: list[Submitted] = field(default_factory=list)
    """The answer in the right shape, with its axes in each order that gives that. The first is taken to be meant."""
    difference: Difference | None = None
    turned: bool = False
    """Whether it is meant with its axes in another order."""
    in_columns: bool = False
    """Whether it has the units first, as a course does that gives each sample a column."""
    first: int = 0
    """The entry that is the first to be wrong, in the order of computation."""
    order: tuple[int, ...] = ()
    follows: "ArrayAttempt | None" = None
    slips: list[Slip] = field(default_factory=list)
    certain: bool = False

    @property
    def by_sample(self) -> bool:
        """Whether it has samples and units, and so could be laid out either way."""
        axes, shape = self.parts[0].axes, self.parts[0].shape
        return axes[:1] + axes[-1:] == ("sample", "unit") and 1 < shape[-1] < prod(shape)

    def lies_in_columns(self, expected: Array) -> bool | None:
        """None if neither its shape nor its numbers tell."""
        shape = expected.shape
        ways = self.meanings[0], self.meanings[0].units_last()
        fitting = [way.values.squeeze().shape == long_axes(shape) for way in ways]
        if all(fitting):
            fitting = [way.arranged(shape).matches(expected) for way in ways]
        return fitting[1] if sum(fitting) == 1 else None

    def read_in_columns(self) -> None:
        self.meanings, self.in_columns = [one.units_last() for one in self.meanings], True

    def compare(self, network: Network, expected: Array, floor: float) -> None:
        """`floor` is what rounding may leave of a gradient that is 0 on paper."""
        shape, self.expected = expected.shape, expected
        given = next((one for one in self.meanings if one.values.size == expected.size), self.meanings[0])
        straight = [given.arranged(shape)] if given.fits(shape) else []
        self.layouts, self.verdict = straight + given.turned(shape), "wrong"
        self.order, self.turned = self.parts[0].spot.order, not straight
        slack = floor if self.parts[0].of.grad and np.abs(expected).max() < 1e-7 * floor else 0.0
        if not self.layouts:
            self.difference, self.turned = of_shape(given, expected, self.in_columns), False
        elif right := next((one for one in self.layouts if one.matches(expected, slack)), None):
            self.take(right)
            self.verdict = "wrong" if self.turned else "right"
            self.slips, self.certain = [transposed(self.parts[0])] * self.turned, True
        elif straight and given.values.any() and straight[0].matches(expected, straight[0].half):
            self.verdict = "more_digits"
        else:
            self.take(self.layouts[0])
            self.find_first(network)

    def take(self, layout: Submitted) -> None:
        """Settle which way round it is meant."""
        self.turned |= layout is not self.layouts[0]
        self.layouts.sort(key=lambda one: one is not layout)
        if self.turned:
            self.difference = said("transposed") if layout.matches(self.expected) else turned_and(self.how(layout))
        elif not layout.matches(self.expected):
            self.difference = self.how(layout)

    def how(self, layout: Submitted) -> Difference:
        return of_numbers(layout, self.expected, self.parts[0].axes, self.in_columns)

    def find_first(self, network: Network) -> None:
        """The forward pass begins at the first step, and the backward pass at the last."""
        wrong, start, found = self.layouts[0].differs(self.expected).ravel(), 0, []
        for part in self.parts:
            own = np.flatnonzero(wrong[start : start + part.positions.size])
            rows = part.positions.take(own) // (part.spot.site.node.size * network.samples if part.spot.site else 1)
            for at in (own[rows.argmin()], own[rows.argmax()]) if own.size else ():
                found.append((spot_of(network, part.entry(at), part.kind).order, start + int(at)))
            start += part.positions.size
        self.order, self.first = min(found)


def turned_and(other: Difference) -> Difference:
    return "transposed", {"besides": other[0]} | other[1], message("array.transposed_and", other=other[2])


def transposed(part: Part) -> Slip:
    place = {} if part.of.layer is None else {"layer": part.of.layer, "name": part.of.name}
    return Slip("transposed.array", part.spot.stage, Variation(), place=place)


def array_attempt(network: Network, position: int, of: Address | str, value: Any, loc: Location) -> ArrayAttempt:
    """An answer that cannot be read is marked so. A name or an address that the network lacks raises `InputError`."""
    attempt = ArrayAttempt(position, "")
    try:
        attempt.meanings = submitted(value)
    except InputError as error:
        attempt.trouble = error.message
    try:
        addresses = parts_named(network, of) if isinstance(of, str) else [of]
    except InputError as error:
        raise error.within(*loc) from None
    size = prod(attempt.meanings[0].values.shape) if attempt.meanings else None
    attempt.parts = [part_at(network, address, size, loc) for address in addresses]
    found = attempt.parts[0].of
    as_named = isinstance(of, str) and found.index == addresses[0].index
    attempt.name = str(of) if as_named else name_of(network, found) + (str(list(found.index)) if found.index else "")
    if isinstance(value, str) and not value.strip():
        attempt.verdict, attempt.trouble = "blank", message("verdict.blank")
    return attempt
