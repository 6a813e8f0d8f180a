"""The calls that give data sets: built in, or made from a table."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from ..data.columns import ColumnOptions, columns_as_dataset
from ..data.grid import is_workbook
from ..data.recipes import Recipe, dataset, draw
from ..data.sets import DATA_SETS, FEATURES
from ..data.table import TableOptions, parse_table
from ..document.document import parse_json
from .call import Body, Family, Job

calls = Family("data")

BYTE_WORK, DETECTION_WORK = 1000, 50_000_000
"""Reading one byte of a table, and finding its dialect, take about as long as this many multiplications."""
WORKBOOK_WORK = 10_000_000_000
"""A workbook is packed, so its size says little of how long it takes."""
SET_WORK = 1_000_000_000
"""Making a data set takes up to a few tenths of a second."""
PREVIEW_POINTS = 90


@cache
def describe_set(name: str) -> dict[str, Any]:
    """`preview` holds a few samples without noise, unless they are sequences or images."""
    known, preview = DATA_SETS[name], None
    if "steps" not in known.defaults and known.input_shape is None:
        drawn = dataset(name, size=PREVIEW_POINTS, noise=0, test_share=0)
        preview = {"inputs": drawn.inputs, "targets": drawn.targets}
    defaults = known.defaults | {"test_share": known.test_share}
    return {"name": name, "defaults": defaults, "features": list(FEATURES) if known.planar else [], "preview": preview}


@calls.get("/api/datasets")
def list_data_sets(body: bytes, query: Mapping[str, str]) -> Job:
    """List the built-in data sets, with their settings"""
    return Job(0, lambda: [describe_set(name) for name in DATA_SETS])


@calls.post("/api/dataset", Body(Recipe, {"set": "circles", "size": 20, "noise": 0.1}))
def draw_data_set(body: bytes, query: Mapping[str, str]) -> Job:
    """Draw a built-in data set

    Answers the document's keys `{"inputs", "targets", "test", "data", "loss", "reduction"}`, with `last_layer`, an
    output layer that suits them, `recurrent`, and for images and token ids the key `input_shape`.
    """
    recipe = Recipe.read(parse_json(body))
    return Job(SET_WORK, lambda: draw(recipe))


CSV = Body(None, "length;width;kind\n1,4;0,2;small\n4,7;1,4;large\n", media_type="text/csv")


@calls.post("/api/table", CSV, query=TableOptions)
def read_table_file(body: bytes, query: Mapping[str, str]) -> Job:
    """Read a table: CSV, TSV, aligned text or a workbook

    The body is the file's bytes. Answers `{"columns", "rows", "row_numbers", "header", "skipped", "kinds", "guess",
    "sheet", "sheets"}`, in which a cell is a number, text or null.
    """
    options = TableOptions.read(dict(query))
    work = WORKBOOK_WORK if is_workbook(body) else BYTE_WORK * len(body) + DETECTION_WORK
    return Job(work, lambda: parse_table(body, options))


TABLE = {"columns": ["length", "kind"], "rows": [[1.4, "small"], [4.7, "large"], [1.3, "small"]]}


@calls.post("/api/table/dataset", Body(ColumnOptions, {"table": TABLE, "inputs": ["length"], "targets": ["kind"]}))
def make_data_set(body: bytes, query: Mapping[str, str]) -> Job:
    """Make a data set of a table's columns

    Answers as `/api/dataset` does. A missing or unreadable cell in a chosen column is reported by row and column.
    """
    options = ColumnOptions.read(parse_json(body))
    return Job(SET_WORK, lambda: columns_as_dataset(options))
