"""The calls that give data sets: built in, or made from a table."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from fastapi import APIRouter, Response

from ..data.columns import ColumnOptions, columns_as_dataset
from ..data.recipes import Recipe, dataset, draw
from ..data.sets import DATA_SETS, FEATURES
from ..data.table import TableOptions, parse_table
from ..document.document import parse_json
from ..document.schema import Schema
from .calls import MIDDLING_WORK, SCHEMAS, Job, post
from .encoding import json_response

router = APIRouter(prefix="/api", tags=["data"])

BYTE_WORK, DETECTION_WORK = 1000, 50_000_000
"""Reading one byte of a table, and finding its dialect, take about as long as this many multiplications."""
PREVIEW_POINTS = 90


def body_of(schema: type[Schema], example: dict[str, Any]) -> dict[str, Any]:
    SCHEMAS.append(schema)
    return {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema.__name__}"}, "example": example}}


@cache
def describe_set(name: str) -> dict[str, Any]:
    """`preview` holds a few samples without noise, unless they are sequences."""
    known, preview = DATA_SETS[name], None
    if "steps" not in known.defaults:
        drawn = dataset(name, size=PREVIEW_POINTS, noise=0, test_share=0)
        preview = {"inputs": drawn.inputs, "targets": drawn.targets}
    defaults = known.defaults | {"test_share": known.test_share}
    return {"name": name, "defaults": defaults, "features": list(FEATURES) if known.planar else [], "preview": preview}


@router.get("/datasets", summary="List the built-in data sets, with their settings")
def list_data_sets() -> Response:
    return json_response([describe_set(name) for name in DATA_SETS])


@post(router, "/dataset", body_of(Recipe, {"set": "circles", "size": 20, "noise": 0.1}))
def draw_data_set(body: bytes, query: Mapping[str, str]) -> Job:
    """Draw a built-in data set

    Answers the document's keys `{"inputs", "targets", "test", "data", "loss", "reduction"}`, with `last_layer`, an
    output layer that suits them, and `recurrent`.
    """
    recipe = Recipe.read(parse_json(body))
    return Job(MIDDLING_WORK, lambda: draw(recipe))


CSV = {"text/csv": {"schema": {"type": "string"}, "example": "length;width;kind\n1,4;0,2;small\n4,7;1,4;large\n"}}


@post(router, "/table", CSV, query=TableOptions)
def read_table_file(body: bytes, query: Mapping[str, str]) -> Job:
    """Read a CSV or TSV file

    The body is the file's bytes. Answers `{"columns", "rows", "row_numbers", "header", "skipped"}`, in which a cell is
    a number, text or null.
    """
    options = TableOptions.read(dict(query))
    return Job(BYTE_WORK * len(body) + DETECTION_WORK, lambda: parse_table(body, options))


TABLE = {"columns": ["length", "kind"], "rows": [[1.4, "small"], [4.7, "large"], [1.3, "small"]]}


@post(router, "/table/dataset", body_of(ColumnOptions, {"table": TABLE, "inputs": ["length"], "targets": ["kind"]}))
def make_data_set(body: bytes, query: Mapping[str, str]) -> Job:
    """Make a data set of a table's columns

    Answers as `/api/dataset` does. A missing or unreadable cell in a chosen column is reported by row and column.
    """
    options = ColumnOptions.read(parse_json(body))
    return Job(MIDDLING_WORK, lambda: columns_as_dataset(options))
