"""The calls that give data sets: built in, or made from a table."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Response

from ..engine.datasets import DATA_SETS, FEATURES
from ..formats.columns import ColumnOptions, columns_as_dataset
from ..formats.data import Recipe, draw
from ..formats.document import parse_json
from ..formats.limits import LIMITS
from ..formats.schema import Schema
from ..formats.table import TableOptions, parse_table
from .calls import SCHEMAS, Job, post
from .encoding import json_response

router = APIRouter(prefix="/api", tags=["data"])

HEAVY = LIMITS["work"]
"""What these calls cost cannot be told beforehand, so they never hold up the light ones."""


def body_of(schema: type[Schema], example: dict[str, Any]) -> dict[str, Any]:
    SCHEMAS.append(schema)
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema.__name__}"}, "example": example}}


@router.get("/datasets", summary="List the built-in data sets, with their settings")
def list_data_sets() -> Response:
    return json_response(
        [
            {"name": name, "defaults": known.defaults | {"test_share": known.test_share}}
            | {"features": list(FEATURES) if known.planar else []}
            for name, known in DATA_SETS.items()
        ]
    )


@post(router, "/dataset", body_of(Recipe, {"set": "circles", "size": 20, "noise": 0.1}))
def draw_data_set(body: bytes, query: Mapping[str, str]) -> Job:
    """Draw a built-in data set

    Answers the document's keys `{"inputs", "targets", "test", "data", "loss", "reduction"}`, with `last_layer`, an
    output layer that suits them, and `recurrent`.
    """
    recipe = Recipe.read(parse_json(body))
    return Job(HEAVY, lambda: draw(recipe))


CSV = {"text/csv": {"schema": {"type": "string"}, "example": "length;width;kind\n1,4;0,2;small\n4,7;1,4;large\n"}}


@post(router, "/table", CSV, query=TableOptions)
def read_table_file(body: bytes, query: Mapping[str, str]) -> Job:
    """Read a CSV or TSV file

    The body is the file's bytes. Answers `{"columns", "rows", "row_numbers", "header", "skipped"}`, in which a cell is
    a number, text or null.
    """
    options = TableOptions.read(dict(query))
    return Job(HEAVY, lambda: parse_table(body, options))


TABLE = {"columns": ["length", "kind"], "rows": [[1.4, "small"], [4.7, "large"], [1.3, "small"]]}


@post(router, "/table/dataset", body_of(ColumnOptions, {"table": TABLE, "inputs": ["length"], "targets": ["kind"]}))
def make_data_set(body: bytes, query: Mapping[str, str]) -> Job:
    """Make a data set of a table's columns

    Answers as `/api/dataset` does. A missing or unreadable cell in a chosen column is reported by row and column.
    """
    options = ColumnOptions.read(parse_json(body))
    return Job(HEAVY, lambda: columns_as_dataset(options))
