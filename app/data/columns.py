"""Chosen columns of a table, made into a data set: labels become classes, and a series is cut into sequences."""

from collections import Counter
from dataclasses import dataclass
from math import isfinite
from typing import Annotated, Any
from unicodedata import normalize

import numpy as np
from pydantic import Field, StrictBool

from ..document.arrays import is_list
from ..document.limits import enforce
from ..document.schema import Schema, place, suggestion
from ..engine.arrays import Array
from ..engine.sweep import quietly
from ..messages import InputError, Location, message, quoted
from .recipes import Dataset, Name, Seed, Share, Steps, as_dataset, enforce_size, held_out_count
from .sets import Samples, Task, one_hot
from .table import ABSENT, MOST, Table

MOST_CLASSES = 100
Chosen = Annotated[list[Name], Field(min_length=1, max_length=MOST["columns"])]


class TableSchema(Schema):
    """As `/api/table` answers it."""

    columns: Chosen
    rows: Annotated[list[Any], Field(min_length=1, max_length=MOST["rows"])]
    row_numbers: Annotated[list[Annotated[int, Field(ge=1)]], Field(max_length=MOST["rows"])] | None = None
    header: Any = None
    skipped: Any = None


class ColumnOptions(Schema):
    """How to make samples of a table."""

    table: TableSchema
    inputs: Chosen
    targets: Chosen
    """Columns, by name."""
    classes: StrictBool = False
    """Take the target's numbers as labels. A target of text always is."""
    standardise: StrictBool = False
    """Give each column of numbers mean 0 and deviation 1 over the training rows."""
    steps: Steps | None = None
    """Cut the rows, in their order, into sequences of this length. The test set is then the end of the series."""
    ahead: Annotated[int, Field(ge=0, le=MOST["rows"])] = 1
    """With `steps`: how many rows later the target is."""
    skip_incomplete: StrictBool = False
    """Leave out the rows with a missing or unreadable cell, instead of reporting them. Not for sequences."""
    test_share: Share = 0.2
    seed: Seed = 0
    file: Name | None = None


@dataclass(frozen=True)
class Column:
    name: str
    at: int
    cells: list[Any]
    labelled: bool

    def fits(self, cell: Any) -> bool:
        if self.labelled and isinstance(cell, str):
            return cell.strip().lower() not in ABSENT
        return is_number(cell)


def is_number(cell: Any) -> bool:
    return isfinite(cell) if isinstance(cell, float) else type(cell) is int and cell.bit_length() < 1024


def choose(table: TableSchema, name: str, loc: Location, labelled: bool) -> Column:
    """A column without any number is one of labels."""
    if name not in table.columns:
        hint = suggestion(name, table.columns[:50])
        raise InputError(loc, "error.unknown_value", place=place(loc[:1]), found=quoted(name), hint=hint)
    at = table.columns.index(name)
    cells = [row[at] for row in table.rows]
    labelled = labelled or not any(map(is_number, cells))
    return Column(name, at, spelled_alike(cells) if labelled else cells, labelled)


def spelled_alike(cells: list[Any]) -> list[Any]:
    """Words that differ only in case, width or a full stop get their commonest spelling. “A” and “a” stay apart."""
    spellings: dict[str, str] = {}
    chosen: dict[str, str] = {}
    for text, _ in Counter(cell for cell in cells if isinstance(cell, str)).most_common():
        plain = normalize("NFKC", text).strip().rstrip(".。")
        chosen[text] = spellings.setdefault(plain.casefold() if len(plain) > 2 else plain, text)
    return [chosen[cell] if isinstance(cell, str) else cell for cell in cells]


def usable_rows(options: ColumnOptions, columns: list[Column]) -> list[int]:
    table = options.table
    faults = {row: c for c in reversed(columns) for row, cell in enumerate(c.cells) if not c.fits(cell)}
    if faults and (options.steps or not options.skip_incomplete or len(faults) == len(table.rows)):
        row = min(faults)
        column, numbers = faults[row], table.row_numbers or []
        cell, number = column.cells[row], numbers[row] if row < len(numbers) else row + 1
        fault = message("table.empty_cell") if cell is None else message("table.unreadable", found=quoted(cell))
        loc = ("table", "rows", row, column.at)
        raise InputError(loc, "table.cell", row=number, column=column.name, fault=fault, rows=len(faults))
    return [row for row in range(len(table.rows)) if row not in faults]


def label(cell: Any) -> str:
    return cell.strip()[:80] if isinstance(cell, str) else str(cell).removesuffix(".0")


def classes_of(column: Column, rows: list[int]) -> list[Any]:
    found = {column.cells[row] for row in rows}
    if len(found) > MOST_CLASSES:
        example = quoted(column.cells[rows[0]])
        raise InputError((), "table.classes", column=column.name, found=len(found), most=MOST_CLASSES, example=example)
    return sorted(found, key=lambda cell: (isinstance(cell, str), cell))


@dataclass(frozen=True)
class Encoded:
    """One column as `[row, unit]` numbers."""

    values: Array
    names: list[str]
    classes: list[str] | None = None
    scaling: dict[str, Any] | None = None


@quietly
def encode(column: Column, rows: list[int], scale_by: int | None) -> Encoded:
    """Two labels take one unit, and more take one each. Numbers are standardised by the first `scale_by` rows."""
    if column.labelled:
        classes = classes_of(column, rows)
        codes = {cell: code for code, cell in enumerate(classes)}
        first, labels = int(len(classes) == 2), [label(cell) for cell in classes]
        values = one_hot([codes[column.cells[row]] for row in rows], len(classes))[:, first:]
        return Encoded(values, [f"{column.name[:100]} = {name}" for name in labels[first:]], labels)
    values = np.array([[column.cells[row]] for row in rows], dtype=np.float64)
    if scale_by is None:
        return Encoded(values, [column.name])
    seen = values[:scale_by]
    # The deviation of equal numbers can come out as a rounding error instead of 0.
    mean, deviation = (float(seen.mean()), float(seen.std())) if np.ptp(seen) else (float(seen[0, 0]), 1.0)
    values = ((values - mean) / deviation).round(9) if deviation else values
    if not (0 < deviation < np.inf and np.isfinite(values).all()):
        raise InputError(("standardise",), "table.cannot_scale", column=column.name)
    return Encoded(values, [column.name], None, {"column": column.name, "mean": mean, "deviation": deviation})


def arrange(options: ColumnOptions, rows: list[int]) -> tuple[list[int], Any, int, int]:
    """The rows in order, `[step, sample]` positions among them, the test samples, and the rows that training sees."""
    if options.steps is None:
        held_out = held_out_count(len(rows), options.test_share)
        drawn = np.random.default_rng(options.seed).permutation(len(rows))
        order = np.concatenate([np.sort(drawn[held_out:]), np.sort(drawn[:held_out])])
        return [rows[at] for at in order], np.arange(len(rows))[None], held_out, len(rows) - held_out
    steps, count = options.steps, (len(rows) - options.ahead) // options.steps
    if count < 1:
        raise InputError(("steps",), "table.short_series", found=len(rows), needed=steps + options.ahead)
    held_out = held_out_count(count, options.test_share)
    # The sequences end at the last row, since the newest values of a series matter most.
    spare = len(rows) - options.ahead - count * steps
    return rows, spare + np.arange(count * steps).reshape(count, steps).T, held_out, len(rows) - held_out * steps


def from_table(table: Table | dict[str, Any], **options: Any) -> Dataset:
    """Make a data set of a table's columns. The options are those of `ColumnOptions`."""
    return columns_as_dataset(
        ColumnOptions.read({"table": vars(table) if isinstance(table, Table) else table} | options)
    )


def columns_as_dataset(options: ColumnOptions) -> Dataset:
    table = options.table
    for at, row in enumerate(table.rows):
        if not is_list(row) or len(row) != len(table.columns):
            raise InputError(("table", "rows", at), "table.row_length", row=at + 1, expected=len(table.columns))
    enforce_size(len(table.rows) * (len(options.inputs) + len(options.targets)), ("table",))
    inputs = [choose(table, name, ("inputs", at), False) for at, name in enumerate(options.inputs)]
    targets = [choose(table, name, ("targets", at), options.classes) for at, name in enumerate(options.targets)]
    usable = usable_rows(options, inputs + targets)
    if len(targets) > 1 and (named := next((column for column in targets if column.labelled), None)):
        raise InputError(("targets",), "table.one_label", column=named.name)
    rows, positions, held_out, seen = arrange(options, usable)
    enforce("samples", max(held_out, positions.shape[1] - held_out), ("table",))
    widths = [len(classes_of(column, rows)) if column.labelled else 1 for column in inputs + targets]
    enforce("units", sum(widths[: len(inputs)]), ("inputs",))
    enforce_size(len(rows) * sum(widths), ("table",))

    x, y = ([encode(c, rows, seen if options.standardise else None) for c in side] for side in (inputs, targets))
    data: dict[str, Any] = {"file": options.file} if options.file else {}
    data |= {"input_names": [n for e in x for n in e.names], "output_names": [n for e in y for n in e.names]}
    task: Task = "number"
    if classes := y[0].classes:
        if len(classes) == 1:
            raise InputError(("targets",), "table.one_class", column=targets[0].name, found=quoted(classes[0]))
        data["classes"], task = classes, "two_classes" if len(classes) == 2 else "classes"
    if options.standardise:
        data["scaling"] = list({e.scaling["column"]: e.scaling for e in x + y if e.scaling}.values())
    later = positions + (options.ahead if options.steps else 0)
    samples = Samples(np.hstack([e.values for e in x])[positions], np.hstack([e.values for e in y])[later])
    return as_dataset(samples, held_out, task, data, options.steps is not None)
