"""The references to the calls and the document keep up with the code."""

import re

import backpath
from backpath.document.document import Document
from backpath.document.layers import LayerSchema
from backpath.document.limits import LIMITS
from backpath.engine.initialisation import INITIALISATIONS
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.losses import LOSSES
from backpath.engine.scalars import ACTIVATIONS
from backpath.manual import DOCS
from backpath.web.server import app

CALLS, TEXT = ((DOCS / name).read_text("utf-8") for name in ("api.md", "document.md"))


def test_every_call_is_there():
    assert set(re.findall(r"`(?:POST |GET )?(/api/[^`]+)`", CALLS)) == app.openapi()["paths"].keys()
    assert [name for name in backpath.__all__ if name.islower() and f"`{name}`" not in CALLS] == []


def test_every_key_and_name_is_there():
    names = [*Document.model_fields, *LayerSchema.model_fields, *LAYER_TYPES, *ACTIVATIONS, *LOSSES, *INITIALISATIONS]
    assert [name for name in names if f"`{name}`" not in TEXT] == []


def test_the_limits_are_those_in_force():
    stated = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", TEXT, re.MULTILINE)
    assert {name: int(most.replace(",", "")) for name, most in stated} == LIMITS
