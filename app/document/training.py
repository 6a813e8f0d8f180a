"""The settings of training, and the state that carries a run from one call to the next."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.optimizers import RULES, Optimizer
from ..messages import InputError, Location
from ..train.descent import Method, State
from ..train.loop import Schedule
from .arrays import read_array
from .schema import Schema, nested, one_of, place

Rate = Annotated[float, Field(ge=0)]
Decay = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=0, lt=2**53)]


class OptimizerSchema(Schema):
    """An optimizer. What is left out has PyTorch's default."""

    name: Annotated[str, one_of(RULES)] = "sgd"
    lr: Rate | None = None
    """The learning rate η."""
    momentum: Rate | None = None
    """For `sgd`."""
    alpha: Decay | None = None
    """For `rmsprop`."""
    betas: tuple[Decay, Decay] | None = None
    """For `adam`."""
    eps: Annotated[float, Field(gt=0)] | None = None
    """For `rmsprop` and `adam`."""

    def build(self, loc: Location = ("optimizer",)) -> Optimizer:
        defaults = RULES[self.name].defaults
        given = self.model_dump(exclude={"name"}, exclude_none=True)
        for key in given:
            if key not in defaults:
                takes = ", ".join(defaults)
                raise InputError((*loc, key), "error.setting", place=place(loc), name=self.name, key=key, takes=takes)
        return Optimizer(self.name, **(defaults | given))


class StateSchema(Schema):
    """Where a run has got to. Pass back the `state` of the last answer."""

    step: Count = 0
    """Updates so far, which fixes the next batch."""
    count: Count = 0
    """Updates that the optimizer's memory has seen."""
    memory: dict[str, Annotated[Any, nested(1, "A number for each parameter.")]] = Field(default={}, max_length=3)
    """The optimizer's running averages. Leave it out to start the optimizer afresh."""
    carried: Annotated[list[dict[str, Any]], Field(max_length=100)] | None = None
    """With `update_each_chunk`: the states that the next chunk starts from."""

    def build(self, network: Network, optimizer: Optimizer) -> State:
        loc: Location = ("state", "memory")
        if self.memory and set(self.memory) != set(optimizer.remembers):
            raise InputError(loc, "error.state_optimizer", name=optimizer.name)
        size = sum(value.size for layer in network.layers for value in layer.parameters.values())
        memory = {name: read_array(values, (*loc, name), ("unit",)) for name, values in self.memory.items()}
        for name, values in memory.items():
            if len(values) != size or (name == "square" and values.min() < 0):
                raise InputError((*loc, name), "error.state_network")
        return State(self.step, self.count if memory or not optimizer.remembers else 0, memory, self._carried(network))

    def _carried(self, network: Network) -> list[dict[str, Array]] | None:
        loc = ("state", "carried")
        if self.carried is None:
            return None
        if [set(states) for states in self.carried] != [set(layer.initial) for layer in network.layers]:
            raise InputError(loc, "error.state_network")
        return [
            {name: read_array(values, (*loc, at, name), ("sample", "unit")) for name, values in states.items()}
            for at, states in enumerate(self.carried)
        ]


def write_state(state: State) -> dict[str, Any]:
    written: dict[str, Any] = {"step": state.step, "count": state.count}
    written["memory"] = {name: values.tolist() for name, values in state.memory.items()}
    if state.carried is not None:
        written["carried"] = [{name: value.tolist() for name, value in states.items()} for states in state.carried]
    return written


class MethodSchema(Schema):
    """How a gradient becomes an update."""

    optimizer: OptimizerSchema | None = None
    """Left out: the document's `training.optimizer`, or else `sgd` with a rate of 0.1."""
    l1: Rate = 0.0
    """Adds l1 · Σ|w| to what is minimised, over matrices and not biases."""
    l2: Rate = 0.0
    """Adds ½ · l2 · Σw² likewise."""
    clip_norm: Annotated[float, Field(gt=0)] | None = None
    """Scales the whole gradient down to this length when it is longer."""

    def method(self, network: Network) -> Method:
        kept = network.about.get("training", {}).get("optimizer")
        optimizer = self.optimizer or (None if kept is None else OptimizerSchema.read(kept))
        return Method(optimizer.build() if optimizer else Optimizer(), self.l1, self.l2, self.clip_norm)


class TrainingSchema(MethodSchema):
    """The settings of a run. A document keeps them under `training`."""

    batch_size: Annotated[int, Field(ge=1, lt=2**53)] | None = None
    """Samples in each update. Left out, the whole data set."""
    shuffle: StrictBool = True
    """Whether each epoch takes the samples in a new order."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    """Draws those orders. Left out, the document's `seed`."""
    update_each_chunk: StrictBool = False
    """With truncation into chunks: update after each chunk, and carry the state on into the next."""

    def schedule(self, network: Network) -> Schedule:
        chunk, truncation = network.steps, network.truncation
        if self.update_each_chunk:
            if truncation is None or truncation.mode != "chunks":
                raise InputError(("update_each_chunk",), "error.needs_chunks")
            chunk = min(chunk, truncation.steps)
        seed = network.about.get("seed", 0) if self.seed is None else self.seed
        size = min(self.batch_size or network.samples, network.samples)
        return Schedule(network, size, chunk, seed if self.shuffle else None)


class UpdateOptions(MethodSchema):
    """One update on the whole batch."""

    state: StateSchema | None = None
    """From the call before. Left out, the optimizer starts with no memory."""

    def resolve(self, network: Network) -> tuple[Method, State]:
        """The last two arguments of `one_update`."""
        if network.targets is None:
            raise InputError(("network", "targets"), "error.no_targets")
        method = self.method(network)
        return method, (self.state or StateSchema()).build(network, method.optimizer)
