"""One update on the whole batch, with every number that goes into it."""

from dataclasses import dataclass

from ..engine.arrays import Array, quietly
from ..engine.compile.readout import Numbers
from ..engine.network import Network
from ..engine.optimizers import Method
from .descent import Descent, State


@dataclass(frozen=True)
class Move:
    """How one parameter moves. Every array has its shape."""

    penalty: Array
    """What L1 and L2 add to the traced gradient."""
    gradient: Array
    """What the optimizer receives: (traced gradient + penalty) · clip, or 0 if the parameter is frozen."""
    before: dict[str, Array]
    after: dict[str, Array]
    """The optimizer's memory by name, before and after it takes that gradient in."""
    direction: Array
    updated: Array
    """The value less lr · direction."""


@dataclass(frozen=True)
class Update:
    network: Network
    """With the updated parameters."""
    layers: list[dict[str, Move]]
    clip: float
    """The factor that clipping applies to every gradient; 1 if it does nothing."""
    state: State
    """After the update, so that its `count` is Adam's t."""


@quietly
def one_update(network: Network, traced: Numbers, method: Method, state: State) -> Update:
    """Take one step along the gradients in `traced`, the trace of a network that has targets."""
    descent = Descent(network, method, state)
    views = descent.layout.views
    descent.layout.flatten([layer.grads for layer in traced.layers], descent.gradient)
    penalty = views(descent.penalty_gradient())
    before = {name: views(values.copy()) for name, values in descent.memory.items()}
    direction = views(descent.step())
    after = {name: views(values) for name, values in descent.memory.items()}
    gradient, moved = views(descent.gradient), descent.moved()

    def move(at: int, name: str) -> Move:
        earlier, later = ({kind: found[at][name] for kind, found in memory.items()} for memory in (before, after))
        updated = moved.layers[at].parameters[name]
        return Move(penalty[at][name], gradient[at][name], earlier, later, direction[at][name], updated)

    layers = [{name: move(at, name) for name in layer.parameters} for at, layer in enumerate(network.layers)]
    return Update(moved, layers, descent.clip, State(state.step + 1, descent.count, descent.memory))
