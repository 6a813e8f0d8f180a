"""A file's cells as they are written, before anything is known of headers or numbers, and how many it may have."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..document.limits import LIMITS
from ..messages import InputError, message

MOST = {"bytes": LIMITS["body"], "rows": 200_000, "columns": LIMITS["units"], "cells": 1_500_000}


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[str]
    """Without the empty ones at the end."""
    length: int
    """With those."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


@dataclass
class Grid:
    rows: list[Row]
    """Those that hold anything."""
    delimiter: str | None
    """None in a workbook."""


ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, OLD_EXCEL))


def at_most(what: str, found: int) -> None:
    if found > MOST[what]:
        raise InputError((), "error.body", what=message(f"table.{what}"), most=f"{MOST[what]:,}")


def filled_rows(lines: Iterable[list[str]], first: int = 1) -> list[Row]:
    """Stops at the first line that is past a limit."""
    rows: list[Row] = []
    total = 0
    for number, cells in enumerate(lines, first):
        length = len(cells)
        while cells and not cells[-1]:
            cells.pop()
        total += len(cells)
        at_most("columns", len(cells))
        at_most("cells", total)
        if cells:
            rows.append(Row(number, cells, length))
            at_most("rows", len(rows))
    return rows
