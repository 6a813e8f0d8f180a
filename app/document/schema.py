"""The base of every JSON body's schema, and its errors put into plain words."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, ValidationError, WithJsonSchema, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError, core_schema

from ..messages import InputError, Location, Message, message, quoted


def nested(depth: int, description: str) -> WithJsonSchema:
    """Describes nested lists of numbers, which `arrays.py` checks far faster than pydantic would."""
    schema: dict[str, Any] = {"type": "number"}
    for _ in range(depth):
        schema = {"type": "array", "items": schema}
    return WithJsonSchema(schema | {"description": description})


def chosen(text: str, names: Collection[str]) -> str:
    """Letter case, spaces and hyphens do not matter."""
    name = text if text in names else text.strip().lower().replace("-", "_").replace(" ", "_")
    if name not in names:
        raise PydanticCustomError("choice", "not a choice", {"choices": list(names)})
    return name


def one_of(names: Collection[str]) -> GetPydanticSchema:
    """Marks a string that must be one of a table's keys."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.no_info_after_validator_function(
            lambda text: chosen(text, names), handler(source)
        ),
        lambda schema, handler: {"type": "string", "enum": list(names)},
    )


def or_one_of(*names: str, besides: tuple[str, ...] = ()) -> GetPydanticSchema:
    """Lets a word stand in place of a type. Unlike a union's, an error is about whichever of the two was given.

    `besides` are the type's own values that look like words, which an error lists too.
    """

    def read(given: object, as_type: Callable[[object], object]) -> object:
        name = chosen(given, (*besides, *names)) if isinstance(given, str) and given[:1].isalpha() else None
        return name if name in names else as_type(given)

    return GetPydanticSchema(
        lambda source, handler: core_schema.no_info_wrap_validator_function(
            read, handler(get_args(source)[0]), serialization=core_schema.simple_ser_schema("any")
        ),
        lambda schema, handler: {"anyOf": [handler(schema), {"type": "string", "enum": list(names)}]},
    )


class Schema(BaseModel):
    """A JSON object whose unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            fields = cls.__pydantic_fields__
            for key in given:
                if key not in fields:
                    raise PydanticCustomError("key", "unknown key", {"key": key, "choices": list(fields)})
        return given

    @classmethod
    def read(cls, given: object, within: Location = ()) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as invalid:
            error = invalid.errors(include_url=False)[0]
            # A union puts the alternative that failed into the path.
            loc = tuple(part for part in error["loc"] if not (isinstance(part, str) and "[" in part))
            raise plainly(error | {"loc": (*within, *loc)}) from None


def place(loc: Location) -> Message:
    """Names a path in a body as people count: ("layers", 1, "activation") is "Layer 2, activation"."""
    if len(loc) >= 2 and loc[0] == "layers" and isinstance(loc[1], int):
        layer = message("place.layer", layer=loc[1] + 1)
        return message("place.in", outer=layer, inner=place(loc[2:])) if loc[2:] else layer
    path = ".".join(str(part + 1 if isinstance(part, int) else part) for part in loc)
    return message("place.path", path=path) if path else message("place.document")


def suggestion(found: object, choices: list[str]) -> Message:
    by_case = {choice.lower(): choice for choice in reversed(choices)}
    nearest = get_close_matches(str(found)[:50].lower(), by_case, 1, 0.55)
    if nearest:
        return message("error.did_you_mean", name=by_case[nearest[0]])
    return message("error.choices", choices=", ".join(choices))


def unknown_key(loc: Location, key: object, choices: list[str]) -> InputError:
    hint = suggestion(key, choices)
    return InputError((*loc, str(key)[:100]), "error.unknown_key", place=place(loc), key=quoted(key), hint=hint)


EXPECTED = {"int": "whole", "float": "number", "finite": "number", "string": "text", "bool": "bool"}
EXPECTED |= {"list": "list", "tuple": "list", "dict": "object", "model": "object"}
BOUNDS = {"ge": "at_least", "gt": "above", "le": "at_most", "lt": "below", "min_length": "fewest", "max_length": "most"}


def plainly(error: ErrorDetails) -> InputError:
    loc, kind, context = error["loc"], error["type"], error.get("ctx", {})
    found = quoted(error["input"])
    if kind == "key":
        return unknown_key(loc, context["key"], context["choices"])
    if kind == "choice":
        hint = suggestion(error["input"], context["choices"])
        return InputError(loc, "error.unknown_value", place=place(loc), found=found, hint=hint)
    if kind == "missing":
        return InputError(loc, "error.missing", place=place(loc[:-1]), key=loc[-1])
    for bound, words in BOUNDS.items():
        if bound in context:
            return InputError(loc, f"error.{words}", place=place(loc), found=found, bound=context[bound])
    expected = EXPECTED.get(kind.split("_")[0])
    if expected:
        return InputError(loc, "error.type", place=place(loc), found=found, expected=message(f"expected.{expected}"))
    return InputError(loc, "error.invalid", place=place(loc), found=found, cause=error["msg"])
