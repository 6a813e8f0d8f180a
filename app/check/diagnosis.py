"""Finds out why answers differ from the right ones: by rounding, by following an earlier error, or by a slip."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Literal, get_args

import numpy as np

from ..engine.arrays import Array, Mask
from .slips.naming import Match, is_certain
from .slips.places import at_one_number, slips_reaching
from .slips.slip import Moved, Slip
from .spots import Spot, Stage
from .typed import NOISE, Typed
from .varying.by_hand import Kind, Precision, Roundings, carrying
from .varying.trials import Trials
from .varying.variation import Variation

Verdict = Literal["right", "more_digits", "rounding", "follows", "wrong", "unreadable", "blank"]

PLACES, KINDS = range(2, 9), get_args(Kind)
DRIFT = 0.03
"""The share of a number by which rounding at the precision typed is believed to move it."""
COARSE_DRIFT = 0.1
"""The same for rounding to fewer digits than were typed, which must give the typed number exactly."""
CHANCE = 0.05
"""A narrow slip is not named if a made-up number would fit one more often than this."""
FIRST_FEW = 6
"""A slip at a single number is looked for only behind so many unexplained answers, the earliest."""


@dataclass
class Attempt:
    """One answer that could be read, and what has been found out about it."""

    position: int
    spot: Spot
    typed: Typed
    expected: float
    verdict: Verdict
    follows: "Attempt | None" = None
    slips: list[Slip] = field(default_factory=list)
    certain: bool = False
    """Whether the first of `slips` is more than possible."""
    drift: float = 0.0
    """How far rounding the earlier results to this answer's own precision can move it."""

    @property
    def own_drift(self) -> float:
        """The same for the number that was typed, which after an error may be far smaller than the right one."""
        share = abs(self.typed.value / self.expected) if self.expected else 1.0
        return min(self.drift, max(share * self.drift, 2 * self.typed.tolerance))


@dataclass
class Fit:
    """A slip, and the answers that it gives: by itself, and on top of the student's earlier numbers."""

    slip: Slip
    values: Array
    alone: set[int]
    carried: set[int]
    agrees: int = 0
    """With how many of all the answers, right ones too, the slip by itself agrees. It is counted if it gives any."""
    certain: bool | None = None


class Diagnosis:
    """Revises the verdict of each attempt that is "wrong". `attempts` are those that `trials` reads, in their order."""

    def __init__(self, attempts: Sequence[Attempt], trials: Trials) -> None:
        self.attempts, self.trials, self.network = attempts, trials, trials.network
        self.expected = np.array([attempt.expected for attempt in attempts])
        self.typed = np.array([attempt.typed.value for attempt in attempts])
        self.tolerance = np.array([attempt.typed.tolerance for attempt in attempts]) + NOISE * np.abs(self.typed)
        self.digits = np.array([attempt.typed.digits for attempt in attempts])
        self.roundings = Roundings(self.network)
        self.paper = self.roundings.paper
        self.usable = [attempt for attempt in attempts if attempt.verdict != "more_digits"]
        self.every = self.going_on_from(self.usable)
        self.stages = np.array([attempt.spot.stage for attempt in attempts])
        self.faulty = set(self.having("wrong"))
        """The answers that are not right, for whatever cause."""
        self.spent = False
        """Whether a slip has been turned away for lack of budget."""
        self.reach: dict[int, set[int]] = {}
        """For each wrong answer, the answers that are computed from it."""
        self.errors: set[int] = set()
        """The wrong answers that neither rounding nor an earlier error explains."""

    def revise(self, moved: Moved, rate: float, slip_budget: int) -> None:
        """The mildest cause that gives a number is taken to be its cause."""
        attempts, carried = self.attempts, self.carried_on()
        coarse = self.excuse_rounding()
        self.follow_errors(carried)
        self.errors = set(self.having("wrong"))
        if not self.errors or not self.trials.left:
            return
        self.trials.limit(slip_budget)
        slips = slips_reaching(self.network, [attempts[at].spot for at in self.having("wrong")], moved, rate)
        fits = self.try_slips([slip for slip in slips if not slip.narrow])
        self.name_slips(fits)
        for at in self.having("wrong"):
            if not attempts[at].slips and at in coarse:
                attempts[at].verdict = "rounding"
        self.try_narrow_slips(slips, fits)

    def having(self, *verdicts: Verdict) -> list[int]:
        return [at for at, attempt in enumerate(self.attempts) if attempt.verdict in verdicts]

    def going_on_from(self, attempts: Sequence[Attempt], shift: int | None = None) -> Variation:
        """With `shift`, 0 or 1, every other number is moved as far as it can have been rounded."""
        return carrying(
            (one.spot, one.typed.value + (at % 2 == shift) * min(one.typed.tolerance, DRIFT * abs(one.typed.value)))
            for at, one in enumerate(attempts)
            if isfinite(one.typed.value)
        )

    def runs(self, *variations: Variation) -> list[Array]:
        return [values for variation in variations if (values := self.trials.run(variation)) is not None]

    def carried_on(self) -> tuple[list[Array], Array]:
        """Each answer as the student's own earlier numbers give it, and how far their rounding may have moved that."""
        if len(self.usable) < 2:
            return [], np.zeros(len(self.attempts))
        wrong = [self.attempts[at] for at in self.having("wrong")]
        every, errors = self.every, self.going_on_from(wrong)
        found = self.runs(self.paper + every, every, self.paper + errors, errors)
        shifted = self.runs(*(self.paper + self.going_on_from(wrong, half) for half in (0, 1)))
        if len(found) < 4:
            return found, np.zeros(len(self.attempts))
        moved = sum((np.abs(values - found[2]) for values in shifted), np.zeros(len(self.attempts)))
        return found, np.nan_to_num(np.minimum(moved, DRIFT * np.abs(found[2])))

    def excuse_rounding(self) -> set[int]:
        """Marks what rounding at the precision typed explains. Returns what only coarser rounding gives."""
        wrong, coarse = self.having("wrong"), set()
        typed = [self.attempts[at].typed for at in wrong]
        own = {Precision(kind, getattr(one, kind)) for one in typed for kind in KINDS}
        finest = max(2, *(precision.places for precision in own))
        every = [Precision(kind, places) for places in PLACES for kind in KINDS if places <= finest]
        every.sort(key=lambda precision: precision not in own)
        for precision, way in ((one, way) for one in every for way in self.roundings[one]):
            if (values := self.trials.run(way, keep=0.8)) is None:
                break
            for at in wrong:
                attempt, moved = self.attempts[at], abs(values[at] - self.expected[at])
                if precision.places >= getattr(attempt.typed, precision.kind):
                    attempt.drift = max(attempt.drift, min(moved, DRIFT * abs(attempt.expected)))
                if attempt.typed.digits > 2 and moved <= COARSE_DRIFT * abs(attempt.expected):
                    coarse |= {at} if attempt.typed.matches(values[at]) else set()
        for attempt in (self.attempts[at] for at in wrong):
            if attempt.typed.matches(attempt.expected, attempt.drift):
                attempt.verdict = "rounding"
        return coarse

    def follow_errors(self, carried: tuple[list[Array], Array]) -> None:
        """An answer that the student's earlier numbers give follows from an error among them, or else from rounding."""
        runs, slack = carried
        untraced, shifted = False, np.zeros(len(self.attempts), dtype=bool)
        for at in self.having("wrong", "rounding"):
            attempt = self.attempts[at]
            source = self.source_of(at)
            # The slack is that of one of the runs, whose number may be far larger than the one that was typed.
            moved = min(slack[at], COARSE_DRIFT * abs(attempt.typed.value))
            room = attempt.own_drift + moved if source else attempt.drift
            given = any(attempt.typed.matches(values[at], room) for values in runs)
            if attempt.verdict == "rounding":
                # An error may move a number no further than rounding could have.
                if given and shifted[at]:
                    attempt.verdict, attempt.follows = "follows", source
            elif given and (source or not untraced):
                attempt.verdict, attempt.follows = "follows" if source else "rounding", source
            elif at < len(self.attempts) - 1:
                values = self.trials.run(self.paper + self.going_on_from([attempt]), keep=0.5)
                untraced |= values is None
                if values is not None:
                    self.reach[at] = {later for later in np.flatnonzero(self.changed(values)).tolist() if later > at}
                    shifted |= np.abs(values - self.expected) > 2 * self.tolerance

    def changed(self, values: Array) -> Mask:
        same: Mask = np.abs(values - self.expected) <= 1e-8 * np.abs(self.expected)
        return ~same

    def source_of(self, at: int) -> Attempt | None:
        """The nearest error that an answer is computed from, which stands in for any error before it."""
        return next((self.attempts[wrong] for wrong, reached in reversed(self.reach.items()) if at in reached), None)

    def given_by(self, values: Array | None) -> set[int]:
        """The answers that these numbers reproduce. One digit is no evidence unless it is the whole number."""
        if values is None:
            return set()
        off = np.abs(values - self.typed)
        exact = off <= NOISE * np.maximum(np.abs(self.typed), 1e-3 * np.abs(self.expected))
        return set(np.flatnonzero(exact | ((off <= self.tolerance) & (self.digits > 1))).tolist())

    def try_slips(self, slips: Iterable[Slip]) -> list[Fit]:
        wrong, fits = set(self.having("wrong")), []
        if not wrong:
            return []
        # Most slips give no wrong answer, and to see that they need be run only as far as the last.
        until = max(self.attempts[at].spot.stage for at in wrong)
        later, sourced = self.stages > until, {at for at in wrong if self.source_of(at)}
        for slip in slips:
            if (values := self.trials.run(slip.variation, until=until)) is None:
                self.spent = True
                break
            values[later] = self.expected[later]
            fits.append(fit := self.fit_of(slip, values, wrong, sourced, until))
            if fit.alone or fit.carried:
                if later.any() and (whole := self.trials.run(slip.variation)) is not None:
                    fit.values = whole
                    fit.alone |= {at for at in self.given_by(whole) & self.faulty if later[at]}
                fit.agrees = int((np.abs(fit.values - self.typed) <= self.tolerance).sum())
        return fits

    def fit_of(self, slip: Slip, values: Array, wrong: set[int], sourced: set[int], until: Stage) -> Fit:
        alone, carried, off = self.given_by(values), set[int](), np.abs(values - self.typed)
        changed = (wrong - alone).intersection(np.flatnonzero(self.changed(values)).tolist())
        # With no error before it, an answer is moved by the student's earlier numbers only as far as by rounding.
        hopeful = (at in sourced or off[at] <= COARSE_DRIFT * abs(self.typed[at]) for at in changed - {0})
        if len(self.usable) > 1 and any(hopeful):
            carried = self.given_by(self.trials.run(self.paper + slip.variation + self.every, until=until)) & changed
        near = [at for at in changed - carried if off[at] <= 4 * self.tolerance[at]]
        for at in [at for at in near if self.digits[at] > 2 and not slip.narrow][:2]:
            typed = self.attempts[at].typed
            for precision in (Precision("decimals", typed.decimals), Precision("digits", typed.digits)):
                for way in self.roundings[precision][:2]:
                    carried |= self.given_by(self.trials.run(way + slip.variation, until=until)) & {at}
        # There are too many rare slips for one answer of two digits to be evidence of any.
        if not slip.common and len((alone | carried) & wrong) == 1:
            sure = {at for at in alone | carried if self.digits[at] > 2 or self.attempts[at].typed.equals(values[at])}
            alone, carried = alone & sure, carried & sure
        return Fit(slip, values, alone & self.faulty, carried)

    def name_slips(self, fits: Sequence[Fit]) -> None:
        """For each kind of slip that gives an answer, name the place that agrees best with the other answers."""
        ranked = sorted(fits, key=lambda fit: (-fit.agrees, len(fit.slip.variation.edits)))
        for at in self.having("wrong", "follows"):
            attempt = self.attempts[at]
            if attempt.slips:
                continue
            giving = [fit for fit in ranked if at in fit.alone]
            if attempt.verdict == "wrong":
                giving = giving or [fit for fit in ranked if at in fit.carried]
            best: dict[str, Fit] = {}
            for fit in giving:
                best.setdefault(fit.slip.name, fit)
            attempt.slips = [fit.slip for fit in best.values()]
            if giving:
                first, *others = best.values()
                attempt.certain = all(fit.agrees < first.agrees for fit in others) and self.is_certain(first, fits)
            # The source's slip may also have spoilt numbers beside it, which the student did not type.
            source = self.source_of(at) if attempt.verdict == "wrong" else None
            for slip in source.slips if source else ():
                once = len(slip.variation.edits) <= 1 or slip.stage == Stage.LOSS
                elsewhere = not any(edit.site.part_of(attempt.spot.site) for edit in slip.variation.edits)
                if once and elsewhere and any(slip is fit.slip for fit in giving):
                    attempt.verdict, attempt.follows = "follows", source

    def is_certain(self, fit: Fit, fits: Sequence[Fit]) -> bool:
        """An answer that repeats an error, or follows from it, is no further evidence, but may have more digits."""
        if fit.certain is None:
            given = fit.alone | fit.carried
            tried = np.array([other.values for other in fits])

            def match(at: int) -> Match:
                return Match.among(self.attempts[at].typed, tried[:, at], self.expected[at])

            own = {abs(self.typed[at]): match(at) for at in sorted(given & self.errors)}
            chances = len(self.errors.intersection(np.flatnonzero(self.changed(fit.values)).tolist()))
            following = [match(at) for at in given - self.errors] if len(own) < 2 else []
            fit.certain = is_certain(list(own.values()), chances) or any(is_certain([one], 1) for one in following)
        return fit.certain

    def try_narrow_slips(self, slips: Sequence[Slip], fits: Sequence[Fit]) -> None:
        unexplained = [at for at in self.having("wrong") if not self.attempts[at].slips]
        if not unexplained:
            return
        found = self.try_slips([slip for slip in slips if slip.narrow])
        for fit in [*fits, *found]:
            if not self.spent and self.changed(fit.values)[unexplained[:FIRST_FEW]].any():
                found += self.try_slips(list(at_one_number(self.network, fit.slip)))
        for at in unexplained:
            typed = self.attempts[at].typed
            rivals = {
                f"{fit.values[at]:.9g}" for fit in found if abs(fit.values[at] - typed.value) < abs(typed.value) / 4
            }
            doubtful = max(len(rivals), 1) * 2 * typed.tolerance > CHANCE * abs(typed.value) / 2
            for fit in found:
                if doubtful and not typed.equals(fit.values[at]):
                    fit.alone.discard(at)
                    fit.carried.discard(at)
        self.name_slips(found)
