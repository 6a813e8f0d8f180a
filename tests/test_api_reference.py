"""docs/api.md keeps up with the code."""

import re
from pathlib import Path

import pytest

from backpath.document.document import Document
from backpath.document.layers import LayerSchema
from backpath.document.limits import LIMITS
from backpath.engine.initialisation import INITIALISATIONS
from backpath.engine.layers import LAYER_TYPES
from backpath.engine.losses import LOSSES
from backpath.engine.scalars import ACTIVATIONS
from backpath.web.server import app

TEXT = (Path(__file__).parent.parent / "docs" / "api.md").read_text("utf-8")


def test_every_call_and_name_is_there():
    assert set(re.findall(r"`(?:POST |GET )?(/api/[^`]+)`", TEXT)) == app.openapi()["paths"].keys()
    names = [*Document.model_fields, *LayerSchema.model_fields, *LAYER_TYPES, *ACTIVATIONS, *LOSSES, *INITIALISATIONS]
    assert [name for name in names if f"`{name}`" not in TEXT] == []


def test_the_limits_are_those_in_force():
    stated = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", TEXT, re.MULTILINE)
    assert {name: int(most.replace(",", "")) for name, most in stated} == LIMITS


def test_the_python_example_gives_what_it_says():
    setup, expression, stated = re.search(
        r"```python\n(.*?)\n([^\n]+)  # array\((.*?)\)\n```", TEXT, re.DOTALL
    ).groups()
    names = {}
    exec(setup, names)
    assert eval(expression, names)[0] == pytest.approx(eval(stated)[0], abs=1e-8)
