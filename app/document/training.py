"""The settings of training, which a document keeps under `training`."""

from typing import Annotated

from pydantic import Field, StrictBool

from ..engine.optimizers import RULES, Optimizer
from ..messages import InputError, Location
from .schema import Schema, one_of, place

Rate = Annotated[float, Field(ge=0)]
Decay = Annotated[float, Field(ge=0, lt=1)]


class OptimizerSchema(Schema):
    """An optimizer. What is left out has PyTorch's default."""

    name: Annotated[str, one_of(RULES)] = "sgd"
    lr: Rate | None = None
    """The learning rate η."""
    momentum: Rate | None = None
    """For `sgd`."""
    nesterov: StrictBool | None = None
    """For `sgd` with momentum."""
    alpha: Decay | None = None
    """For `rmsprop`."""
    betas: tuple[Decay, Decay] | None = None
    """For `adam` and `adamw`."""
    eps: Annotated[float, Field(gt=0)] | None = None
    """For `rmsprop`, `adam` and `adamw`."""
    weight_decay: Rate | None = None
    """As in PyTorch: on every parameter that trains, biases included."""

    def build(self, loc: Location = ("optimizer",)) -> Optimizer:
        defaults = RULES[self.name].defaults
        given = self.model_dump(exclude={"name"}, exclude_none=True)
        for key in given:
            if key not in defaults:
                takes = ", ".join(defaults)
                raise InputError((*loc, key), "error.setting", place=place(loc), name=self.name, key=key, takes=takes)
        return Optimizer(self.name, **(defaults | given))


class MethodSchema(Schema):
    """How a gradient becomes an update. In a call, what is left out comes from the document's `training`."""

    optimizer: OptimizerSchema | None = None
    """Null: `sgd` with a rate of 0.1."""
    l1: Rate | None = None
    """Adds l1 · Σ|w| to what is minimised, over matrices and not biases."""
    l2: Rate | None = None
    """Adds ½ · l2 · Σw² likewise."""
    clip_norm: Annotated[float, Field(gt=0)] | None = None
    """Scales the whole gradient down to this length when it is longer."""


class TrainingSchema(MethodSchema):
    """The settings of a run."""

    batch_size: Annotated[int, Field(ge=1, lt=2**53)] | None = None
    """Samples in each update. Null: the whole data set."""
    shuffle: StrictBool | None = None
    """Whether each epoch takes the samples in a new order. Null: it does."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    """Draws those orders. Null: the document's `seed`."""
    update_each_chunk: StrictBool | None = None
    """With truncation into chunks: update after each chunk, and carry the state on into the next."""
