"""Sentences for people, and the error that carries one. The words themselves are in `static/locales/`."""

import json
import re
from functools import cache
from typing import Any

from .notations import notation
from .shipped import STATIC, files_in

LANGUAGES = ("en", "zh")

Message = dict[str, Any]
"""`{"key", "args"}`: a sentence that the page can put into its own language. An argument may be a message too."""


@cache
def strings(language: str) -> dict[str, str]:
    parts = files_in(STATIC / "locales" / language, ".json")
    return {key: text for part in parts for key, text in json.loads(part.read_bytes()).items()}


def message(key: str, /, **args: Any) -> Message:
    return {"key": key, "args": args}


def say(said: Message, language: str = "en") -> str:
    """Fill in `{name}`, and `{name|one|many}`, which picks a word by whether the argument is 1.

    `{@loss}` is a symbol of the notation in use.
    """

    def fill(found: re.Match[str]) -> str:
        value = getattr(notation(), found[1][1:]) if found[1][0] == "@" else said["args"][found[1]]
        if found[2] is not None:
            return found[2] if value == 1 else found[3]
        return say(value, language) if isinstance(value, dict) else str(value)

    return re.sub(r"\{(@?\w+)(?:\|([^|{}]*)\|([^|{}]*))?\}", fill, strings(language)[said["key"]])


def sentence(key: str, /, **args: Any) -> Message:
    """A message that also carries its English, as "text"."""
    said = message(key, **args)
    return said | {"text": say(said)}


Location = tuple[str | int, ...]


class InputError(ValueError):
    """Something that a user gave cannot be used. `loc` is the path to it, and the message names place and cause."""

    def __init__(self, loc: Location, key: str, /, **args: Any) -> None:
        self.loc = loc
        self.message = message(key, **args)
        super().__init__(say(self.message))

    def within(self, *outer: str | int) -> "InputError":
        """The same error, for a value that was found under `outer` in a larger one."""
        return InputError((*outer, *self.loc), self.message["key"], **self.message["args"])


def quoted(value: object, most: int = 40) -> str:
    """A user's value, short and safe to put into a message."""
    if isinstance(value, list | dict):
        return "[…]" if isinstance(value, list) else "{…}"
    if isinstance(value, bool) or value is None:
        return json.dumps(value)
    text = str(value).encode(errors="replace").decode()
    text = text if len(text) <= most else text[:most] + "…"
    return f"“{text}”" if isinstance(value, str) else text
