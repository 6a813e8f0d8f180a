"""Marks a student's answers, and says what went wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose, isfinite
from typing import Any, cast

import numpy as np

from ..document.address import Address, locate, number_at
from ..document.limits import cost_of, enforce
from ..engine.arrays import Array, quietly
from ..engine.compile.readout import LayerTrace, Numbers
from ..engine.network import Network
from ..engine.optimizers import Method
from ..measure.trace import trace
from ..messages import Message, message, quoted, say
from ..readable import Readable
from ..time.term import explain_term, term_work
from ..train.descent import State
from ..train.one_update import one_update
from .answers import Answer, AnyAnswer, CheckOptions
from .arrays.attempts import ArrayAttempt
from .arrays.marking import ArrayMarking
from .diagnosis import Attempt, Diagnosis, Verdict
from .noise import noise_among
from .slips.naming import described
from .spots import Spot, Stage, spot_of
from .typed import NOISE, Typed, readings
from .varying.trials import BUDGET, Trials, likely_work
from .varying.variation import Parameters

__all__ = ["Answer", "CheckOptions", "Checked", "Marked", "MarkedArray", "Marking", "check"]

TERM_WORK = 2_000_000
CANCELLED = 1e-14
"""What rounding may leave of a weight that an update takes to 0, as a share of it."""


@dataclass
class Marked:
    correct: bool
    expected: float
    verdict: Verdict
    message: Message
    msg: str
    """`message` in English."""
    read: float | None = None
    """The number that the text was taken for."""
    follows: int | None = None
    """The position of the wrong answer that this one is rightly computed from."""
    slips: list[dict[str, Any]] = field(default_factory=list)
    """Each slip that gives the typed number, the likeliest first: `{"name", "place", "certain", "message", "msg"}`."""


@dataclass(kw_only=True)
class MarkedArray(Marked):
    """`expected` and `read` are those of its first wrong entry."""

    name: str
    of: list[dict[str, Any]]
    """Its address; more than one where PyTorch packs arrays together."""
    difference: dict[str, Any] | None
    """`{"kind", "entry", "message", "msg"}`, with `factor`, `axis` and `at`, or `shape` as the kind has them."""


@dataclass(repr=False)
class Checked(Readable):
    answers: list[Marked]
    first_wrong: int | None
    """The position of the wrong answer that comes earliest in the computation."""
    complete: bool = True
    """False if the network is too large for every slip to have been tried."""
    # What was marked, for the readable form. It is no field, and so is not sent.
    _asked = cast("tuple[Network | None, dict[int, AnyAnswer]]", (None, {}))


def check(network: Network, answers: list[dict[str, Any]] | Mapping[str, Any] | None = None, **options: Any) -> Checked:
    """Mark `answers`: a list of `{"of": address, "value": text}`, or whole arrays by name, as in `{"dW1": dW1}`.

    `optimizer` says how weights are updated.
    """
    given = {} if answers is None else {"arrays" if isinstance(answers, Mapping | str) else "answers": answers}
    marking = Marking(network, CheckOptions.read(given | options))
    checked = marking.run()
    checked._asked = network, marking.answers
    return checked


class Marking:
    """Making one checks the request; `run` does the work."""

    def __init__(self, network: Network, options: CheckOptions, slip_budget: int = BUDGET) -> None:
        """`slip_budget` limits the search for slips, but not that for rounding and for errors that follow."""
        self.network, self.slip_budget, self.arrays = network, slip_budget, ArrayMarking(network)
        self.answers: dict[int, AnyAnswer] = {}
        """The single numbers, by position."""
        for at, answer in enumerate(options.answers):
            if answer.is_array(network, ("answers", at)):
                self.arrays.add(at, answer.of, answer.value, ("answers", at, "of"))
            else:
                self.answers[at] = answer
        self.arrays.add_named(len(options.answers), options.arrays)
        self.spots = [
            spot_of(network, answer.of, locate(network, answer.of, ("answers", at, "of")))
            for at, answer in self.answers.items()
        ]
        self.method, self.state = (Method(), State()) if not network.has_loss else options.resolve(network)
        terms = {answer.of.model_dump_json(): answer.of for answer in self.answers.values() if answer.of.term}
        self.work = cost_of(network).work + sum(TERM_WORK + term_work(network, of) for of in terms.values())
        enforce("work", self.work)
        self.work += likely_work(network) + self.arrays.work

    @quietly
    def run(self) -> Checked:
        expected = dict(zip(self.answers, self._expected(), strict=True))
        read = (self._attempt(at, spot, expected[at]) for at, spot in zip(self.answers, self.spots, strict=True))
        attempts = [attempt for attempt in read if attempt]
        attempts.sort(key=lambda attempt: attempt.spot.order)
        self._accept_zeros(attempts)
        computed = [attempt for attempt in attempts if attempt.spot.site]
        complete = True
        if any(attempt.verdict == "wrong" for attempt in computed):
            trials = Trials(self.network, [attempt.spot for attempt in computed], self.update)
            Diagnosis(computed, trials).revise(self.moved, self.method.optimizer.lr, self.slip_budget)
            complete = trials.complete
        complete &= self.arrays.explain(self.update, self.moved, self.method.optimizer.lr, self.slip_budget)
        by_position = {attempt.position: attempt for attempt in attempts}
        marked = {
            at: mark(self.network, by_position.get(at), one.value, expected[at]) for at, one in self.answers.items()
        }
        marked |= {attempt.position: mark_array(self.network, attempt) for attempt in self.arrays.attempts}
        wrong = [(one.spot.order, one.position) for one in attempts if one.verdict == "wrong"]
        wrong += [(one.order, one.position) for one in self.arrays.attempts if one.verdict == "wrong"]
        return Checked([marked[at] for at in sorted(marked)], min(wrong)[1] if wrong else None, complete)

    def _accept_zeros(self, attempts: list[Attempt]) -> None:
        """0 is the right answer where only rounding error is left."""
        zeros = [(one, self.answers[one.position].of) for one in attempts if one.verdict == "more_digits"]
        zeros = [(one, of) for one, of in zeros if one.typed.value == 0 and not of.term]
        noise = noise_among(self.network, [(of, one.expected) for one, of in zeros if not of.updated])
        before = [layer.parameters for layer in self.network.layers]
        for one, of in zeros:
            if abs(one.expected) < CANCELLED * abs(entry_of(before, of)) if of.updated else of in noise:
                one.verdict = "right"

    def _expected(self) -> list[float]:
        network, traced = self.network, trace(self.network)
        # Only the parameters' gradients are kept, so that the trace is not held beside each variation.
        self.grads = [
            {name: found.grads[name] for name in layer.parameters if found.grads}
            for layer, found in zip(network.layers, traced.layers, strict=True)
        ]
        expected = [number_at(network, traced, answer.of) for answer in self.answers.values()]
        self.arrays.compare(traced, lambda: self.updated)
        del traced
        terms: dict[Spot, float] = {}
        for at, (answer, spot) in enumerate(zip(self.answers.values(), self.spots, strict=True)):
            if answer.of.updated:
                expected[at] = entry_of(self.updated, answer.of)
            elif answer.of.term:
                if spot not in terms:
                    terms[spot] = explain_term(network, answer.of).value
                expected[at] = terms[spot]
        return expected

    def update(self, grads: Parameters) -> Parameters:
        numbers = Numbers(None, None, None, [LayerTrace({}, found) for found in grads])
        moved = one_update(self.network, numbers, self.method, self.state).network
        return [layer.parameters for layer in moved.layers]

    @cached_property
    def updated(self) -> Parameters:
        return self.update(self.grads)

    def moved(self, layer: int, name: str, gradient: Array | None) -> Array:
        if gradient is None:
            return self.updated[layer][name]
        grads = [found | {name: gradient} if at == layer else found for at, found in enumerate(self.grads)]
        return self.update(grads)[layer][name]

    def _attempt(self, at: int, spot: Spot, expected: float) -> Attempt | None:
        answer = self.answers[at]
        # The two readings of "1,234" are a thousandfold apart, so the nearer is the one that was meant.
        typed = min(readings(answer.value), key=lambda one: misfit(one.value, expected), default=None)
        if typed is None:
            return None
        verdict: Verdict = "right" if typed.matches(expected) else "rounding" if chopped(typed, expected) else "wrong"
        if verdict != "wrong" and isfinite(expected) and not typed.equals(expected):
            before = [layer.parameters for layer in self.network.layers]
            old = entry_of(before, answer.of) if answer.of.updated else expected
            if too_few_digits(typed, expected, spot) or (
                not isclose(old, expected, rel_tol=NOISE) and typed.matches(old)
            ):
                verdict = "more_digits"
        return Attempt(at, spot, typed, expected, verdict)


def entry_of(parameters: Parameters, address: Address) -> float:
    assert isinstance(address.layer, int)
    return float(parameters[address.layer][address.name][address.index])


def misfit(value: float, expected: float) -> float:
    small, large = sorted((abs(value), abs(expected)))
    return large / small if small else large


def chopped(typed: Typed, expected: float) -> bool:
    """Whether the digits that follow were dropped where they should have been rounded up."""
    short = abs(expected) - abs(typed.value)
    return typed.digits > 1 and typed.value * expected > 0 and 0 < short < 1.999999 * typed.tolerance


def too_few_digits(typed: Typed, expected: float, spot: Spot) -> bool:
    if typed.value == 0:
        # 0.1 + 0.2 − 0.3 is 0 on paper and 6e-17 here. A gradient that small may be real.
        return spot.stage != Stage.FORWARD or abs(expected) > 1e-15
    return typed.decimals == 0 and abs(typed.value - expected) > 0.1 * abs(expected)


def mark(network: Network, attempt: Attempt | None, text: str, expected: float) -> Marked:
    if attempt is None:
        verdict: Verdict = "unreadable" if text.strip() else "blank"
        said = message(f"verdict.{verdict}", text=quoted(text))
        return Marked(False, expected, verdict, said, say(said))
    key = f"verdict.{attempt.verdict}"
    if attempt.verdict == "rounding" and chopped(attempt.typed, expected):
        key = "verdict.chopped"
    if attempt.verdict == "more_digits" and attempt.spot.stage == Stage.UPDATE:
        key = "verdict.more_digits_update"
    if attempt.verdict == "wrong" and attempt.slips[1:] and not attempt.certain:
        key = "verdict.several"
    said, follows = message(key), attempt.follows.position if attempt.follows else None
    slips = described(network, attempt.slips, attempt.certain)
    right = attempt.verdict == "right"
    return Marked(right, expected, attempt.verdict, said, say(said), attempt.typed.value, follows, slips)


def mark_array(network: Network, attempt: ArrayAttempt) -> MarkedArray:
    verdict, difference = attempt.verdict, None
    said = attempt.trouble or message(f"verdict.{verdict}")
    if attempt.difference and verdict in ("wrong", "follows"):
        kind, facts, how = attempt.difference
        entry = [int(at) for at in np.unravel_index(attempt.first, attempt.expected.shape)]
        difference = {"kind": kind, "entry": entry, **facts, "message": how, "msg": say(how)}
        if verdict == "wrong":
            said = message("array.several", difference=how) if attempt.slips[1:] and not attempt.certain else how
    return MarkedArray(
        verdict == "right",
        float(attempt.expected.flat[attempt.first]),
        verdict,
        said,
        say(said),
        float(attempt.layouts[0].values.flat[attempt.first]) if attempt.layouts else None,
        attempt.follows.position if attempt.follows else None,
        described(network, attempt.slips, attempt.certain),
        name=attempt.name,
        of=[part.of.written() for part in attempt.parts],
        difference=difference,
    )
