"""Chosen columns of a table, made into a data set: labels become classes, and a series is cut into sequences."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field, StrictBool

from ..document.arrays import is_list
from ..document.limits import LIMITS, enforce
from ..document.schema import Schema, place, suggestion
from ..engine.arrays import Array, quietly
from ..messages import InputError, Location, Message, message, quoted
from .dates import runs_backward
from .grid import MOST
from .labels import MOST_CLASSES, doubtful_labels, holds_labels, is_number, spelled_alike, tally
from .recipes import MOST_NUMBERS, Dataset, Name, Seed, Share, Steps, as_dataset, enforce_size, held_out_count
from .sets import Samples, Task, one_hot
from .table import Table

Chosen = Annotated[list[Name], Field(min_length=1, max_length=MOST["columns"])]


class TableSchema(Schema):
    """As `/api/table` answers it."""

    columns: Chosen
    rows: Annotated[list[Any], Field(min_length=1, max_length=MOST["rows"])]
    row_numbers: Annotated[list[Annotated[int, Field(ge=1)]], Field(max_length=MOST["rows"])] | None = None
    header: Any = None
    skipped: Any = None
    kinds: Any = None
    guess: Any = None
    sheet: Any = None
    sheets: Any = None


class ColumnOptions(Schema):
    """How to make samples of a table."""

    table: TableSchema
    inputs: Chosen
    targets: Chosen
    """Columns, by name."""
    classes: StrictBool = False
    """Take the target's numbers as labels. A target of text always is."""
    labels: Annotated[list[Name], Field(max_length=MOST["columns"], default_factory=list)]
    """Columns in which every cell that is not empty is a label, be it a number or a word such as NA."""
    standardise: StrictBool = False
    """Give each column of numbers mean 0 and deviation 1 over the training rows."""
    steps: Steps | None = None
    """Cut the rows, the oldest first, into sequences of this length. The test set is then the end of the series."""
    ahead: Annotated[int, Field(ge=0, le=MOST["rows"])] = 1
    """With `steps`: how many rows later the target is."""
    skip_incomplete: StrictBool = False
    """Leave out the rows with a missing or unreadable cell, instead of reporting them. Not for sequences."""
    sample: Annotated[int, Field(ge=1)] | None = None
    """Use only this many rows: drawn at random by `seed`, or the last ones of a series."""
    test_share: Share = 0.2
    seed: Seed = 0
    file: Name | None = None


@dataclass(frozen=True)
class Column:
    name: str
    at: int
    cells: list[Any]
    labelled: bool
    doubtful: set[Any]
    """Among labels, those that may be a missing value or a slip."""

    def faults(self) -> list[int]:
        """The rows whose cell cannot be used."""
        if not self.labelled:
            return [row for row, cell in enumerate(self.cells) if not is_number(cell)]
        return [row for row, cell in enumerate(self.cells) if not is_label(cell) or cell in self.doubtful]


def is_label(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else is_number(cell)


def position(table: TableSchema, name: str, loc: Location) -> int:
    if name not in table.columns:
        hint = suggestion(name, table.columns[:50])
        raise InputError(loc, "error.unknown_value", place=place(loc[:1]), found=quoted(name), hint=hint)
    return table.columns.index(name)


def choose(options: ColumnOptions, name: str, loc: Location, classes: bool) -> Column:
    at = position(options.table, name, loc)
    cells = [row[at] for row in options.table.rows]
    if name in options.labels:
        return Column(name, at, spelled_alike(cells), True, set())
    if not classes and (all(map(is_number, cells)) or not holds_labels(*tally(cells))):
        return Column(name, at, cells, False, set())
    cells = spelled_alike(cells)
    return Column(name, at, cells, True, doubtful_labels(*tally(cells)))


@dataclass
class ReadUpward(Dataset):
    """A series from a table whose dates run backward."""

    newest_first: bool = True


def is_newest_first(table: TableSchema) -> bool:
    """By its first column of dates. A year or a month beside a whole date says less than that date."""
    kinds = table.kinds if is_list(table.kinds) else ()
    dates = [at for at, kind in enumerate(kinds[: len(table.columns)]) if kind == "date"]
    dates.sort(key=lambda at: not isinstance(table.rows[0][at], str))
    return bool(dates) and runs_backward([row[dates[0]] for row in table.rows])


def usable_rows(options: ColumnOptions, columns: list[Column], newest_first: bool) -> list[int]:
    """A series is cut down to its `sample` here, since what comes before that may be as faulty as it likes."""
    table = options.table
    rows = range(len(table.rows))[:: -1 if newest_first else 1]
    rows = rows[-options.sample :] if options.steps and options.sample else rows
    faults = {row: column for column in reversed(columns) for row in column.faults() if row in rows}
    if faults and (options.steps or not options.skip_incomplete or len(faults) == len(table.rows)):
        raise cell_error(table, faults)
    return [row for row in rows if row not in faults]


def option(name: str) -> Message:
    """Tells a program's author what the page offers as a button."""
    return message("table.option", name=name)


def cell_error(table: TableSchema, faults: dict[int, Column]) -> InputError:
    row = min(faults)
    column, numbers = faults[row], table.row_numbers or []
    cell, loc = column.cells[row], ("table", "rows", row, column.at)
    where = {"row": numbers[row] if row < len(numbers) else row + 1, "column": column.name, "rows": len(faults)}
    if column.labelled and is_label(cell):
        counts = tally(column.cells)
        if holds_labels(*counts):
            return InputError(loc, "table.doubtful", found=quoted(label(cell)), how=option("labels"), **where)
    fault = message("table.empty_cell") if cell is None else message("table.unreadable", found=quoted(cell))
    return InputError(loc, "table.cell", fault=fault, **where)


def most_rows(options: ColumnOptions, width: int) -> int:
    """As many rows of `width` numbers as a data set has room for."""
    share, most = max(options.test_share, 1 - options.test_share), LIMITS["samples"]
    samples = int(most / share)
    while max(held_out := held_out_count(samples, options.test_share), samples - held_out) > most:
        samples -= 1
    return min(MOST_NUMBERS // width, samples * options.steps + options.ahead if options.steps else samples)


def sampled(options: ColumnOptions, rows: list[int], width: int) -> list[int]:
    if options.sample and options.sample < len(rows):
        # A stream of its own, so that the rows drawn say nothing of which are then held out.
        drawn = np.random.default_rng([options.seed, 1]).permutation(len(rows))[: options.sample]
        rows = [rows[at] for at in np.sort(drawn)]
    if len(rows) > (most := most_rows(options, width)):
        key = "table.long_series" if options.steps else "table.too_many"
        raise InputError(("sample",), key, found=f"{len(rows):,}", most=f"{most:,}", sample=most, how=option("sample"))
    return rows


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
    # A series may have every column on both sides.
    enforce_size(len(table.rows) * max(len(options.inputs), len(options.targets)), ("table",))
    for at, name in enumerate(options.labels):
        position(table, name, ("labels", at))
    inputs = [choose(options, name, ("inputs", at), False) for at, name in enumerate(options.inputs)]
    targets = [choose(options, name, ("targets", at), options.classes) for at, name in enumerate(options.targets)]
    newest_first = options.steps is not None and is_newest_first(table)
    usable = usable_rows(options, inputs + targets, newest_first)
    if len(targets) > 1 and (named := next((column for column in targets if column.labelled), None)):
        raise InputError(("targets",), "table.one_label", column=named.name)
    widths = [len(classes_of(column, usable)) if column.labelled else 1 for column in inputs + targets]
    enforce("units", sum(widths[: len(inputs)]), ("inputs",))
    rows, positions, held_out, seen = arrange(options, sampled(options, usable, sum(widths)))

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
    made = as_dataset(*samples.split(held_out), task, data, options.steps is not None)
    return ReadUpward(**vars(made)) if newest_first else made
