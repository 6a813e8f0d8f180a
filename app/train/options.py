"""What a call says about training, laid over the document's own settings, and the state that carries a run on."""

from typing import Annotated, Any

from pydantic import Field

from ..document.address import require_loss
from ..document.arrays import read_array
from ..document.equations import read_numbers
from ..document.schema import Schema, nested
from ..document.training import MethodSchema, TrainingSchema
from ..engine.arrays import Array
from ..engine.network import Network
from ..engine.optimizers import Method, Optimizer
from ..messages import InputError, Location
from .descent import State
from .loop import Schedule

Count = Annotated[int, Field(ge=0, lt=2**53)]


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
        memory = {name: read_array(values, (*loc, name), ("unit",)) for name, values in self.memory.items() if size}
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
            {name: read_numbers(values, (*loc, at, name)) for name, values in states.items()}
            for at, states in enumerate(self.carried)
        ]


def write_state(state: State) -> dict[str, Any]:
    written: dict[str, Any] = {"step": state.step, "count": state.count}
    written["memory"] = {name: values.tolist() for name, values in state.memory.items()}
    if state.carried is not None:
        written["carried"] = [{name: value.tolist() for name, value in states.items()} for states in state.carried]
    return written


class UpdateOptions(MethodSchema):
    """One update on the whole batch."""

    state: StateSchema | None = None
    """From the call before. Left out, the optimizer starts with no memory."""

    def settings(self, network: Network) -> TrainingSchema:
        """The document's `training`, with each key that the call gives, even as null, in place of its own."""
        given = {key: getattr(self, key) for key in self.model_fields_set & TrainingSchema.model_fields.keys()}
        return TrainingSchema.read(network.about.get("training", {})).model_copy(update=given)

    def resolve(self, network: Network) -> tuple[Method, State]:
        """The last two arguments of `one_update`."""
        require_loss(network)
        settings = self.settings(network)
        optimizer = settings.optimizer.build() if settings.optimizer else Optimizer()
        method = Method(optimizer, settings.l1 or 0.0, settings.l2 or 0.0, settings.clip_norm)
        return method, (self.state or StateSchema()).build(network, optimizer)


class RunOptions(TrainingSchema, UpdateOptions):
    """Updates batch after batch."""

    def schedule(self, network: Network) -> Schedule:
        settings, chunk, truncation = self.settings(network), network.steps, network.truncation
        if truncation and truncation.mode == "chunks":
            chunk = min(chunk, truncation.steps) if settings.update_each_chunk else chunk
            if chunk < network.steps and network.graph.mixes_steps:
                raise InputError(
                    ("update_each_chunk",), "error.chunks_and_sequence", layer=network.graph.mixes_steps[0] + 1
                )
        elif self.update_each_chunk:
            # Only a call is refused: a document keeps this setting while its truncation is switched off.
            raise InputError(("update_each_chunk",), "error.needs_chunks")
        seed = network.about.get("seed", 0) if settings.seed is None else settings.seed
        size = min(settings.batch_size or network.samples, network.samples)
        return Schedule(network, size, chunk, None if settings.shuffle is False else seed)
