"""A sheet of an Excel or OpenDocument workbook, as the cells that it shows."""

import io
import re
import zipfile
import zlib
from datetime import datetime, time
from math import isfinite

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..document.schema import place, suggestion
from ..messages import InputError, quoted
from .cells import Stored
from .grid import ZIP, Grid, Row, at_most, filled_rows

MOST_UNPACKED = 200 * 2**20
MOST_SPAN = 8_000_000
"""calamine holds every cell from the first to the last, the empty ones too."""
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>(?!</)')


def read_sheet(content: bytes, wanted: str | None) -> tuple[Grid, str, list[str]]:
    """The sheet that is asked for, or else the first with data; its name; and the names of all."""
    try:
        if content.startswith(ZIP):
            check_size(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets]
            if wanted is None:
                shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
                wanted, rows = first_with_data(book, shown)
            elif wanted in names:
                rows = rows_of(book, wanted)
            else:
                where, hint = place(("sheet",)), suggestion(wanted, names[:50])
                raise InputError(("sheet",), "error.unknown_value", place=where, found=quoted(wanted), hint=hint)
    except PasswordError:
        raise InputError((), "table.password") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError):
        raise InputError((), "table.not_text") from None
    return Grid(rows, None), wanted, names


def check_size(content: bytes) -> None:
    """A small file can unpack to gigabytes, and so can one stray cell in a sheet's far corner."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MOST_UNPACKED:
            raise InputError((), "table.unpacked", most=MOST_UNPACKED // 2**20)
        for part in parts:
            if part.filename.startswith("xl/worksheets/"):
                check_span(archive.read(part))


def check_span(sheet: bytes) -> None:
    columns, last = {b"A"}, 0
    for cell in FILLED_CELL.finditer(sheet):
        columns.add(cell[1])
        last = max(last, int(cell[2]))
    letters = max(columns, key=lambda column: (len(column), column))
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters)))
    if width * last > MOST_SPAN:
        raise InputError((), "table.span", column=letters.decode(), row=last)


def first_with_data(book: CalamineWorkbook, names: list[str]) -> tuple[str, list[Row]]:
    """A cover sheet has only a few words, or lines of them. It is taken if there is nothing else."""
    fullest: tuple[str, list[Row]] = ("", [])
    for name in names:
        rows = rows_of(book, name)
        wide = sum(len(row.filled) > 1 for row in rows)
        numbered = sum(any(type(cell) is Stored for cell in row.cells) for row in rows)
        if numbered > 1 or (wide > 3 and not any(row.filled[0].endswith((":", "：")) for row in rows)):
            return name, rows
        fullest = max(fullest, (name, rows), key=lambda sheet: sum(len(row.filled) for row in sheet[1]))
    return fullest


def rows_of(book: CalamineWorkbook, name: str) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return []
    at_most("columns", sheet.width)
    return filled_rows([shown(cell) for cell in row] for row in sheet.iter_rows(preserve_errors=True))


def shown(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float) and isfinite(cell):
        return Stored(str(cell).removesuffix(".0"))
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return cell.value if isinstance(cell, CellError) else str(cell).strip()
