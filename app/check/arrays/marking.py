"""The whole arrays among the answers of one check: reads them, compares them, and looks for causes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...document.address import Address
from ...document.limits import afford, enforce
from ...engine.arrays import Array
from ...engine.compile.readout import Numbers
from ...engine.network import Network
from ...messages import InputError, Location
from ...notations import notation
from ..slips.slip import Moved
from ..varying.trials import ENTRY_WORK, Trials, likely_work
from ..varying.variation import Parameters, Updater
from .asked import joined, right_numbers
from .attempts import ArrayAttempt, array_attempt
from .causes import Causes
from .pasted import named_parts
from .submitted import SHARED_NOISE

MOST_ARRAYS = 500
LONGEST_TEXT = 2_000_000
CHARACTER_WORK = 2000


class ArrayMarking:
    def __init__(self, network: Network) -> None:
        self.network, self.attempts = network, list[ArrayAttempt]()
        self.entries = self.characters = 0

    @property
    def work(self) -> int:
        return likely_work(self.network) + 200 * ENTRY_WORK * self.entries if self.attempts else 0

    def add(self, position: int, of: Address | str, value: Any, loc: Location) -> None:
        if len(self.attempts) >= MOST_ARRAYS:
            raise InputError(loc[:1], "array.too_many", most=MOST_ARRAYS)
        self._admit(value, loc)
        self.attempts.append(attempt := array_attempt(self.network, position, of, value, loc))
        self.entries += sum(part.whole for part in attempt.parts)
        enforce("numbers", self.entries, loc)

    def _admit(self, value: Any, loc: Location) -> None:
        self.characters += len(value) if isinstance(value, str) else 0
        if self.characters > LONGEST_TEXT:
            raise InputError(loc, "array.too_long", most=f"{LONGEST_TEXT:,}")
        afford(CHARACTER_WORK * self.characters)

    def add_named(self, first: int, arrays: Mapping[str, Any] | str) -> None:
        """In a text, a name that cannot be made out is marked so, and keeps nothing else from being marked."""
        if not isinstance(arrays, str):
            for at, (name, value) in enumerate(arrays.items(), first):
                self.add(at, name, value, ("arrays", name))
            return
        self._admit(arrays, ("arrays",))
        self.characters -= len(arrays)
        if len(parts := named_parts(arrays)) + len(self.attempts) > MOST_ARRAYS:
            raise InputError(("arrays",), "array.too_many", most=MOST_ARRAYS)
        for at, (name, text) in enumerate(parts, first):
            try:
                self.add(at, name, text, ("arrays",))
            except InputError as error:
                if error.message["key"] == "error.limit":
                    raise
                self.attempts.append(ArrayAttempt(at, name[:100], trouble=error.message))

    def compare(self, traced: Numbers, updated: Callable[[], Parameters]) -> None:
        if not (read := [attempt for attempt in self.attempts if not attempt.trouble]):
            return
        grads = (np.abs(grad) for layer in traced.layers for grad in layer.grads.values())
        floor = SHARED_NOISE * max((np.max(grad, where=np.isfinite(grad), initial=0) for grad in grads), default=0)
        right = {
            one: joined([right_numbers(traced, updated() if part.of.updated else None, part.of) for part in one.parts])
            for one in read
        }
        settle_layout({attempt: right[attempt] for attempt in read if attempt.by_sample})
        if notation().samples_in_columns:
            settle_scale(right, self.network.scale)
        for attempt in read:
            attempt.compare(self.network, right[attempt], floor)

    def explain(self, update: Updater, moved: Moved, rate: float, slip_budget: int) -> bool:
        """Whether every slip could be tried."""
        computed = [one for one in self.attempts if one.layouts and one.parts[0].spot.site]
        if not any(one.verdict == "wrong" and not one.slips for one in computed):
            return True
        computed.sort(key=lambda one: one.order)
        trials = Trials(self.network, [part.spot for one in computed for part in one.parts], update, self.entries)
        Causes(computed, trials).revise(moved, rate, slip_budget)
        return trials.complete


def settle_layout(right: Mapping[ArrayAttempt, Array]) -> None:
    """A column for each sample is a course's convention if all arrays keep to it. One such array alone is a slip."""
    votes = [attempt.lies_in_columns(expected) for attempt, expected in right.items()]
    if False not in votes and votes.count(True) >= (1 if notation().samples_in_columns else 2):
        for attempt in right:
            attempt.read_in_columns()


def settle_scale(right: Mapping[ArrayAttempt, Array], scale: float) -> None:
    """Ng's dZ is that of each sample's own loss, and the mean's 1/m comes in at dW. The last layer's tells if it is."""
    own = [one for one in right if one.parts[0].of.grad and one.parts[0].axes[:1] == ("sample",)]
    if first := min(own, key=lambda one: one.parts[0].spot.order, default=None):
        given, expected = (np.abs(array).sum() for array in (first.meanings[0].values, right[first]))
        for attempt in own if abs(given * scale - expected) < abs(given - expected) * scale else ():
            attempt.meanings = [one.times(scale) for one in attempt.meanings]
