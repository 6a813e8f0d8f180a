"""The keys that a network and a graph both have, and that no trace depends on."""

from typing import Annotated, Any

from pydantic import Field

from .schema import Schema
from .training import TrainingSchema

VERSION = 2

Text = Annotated[str, Field(max_length=2000)]


class About(Schema):
    version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
    title: Text | None = None
    source: Text | None = None
    """Whom the example is credited to."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    training: TrainingSchema | None = None


ABOUT = ("title", "source", "seed", "training", "data", "mode")
"""The keys that are kept as given, in `Network.about`. `test` is there too, as `Samples`."""


def read_about(document: About) -> dict[str, Any]:
    if document.training and document.training.optimizer:
        document.training.optimizer.build(("training", "optimizer"))
    about, given = {}, document.model_fields_set
    for key in ABOUT:
        if key in given and (value := getattr(document, key)) is not None:
            is_object = isinstance(value, Schema)
            about[key] = value.model_dump(mode="json", exclude_unset=True, exclude_none=True) if is_object else value
    return about
