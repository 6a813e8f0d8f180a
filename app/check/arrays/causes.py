"""Finds out why whole arrays are wrong. A cause counts only if it gives every entry."""

from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..diagnosis import COARSE_DRIFT, DRIFT, KINDS
from ..slips.naming import Match, is_certain
from ..slips.places import at_one_number, slips_reaching
from ..slips.slip import Moved, Slip
from ..varying.by_hand import Precision, Roundings, writing
from ..varying.trials import Trials
from ..varying.variation import Edit, Variation
from .asked import joined
from .attempts import ArrayAttempt
from .submitted import Submitted

Found = dict[ArrayAttempt, Array]
BY_HAND = 6
"""An array with more decimals than this is not taken to have been rounded on the way."""
MOST_EVIDENCE = 50


class Fit(NamedTuple):
    slip: Slip
    gives: dict[ArrayAttempt, Submitted]
    """The wrong arrays that it gives, each in the layout in which it does."""
    agrees: int
    """With how many arrays, right ones too, the slip by itself agrees."""


class Causes:
    """Revises the verdicts of `attempts`, which are in the order of computation."""

    def __init__(self, attempts: Sequence[ArrayAttempt], trials: Trials) -> None:
        self.attempts, self.trials, self.roundings = attempts, trials, Roundings(trials.network)
        self.faulty = [one for one in attempts if one.verdict == "wrong" and not one.slips]
        self.slack: dict[ArrayAttempt, Array | float] = dict.fromkeys(attempts, 0.0)
        """How far rounding on the way can have moved each."""
        self.sources: dict[ArrayAttempt, ArrayAttempt] = {}
        """The nearest wrong array that each is computed from."""
        self.fits: list[Fit] = []
        self.moving: list[Slip] = []
        """The slips that change a wrong array."""

    def revise(self, moved: Moved, rate: float, slip_budget: int) -> None:
        for attempt in self.faulty:
            self.excuse_rounding(attempt)
        self.faulty = [one for one in self.faulty if one.verdict == "wrong"]
        self.follow_errors()
        if not (spots := [part.spot for one in self.unexplained() for part in one.parts]) or not self.trials.left:
            return
        self.trials.limit(slip_budget)
        network = self.trials.network
        slips = slips_reaching(network, spots, moved, rate)
        self.try_slips(slip for slip in slips if not slip.narrow)
        self.try_slips(slip for slip in slips if slip.narrow)
        self.try_slips(one for slip in list(self.moving) for one in at_one_number(network, slip))

    def unexplained(self) -> list[ArrayAttempt]:
        return [one for one in self.faulty if one.verdict == "wrong" and not one.slips]

    def run(self, variation: Variation, keep: float = 0.0) -> Found:
        """Nothing once the budget is spent."""
        if self.trials.run(variation, keep) is None:
            return {}
        array = self.trials.sweep.array
        return {
            one: joined([array(part.spot.site).take(part.positions) for part in one.parts if part.spot.site])
            for one in self.attempts
        }

    def excuse_rounding(self, attempt: ArrayAttempt) -> None:
        given, size = attempt.layouts[0], np.abs(attempt.expected)
        if given.coarse or given.decimals > BY_HAND:
            return
        # A slip's numbers are rounded on the way too, and by about as much.
        drift = np.zeros(size.shape)
        for precision in (Precision("decimals", given.decimals), Precision("digits", min(given.digits, BY_HAND))):
            for way in self.roundings[precision][:3]:
                moved = self.run(way, keep=0.8).get(attempt, attempt.expected) - attempt.expected
                drift = np.fmax(drift, np.minimum(np.abs(moved), np.minimum(DRIFT * size.max(), COARSE_DRIFT * size)))
        # After an error, the numbers may be far smaller than the right ones, and so is their rounding.
        share = np.abs(given.values).max() / size.max() if size.any() else 1.0
        self.slack[attempt] = np.fmin(drift, np.fmax(share * drift, 2 * given.half))
        if attempt.turned or not given.matches(attempt.expected, COARSE_DRIFT * size.max()):
            return
        fewer = range(2, min(max(given.digits, given.decimals), BY_HAND))
        ways = (way for places in fewer for kind in KINDS for way in self.roundings[Precision(kind, places)][:3])
        coarser = (self.run(way, keep=0.8).get(attempt, attempt.expected) for way in ways)
        if given.matches(attempt.expected, drift) or any(map(given.matches, coarser)):
            attempt.verdict = "rounding"

    def follow_errors(self) -> None:
        if len(self.faulty) < 2:
            return
        carried = self.run(carrying(self.faulty))
        shifted = [self.run(carrying(self.faulty, seed)) for seed in (0, 1)]
        paper = self.run(self.roundings.paper + carrying(self.faulty))
        for at, attempt in enumerate(self.faulty if paper and all(shifted) else ()):
            source = self.sources.get(attempt)
            if source:
                moved = (np.nan_to_num(np.abs(run[attempt] - carried[attempt])).max() for run in shifted)
                self.slack[attempt] = self.slack[attempt] + sum(moved)
            room = self.slack[attempt]
            if source and any(attempt.layouts[0].matches(run[attempt], room) for run in (carried, paper)):
                attempt.verdict, attempt.follows = "follows", source
            elif (later := self.faulty[at + 1 :]) and (found := self.run(carrying([attempt]), keep=0.5)):
                self.sources |= {one: attempt for one in later if changed(one, found)}

    def try_slips(self, slips: Iterable[Slip]) -> None:
        if not (wanted := self.unexplained()):
            return
        every = carrying(self.faulty)
        for slip in slips:
            if not (found := self.run(slip.variation)):
                break
            moving = [one for one in wanted if changed(one, found)]
            self.moving += [slip] * bool(moving)
            gives = self.given_by(found, self.faulty)
            agrees = len(gives) + sum(not (one in self.faulty or changed(one, found)) for one in self.attempts)
            if second := [one for one in moving if one in self.sources and one not in gives]:
                gives |= self.given_by(self.run(slip.variation + every), second)
            self.fits.append(Fit(slip, gives, agrees))
        for attempt in self.faulty:
            if not attempt.slips:
                self.name_slips(attempt)

    def given_by(self, found: Found, among: Sequence[ArrayAttempt]) -> dict[ArrayAttempt, Submitted]:
        return {
            one: layout
            for one in (among if found else ())
            for layout in reversed(one.layouts)
            if changed(one, found) and layout.matches(found[one], self.slack[one])
        }

    def name_slips(self, attempt: ArrayAttempt) -> None:
        best: dict[str, Fit] = {}
        giving = (fit for fit in self.fits if attempt in fit.gives)
        for fit in sorted(giving, key=lambda fit: (-fit.agrees, len(fit.slip.variation.edits))):
            best.setdefault(fit.slip.name, fit)
        if best:
            first, *others = best.values()
            attempt.take(first.gives[attempt])
            attempt.slips = [fit.slip for fit in best.values()]
            attempt.certain = all(fit.agrees < first.agrees for fit in others) and is_certain(self.evidence(first), 1)

    def evidence(self, fit: Fit) -> list[Match]:
        """Each different wrong number. Every slip that changes any is counted as a rival."""
        found: dict[float, Match] = {}
        for attempt, given in fit.gives.items():
            wrong = given.differs(attempt.expected) & np.isfinite(given.values) & (given.values != 0)
            widths = np.maximum(given.half, given.tolerance + self.slack[attempt])[wrong][:MOST_EVIDENCE]
            for size, width in zip(np.abs(given.values[wrong]), widths, strict=False) if not attempt.follows else ():
                digits = int(np.log10(size / width * 5 + 1e-9)) if width > size * 2e-4 else given.digits
                found[size] = Match(min(digits, given.digits), min(1.0, 2 * width / size / log(4)), len(self.moving))
        return list(found.values())


def changed(attempt: ArrayAttempt, found: Found) -> bool:
    return not np.allclose(found[attempt], attempt.expected, 1e-8, 0)


def carrying(attempts: Iterable[ArrayAttempt], seed: int | None = None) -> Variation:
    """Go on from these arrays. With a `seed`, each entry is moved up or down as far as it can have been rounded."""
    edits = []
    for attempt in attempts:
        given, start = attempt.layouts[0], 0
        signs = 0 if seed is None else np.random.default_rng(seed).choice([-1, 1], given.values.size)
        values = given.values.ravel() + signs * given.tolerance.ravel()
        for part in attempt.parts:
            site, own = part.spot.site, values[start : (start := start + part.positions.size)]
            assert site
            edits.append(Edit(site, writing(site.node.size, part.positions.ravel(), own)))
    return Variation(copies=tuple(edits))
