"""Looks a network over for every kind of trouble."""

from itertools import chain
from math import isfinite

from ..document.address import require_loss
from ..document.limits import cost_of
from ..engine.arrays import quietly
from ..engine.compile.sweep import run_sweeps
from ..engine.network import Network
from .case import Case, Symptom
from .flow import through_layers, through_time
from .setup import batch_of_one, identical_units, squashed_twice, unscaled_inputs
from .slopes import dead_units, saturated_softmax, saturated_units

HINDRANCES = (
    identical_units,
    dead_units,
    saturated_units,
    saturated_softmax,
    through_layers,
    through_time,
)
"""What keeps a network from learning. A cause comes before what follows from it."""


def symptoms_work(network: Network) -> int:
    require_loss(network)
    return (2 + network.recurrent) * cost_of(network).work


@quietly
def symptoms(network: Network) -> list[Symptom]:
    """What is wrong with a network: of each kind of trouble, the first place. A healthy network has none."""
    require_loss(network)
    sweep = run_sweeps(network)
    case, found = Case(network, sweep), dict[str, Symptom]()
    looks = [squashed_twice, batch_of_one]
    if not case.fits:
        # After an overflow the trace says little but where it began, and has its own warning for that.
        looks += [unscaled_inputs, *HINDRANCES] if isfinite(sweep.loss) else [unscaled_inputs]
    for symptom in chain.from_iterable(look(case) for look in looks):
        found.setdefault(symptom.kind, symptom)
    sweep.release()
    return list(found.values())
