"""A CSV or TSV file as spreadsheets save it, read into named columns of numbers and text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import isclose
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import chardet

from ..document.limits import LIMITS
from ..document.numerals import Mark, Readings, readings_of
from ..document.schema import Schema, one_of
from ..messages import InputError, message, quoted

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
"""A few names in a table of numbers are too little to tell more encodings apart; the others can be asked for."""
PLAIN_RUN = re.compile(rb"(?<=[\t-~]{2})(?:[\t-~]{2}){1,500}(?=[\t-~]{2})")
"""ASCII says nothing about the encoding, and a long table of it would outweigh its header. Pairs keep UTF-16 whole."""
ENCODINGS = ("utf_8", "utf_16", "gbk", "big5", "shift_jis", "euc_kr", "cp1250", "cp1251", "cp1252", "mac_roman")
MOST = {"bytes": 8 * 2**20, "rows": 100_000, "columns": LIMITS["units"], "cells": 500_000}
SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 12_000
ABSENT = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"))
"""What people and programs write for a value that they do not have."""

SUMMARY = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean|合计|总计|平均值?)[:：]?", re.IGNORECASE)

Cell = float | str | None
Row = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


class TableOptions(Schema):
    """Each is worked out from the file when left out."""

    encoding: Annotated[str, one_of(ENCODINGS)] | None = None
    delimiter: Annotated[str, one_of(DELIMITERS)] | None = None
    decimal: Annotated[str, one_of(("point", "comma"))] | None = None
    header: bool | None = None
    """Whether a row names the columns."""


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Cell]]
    """A cell is a number, text, or None where it is empty."""
    row_numbers: list[int]
    """Where each row is in the file, counted from 1."""
    header: bool
    skipped: list[str]
    """The lines that are no samples: a title above the table, or totals under it."""


def read_table(source: "bytes | str | PathLike[str]", **options: Any) -> Table:
    """Read a file, given as its bytes or its path. The options are those of `TableOptions`."""
    return parse_table(source if isinstance(source, bytes) else Path(source).read_bytes(), TableOptions.read(options))


def parse_table(content: bytes, options: TableOptions) -> Table:
    at_most("bytes", len(content))
    text, read = decode(content, options.encoding), cache(readings_of)
    # Excel reads a first line such as "sep=;" as naming the delimiter, and does not show it.
    named = re.match(r'"?sep=([^\r\n])"?(?:\r\n|\r|\n)', text)
    text = text[named.end() :] if named else text
    delimiter = DELIMITERS[options.delimiter] if options.delimiter else named[1] if named else delimiter_of(text)
    rows, lengths = split(text, delimiter)
    if delimiter == "," and not options.delimiter and one_column_with_commas(rows):
        rows, lengths = split(text, delimiter := ";")

    start, header = find_start(rows, options.header, read)
    usual = lengths[rows[start][0]] if header else Counter(lengths[n] for n, _ in rows[start:]).most_common(1)[0][0]
    skipped, names, rows = rows[:start], rows[start][1] if header else None, rows[start + header :]
    if not rows:
        raise InputError((), "table.no_rows")
    check_widths(rows, usual)
    width = max(len(cells) for _, cells in rows)
    at_most("cells", len(rows) * max(width, len(names or ())))
    columns = [
        (names[at] if names and at < len(names) else "", [cells[at] if at < len(cells) else "" for _, cells in rows])
        for at in range(max(width, len(names or ())))
    ]
    columns = [(name, cells) for name, cells in columns if name or any(cells)]
    titles, numbers = unique([name for name, _ in columns]), [number for number, _ in rows]
    overall = mark_shown_by(read(cell) for _, cells in columns for cell in cells)
    converted = []
    for title, (_, cells) in zip(titles, columns, strict=True):
        readings = [read(cell) for cell in cells]
        mark = options.decimal or mark_shown_by(readings) or overall
        at = (mark or usual_mark(title, cells, readings, numbers, delimiter)) == "comma"
        converted.append([cell or None if r[at] is None else r[at] for cell, r in zip(cells, readings, strict=True)])
    body = [list(row) for row in zip(*converted, strict=True)]
    while is_summary(body):
        skipped.append(rows.pop())
        body.pop()
    lines = [" ".join(filter(None, cells))[:200] for _, cells in skipped]
    return Table(titles, body, numbers[: len(body)], header, lines)


def is_summary(rows: list[list[Cell]]) -> bool:
    """Whether the last row calls itself a total or a mean, and holds one. Trained on, it would be a wild outlier."""
    *above, last = rows
    if len(above) < 2 or not any(isinstance(cell, str) and SUMMARY.fullmatch(cell) for cell in last[:2]):
        return False
    # A mean may stand under a total, which is then no part of it.
    above = [row for row in above if not any(isinstance(cell, str) and SUMMARY.fullmatch(cell) for cell in row[:2])]
    for cell, *column in zip(last, *above, strict=True):
        values = [value for value in column if isinstance(value, float)]
        summaries = (sum(values), sum(values) / len(values)) if len(values) >= max(2, len(rows) - 3) else ()
        if isinstance(cell, float) and cell and any(isclose(cell, one, rel_tol=2e-3) for one in summaries):
            return True
    return False


def at_most(what: str, found: int) -> None:
    if found > MOST[what]:
        raise InputError((), "error.body", what=message(f"table.{what}"), most=f"{MOST[what]:,}")


def decode(content: bytes, encoding: str | None) -> str:
    encoding = encoding or chardet.detect(PLAIN_RUN.sub(b"", content), include_encodings=DETECTED)["encoding"]
    if encoding is None:
        raise InputError((), "table.not_text")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(("encoding",), "table.encoding", encoding=encoding) from None


def delimiter_of(text: str) -> str:
    # CleverCSV takes a fifth of a second to import, which only those who read a table should pay.
    from clevercsv import Detector

    sample = "".join(islice(io.StringIO(text[:SAMPLE_CHARACTERS], newline=None), SAMPLE_LINES))
    # Letters and symbols only slow the search, as each could be an escape character.
    sample = re.sub(r"[^\w\s,;|\".+-]|[^\x00-\x7f]", "x", sample.replace("−", "-"))
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"]) if sample.strip() else None
    if dialect is None and sample.strip():
        raise InputError(("delimiter",), "table.delimiter")
    return dialect.delimiter if dialect and dialect.delimiter else "\t"


def split(text: str, delimiter: str) -> tuple[list[Row], dict[int, int]]:
    """The rows that hold anything, without the empty cells at their ends; and by number, their lengths with those."""
    rows: list[Row] = []
    lengths: dict[int, int] = {}
    number = 0
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, found in enumerate(reader, 1):
            at_most("rows", number)
            cells = [cell.strip() for cell in found]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith("```"):
                at_most("columns", len(cells))
                rows.append((number, cells))
                lengths[number] = len(found)
    except csv.Error as error:
        raise InputError(("rows", number), "table.malformed", row=number + 1, cause=str(error)) from None
    if not rows:
        raise InputError((), "table.no_rows")
    at_most("cells", sum(len(cells) for _, cells in rows))
    return rows, lengths


def one_column_with_commas(rows: list[Row]) -> bool:
    """Whether one name stands right above values such as 1,5, which were cut at their decimal commas."""
    (first, names), *rest = rows
    values = all(re.fullmatch(r"[-−+]?\d+(,\d+)?", ",".join(cells)) for _, cells in rest)
    return len(names) == 1 and bool(rest) and rest[0][0] == first + 1 and values


def find_start(rows: list[Row], header: bool | None, read: Callable[[str], Readings]) -> tuple[int, bool]:
    """Which row the table starts at, and whether that row names the columns."""

    def is_number(cell: str) -> bool:
        return read(cell) != (None, None)

    def filled(at: int) -> int:
        return sum(map(bool, rows[at][1]))

    top = range(min(len(rows), SAMPLE_LINES))
    body = [cells for _, cells in rows[len(top) // 2 : len(top)]]
    width = max(filled(at) for at in top[len(top) // 2 :])
    votes: Counter[int] = Counter()
    for cells in body:
        votes.update({at: 1 if is_number(cell) else -1 for at, cell in enumerate(cells) if cell.lower() not in ABSENT})
    numeric = [at for at, vote in votes.items() if vote > 0]

    def holds_data(at: int) -> bool:
        cells = [rows[at][1][column] for column in numeric if column < len(rows[at][1])]
        lead = 2 * sum(map(is_number, cells)) - sum(cell.lower() not in ABSENT for cell in cells)
        # Half numbers and half words is a damaged row if it is complete, and otherwise a note such as "Year, 2024".
        return lead > 0 or (lead == 0 and any(map(is_number, cells)) and filled(at) >= width > 2)

    # Above the first row of numbers lie the title, any notes and the header, which is the widest of them.
    first = next((at for at in top if holds_data(at)), None) if numeric else None
    above = top if first is None else top[:first]
    wide = [at for at in above if len(rows[at][1]) > 1 or width == 1]
    if not wide:
        return (0 if first is None else first), bool(header)
    widest = max(len(rows[at][1]) for at in wide)
    wide = [at for at in wide if len(rows[at][1]) == widest]
    if first is not None:
        # An empty row sets notes apart from the table.
        gaps = [at for at in wide if at and rows[at][0] > rows[at - 1][0] + 1]
        wide = gaps[-1:] or wide
    return wide[0], header is not False


def check_widths(rows: list[Row], usual: int) -> None:
    """A row that goes on past the table's last column has had a cell cut in two."""
    for number, cells in rows:
        if len(cells) > usual:
            raise InputError(("rows", number - 1), "table.ragged", row=number, found=len(cells), expected=usual)


def unique(names: list[str]) -> list[str]:
    """An unnamed column is called by its spreadsheet letters, and a repeated name is numbered."""
    found: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for at, name in enumerate(names):
        title = base = " ".join(name.split())[:100] or letters(at)
        while title in found:
            repeats[base] += 1
            title = f"{base} ({repeats[base] + 1})"
        found[title] = None
    return list(found)


def letters(at: int) -> str:
    return (letters(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


def mark_shown_by(readings: Iterable[Readings]) -> Mark | None:
    """The decimal mark of most of the numbers that can be read in only one way."""
    lead = sum((comma is None) - (point is None) for point, comma in readings)
    return None if lead == 0 else "point" if lead > 0 else "comma"


def usual_mark(title: str, cells: list[str], readings: list[Readings], numbers: list[int], delimiter: str) -> Mark:
    """For a table in which no number gives its mark away. Semicolons go with decimal commas; 1,234 alone is asked."""
    for cell, (point, comma), number in zip(cells, readings, numbers, strict=True):
        if "," in cell and point != comma and None not in (point, comma):
            if delimiter == ";":
                return "comma"
            raise InputError(("decimal",), "table.decimal", row=number, column=title, found=quoted(cell))
    return "point"
