"""A document's `data` and `test`: where its samples came from, and those that are held out of training."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..document.limits import LIMITS, afford, enforce
from ..document.samples import write_samples
from ..document.schema import Schema, nested, one_of, place
from ..messages import InputError, Location, message
from .sets import DATA_SETS, FEATURES, OUTPUTS, Samples, Task, next_character, vocabulary_of, with_features

Name = Annotated[str, Field(max_length=200)]
Names = Annotated[list[Name], Field(max_length=LIMITS["units"])]
Share = Annotated[float, Field(ge=0, le=0.9)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Steps = Annotated[int, Field(ge=1, le=LIMITS["steps"])]

MOST_NUMBERS = 2_000_000
"""In a data set that is made here, so that the document it goes into can still be sent."""
NUMBER_WORK = 2500
"""Making one of them takes about as long as this many multiplications."""
DECIMALS = 4
"""Drawn numbers are rounded, which keeps links short and the table of samples readable."""


class HeldOutSchema(Schema):
    """Samples that training measures but does not learn from, shaped like the document's own."""

    inputs: Annotated[Any, nested(2, "Like the document's inputs.")]
    targets: Annotated[Any, nested(2, "Like the document's targets.")]


class Recipe(Schema):
    """A built-in data set. What is left out has that set's default."""

    set: Annotated[str, one_of(DATA_SETS)] | None = None
    size: Annotated[int, Field(ge=2, le=LIMITS["samples"])] | None = None
    """Samples in all, for training and test."""
    noise: Annotated[float, Field(ge=0, le=10)] | None = None
    """The standard deviation of what is added to the inputs, or to the targets of `curve`."""
    test_share: Share | None = None
    seed: Seed = 0
    features: Annotated[list[Annotated[str, one_of(FEATURES)]], Field(max_length=len(FEATURES))] | None = None
    """For points in a plane: the inputs that follow x₁ and x₂."""
    steps: Steps | None = None
    delay: Steps | None = None
    """For `echo`."""
    text: Annotated[str, Field(max_length=20_000)] | None = None
    """For `text`."""


class Scaling(Schema):
    """A standardised column holds (value − mean) / deviation."""

    column: Name
    mean: float
    deviation: Annotated[float, Field(gt=0)]


class DataSchema(Recipe):
    """How the samples were made, and what their numbers stand for. No trace depends on it."""

    file: Name | None = None
    input_names: Names | None = None
    output_names: Names | None = None
    classes: Names | None = None
    """A name for each output unit, or two names for a single unit's 0 and 1."""
    vocabulary: Names | None = None
    """The character that each input and output unit, or each token id, stands for."""
    scaling: Annotated[list[Scaling], Field(max_length=2 * LIMITS["units"])] | None = None


@dataclass
class Dataset:
    """The first six fields are keys of a document. `last_layer` is an output layer that suits them."""

    inputs: list[Any]
    targets: list[Any]
    test: dict[str, Any] | None
    data: dict[str, Any]
    loss: str
    reduction: str
    last_layer: dict[str, Any]
    recurrent: bool
    input_shape: list[int] | None = None
    """Also a key of the document, for images and token ids."""


def write_set(samples: Samples, recurrent: bool) -> dict[str, Any]:
    return {
        "inputs": write_samples(samples.inputs, None, recurrent),
        "targets": write_samples(samples.targets, samples.scored, recurrent),
    }


def held_out_count(size: int, share: float) -> int:
    return min(round(size * share), size - 1)


def as_dataset(
    samples: Samples, held_out: Samples | None, task: Task, data: dict[str, Any], recurrent: bool
) -> Dataset:
    training, test = write_set(samples, recurrent), write_set(held_out, recurrent) if held_out else None
    activation, loss = OUTPUTS[task]
    last_layer = {"type": "dense", "activation": activation, "units": samples.targets.shape[2]}
    return Dataset(training["inputs"], training["targets"], test, data, loss, "mean", last_layer, recurrent)


def enforce_size(numbers: int, loc: Location) -> None:
    if numbers > MOST_NUMBERS:
        raise InputError(loc, "error.limit", what=message("limit.data"), found=f"{numbers:,}", most=f"{MOST_NUMBERS:,}")
    afford(NUMBER_WORK * numbers)


def settings_of(recipe: Recipe, loc: Location) -> dict[str, Any]:
    """The arguments of the set's `draw`, checked against each other."""
    assert recipe.set is not None
    known = DATA_SETS[recipe.set]
    takes = [*known.defaults, *(["features"] if known.planar else [])]
    given = recipe.model_dump(include={"size", "noise", "features", "steps", "delay", "text"}, exclude_none=True)
    for key in given:
        if key not in takes:
            where = place((*loc, key))
            raise InputError(
                (*loc, key), "error.setting", place=where, name=recipe.set, key=key, takes=", ".join(takes)
            )
    settings = {key: given.get(key, default) for key, default in known.defaults.items()}
    size, steps, width = settings["size"], settings.get("steps", 1), prod(known.input_shape or ())
    width *= len(known.names.get("vocabulary", [None]))
    if settings.get("delay", 0) >= steps:
        raise InputError((*loc, "delay"), "error.delay", delay=settings["delay"], steps=steps)
    if "text" in settings:
        if len(settings["text"]) <= steps:
            raise InputError((*loc, "text"), "error.short_text", found=len(settings["text"]), steps=steps)
        size, width = min(size, len(settings["text"]) - steps), len(set(settings["text"]))
        enforce("units", width, (*loc, "text"))
    enforce_size(2 * size * steps * width, (*loc, "size"))
    return settings


def draw(recipe: Recipe, loc: Location = ()) -> Dataset:
    if recipe.set is None:
        raise InputError((*loc, "set"), "error.missing", place=place(loc), key="set")
    known, settings = DATA_SETS[recipe.set], settings_of(recipe, loc)
    share = known.test_share if recipe.test_share is None else recipe.test_share
    data = {"set": recipe.set, **settings, "test_share": share, "seed": recipe.seed}
    data |= {key: list(names) for key, names in known.names.items()}
    random = np.random.default_rng(recipe.seed)
    if "text" in settings:
        data["vocabulary"] = vocabulary_of(settings["text"])
        return as_dataset(*split_text(random, share, **settings), known.task, data, True)
    drawn = known.draw(random, **settings)
    inputs = drawn.inputs.round(DECIMALS)
    if recipe.features:
        data["features"] = [name for name in FEATURES if name in recipe.features]
        inputs = with_features(inputs, data["features"]).round(DECIMALS)
    # Adding 0 turns −0 into 0.
    samples = Samples(inputs + 0.0, drawn.targets.round(DECIMALS) + 0.0, drawn.scored)
    made = as_dataset(*samples.split(held_out_count(inputs.shape[1], share)), known.task, data, "steps" in settings)
    return made if known.input_shape is None else replace(made, input_shape=list(known.input_shape))


def split_text(random: Generator, share: float, size: int, steps: int, text: str) -> tuple[Samples, Samples | None]:
    """The text is cut in two before windows are taken, so that no character is both trained and tested on."""
    windows = min(size, len(text) - steps)
    held_out = held_out_count(windows, share)
    kept = windows - held_out
    # Training gets room for all of its windows, and then the test set for a whole one.
    cut = max(kept + steps, min(round(len(text) * (1 - share)), len(text) - steps - 1)) if held_out else len(text)
    training, test_steps = next_character(random, kept, steps, text, slice(cut)), min(steps, len(text) - cut - 1)
    return training, next_character(random, held_out, test_steps, text, slice(cut, None)) if test_steps > 0 else None


def dataset(set: str, **settings: Any) -> Dataset:
    """Draw a built-in data set. The settings are those of `Recipe`."""
    return draw(Recipe.read({"set": set, **settings}))


def drawn_into(data: DataSchema | None, given: Collection[str]) -> dict[str, Any]:
    """The keys that a document without inputs gets from its recipe, given those that it has."""
    if data is None or data.set is None or "targets" in given:
        raise InputError(("inputs",), "error.missing", place=place(()), key="inputs")
    drawn = draw(data, ("data",))
    found = {"inputs": drawn.inputs, "targets": drawn.targets, "loss": drawn.loss, "reduction": drawn.reduction}
    optional: dict[str, Any] = {"test": HeldOutSchema.read(drawn.test)} if drawn.test else {}
    optional |= {} if drawn.input_shape is None else {"input_shape": tuple(drawn.input_shape)}
    added = {key: value for key, value in (found | optional).items() if key not in given}
    return added | {"data": data.model_copy(update=drawn.data)}
