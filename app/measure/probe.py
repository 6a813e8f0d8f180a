"""The loss as a function of one number of a network, found by forward passes alone, and its slope measured so."""

from dataclasses import dataclass, replace
from functools import partial
from math import inf, isfinite, nan
from typing import Literal, NamedTuple

import numpy as np

from ..document.address import Number
from ..engine.arrays import Array
from ..engine.compile.program import Style, program_of
from ..engine.compile.stages import Tap
from ..engine.compile.sweep import Sweep, run_sweeps
from ..engine.folds import FOLDS
from ..engine.graph import Graph
from ..engine.network import Network
from ..engine.scalars import SCALARS
from ..engine.structures import Apply, Fold, Lookup, Node, aligned, passes_back

TOLERANCE = 1e-6
"""The relative error up to which a measured slope and a gradient agree."""
ROUNDING = 16 * float(np.finfo(np.float64).eps)
STEPS = (1e-5, 1e-7, 1e-9, 1e-11, 1e-13)
"""Tried in turn, relative to the size of the number, until the loss is straight enough to be measured."""
LEAST_STEP_AT_KINK = 1e-9
WIDE_STEP = 1e-3
"""Tried when the first step changes the loss by too little for its rounding."""
SETTLED = 1e-3
"""A measurement that is less certain than this, relative to its size, says little."""
DETACH = Apply("detach")

Status = Literal["agrees", "tiny", "kink", "rough", "overflow", "wrong"]


class Reading(NamedTuple):
    loss: float
    rounding: float
    """A bound on the rounding error in `loss`."""
    same_side: bool
    """Whether everything with a kink is on the side of it that it was on."""


@dataclass
class Measurement:
    """A gradient beside the slope that forward passes measure."""

    analytic: float
    numeric: float
    error: float
    """|analytic − numeric| / (their size + uncertainty / tolerance); 0 where they cannot be compared."""
    status: Status
    step: float
    above: float
    below: float
    """The loss one `step` up and one down."""


class Trial(NamedTuple):
    """A measurement with one step, and bounds on its two kinds of error."""

    found: Measurement
    bending: float = inf
    noise: float = inf


class Prober:
    """Moves one number at a time, and holds detached values fixed.

    Gradients are those of full BPTT, which are what forward passes can measure.
    """

    def __init__(self, network: Network) -> None:
        self.network = replace(network, truncation=None)
        self.base, nodes = run_sweeps(self.network), network.graph.nodes
        self.detached = [node for node in nodes if node.op == DETACH]
        self.kinked = [node for node in nodes if has_kink(node)]
        self.sides = [side_of_kink(self.base, node) for node in self.kinked]
        self.inner_rounding = inner_rounding(self.base)
        self.passes = 0
        """How many forward passes have been made."""
        self._sweeps: dict[Node | None, Sweep] = {}
        self._nudge = 0, 0.0

    def value(self, number: Number, *, grad: bool = False) -> float:
        return float((self.base.grads if grad else self.base.values)[number.node].flat[number.position])

    def read(self, number: Number, change: float, *, flat: bool = False) -> Reading:
        """The loss with one number changed by so much. Where it is `flat`, its rounding is estimated afresh."""
        self.passes += 1
        (node, position), self._nudge = number, (number.position, change)
        sweep = self._sweep(None if node.role else node)
        if node.role:
            sweep.values[node].flat[position] += change
        sweep.forward()
        loss, inner = sweep.score(), self.inner_rounding
        sides = zip(self.kinked, self.sides, strict=True)
        same = all(np.array_equal(side_of_kink(sweep, kinked), side) for kinked, side in sides)
        if flat:
            sweep.backward()
            sweep.parameter_grads()
            inner = max(inner, inner_rounding(sweep))
        size = float(np.abs(sweep.losses).dot(sweep.weights))
        if node.role:
            sweep.values[node].flat[position] = self.value(number)
        return Reading(loss, inner + ROUNDING * size, same)

    def _sweep(self, result: Node | None) -> Sweep:
        """A sweep that adds the nudge to this result as soon as it is computed. A given needs no such help."""
        if result not in self._sweeps:
            network = self.network
            style: Style = "plain" if result or self.detached else "fast"
            program = program_of(network.graph, "written" if result in network.graph.stepped_over else style)
            taps: dict[Node, Tap] = {node: partial(self._tap, node, node is result) for node in self.detached}
            taps |= {result: partial(self._tap, result, True)} if result else {}
            by_slot = {program.values[node]: tap for node, tap in taps.items()}
            self._sweeps[result] = Sweep(program, network.steps, network.samples, taps=by_slot)
            self._sweeps[result].load(network)
        return self._sweeps[result]

    def _tap(self, node: Node, nudged: bool, array: Array, rows: slice) -> None:
        if node.op == DETACH:
            array[...] = self.base.values[node][rows]
        position = self._nudge[0] - (rows.start or 0) * node.size
        if nudged and 0 <= position < array.size:
            array.flat[position] += self._nudge[1]

    def measure(self, number: Number) -> Measurement:
        """The best of a few steps, chosen without regard to whether it agrees with the gradient."""
        analytic, size = self.value(number, grad=True), max(1.0, abs(self.value(number)))
        trials = [Trial(Measurement(analytic, nan, 0.0, "overflow", nan, nan, nan))]
        for relative in STEPS if isfinite(analytic) else ():
            trial = self._try(number, analytic, size * relative)
            trials.append(trial)
            # With a much smaller step, rounding would swallow the nudge and hide the kink.
            if trial.found.status == "kink" and relative <= LEAST_STEP_AT_KINK:
                break
            if trial.noise < inf and trial.bending <= trial.noise + TOLERANCE * abs(trial.found.numeric):
                if relative == STEPS[0] and trial.noise > TOLERANCE * abs(trial.found.numeric):
                    trials.append(self._try(number, analytic, size * WIDE_STEP))
                break
        return min(trials, key=lambda trial: (trial.bending + trial.noise, trial.found.status == "overflow")).found

    def _try(self, number: Number, analytic: float, step: float) -> Trial:
        """Central differences at h and h/2. Their gap bounds the error that the loss's bending causes."""
        readings = [self.read(number, change) for change in (step, -step, step / 2, -step / 2)]
        above, below, near_above, near_below = (reading.loss for reading in readings)
        if abs(above + below - 2 * self.base.loss) > abs(above - below):
            readings.append(self.read(number, step, flat=True))
        wide, narrow = (above - below) / (2 * step), (near_above - near_below) / step
        numeric, bending = (4 * narrow - wide) / 3, abs(narrow - wide)
        noise = 2 * max(reading.rounding for reading in readings) / step
        found = Measurement(analytic, numeric, 0.0, "overflow", step, above, below)
        if not isfinite(numeric + noise):
            return Trial(found)
        if not all(reading.same_side for reading in readings):
            return Trial(replace(found, status="kink"))
        return Trial(judged(found, bending, noise), bending, noise)


def judged(found: Measurement, bending: float, noise: float) -> Measurement:
    size, gap = max(abs(found.analytic), abs(found.numeric)), abs(found.analytic - found.numeric)
    error = gap / (size + (bending + noise) / TOLERANCE) if gap else 0.0
    if bending > noise + SETTLED * abs(found.numeric) and gap > noise:
        return replace(found, status="rough")
    if error > TOLERANCE:
        return replace(found, status="wrong", error=error)
    return replace(found, status="tiny" if gap and noise > SETTLED * size else "agrees", error=error)


def inner_rounding(sweep: Sweep) -> float:
    """To first order, rounding a number q by a relative ε moves the loss by ε·|q·∂L/∂q|."""
    nodes = (node for node in sweep.graph.nodes if node.traced and node.layer is not None)
    effects = (np.abs(sweep.values[node] * sweep.grads[node]) for node in nodes)
    return ROUNDING * sum(float(effect.sum(where=np.isfinite(effect))) for effect in effects)


def has_kink(node: Node) -> bool:
    op = node.op
    return bool(SCALARS[op.name].kink) if isinstance(op, Apply) else isinstance(op, Fold) and FOLDS[op.name].kinked


def side_of_kink(sweep: Sweep, node: Node) -> Array:
    """What changes when an operation is moved across or off its kink: a sign, or which entries are the largest."""
    op, arguments = node.op, [sweep.values[arg] for arg in node.args]
    if isinstance(op, Fold):
        side = arguments[0] == sweep.values[node].reshape(-1, *op.kept(node.args[0].shape))
    else:
        assert isinstance(op, Apply)
        kink = SCALARS[op.name].kink
        assert kink
        distance = kink(*(aligned(argument, 1 + len(node.shape)) for argument in arguments))
        side = np.subtract(distance > 0, distance < 0, dtype=np.int8)
    partly = sweep.unscored is not None and node in sweep.graph.scoring and len(side) == len(sweep.unscored)
    return np.asarray(side[sweep.weights != 0] if partly else side)


def indexes_of(graph: Graph) -> set[Node]:
    """The nodes that a position such as the k of E[k] follows. Moved a little, it would be no position."""
    found: set[Node] = set()
    for node in reversed(graph.nodes):
        if isinstance(node.op, Lookup):
            found.update(node.args[1:])
        if node in found:
            found.update(arg for at, arg in enumerate(node.args) if passes_back(node.rule, at))
    return found
