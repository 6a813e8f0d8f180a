"""A table as people save it, in a text file or a workbook, read into named columns of numbers and text."""

from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ..document.numerals import Mark
from ..document.schema import Schema, one_of
from ..messages import InputError
from .cells import Cell, converted, is_word
from .delimited import DELIMITERS, ENCODINGS, read_text
from .grid import MOST, Grid, Row, at_most, is_workbook
from .guess import Kind, guess_choice, kind_of
from .header import Top, find_header, is_comment
from .notes import count_notes, count_summaries, is_ruled

MOST_LISTED = 200


class TableOptions(Schema):
    """Each is worked out from the file when left out."""

    encoding: Annotated[str, one_of(ENCODINGS)] | None = None
    delimiter: Annotated[str, one_of(DELIMITERS)] | None = None
    decimal: Annotated[Mark, one_of(("point", "comma"))] | None = None
    header: bool | None = None
    """Whether a row names the columns."""
    sheet: Annotated[str, Field(max_length=200)] | None = None
    """The name of a workbook's sheet."""


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Cell]]
    """A cell is a number, text, or None where it is empty."""
    row_numbers: list[int]
    """Where each row is in the file, counted from 1."""
    header: bool
    skipped: list[str]
    """The lines that are no samples, such as a title, units, totals or notes."""
    kinds: list[Kind]
    """What each column seems to hold."""
    guess: dict[str, Any]
    """Options of `from_table` that are likely to suit it."""
    sheet: str | None
    sheets: list[str]
    """In a workbook: the sheet that was read, and all that it has."""


def read_table(source: "bytes | str | PathLike[str]", **options: Any) -> Table:
    """Read a file, given as its bytes or its path. The options are those of `TableOptions`."""
    if not isinstance(source, bytes):
        with Path(source).open("rb") as file:
            source = file.read(MOST["bytes"] + 1)
    return parse_table(source, TableOptions.read(options))


def parse_table(content: bytes, options: TableOptions) -> Table:
    at_most("bytes", len(content))
    if not is_workbook(content):
        return table_of(read_text(content, options.encoding, options.delimiter), options, None, [])
    # The static site fetches the reader of workbooks only for one.
    from .workbook import read_sheet

    grid, sheet, sheets = read_sheet(content, options.sheet)
    try:
        return table_of(grid, options, sheet, sheets)
    except InputError as error:
        if len(sheets) < 2 or not sheet:
            raise
        raise InputError(error.loc, "table.in_sheet", sheet=sheet, cause=error.message, sheets=sheets) from None


def table_of(grid: Grid, options: TableOptions, sheet: str | None, sheets: list[str]) -> Table:
    header, rows, skipped = sort_rows(grid, options.header)
    names = header.cells if header else []
    if header and has_row_names(header, rows, grid.delimiter):
        names = ["", *names]
    check_widths(rows, max(len(names), header.length) if header else None, grid.delimiter)
    width = max(len(names), *(len(row.cells) for row in rows))
    at_most("cells", len(rows) * width)
    padded = (cells + [""] * (width - len(cells)) for cells in (names, *(row.cells for row in rows)))
    found = [column for column in zip(*padded, strict=True) if any(column)]
    titles, numbers = unique([column[0] for column in found]), [row.number for row in rows]
    written = zip(titles, (column[1:] for column in found), strict=True)
    columns = converted(written, numbers, options.decimal, grid.delimiter)
    body = [list(row) for row in zip(*columns, strict=True)]
    kept = len(body) - count_summaries(body)
    skipped = sorted(skipped + rows[kept:])[:MOST_LISTED]
    lines = [" ".join(row.filled)[:200] for row in skipped]
    columns = [cells[:kept] for cells in columns]
    kinds = [kind_of(column[0], cells, at == 0) for at, (column, cells) in enumerate(zip(found, columns, strict=True))]
    guess = guess_choice(titles, kinds, columns)
    return Table(titles, body[:kept], numbers[:kept], bool(header), lines, kinds, guess, sheet, sheets)


def sort_rows(grid: Grid, named: bool | None) -> tuple[Row | None, list[Row], list[Row]]:
    """The header, the samples, and the rest."""
    grid.rows = [row for row in grid.rows if not is_ruled(row)]
    if not grid.rows:
        raise InputError((), "table.no_rows")
    top = Top(grid)
    header, start = find_header(top, named)
    rows = grid.rows[start:]
    rows = rows[: len(rows) - count_notes(top, rows)]
    rows = [
        row
        for row in rows
        if not (header and row.cells == header.cells and named is None and any(map(is_word, row.cells)))
        and not (row.cells[0][:1] == "#" and is_comment(row) and (top.spaced or 0 in top.numeric or row.length == 1))
    ]
    if not rows:
        raise InputError((), "table.no_rows")
    used = {row.number for row in rows} | {header.number if header else 0}
    return header, rows, [row for row in grid.rows if row.number not in used]


def has_row_names(header: Row, rows: list[Row], delimiter: str | None) -> bool:
    """R and pandas print a name before each row, and none above those. Between commas, 1,5 could pass for one."""
    if any(row.length != header.length + 1 for row in rows) or not any(len(r.cells) == r.length for r in rows):
        return False
    names = [row.cells[0] for row in rows]
    if len(set(names)) < len(names):
        return False
    counted = len(names) > 1 and names[0] in "01" and names == [str(at + (names[0] == "1")) for at in range(len(names))]
    return counted or all(is_word(name) or (delimiter != "," and name.isdecimal()) for name in names)


def check_widths(rows: list[Row], named: int | None, delimiter: str | None) -> None:
    """A row that is too long has had a cell cut in two. Between spaces, a short one hides which cell it lacks."""
    usual = named or Counter(row.length for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) > usual or (delimiter == " " and row.length < usual):
            key = "table.uneven" if delimiter == " " else "table.ragged"
            raise InputError(("rows", row.number - 1), key, row=row.number, found=len(row.cells), expected=usual)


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
