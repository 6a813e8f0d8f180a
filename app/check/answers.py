"""What is sent to be marked: numbers as they were typed, and whole arrays."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, GetPydanticSchema, field_validator

from ..document.address import Address, node_at, seen_shape
from ..document.schema import Schema
from ..engine.network import Network
from ..messages import Location
from ..train.options import UpdateOptions
from .typed import readings

MOST_ANSWERS = 2000
LONGEST_NUMBER = 100
"""In characters."""


def as_text(given: object) -> object:
    return str(given) if isinstance(given, int | float) and not isinstance(given, bool) else given


class AnyAnswer(Schema):
    of: Address
    """For an array, the index stops short or is left out."""
    value: Annotated[Any, BeforeValidator(as_text)]
    """A number as typed, whose digits say how precisely it is meant; or an array, as lists or as printed."""

    def is_array(self, network: Network, loc: Location) -> bool:
        """What is no array must be the text of one number, or `InputError` is raised."""
        value = self.value
        if isinstance(value, list | tuple) or hasattr(value, "tolist"):
            return True
        axes = len(seen_shape(network, node_at(network, self.of, (*loc, "of"))))
        if isinstance(value, str) and len(self.of.index) < axes and value.strip() and not readings(value):
            return True
        if not isinstance(value, str) or len(value) > LONGEST_NUMBER:
            Answer.read({"of": self.of, "value": value}, loc)
        return False


class Answer(AnyAnswer):
    """One number."""

    value: Annotated[str, Field(max_length=LONGEST_NUMBER), BeforeValidator(as_text)]


LISTED = GetPydanticSchema(lambda _, handler: handler(Annotated[list[AnyAnswer], Field(max_length=MOST_ANSWERS)]))


class CheckOptions(UpdateOptions):
    """Answers to mark. The other keys say how an `updated` weight is found."""

    answers: Annotated[Sequence[AnyAnswer], LISTED] = Field(default=[])
    arrays: Any = Field(default={}, json_schema_extra={"type": ["object", "string"]})
    """Whole arrays by name, such as dW1; or a text in which each array follows its name. They are marked last."""

    @field_validator("arrays")
    @classmethod
    def _read_arrays(cls, given: Any) -> Any:
        if not isinstance(given, str) and not (isinstance(given, Mapping) and all(type(k) is str for k in given)):
            raise ValueError("it must be a text, or arrays by name")
        return given
